// One member of a zip file, as a stream. It is inflated only as far as it is read.
/** @import { Source, Stream } from "../source.js" */
/** @import { Entry } from "./format.js" */
import { Inflate } from "fflate";
import { broken, skip, streamOf, viewOf } from "../source.js";
import { crc32 } from "./crc32.js";
import { DEFLATED, ENCRYPTED_FLAG, LOCAL, STORED } from "./format.js";

/** @type {Record<number, string | undefined>} */
const OTHER_METHODS = { 9: "Deflate64", 12: "bzip2", 14: "LZMA", 93: "Zstandard", 95: "XZ" };

/** Deflate cannot do better: a match of 258 bytes takes two bits or more. */
const BEST_RATIO = 1032;
/** Input is fed in steps that grow between these, so a header is cheap and output stays bounded. */
const FIRST_STEP = 512;
const LAST_STEP = 1 << 15;
/** No real stream goes this long without output: a stored block, the longest wait, is 64 KiB. */
const MOST_SILENT_BYTES = 1 << 20;

/**
 * @param {string} op
 * @param {Stream} packed
 * @param {number} size
 * @returns {Stream}
 */
function inflated(op, packed, size) {
  /** @type {Uint8Array[]} */
  const ready = [];
  let fed = 0;
  let made = 0;
  const inflate = new Inflate((piece) => {
    made += piece.length;
    if (piece.length > 0) ready.push(piece);
  });
  const feed = () => {
    const piece = packed.next(Math.min(FIRST_STEP + fed, LAST_STEP));
    fed += piece.length;
    try {
      inflate.push(piece, fed === packed.size);
    } catch (cause) {
      throw broken(op, "its compressed data is damaged", { cause });
    }
    if (made > size) throw broken(op, `it inflates to more than the ${size} bytes it declares`);
  };
  return {
    size,
    next(most) {
      for (const start = fed; ready.length === 0; feed()) {
        if (fed < packed.size && fed - start < MOST_SILENT_BYTES) continue;
        throw broken(op, `it inflates to ${made} bytes, not the ${size} it declares`);
      }
      const [piece] = ready;
      if (piece.length > most) ready[0] = piece.subarray(most);
      else ready.shift();
      return piece.subarray(0, most);
    },
  };
}

/**
 * @param {string} op
 * @param {Stream} stream
 * @param {number} expected
 * @returns {Stream}
 */
function checksummed(op, stream, expected) {
  let crc = 0;
  let left = stream.size;
  return {
    size: stream.size,
    next(most) {
      const piece = stream.next(most);
      crc = crc32(piece, crc);
      left -= piece.length;
      return piece;
    },
    verify() {
      skip(this, left);
      if (crc !== expected) throw broken(op, "its CRC-32 is wrong: the file is damaged");
    },
  };
}

/**
 * @param {string} op
 * @param {Source} source
 * @param {Entry} entry
 */
function packedBytes(op, source, { offset, packedSize }) {
  const local = offset + LOCAL.size <= source.size && viewOf(source.read(offset, LOCAL.size));
  if (!local || local.getUint32(0, true) !== LOCAL.signature) {
    throw broken(op, `its header is not at byte ${offset}: the file is damaged`);
  }
  const start = offset + LOCAL.size + local.getUint16(26, true) + local.getUint16(28, true);
  if (start + packedSize > source.size) {
    throw broken(op, `its ${packedSize} bytes run past the end of the file`);
  }
  return streamOf(source, start, packedSize);
}

/**
 * @param {string} op
 * @param {Source} source
 * @param {Entry} entry
 */
export function extract(op, source, entry) {
  const { flags, method, size, packedSize, crc } = entry;
  if (flags & ENCRYPTED_FLAG) throw broken(op, "it is encrypted; unzip it with its password first");
  if (method !== STORED && method !== DEFLATED) {
    const name = OTHER_METHODS[method] ?? `method ${method}`;
    throw broken(op, `it is compressed with ${name}; save it with numpy.savez_compressed`);
  }
  const packed = packedBytes(op, source, entry);
  if (method === STORED ? size !== packedSize : size > BEST_RATIO * packedSize) {
    throw broken(op, `it declares ${size} bytes, which its ${packedSize} in the file cannot hold`);
  }
  return checksummed(op, method === STORED ? packed : inflated(op, packed, size), crc);
}
