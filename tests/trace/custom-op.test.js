// Ops written in JavaScript: plainly, on meta tensors, in traces and in backward.
import assert from "node:assert/strict";
import * as sw from "stridewise";
import { assertGradients } from "../support/finite-differences.js";
import { counting, throwsCode } from "../support/index.js";
import { LAYOUTS, leaf, operand } from "../support/operands.js";
import { load, trace, tracedTest } from "./traced-test.js";

const calls = [];
const hypot = sw.customOp("hypot", {
  forward(a, b, scale = 1) {
    calls.push("forward");
    const others = b.toTypedArray();
    const values = a.toTypedArray().map((value, i) => scale * Math.hypot(value, others[i]));
    return sw.tensor(values, { shape: a.shape });
  },
  meta(a) {
    calls.push(`meta on ${a.device}`);
    return sw.emptyLike(a);
  },
  backward: (grad, a, b, scale = 1) => [a, b].map((t) => t.mul(grad).mul(scale).div(hypot(a, b))),
});

/** An op whose three functions each test sets. */
const parts = {};
const configurable = sw.customOp("configurable", {
  forward: (...args) => parts.forward(...args),
  meta: (...args) => parts.meta(...args),
  backward: (...args) => parts.backward(...args),
});
const identity = (first) => first;
function opWith(definition) {
  Object.assign(parts, { forward: identity, meta: identity, backward: identity }, definition);
  return configurable;
}

const forwardOnly = sw.customOp("forwardOnly", { forward: (x) => x.neg() });

tracedTest("a trace runs meta once, and forward on real bytes in every replay", () => {
  const f = trace((a, b) => hypot(a.neg(), b, 2).add(1));
  calls.length = 0;
  assert.equal(f(sw.tensor([3]), sw.tensor([4])).item(), 11);
  assert.equal(f(sw.tensor([5]), sw.tensor([12])).item(), 27);
  assert.deepEqual(calls, ["meta on meta", "forward", "forward"]);
  assert.equal(load(f.save())(sw.tensor([8]), sw.tensor([15])).item(), 35);
  assert.match(String(f), /hypot\(%2, %1, 2\)/);
});

tracedTest("its gradient is used, plainly, in a replay and under recompute", () => {
  const inputs = [0, 1].map((seed) => operand({ shape: [2, 3] }, seed));
  const fn = (a, b) => hypot(a.sin(), b, 3);
  for (const call of [fn, trace(fn), (a, b) => sw.recompute(fn, a, b)]) {
    assertGradients(call, inputs, LAYOUTS);
  }
  assert.equal(hypot(leaf([1]), leaf([1])).gradFn, "hypot");
});

tracedTest("backward inside a trace calls the op's backward in each replay", () => {
  const step = trace((a, b) => hypot(a, b).backward());
  const a = leaf([3]);
  step(a, leaf([4]));
  assert.equal(a.grad.item(), 0.6);
});

tracedTest("the result is row-major and its own, on the real and the meta device alike", () => {
  const captured = counting(3, 2);
  for (const give of [(x) => x.T, (x) => x.T.neg(), (x) => x.reshape([3, 2]), () => captured]) {
    for (const x of [counting(2, 3), counting(2, 3).to("meta")]) {
      const result = opWith({ forward: give, meta: give })(x);
      assert.deepEqual([result.strides, result.version, result.device], [[2, 1], 0, x.device]);
      assert.ok(!result.sharesStorage(x) && !result.sharesStorage(captured));
    }
  }
});

tracedTest("numbers, bigints, booleans and null reach the functions as they were given", () => {
  const given = [1.5, -3, 2n ** 63n, 7n, true, null, { re: 1, im: 2 }];
  const seen = [];
  const note = (first, ...rest) => {
    seen.push(rest.slice(-given.length));
    return first;
  };
  const op = opWith({ forward: note, meta: note, backward: note });
  trace((x) => op(x, ...given))(leaf([1])).backward();
  assert.deepEqual(seen, [given, given, given]);
});

tracedTest("an input that changes before backward is VERSION", () => {
  const x = leaf([1]);
  const y = hypot(x, leaf([1]));
  x.detach().add_(1);
  assert.throws(() => y.backward(), { code: "VERSION", savedBy: "hypot", modifiedBy: "add_" });
});

tracedTest("a forward that writes to its input cannot give a wrong gradient", () => {
  const square = opWith({ forward: (x) => x.mul_(x), backward: (grad, x) => grad.mul(x).mul(2) });
  const x = leaf([3]);
  assert.throws(() => square(x).backward(), { code: /VERSION|AUTOGRAD|ARGUMENT/ });
  assert.equal(x.grad, null);
});

tracedTest("backward may give null, and may write to the gradient that it gets", () => {
  const [a, b, other] = [leaf([1]), leaf([1]), leaf([1])];
  const op = opWith({ backward: (grad) => [grad.mul_(5), null] });
  other.neg().add(op(a, b)).backward();
  assert.deepEqual([a.grad.item(), b.grad.item(), other.grad.item()], [5, 0, -1]);
});

tracedTest("a missing meta or backward is named when it is needed", () => {
  assert.equal(forwardOnly(sw.ones([1])).item(), -1);
  throwsCode(() => trace(forwardOnly)(sw.ones([1])), "NO_DATA", /^forwardOnly: .*meta function/);
  throwsCode(() => forwardOnly(leaf([1])).backward(), "AUTOGRAD", /forwardOnly has no backward/);
});

tracedTest("a forward that disagrees with meta is caught in the replay", () => {
  const x = counting(3);
  const run = (forward) => () => trace(opWith({ forward }))(x);
  throwsCode(
    run((t) => t.sum()),
    "SHAPE",
    /forward gave float32 \[\].*promised float32 \[3\]/,
  );
  throwsCode(
    run((t) => t.to("int8")),
    "DTYPE",
    /int8.*promised float32/,
  );
});

tracedTest("results of the wrong kind are refused", () => {
  const x = leaf([1, 2]);
  for (const forward of [() => 1, () => {}, (t) => [t], () => Promise.resolve(x)]) {
    throwsCode(() => opWith({ forward })(x), "ARGUMENT", /^configurable: /);
  }
  throwsCode(() => opWith({ forward: (t) => t.to("meta") })(x), "NO_DATA");
  const backwardBy = (backward) => () => opWith({ backward })(x, x).sum().backward();
  for (const backward of [() => {}, (g) => g, (g) => [g, 1], (g) => [g, g, g]]) {
    throwsCode(backwardBy(backward), "ARGUMENT", /backward/);
  }
  throwsCode(
    backwardBy((g) => [g, sw.ones([3])]),
    "SHAPE",
    /\[3\] for input 2/,
  );
  throwsCode(
    backwardBy((g) => [g, g.to("meta")]),
    "NO_DATA",
  );
  assert.equal(x.grad, null);
});

tracedTest("bad definitions are refused", () => {
  const forward = identity;
  for (const name of ["", "x".repeat(1000), "a\0b", 7]) {
    throwsCode(() => sw.customOp(name, { forward }), "ARGUMENT");
  }
  for (const definition of [undefined, {}, { forward, meta: 1 }, { forward: async () => {} }]) {
    throwsCode(() => sw.customOp("bad", definition), "ARGUMENT");
  }
  throwsCode(() => sw.customOp("bad", { forward, backwards: identity }), "ARGUMENT", /backwards/);
});
