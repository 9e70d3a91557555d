// The strided arrays of scijs: {data, shape, stride, offset}.
/** @import { Tensor, TensorData } from "../index.js" */
import { integer, isTypedArray, noOptions } from "../core/arguments.js";
import { badArgument, StridewiseError } from "../core/error.js";
import { handleOf } from "../core/handle.js";
import { putInt, putInts } from "../core/marshal.js";
import { check, core, takeRecords } from "../core/wasm.js";
import { empty, scope, tensor } from "../index.js";
import { fieldsOf, integers } from "./fields.js";

const FROM = "fromNdarray";

/**
 * The range of `data` that a layout reaches, from `start` up to but not including `end`.
 * @param {number[]} shape
 * @param {number[]} strides
 * @param {number} offset
 */
function reachOf(shape, strides, offset) {
  if (shape.includes(0)) return { start: 0, end: 0 };
  putInt(FROM, "the offset", 0, offset);
  putInts(FROM, "a stride", putInts(FROM, "a size", 1, shape), strides);
  check(core.describe_reach(shape.length), FROM);
  return /** @type {{start: number, end: number}[]} */ (takeRecords())[0];
}

/**
 * @param {unknown} data a typed array, an array, or a store with `get`
 * @returns {{length: number, copy(start: number, end: number): Tensor}}
 */
function storeOf(data) {
  if (isTypedArray(data)) {
    return { length: data.length, copy: (start, end) => tensor(data.subarray(start, end)) };
  }
  const store = /** @type {{length?: unknown, get?: unknown} | null | undefined} */ (data);
  const get = Array.isArray(data) ? data.at : store?.get;
  if (typeof get !== "function") {
    throw badArgument(FROM, "the data", "a typed array, an array or a store with get()", data);
  }
  return {
    length: integer(FROM, "the data's length", store?.length),
    copy(start, end) {
      /** @type {TensorData[]} */
      const values = Array.from({ length: end - start }, (_, i) => get.call(data, start + i));
      return tensor(values, typeof (values[0] ?? 0) === "number" ? { dtype: "float64" } : {});
    },
  };
}

/**
 * @param {unknown} array
 * @param {unknown} [options]
 */
export function fromNdarray(array, options) {
  noOptions("fromNdarray", options);
  const fields = fieldsOf(FROM, array, "{data, shape, stride, offset}");
  const store = storeOf(fields.data);
  const shape = integers(FROM, "the shape", fields.shape, 0);
  const strides = integers(FROM, "the stride", fields.stride);
  const offset = integer(FROM, "the offset", fields.offset);
  const layout = `shape [${shape.join(", ")}] with stride [${strides.join(", ")}]`;
  if (shape.length !== strides.length) {
    throw new StridewiseError("SHAPE", `${FROM}: ${layout} needs one stride for each dim`);
  }
  const { start, end } = reachOf(shape, strides, offset);
  if (start < 0 || end > store.length) {
    const message = `${FROM}: ${layout} at offset ${offset} reaches elements ${start} to ${end - 1}, but the data has ${store.length}`;
    throw new StridewiseError("OUT_OF_BOUNDS", message);
  }
  return scope(() => store.copy(start, end).asStrided(shape, strides, end && offset - start));
}

/**
 * @param {Tensor} source
 * @param {unknown} [options]
 */
export function toNdarray(source, options) {
  noOptions("toNdarray", options);
  handleOf("toNdarray", source);
  const { shape, dtype } = source;
  if (dtype.startsWith("complex")) {
    const message = `toNdarray: an ndarray cannot hold ${dtype}; use real(), imag() or viewAsReal()`;
    throw new StridewiseError("DTYPE", message);
  }
  const data = source.toTypedArray();
  return { data, shape, stride: scope(() => empty(shape, { device: "meta" }).strides), offset: 0 };
}
