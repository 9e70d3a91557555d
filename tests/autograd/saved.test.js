// What each op saves for backward, and the VERSION error when that has been overwritten.
import assert from "node:assert/strict";
import * as sw from "stridewise";
import { weightedSum } from "../support/finite-differences.js";
import { throwsCode } from "../support/index.js";
import { attempt, leakFree, leakFreeTest, numbersOf } from "../support/observe.js";
import { OPS } from "../support/op-examples.js";
import { isInexact, leaf, operand, operandsOf } from "../support/operands.js";

function savedBy(result, inputs) {
  const nameOf = ({ storageId }) => {
    if (storageId === result.storage.id) return "out";
    const index = inputs.findIndex((input) => input.storage.id === storageId);
    return index >= 0 ? index : "copy";
  };
  return result.savedTensors().map(nameOf);
}

function run({ writes }, example) {
  const leaves = operandsOf(example).map((input) => input.requiresGrad_(isInexact(input)));
  const inputs = writes ? leaves.with(0, leaves[0].clone()) : leaves;
  return { leaves, inputs, result: example.call(...inputs) };
}

for (const row of OPS.filter(({ differentiable }) => differentiable)) {
  const [example] = row.examples;

  // Which tensors those are is compared with PyTorch in tests/ops.
  leakFreeTest(`a write to what ${row.name} saved is VERSION, and any other is harmless`, () => {
    const { leaves, inputs, result } = run(row, example);
    if (!result.requiresGrad) return assert.ok(!isInexact(result));
    const saves = savedBy(result, inputs);
    weightedSum(result).backward();
    const gradients = leaves.map(({ grad }) => grad && numbersOf(grad));

    for (const which of [...inputs.keys(), "out"].slice(row.writes ? 1 : 0)) {
      leakFree(() => {
        const again = run(row, example);
        const loss = weightedSum(again.result);
        (which === "out" ? again.result : again.inputs[which]).detach().zero_();
        if (saves.includes(which)) {
          assert.throws(() => loss.backward(), { code: "VERSION" });
        } else {
          loss.backward();
          assert.deepEqual(
            again.leaves.map(({ grad }) => grad && numbersOf(grad)),
            gradients,
          );
        }
      });
    }
  });
}

leakFreeTest("an op saves only what the gradients that are wanted need", () => {
  const CASES = [
    ["mul", [true, false], [1]],
    ["mul", [false, true], [0]],
    ["matmul", [true, false], [1]],
    ["matmul", [false, true], [0]],
    ["div", [true, false], [1]],
    ["div", [false, true], [0, 1]],
    ["mul", [true], []],
    ["div", [true], []],
    ["pow", [true], [0]],
    ["clamp", [true], [0]],
  ];
  for (const [name, tracked, saves] of CASES) {
    const inputs = tracked.map((on) => operand({ shape: [2] }).requiresGrad_(on));
    assert.deepEqual(savedBy(inputs[0][name](inputs[1] ?? 3), inputs), saves, `${name} ${tracked}`);
  }
});

const WAYS_TO_WRITE = {
  add_: (x) => x.detach().add_(1),
  sub_: (x) => sw.noGrad(() => x.sub_(1)),
  fill_: (x) => x.view("int64").slice("0:0").fill_(0),
  withData: (x) => x.withData((data) => data.fill(9), { write: true }),
  bumpVersion: (x) => x.bumpVersion(),
  zero_: (x) => {
    const sharer = sw.zeros([1]);
    x.shareBufferTo(sharer);
    sharer.zero_();
  },
  mul_: (x) => sw.zeros([]).inplaceAssign(x.detach()).mul_(2),
  backward: (x) =>
    Object.assign(leaf([0, 0]), { grad: x })
      .sum()
      .backward(),
};

for (const [modifiedBy, write] of Object.entries(WAYS_TO_WRITE)) {
  leakFreeTest(`a saved tensor cannot be changed unseen by ${modifiedBy}`, () => {
    const x = leaf([1, 2]);
    const y = x.mul(x).sum();
    write(x);
    const error = { code: "VERSION", savedBy: "mul", savedVersion: 0, currentVersion: 1 };
    assert.throws(() => y.backward(), { ...error, modifiedBy });
  });
}

leakFreeTest("reads and refused writes leave a saved tensor good", () => {
  const x = leaf([1, 2]);
  const y = x.mul(x).sum();
  x.withData((data) => data[0]);
  assert.equal(attempt(() => x.detach().add_(sw.ones([3]))).code, "SHAPE");
  y.backward();
  assert.deepEqual(x.grad.toArray(), [2, 4]);
});

leakFreeTest("VERSION names both ops, the tensor, both versions and the ways out", () => {
  const hidden = leaf([1, 2, 3]).mul(2).add_(1);
  const loss = sw.ones([3]).mul(hidden).add(hidden.slice("1:").sin().sum()).sum();
  hidden.mul_(2).slice("0").relu_();
  const story =
    /sin saved its input \(float64 \[2\].*at version 1, but relu_ .*version 3.*clone\(\).*after backward/;
  const error = throwsCode(() => loss.backward(), "VERSION", story);
  const [culprit] = loss.savedTensors();
  assert.deepEqual(culprit, {
    op: "sin",
    role: "input",
    nodeId: error.nodeId,
    storageId: hidden.storage.id,
    dtype: "float64",
    shape: [2],
    strides: [1],
    offset: 1,
    savedVersion: 1,
    currentVersion: 3,
    modifiedBy: "relu_",
  });
  assert.equal(error.storageId, hidden.storage.id);
});

leakFreeTest("VERSION comes before any grad changes, and frees nothing", () => {
  const [early, late] = [leaf([0]), leaf([0])];
  const stale = early.exp();
  const sound = late.exp();
  late.grad = sw.full([1], 5, { dtype: "float64" });
  const loss = stale.add(sound);
  stale.detach().zero_();
  throwsCode(() => loss.backward(), "VERSION");
  assert.deepEqual([early.grad, late.grad.item(), late.grad.version], [null, 5, 0]);
  sound.backward();
  assert.equal(late.grad.item(), 6);
});

leakFreeTest("an overwritten value's history is still checked", () => {
  const y = leaf([1, 2]).exp();
  y.fill_(3);
  assert.throws(() => y.sum().backward(), { code: "VERSION", savedBy: "exp", modifiedBy: "fill_" });
});

leakFreeTest("savedTensors lists the latest op first, and nothing outside a graph", () => {
  const x = leaf([1, 2]);
  const rows = x.sin().mul(x).exp().savedTensors();
  assert.deepEqual(
    rows.map(({ op, role, modifiedBy }) => [op, role, modifiedBy]),
    [
      ["exp", "output", null],
      ["mul", "first operand", null],
      ["mul", "second operand", null],
      ["sin", "input", null],
    ],
  );
  assert.deepEqual([x.savedTensors(), sw.ones([1]).savedTensors()], [[], []]);
});

leakFreeTest("uncheckedGrad gives the wrong answer that VERSION prevents", () => {
  const x = leaf([1, 2]);
  const y = x.mul(x);
  assert.deepEqual(y.sum().uncheckedGrad(x).toArray(), [2, 4]);
  x.detach().mul_(10);
  assert.deepEqual(y.uncheckedGrad(x, sw.tensor([1, -1])).toArray(), [20, -40]);
  assert.equal(x.grad, null);
  throwsCode(() => y.sum().backward(), "VERSION");
  assert.equal(y.sum().uncheckedGrad(leaf([1])), null);
  throwsCode(() => y.sum().uncheckedGrad(y), "AUTOGRAD", /not a leaf/);
});
