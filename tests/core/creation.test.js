import assert from "node:assert/strict";
import { runInNewContext } from "node:vm";
import * as sw from "stridewise";
import { counting as A, DTYPES, layoutOf, scopedTest, throwsCode } from "../support/index.js";
import { cast, noise, valuesOf } from "./model/elements.js";

const summary = (tensor) => [tensor.dtype, tensor.toArray()];

scopedTest("plain data takes its dtype from its values", () => {
  const complex = { re: 1, im: -2 };
  assert.deepEqual(summary(sw.tensor(1)), ["float32", 1]);
  assert.deepEqual(summary(sw.tensor([[1n], [2n ** 63n - 1n]])), [
    "int64",
    [[1n], [2n ** 63n - 1n]],
  ]);
  assert.deepEqual(summary(sw.tensor([true, false])), ["bool", [true, false]]);
  assert.deepEqual(summary(sw.tensor([true, 2n, 0.5])), ["float32", [1, 2, 0.5]]);
  assert.deepEqual(summary(sw.tensor([complex, 3])), ["complex64", [complex, { re: 3, im: 0 }]]);
  assert.deepEqual(summary(sw.tensor([[], []])), ["float32", [[], []]]);
});

scopedTest("a typed array keeps its type, and a subarray means just its range", () => {
  for (const [dtype, Type] of [
    ["int8", Int8Array],
    ["uint8", Uint8Array],
    ["uint8", Uint8ClampedArray],
    ["int16", Int16Array],
    ["uint16", Uint16Array],
    ["int32", Int32Array],
    ["uint32", Uint32Array],
    ["int64", BigInt64Array],
    ["uint64", BigUint64Array],
    ["float32", Float32Array],
    ["float64", Float64Array],
  ]) {
    const whole = Type.from([0, 1, 2, 3, 4, 5], (n) => cast(n, "float64", dtype));
    const values = [...whole.subarray(2, 5)];
    const tensor = sw.tensor(whole.subarray(2, 5));
    assert.deepEqual(summary(sw.tensor([whole.subarray(2, 5)])), [dtype, [values]]);
    assert.deepEqual(sw.tensor(whole.subarray(2, 5), { dtype: "float16" }).toArray(), [2, 3, 4]);
    whole.reverse();
    assert.deepEqual(summary(tensor), [dtype, values]);
  }
});

scopedTest("data may be a Buffer, shared memory, or from another realm", () => {
  const shared = new Int16Array(new SharedArrayBuffer(4)).fill(3);
  assert.deepEqual(summary(sw.tensor(Buffer.from([1, 2]))), ["uint8", [1, 2]]);
  assert.deepEqual(summary(sw.tensor(shared)), ["int16", [3, 3]]);
  assert.deepEqual(summary(sw.tensor(...runInNewContext("[Int8Array.of(4), {shape: []}]"))), [
    "int8",
    4,
  ]);
});

scopedTest("rows of different types lose nothing to the type of the first", () => {
  for (const second of [Float32Array.of(0.5, 300), [0.5, 300]]) {
    assert.deepEqual(sw.tensor([Int8Array.of(1, 2), second]).toArray(), [
      [1, 2],
      [0.5, 300],
    ]);
  }
});

scopedTest("ragged data is refused, and the message says where", () => {
  throwsCode(() => sw.tensor([[1, 2], [3]]), "SHAPE", /data\[1\]/);
  throwsCode(
    () =>
      sw.tensor([
        [[1], [2]],
        [[3], 4],
      ]),
    "SHAPE",
    /data\[1\]\[1\]/,
  );
  for (const data of [
    [1, [2]],
    [[], [1]],
    [new Int8Array(2), new Int8Array(3)],
  ]) {
    throwsCode(() => sw.tensor(data), "SHAPE");
  }
  for (const data of [
    [1, "2"],
    [1, null],
    Array(2),
    "12",
    new ArrayBuffer(4),
    [A()],
    [2n ** 63n],
  ]) {
    throwsCode(() => sw.tensor(data), "ARGUMENT");
  }
});

scopedTest("the shape option arranges values, and must hold them all", () => {
  assert.deepEqual(sw.tensor([1, 2, 3, 4], { shape: [-1, 2] }).toArray(), [
    [1, 2],
    [3, 4],
  ]);
  assert.deepEqual(sw.arange(2, { shape: [2, 1] }).toArray(), [[0], [1]]);
  assert.deepEqual(sw.tensor([1, 2], { dtype: "complex64", shape: [] }).item(), { re: 1, im: 2 });
  throwsCode(() => sw.tensor([1, 2, 3], { shape: [2, 2] }), "SHAPE");
  throwsCode(() => sw.tensor([1], { dType: "int8" }), "ARGUMENT", /dType/);
});

scopedTest("a typed array that is cast on its way in may be of any length", () => {
  const values = Int32Array.from({ length: 50001 }, (_, i) => i - 7);
  assert.deepEqual(
    sw.tensor(values, { dtype: "float64" }).toTypedArray(),
    Float64Array.from(values),
  );
});

scopedTest("fromBytes undoes toBytes, from any alignment", () => {
  for (const dtype of DTYPES) {
    const bytes = noise(6, dtype).toBytes();
    const tensor = sw.fromBytes(Uint8Array.of(0, ...bytes).subarray(1), { dtype, shape: [2, 3] });
    assert.deepEqual([tensor.shape, tensor.toBytes()], [[2, 3], bytes]);
  }
  throwsCode(() => sw.fromBytes(new ArrayBuffer(6), { dtype: "float32" }), "SHAPE");
});

for (const dtype of DTYPES) {
  scopedTest(`constant tensors of ${dtype}`, () => {
    const [zero, one] = [0, 1].map((value) => cast(value, "float64", dtype));
    // Leaves other bits in the block that the next tensor gets.
    noise(2, dtype).dispose();
    assert.deepEqual(sw.zeros([2], { dtype }).toArray(), [zero, zero]);
    assert.deepEqual(sw.ones([], { dtype }).toArray(), one);
    assert.deepEqual(sw.full([1], 1, { dtype }).toArray(), [one]);
    assert.deepEqual(valuesOf(sw.eye(2, 3, { dtype })), [one, zero, zero, zero, one, zero]);
    const { itemSize, nbytes, version, device, storage } = sw.empty([2, 3], { dtype });
    assert.deepEqual([nbytes, storage.nbytes, version, device], [6 * itemSize, nbytes, 0, "cpu"]);
  });
}

scopedTest("arange stops before its end, and is exact in 64 bits", () => {
  const [large, top] = [2n ** 62n, 2n ** 64n - 1n];
  assert.deepEqual(summary(sw.arange(3)), ["float32", [0, 1, 2]]);
  assert.deepEqual(sw.arange(5, 0, -2).toArray(), [5, 3, 1]);
  assert.deepEqual(sw.arange(0, 1, 0.25).toArray(), [0, 0.25, 0.5, 0.75]);
  assert.deepEqual(sw.arange(2, 2).shape, [0]);
  assert.deepEqual(summary(sw.arange(large, large + 2n)), ["int64", [large, large + 1n]]);
  assert.deepEqual(sw.arange(top - 2n, top, { dtype: "uint64" }).toArray(), [top - 2n, top - 1n]);
  for (const bounds of [[0, 1, 0], [0, 1, -1], [-1], [Number.NaN], [1 / 0], ["3"]]) {
    throwsCode(() => sw.arange(...bounds), "ARGUMENT");
  }
});

scopedTest("a range is cast to its dtype, so it wraps as in PyTorch", () => {
  const dtype = "uint8";
  assert.deepEqual(sw.arange(254, 258, { dtype }).toArray(), [254, 255, 0, 1]);
  assert.deepEqual(sw.linspace(0, 300, 3, { dtype }).toArray(), [0, 150, 44]);
});

scopedTest("linspace includes both ends exactly", () => {
  const space = (...args) => sw.linspace(...args, { dtype: "float64" }).toArray();
  assert.deepEqual([space(1, 0, 3), space(1, 2, 1), space(1, 2, 0)], [[1, 0.5, 0], [1], []]);
  assert.equal(space(0.1, 0.7, 50).at(-1), 0.7);
  assert.deepEqual(space(-1e308, 1e308, 3), [-1e308, 0, 1e308]);
});

scopedTest(
  "the Like family takes shape, dim order, dtype and device, unless told otherwise",
  () => {
    const like = A(2, 3).to("float64").T.flip([0]);
    const sevensLike = (tensor, options) => sw.fullLike(tensor, 7, options);
    for (const make of [
      sw.emptyLike,
      sw.zerosLike,
      sw.onesLike,
      sw.randLike,
      sw.randnLike,
      sevensLike,
    ]) {
      assert.deepEqual(layoutOf(make(like)), { shape: [3, 2], strides: [1, 3], offset: 0 });
      assert.deepEqual(
        [make(like).dtype, make(like, { dtype: "float16" }).dtype],
        ["float64", "float16"],
      );
      assert.equal(make(like.to("meta")).device, "meta");
    }
    assert.deepEqual(
      [sw.zerosLike, sw.onesLike, sevensLike].map((make) => make(like).get(2, 1)),
      [0, 1, 7],
    );
  },
);

scopedTest("a seed fixes the random numbers", () => {
  const draw = (seed) => {
    sw.manualSeed(seed);
    return [sw.rand([5]).toArray(), sw.randn([5]).toArray(), sw.rand([5]).toArray()];
  };
  assert.deepEqual(draw(7), draw(7n));
  assert.notDeepEqual(draw(7), draw(2 ** 32 + 7));
  assert.notDeepEqual(draw(7)[0], draw(7)[2]);
});

scopedTest("a seed gives the numbers that it gave in the first release", () => {
  sw.manualSeed(7);
  assert.deepEqual(
    sw.randn([301]).slice("-2:").toArray(),
    [0.5836361646652222, 0.09405887871980667],
  );
  assert.deepEqual(sw.rand([2]).toArray(), [0.13678205013275146, 0.6028919816017151]);
  assert.equal(sw.randn([], { dtype: "float64" }).item(), -1.0000900914895554);
});

scopedTest("rand stays in [0, 1) and randn is standard, at every float dtype", () => {
  const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;
  sw.manualSeed(1);
  for (const dtype of DTYPES.filter((name) => name.includes("float"))) {
    const [uniform, normal] = [sw.rand, sw.randn].map((draw) => draw([40000], { dtype }).toArray());
    assert.ok(uniform.every((value) => value >= 0 && value < 1));
    assert.ok(Math.abs(mean(uniform) - 0.5) < 0.01);
    assert.ok(Math.abs(mean(normal)) < 0.025);
    assert.ok(Math.abs(mean(normal.map((value) => value * value)) - 1) < 0.04);
  }
  throwsCode(() => sw.rand([1], { dtype: "int32" }), "DTYPE");
});
