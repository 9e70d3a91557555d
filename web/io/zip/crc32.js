// The zip format's checksum, eight bytes a step. fflate keeps its own private, and checks none.
import { viewOf } from "../source.js";

/** Entry `256 * k + byte` is the remainder of that byte followed by `k` zero bytes. */
function makeTable() {
  const table = new Int32Array(8 * 256);
  for (let i = 0; i < table.length; i++) {
    let remainder = i < 256 ? i : table[i - 256];
    for (let bit = 0; bit < 8; bit++) remainder = (remainder >>> 1) ^ (remainder & 1 && 0xedb88320);
    table[i] = remainder;
  }
  return table;
}

const table = /* @__PURE__ */ makeTable();

/**
 * @param {number} word
 * @param {number} row the start of the table's row for the word's last byte
 */
function remainderOf(word, row) {
  return (
    table[row + 768 + (word & 255)] ^
    table[row + 512 + ((word >>> 8) & 255)] ^
    table[row + 256 + ((word >>> 16) & 255)] ^
    table[row + (word >>> 24)]
  );
}

/**
 * @param {Uint8Array} bytes
 * @param {number} before the checksum of what came before them
 */
export function crc32(bytes, before) {
  const view = viewOf(bytes);
  let crc = ~before;
  let at = 0;
  for (const last = bytes.length - 8; at <= last; at += 8) {
    crc =
      remainderOf(crc ^ view.getInt32(at, true), 1024) ^
      remainderOf(view.getInt32(at + 4, true), 0);
  }
  for (; at < bytes.length; at++) crc = table[(crc ^ bytes[at]) & 255] ^ (crc >>> 8);
  return ~crc >>> 0;
}
