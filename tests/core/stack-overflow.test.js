// The engine throws a RangeError wherever its stack runs out, in the middle of the core too.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as sw from "stridewise";
import { counting as A } from "../support/index.js";

/** Runs out of stack, then tries `job` with a little more room each time, until it gets through. */
function atEveryDepth(job) {
  let overflows = 0;
  const descend = () => {
    try {
      descend();
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      overflows++;
      job();
    }
  };
  descend();
  return overflows;
}

const leaf = () => sw.tensor([1, 2], { requiresGrad: true });
const square = sw.customOp("square", {
  forward: (x) => x.mul(x),
  meta: (x) => sw.emptyLike(x),
  backward: (grad, x) => [grad.mul(x).mul(2)],
});
const replayed = sw.trace((x) => sw.noGrad(() => x.add(1)).mul(x));
const shared = leaf();
const graph = shared.mul(shared).exp().log().sum();

const JOBS = {
  backward: () => graph.backward(null, { retainGraph: true }),
  matmul: () => A(8, 8).matmul(A(8, 8).T),
  noGrad: () => sw.noGrad(() => shared.add(1)),
  withData: () => A(2).withData(() => A(3)),
  "a custom op": () => square(leaf()).sum().backward(),
  recompute: () =>
    sw
      .recompute((x) => x.exp().mul(x), leaf())
      .sum()
      .backward(),
  recording: () => sw.trace((x) => x.mul(shared).sum())(leaf()),
  replay: () => replayed(shared),
};

function assertWorking() {
  const x = leaf();
  sw.trace((y) => y.mul(y).sum())(x).backward();
  assert.deepEqual(x.grad.toArray(), [2, 4]);
  shared.grad = null;
  JOBS.backward();
  assert.deepEqual(shared.grad.round().toArray(), [2, 4]);
  assert.equal(sw.empty([sw.memory().heapBytes], { dtype: "uint8" }).device, "cpu");
}

for (const [name, job] of Object.entries(JOBS)) {
  test(`the library works on after stack overflows all through ${name}`, () => {
    const scoped = () => sw.scope(() => void job());
    scoped();
    let overflows = 0;
    for (let round = 0; round < 40; round++) overflows += atEveryDepth(scoped);
    assert.ok(overflows > 80);
    sw.scope(assertWorking);
  });
}
