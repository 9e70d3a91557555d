import assert from "node:assert/strict";
import * as sw from "stridewise";
import { counting as A, DTYPES, scopedTest, throwsCode } from "../support/index.js";
import { decode, noise } from "./model/elements.js";

const READ_AS = {
  bool: Uint8Array,
  int8: Int8Array,
  uint8: Uint8Array,
  int16: Int16Array,
  uint16: Uint16Array,
  int32: Int32Array,
  uint32: Uint32Array,
  int64: BigInt64Array,
  uint64: BigUint64Array,
  float16: Float32Array,
  bfloat16: Float32Array,
  float32: Float32Array,
  float64: Float64Array,
  complex64: Float32Array,
  complex128: Float64Array,
};

for (const dtype of DTYPES) {
  scopedTest(`${dtype} reads alike by item, get, toArray and toTypedArray`, () => {
    const tensor = noise(9, dtype).flip([0]);
    const values = decode(tensor.toBytes(), dtype);
    assert.deepEqual(tensor.toArray(), values);
    assert.deepEqual(
      tensor.unbind().map((element) => element.item()),
      values,
    );
    assert.deepEqual(
      values.map((_, i) => tensor.get(i - 9)),
      values,
    );
    const parts = values.flatMap((value) =>
      typeof value === "object" ? [value.re, value.im] : value,
    );
    const typed = tensor.toTypedArray();
    assert.deepEqual(
      [typed.constructor, [...typed]],
      [READ_AS[dtype], [...READ_AS[dtype].from(parts)]],
    );
  });
}

scopedTest("a read is a copy that owns its buffer", () => {
  const tensor = A(4);
  const [typed, bytes] = [tensor.toTypedArray(), tensor.slice("1:3").toBytes()];
  assert.deepEqual([typed.buffer.byteLength, bytes.buffer.byteLength], [16, 8]);
  typed[0] = 9;
  assert.equal(tensor.get(0), 0);
  tensor.zero_();
  assert.equal(typed[3], 3);
});

scopedTest("scalars and empty tensors read at their shape", () => {
  assert.deepEqual([A().toArray(), A().get(), A(1, 1).item()], [0, 0, 0]);
  assert.deepEqual([A(2, 0, 3).toArray(), A(0, 2).toArray()], [[[], []], []]);
  assert.equal(
    A(3)
      .asStrided([0], [1], 2 ** 40)
      .toBytes().length,
    0,
  );
});

scopedTest("item needs one element, and get one index in range for each dim", () => {
  for (const tensor of [A(0), A(2)]) throwsCode(() => tensor.item(), "SHAPE");
  for (const indices of [[], [0], [0, 0, 0], [2, 0], [0, -4], [2 ** 32, 0]]) {
    throwsCode(() => A(2, 3).get(...indices), "INDEX");
  }
});

scopedTest("dataPtr is the address of the first element", () => {
  const base = A(3, 4);
  assert.equal(base.dataPtr() % 16, 0);
  assert.equal(base.slice("::-1, 1").dataPtr(), base.dataPtr() + 9 * 4);
  assert.equal(base.view("uint8").slice("0, 1:").dataPtr(), base.dataPtr() + 1);
});

scopedTest("a meta tensor has a layout at any size, and nothing to read", () => {
  const before = sw.memory().bytes;
  const meta = sw.zeros([2 ** 20, 2 ** 20], { device: "meta" }).T.contiguous();
  assert.deepEqual([meta.nbytes, meta.device, sw.memory().bytes], [2 ** 42, "meta", before]);
  for (const tensor of [meta, meta.slice(":1, :1"), meta.slice(":0")]) {
    for (const read of ["item", "toArray", "toTypedArray", "toBytes", "dataPtr"]) {
      throwsCode(() => tensor[read](), "NO_DATA", RegExp(`^${read}: `));
    }
    throwsCode(() => tensor.get(0, 0), "NO_DATA");
    throwsCode(() => tensor.withData(assert.fail), "NO_DATA");
    throwsCode(() => tensor.maskedSelect(sw.tensor(true)), "NO_DATA");
    throwsCode(() => tensor.to("cpu"), "NO_DATA");
  }
  throwsCode(() => A(1).copy_(meta.slice("0, :1")), "NO_DATA");
});
