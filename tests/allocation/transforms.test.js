// Running out of memory at every point of recompute, custom ops, tracing, saving and loading.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as sw from "stridewise";
import { leaf } from "../support/operands.js";
import { failEachAllocation } from "./failing.js";

const cube = sw.customOp("cube", {
  forward: (x) => x.pow(3).T,
  meta: (x) => x.T,
  backward: (grad, x) => grad.T.mul(x.pow(2)).mul(3),
});

const SPEC = { shape: [2, 2], dtype: "float64" };

const leaves = () =>
  [1, -2].map((scale) =>
    leaf([
      [0.1 * scale, 0.2],
      [0.3, 0.4 * scale],
    ]),
  );

/** Has a captured tensor, a constant, a custom op, random numbers and a write through a view. */
const modelOf = (weight) => (x) => {
  const hidden = x.matmul(weight.T).mul(sw.rand([2], { dtype: "float64" }));
  hidden.slice(":, 1").mul_(sw.tensor([2], { dtype: "float64" }));
  return cube(hidden.tanh()).sum();
};

const backward = (loss) => loss.backward();

function failureTest(name, ...steps) {
  test(`${name} fails cleanly at each allocation`, () => {
    assert.ok(failEachAllocation(...steps) > 0);
  });
}

failureTest("a custom op", leaves, (x) => cube(x).sum(), backward);

failureTest("recompute", leaves, (x, weight) => sw.recompute(modelOf(weight), x), backward);

failureTest(
  "backward through recompute",
  () => {
    const [x, weight] = leaves();
    sw.manualSeed(1);
    const hidden = sw.recompute((a) => sw.recompute((b) => b.sin().T, a).exp(), x);
    return [sw.recompute(modelOf(weight), hidden), x, weight];
  },
  backward,
);

const traced = (options) => () => {
  const [x, weight] = leaves();
  return [sw.trace(modelOf(weight), options), x, weight];
};

const recorded = () => {
  const [model, x, weight] = traced()();
  model(x);
  return [model, x, weight];
};

failureTest("the first call of a trace", traced(), (model, x) => model(x), backward);

failureTest("a replay", recorded, (model, x) => model(x), backward);

failureTest("a listing", recorded, (model) => String(model));

failureTest(
  "a functional trace",
  () => [sw.trace((x, y) => x.mul_(y).sum(), { functional: true }), ...leaves()],
  (model, x, y) => model(x, y),
  backward,
);

failureTest(
  "a nested trace",
  () => {
    const inner = sw.trace((x) => x.mul_(2), { functional: true });
    return [sw.trace((x) => inner(x).add(x).sum()), inner, ...leaves()];
  },
  (outer, _, x) => outer(x),
  backward,
);

failureTest(
  "a trace that runs backward",
  () => [sw.trace((x, y) => x.mul(y).sum().backward()), ...leaves()],
  (step, x, y) => step(x, y),
);

failureTest(
  "a replay whose one write comes last",
  () => [sw.trace((x, y) => x.add_(y.mul(2))), ...leaves().map((x) => x.detach())],
  (step, x, y) => step(x, y),
);

failureTest("saving the cached program", recorded, (model) => model.save());

failureTest("saving for specs", traced(), (model) => model.save([SPEC]));

failureTest(
  "saving with a null dim",
  () => [sw.trace((x) => x)],
  (model) => model.save([{ shape: [null] }]),
);

function file() {
  const [model, x] = traced()();
  return [model.save([SPEC]), x];
}

failureTest(
  "loading",
  file,
  (bytes) => sw.loadProgram(bytes),
  (program, _, x) => {
    const loss = program(x);
    program.dispose();
    return loss;
  },
);

failureTest(
  "a loaded functional program",
  () => {
    const model = sw.trace((x, y) => x.mul_(y).sum(), { functional: true });
    return [sw.loadProgram(model.save([SPEC, SPEC])), ...leaves()];
  },
  (program, x, y) => program(x.T, y),
  backward,
);

failureTest(
  "a loaded program",
  () => {
    const [bytes, x] = file();
    return [sw.loadProgram(bytes), x];
  },
  (program, x) => program(x),
  backward,
);
