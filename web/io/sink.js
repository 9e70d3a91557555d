// Where a writer puts its bytes: in memory here, or in a file in `stridewise/node`.
import { StridewiseError } from "../core/error.js";

/**
 * A piece may be a view of the heap: a sink is done with it on return, and does not call the core.
 * @typedef {object} Sink
 * @property {(piece: Uint8Array) => void} write
 * @property {(position: number, piece: Uint8Array) => void} rewrite replaces earlier bytes
 */

/**
 * Bytes whose arguments have been checked, and that are yet to be written.
 * @typedef {object} Content
 * @property {number} size before any compression
 * @property {(sink: Sink) => void} writeTo
 */

/**
 * @param {Uint8Array} bytes
 * @returns {Content}
 */
export function literal(bytes) {
  return { size: bytes.length, writeTo: (sink) => sink.write(bytes) };
}

/**
 * @param {Content[]} parts
 * @returns {Content}
 */
export function joined(parts) {
  return {
    size: parts.reduce((sum, part) => sum + part.size, 0),
    writeTo(sink) {
      for (const part of parts) part.writeTo(sink);
    },
  };
}

/**
 * @param {string} op
 * @param {number} size
 * @param {Uint8Array} [start] its first bytes
 */
function allocate(op, size, start = new Uint8Array()) {
  try {
    const bytes = new Uint8Array(size);
    bytes.set(start);
    return bytes;
  } catch (cause) {
    const message = `${op}: JavaScript has no room for a file of ${size} bytes; write it in pieces, or with save() of "stridewise/node"`;
    throw new StridewiseError("OUT_OF_MEMORY", message, { cause });
  }
}

/**
 * The content in a buffer of its own.
 * @param {string} op
 * @param {Content} content
 */
export function collect(op, content) {
  let bytes = allocate(op, content.size);
  let done = 0;
  content.writeTo({
    write(piece) {
      const end = done + piece.length;
      // Compression can add a little.
      if (end > bytes.length) bytes = allocate(op, end + Math.ceil(end / 16), bytes);
      bytes.set(piece, done);
      done = end;
    },
    rewrite: (position, piece) => bytes.set(piece, position),
  });
  return done === bytes.length ? bytes : allocate(op, done, bytes.subarray(0, done));
}
