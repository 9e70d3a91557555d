// Reads a pickle into the values of values.js. It knows no class, and calls nothing.
/** @import { Cursor } from "./cursor.js" */
import { MOST_DICTS, MOST_OPCODES, MOST_PICKLE_BYTES, MOST_WORD_BYTES } from "../limits.js";
import { broken } from "../source.js";
import { OP, TEXT_OPCODES } from "./opcodes.js";
import { Global, Instance, tuple } from "./values.js";

const NEWEST_PROTOCOL = 5;
const SET = new Global("builtins.set");

/** Modules that have been renamed. @type {[RegExp, string][]} */
const RENAMED = [
  [/^__builtin__\./, "builtins."],
  [/^copy_reg\./, "copyreg."],
  [/^numpy\.core\./, "numpy._core."],
];

const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

/** Python 2's str holds text or bytes. Encoding the text gives the same bytes back. @param {Uint8Array} bytes */
function textOrBytes(bytes) {
  const text = utf8.decode(bytes);
  return text.includes("\ufffd") ? bytes : text;
}

/** Pickle's stack machine. */
class Machine {
  /** @type {unknown[]} */
  stack = [];
  /** The stack's height at each open mark. @type {number[]} */
  marks = [];
  /** @type {Map<number, unknown>} */
  memo = new Map();

  /**
   * @param {Cursor} cursor
   * @param {(id: unknown) => unknown} resolve
   */
  constructor(cursor, resolve) {
    this.cursor = cursor;
    this.resolve = resolve;
    /** Where the first pickle would start if the cursor's pickles lay end to end. */
    this.origin = cursor.at - cursor.used.bytes;
  }

  /**
   * @param {number} limit
   * @param {string} what
   */
  overLimit(limit, what) {
    const advice = "keep long lists of numbers in tensors";
    return broken(this.cursor.op, `the pickle is over the limit of ${limit} ${what}; ${advice}`);
  }

  /** @param {number} count */
  need(count) {
    if (this.stack.length - count >= (this.marks.at(-1) ?? 0)) return;
    throw this.cursor.damaged("an opcode lacks its operands");
  }

  top() {
    this.need(1);
    return this.stack.at(-1);
  }

  /** @param {number} count */
  take(count) {
    this.need(count);
    return this.stack.splice(-count);
  }

  takeMarked() {
    const mark = this.marks.pop();
    if (mark === undefined) throw this.cursor.damaged("an opcode lacks its mark");
    return this.stack.splice(mark);
  }

  /** Bytes that follow their count. @param {number} width of the count */
  counted(width) {
    const length = this.cursor.unsigned(width);
    const fitsFile = length <= this.cursor.source.size;
    if (fitsFile && this.cursor.at + length - this.origin > MOST_PICKLE_BYTES) {
      throw this.overLimit(MOST_PICKLE_BYTES, "bytes");
    }
    return this.cursor.bytes(length);
  }

  line() {
    return utf8.decode(this.cursor.line());
  }

  /** @param {Uint8Array} bytes in two's complement */
  long(bytes) {
    if (bytes.length > MOST_WORD_BYTES) throw this.overLimit(MOST_WORD_BYTES, "bytes an integer");
    const value = bytes.reduceRight((sum, byte) => (sum << 8n) | BigInt(byte), 0n);
    return BigInt.asIntN(8 * bytes.length, value);
  }

  /** @param {string} text */
  integer(text) {
    if (text === "00" || text === "01") return text === "01";
    if (!/^-?\d+L?$/.test(text)) throw this.cursor.damaged("an integer is not made of digits");
    return BigInt(text.replace("L", ""));
  }

  /** @param {unknown[]} parts the module and the name */
  global(parts) {
    if (!parts.every((part) => typeof part === "string" && part.length <= MOST_WORD_BYTES)) {
      throw this.cursor.damaged("a class has no name");
    }
    return new Global(
      RENAMED.reduce((name, [old, now]) => name.replace(old, now), parts.join(".")),
    );
  }

  /** @param {unknown[]} operands the callee and its arguments */
  instance([callee, args]) {
    if (!Array.isArray(args)) throw this.cursor.damaged("a call's arguments are not a tuple");
    return new Instance(callee, args);
  }

  newDict() {
    if (++this.cursor.used.dicts > MOST_DICTS) throw this.overLimit(MOST_DICTS, "dicts");
    return new Map();
  }

  /** @param {unknown[]} items */
  append(items) {
    const target = this.top();
    if (target instanceof Instance) target.items ??= [];
    const list = target instanceof Instance ? target.items : target;
    if (!Array.isArray(list) || Object.isFrozen(list)) {
      throw this.cursor.damaged("it appends to what is not a list");
    }
    for (const item of items) list.push(item);
  }

  /** @param {unknown[]} flat keys and values in turn */
  setItems(flat) {
    const target = this.top();
    if (target instanceof Instance) target.entries ??= this.newDict();
    const dict = target instanceof Instance ? target.entries : target;
    if (!(dict instanceof Map) || flat.length % 2 !== 0) {
      throw this.cursor.damaged("it sets an item of what is not a dict");
    }
    for (let i = 0; i < flat.length; i += 2) dict.set(flat[i], flat[i + 1]);
  }

  /** @param {unknown} state */
  build(state) {
    const target = this.top();
    if (!(target instanceof Instance)) throw this.cursor.damaged("it sets the state of no object");
    target.state = state;
  }

  /** @param {number} index */
  recall(index) {
    if (!this.memo.has(index))
      throw this.cursor.damaged(`it recalls value ${index}, which is unset`);
    return this.memo.get(index);
  }

  /**
   * What an opcode pushes, or undefined if it is not of that sort.
   * @param {number} opcode
   */
  valueOf(opcode) {
    const { cursor } = this;
    // biome-ignore format: one line an opcode
    switch (opcode) {
      case OP.NONE: return null;
      case OP.NEWTRUE: return true;
      case OP.NEWFALSE: return false;
      case OP.BININT1: return BigInt(cursor.byte());
      case OP.BININT2: return BigInt(cursor.unsigned(2));
      case OP.BININT: return BigInt(cursor.unsigned(4) | 0);
      case OP.LONG1: return this.long(this.counted(1));
      case OP.LONG4: return this.long(this.counted(4));
      case OP.INT: case OP.LONG: return this.integer(this.line());
      case OP.BINFLOAT: return cursor.float();
      case OP.FLOAT: return Number(this.line().replace("inf", "Infinity"));
      case OP.SHORT_BINUNICODE: return utf8.decode(this.counted(1));
      case OP.BINUNICODE: return utf8.decode(this.counted(4));
      case OP.BINUNICODE8: return utf8.decode(this.counted(8));
      case OP.SHORT_BINSTRING: return textOrBytes(this.counted(1));
      case OP.BINSTRING: return textOrBytes(this.counted(4));
      case OP.SHORT_BINBYTES: return this.counted(1);
      case OP.BINBYTES: return this.counted(4);
      case OP.BINBYTES8: case OP.BYTEARRAY8: return this.counted(8);
      case OP.EMPTY_TUPLE: return tuple();
      case OP.TUPLE1: return Object.freeze(this.take(1));
      case OP.TUPLE2: return Object.freeze(this.take(2));
      case OP.TUPLE3: return Object.freeze(this.take(3));
      case OP.TUPLE: return Object.freeze(this.takeMarked());
      case OP.EMPTY_LIST: return [];
      case OP.LIST: return this.takeMarked();
      case OP.EMPTY_DICT: return this.newDict();
      case OP.EMPTY_SET: return new Instance(SET, []);
      case OP.FROZENSET: return new Instance(SET, [this.takeMarked()]);
      case OP.GLOBAL: return this.global([this.line(), this.line()]);
      case OP.STACK_GLOBAL: return this.global(this.take(2));
      case OP.EXT1: return new Global(`extension.${cursor.unsigned(1)}`);
      case OP.EXT2: return new Global(`extension.${cursor.unsigned(2)}`);
      case OP.EXT4: return new Global(`extension.${cursor.unsigned(4)}`);
      case OP.REDUCE: case OP.NEWOBJ: return this.instance(this.take(2));
      case OP.NEWOBJ_EX: return this.instance(this.take(3));
      case OP.INST: return new Instance(this.global([this.line(), this.line()]), this.takeMarked());
      case OP.BINPERSID: return this.resolve(this.take(1)[0]);
      case OP.BINGET: return this.recall(cursor.byte());
      case OP.LONG_BINGET: return this.recall(cursor.unsigned(4));
      case OP.DUP: return this.top();
      case OP.OBJ: {
        const [callee, ...args] = this.takeMarked();
        return new Instance(callee, args);
      }
      default: return undefined;
    }
  }

  /** @param {number} opcode */
  step(opcode) {
    const { cursor, stack, memo } = this;
    // biome-ignore format: one line an opcode
    switch (opcode) {
      case OP.MARK: return this.marks.push(stack.length);
      case OP.POP: return this.marks.at(-1) === stack.length ? this.marks.pop() : this.take(1);
      case OP.POP_MARK: return this.takeMarked();
      case OP.BINPUT: return memo.set(cursor.byte(), this.top());
      case OP.LONG_BINPUT: return memo.set(cursor.unsigned(4), this.top());
      case OP.MEMOIZE: return memo.set(memo.size, this.top());
      case OP.APPEND: return this.append(this.take(1));
      case OP.APPENDS: case OP.ADDITEMS: return this.append(this.takeMarked());
      case OP.SETITEM: return this.setItems(this.take(2));
      case OP.SETITEMS: return this.setItems(this.takeMarked());
      case OP.BUILD: return this.build(this.take(1)[0]);
      case OP.FRAME: return cursor.skip(8);
      case OP.DICT: {
        const flat = this.takeMarked();
        stack.push(this.newDict());
        return this.setItems(flat);
      }
      case OP.PROTO: {
        const protocol = cursor.byte();
        if (protocol <= NEWEST_PROTOCOL) return;
        throw broken(cursor.op, `pickle protocol ${protocol} is not one of 1 to ${NEWEST_PROTOCOL}`);
      }
    }
    const value = this.valueOf(opcode);
    if (value !== undefined) return stack.push(value);
    const unknown = `0x${opcode.toString(16)} is not an opcode of protocols 1 to ${NEWEST_PROTOCOL}`;
    const hint = TEXT_OPCODES.includes(opcode) ? "; PyTorch cannot load protocol 0 either" : "";
    throw cursor.damaged(unknown + hint);
  }

  run() {
    const { cursor } = this;
    for (let opcode = cursor.byte(); opcode !== OP.STOP; opcode = cursor.byte()) {
      if (++cursor.used.opcodes > MOST_OPCODES) throw this.overLimit(MOST_OPCODES, "opcodes");
      this.step(opcode);
    }
    cursor.used.bytes = cursor.at - this.origin;
    return this.top();
  }
}

/**
 * Reads one pickle, and leaves the cursor after it.
 * @param {Cursor} cursor
 * @param {(id: unknown) => unknown} [resolve] gives what a persistent id stands for
 */
export function readPickle(cursor, resolve = (id) => id) {
  return new Machine(cursor, resolve).run();
}
