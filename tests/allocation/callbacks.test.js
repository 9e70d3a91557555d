// Functions that the library calls back, and that throw, re-enter it or dispose of their arguments.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as sw from "stridewise";
import { throwsCode } from "../support/index.js";
import { leakFreeTest } from "../support/observe.js";
import { leaf } from "../support/operands.js";

/** What a test does inside each of the custom op's functions, beside computing 3x. */
let interference = {};
const triple = sw.customOp("triple", {
  forward: (x) => tripled(x, interference.forward),
  meta: (x) => tripled(x, interference.meta),
  backward: (grad, x) => tripled(grad, interference.backward, x),
});

function tripled(tensor, interfere, ...others) {
  const result = tensor.mul(3);
  interfere?.(tensor, ...others);
  return result;
}

function interfering(roles, fn) {
  interference = roles;
  try {
    return fn();
  } finally {
    interference = {};
  }
}

function callTraced(fn, x, options) {
  const traced = sw.trace(fn, options);
  try {
    return traced(x);
  } finally {
    traced.dispose();
  }
}

function onRun(wanted, interfere) {
  let runs = 0;
  return (x) => tripled(x, ++runs === wanted ? interfere : undefined);
}

/** Each calls `interfere` from inside one kind of callback, on the way to the gradient of 3x. */
const PLACES = {
  "a custom forward": (x, forward) => interfering({ forward }, () => triple(x).backward()),
  "a custom forward in a replay": (x, forward) =>
    interfering({ forward }, () => callTraced((a) => triple(a.neg()).neg(), x).backward()),
  "a custom meta": (x, meta) => interfering({ meta }, () => callTraced(triple, x).backward()),
  "a custom backward": (x, backward) => interfering({ backward }, () => triple(x).backward()),
  "a custom backward under recompute": (x, backward) =>
    interfering({ backward }, () => sw.recompute((a) => triple(a.neg()).neg(), x).backward()),
  "the first run of recompute": (x, interfere) => sw.recompute(onRun(1, interfere), x).backward(),
  "the second run of recompute": (x, interfere) => sw.recompute(onRun(2, interfere), x).backward(),
  "a traced function": (x, interfere) => callTraced(onRun(1, interfere), x).backward(),
  "a functional trace inside another": (x, interfere) =>
    callTraced((a) => callTraced(onRun(1, interfere), a, { functional: true }), x).backward(),
};

/** No recording, noGrad or recompute may be left open. */
function assertBackToNormal() {
  const x = leaf([0]);
  x.exp().backward();
  assert.equal(x.grad.item(), 1);
  throwsCode(() => x.view([2]), "SHAPE");
}

for (const [place, run] of Object.entries(PLACES)) {
  leakFreeTest(`whatever ${place} throws reaches the caller, and no grad changes`, () => {
    for (const thrown of [new RangeError("mine"), "text", undefined]) {
      const x = leaf([1]);
      const fail = () => {
        throw thrown;
      };
      assert.throws(
        () => run(x, fail),
        (caught) => caught === thrown,
      );
      assert.equal(x.grad, null);
      assertBackToNormal();
    }
  });

  leakFreeTest(`${place} may catch a failure of the library`, () => {
    const x = leaf([1]);
    run(x, (tensor) => throwsCode(() => tensor.view([5]), "SHAPE"));
    assert.equal(x.grad.item(), 3);
  });

  leakFreeTest(`${place} may dispose of its arguments, and of the caller's`, () => {
    const x = leaf([1]);
    const input = x.clone();
    run(input, (...tensors) => {
      for (const tensor of tensors) tensor.dispose();
      if (place.includes("custom") && !place.includes("meta")) input.dispose();
    });
    assert.equal(x.grad.item(), 3);
  });

  leakFreeTest(`${place} may grow the heap, and use custom ops, traces and recompute`, () => {
    const x = leaf([1]);
    run(x, (tensor) =>
      interfering({}, () => {
        sw.free(sw.malloc(1 << 24));
        const detached = tensor.detach();
        const results = [
          triple(detached),
          callTraced(triple, detached),
          sw.recompute(triple, detached),
        ];
        assert.deepEqual(sw.cat(results).shape, [3]);
      }),
    );
    assert.equal(x.grad.item(), 3);
    assertBackToNormal();
  });
}

leakFreeTest("a backward that a callback failed can be run again", () => {
  const x = leaf([0]);
  const y = triple(x.exp()).sin();
  const backward = () => sw.ones([2]).view([3]);
  throwsCode(() => interfering({ backward }, () => y.backward()), "SHAPE");
  y.backward();
  assert.equal(x.grad.item(), 3 * Math.cos(3));
});

leakFreeTest("callbacks that recurse without end are refused", () => {
  const x = leaf([1]);
  const endless = (a) => sw.recompute(endless, a);
  throwsCode(() => endless(x), "ARGUMENT", /nested/);
  throwsCode(() => interfering({ forward: triple }, () => triple(x)), "ARGUMENT", /nested/);
  const y = triple(x);
  const backward = () => y.backward();
  throwsCode(() => interfering({ backward }, backward), "ARGUMENT", /nested/);
  assertBackToNormal();
});

// Where the engine's stack runs out decides whether that one call leaks, so leaks are not counted.
test("a traced function that calls itself without end leaves nothing open", () => {
  for (const functional of [false, true]) {
    const endless = sw.trace((a) => endless(a), { functional });
    assert.throws(() => sw.scope(() => endless(sw.ones([1]))), /nested|call stack/);
    sw.scope(assertBackToNormal);
  }
});

leakFreeTest("a custom backward that frees or overwrites what is still needed is caught", () => {
  const x = leaf([1]);
  const backwardWith = (interfere) => () => {
    const hidden = x.exp();
    const y = triple(hidden);
    interfering({ backward: () => interfere(hidden) }, () => y.backward());
  };
  throwsCode(
    backwardWith((hidden) => hidden.zero_()),
    "VERSION",
    /exp saved its output/,
  );
  assert.equal(x.grad, null);
  throwsCode(
    backwardWith((hidden) => hidden.backward()),
    "AUTOGRAD",
    /retainGraph/,
  );
});

leakFreeTest("recompute refuses a backward inside its function", () => {
  throwsCode(() => sw.recompute((a) => a.neg().backward(), leaf([1])), "AUTOGRAD", /runs twice/);
});

leakFreeTest("a custom op may dispose of the program that is running it, or run it again", () => {
  const traced = sw.trace((a) =>
    triple(a.T.contiguous())
      .add(sw.tensor([1]))
      .T.contiguous(),
  );
  const loaded = sw.loadProgram(traced.save([{ shape: [null, 2] }]));
  for (const program of [traced, loaded]) {
    const again = () =>
      interfering({}, () =>
        assert.equal(
          program(sw.ones([5, 2]))
            .sum()
            .item(),
          40,
        ),
      );
    for (const forward of [again, again, () => program.dispose()]) {
      const result = interfering({ forward }, () => program(sw.tensor([[1, 2]])));
      assert.deepEqual(result.toArray(), [[4, 7]]);
    }
  }
});
