// Typed arrays for dtypes, and elements on their way out of the heap.
/** @import { DType, TypedArray } from "../index.js" */
import { isTypedArray } from "./arguments.js";
import { StridewiseError } from "./error.js";
import { check, core, dtypes, heap, INTS, itemSizes } from "./wasm.js";

/**
 * The typed array that holds each dtype's own bits.
 * @type {Record<DType, {new (buffer: ArrayBuffer, byteOffset?: number, length?: number): TypedArray, BYTES_PER_ELEMENT: number}>}
 */
export const arrayTypes = {
  bool: Uint8Array,
  int8: Int8Array,
  uint8: Uint8Array,
  int16: Int16Array,
  uint16: Uint16Array,
  int32: Int32Array,
  uint32: Uint32Array,
  int64: BigInt64Array,
  uint64: BigUint64Array,
  float16: Uint16Array,
  bfloat16: Uint16Array,
  float32: Float32Array,
  float64: Float64Array,
  complex64: Float32Array,
  complex128: Float64Array,
};

/**
 * A copy of some of the heap.
 * @param {string} op
 * @param {number} address
 * @param {number} nbytes
 */
export function copyOut(op, address, nbytes) {
  try {
    return heap.u8.slice(address, address + nbytes);
  } catch (cause) {
    const message = `${op}: JavaScript has no room for a copy of ${nbytes} bytes; read it in pieces`;
    throw new StridewiseError("OUT_OF_MEMORY", message, { cause });
  }
}

/**
 * A copy of a tensor's elements, in logical order and cast to `dtype`.
 * @param {string} op
 * @param {number} handle
 * @param {DType} dtype
 */
export function readBytes(op, handle, dtype) {
  const block = check(core.read(handle, dtypes.indexOf(dtype)), op);
  try {
    return copyOut(op, heap.f64[INTS], core.numel(handle) * itemSizes[dtype]);
  } finally {
    core.free_block(block);
  }
}

/**
 * The address of a tensor's first element.
 * @param {number} handle
 */
export function addressOf(handle) {
  check(core.data(handle));
  return heap.f64[INTS];
}

/**
 * @param {unknown} array
 * @returns {DType | undefined}
 */
export function dtypeOfArray(array) {
  if (!isTypedArray(array)) return undefined;
  const name = array[Symbol.toStringTag].replace(/^Big|Clamped|Array$/g, "").toLowerCase();
  return dtypes.find((dtype) => dtype === name);
}
