// Where a reader gets its bytes: from memory here, or from a file in `stridewise/node`.
import { bytesOf } from "../core/arguments.js";
import { StridewiseError } from "../core/error.js";
import { memory } from "../core/wasm.js";
import { PIECE_BYTES } from "./limits.js";

/**
 * Bytes that can be read in any order.
 * @typedef {object} Source
 * @property {number} size
 * @property {(offset: number, length: number) => Uint8Array} read a range that lies inside; the
 *   result may be a view, so it is not to be changed
 * @property {() => void} [verify] checks the checksum, and reads what that still takes
 */

/**
 * @param {string} op
 * @param {string} problem
 * @param {ErrorOptions} [options]
 */
export function broken(op, problem, options) {
  return new StridewiseError("FORMAT", `${op}: ${problem}`, options);
}

/**
 * @param {string} op
 * @param {unknown} data
 * @returns {Source}
 */
export function memorySource(op, data) {
  const given = bytesOf(op, data);
  // Growth would detach a view of the heap.
  const bytes = given.buffer === memory.buffer ? given.slice() : given;
  const size = bytes.length;
  return {
    size,
    read(offset, length) {
      if (bytes.length >= size) return bytes.subarray(offset, offset + length);
      const message = `${op}: the file's buffer has been transferred or shrunk; keep it until the last get()`;
      throw new StridewiseError("ARGUMENT", message);
    },
  };
}

/**
 * A range of a source. Its `verify` checks the whole.
 * @param {Source} source
 * @param {number} start
 * @param {number} [size]
 * @returns {Source}
 */
export function partOf(source, start, size = source.size - start) {
  return { ...source, size, read: (offset, length) => source.read(start + offset, length) };
}

/**
 * Reads a range in order, a piece at a time.
 * @param {Source} source
 * @param {number} start
 * @param {number} size
 * @param {(piece: Uint8Array, done: number) => void} [take] `done` counts the bytes before it
 */
export function readInPieces(source, start, size, take) {
  for (let done = 0; done < size; done += PIECE_BYTES) {
    const piece = source.read(start + done, Math.min(PIECE_BYTES, size - done));
    take?.(piece, done);
  }
}

/** @param {Uint8Array} bytes */
export function viewOf(bytes) {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

/**
 * Each byte as one character. It is for a few bytes only.
 * @param {Uint8Array} bytes
 */
export function latin1(bytes) {
  return String.fromCharCode(...bytes);
}
