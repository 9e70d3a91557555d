// stridewise/graph: backward a node at a time.
import assert from "node:assert/strict";
import * as sw from "stridewise";
import { BackwardPass, graft, nodeId } from "stridewise/graph";
import { weightedSum } from "../support/finite-differences.js";
import { assertNear, leakFreeTest, numbersOf } from "../support/observe.js";
import { OPS } from "../support/op-examples.js";
import { isInexact, laidOut, leaf, operandsOf } from "../support/operands.js";

/** Runs every node for which `visit` does not return true. */
function step(root, visit = () => false) {
  const pass = new BackwardPass(root);
  try {
    for (const node of pass.nodes) if (visit(node) !== true) node.run();
  } finally {
    pass.dispose();
  }
}

function gradientAt(root, id) {
  let found;
  step(root, (node) => {
    if (node.id === id) found = node.gradient;
  });
  return found;
}

leakFreeTest("every op gives the same gradients step by step, through views with nodes", () => {
  for (const row of OPS.filter(({ differentiable }) => differentiable)) {
    for (const example of row.examples.filter(({ needsStrides }) => !needsStrides)) {
      const gradients = (mark, backward) => {
        const leaves = operandsOf(example).map((x) =>
          laidOut(x, "gapped").requiresGrad_(isInexact(x)),
        );
        const views = leaves.map((x) => (row.writes ? x.clone() : x).unsqueeze(0));
        for (const view of views) if (view.requiresGrad) mark(view);
        sw.manualSeed(1);
        const result = example.call(...views.map((view) => view.select(0, 0)));
        if (result.requiresGrad) backward(weightedSum(result));
        return leaves.flatMap(({ grad }) => (grad ? numbersOf(grad) : []));
      };
      const plain = () => gradients(Object, (loss) => loss.backward());
      sw.scope(() => assertNear(gradients(nodeId, step), plain(), 1e-12, row.name));
    }
  }
});

leakFreeTest("a view's node gets what passes through that view, by index", () => {
  const x = leaf([1, 2]);
  const wide = x.expand([3, 2]);
  const id = nodeId(wide);
  assert.equal(nodeId(wide), id);
  const loss = wide.select(0, 1).mul(5).sum().add(x.sum());
  assert.deepEqual(numbersOf(gradientAt(loss, id)), [0, 0, 5, 5, 0, 0]);
  assert.deepEqual(x.grad.toArray(), [6, 6]);
});

leakFreeTest("after a write, a view follows its base and gets another node", () => {
  const x = leaf([1, 2, 3]);
  const base = x.clone();
  const head = base.slice(":2");
  const before = nodeId(head);
  base.slice("1:").mul_(10);
  head.sum().backward({ retainGraph: true });
  assert.deepEqual(x.grad.toArray(), [1, 10, 0]);
  assert.notEqual(nodeId(head), before);
  assert.deepEqual(gradientAt(head.mul(2).sum(), nodeId(base)).toArray(), [2, 2, 0]);
});

leakFreeTest("a gradient comes in its tensor's dtype, and can be replaced", () => {
  const x = sw.ones([2], { dtype: "float16", requiresGrad: true });
  const y = x.mul(3);
  step(y.add(y).sum(), (node) => {
    if (node.id !== nodeId(y)) return;
    assert.equal(node.gradient.dtype, "float16");
    assert.throws(() => Object.assign(node, { gradient: sw.ones([3]) }), { code: "SHAPE" });
    node.gradient = node.gradient.add(1);
  });
  assert.deepEqual(x.grad.toArray(), [9, 9]);
});

leakFreeTest("a graft takes its gradients from the caller, and backward() refuses it", () => {
  const x = leaf([0.4, 1.6, 3]);
  const value = x.detach().slice(":2").round();
  const rounded = graft(value, [sw.ones([1]), x.slice(":2")]);
  assert.ok(rounded.sharesStorage(value));
  const loss = rounded.square().sum();
  assert.throws(() => loss.backward(), { code: "AUTOGRAD", message: /graft/ });
  step(loss, (node) => {
    if (node.op !== "graft") return false;
    assert.throws(() => node.send(0, value), { code: "ARGUMENT" });
    node.send(1, node.gradient);
    return true;
  });
  assert.deepEqual(x.grad.toArray(), [0, 4, 0]);
});

leakFreeTest("versions are checked at each node, unless the caller waives that", () => {
  const x = leaf([3]);
  const loss = x.mul(x).sum();
  x.detach().fill_(10);
  step(loss, (node) => {
    if (!node.savedTensors().some(({ modifiedBy }) => modifiedBy === "fill_")) return false;
    assert.throws(() => node.run(), { code: "VERSION", savedBy: "mul" });
    node.run({ checkVersions: false });
    node.free();
    return true;
  });
  assert.deepEqual(x.grad.toArray(), [20]);
  assert.throws(() => step(loss), { code: "AUTOGRAD", message: /freed what mul saved/ });
});

leakFreeTest("a recomputed function runs once more, and cannot end the pass that runs it", () => {
  const x = leaf([0]);
  let pass;
  let runs = 0;
  const twice = (y) => {
    if (runs++ > 0) assert.throws(() => pass.dispose(), { code: "AUTOGRAD" });
    return y.exp().mul(2).sum();
  };
  pass = new BackwardPass(sw.recompute(twice, x));
  for (const node of pass.nodes) node.run();
  pass.dispose();
  assert.deepEqual([runs, x.grad.toArray()], [2, [2]]);
  assert.throws(() => pass.nodes[0].run(), { code: "DISPOSED" });
});

leakFreeTest("there is no node without a gradient, or inside a trace", () => {
  assert.throws(() => nodeId(sw.ones([1])), { code: "AUTOGRAD", message: /^nodeId: / });
  assert.throws(() => sw.trace((x) => new BackwardPass(x.sum()))(leaf([1])), { code: "NO_DATA" });
});
