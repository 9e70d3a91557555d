// What is too large for the page goes on with shapes and strides alone.
import assert from "node:assert/strict";
import { test } from "node:test";
import { runScript } from "./support.js";

function assertShapesOnly(source, output) {
  const run = runScript(source);
  assert.equal(run.failure?.message, undefined);
  assert.equal(run.output, output);
  const notes = run.steps.flatMap((step) => step.notes);
  assert.equal(notes.filter((note) => /shapes and strides alone/.test(note)).length, 1);
}

test("attention keeps its shapes and strides, and says once that it has no values", () => {
  assertShapesOnly(
    `x = torch.randn(32, 1024, 768)
q = (x @ torch.randn(768, 768)).view(32, 1024, 12, 64).transpose(1, 2)
mask = torch.ones(1024, 1024).tril().bool()
weights = (q @ q.mT).masked_fill(~mask, float("-inf")).softmax(-1)
y = (weights @ q).transpose(1, 2).reshape(32, 1024, 768)
print(q.stride(), weights.shape, y.device, y.numpy().shape)`,
    "(786432, 64, 768, 1) torch.Size([32, 12, 1024, 1024]) cpu (32, 1024, 768)\n",
  );
});

test("a model takes a training step", () => {
  assertShapesOnly(
    `from torch import nn
model = nn.Sequential(
    nn.Conv2d(3, 64, 3, padding=1), nn.BatchNorm2d(64), nn.ReLU(inplace=True), nn.MaxPool2d(2),
    nn.AdaptiveAvgPool2d(7), nn.Flatten(), nn.Linear(64 * 49, 40960), nn.Dropout(), nn.Linear(40960, 10))
optimizer = torch.optim.Adam(model.parameters())
out = model(torch.randn(64, 3, 224, 224))
nn.functional.cross_entropy(out, torch.randint(10, (64,))).backward()
optimizer.step()
print(out.shape, model[0].weight.grad.shape, sum(p.numel() for p in model.parameters()))`,
    "torch.Size([64, 10]) torch.Size([64, 3, 3, 3]) 128903050\n",
  );
});

test("an array keeps its order in memory", () => {
  assertShapesOnly(
    `a = np.zeros((20000, 20000), order="F")
a[::2] += 1
print((a + 1).strides, np.triu(a).shape, a[1:].base is a)`,
    "(8, 160000) (20000, 20000) True\n",
  );
});

for (const line of [
  "a[a > 0]",
  "np.unique(a)",
  "np.kron(a, a)",
  "np.arange(a[0, 0])",
  "float(a.sum())",
]) {
  test(`${line} needs values, and names a limit`, () => {
    const { failure } = runScript(`a = np.zeros((20000, 20000))\n${line}`);
    assert.deepEqual([failure.type, failure.line], ["Limit", 2]);
  });
}
