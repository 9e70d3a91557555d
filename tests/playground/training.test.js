// What the page says of models and autograd, where a recording of PyTorch has nothing to compare.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { draw, runScript } from "./support.js";

const notesOf = ({ steps }) => steps.flatMap(({ notes }) => notes).join("\n");

test("a write that PyTorch does not count shows the wrong gradient beside the right one", () => {
  for (const write of ["y.data.add_(1)", "y.data += 1", "y.detach().numpy()[0] = 2"]) {
    const run = runScript(`w = torch.zeros(1, requires_grad=True)
y = w.exp()
${write}
y.sum().backward()`);
    assert.equal(run.failure, null, write);
    assert.match(draw.toText(run), /w\.grad silently gets \[2\.\] instead of \[1\.\]/, write);
    assert.match(notesOf(run), /stridewise is stricter/, write);
  }
});

test("anomaly mode runs as a block, and the in-place error still links its lines", () => {
  const { failure, steps } = runScript(`w = torch.zeros(1, requires_grad=True)
with torch.autograd.set_detect_anomaly(True):
    y = w.exp()
    y += 1
    y.backward()`);
  assert.match(failure.message, /output 0 of Exp, is at version 1; expected version 0/);
  const { saved, overwritten } = steps.findLast(({ refusal }) => refusal).refusal;
  assert.deepEqual([saved.line, overwritten.line, failure.line], [3, 4, 5]);
});

test("a model too large for the page takes a step on shapes alone, and says so", () => {
  const run =
    runScript(`net = nn.Sequential(nn.Linear(25088, 4096), nn.ReLU(True), nn.Linear(4096, 10))
opt = optim.Adam(net.parameters())
F.cross_entropy(net(torch.ones(2, 25088)), torch.tensor([1, 2])).backward()
opt.step()
print(net[0].weight.grad.shape)`);
  assert.equal(run.output, "torch.Size([4096, 25088])\n");
  assert.match(notesOf(run), /shapes and strides alone/);
});

test("what PyTorch has and the playground lacks is refused, and not blamed on the script", () => {
  for (const line of [
    "torch.autograd.grad(w.sum(), w, create_graph=True)",
    "torch.autocast('cpu')",
    "optim.LBFGS([w], line_search_fn='strong_wolfe').step(w.sum)",
    "nn.LSTM(1, 1).all_weights",
    "nn.ReLU()._version",
    "list(nn.LazyLinear(1).parameters())",
    "w.exp().grad_fn._saved_result",
    "F.softsign(w).grad_fn.next_functions",
  ]) {
    const { failure } = runScript(`w = torch.ones(1, requires_grad=True)\n${line}`);
    assert.deepEqual([failure?.type, failure?.line], ["Unsupported", 2], line);
  }
  assert.equal(runScript("nn.ReLU().weight").failure.type, "AttributeError");
});

test("a wrong argument names its class, and is refused only if the real class takes it", () => {
  const failureOf = (source) => Object.values(runScript(source).failure).join(" ");
  assert.match(failureOf("nn.Conv2d(3, 2, kernel=3)"), /TypeError.*Conv2d\.__init__.*kernel_size/);
  assert.match(failureOf("nn.Linear(3)"), /TypeError.*Linear\.__init__.*out_features/);
  assert.match(failureOf("nn.LSTM(3, 4, proj_size=2)"), /Unsupported.*LSTM\.__init__.*proj_size/);
});

test("the version of a gradient comes with a note, since PyTorch's can be higher", () => {
  const start = "w = torch.ones(2, requires_grad=True)\nw.sum().backward()\n";
  assert.match(notesOf(runScript(`${start}print(w.grad._version)`)), /can be higher/);
  assert.equal(notesOf(runScript(`${start}print(w._version)`)), "");
});

test("the tensors of a whole saved model are drawn, and its use is refused", () => {
  const bytes = readFileSync(new URL("../io/fixtures/torch/module.pt", import.meta.url));
  const files = new Map([["module.pt", bytes]]);
  const { steps, failure } = runScript('net = torch.load("module.pt")\nnet.eval()', { files });
  assert.ok(steps[0].tensors.some(({ name }) => /^net\..*weight$/.test(name)));
  assert.equal(failure.type, "Unsupported");
});

test("torch.compile gives its model back, and says so", () => {
  const run = runScript(`net = torch.compile(nn.ReLU())
@torch.compile(mode="reduce-overhead")
def twice(x):
    return 2 * net(x)
print(twice(torch.tensor([-1., 3.])))`);
  assert.equal(run.output, "tensor([0., 6.])\n");
  assert.match(notesOf(run), /Nothing is compiled/);
});
