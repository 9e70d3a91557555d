// Whatever a traced function can learn about an input is in its signature, or is refused.
import assert from "node:assert/strict";
import * as sw from "stridewise";
import { counting as A, throwsCode } from "../support/index.js";
import { load, trace, tracedTest } from "./traced-test.js";

const leaf = (shape = [2]) => sw.ones(shape, { requiresGrad: true });

function withGrad(grad) {
  const x = leaf();
  x.grad = grad;
  return x;
}

const variety = () => [
  A(2),
  A(2).add_(1),
  A(4).slice(":2"),
  A(4).slice("1:3"),
  A(4).slice("2:"),
  leaf(),
  leaf().exp(),
  leaf().neg(),
  leaf([1, 2]).squeeze(),
  withGrad(A(2)),
  withGrad(A(4).slice("::2")),
];

function attempted(fn) {
  try {
    fn();
    return "works";
  } catch (error) {
    return error.code;
  }
}

const QUESTIONS = [
  (x) => x.offset,
  (x) => x.flip([0]).offset,
  (x) => x.copyPlan().sourceOffset,
  (x) => sw.zerosLike(x).copyPlan(x).destinationOffset,
  (x) => x.version,
  (x) => x.storage.version,
  (x) => x.storage.nbytes,
  (x) => x.contiguous().storage.nbytes,
  (x) => x.requiresGrad,
  (x) => x.isLeaf,
  (x) => x.gradFn,
  (x) => x.contiguous().gradFn,
  (x) => x.grad?.strides,
];

for (const ask of QUESTIONS) {
  for (const functional of [false, true]) {
    tracedTest(`${ask} answers as in the plain call, with functional ${functional}`, () => {
      const traced = trace(ask, { functional });
      for (const x of [...variety(), ...variety()]) assert.deepEqual(traced(x), ask(x));
    });
  }
}

tracedTest("a failure that the function caught is not replayed where the op works", () => {
  const cases = [
    [(x) => x.view("float64"), A(4).slice("1:3"), "NOT_VIEWABLE"],
    [(x) => x.asStrided([3], [1]), A(2), "OUT_OF_BOUNDS"],
  ];
  for (const [op, unfit, code] of cases) {
    const traced = trace((x) => attempted(() => op(x)));
    assert.deepEqual([traced(unfit), traced(A(4).slice(":2"))], [code, "works"]);
  }
});

tracedTest("storages and versions alias as they do in the plain call", () => {
  const shared = trace((a, b) => a.storage.id === b.storage.id);
  const bumped = trace((a, b) => a.add_(1) && b.version);
  for (const alias of [false, true]) {
    const a = A(2);
    const b = alias ? a.detach() : A(2);
    assert.deepEqual([shared(a, b), bumped(a, b)], [alias, Number(alias)]);
  }
});

tracedTest("rows of a tensor share one program, unless the function looks at an offset", () => {
  const data = A(1000, 2);
  const sum = trace((row) => {
    String(row);
    return row.isContiguous() ? row.sum() : null;
  });
  for (let i = 0; i < 1000; i++) assert.equal(sum(data.select(0, i).add_(0)).item(), 4 * i + 1);
  assert.equal(sum.cacheSize, 1);
});

tracedTest("a function can tell which inputs are one object", () => {
  const halve = (tensors) => {
    for (const tensor of new Set(tensors)) tensor.mul_(0.5);
    return tensors;
  };
  for (const functional of [false, true]) {
    const traced = trace(halve, { functional });
    for (const picks of ["000", "012", "001", "010", "011", "012", "000"]) {
      const pool = [sw.ones([]), sw.ones([]), sw.ones([])];
      const results = traced([...picks].map((pick) => pool[pick]));
      assert.deepEqual(
        results.map((result) => result.item()),
        [0.5, 0.5, 0.5],
      );
    }
  }
});

tracedTest("repeated inputs share the program, in either order, if the recordings agree", () => {
  for (const order of [
    [0, 1],
    [1, 0],
  ]) {
    const f = trace((a, b) => a.sub(b));
    const pool = [sw.tensor(5), sw.tensor(3)];
    for (const second of order) assert.equal(f(pool[0], pool[second]).item(), 2 * second);
    assert.equal(f.cacheSize, 1);
    assert.equal(load(f.save())(...pool).item(), 2);
  }
});

tracedTest("a program that needs repeated inputs is not saved", () => {
  const f = trace((a, b) => {
    assert.ok(a === b);
    return a.add(b);
  });
  const t = sw.tensor(1);
  assert.equal(f(t, t).item(), 2);
  throwsCode(() => f.save(), "ARGUMENT", /one tensor in two places/);
});

tracedTest("a function can tell that an input is a tensor that it captures", () => {
  const weight = sw.ones([]);
  const f = trace((x) => (x === weight ? weight.neg() : weight.add(x)));
  assert.deepEqual([f(weight).item(), f(sw.ones([])).item(), f(weight).item()], [-1, 2, -1]);
});

tracedTest("a traced method has its own this", () => {
  class Layer {
    #scale;
    constructor(scale) {
      this.#scale = sw.tensor(scale);
    }
    forward(x) {
      return x.mul(this.#scale);
    }
  }
  Layer.prototype.forward = trace(Layer.prototype.forward);
  const [double, triple, one] = [new Layer(2), new Layer(3), sw.ones([])];
  assert.equal(double.forward(one).item(), 2);
  assert.equal(load(double.forward.save([one]))(one).item(), 2);
  assert.deepEqual(
    [triple, double].map((layer) => layer.forward(one).item()),
    [3, 2],
  );
  assert.equal(trace((x) => triple.forward(x))(one).item(), 3);
  assert.throws(() => double.forward.save([one]), TypeError);
});

tracedTest("a function that ignores this has one program", () => {
  const f = trace((x) => x.neg());
  for (const owner of [undefined, {}, {}]) f.call(owner, A(2));
  assert.equal(f.cacheSize, 1);
});

tracedTest("a saved branch on autograd is the plain call's, or is refused", () => {
  const f = trace((x) => x.mul(x.neg().requiresGrad ? 2 : 3));
  const [plain, tracked] = [false, true].map((requiresGrad) =>
    load(f.save([{ shape: [], requiresGrad }])),
  );
  assert.deepEqual([plain(sw.ones([])).item(), tracked(leaf([]).clone()).item()], [3, 2]);
  assert.equal(sw.noGrad(() => plain(sw.ones([]))).item(), 3);
  throwsCode(() => plain(leaf([])), "AUTOGRAD", /input 1 must not require grad/);
  throwsCode(() => tracked(sw.ones([])), "AUTOGRAD", /input 1 must require grad/);
  throwsCode(() => sw.noGrad(() => tracked(leaf([]))), "AUTOGRAD", /outside noGrad/);
  assert.match(String(tracked), /mul\(%0, 2\)/);

  const g = trace((x) => x.mul(x.isLeaf ? 2 : 3));
  throwsCode(() => load(g.save([leaf([])]))(leaf([]).exp()), "AUTOGRAD", /exp made it/);
  g(leaf([]).exp());
  throwsCode(() => g.save(), "ARGUMENT", /record it on a leaf/);
});

tracedTest("what neither a signature nor a file can hold is refused", () => {
  throwsCode(() => trace((x) => x.savedTensors())(leaf().exp()), "NO_DATA");
  for (const ask of [(x) => x.version, (x) => x.storage.nbytes]) {
    throwsCode(() => trace(ask).save([{ shape: [2] }]), "ARGUMENT", /storage or the version/);
  }
});

tracedTest("a branch on the sizes of dims that must match elsewhere is refused at save", () => {
  const f = trace((a, b) => (a.shape[1] - a.shape[0] > 1 ? a.add(b) : a.sub(b)));
  const spec = { shape: [null, null] };
  throwsCode(() => f.save([spec, spec]), "ARGUMENT", /differs between sizes/);
});

tracedTest("a branch on a layer's width is refused at save", () => {
  const traced = trace((x) => (x.shape[0] === 768 ? x.neg() : x.abs()));
  throwsCode(() => traced.save([{ shape: [null] }]), "ARGUMENT", /768/);
});
