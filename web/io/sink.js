// Where a writer puts its bytes: in memory here, or in a file in `stridewise/node`.
import { StridewiseError } from "../core/error.js";

/** @typedef {(piece: Uint8Array) => void} Sink It must be done with the piece when it returns. */

/**
 * Bytes whose arguments have been checked, and that are yet to be written.
 * @typedef {object} Content
 * @property {number} size
 * @property {(sink: Sink) => void} writeTo
 */

/**
 * @param {Uint8Array} bytes
 * @returns {Content}
 */
export function literal(bytes) {
  return { size: bytes.length, writeTo: (sink) => sink(bytes) };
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
 */
function allocate(op, size) {
  try {
    return new Uint8Array(size);
  } catch (cause) {
    const message = `${op}: JavaScript has no room for a file of ${size} bytes; write it in pieces, or with save() of "stridewise/node"`;
    throw new StridewiseError("OUT_OF_MEMORY", message, { cause });
  }
}

/**
 * @param {string} op
 * @param {Content} content
 */
export function collect(op, content) {
  const bytes = allocate(op, content.size);
  let done = 0;
  content.writeTo((piece) => {
    bytes.set(piece, done);
    done += piece.length;
  });
  return bytes;
}
