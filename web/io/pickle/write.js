// Writes the values of values.js in protocol 2, with only the opcodes that PyTorch's safe loader takes.
import { viewOf } from "../source.js";
import { OP } from "./opcodes.js";
import { Global, Instance, Persistent } from "./values.js";

const PROTOCOL = 2;
const ENCODE = new Global("_codecs.encode");
const encoder = new TextEncoder();

/** The most that a LONG1 holds, which is the only long integer that the safe loader takes. */
export const MOST_INTEGER_BITS = 8 * 255;

class Writer {
  bytes = new Uint8Array(256);
  size = 0;
  /** Where each object that has been written is in the memo. @type {Map<object, number>} */
  memo = new Map();

  /** @param {ArrayLike<number>} bytes */
  put(bytes) {
    if (this.size + bytes.length > this.bytes.length) {
      const before = this.bytes;
      this.bytes = new Uint8Array(2 * (this.size + bytes.length));
      this.bytes.set(before);
    }
    this.bytes.set(bytes, this.size);
    this.size += bytes.length;
  }

  /**
   * @param {number} opcode
   * @param {number} word its operand, in four bytes
   */
  putWord(opcode, word) {
    this.put([opcode, word, word >> 8, word >> 16, word >> 24]);
  }

  /** @param {bigint} value */
  integer(value) {
    if (value >= 0n && value < 256n) return this.put([OP.BININT1, Number(value)]);
    if (value === BigInt.asIntN(32, value)) return this.putWord(OP.BININT, Number(value));
    const bytes = [];
    do bytes.push(Number(BigInt.asUintN(8, value >> BigInt(8 * bytes.length))));
    while (value !== BigInt.asIntN(8 * bytes.length, value));
    this.put([OP.LONG1, bytes.length, ...bytes]);
  }

  /** @param {number} value */
  float(value) {
    const bytes = new Uint8Array(9).fill(OP.BINFLOAT);
    viewOf(bytes).setFloat64(1, value);
    this.put(bytes);
  }

  /** @param {string} value */
  text(value) {
    const bytes = encoder.encode(value);
    this.putWord(OP.BINUNICODE, bytes.length);
    this.put(bytes);
  }

  /**
   * @param {Iterable<unknown>} values
   * @param {number} opcode which takes them all
   */
  marked(values, opcode) {
    this.put([OP.MARK]);
    for (const value of values) this.write(value);
    this.put([opcode]);
  }

  /** @param {object} value */
  object(value) {
    if (value instanceof Global) {
      this.put([OP.GLOBAL]);
      this.put(encoder.encode(`${value.name.replace(/\.(?=[^.]*$)/, "\n")}\n`));
    } else if (value instanceof Instance) {
      this.write(value.callee);
      this.marked(value.args, OP.TUPLE);
      this.put([OP.REDUCE]);
    } else if (value instanceof Persistent) {
      this.write(value.id);
      this.put([OP.BINPERSID]);
    } else if (value instanceof Uint8Array) {
      // Protocol 2 has no bytes, so Python writes them as text to encode.
      const text = Array.from(value, (byte) => String.fromCharCode(byte)).join("");
      this.object(new Instance(ENCODE, [text, "latin1"]));
    } else if (value instanceof Map) {
      this.put([OP.EMPTY_DICT]);
      this.marked([...value].flat(), OP.SETITEMS);
    } else {
      const isTuple = Object.isFrozen(value);
      if (!isTuple) this.put([OP.EMPTY_LIST]);
      this.marked(/** @type {unknown[]} */ (value), isTuple ? OP.TUPLE : OP.APPENDS);
    }
  }

  /** @param {unknown} value */
  write(value) {
    if (typeof value === "boolean") return this.put([value ? OP.NEWTRUE : OP.NEWFALSE]);
    if (typeof value === "bigint") return this.integer(value);
    if (typeof value === "number") return this.float(value);
    if (typeof value === "string") return this.text(value);
    if (typeof value !== "object" || value === null) return this.put([OP.NONE]);
    const index = this.memo.get(value);
    if (index !== undefined) return this.putWord(OP.LONG_BINGET, index);
    this.object(value);
    this.putWord(OP.LONG_BINPUT, this.memo.size);
    this.memo.set(value, this.memo.size);
  }
}

/** @param {unknown} value with no cycle, and no state in its instances */
export function writePickle(value) {
  const writer = new Writer();
  writer.put([OP.PROTO, PROTOCOL]);
  writer.write(value);
  writer.put([OP.STOP]);
  return writer.bytes.subarray(0, writer.size);
}
