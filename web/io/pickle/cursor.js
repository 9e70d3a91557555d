// Reads the small fields of pickles in order, from a source that may hold much else.
/** @import { Source } from "../source.js" */
import { MOST_WORD_BYTES } from "../limits.js";
import { broken, viewOf } from "../source.js";

const WINDOW_BYTES = 1 << 14;
const NEWLINE = 10;

export class Cursor {
  /** What its pickles have used of the limits so far. */
  used = { opcodes: 0, dicts: 0, bytes: 0 };
  at = 0;
  #window = new Uint8Array();
  #windowAt = 0;

  /**
   * @param {string} op
   * @param {Source} source
   */
  constructor(op, source) {
    this.op = op;
    this.source = source;
  }

  /** @param {string} problem */
  damaged(problem) {
    return broken(this.op, `the pickle is damaged before its byte ${this.at}: ${problem}`);
  }

  /** Moves on without reading, and gives where it was. @param {number} length */
  skip(length) {
    const { size } = this.source;
    if (length > size - this.at) {
      const problem = `it ends at byte ${size}, but should go on to byte ${this.at + length}`;
      throw broken(this.op, `${problem}: the file is cut short or damaged`);
    }
    this.at += length;
    return this.at - length;
  }

  /** The next bytes, in memory that is neither shared nor reused. @param {number} length */
  bytes(length) {
    const start = this.skip(length);
    const end = this.#windowAt + this.#window.length;
    if (this.at > end) {
      // What is here already is kept, since a compressed source cannot go back cheaply.
      const kept = this.#window.subarray(start - this.#windowAt);
      const size = Math.min(Math.max(length, WINDOW_BYTES), this.source.size - start);
      this.#window = new Uint8Array(size);
      this.#window.set(kept);
      this.#window.set(this.source.read(start + kept.length, size - kept.length), kept.length);
      this.#windowAt = start;
    }
    return this.#window.subarray(start - this.#windowAt, this.at - this.#windowAt);
  }

  byte() {
    const index = this.at - this.#windowAt;
    if (index >= this.#window.length) return this.bytes(1)[0];
    this.at++;
    return this.#window[index];
  }

  /** Little-endian, and inexact past 2^53, which no size reaches. @param {number} width in bytes */
  unsigned(width) {
    let value = 0;
    for (let i = 0, scale = 1; i < width; i++, scale *= 256) value += scale * this.byte();
    return value;
  }

  float() {
    return viewOf(this.bytes(8)).getFloat64(0);
  }

  /** The bytes up to a newline, which is dropped. */
  line() {
    const bytes = [];
    for (let byte = this.byte(); byte !== NEWLINE; byte = this.byte()) {
      if (bytes.push(byte) > MOST_WORD_BYTES) {
        throw this.damaged(`a name or a number is over the limit of ${MOST_WORD_BYTES} bytes`);
      }
    }
    return Uint8Array.from(bytes);
  }
}
