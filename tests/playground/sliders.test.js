// A move of the sliders changes one layout, and nothing else that the script does.
import assert from "node:assert/strict";
import { test } from "node:test";
import { playground, runScript } from "./support.js";

const X = "x = torch.arange(6.)\n";
const MOVED = "as_strided((2,), (3,), 1)";

function slide(script, name) {
  const { steps } = runScript(script);
  const tensor = steps.at(-1).tensors.find((each) => each.name === name);
  const plan = playground.planAdjustment(script, steps, steps.length - 1, tensor);
  return playground.applyAdjustment(plan, { shape: [2], strides: [3], offset: 1 });
}

test("a line that only makes a view is rewritten, and keeps its comment", () => {
  assert.equal(slide(`${X}t = x[1:]  # note\nt += 1`, "t"), `${X}t = x.${MOVED}  # note\nt += 1`);
});

test("a line that does more than make a view stays, and gets a new one below", () => {
  for (const [lines, name] of [
    ["w = torch.ones(6, requires_grad=True)\nd = w.detach()", "d"],
    ["y = x[:3].zero_()", "y"],
    ["a = b = x[:4]", "a"],
    ["a, b = x.chunk(2)", "b"],
    ["for i in range(2):\n    y = x[i:]", "y"],
  ]) {
    assert.equal(slide(X + lines, name), `${X}${lines}\nv = ${name}.${MOVED}`);
  }
});

test("the new line takes a name that the script does not use", () => {
  assert.equal(slide(`${X}v = 1\nprint(v)`, "x"), `${X}v2 = x.${MOVED}\nv = 1\nprint(v)`);
});
