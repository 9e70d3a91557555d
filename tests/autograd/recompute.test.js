// Activation checkpointing: less memory, the same gradients, and no stale answer.
import assert from "node:assert/strict";
import * as sw from "stridewise";
import { weightedSum } from "../support/finite-differences.js";
import { throwsCode } from "../support/index.js";
import { attempt, leakFreeTest, numbersOf } from "../support/observe.js";
import { LAYOUTS, laidOut, leaf, operand } from "../support/operands.js";

const plainly = (fn, ...inputs) => fn(...inputs);

/** `model` gets a way to call a segment, and two leaves. The next random number must agree too. */
function assertSameAsPlain(model, layout = "dense") {
  const outcomeBy = (call) => {
    const leaves = [0, 1].map((seed) =>
      laidOut(operand({ shape: [3, 3] }, seed), layout).requiresGrad_(),
    );
    sw.manualSeed(2);
    const result = model(call, ...leaves);
    sw.rand([5]);
    const loss = weightedSum(result);
    loss.backward({ retainGraph: true });
    loss.backward();
    const tensors = [result, ...leaves.map(({ grad }) => grad), sw.rand([1])];
    return tensors.map((tensor) => tensor && [tensor.strides, numbersOf(tensor)]);
  };
  assert.deepEqual(outcomeBy(sw.recompute), outcomeBy(plainly));
}

const dropout = (x) => x.mul(sw.randLike(x).gt(0.5));

const MODELS = {
  "random ops": (call, x) => call((a) => dropout(dropout(a).add(sw.randnLike(a)).sin()), x),
  "intermediates that are not contiguous": (call, x, w) =>
    call((a, b) => a.exp().T.flip([0]).sin().slice(":, ::2").T.matmul(b.cos().diagonal()), x, w),
  "an expanded intermediate": (call, x) => call((a) => a.sin().sum(0).expand([3, 3]).mul(a), x),
  "writes through views": (call, x, w) => call((a) => a.mul(2).T.set("1", w.diagonal()).sin_(), x),
  "a captured weight": (call, x, w) => call((a) => a.matmul(w).tanh(), x),
  "a captured tensor that has a history": (call, x, w) => {
    const scaled = w.exp();
    return call((a) => a.mul(scaled).sin(), x.detach());
  },
  "one tensor passed twice": (call, x) => call((a, b) => a.mul(b.T).sin(), x, x),
  "a result that is a view of the input": (call, x) => call((a) => a.T, x).sin(),
  nesting: (call, x, w) =>
    call((a) => dropout(call((b) => call(dropout, b.mul(w)).exp(), a.sin())).cos(), x),
  "segments in a row": (call, x, w) => call(dropout, call(dropout, x.mul(w)).sin()),
  "nested values, and results of which one is unused": (call, x, w) => {
    const segment = ({ pair: [a, b], scale }) => ({ used: [a.mul(b).mul(scale)], unused: a.exp() });
    return call(segment, { pair: [x, w], scale: 3 }).used[0];
  },
  "a part under noGrad": (call, x) => call((a) => a.mul(sw.noGrad(() => a.exp())).sin(), x),
  "a traced function": (call, x, w) => call(tracedLayer, x, w),
};
const tracedLayer = (a, b) => {
  const layer = sw.trace((c) =>
    dropout(c.matmul(b))
      .mul(sw.tensor([2]))
      .tanh(),
  );
  const result = layer(a);
  layer.dispose();
  return result;
};

for (const [name, model] of Object.entries(MODELS)) {
  leakFreeTest(`recompute gives the plain gradients with ${name}`, () => {
    for (const layout of LAYOUTS) assertSameAsPlain(model, layout);
  });
}

leakFreeTest("it keeps only its inputs, and runs the function again in backward alone", () => {
  const x = sw.ones([1000], { requiresGrad: true });
  const { bytes } = sw.memory();
  let runs = 0;
  const segment = (a) => {
    runs++;
    return a.exp().sin().tanh().sum();
  };
  const loss = sw.recompute(segment, x);
  assert.deepEqual([sw.memory().bytes - bytes, runs], [loss.nbytes, 1]);
  assert.deepEqual(
    loss.savedTensors().map(({ op, storageId }) => [op, storageId]),
    [["recompute", x.storage.id]],
  );
  loss.backward();
  assert.equal(runs, 2);
  assert.equal(sw.noGrad(() => sw.recompute(segment, x)).requiresGrad, false);
});

leakFreeTest("on 32 layers, segments of 4 at least halve the peak, with equal gradients", (t) => {
  sw.manualSeed(1);
  const weights = Array.from({ length: 32 }, () => sw.randn([16, 16]).div_(4).requiresGrad_());
  const input = sw.randn([256, 16]);
  const layer = (x, weight) => sw.scope(() => x.matmul(weight).tanh().add(x));
  const trainBy = (call) =>
    sw.scope(() => {
      sw.resetPeakBytes();
      const loss = sw.scope(() => {
        let x = input;
        for (let first = 0; first < weights.length; first += 4) {
          x = call((h) => sw.scope(() => weights.slice(first, first + 4).reduce(layer, h)), x);
        }
        return x.mean();
      });
      loss.backward();
      const peak = sw.peakBytes();
      const gradients = weights.map(({ grad }) => numbersOf(grad));
      for (const weight of weights) weight.grad = null;
      return { peak, gradients };
    });
  const [plain, recomputed] = [plainly, sw.recompute].map(trainBy);
  t.diagnostic(`peak bytes: ${plain.peak} plainly, ${recomputed.peak} with recompute`);
  assert.ok(recomputed.peak <= plain.peak / 2);
  assert.deepEqual(recomputed.gradients, plain.gradients);
});

leakFreeTest("a changed input or captured tensor is VERSION, though no op saved it", () => {
  const USES = [
    (a, w) => a.add(w),
    (a, w) => a.add(sw.noGrad(() => w.flip([0]).neg())),
    (a, w) => a.add(w.get(0)),
    (a, w) => sw.recompute(() => a.add(w)),
  ];
  for (const use of USES) {
    for (const changed of [0, 1]) {
      const tensors = [leaf([1, 2]), sw.tensor([3, 4])];
      const [x, w] = tensors;
      const y = sw.recompute((a) => use(a, w).sin(), x);
      tensors[changed].detach().mul_(2);
      const error = { code: "VERSION", savedBy: "recompute", modifiedBy: "mul_" };
      assert.throws(() => y.sum().backward(), error);
      assert.equal(x.grad, null);
    }
  }
});

const CHANGES = {
  "a tensor is rebound": (state) => state.a.inplaceAssign(sw.tensor([9])),
  "a tensor is rebound to another that it reads": (state) => state.a.inplaceAssign(state.b),
  "a tensor is replaced": (state) => Object.assign(state, { a: sw.tensor([9]) }),
  "two tensors swap": (state) => Object.assign(state, { a: state.b, b: state.a }),
  "a number changes": (state) => Object.assign(state, { scale: 5 }),
  "a branch changes": (state) => Object.assign(state, { activation: "cos" }),
  "a tensor that it made and kept is written": (state) => state.made.fill_(3),
};

for (const [name, change] of Object.entries(CHANGES)) {
  leakFreeTest(`among what the function captures, ${name}: VERSION`, () => {
    const x = leaf([1]);
    const state = { a: sw.tensor([2]), b: sw.tensor([3]), scale: 2, activation: "sin" };
    const segment = (input) => {
      state.made ??= sw.keep(sw.ones([1]));
      const factor = state.a.sub(state.b).mul(state.scale).mul(state.made);
      return input.mul(factor)[state.activation]();
    };
    const y = sw.recompute(segment, x);
    change(state);
    const { code } = attempt(() => y.backward());
    state.made.dispose();
    assert.deepEqual([code, x.grad], ["VERSION", null]);
  });
}

leakFreeTest("an input that is rebound or disposed afterwards is still the one it ran on", () => {
  for (const change of [(h) => h.dispose(), (h) => h.inplaceAssign(sw.zeros([4]))]) {
    const x = leaf([3]);
    const hidden = x.mul(1);
    const y = sw.recompute((a) => a.mul(a), hidden);
    change(hidden);
    y.backward();
    assert.equal(x.grad.item(), 6);
  }
});

leakFreeTest("a write to a tensor from outside is never made twice", () => {
  const counter = sw.zeros([1]);
  const y = sw.recompute((a) => a.mul(counter.add_(1)), leaf([1]));
  throwsCode(() => y.backward(), "VERSION", /add_/);
  assert.equal(counter.item(), 1);
});

leakFreeTest("a second run that draws other random numbers is VERSION", () => {
  let drawnOnce;
  const segment = (a) => {
    drawnOnce ??= sw.keep(sw.rand([1]));
    return a.mul(drawnOnce).mul(sw.rand([1]));
  };
  const y = sw.recompute(segment, leaf([1]));
  const { code } = attempt(() => y.backward());
  drawnOnce.dispose();
  assert.equal(code, "VERSION");
});

leakFreeTest("uncheckedGrad runs the function again on the changed input", () => {
  const x = leaf([1]);
  const y = sw.recompute((a) => a.mul(a), x);
  x.detach().fill_(5);
  assert.equal(y.uncheckedGrad(x).item(), 10);
});
