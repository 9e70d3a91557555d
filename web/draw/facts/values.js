// The values in a storage's bytes.
/** @import { DType, Scalar } from "../../index.js" */
/** @import { StorageState } from "../index.js" */
import { arrayTypes } from "../../core/elements.js";
import { addressesOf, itemSizes } from "../../index.js";
import { brief } from "../../print/brief.js";
import { indexAt, range } from "./addresses.js";

/** The range of a storage with more slots than this is taken from a sample. */
const MOST_SCANNED = 2 ** 22;
/** A prime, so that the samples do not fall in step with the rows. */
const SCALE_SAMPLES = 16381;

/** Raising 2 to a power is slow, and a scan would do it for each value. */
const POWERS_OF_TWO = range(256).map((exponent) => 2 ** (exponent - 127));

/**
 * Widens the bits of a 16-bit float that has `fractionBits` after its point.
 * @param {number} bits
 * @param {number} fractionBits
 */
function widen(bits, fractionBits) {
  const bias = (1 << (14 - fractionBits)) - 1;
  const exponent = (bits & 0x7fff) >> fractionBits;
  const fraction = (bits % (1 << fractionBits)) / (1 << fractionBits);
  const sign = bits >> 15 ? -1 : 1;
  if (exponent > 2 * bias) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? 1 + fraction : 2 * fraction) * POWERS_OF_TWO[exponent - bias + 127];
}

/** @type {(storage: StorageState, dtype: DType) => number} */
export const slotCount = ({ nbytes }, dtype) => Math.floor(nbytes / itemSizes[dtype]);

/**
 * Reads the value at a slot: undefined outside the storage, and where it has no bytes.
 * @param {StorageState} storage
 * @param {DType} dtype
 * @returns {(slot: number) => Scalar | undefined}
 */
function readerOf(storage, dtype) {
  const { bytes } = storage;
  if (!bytes) return () => undefined;
  const Type = arrayTypes[dtype];
  const length = (slotCount(storage, dtype) * itemSizes[dtype]) / Type.BYTES_PER_ELEMENT;
  const data = new Type(bytes.buffer, bytes.byteOffset, length);
  if (dtype.startsWith("complex")) {
    return (slot) =>
      2 * slot in data ? { re: Number(data[2 * slot]), im: Number(data[2 * slot + 1]) } : undefined;
  }
  const fractionBits = dtype === "float16" ? 10 : dtype === "bfloat16" ? 7 : 0;
  if (!fractionBits) return (slot) => data[slot];
  return (slot) => (slot in data ? widen(Number(data[slot]), fractionBits) : undefined);
}

/** @type {(storage: StorageState, dtype: DType, slots: ArrayLike<number>) => (Scalar | undefined)[]} */
const valuesAt = (storage, dtype, slots) => Array.from(slots, readerOf(storage, dtype));

/** @type {(storage: StorageState, dtype: DType, slots: ArrayLike<number>, digits?: number) => string[]} */
export const textsAt = (storage, dtype, slots, digits) =>
  valuesAt(storage, dtype, slots).map((value) =>
    value === undefined ? "" : brief(value, dtype, digits),
  );

/**
 * For colours: the magnitude of a complex value, and NaN where there is no value.
 * @param {Scalar | undefined} value
 */
const numberOf = (value) =>
  typeof value === "object" ? Math.hypot(value.re, value.im) : Number(value);

/** @type {(storage: StorageState, dtype: DType, slots: ArrayLike<number>) => number[]} */
export const numbersAt = (storage, dtype, slots) => valuesAt(storage, dtype, slots).map(numberOf);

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

/** @typedef {{low: number, high: number, sampled?: boolean}} Scale */

/**
 * The range of a storage's finite values. All its tensors share it, so that a slot has one colour.
 * @param {StorageState} storage
 * @param {DType} dtype
 * @returns {Scale}
 */
export function scaleOf(storage, dtype) {
  const count = slotCount(storage, dtype);
  const sampled = count > MOST_SCANNED;
  const length = sampled ? SCALE_SAMPLES : count;
  const pitch = (count - 1) / Math.max(1, length - 1);
  const read = readerOf(storage, dtype);
  let [low, high] = [Infinity, -Infinity];
  for (let at = 0; at < length; at++) {
    const value = numberOf(read(Math.round(at * pitch)));
    if (!Number.isFinite(value)) continue;
    if (value < low) low = value;
    if (value > high) high = value;
  }
  return low > high ? { low: 0, high: 0, sampled } : { low, high, sampled };
}
