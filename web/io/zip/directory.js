// Reads a zip file's central directory. Only it can be trusted for sizes: a file that was written
// as a stream has none in its local headers.
/** @import { Source } from "../source.js" */
/** @import { Entry } from "./format.js" */
import { MOST_HEADER_BYTES, MOST_MEMBERS } from "../limits.js";
import { broken, viewOf } from "../source.js";
import {
  CENTRAL,
  END,
  END64,
  FULL_16,
  FULL_32,
  LOCATOR64,
  UTF8_FLAG,
  ZIP64_EXTRA_ID,
} from "./format.js";

const CP437_UPPER_HALF =
  "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐" +
  "└┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\xa0";

const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

/**
 * An unmarked name should be in code page 437, but many tools leave UTF-8 unmarked.
 * @param {Uint8Array} bytes
 * @param {number} flags
 */
function decodeName(bytes, flags) {
  const name = utf8.decode(bytes);
  if (flags & UTF8_FLAG || !name.includes("\ufffd")) return name;
  return Array.from(bytes, (b) => CP437_UPPER_HALF[b - 128] ?? String.fromCharCode(b)).join("");
}

/**
 * Inexact past 2^53, where it fails every check against a file's size anyway.
 * @param {DataView} view
 * @param {number} at
 */
function uint64(view, at) {
  return Number(view.getBigUint64(at, true));
}

/**
 * The position of the last record, which only a comment or padding may follow.
 * @param {string} op
 * @param {Source} source
 */
function findEnd(op, source) {
  const start = Math.max(0, source.size - END.size - FULL_16);
  const tail = viewOf(source.read(start, source.size - start));
  for (let at = tail.byteLength - END.size; at >= 0; at--) {
    if (tail.getUint32(at, true) !== END.signature) continue;
    if (at + END.size + tail.getUint16(at + 20, true) <= tail.byteLength) return start + at;
  }
  throw broken(op, `the zip directory is missing: the file is cut short at ${source.size} bytes`);
}

/**
 * @param {string} op
 * @param {Source} source
 */
function locateDirectory(op, source) {
  const endAt = findEnd(op, source);
  const locatorAt = endAt - LOCATOR64.size;
  const locator = locatorAt >= 0 && viewOf(source.read(locatorAt, LOCATOR64.size));
  if (!locator || locator.getUint32(0, true) !== LOCATOR64.signature) {
    const end = viewOf(source.read(endAt, END.size));
    const [disk, count] = [end.getUint16(4, true), end.getUint16(10, true)];
    return { disk, count, size: end.getUint32(12, true), offset: end.getUint32(16, true), endAt };
  }
  const end64At = uint64(locator, 8);
  const end = end64At + END64.size <= locatorAt && viewOf(source.read(end64At, END64.size));
  if (!end || end.getUint32(0, true) !== END64.signature) {
    throw broken(op, `the zip64 record is not at byte ${end64At}: the file is damaged`);
  }
  const [disk, count] = [end.getUint32(16, true), uint64(end, 32)];
  return { disk, count, size: uint64(end, 40), offset: uint64(end, 48), endAt: end64At };
}

/**
 * Replaces the fields that did not fit in 32 bits. Any that is missing stays too large to be valid.
 * @param {Entry} entry
 * @param {DataView} extra
 */
function applyZip64(entry, extra) {
  for (let at = 0, end = 0; at + 4 <= extra.byteLength; at = end) {
    end = Math.min(at + 4 + extra.getUint16(at + 2, true), extra.byteLength);
    if (extra.getUint16(at, true) !== ZIP64_EXTRA_ID) continue;
    let next = at + 4;
    for (const field of /** @type {const} */ (["size", "packedSize", "offset"])) {
      if (entry[field] !== FULL_32 || next + 8 > end) continue;
      entry[field] = uint64(extra, next);
      next += 8;
    }
  }
}

/**
 * The entry at the start of `bytes` and its length, or null if there is no whole one.
 * @param {Uint8Array} bytes
 */
function parseEntry(bytes) {
  const view = viewOf(bytes);
  if (bytes.length < CENTRAL.size || view.getUint32(0, true) !== CENTRAL.signature) return null;
  const extraAt = CENTRAL.size + view.getUint16(28, true);
  const commentAt = extraAt + view.getUint16(30, true);
  const length = commentAt + view.getUint16(32, true);
  if (length > bytes.length) return null;
  const flags = view.getUint16(8, true);
  /** @type {Entry} */
  const entry = {
    name: decodeName(bytes.subarray(CENTRAL.size, extraAt), flags),
    flags,
    method: view.getUint16(10, true),
    crc: view.getUint32(16, true),
    packedSize: view.getUint32(20, true),
    size: view.getUint32(24, true),
    offset: view.getUint32(42, true),
  };
  applyZip64(entry, viewOf(bytes.subarray(extraAt, commentAt)));
  return { entry, length };
}

/**
 * @param {string} op
 * @param {Source} source
 */
export function readDirectory(op, source) {
  const { disk, count, size, offset, endAt } = locateDirectory(op, source);
  if (disk !== 0) throw broken(op, "this is one part of a split zip file; join the parts first");
  if (count > MOST_MEMBERS || size > MOST_HEADER_BYTES) {
    const limits = `${MOST_MEMBERS} members and ${MOST_HEADER_BYTES} bytes`;
    throw broken(
      op,
      `a directory of ${count} members in ${size} bytes is over the limits of ${limits}`,
    );
  }
  const damaged = () => broken(op, `the zip directory at byte ${offset} is damaged`);
  if (offset + size > endAt) throw damaged();
  // A copy, since TextDecoder refuses shared and resizable memory.
  const directory = source.read(offset, size).slice();
  /** @type {Entry[]} */
  const entries = [];
  for (let at = 0; at < size; ) {
    const parsed = entries.length < MOST_MEMBERS && parseEntry(directory.subarray(at));
    if (!parsed) throw damaged();
    entries.push(parsed.entry);
    at += parsed.length;
  }
  // A writer without zip64 lets the count wrap, so only one that is too high shows damage.
  if (entries.length < count) throw damaged();
  return entries;
}
