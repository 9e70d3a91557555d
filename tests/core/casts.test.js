import assert from "node:assert/strict";
import { test } from "node:test";
import * as sw from "stridewise";
import { counting as A, DTYPES, forAll, scopedTest } from "../support/index.js";
import { cast, decode, dtypes, noise, valuesOf } from "./model/elements.js";
import { chains, follow, product } from "./model/views.js";

const near = (value) => [value, value * (1 + 2 ** -52), value * (1 - 2 ** -53)];
const FLOAT_EDGES = [
  ...[0, 0.5, 1.5, 2.5, 65504, 65520, 3e9, 1e300, Number.MIN_VALUE, Number.NaN, 1 / 0],
  ...[7, 8, 15, 16, 31, 32, 63, 64, 128].flatMap((bits) => [2 ** bits, 2 ** bits - 1]),
  ...[8, 11, 24].flatMap((bits) => [1 + 2 ** -bits, 1 + 3 * 2 ** -bits]),
  ...[14, 24, 25, 126, 133, 134, 149, 150].map((bits) => 2 ** -bits),
].flatMap((value) => [...near(value), ...near(-value)]);
/** Around the ties of each float format, where rounding in two steps would go wrong. */
const INTEGER_EDGES = [12n, 30n, 31n, 62n, 63n].flatMap((top) =>
  [8n, 11n, 24n, 53n].flatMap((bits) =>
    [-1n, 0n, 1n].map((nudge) => (1n << top) + ((1n << top) >> bits) + nudge),
  ),
);

/** Arbitrary bits, and the values at which casts change their behaviour. */
function samplesOf(dtype) {
  const edges = dtype.includes("int")
    ? sw.tensor(BigInt64Array.from(INTEGER_EDGES.flatMap((value) => [value, -value])))
    : sw.tensor(Float64Array.from(FLOAT_EDGES));
  return sw.cat([noise(67, dtype), edges.to(dtype)]);
}

for (const from of DTYPES) {
  scopedTest(`${from} casts to every dtype as the model does`, () => {
    const source = samplesOf(from);
    const values = decode(source.toBytes(), from);
    for (const to of DTYPES) {
      const expected = values.map((value) => cast(value, from, to));
      assert.deepEqual(source.to(to).toArray(), expected, `to ${to}`);
      const backwards = sw.empty(source.shape, { dtype: to }).flip([0]);
      assert.deepEqual(backwards.copy_(source).toArray(), expected, `into ${to}`);
    }
  });
}

test("a cast of any view is the cast of its elements", () => {
  forAll([chains, dtypes, dtypes], (chain, from, to) => {
    const { view } = follow(noise(product(chain.shape), from), chain);
    const expected = valuesOf(view).map((value) => cast(value, from, to));
    const rowMajor = view.to({ dtype: to, contiguous: true });
    assert.deepEqual([valuesOf(view.to(to)), valuesOf(rowMajor)], [expected, expected]);
    assert.ok(rowMajor.isContiguous());
  });
});

scopedTest("a number or a bigint rounds once on each way into a float tensor", () => {
  for (const dtype of DTYPES.filter((name) => /float|complex/.test(name))) {
    for (const [values, from] of [
      [FLOAT_EDGES, "float64"],
      [INTEGER_EDGES, "uint64"],
    ]) {
      const expected = values.map((value) => cast(value, from, dtype));
      const slot = sw.empty([], { dtype });
      assert.deepEqual(
        values.map((value) => slot.fill_(value).item()),
        expected,
        dtype,
      );
      assert.deepEqual(sw.tensor(values, { dtype }).toArray(), expected, dtype);
    }
  }
});

scopedTest("every value of the half types survives a trip through float32", () => {
  const bits = Uint16Array.from({ length: 2 ** 16 }, (_, i) => i);
  for (const dtype of ["float16", "bfloat16"]) {
    const wide = sw.fromBytes(bits, { dtype }).to("float32");
    const [values, back] = [wide.toTypedArray(), wide.to(dtype).view("uint16").toTypedArray()];
    assert.ok(bits.every((pattern) => back[pattern] === pattern || Number.isNaN(values[pattern])));
  }
});

scopedTest("known casts", () => {
  const stored = (value, dtype) => sw.tensor(value, { dtype }).item();
  assert.deepEqual(A(6).slice("3:").to("int32").toArray(), [3, 4, 5]);
  assert.deepEqual(
    sw
      .tensor([Number.NaN, 1 / 0, -3e9])
      .to("int32")
      .toArray(),
    [0, 2147483647, -2147483648],
  );
  assert.deepEqual(sw.tensor([-1.9, 300, 3e9]).to("uint8").toArray(), [255, 44, 255]);
  assert.equal(stored(1 + 2 ** -11 + 2 ** -30, "float16"), 1.0009765625);
  assert.equal(stored(1.01953125, "bfloat16"), 1.015625);
});

scopedTest("any byte but 0 is one true bool", () => {
  const bools = sw.tensor(Uint8Array.of(2, 255, 0)).view("bool");
  assert.deepEqual(bools.toTypedArray(), Uint8Array.of(1, 1, 0));
  assert.deepEqual(bools.to("float32").toArray(), [1, 1, 0]);
  assert.deepEqual(A(3).maskedSelect(bools).toArray(), [0, 1]);
  assert.deepEqual(A(3).maskedFill_(bools, 7).toArray(), [7, 7, 2]);
});
