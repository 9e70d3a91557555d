import assert from "node:assert/strict";
import { inspect } from "node:util";
import * as sw from "stridewise";
import { formatValues } from "../../web/print/values.js";
import {
  counting,
  liveCounts,
  readFixture,
  scopedTest,
  throwsCode,
  withRoomFor,
} from "../support/index.js";

const { cases } = readFixture(new URL("fixtures/printing.json.gz", import.meta.url));

const valuesText = (tensor) => String(tensor).replace(/\n.*$/, "");
const factsText = (tensor) => String(tensor).split("\n").at(-1);

for (const dtype of new Set(cases.map((entry) => entry.dtype))) {
  scopedTest(`${dtype} prints as in NumPy`, () => {
    for (const { shape, bytes, text } of cases.filter((entry) => entry.dtype === dtype)) {
      assert.equal(valuesText(sw.fromBytes(Buffer.from(bytes, "base64"), { dtype, shape })), text);
    }
  });
}

scopedTest("the printer takes the options of NumPy's array2string", () => {
  for (const { dtype, shape, bytes, styled } of cases) {
    const tensor = sw.fromBytes(Buffer.from(bytes, "base64"), { dtype, shape });
    const text = formatValues(shape, dtype, (index) => tensor.get(index), styled.style);
    assert.equal(text, styled.text, JSON.stringify(styled));
  }
});

scopedTest("toString honours its options, and refuses others", () => {
  const thirds = counting(8).div(3);
  const print = (options, tensor = thirds) => tensor.toString(options).replace(/\n.*$/, "");
  assert.equal(
    print({ precision: 1, threshold: 7 }),
    "tensor([0. , 0.3, 0.7, ..., 1.7, 2. , 2.3])",
  );
  assert.equal(print({ precision: 0, lineWidth: 24 }).split("\n")[1], "        1., 2., 2., 2.])");
  assert.equal(print({ threshold: Infinity }, counting(3000)).split(",").length, 3000);
  for (const options of [2, { digits: 2 }, { precision: -1 }, { lineWidth: 0.5 }]) {
    throwsCode(() => print(options), "ARGUMENT", /^toString/);
  }
  const huge = sw.ones([1]).expand([2 ** 40]);
  throwsCode(() => print({ threshold: Infinity }, huge), "ARGUMENT", /lower the threshold/);
});

scopedTest("bfloat16, which NumPy lacks, prints its own shortest digits", () => {
  const print = (values) => valuesText(sw.tensor(values, { dtype: "bfloat16" }));
  assert.equal(print([0.1, Math.PI, 1.0078125]), "tensor([0.1 , 3.14, 1.01])");
  assert.equal(print([532, 2]), "tensor([532.,   2.])");
  assert.equal(print([3e38, -1]), "tensor([ 3.e+38, -1.e+00])");
});

scopedTest("a view prints in logical order, with its layout and version", () => {
  const view = counting(3, 4).slice("::-2, 1:3").mul_(0.5);
  const text = [
    "tensor([[4.5, 5. ],",
    "        [0.5, 1. ]])",
    "shape [2, 2], strides [-8, 1], offset 9, float32, version 1",
  ].join("\n");
  assert.equal(view.toString(), text);
  assert.equal(inspect(view), text);
});

scopedTest("autograd state is named where there is some", () => {
  const leaf = sw.ones([1], { requiresGrad: true });
  assert.match(factsText(leaf), /version 0, requiresGrad$/);
  assert.match(factsText(leaf.exp()), /version 0, gradFn exp$/);
});

scopedTest("a meta tensor prints its layout alone", () => {
  assert.equal(
    String(sw.empty([2 ** 20, 2 ** 20], { dtype: "int8", device: "meta" })),
    "tensor(...)\nshape [1048576, 1048576], strides [1048576, 1], offset 0, int8, version 0, device meta",
  );
});

scopedTest("a disposed tensor can be logged, but has no string", () => {
  const tensor = sw.ones([1]);
  tensor.dispose();
  assert.match(inspect({ tensor }), /disposed/);
  throwsCode(() => tensor.toString(), "DISPOSED");
});

scopedTest("a huge tensor prints its edges, with no memory to spare", () => {
  const huge = sw.tensor([[1], [2]], { dtype: "int8" }).expand([2, 2 ** 40]);
  const before = liveCounts();
  assert.equal(
    withRoomFor(0, () => valuesText(huge)),
    "tensor([[1, 1, 1, ..., 1, 1, 1],\n        [2, 2, 2, ..., 2, 2, 2]])",
  );
  assert.deepEqual(liveCounts(), before);
});

scopedTest("at high rank, the outer dims show only their first entry", () => {
  for (const [size, shown] of [
    [2, 2 ** 10],
    [8, 6 ** 4],
  ]) {
    const text = valuesText(sw.tensor(7).expand(Array(16).fill(size)));
    assert.equal(text.match(/7/g).length, shown);
    assert.match(text, /^tensor\(\[{16}7\., 7\..*\n {8}\.\.\.\]\)$/s);
  }
});

scopedTest("printing while a trace records shows no values and changes no program", () => {
  const [weight, bystander] = [sw.ones([3]), sw.zeros([2])];
  const printed = [];
  const save = (log) => {
    const traced = sw.trace((x) => {
      log(weight, bystander, x);
      const y = x.mul(weight);
      log(weight, y);
      return y;
    });
    const bytes = traced.save([{ shape: [null, 3], dtype: "float32" }]);
    traced.dispose();
    return bytes;
  };
  assert.deepEqual(
    save((...tensors) => printed.push(...tensors.map(String))),
    save(() => {}),
  );
  assert.ok(printed.length >= 5);
  for (const text of printed) assert.match(text, /^tensor\(\.\.\.\)\nshape \[/);
});

scopedTest("printing inside recompute does not make it depend on the tensor", () => {
  const [leaf, bystander] = [sw.ones([1], { requiresGrad: true }), sw.ones([1])];
  const doubled = sw.recompute((x) => inspect(bystander) && x.mul(2), leaf);
  bystander.zero_();
  doubled.sum().backward();
  assert.equal(leaf.grad.item(), 2);
});
