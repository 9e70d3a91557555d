// Moving a tensor's elements from and to a file, a piece at a time.
/** @import { Tensor } from "../index.js" */
/** @import { Content, Sink } from "./sink.js" */
/** @import { Stream } from "./source.js" */
import { addressOf } from "../core/elements.js";
import { handleOf, wrap } from "../core/handle.js";
import { check, core, dtypes, heap, INTS } from "../core/wasm.js";
import { scope } from "../index.js";
import { PIECE_BYTES } from "./source.js";

/**
 * Fills the storage of a new handle, and takes the handle over.
 * @param {number} handle
 * @param {Stream} stream
 * @param {boolean} [bigEndian]
 */
export function fillFrom(handle, stream, bigEndian = false) {
  try {
    const address = addressOf(handle);
    const nbytes = core.storage_nbytes(handle);
    for (let done = 0; done < nbytes; ) {
      const piece = stream.next(nbytes - done);
      heap.u8.set(piece, address + done);
      done += piece.length;
    }
    core.decode_elements(handle, bigEndian);
  } catch (error) {
    core.release(handle);
    throw error;
  }
  return wrap(handle);
}

/**
 * @param {string} op
 * @param {Tensor} tensor
 * @param {Sink} sink
 */
function writeElements(op, tensor, sink) {
  const { nbytes, shape } = tensor;
  if (nbytes > PIECE_BYTES) {
    const dim = shape.findIndex((size) => size > 1);
    const step = Math.max(1, Math.floor((PIECE_BYTES / nbytes) * shape[dim]));
    for (let start = 0; start < shape[dim]; start += step) {
      const length = Math.min(step, shape[dim] - start);
      scope(() => writeElements(op, tensor.detach().narrow(dim, start, length), sink));
    }
  } else if (nbytes > 0) {
    const block = check(core.read(handleOf(op, tensor), dtypes.indexOf(tensor.dtype)), op);
    try {
      sink(heap.u8.subarray(heap.f64[INTS], heap.f64[INTS] + nbytes));
    } finally {
      core.free_block(block);
    }
  }
}

/**
 * The elements in logical order. The sink gets views of the heap, so it may not call the core.
 * @param {string} op
 * @param {Tensor} tensor
 * @returns {Content}
 */
export function elementsOf(op, tensor) {
  // This refuses a meta tensor before anything is written.
  check(core.data(handleOf(op, tensor)), op);
  return { size: tensor.nbytes, writeTo: (sink) => writeElements(op, tensor, sink) };
}
