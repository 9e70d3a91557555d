import assert from "node:assert/strict";
import { test } from "node:test";
import * as sw from "stridewise";
import * as nn from "stridewise/nn";
import { failEachAllocation } from "../allocation/failing.js";
import { throwsCode } from "../support/index.js";
import { leakFreeTest, numbersOf } from "../support/observe.js";
import { assertMatches, recorded, wave } from "./support.js";

const OPTIMIZERS = { ...nn };

const weightsOf = (dtype) => [[2, 3], []].map((shape) => wave({ shape, dtype }).requiresGrad_());

function descend(optimizer, weights) {
  for (const weight of weights) weight.pow(4).sum().backward();
  optimizer.step();
  optimizer.zeroGrad();
}

for (const { name, options, weights: expected } of recorded.optimizers) {
  const { dtype } = expected[0];
  for (const traced of [false, true]) {
    const how = `${traced ? "traced " : ""}steps of ${name} ${JSON.stringify(options)}`;
    leakFreeTest(`ten ${how} give PyTorch's ${dtype} parameters`, () => {
      const weights = weightsOf(dtype);
      const optimizer = new OPTIMIZERS[name](weights, options);
      const plain = (count) => descend(optimizer, weights.slice(0, count));
      const step = traced ? sw.trace(plain) : plain;
      for (let i = 0; i < 10; i++) step(1 + (i % 2));
      weights.forEach((weight, i) => {
        assertMatches(weight, expected[i], dtype === "float32" ? 2e-6 : 1e-13, `weight ${i}`);
      });
      assert.deepEqual(
        weights.map(({ version }) => version),
        [10, 5],
      );
      step.dispose?.();
      optimizer.dispose();
    });
  }
}

leakFreeTest("a new learning rate reaches a step that is already traced", () => {
  const weight = sw.zeros([1], { requiresGrad: true });
  const optimizer = new nn.SGD([weight, weight], { lr: 1 });
  const step = sw.trace(() => {
    weight.sum().backward();
    optimizer.step();
    optimizer.zeroGrad();
  });
  step();
  optimizer.lr = 0.25;
  step();
  assert.deepEqual([weight.item(), optimizer.lr, step.cacheSize], [-1.25, 0.25, 1]);
  step.dispose();
  optimizer.dispose();
});

leakFreeTest(
  "half parameters have float32 state, in which a small gradient's square survives",
  () => {
    const weight = sw.ones([2], { dtype: "float16", requiresGrad: true });
    const optimizer = sw.scope(() => new nn.Adam([weight], { lr: 0.25 }));
    weight.grad = sw.tensor([1e-4, 0], { dtype: "float16" });
    optimizer.step();
    assert.deepEqual(numbersOf(weight), [0.75, 1]);
    optimizer.dispose();
  },
);

test("a step that runs out of memory changes nothing", () => {
  const arrange = () => {
    const weights = weightsOf("float32");
    for (const weight of weights) weight.grad = sw.onesLike(weight);
    const optimizer = new nn.AdamW(weights, { lr: 0.1 });
    const step = Object.assign(() => optimizer.step(), { dispose: () => optimizer.dispose() });
    return [step, ...weights];
  };
  assert.ok(failEachAllocation(arrange, (step) => step()) > 0);
});

leakFreeTest("wrong parameters and options are refused by name", () => {
  const [weight] = weightsOf("float32");
  for (const [make, code, message] of [
    [() => new nn.SGD(weight), "ARGUMENT", /list of tensors/],
    [() => new nn.SGD({ weight }), "ARGUMENT", /Object.values/],
    [() => new nn.SGD([]), "ARGUMENT", /no parameters/],
    [() => new nn.SGD([weight, 1]), "ARGUMENT", /tensor/],
    [() => new nn.SGD([weight.mul(2)]), "AUTOGRAD", /parameter 0.* made by mul/],
    [() => new nn.SGD([weight, sw.ones([1], { dtype: "int8" })]), "DTYPE", /parameter 1/],
    [() => new nn.SGD([sw.ones([1]).expand([3])]), "SELF_OVERLAP", /clone/],
    [() => new nn.SGD([weight], 0.1), "ARGUMENT", /options/],
    [() => new nn.SGD([weight], { lr: Number.NaN }), "ARGUMENT", /lr/],
    [() => new nn.SGD([weight], { nesterov: true }), "ARGUMENT", /momentum/],
    [() => new nn.Adam([weight], { momentum: 0.9 }), "ARGUMENT", /momentum/],
    [() => new nn.Adam([weight], { betas: [0.9, 1] }), "ARGUMENT", /below 1/],
    [() => new nn.AdamW([weight], { weightDecay: -1 }), "ARGUMENT", /^AdamW: weightDecay/],
  ]) {
    throwsCode(make, code, message);
  }
  const optimizer = new nn.Adam([weight]);
  optimizer.dispose();
  optimizer.dispose();
  throwsCode(() => optimizer.step(), "DISPOSED", /^Adam/);
});
