import assert from "node:assert/strict";
import { test } from "node:test";
import { draw, lastStep, playground, runScript } from "./support.js";

const X = "x = torch.arange(12).view(3, 4)\n";

test("each line is tagged, with the bytes that it allocated", () => {
  const expected = {
    "y = torch.ones(2, 2)": ["new", 16],
    "y = x + 1": ["new", 96],
    "y = x.T": ["view", 0],
    "x = x[1:]": ["view", 0],
    "y = x.contiguous()": ["rebind", 0],
    "y = x.reshape(-1)": ["view", 0],
    "a, b = x.chunk(2)": ["view", 0],
    "x.T": ["view", 0],
    "y = x.T.reshape(-1)": ["copy", 96],
    "y = x.float()": ["copy", 48],
    "y = x[[0]]": ["copy", 32],
    "x += 1": ["write", 0],
    "x[0] = 1": ["write", 0],
    "x = x + 1": ["rebind", 96],
    "y = x": ["rebind", 0],
    "x.t_()": ["rebind", 0],
    "sw.inplace_assign(x, x.T)": ["rebind", 0],
    "sw.share_buffer_to(x, torch.ones(2))": ["rebind", 0],
    "print(x.stride())": [null, 0],
  };
  for (const [line, tagAndBytes] of Object.entries(expected)) {
    const { tag, allocated } = lastStep(X + line);
    assert.deepEqual([tag, allocated], tagAndBytes, line);
  }
});

test("a storage is freed with its last tensor", () => {
  const { steps } = runScript("a = torch.zeros(100)\nb = a[:1]\ndel a\nb = b.clone()\nb = None");
  assert.deepEqual(
    steps.map(({ liveBytes }) => liveBytes),
    [400, 400, 400, 4, 0],
  );
});

test("a caller's temporaries outlive the statements of the function that it calls", () => {
  const script = "def f(t):\n  u = t + 1\n  return u\nprint(torch.ones(1) * 5 + f(torch.ones(1)))";
  assert.equal(runScript(script).output, "tensor([7.])\n");
});

test("an earlier step has the values and versions of its time", () => {
  const script = "x = torch.zeros(2)\nfor i in range(2):\n  x[i] = i + 1";
  const states = runScript(script).steps.map((step) => [
    step.line,
    step.storages[0].version,
    draw.elementsOf(step, step.tensors[0]).map(({ value }) => value),
  ]);
  assert.deepEqual(states, [
    [1, 0, [0, 0]],
    [3, 1, [1, 0]],
    [3, 2, [1, 2]],
  ]);
});

test("a refused view names its two axes, caught or not", () => {
  const run = runScript(`${X}try:\n  x.T.view(12)\nexcept RuntimeError:\n  print("no")`);
  const { refusal, failure } = run.steps[1];
  assert.deepEqual([refusal.source.name, refusal.axes], ["x.T", [0, 1]]);
  assert.deepEqual([failure.caught, run.failure, run.output], [true, null, "no\n"]);
});

test("a copy has its kernel and its read order", () => {
  const reads = (line) => [...lastStep(X + line).copies.at(-1).order.source];
  assert.deepEqual(reads("x[:2].T.contiguous()"), [0, 4, 1, 5, 2, 6, 3, 7]);
  assert.deepEqual(reads("x[1:, 1:3].clone()"), [5, 6, 9, 10]);
  assert.deepEqual(reads("x[[2, 0], 1]"), [9, 1]);
  assert.deepEqual(reads("x[0, :2].float()"), [0, 1]);
  const { plan } = lastStep("x = torch.zeros(64, 64)\nx.T.contiguous()").copies[0];
  assert.deepEqual([plan.kernel, plan.simd], ["transpose", true]);
});

test("a version error finds the save, the write and the wrong gradient", () => {
  const { steps } = runScript(`w = torch.tensor([1., 2.], requires_grad=True)
c = torch.tensor([3., 4.])
other = w.sin()
loss = (w * c).sum()
more = w.cos()
part = c[1:]
part *= 10
loss.backward()`);
  const { saved, overwritten, gradients } = steps.at(-1).refusal;
  assert.deepEqual([saved.line, overwritten.line, saved.op], [4, 7, "mul"]);
  assert.deepEqual(
    gradients.map(({ leaf, wrong, right }) => [leaf.name, wrong, right]),
    [["w", "[3., 40.]", "[3., 4.]"]],
  );
});

test("a line at which the real library differs says so", () => {
  const expected = {
    "x[:, 1:] = x[:, :-1]": /overlaps/,
    "x[0].unfold(0, 2, 1).add_(1)": /share a slot/,
    "torch.rand(2)": /random values differ/,
    "np.lib.stride_tricks.as_strided(np.ones(2), (3,), (8,))": /does not check/,
  };
  for (const [line, note] of Object.entries(expected))
    assert.match(lastStep(X + line).notes.join(), note);
  for (const line of ["x[0] = x[1]", "x += x", "np.arange(3)[::-1]", "np.flip(np.arange(3))"]) {
    assert.deepEqual(lastStep(X + line).notes, [], line);
  }
});

test("a traced function has one program for f(t, t) and f(a, b)", () => {
  const { output } = runScript(`def f(a, b):
    a.add_(1)
    return a * b
g = sw.trace(f)
t = torch.tensor([1, 2])
print(g(t, t), g(t, torch.tensor([10, 10])), t, g.cache_size)`);
  assert.equal(output, "tensor([4, 9]) tensor([30, 40]) tensor([3, 4]) 1\n");
});

test("the JavaScript reads as one would write it", () => {
  const lines = playground
    .toJavaScript(`${X}new = x[::2, 1]\nnew += 1\nprint(new.stride(), new)`)
    .split("\n");
  assert.deepEqual(
    lines.filter((line) => /^\w/.test(line)),
    [
      'import * as sw from "stridewise";',
      'const x = sw.arange(12, { dtype: "int64" }).view([3, 4]);',
      'const new_2 = x.slice("::2, 1");',
      "new_2.add_(1);",
      "console.log(new_2.strides, new_2);",
    ],
  );
});

test("sliders rewrite the line that made a view, or add one", () => {
  const slide = (script, name, layout) => {
    const { steps } = runScript(script);
    const tensor = steps.at(-1).tensors.find((each) => each.name === name);
    return playground.applyAdjustment(
      playground.planAdjustment(script, steps, steps.length - 1, tensor),
      layout,
    );
  };
  const layout = { shape: [2], strides: [3], offset: 1 };
  assert.equal(
    slide(`${X}t = x[\n0]\nt += 1`, "t", layout),
    `${X}t = x.as_strided((2,), (3,), 1)\nt += 1`,
  );
  assert.equal(slide(`${X}t = x.T`, "x", layout), `${X}v = x.as_strided((2,), (3,), 1)\nt = x.T`);
  const { shape, strides, offset } = lastStep(
    slide("a = np.arange(6).reshape(2, 3)\nb = a.T", "b", layout),
  ).tensors[1];
  assert.deepEqual({ shape, strides, offset }, layout);
});

test("an in-place error inside a module is traced to the lines of its forward", () => {
  const { steps } = runScript(`class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.w = nn.Parameter(torch.zeros(1))
    def forward(self):
        out = self.w.exp()
        out += 1
        return out
net = Net()
net().backward()`);
  const { saved, overwritten, gradients } = steps.at(-1).refusal;
  assert.deepEqual([saved.line, overwritten.line], [6, 7]);
  assert.deepEqual([gradients[0].leaf.name, gradients[0].wrong], ["net.w", "[2.]"]);
  assert.deepEqual(
    steps[saved.step].tensors.map(({ name }) => name),
    ["net.w", "out"],
  );
});

test("a write to a piece that requires grad is refused, as in PyTorch", () => {
  const failure = (line) =>
    lastStep(`y = torch.ones(2, 2, requires_grad=True).clone()\n${line}`).failure;
  for (const line of ["y.chunk(2)[0].add_(1)", "y.unbind()[0][0] = 1", "for row in y: row += 1"])
    assert.match(failure(line).message, /returns multiple views/, line);
  for (const line of [
    "y[0] += 1",
    "y.detach().chunk(2)[0].add_(1)",
    "y.chunk(2)[0].clone().add_(1)",
  ])
    assert.equal(failure(line), null, line);
});

test("a picture that must scroll starts with what the refusal is about", () => {
  const crowd = "a = torch.ones(8, 8)\nx = torch.ones(8, 8, requires_grad=True)\n";
  for (const lines of [
    "y = x.T\ny.view(-1)",
    "y = x.as_strided((9, 8), (8, 1))",
    "y = x.exp()\ny += 1\ny.sum().backward()",
  ]) {
    const [, first] = draw.toSvg(runScript(crowd + lines)).match(/data-tensor="(\w+)"/);
    assert.equal(first, lines.includes("exp") ? "y" : "x", lines);
  }
});
