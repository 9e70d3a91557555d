import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { Worker } from "node:worker_threads";
import fc from "fast-check";
import ndarray from "ndarray";
import { Tensor as OnnxTensor } from "onnxruntime-common";
import { PNG } from "pngjs";
import * as sw from "stridewise";
import {
  fromImageData,
  fromNdarray,
  fromOnnx,
  fromTransferable,
  toImageData,
  toNdarray,
  toOnnx,
  toTransferable,
} from "stridewise/interop";
import { counting, DTYPES, forAll, scopedTest, throwsCode } from "../support/index.js";
import { assertSame, awkwardView, fixture } from "./support.js";

const bytes = (...shape) => counting(...shape).to("uint8");

/** An ndarray's values as nested arrays, through its own `get`. */
function nested(array, index = []) {
  if (index.length === array.shape.length) return array.get(...index);
  return Array.from({ length: array.shape[index.length] }, (_, i) => nested(array, [...index, i]));
}

scopedTest("pixels go both ways, through any view", () => {
  const png = PNG.sync.read(fixture("images/RGBA.png"));
  const pixels = fromImageData(png);
  assert.deepEqual([pixels.dtype, pixels.shape], ["uint8", [9, 17, 4]]);
  assert.equal(pixels.get(2, 3, 1), png.data[(2 * 17 + 3) * 4 + 1]);
  const turned = pixels.transpose(0, 1).flip(0);
  const image = toImageData(turned);
  assert.deepEqual([image.width, image.height, image.data.constructor], [9, 17, Uint8ClampedArray]);
  assertSame(fromImageData(image), turned);
});

scopedTest("float16 pixels keep their bits", () => {
  // Older engines have no Float16Array; the adapter knows one by its tag.
  class Halves extends Uint16Array {
    get [Symbol.toStringTag]() {
      return "Float16Array";
    }
  }
  const { buffer } = Uint16Array.of(0, 0x3800, 0x4000, 0x3c00);
  const data = new (globalThis.Float16Array ?? Halves)(buffer);
  const pixels = fromImageData({ data, width: 1, height: 1 });
  assert.deepEqual([pixels.dtype, pixels.toArray()], ["float16", [[[0, 0.5, 2, 1]]]]);
});

scopedTest("gray, gray with alpha and RGB become RGBA", () => {
  const rgba = (tensor) => [...toImageData(tensor).data];
  assert.deepEqual(rgba(bytes(1, 2)), [0, 0, 0, 255, 1, 1, 1, 255]);
  assert.deepEqual(rgba(bytes(1, 2, 1)), [0, 0, 0, 255, 1, 1, 1, 255]);
  assert.deepEqual(rgba(bytes(1, 2, 2)), [0, 0, 0, 1, 2, 2, 2, 3]);
  assert.deepEqual(rgba(bytes(1, 2, 3)), [0, 1, 2, 255, 3, 4, 5, 255]);
});

scopedTest("toImageData makes an ImageData where there is the class", (context) => {
  globalThis.ImageData = class {
    constructor(data, width, height) {
      this.given = [data.length, width, height];
    }
  };
  context.after(() => delete globalThis.ImageData);
  assert.deepEqual(toImageData(bytes(2, 3)).given, [24, 3, 2]);
});

scopedTest("what is no image is refused", () => {
  for (const shape of [[4], [3, 8, 8], [0, 2], [1, 1, 1, 1]]) {
    throwsCode(() => toImageData(bytes(...shape)), "SHAPE", /is no image/);
  }
  throwsCode(() => toImageData(counting(2, 2)), "DTYPE", /scale to 0\.\.255/);
  const rgb = { data: new Uint8Array(12), width: 2, height: 2 };
  throwsCode(() => fromImageData(rgb), "SHAPE", /12 values are not 2 by 2 RGBA/);
  throwsCode(() => fromImageData({ ...rgb, data: new Float32Array(16) }), "ARGUMENT", /the data/);
});

test("an ndarray keeps its values and strides, whatever they are", () => {
  const dims = fc.array(fc.record({ size: fc.nat(3), stride: fc.integer({ min: -9, max: 9 }) }), {
    maxLength: 4,
  });
  forAll(
    [dims, fc.constantFrom(Int16Array, Float32Array, Uint8ClampedArray, Array)],
    (layout, Type) => {
      const data = Type.from({ length: 200 }, (_, i) => i);
      const [shape, strides] = [layout.map(({ size }) => size), layout.map(({ stride }) => stride)];
      const array = ndarray(data, shape, strides, 100);
      const tensor = fromNdarray(array);
      assert.deepEqual([tensor.toArray(), tensor.strides], [nested(array), strides]);
      const back = toNdarray(tensor);
      assert.deepEqual(
        nested(ndarray(back.data, back.shape, back.stride, back.offset)),
        nested(array),
      );
    },
  );
});

scopedTest("only the range that an ndarray reaches is copied", () => {
  const row = ndarray(new Float32Array(10_000), [100, 100]).pick(50, null).step(-1);
  assert.equal(fromNdarray(row).storage.nbytes, 400);
});

scopedTest("every kind of ndarray store gives its dtype", () => {
  const stores = [
    [Buffer.from([1, 2]), "uint8", [1, 2]],
    [BigInt64Array.of(1n, -2n), "int64", [1n, -2n]],
    [[0.1, 0.2], "float64", [0.1, 0.2]],
    [[true, false], "bool", [true, false]],
    [{ length: 2, get: (i) => i / 3, set() {} }, "float64", [0, 1 / 3]],
  ];
  for (const [store, dtype, values] of stores) {
    const tensor = fromNdarray(ndarray(store));
    assert.deepEqual([tensor.dtype, tensor.toArray()], [dtype, values]);
  }
  assert.deepEqual(toNdarray(counting(2).to("float16")).data, Float32Array.of(0, 1));
});

scopedTest("an ndarray that reaches outside its data is refused", () => {
  const data = new Float32Array(6);
  throwsCode(() => fromNdarray(ndarray(data, [7])), "OUT_OF_BOUNDS", /0 to 6, but the data has 6/);
  throwsCode(() => fromNdarray(ndarray(data, [2], [-1], 0)), "OUT_OF_BOUNDS", /-1 to 0/);
  throwsCode(() => fromNdarray({ data, shape: [2], stride: [], offset: 0 }), "SHAPE");
  throwsCode(() => toNdarray(counting(2).to("complex64")), "DTYPE", /viewAsReal/);
});

scopedTest("ONNX Runtime takes and gives every dtype that it has", () => {
  for (const dtype of DTYPES) {
    const view = awkwardView(dtype);
    if (/bfloat16|complex/.test(dtype)) {
      throwsCode(() => toOnnx(view), "DTYPE", new RegExp(dtype));
      continue;
    }
    const { type, data, dims } = toOnnx(view);
    assertSame(fromOnnx(new OnnxTensor(type, data, dims)), view);
  }
  assert.deepEqual(fromOnnx(new OnnxTensor("int64", [1, -2], [2, 1])).toArray(), [[1n], [-2n]]);
  assert.equal(fromOnnx(new OnnxTensor("float16", Uint16Array.of(0x3e00), [])).item(), 1.5);
});

scopedTest("an ONNX tensor with no numbers on the CPU is refused", () => {
  throwsCode(() => fromOnnx(new OnnxTensor(["a"])), "DTYPE", /"string"/);
  const onGpu = OnnxTensor.fromGpuBuffer({}, { dataType: "float32", dims: [1] });
  throwsCode(() => fromOnnx(onGpu), "NO_DATA", /getData/);
  onGpu.dispose();
  throwsCode(() => fromOnnx(onGpu), "DISPOSED");
  const fields = { type: "float32", data: new Float32Array(2), dims: [2] };
  throwsCode(() => fromOnnx({ ...fields, type: "int32" }), "ARGUMENT", /Int32Array/);
  throwsCode(() => fromOnnx({ ...fields, dims: [3] }), "SHAPE", /takes 12 bytes/);
});

scopedTest("any view of any dtype can be transferred, once", () => {
  for (const view of [...DTYPES.map(awkwardView), counting(0, 2), counting()]) {
    const message = toTransferable(view);
    assertSame(fromTransferable(structuredClone(message, { transfer: [message.buffer] })), view);
    if (view.numel > 0) throwsCode(() => fromTransferable(message), "ARGUMENT", /transferred/);
  }
});

test("a tensor goes to a worker and back", async () => {
  const worker = new Worker(new URL("doubling-worker.js", import.meta.url));
  const message = sw.scope(() => toTransferable(counting(2, 2).T));
  worker.postMessage(message, [message.buffer]);
  const [reply] = await once(worker, "message");
  assert.deepEqual(
    sw.scope(() => fromTransferable(reply).toArray()),
    [
      [0, 4],
      [2, 6],
    ],
  );
});

scopedTest("an image keeps its colour space through views and writes, or is given one", () => {
  const data = Uint8ClampedArray.of(255, 0, 0, 255, 0, 255, 0, 255);
  const image = { data, width: 2, height: 1, colorSpace: "display-p3" };
  const pixels = fromImageData(image);
  assert.deepEqual(toImageData(pixels), image);
  assert.equal(toImageData(pixels.slice(":, ::-1, :3").add_(0)).colorSpace, "display-p3");
  assert.deepEqual(toImageData(pixels.clone(), { colorSpace: "display-p3" }), image);
  assert.equal(toImageData(pixels, { colorSpace: "srgb" }).colorSpace, "srgb");
  assert.equal([pixels.clone()].map(toImageData)[0].colorSpace, "srgb");
  throwsCode(
    () => toImageData(pixels, { colorSpace: "p3" }),
    "ARGUMENT",
    /one of srgb, display-p3/,
  );
});
