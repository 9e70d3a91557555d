// The storages and tensors that a checkpoint describes, before any element is read.
/** @import { Layout } from "../layouts.js" */
/** @import { Source } from "../source.js" */
import { spanOf } from "../layouts.js";
import { nameOf } from "../pickle/values.js";
import { broken } from "../source.js";
import { STORAGE_DTYPES, storedWidth, widthOf } from "./dtypes.js";

/** PyTorch's own limit. The core refuses a lower rank, but only for the member that has it. */
export const MOST_DIMS = 64;

/**
 * @typedef {object} SavedStorage
 * @property {number} nbytes
 * @property {boolean} bigEndian
 * @property {(op: string) => Source} open
 */

/**
 * How a quantized tensor's integers stand for values: (integer - zero point) * scale.
 * @typedef {object} Quantizer
 * @property {number | SavedTensor} scale
 * @property {number | SavedTensor} zeroPoint
 * @property {number} axis the dim along which they vary, if they are tensors
 */

/**
 * @param {string} op
 * @param {string} problem
 */
export const damaged = (op, problem) => broken(op, `the checkpoint is damaged: ${problem}`);

/**
 * @param {string} op
 * @param {string} what
 * @param {unknown} value from the pickle
 */
export function sizeIn(op, what, value) {
  if (typeof value === "bigint" && value >= 0n && value <= Number.MAX_SAFE_INTEGER) {
    return Number(value);
  }
  const found = typeof value === "bigint" ? value : "no integer";
  throw damaged(op, `${what} must be from 0 to 2^53, but is ${found}`);
}

/**
 * @param {string} op
 * @param {string} what one of them
 * @param {unknown} value from the pickle
 */
export function sizesIn(op, what, value) {
  if (!Array.isArray(value) || value.length > MOST_DIMS) {
    throw damaged(op, `a tensor needs ${what} for each dim, and has at most ${MOST_DIMS} dims`);
  }
  return value.map((size) => sizeIn(op, what, size));
}

/**
 * The elements of a storage's class, as in `torch.cuda.FloatStorage`.
 * @param {string} op
 * @param {unknown} type
 */
export function storageDtype(op, type) {
  const dtype = STORAGE_DTYPES.get(
    /^torch\.(?:\w+\.)?_?(\w+)Storage$/.exec(nameOf(type))?.[1] ?? "",
  );
  if (dtype) return dtype;
  throw damaged(op, `${JSON.stringify(nameOf(type))} is no class of storage`);
}

/** A storage as the pickle names it: with a dtype, and in old files perhaps only a range of it. */
export class StorageRef {
  /**
   * @param {SavedStorage} storage
   * @param {string} fileDtype
   */
  constructor(storage, fileDtype, start = 0, end = storage.nbytes) {
    this.storage = storage;
    this.fileDtype = fileDtype;
    /** In bytes. */
    this.start = start;
    this.end = end;
  }

  /**
   * @param {string} op
   * @param {unknown} offset
   * @param {unknown} count
   */
  range(op, offset, count) {
    const width = storedWidth(this.fileDtype);
    const start = this.start + width * sizeIn(op, "an offset", offset);
    const end = start + width * sizeIn(op, "a size", count);
    if (end > this.end) throw damaged(op, "a part of a storage lies outside it");
    return new StorageRef(this.storage, this.fileDtype, start, end);
  }
}

export class SavedTensor {
  requiresGrad = false;
  /** PyTorch conjugates and negates lazily, and saves the elements as they were before. */
  conjugated = false;
  negated = false;
  /** False for a NumPy array or a bare storage. */
  isTensor = true;
  /** @type {Quantizer | undefined} */
  quantizer = undefined;

  /**
   * @param {SavedStorage | null} storage null for a meta tensor
   * @param {string} fileDtype
   * @param {Layout} layout
   */
  constructor(storage, fileDtype, layout) {
    this.storage = storage;
    this.fileDtype = fileDtype;
    this.layout = layout;
  }

  /** A copy with other fields. @param {Partial<SavedTensor>} fields */
  with(fields) {
    return Object.assign(new SavedTensor(this.storage, this.fileDtype, this.layout), this, fields);
  }
}

/** A tensor that is made of other tensors, as a sparse one is of indices and values. */
export class Compound {
  /**
   * @param {string} kind as in "sparse_coo"
   * @param {number[]} shape
   * @param {Map<unknown, unknown>} parts values of the pickle, by name
   */
  constructor(kind, shape, parts) {
    this.kind = kind;
    this.shape = shape;
    this.parts = parts;
  }
}

/**
 * @param {string} op
 * @param {unknown} shape
 * @param {unknown} strides
 * @param {unknown} offset
 * @returns {Layout}
 */
export function layoutIn(op, shape, strides, offset) {
  const layout = {
    shape: sizesIn(op, "a size", shape),
    strides: sizesIn(op, "a stride", strides),
    offset: sizeIn(op, "an offset", offset),
  };
  if (layout.shape.length === layout.strides.length) return layout;
  throw damaged(op, `shape [${layout.shape.join(", ")}] has ${layout.strides.length} strides`);
}

/**
 * A tensor, once it is known to lie inside its storage.
 * @param {string} op
 * @param {unknown} ref
 * @param {Layout} layout
 * @param {string} [ownDtype] if it is not the storage's
 */
export function viewOn(op, ref, layout, ownDtype) {
  if (!(ref instanceof StorageRef)) throw damaged(op, "a tensor has no storage");
  const fileDtype = ownDtype ?? ref.fileDtype;
  const width = widthOf(fileDtype);
  const { start, length } = spanOf(layout);
  const held = Math.floor((ref.end - ref.start) / width);
  if (start + length > held || ref.start % width !== 0) {
    const { shape, strides, offset } = layout;
    const view = `shape [${shape.join(", ")}] with strides [${strides.join(", ")}] at offset ${offset}`;
    throw damaged(
      op,
      `a view leaves its storage: ${view} needs ${start + length} elements, of ${held}`,
    );
  }
  const offset = layout.offset + ref.start / width;
  return new SavedTensor(ref.storage, fileDtype, { ...layout, offset });
}
