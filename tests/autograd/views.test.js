// Gradients through views, through writes to them, and through handles that are rebound.
import assert from "node:assert/strict";
import * as sw from "stridewise";
import { assertGradients } from "../support/finite-differences.js";
import { counting, throwsCode } from "../support/index.js";
import { leakFreeTest } from "../support/observe.js";
import { OPS } from "../support/op-examples.js";
import { LAYOUTS, laidOut, leaf, operand, operandsOf } from "../support/operands.js";

function gradientOf(x, fn) {
  fn(x).sum().backward();
  return x.grad.toArray();
}

leakFreeTest("an element that a view repeats gets the sum of its gradients", () => {
  const of = (view) => gradientOf(counting(5).requiresGrad_(), view);
  assert.deepEqual(
    of((x) => x.unfold(0, 3, 1)),
    [1, 2, 3, 2, 1],
  );
  assert.deepEqual(
    of((x) => x.flip([0]).unfold(0, 2, 2)),
    [0, 1, 1, 1, 1],
  );
  assert.deepEqual(
    of((x) => x.slice("3:").expand([4, 2])),
    [0, 0, 0, 4, 4],
  );
  assert.deepEqual(
    of((x) => x.asStrided([2, 2], [-1, -1], 2)),
    [1, 2, 1, 0, 0],
  );
});

leakFreeTest("asStrided on a view gives the true gradient, outside that view too", () => {
  const beyond = (x) => x.slice("2:3").asStrided([3], [1], 0);
  assert.deepEqual(gradientOf(leaf([1, 2, 3, 4]), beyond), [1, 1, 1, 0]);
});

leakFreeTest("asStrided on a leaf with gaps gives a gradient for the leaf's elements", () => {
  const everyOther = counting(6).slice("::-2").requiresGrad_();
  const weighted = (x) => x.asStrided([4], [1], 0).mul(sw.tensor([10, 20, 30, 40]));
  assert.deepEqual(gradientOf(everyOther, weighted), [0, 40, 20]);
});

leakFreeTest("a leaf whose indices meet still gets a gradient for each index", () => {
  const windowsOf = (values) => values.flatten().slice(":5").unfold(0, 3, 1).detach();
  const windows = windowsOf(operand({ shape: [5] }));
  const again = (t) => windowsOf(sw.cat([t.slice("0"), t.slice("2, 1:")]));
  const FUNCTIONS = [
    (x) => x.sin(),
    (x) => x.T.slice("1:, ::-1").exp(),
    (x) => x.diagonal().add(x.slice("0")),
    (x) => x.flip([0]).unfold(1, 2, 1).T.reshape([-1]),
    (x) => sw.stack(x.unbind(1).slice(1)),
  ];
  for (const fn of FUNCTIONS) assertGradients(fn, [windows], [again]);
});

leakFreeTest("a gradient has its leaf's dim order, and no gaps", () => {
  for (const layout of LAYOUTS) {
    const x = laidOut(counting(2, 3), layout).requiresGrad_();
    x.sum().backward();
    assert.deepEqual([x.grad.strides, x.grad.offset], [x.clone().strides, 0]);
  }
});

leakFreeTest("the pieces of split, chunk and unbind carry gradients, and take writes", () => {
  const PIECES = [(t) => t.split([1, 3], 1), (t) => t.chunk(3, 1), (t) => t.unbind(0)];
  for (const piecesOf of PIECES) {
    const inputs = [operand({ shape: [3, 4] })];
    assertGradients((x) => piecesOf(x)[1].sin(), inputs, LAYOUTS);
    const write = (x) => {
      const y = x.mul(2);
      piecesOf(y)[1].sin_();
      return y;
    };
    assertGradients(write, inputs, LAYOUTS);
  }
});

leakFreeTest("a write through a view rewrites the history of its base", () => {
  const scaled = (x) => {
    const a = x.mul(1);
    a.slice("1:3").mul_(10);
    return a;
  };
  assert.deepEqual(gradientOf(leaf([1, 2, 3, 4]), scaled), [1, 10, 10, 1]);
});

for (const { name, examples } of OPS.filter((row) => row.family === "view" && row.differentiable)) {
  leakFreeTest(`a write through ${name} reaches the base, and one to the base reaches it`, () => {
    for (const example of examples) {
      const inputs = [...operandsOf(example), operand({ shape: [] }, 3)];
      const throughView = (x, value) => {
        const base = x.mul(2);
        example.call(base).slice("..., :1").fill_(value);
        return base;
      };
      const toBase = (x, value) => {
        const base = x.mul(2);
        const view = example.call(base);
        base.slice("-1").mul_(value);
        return view;
      };
      for (const fn of [throughView, toBase]) assertGradients(fn, inputs);
    }
  });
}

leakFreeTest("writes through the complex views mix the two parts rightly", () => {
  const inputs = [operand({ shape: [3], dtype: "complex128" }), operand({ shape: [3, 2] })];
  const fn = (z, pairs) => {
    const w = z.mul(z);
    const reals = pairs.contiguous().mul(3);
    w.imag().flip([0]).add_(w.real());
    reals.viewAsComplex().slice("1:").mul_(w.slice(":2"));
    return sw.cat([w.viewAsReal(), reals]);
  };
  assertGradients(fn, inputs, LAYOUTS);
});

leakFreeTest("a tracked write brings a constant base, and its older views, into the graph", () => {
  const x = leaf([1, 2]);
  const base = sw.zeros([4], { dtype: "float64" });
  const older = base.slice("2:");
  base.slice("1:3").copy_(x);
  assert.deepEqual([older.requiresGrad, older.isLeaf, base.gradFn], [true, false, "copy_"]);
  assert.deepEqual(
    gradientOf(x, () => older),
    [0, 1],
  );
});

leakFreeTest("no write reaches a leaf that requires grad, or a view of one, with grad on", () => {
  for (const { examples } of OPS.filter(({ writes }) => writes)) {
    const [first, ...others] = operandsOf(examples[0]);
    if (!first.dtype.includes("float")) continue;
    first.requiresGrad_();
    const rebound = sw.zeros([]).inplaceAssign(first);
    for (const target of [first, first.flip([0]), first.contiguous(), rebound]) {
      throwsCode(() => examples[0].call(target, ...others), "AUTOGRAD", /leaf.*noGrad/);
    }
    assert.equal(first.version, 0);
    sw.noGrad(() => examples[0].call(first.flip([0]), ...others));
    assert.deepEqual([first.version, first.isLeaf, first.requiresGrad], [1, true, true]);
  }
});

leakFreeTest("a view taken inside noGrad takes no write outside it", () => {
  const y = leaf([1, 2]).mul(2);
  throwsCode(() => sw.noGrad(() => y.slice("1:")).mul_(3), "AUTOGRAD", /noGrad/);
});

leakFreeTest("detach and view(dtype) share the storage and the version, but not the graph", () => {
  const y = leaf([1, 2]).mul(2);
  for (const outside of [y.detach(), y.view("float32")]) {
    assert.deepEqual([outside.requiresGrad, outside.sharesStorage(y)], [false, true]);
    assert.equal(outside.zero_().version, y.version);
  }
  assert.deepEqual([y.version, y.gradFn], [2, "mul"]);
});

leakFreeTest("inplaceAssign carries the graph, and leaves older views on the old one", () => {
  const x = leaf([1]);
  const a = x.mul(1);
  const older = a.unsqueeze(0);
  const b = x.mul(2);
  a.inplaceAssign(b);
  b.inplaceAssign(x.mul(100));
  assert.deepEqual(
    gradientOf(x, () => a),
    [2],
  );
  assert.deepEqual(
    gradientOf(x, () => older),
    [2 + 1],
  );
});

leakFreeTest("a handle rebound to a view writes to that view's base", () => {
  const fn = (x) => {
    const base = x.mul(1);
    sw.zeros([7]).inplaceAssign(base.slice("::-2")).sin_();
    return base;
  };
  assertGradients(fn, [operand({ shape: [5] })]);
});

leakFreeTest("backward reads what was saved, not what a handle was rebound to", () => {
  const REBINDS = [(t, to) => t.inplaceAssign(to), (t, to) => to.shareBufferTo(t)];
  for (const rebind of REBINDS) {
    const x = leaf([1, 2]);
    const factor = sw.tensor([3, 4]);
    const y = x.mul(factor);
    rebind(factor, sw.tensor([50, 60]));
    factor.add_(1);
    assert.deepEqual(
      gradientOf(x, () => y),
      [3, 4],
    );
  }
});

leakFreeTest("shareBufferTo leaves the destination's place in the graph", () => {
  const buffer = sw.tensor([0, 5, 6, 7], { dtype: "float64" }).slice("1:");
  const x = leaf([1, 2]);
  const y = x.mul(3);
  buffer.shareBufferTo(y);
  assert.deepEqual([y.gradFn, buffer.requiresGrad], ["mul", false]);
  assert.deepEqual(
    gradientOf(x, () => y.slice("1:").pow(2)),
    [0, 2 * 6 * 3],
  );

  const weight = leaf([1, 2]);
  buffer.shareBufferTo(weight);
  assert.deepEqual(
    gradientOf(weight, (w) => w.flip([0]).pow(2)),
    [10, 12],
  );
  throwsCode(() => sw.ones([2]).shareBufferTo(weight), "DTYPE");
});
