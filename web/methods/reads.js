/** @import { DType, NestedArray, ReadMethods, Tensor } from "../index.js" */
import {
  flag,
  noMore,
  optionsOf,
  synchronousFunction,
  synchronousResult,
} from "../core/arguments.js";
import { addressOf, arrayTypes, readBytes } from "../core/elements.js";
import { StridewiseError } from "../core/error.js";
import { defineMethods, handleOf, isTensor } from "../core/handle.js";
import { putInts, scalarFrom } from "../core/marshal.js";
import { MOST_ARRAY_ENTRIES } from "../core/nested.js";
import { check, core, memory, unwinding } from "../core/wasm.js";
import { describeTensor } from "../print/tensor.js";

/** @type {Partial<Record<DType, DType>>} */
const READ_AS = { bool: "uint8", float16: "float32", bfloat16: "float32" };

/**
 * @param {string} op
 * @param {Tensor} tensor
 */
function readElements(op, tensor) {
  const handle = handleOf(op, tensor);
  const dtype = READ_AS[tensor.dtype] ?? tensor.dtype;
  return new arrayTypes[dtype](readBytes(op, handle, dtype).buffer);
}

/**
 * @param {string} op
 * @param {number[]} shape
 */
function checkNestable(op, shape) {
  let entries = 1;
  for (const size of shape) {
    entries *= size;
    if (entries <= MOST_ARRAY_ENTRIES) continue;
    const message = `${op}: shape [${shape.join(", ")}] is too large for nested arrays; use toTypedArray(), or a slice`;
    throw new StridewiseError("OUT_OF_MEMORY", message);
  }
}

/**
 * @param {string} op
 * @param {Tensor} tensor
 * @param {(value: number | bigint) => unknown} present what to give for a real number
 */
function nestedValues(op, tensor, present) {
  handleOf(op, tensor);
  const { shape, dtype } = tensor;
  if (tensor.device !== "meta") checkNestable(op, shape);
  const data = readElements(op, tensor);
  const complex = dtype.startsWith("complex");
  let next = 0;
  /** @type {(dim: number) => unknown} */
  const nest = (dim) => {
    if (dim < shape.length) {
      const entries = [];
      for (let i = 0; i < shape[dim]; i++) entries.push(nest(dim + 1));
      return entries;
    }
    if (complex) return { re: Number(data[next++]), im: Number(data[next++]) };
    return dtype === "bool" ? data[next++] !== 0 : present(data[next++]);
  };
  return /** @type {NestedArray} */ (nest(0));
}

/** @type {<T>(fn: () => T) => T} */
const withMemoryLocked = unwinding((fn) => {
  core.lock_memory();
  const result = fn();
  core.unlock_memory();
  return result;
});

/** @type {ReadMethods & Record<symbol, unknown> & ThisType<Tensor>} */
const reads = {
  item() {
    return scalarFrom(core.item(handleOf("item", this)));
  },
  get(...indices) {
    const count = putInts("get", "an index", 0, indices.length === 1 ? indices[0] : indices);
    return scalarFrom(core.get(handleOf("get", this), count, false));
  },
  toArray() {
    return nestedValues("toArray", this, (value) => value);
  },
  toJSON() {
    return nestedValues("toJSON", this, (value) => {
      if (typeof value === "number") return value;
      return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
    });
  },
  toTypedArray(/** @type {unknown} */ extra = undefined) {
    noMore("toTypedArray", extra, "convert with to() first");
    return readElements("toTypedArray", this);
  },
  toBytes() {
    return readBytes("toBytes", handleOf("toBytes", this), this.dtype);
  },
  toString(options) {
    return describeTensor(this, options);
  },
  [Symbol.for("nodejs.util.inspect.custom")]() {
    if (!isTensor(this)) return "Tensor (a proxy or the prototype)";
    return this.disposed ? "Tensor (disposed)" : describeTensor(this);
  },
  // Without this, `tensor > 1` would compare the printed text, and be false.
  [Symbol.toPrimitive](/** @type {string} */ hint) {
    return hint === "number" ? Number(this.item()) : describeTensor(this);
  },
  dataPtr() {
    return addressOf(handleOf("dataPtr", this));
  },
  withData(fn, options) {
    synchronousFunction("withData", "the argument", fn);
    const write = flag("withData", "write", optionsOf("withData", options, ["write"]).write);
    const loan = check(core.lend(handleOf("withData", this)));
    try {
      return withMemoryLocked(() => {
        const Type = arrayTypes[this.dtype];
        const length = this.nbytes / Type.BYTES_PER_ELEMENT;
        return synchronousResult("withData", fn(new Type(memory.buffer, addressOf(loan), length)));
      });
    } finally {
      core.end_loan(loan, write);
    }
  },
};
defineMethods(reads);
