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
 */

/**
 * Bytes that come in order.
 * @typedef {object} Stream
 * @property {number} size
 * @property {(most: number) => Uint8Array} next at least one more byte, while any are left
 * @property {() => void} [verify] reads the rest, and checks the whole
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
      if (bytes.length === size) return bytes.subarray(offset, offset + length);
      const message = `${op}: the file's buffer has been transferred or shrunk; keep it until the last get()`;
      throw new StridewiseError("ARGUMENT", message);
    },
  };
}

/**
 * @param {Source} source
 * @param {number} [start]
 * @param {number} [size]
 * @returns {Stream}
 */
export function streamOf(source, start = 0, size = source.size) {
  let done = 0;
  return {
    size,
    next(most) {
      const length = Math.min(most, size - done, PIECE_BYTES);
      done += length;
      return source.read(start + done - length, length);
    },
  };
}

/**
 * The next `length` bytes, which the stream must have, after those of `before`.
 * @param {Stream} stream
 * @param {number} length
 * @param {Uint8Array} [before]
 */
export function gather(stream, length, before = new Uint8Array()) {
  const bytes = new Uint8Array(before.length + length);
  bytes.set(before);
  for (let done = before.length; done < bytes.length; ) {
    const piece = stream.next(bytes.length - done);
    bytes.set(piece, done);
    done += piece.length;
  }
  return bytes;
}

/** @param {Uint8Array} bytes */
export function viewOf(bytes) {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

/**
 * Drops the next `length` bytes, which the stream must have.
 * @param {Stream} stream
 * @param {number} length
 */
export function skip(stream, length) {
  for (let left = length; left > 0; ) left -= stream.next(left).length;
}
