// The values in a storage's bytes. Only those that are drawn are read.
/** @import { DType, Scalar } from "../../index.js" */
/** @import { StorageState } from "../index.js" */
import { arrayTypes } from "../../core/elements.js";
import { addressesOf, itemSizes } from "../../index.js";
import { brief } from "../../print/brief.js";
import { indexAt } from "./addresses.js";

/** A prime, so that the samples do not fall in step with the rows. */
const SCALE_SAMPLES = 16381;

/**
 * Widens the bits of a 16-bit float that has `fractionBits` after its point.
 * @param {number} bits
 * @param {number} fractionBits
 */
function widen(bits, fractionBits) {
  const bias = 2 ** (14 - fractionBits) - 1;
  const exponent = (bits & 0x7fff) >> fractionBits;
  const fraction = (bits % 2 ** fractionBits) / 2 ** fractionBits;
  const sign = bits >> 15 ? -1 : 1;
  if (exponent > 2 * bias) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? 1 + fraction : 2 * fraction) * 2 ** (exponent - bias);
}

/** @type {(storage: StorageState, dtype: DType) => number} */
export const slotCount = ({ nbytes }, dtype) => Math.floor(nbytes / itemSizes[dtype]);

/**
 * The values at some slots: undefined outside the storage, and where it has no bytes.
 * @param {StorageState} storage
 * @param {DType} dtype
 * @param {ArrayLike<number>} slots
 * @returns {(Scalar | undefined)[]}
 */
export function valuesAt(storage, dtype, slots) {
  const { bytes } = storage;
  if (!bytes) return Array.from(slots, () => undefined);
  const Type = arrayTypes[dtype];
  const length = (slotCount(storage, dtype) * itemSizes[dtype]) / Type.BYTES_PER_ELEMENT;
  const data = new Type(bytes.buffer, bytes.byteOffset, length);
  if (dtype.startsWith("complex")) {
    return Array.from(slots, (slot) =>
      2 * slot in data ? { re: Number(data[2 * slot]), im: Number(data[2 * slot + 1]) } : undefined,
    );
  }
  const fractionBits = dtype === "float16" ? 10 : dtype === "bfloat16" ? 7 : 0;
  return Array.from(slots, (slot) =>
    fractionBits && slot in data ? widen(Number(data[slot]), fractionBits) : data[slot],
  );
}

/** @type {(storage: StorageState, dtype: DType, slots: ArrayLike<number>, digits?: number) => string[]} */
export const textsAt = (storage, dtype, slots, digits) =>
  valuesAt(storage, dtype, slots).map((value) =>
    value === undefined ? "" : brief(value, dtype, digits),
  );

/**
 * For colours: the magnitude of a complex value, and NaN where there is no value.
 * @type {(storage: StorageState, dtype: DType, slots: ArrayLike<number>) => number[]}
 */
export const numbersAt = (storage, dtype, slots) =>
  valuesAt(storage, dtype, slots).map((value) =>
    typeof value === "object" ? Math.hypot(value.re, value.im) : Number(value),
  );

/** @type {typeof import("../index.js").elementsOf} */
export function elementsOf({ storages }, tensor) {
  const { dtype, shape } = tensor;
  const slots = addressesOf(tensor);
  const storage = storages.find(({ number }) => number === tensor.storage);
  const values = storage ? valuesAt(storage, dtype, slots) : [];
  return Array.from(slots, (slot, position) => {
    const value = values[position];
    const text = value === undefined ? "" : brief(value, dtype, 5);
    return { index: indexAt(shape, position), slot, value, text };
  });
}

/** @typedef {{low: number, high: number}} Scale */

/**
 * The range of a storage's finite values, from a sample if it has many. All its tensors share it,
 * so that a slot has one colour.
 * @param {StorageState} storage
 * @param {DType} dtype
 * @returns {Scale}
 */
export function scaleOf(storage, dtype) {
  const count = slotCount(storage, dtype);
  const length = Math.min(count, SCALE_SAMPLES);
  const slots = Float64Array.from({ length }, (_, at) =>
    Math.round((at * (count - 1)) / Math.max(1, length - 1)),
  );
  const finite = numbersAt(storage, dtype, slots).filter(Number.isFinite);
  if (finite.length === 0) return { low: 0, high: 0 };
  return { low: Math.min(...finite), high: Math.max(...finite) };
}
