// Tensors made from JavaScript data.
/** @import { DType, Tensor, TypedArray } from "./index.js" */
import { bytesOf } from "./core/arguments.js";
import { addressOf, dtypeOfArray } from "./core/elements.js";
import { badArgument, StridewiseError } from "./core/error.js";
import { isTensor, wrap } from "./core/handle.js";
import { offHeap, putInts } from "./core/marshal.js";
import { flattenNested } from "./core/nested.js";
import { scope } from "./core/scope.js";
import { check, core, devices, dtypes, heap, itemSizes, scratch } from "./core/wasm.js";
import { creationOptions } from "./create.js";

/**
 * Elements to make a tensor from.
 * @typedef {object} Source
 * @property {Uint8Array} bytes
 * @property {DType} from what the bytes are
 * @property {DType} dtype what they become
 * @property {unknown} shape
 * @property {boolean} [mustFit] whether a value outside the dtype's range is an error
 */

/**
 * @param {string} op
 * @param {number} handle
 * @param {Source} source
 */
function fill(op, handle, { bytes, from, dtype, mustFit = false }) {
  if (from === dtype) {
    const address = addressOf(handle);
    heap.u8.set(bytes, address);
    return;
  }
  const size = itemSizes[from];
  for (let done = 0; done < bytes.length; done += scratch.maxBytes) {
    const chunk = bytes.subarray(done, done + scratch.maxBytes);
    heap.u8.set(chunk, scratch.bytes);
    check(core.load(handle, done / size, dtypes.indexOf(from), chunk.length / size, mustFit), op);
  }
}

/**
 * @param {string} op
 * @param {Source} source
 * @param {{device: number, requiresGrad: boolean}} options
 * @returns {Tensor}
 */
function fromSource(op, source, { device, requiresGrad }) {
  const bytes = offHeap(source.bytes);
  const make = () => {
    const count = bytes.length / itemSizes[source.from];
    const rank = putInts(op, "a size", 0, source.shape);
    const handle = check(core.allocate(dtypes.indexOf(source.dtype), count, rank), op);
    try {
      fill(op, handle, { ...source, bytes });
    } catch (error) {
      core.release(handle);
      throw error;
    }
    return wrap(handle);
  };
  if (device <= 0 && !requiresGrad) return make();
  return scope(() => {
    const made = device > 0 ? make().to(devices[device]) : make();
    return requiresGrad ? made.requiresGrad_() : made;
  });
}

/**
 * Whether real values are meant as the interleaved parts of complex ones.
 * @param {Source} source
 */
function holdsPairs({ bytes, from, dtype, shape }) {
  if (!dtype.startsWith("complex") || !/^float(32|64)/.test(from) || !Array.isArray(shape))
    return false;
  const count = shape.reduce(
    (product, size) => product * (typeof size === "number" ? size : Number.NaN),
    1,
  );
  return 2 * count * itemSizes[from] === bytes.length;
}

/**
 * @param {unknown} data
 * @param {unknown} [options]
 */
export function tensor(data, options) {
  const given = creationOptions("tensor", options);
  /** @type {DType | undefined} */
  const wanted = dtypes[given.dtype];
  if (isTensor(data)) {
    throw new StridewiseError(
      "ARGUMENT",
      "tensor: the data is a tensor already; use clone() or to()",
    );
  }
  const own = dtypeOfArray(data);
  const { shape, dtype, array, from } = own
    ? {
        shape: [/** @type {TypedArray} */ (data).length],
        dtype: wanted ?? own,
        array: data,
        from: own,
      }
    : flattenNested(data, wanted);
  /** @type {Source} */
  const source = {
    bytes: bytesOf("tensor", array),
    from,
    dtype,
    shape: given.shape ?? shape,
    mustFit: !own,
  };
  if (holdsPairs(source)) source.from = from === "float32" ? "complex64" : "complex128";
  return fromSource("tensor", source, given);
}

/**
 * @param {unknown} data
 * @param {unknown} options
 */
export function fromBytes(data, options) {
  const given = creationOptions("fromBytes", options);
  const bytes = bytesOf("fromBytes", data);
  const dtype = dtypes[given.dtype];
  if (!dtype) throw badArgument("fromBytes", "the dtype", "given", undefined);
  if (bytes.length % itemSizes[dtype] !== 0) {
    const message = `fromBytes: ${bytes.length} bytes are no whole number of ${dtype} elements, of ${itemSizes[dtype]} bytes each`;
    throw new StridewiseError("SHAPE", message);
  }
  return fromSource("fromBytes", { bytes, from: dtype, dtype, shape: given.shape ?? [-1] }, given);
}
