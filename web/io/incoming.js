// Arrays on their way from a file into tensors, whatever the format. This runs no op, so a trace
// that is recording captures the result as it would any other tensor.
/** @import { Device, DType, Tensor } from "../index.js" */
/** @import { Decoding } from "./decoding.js" */
/** @import { MemberInfo } from "./index.js" */
/** @import { Layout } from "./layouts.js" */
/** @import { Source } from "./source.js" */
import { wrap } from "../core/handle.js";
import { putInt, putInts } from "../core/marshal.js";
import { scope } from "../core/scope.js";
import { check, core, devices, dtypes, heap, itemSizes } from "../core/wasm.js";
import { watchStorage } from "../core/weak-storage.js";
import { countOf, spanOf } from "./layouts.js";
import { readInPieces } from "./source.js";

/**
 * An array whose header has been read.
 * @typedef {object} Incoming
 * @property {string} op what its errors start with
 * @property {MemberInfo} info
 * @property {Layout} layout in the source
 * @property {Source} source its storage's bytes
 * @property {boolean} bigEndian
 * @property {(asked?: DType) => Decoding} decodingFor throws if it cannot be read so
 * @property {boolean} [widens] whether a floating dtype gives values that no dtype holds as they are
 * @property {string} [hollow] why the file has no elements for it, as in "a meta tensor"
 * @property {LiveStorages} [shared] if other arrays lie in the same storage
 */

/**
 * The addresses of the storages that hold one source's bytes now, by how those were decoded.
 * @typedef {Map<string, number>} LiveStorages
 */

/**
 * Hands the core a layout, and gives its rank.
 * @param {string} op
 * @param {Layout} layout
 */
function putLayout(op, { shape, strides, offset }) {
  putInt(op, "the offset", 0, offset);
  putInts(op, "a stride", putInts(op, "a size", 1, shape), strides);
  return shape.length;
}

/**
 * A handle on a new storage of `count` elements.
 * @param {string} op
 * @param {number} count
 * @param {DType} dtype
 * @param {Layout} layout
 * @param {Device} device
 */
function allocate(op, count, dtype, layout, device) {
  const nbytes = Math.min(count * itemSizes[dtype], Number.MAX_SAFE_INTEGER);
  const [where, code] = [devices.indexOf(device), dtypes.indexOf(dtype)];
  return check(core.view_new_storage(nbytes, where, code, putLayout(op, layout)), op);
}

/**
 * A meta tensor with the array's layout in the file.
 * @param {Incoming} incoming
 * @param {DType} dtype
 */
export function outlineOf({ op, layout }, dtype) {
  const { start, length } = spanOf(layout);
  return wrap(allocate(op, start + length, dtype, layout, "meta"));
}

/** @param {Decoding} decoding */
export function widthInFile({ dtype, float8 }) {
  return float8 === undefined ? itemSizes[dtype] : 1;
}

/**
 * A handle on a new storage that holds a run of the source's elements.
 * @param {Incoming} incoming
 * @param {Decoding} decoding
 * @param {{start: number, length: number}} run
 * @param {Layout} layout in the run
 * @param {() => void} [verify]
 */
export function readRun({ op, source, bigEndian }, decoding, { start, length }, layout, verify) {
  const width = widthInFile(decoding);
  const handle = allocate(op, length, decoding.dtype, layout, "cpu");
  try {
    const address = core.storage_data(handle) >>> 0;
    readInPieces(source, start * width, length * width, (piece, done) =>
      heap.u8.set(piece, address + done),
    );
    verify?.();
    if (decoding.float8 === undefined) core.decode_elements(handle, bigEndian);
    else core.widen_float8(handle, decoding.float8);
  } catch (error) {
    core.release(handle);
    throw error;
  }
  return handle;
}

/**
 * @param {Incoming} incoming
 * @param {Decoding} decoding
 */
function readStorage(incoming, decoding) {
  const { op, info, layout, source, bigEndian, shared } = incoming;
  const { dtype, float8 } = decoding;
  // Views of different dtypes can share a storage only if reading leaves its bytes as they are.
  const key = bigEndian || float8 !== undefined || dtype === "bool" ? `${dtype} ${float8}` : "";
  const live = shared?.get(key);
  if (live) return check(core.view_storage(live, dtypes.indexOf(dtype), putLayout(op, layout)), op);
  const length = info.storageBytes
    ? info.storageBytes / widthInFile(decoding)
    : countOf(info.shape);
  const handle = readRun(incoming, decoding, { start: 0, length }, layout, source.verify);
  shared?.set(
    key,
    watchStorage(handle, () => shared.delete(key)),
  );
  return handle;
}

/**
 * The array with its layout and its whole storage.
 * @param {Incoming} incoming
 * @param {DType} [asked]
 * @returns {Tensor}
 */
export function toTensor(incoming, asked) {
  const decoding = incoming.decodingFor(asked);
  if (incoming.hollow) return outlineOf(incoming, decoding.dtype);
  const { finish } = decoding;
  const read = () => wrap(readStorage(incoming, decoding));
  return finish ? scope(() => finish(read())) : read();
}
