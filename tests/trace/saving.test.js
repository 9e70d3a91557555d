// Saving a program for specs, and calling what was loaded.
import assert from "node:assert/strict";
import * as sw from "stridewise";
import { counting, DTYPES, throwsCode } from "../support/index.js";
import { leaf } from "../support/operands.js";
import { load, trace, tracedTest } from "./traced-test.js";

const saved = (fn, ...shapes) => load(trace(fn).save(shapes.map((shape) => ({ shape }))));

tracedTest("specs win over the cache, and leave it as it was", () => {
  const f = trace((a) => a.add(a.shape[0]));
  f(sw.zeros([2]));
  const program = load(f.save([{ shape: [5], dtype: "float64" }]));
  assert.deepEqual(program.specs, [{ shape: [5], dtype: "float64" }]);
  assert.deepEqual(program(sw.zeros([5], { dtype: "float64" })).toArray(), [5, 5, 5, 5, 5]);
  assert.equal(f.cacheSize, 1);
});

tracedTest("with no specs, exactly one program must be cached", () => {
  const f = trace((a) => a.neg());
  throwsCode(() => f.save(), "ARGUMENT", /0 programs.*specs/);
  f(sw.zeros([2]));
  assert.deepEqual(load(f.save()).specs, [{ shape: [2], dtype: "float32" }]);
  f(sw.zeros([3]));
  throwsCode(() => f.save(), "ARGUMENT", /2 programs.*specs/);
});

tracedTest("bad specs are refused", () => {
  const f = trace((a) => a.neg());
  const BAD = [{ shape: [2] }, [{ shape: 2 }], [{ shape: [1.5] }], [{ shape: [2], type: "int8" }]];
  for (const specs of BAD) throwsCode(() => f.save(specs), "ARGUMENT");
  throwsCode(() => f.save([{ shape: [-1] }]), "SHAPE");
});

tracedTest("a wrong input is an error that names the expected spec", () => {
  const program = saved((a, b) => a.add(b), [null, 3], [3]);
  const [a, b] = [counting(2, 3), counting(3)];
  throwsCode(() => program(counting(2, 4), b), "SHAPE", /input 1 must be float32 \[null, 3\]/);
  throwsCode(() => program(b, b), "SHAPE", /\[null, 3\]/);
  throwsCode(() => program(a, b.to("int8")), "DTYPE", /input 2 must be float32 \[3\].*int8/);
  for (const args of [[a], [a, b, b], [a, 1], [[a, b]]]) {
    throwsCode(() => program(...args), "ARGUMENT", /\(float32 \[null, 3\], float32 \[3\]\)/);
  }
  program.dispose();
  throwsCode(() => program(a, b), "DISPOSED");
});

tracedTest("nested arguments and results, and odd values among them, survive the file", () => {
  const odd = [
    NaN,
    -0,
    -Infinity,
    2n ** 70n,
    undefined,
    null,
    true,
    "LEAF",
    "é\n",
    Int8Array.of(1),
  ];
  const f = trace(({ x }, scale) => ({ y: [x.mul(scale)], odd }));
  const program = load(f.save([{ x: { shape: [] } }, 4]));
  const result = program({ x: sw.tensor(2) }, 4);
  assert.deepEqual([result.y[0].item(), result.odd], [8, odd]);
  throwsCode(() => program({ x: sw.tensor(2) }, 5), "ARGUMENT", /\(\{x: float32 \[\]\}, 4\)/);
  throwsCode(() => trace(() => Symbol("s")).save([]), "ARGUMENT", /cannot hold/);
});

tracedTest("constants of every dtype are kept bit for bit, with their strides", () => {
  const bytes = Uint8Array.from({ length: 96 }, (_, i) => (i % 8 < 6 ? i * 37 + 1 : 255));
  for (const dtype of DTYPES) {
    const raw = dtype === "bool" ? bytes.map((byte) => byte & 1) : bytes;
    const constant = sw.fromBytes(raw, { dtype, shape: [3, -1] }).slice(":0:-1").T;
    const copy = saved(() => constant)();
    assert.deepEqual([copy.toBytes(), copy.strides], [constant.toBytes(), constant.strides]);
  }
});

tracedTest("numbers in steps are kept exactly", () => {
  const big = 2n ** 64n - 1n;
  const fn = () => [
    sw.full([], big, { dtype: "uint64" }),
    sw.full([], -0),
    sw.full([], { re: 0.1, im: -Infinity }, { dtype: "complex128" }),
  ];
  const values = saved(fn)().map((tensor) => tensor.item());
  assert.deepEqual(values, [big, -0, { re: 0.1, im: -Infinity }]);
});

tracedTest("save snapshots captured tensors, and those that shared a storage still do", () => {
  const state = sw.zeros([3]);
  const last = state.slice("-1");
  const f = trace((step) => {
    state.add_(step);
    return last.clone();
  });
  const file = f.save([{ shape: [] }]);
  state.fill_(100);
  const [first, second] = [load(file), load(file)];
  const one = sw.ones([]);
  assert.deepEqual([first(one).item(), first(one).item(), second(one).item()], [1, 2, 1]);
  assert.equal(last.item(), 100);
});

tracedTest("a small view of a large tensor does not bring the rest into the file", () => {
  const row = sw.zeros([1000, 4]).slice("500");
  assert.ok(trace(() => row.neg()).save([]).length < 500);
});

tracedTest("a loaded program is differentiable, and can be traced and saved again", () => {
  const weight = sw.tensor([2, 3], { requiresGrad: true });
  const program = saved((a) => a.mul(weight), [2]);
  const x = sw.ones([2], { requiresGrad: true });
  saved((a) => program(program(a)).sum(), [2])(x).backward();
  assert.deepEqual([x.grad.toArray(), weight.grad], [[4, 9], null]);
});

tracedTest("what a file cannot hold is refused at save", () => {
  const [meta, weight] = [sw.ones([1], { device: "meta" }), leaf([1])];
  throwsCode(() => trace(() => meta.neg()).save([]), "NO_DATA");
  throwsCode(() => trace(() => weight.neg().backward()).save([]), "ARGUMENT", /backward/);
});

tracedTest("a recording that read the strides takes only that layout", () => {
  const program = saved((a) => (a.isContiguous() ? a.neg() : a), [2, 2]);
  assert.equal(program(counting(2, 2)).sum().item(), -6);
  throwsCode(() => program(counting(2, 2).T), "NOT_CONTIGUOUS", /depends on strides/);
});

tracedTest("a null dim works at any size, 0 and 1 included", () => {
  const weight = counting(3, 2);
  const fn = (a, b) => {
    const rows = sw.cat([a.matmul(weight), b.slice("::-1")]).softmax(-1);
    return sw.zerosLike(rows).set("1::2", rows.mean(0)).T.reshape([-1]);
  };
  const program = saved(fn, [null, 3], [null, 2]);
  for (const [m, n] of [
    [0, 0],
    [1, 0],
    [1, 1],
    [2, 7],
    [300, 41],
    [2, 7],
  ]) {
    const inputs = [sw.randn([m, 3]), sw.randn([n, 2])];
    assert.deepEqual(program(...inputs).toArray(), fn(...inputs).toArray());
  }
});

tracedTest("a null dim may be one that must match another, or be a multiple", () => {
  assert.equal(saved((a, b) => a.matmul(b), [null], [null])(counting(4), counting(4)).item(), 14);
  for (const width of [3, 48, 768]) {
    const program = saved((a) => a.view([-1, width]).sum(1), [null]);
    assert.deepEqual(program(sw.ones([2 * width])).toArray(), [width, width]);
    throwsCode(() => program(sw.ones([width + 1])), "SHAPE");
  }
});

const SIZE_DEPENDENT = {
  "a number": (a) => a.sum().div(a.numel),
  "a shape": (a) => sw.zeros(a.shape),
  "a constant": (a) => a.add(sw.tensor(a.shape[0])),
  "a result": (a) => a.shape[0],
  "a count of pieces": (a) => a.unbind(),
  "the bounds of a piece": (a) => a.chunk(2)[0],
  "a branch on 1": (a) => (a.shape[0] === 1 ? a : a.neg()),
  "a branch on a threshold": (a) => (a.shape[0] > 100_000 ? a : a.neg()),
  "a branch on the first being longer": (a, b) => (a.numel > b.numel ? a : b),
  "a branch on the second being longer": (a, b) => (a.numel < b.numel ? a : b),
  "a branch on one middling size": (a) => (a.shape[0] === 224 ? a : a.neg()),
  "a branch on a range of sizes": (a) => (a.numel > 3000 && a.numel < 4000 ? a : a.neg()),
  "a branch on a difference": (a, b) => (b.numel - a.numel > 1 ? a : b),
  "a branch on one difference": (a, b) => (a.numel - b.numel === 3 ? a : b),
  "a branch on a ratio": (a, b) => (a.numel > 100 * b.numel + 100 ? a : b),
  "a size that only one length fits": (a) => a.view([2, 3]),
};

for (const [name, fn] of Object.entries(SIZE_DEPENDENT)) {
  tracedTest(`a recording that has a null dim's size in ${name} is refused at save`, () => {
    const shapes = Array(fn.length).fill([null]);
    throwsCode(() => saved(fn, ...shapes), "ARGUMENT", /depends on the size of a null dim/);
  });
}
