// What the picture says of a script: its writes, its copies and its in-place errors.
import assert from "node:assert/strict";
import { test } from "node:test";
import { parseSvg } from "../draw/svg.js";
import { draw, lastStep, runScript } from "./support.js";

function picture(script, options) {
  const run = runScript(script);
  assert.equal(run.failure, null);
  return parseSvg(draw.toSvg(run, options));
}

const X = "x = torch.arange(12).view(3, 4)\n";
const W = "w = torch.tensor([[0., 1.], [3., 2.]], requires_grad=True)\n";

test("a write by a mask or an index marks the slots that it picks", () => {
  for (const line of [
    "x[x > 8] = -1",
    "x[[2, 2, 2], [1, 2, 3]] = -1",
    "x.masked_fill_(x > 8, -1)",
    "x.view(-1).index_fill_(0, torch.tensor([9, 10, 11]), -1)",
    "x[2:].scatter_(1, torch.tensor([[3, 1, 2]]), -1)",
    "x[x > 8] += 1",
    "a = x.numpy()\na[a > 8] = -1",
  ]) {
    assert.deepEqual(picture(X + line).marked("slot"), [9, 10, 11], line);
  }
});

test("a reversed copy reads each of its slots once", () => {
  for (const [script, slots] of [
    ["x = torch.arange(6).view(2, 3)\nx.flip(1).contiguous()", [0, 1, 2, 3, 4, 5]],
    ["a = np.arange(12).reshape(3, 4)\na[:, ::-2].copy()", [1, 3, 5, 7, 9, 11]],
  ]) {
    assert.deepEqual([...lastStep(script).copies.at(-1).order.source.toSorted()], slots);
    assert.equal(picture(script).all("reads")[0].all("chip").length, slots.length);
  }
});

test("of a cast and a reordering, the copy that reorders is explained", () => {
  const script = `${X}x.T.float().contiguous()`;
  const { op, plan } = lastStep(script).copies.at(-1);
  assert.deepEqual([op, plan.shape.length], ["contiguous", 2]);
  assert.match(picture(script).texts("heading")[0], new RegExp(plan.kernel));
});

test("the kernel of a copy to channels-last is described", () => {
  const script = "torch.zeros(2, 8, 16, 16).contiguous(memory_format=torch.channels_last)";
  const { description } = lastStep(script).copies.at(-1).plan;
  assert.match(description, /registers/);
  assert.ok(picture(script).text.replace(/\s+/g, " ").includes(description));
});

test("a view that a write does not reach shares only the counter", () => {
  const { text } = picture("x = torch.arange(8)\na, b = x[:4], x[4:]\na[0] = 99");
  assert.match(text, /seen by x and a\. b shares only the counter/);
});

test("a write to a large tensor is marked on its image and on its band", () => {
  const drawn = picture("x = torch.rand(20, 20)\nx[5:8, 5:8] = 0.5");
  assert.equal(drawn.card("x").all("written").length, 1);
  assert.equal(drawn.all("strip")[0].all("written")[0].all("coverage").length, 3);
});

test("channels-last looks different at a real size, and any plane can be chosen", () => {
  const drawn = picture(
    "x = torch.zeros(8, 3, 224, 224)\ny = x.contiguous(memory_format=torch.channels_last)",
    { selection: { tensor: "y", index: [7, 2, 0, 0] } },
  );
  const valuesIn = (name, kind, attribute) =>
    drawn
      .card(name)
      .all(kind)
      .map(({ attributes }) => attributes[attribute]);
  assert.deepEqual(valuesIn("x", "axis", "data-dim"), ["0", "1", "2", "3"]);
  assert.deepEqual(valuesIn("y", "axis", "data-dim"), ["0", "2", "3", "1"]);
  assert.ok(valuesIn("y", "heat", "data-plane").includes("7,2"));
});

test("lanes of rank 4 keep every digit and comma", () => {
  const [lane] = picture("x = torch.zeros(2, 2, 2, 3)").all("lane");
  assert.equal(lane.texts("chip").filter((label) => /^\d,\d,\d,\d$/.test(label)).length, 24);
});

test("an exported picture holds the explanation", () => {
  const exported = (lines) => parseSvg(draw.toSvg(runScript(lines))).texts("explanation")[0];
  assert.match(exported(`${X}x.T.view(12)`), /cannot merge/);
  assert.match(exported(`${X}x.T.contiguous()`), /Copied by/);
  assert.match(exported(`${W}y = w.exp()\ny += 1\ny.sum().backward()`), /Overwritten here/);
});

test("a loss and std save their input", () => {
  for (const loss of ["nn.MSELoss()(pred, torch.zeros(2, 2))", "pred.std()"]) {
    const { refusal } = lastStep(`${W}pred = w * 2\nloss = ${loss}\npred[0] = 0\nloss.backward()`);
    assert.deepEqual([refusal?.saved.line, refusal?.overwritten.line], [3, 4], loss);
  }
});

test("max along a dim does not save its input", () => {
  const { failure, output } = runScript(`${W}y = w * 2
y -= y.max(dim=1, keepdim=True)[0]
y.exp().sum().backward()
print(w.grad)`);
  assert.equal(failure, null);
  assert.equal(output, "tensor([[ 0.2707, -0.2707],\n        [-0.2707,  0.2707]])\n");
});

test("a save belongs to the line of its op, though a call follows it there", () => {
  const { refusal } = lastStep(`${W}def block(t):
    n = t.size(0)
    t += n
    return t
out = block(w.exp())
out.sum().backward()`);
  assert.deepEqual([refusal.saved.line, refusal.saved.op, refusal.overwritten.line], [6, "exp", 4]);
});

test("of two writes, the line, the op and the version are those of the first", () => {
  const { refusal } = lastStep(`${W}y = w.exp()\ny += 1\ny *= 2\ny.sum().backward()`);
  const { line, op, version } = refusal.overwritten;
  assert.deepEqual([line, op, version], [3, "add_", 1]);
});

test("after a step between two backwards, only the spoilt gradients are shown", () => {
  const { refusal } = lastStep(`a, b = nn.Linear(1, 1), nn.Linear(1, 1)
with torch.no_grad():
    a.weight.fill_(2); a.bias.fill_(0); b.weight.fill_(3); b.bias.fill_(0)
opt = torch.optim.SGD(b.parameters(), lr=1)
loss = b(a(torch.ones(1, 1))).sum()
loss.backward(retain_graph=True)
opt.step()
loss.backward()`);
  assert.deepEqual(
    refusal.gradients.map(({ leaf, wrong, right }) => [leaf.name, wrong, right]),
    [
      ["a.weight", "[[1.]]", "[[3.]]"],
      ["a.bias", "[1.]", "[3.]"],
    ],
  );
});

test("a second backward gets advice in Python", () => {
  const { message } = runScript(`${W}y = w.exp().sum()\ny.backward()\ny.backward()`).failure;
  assert.match(message, /retain_graph=True/);
  assert.doesNotMatch(message, /[{}]|retainGraph/);
});
