// With {functional: true}, a write to an input goes to a copy.
import assert from "node:assert/strict";
import * as sw from "stridewise";
import { counting } from "../support/index.js";
import { leaf } from "../support/operands.js";
import { load, trace, tracedTest } from "./traced-test.js";

const functional = (fn) => trace(fn, { functional: true });

tracedTest("a leaf may be written, and the caller rebinds it to the copy", () => {
  const f = functional((a, x) => x.set(":", a.mul(2)));
  const [a, x] = [leaf([1]), leaf([5])];
  const result = f(a, x);
  assert.deepEqual([x.item(), x.version, result.item()], [5, 0, 2]);
  x.inplaceAssign(result).mean().backward();
  assert.equal(a.grad.item(), 2);
});

tracedTest("the part that is not overwritten passes its gradient to the input", () => {
  const x = leaf([1, 2, 3]);
  functional((t) => t.set("1", 0).mul_(4))(x.flip([0])).backward(sw.tensor([1, 10, 100]));
  assert.deepEqual(x.grad.toArray(), [400, 0, 4]);
});

tracedTest("only the inputs that are written are copied", () => {
  const [a, b] = [counting(2), counting(2)];
  const [written, read] = functional((x, y) => [x.add_(y), y.T])(a, b);
  assert.deepEqual([written.sharesStorage(a), read.sharesStorage(b)], [false, true]);
});

tracedTest("a write to one input does not show in another that aliases it", () => {
  const t = sw.ones([1]);
  assert.equal(functional((a, b) => a.add_(10).add(b))(t, t).item(), 12);
  assert.equal(t.item(), 1);
});

const WRITES = {
  "a view": (a) => a.T.slice("0").zero_(),
  "another dtype": (a) => a.view("int32").add_(1),
  "a detached handle": (a) => a.detach().neg_(),
  "contiguous()": (a) => a.contiguous().add_(1),
  "contiguous() of the transpose": (a) => a.T.contiguous().add_(1),
  "reshape() of the reverse": (a) => a.flip([0]).reshape([-1]).add_(1),
  "a rebound handle": (a) => sw.zeros([]).inplaceAssign(a).add_(1),
  bumpVersion: (a) => a.bumpVersion(),
  inplaceAssign: (a) => a.inplaceAssign(a.neg()),
  shareBufferTo: (a) => sw.ones([4]).shareBufferTo(a.contiguous()),
};

for (const [name, write] of Object.entries(WRITES)) {
  tracedTest(`a change through ${name} leaves the input alone, at any layout`, () => {
    const f = functional(write);
    for (const run of [f, load(f.save([{ shape: [2, 2] }]))]) {
      for (const input of [counting(2, 2), counting(2, 2).T, counting(2, 2).flip([0])]) {
        const before = [input.toArray(), input.storage.id, 0];
        run(input);
        assert.deepEqual([input.toArray(), input.storage.id, input.version], before);
      }
    }
  });
}

tracedTest("asStrided on the copy reaches what it would on the input", () => {
  const f = functional((a) => a.add_(10).asStrided([5], [1], 0));
  assert.deepEqual(f(counting(6).slice("2:4")).toArray(), [0, 1, 12, 13, 4]);
});

tracedTest("a functional trace inside a plain one still spares its input", () => {
  const inner = functional((a) => a.add_(1));
  const outer = trace((a) => inner(a).add(a.mul_(10)));
  const t = sw.ones([1]);
  assert.deepEqual([outer(t).item(), t.item()], [12, 10]);
});
