// One member of a zip file, as a source. It is inflated only as far as it is read.
/** @import { Source } from "../source.js" */
/** @import { Entry } from "./format.js" */
import { Inflate } from "fflate";
import { broken, partOf, readInPieces, viewOf } from "../source.js";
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

/** Each is summed once, or reading N parts of it would read all of it N times. @type {WeakSet<Entry>} */
const verified = new WeakSet();

/**
 * @param {string} op
 * @param {Source} packed
 * @param {number} size
 * @returns {(most: number) => Uint8Array} gives at least one more byte
 */
function inflater(op, packed, size) {
  /** @type {Uint8Array[]} */
  const ready = [];
  let fed = 0;
  let made = 0;
  const inflate = new Inflate((piece) => {
    made += piece.length;
    if (piece.length > 0) ready.push(piece);
  });
  const feed = () => {
    const piece = packed.read(fed, Math.min(FIRST_STEP + fed, LAST_STEP, packed.size - fed));
    fed += piece.length;
    try {
      inflate.push(piece, fed === packed.size);
    } catch (cause) {
      throw broken(op, "its compressed data is damaged", { cause });
    }
    if (made > size) throw broken(op, `it inflates to more than the ${size} bytes it declares`);
  };
  return (most) => {
    for (const start = fed; ready.length === 0; feed()) {
      if (fed < packed.size && fed - start < MOST_SILENT_BYTES) continue;
      throw broken(op, `it inflates to ${made} bytes, not the ${size} it declares`);
    }
    const [piece] = ready;
    if (piece.length > most) ready[0] = piece.subarray(most);
    else ready.shift();
    return piece.subarray(0, most);
  };
}

/**
 * A read behind the last one has to inflate from the start again, so read in order.
 * @param {string} op
 * @param {Source} packed
 * @param {number} size
 * @returns {Source}
 */
function inflated(op, packed, size) {
  let next = inflater(op, packed, size);
  let at = 0;
  return {
    size,
    read(offset, length) {
      if (offset < at) [next, at] = [inflater(op, packed, size), 0];
      while (at < offset) at += next(offset - at).length;
      const bytes = new Uint8Array(length);
      while (at < offset + length) {
        const piece = next(offset + length - at);
        bytes.set(piece, at - offset);
        at += piece.length;
      }
      return bytes;
    },
  };
}

/**
 * Sums what is read in order on the way, so that `verify` need not read that again.
 * @param {string} op
 * @param {Source} plain
 * @param {Entry} entry
 * @returns {Source}
 */
function checksummed(op, plain, entry) {
  if (verified.has(entry)) return plain;
  let crc = 0;
  let summed = 0;
  /** @type {Source} */
  const source = {
    size: plain.size,
    read(offset, length) {
      const bytes = plain.read(offset, length);
      if (offset <= summed && summed < offset + length) {
        crc = crc32(bytes.subarray(summed - offset), crc);
        summed = offset + length;
      }
      return bytes;
    },
    verify() {
      readInPieces(source, summed, plain.size - summed);
      if (crc !== entry.crc) throw broken(op, "its CRC-32 is wrong: the file is damaged");
      verified.add(entry);
    },
  };
  return source;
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
  return partOf(source, start, packedSize);
}

/**
 * @param {string} op
 * @param {Source} source
 * @param {Entry} entry
 * @returns {Source}
 */
export function extract(op, source, entry) {
  const { flags, method, size, packedSize } = entry;
  if (flags & ENCRYPTED_FLAG) throw broken(op, "it is encrypted; unzip it with its password first");
  if (method !== STORED && method !== DEFLATED) {
    const name = OTHER_METHODS[method] ?? `method ${method}`;
    throw broken(op, `it is compressed with ${name}; unzip it, and zip it again with deflate`);
  }
  const packed = packedBytes(op, source, entry);
  if (method === STORED ? size !== packedSize : size > BEST_RATIO * packedSize) {
    throw broken(op, `it declares ${size} bytes, which its ${packedSize} in the file cannot hold`);
  }
  return checksummed(op, method === STORED ? packed : inflated(op, packed, size), entry);
}
