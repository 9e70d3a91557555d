// Running out of memory at every point of every op, and of its gradient.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as sw from "stridewise";
import { weightedSum } from "../support/finite-differences.js";
import { counting } from "../support/index.js";
import { OPS } from "../support/op-examples.js";
import { isInexact, laidOut, leaf, operand, operandsOf } from "../support/operands.js";
import { failEachAllocation } from "./failing.js";

function backwardIfTracked(result) {
  if (result.requiresGrad) weightedSum(result).backward();
}

/** The operands, with a view of a computed tensor for a write to go to, and then their leaves. */
function trackedOperands({ writes }, example) {
  const leaves = operandsOf(example).map((input) =>
    laidOut(input, example.needsStrides ? "dense" : "scrambled").requiresGrad_(isInexact(input)),
  );
  const first = writes ? sw.stack([leaves[0], leaves[0]], -1).select(-1, 1) : leaves[0];
  return [leaves.with(0, first), leaves];
}

for (const row of OPS) {
  const withGradient = row.examples.find(({ inputs }) => inputs.some(isInexact));
  test(`${row.name} fails cleanly at each allocation`, () => {
    let failures = 0;
    for (const example of row.examples) {
      const act = (inputs) => example.call(...inputs);
      failures += failEachAllocation(() => [operandsOf(example)], act);
      failures += failEachAllocation(() => trackedOperands(row, example), act, backwardIfTracked);
    }
    // A write to integers has neither a result nor a history to make.
    if (withGradient || !row.writes) assert.equal(failures > 0, row.name !== "bumpVersion");
  });

  if (!row.differentiable || !withGradient) continue;
  test(`backward through ${row.name} fails cleanly at each allocation`, () => {
    const example = withGradient;
    const arrange = () => {
      const [inputs, leaves] = trackedOperands(row, example);
      const first = leaves.find(isInexact);
      first.grad = sw.onesLike(first);
      const result = example.call(...inputs);
      return [weightedSum(result).add(weightedSum(first)), leaves];
    };
    assert.ok(failEachAllocation(arrange, (loss) => loss.backward()) > 0);
  });
}

const CALLS = {
  "a write from an overlapping source": (t) => t.set("1:", t.slice(":-1")),
  "an in-place op on its own transpose": (t) => t.mul_(t.T),
  "an in-place op with two overlapping operands": (t) => t.clamp_(t.T, t.flip([0])),
  "a write to strides that interleave": (t) => t.asStrided([3, 2], [2, 3]).add_(1),
  "a write under a mask on the same bytes": (t) =>
    t.maskedFill_(t.view("bool").slice(":, 3::4"), 7),
  split: (t) => t.split([1, 3]),
  chunk: (t) => t.chunk(3, 1),
  unbind: (t) => t.unbind(),
  "a cat of many tensors": (t) => sw.cat(Array(200).fill(t)),
  "a product of half types": (t) => t.to("float16").matmul(t.T.to("float16")),
  "a read of a strided tensor": (t) => t.T.toArray(),
  "a tensor from data": () => sw.tensor([[1, 2, 3]], { dtype: "float16", requiresGrad: true }),
};

for (const [name, call] of Object.entries(CALLS)) {
  test(`${name} fails cleanly at each allocation`, () => {
    assert.ok(failEachAllocation(() => [counting(4, 4)], call) > 0);
    const tracked = () => {
      const root = counting(4, 4).requiresGrad_();
      return [root.mul(1), root];
    };
    assert.ok(failEachAllocation(tracked, call) > 0);
  });
}

test("backward to a leaf that overlaps itself fails cleanly at each allocation", () => {
  const arrange = () => {
    const windows = operand({ shape: [5] })
      .unfold(0, 3, 1)
      .requiresGrad_();
    windows.grad = sw.ones([], { dtype: "float64" }).expand([3, 3]);
    return [windows];
  };
  const act = (windows) => windows.T.slice("1:").exp().sum().backward();
  assert.ok(failEachAllocation(arrange, act) > 0);
});

test("the autograd state of a handle survives each failed allocation", () => {
  const computed = () => {
    const x = leaf([1, 2, 3]);
    return [x.mul(x).slice("1:"), x];
  };
  const ACTS = [
    (y) => y.savedTensors().length,
    (y, x) => y.sum().uncheckedGrad(x),
    (y, x) => x.detach().shareBufferTo(y),
  ];
  const finish = (_, y) => y.sum().backward();
  for (const act of ACTS) assert.ok(failEachAllocation(computed, act, finish) > 0);
  const assign = (t, grad) => {
    t.grad = grad;
  };
  assert.ok(failEachAllocation(() => [counting(2), counting(2)], assign) > 0);
  const track = (t) => t.requiresGrad_();
  assert.ok(failEachAllocation(() => [counting(4).slice("1:")], track, backwardIfTracked) > 0);
});
