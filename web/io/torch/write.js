// Writes the zip form of `torch.save`, which `torch.load` opens with `weights_only=True`.
/** @import { DType, Tensor } from "../../index.js" */
/** @import { Layout } from "../layouts.js" */
/** @import { Outgoing } from "../outgoing.js" */
/** @import { Content } from "../sink.js" */
import { flag, isMap, isPlainObject, isTypedArray, optionsOf } from "../../core/arguments.js";
import { badArgument, StridewiseError } from "../../core/error.js";
import { isTensor } from "../../core/handle.js";
import { scope } from "../../core/scope.js";
import { itemSizes } from "../../core/wasm.js";
import { denseLayout } from "../layouts.js";
import { MOST_NESTING } from "../limits.js";
import { outgoing, refuseArchive, unicodeText, writeElements } from "../outgoing.js";
import { Global, Instance, Persistent, tuple } from "../pickle/values.js";
import { MOST_INTEGER_BITS, writePickle } from "../pickle/write.js";
import { collect, literal } from "../sink.js";
import { encodeZip } from "../zip/write.js";
import { STORAGE_DTYPES } from "./dtypes.js";

/** As PyTorch aligns them, so that it can map the storages into memory. */
const ALIGNMENT = 64;
const REBUILD_TYPED = new Global("torch._utils._rebuild_tensor_v2");
const REBUILD_UNTYPED = new Global("torch._utils._rebuild_tensor_v3");
const UNTYPED_STORAGE = new Global("torch.storage.UntypedStorage");
const ORDERED_DICT = new Global("collections.OrderedDict");

/**
 * @typedef {object} View
 * @property {Instance} call in the pickle; `finishCalls` fills it in
 * @property {DType} dtype
 * @property {Layout} layout
 * @property {boolean} requiresGrad
 */
/** @typedef {{content: Content, views: View[]}} Storage */

/**
 * All the bytes of a tensor's storage.
 * @param {string} op
 * @param {Tensor} tensor
 * @returns {Content}
 */
function wholeStorage(op, tensor) {
  const size = tensor.storage.nbytes;
  const bytes = () =>
    tensor.detach().asStrided([0], [1], 0).view("uint8").asStrided([size], [1], 0);
  return { size, writeTo: (sink) => scope(() => writeElements(op, bytes(), sink)) };
}

/**
 * A storage has a class for its dtype only if all its tensors agree, and PyTorch has such a class.
 * @param {Storage} storage
 * @param {number} key
 */
function finishCalls({ content, views }, key) {
  const [{ dtype }] = views;
  const count = content.size / itemSizes[dtype];
  const isUniform = Number.isInteger(count) && views.every((view) => view.dtype === dtype);
  const type = isUniform ? [...STORAGE_DTYPES].find(([, of]) => of === dtype)?.[0] : undefined;
  const [storageClass, size] = type
    ? [new Global(`torch.${type}Storage`), count]
    : [UNTYPED_STORAGE, content.size];
  const ref = new Persistent(tuple("storage", storageClass, String(key), "cpu", BigInt(size)));
  const longs = (/** @type {number[]} */ values) => Object.freeze(values.map(BigInt));
  for (const { call, layout, requiresGrad, dtype: own } of views) {
    const place = [ref, BigInt(layout.offset), longs(layout.shape), longs(layout.strides)];
    const hooks = new Instance(ORDERED_DICT, []);
    call.callee = type ? REBUILD_TYPED : REBUILD_UNTYPED;
    call.args = [...place, requiresGrad, hooks, ...(type ? [] : [new Global(`torch.${own}`)])];
  }
}

/** Turns a caller's value into a pickle's, and gathers the storages on the way. */
class Checkpoint {
  /** By the storage's id, or by the array that has one of its own. @type {Map<unknown, Storage>} */
  storages = new Map();
  /** Null while an object's children are being converted. @type {Map<object, unknown>} */
  converted = new Map();

  /**
   * @param {string} op
   * @param {boolean} bigints
   */
  constructor(op, bigints) {
    this.op = op;
    this.bigints = bigints;
  }

  /**
   * @param {unknown} key
   * @param {Content} content
   * @param {Tensor} like
   * @param {Layout} layout
   */
  addView(key, content, { dtype, requiresGrad }, layout) {
    const storage = this.storages.get(key) ?? { content, views: [] };
    this.storages.set(key, storage);
    const call = new Instance(null, []);
    storage.views.push({ call, dtype, layout, requiresGrad });
    return call;
  }

  /** @param {Outgoing} array which gets a storage of its own */
  addDense(array) {
    return this.addView(array, array.elements, array.like, denseLayout(array.like.shape, "C"));
  }

  /**
   * @param {string} op
   * @param {Tensor} tensor
   */
  addTensor(op, tensor) {
    const array = outgoing(op, tensor);
    const { shape, strides, offset, numel } = tensor;
    // PyTorch has no negative strides. They make no difference where a dim takes no step.
    if (numel > 0 && strides.some((stride, dim) => stride < 0 && shape[dim] > 1)) {
      return this.addDense(array);
    }
    const layout = { shape, strides: strides.map(Math.abs), offset: Math.max(offset, 0) };
    return this.addView(tensor.storage.id, wholeStorage(op, tensor), tensor, layout);
  }

  /**
   * @param {object} value
   * @param {string} path
   * @param {number} depth
   */
  convertObject(value, path, depth) {
    /** @type {(item: unknown, key: unknown) => unknown} */
    const inner = (item, key) => {
      const step = typeof key === "object" ? "?" : String(key);
      return this.convert(item, depth === 0 ? step : `${path}.${step}`, depth + 1);
    };
    const where = this.where(path, depth);
    if (isTensor(value)) return this.addTensor(where, value);
    if (isTypedArray(value) && value[Symbol.toStringTag] === "Uint8Array") {
      return new Uint8Array(/** @type {Uint8Array} */ (value));
    }
    if (Array.isArray(value)) {
      const list = Array.from(value, inner);
      return Object.isFrozen(value) ? Object.freeze(list) : list;
    }
    if (!isMap(value) && !isPlainObject(value)) throw cannotSave(where, value);
    const entries = Array.from(isMap(value) ? value : Object.entries(value), ([key, item]) => {
      const pickled = inner(key, key);
      if (!isHashable(pickled)) throw badArgument(where, "a key", "a plain value or a tuple", key);
      return /** @type {const} */ ([pickled, inner(item, key)]);
    });
    return new Map(entries);
  }

  /**
   * @param {string} path
   * @param {number} depth
   */
  where(path, depth) {
    return depth === 0 ? this.op : `${this.op}: member ${JSON.stringify(path)}`;
  }

  /**
   * @param {unknown} value
   * @param {string} path
   * @param {number} depth
   * @returns {unknown}
   */
  convert(value, path, depth) {
    if (value === null || typeof value === "boolean") return value;
    if (typeof value === "number") {
      const isInteger = !this.bigints && Number.isSafeInteger(value) && !Object.is(value, -0);
      return isInteger ? BigInt(value) : value;
    }
    if (typeof value === "string") return unicodeText(this.op, "a string", value);
    if (typeof value === "bigint" && value === BigInt.asIntN(MOST_INTEGER_BITS, value))
      return value;
    if (typeof value !== "object") throw cannotSave(this.where(path, depth), value);
    if (this.converted.get(value) === null || depth >= MOST_NESTING) {
      const message = `${this.op}: the value contains itself, or nests deeper than ${MOST_NESTING}`;
      throw new StridewiseError("ARGUMENT", message);
    }
    if (!this.converted.has(value)) {
      this.converted.set(value, null);
      this.converted.set(value, this.convertObject(value, path, depth));
    }
    return this.converted.get(value);
  }

  /** @param {unknown} root a pickle's value, with this checkpoint's tensors */
  encode(root) {
    const storages = [...this.storages.values()];
    storages.forEach(finishCalls);
    const text = (/** @type {string} */ value) => literal(new TextEncoder().encode(value));
    const members = [
      { name: "archive/data.pkl", content: literal(writePickle(root)) },
      { name: "archive/byteorder", content: text("little") },
      ...storages.map(({ content }, key) => ({ name: `archive/data/${key}`, content })),
      { name: "archive/version", content: text("3\n") },
    ];
    return encodeZip(members, { alignment: ALIGNMENT });
  }
}

/**
 * @param {unknown} key a pickle's value
 * @returns {boolean}
 */
function isHashable(key) {
  return Array.isArray(key) ? Object.isFrozen(key) && key.every(isHashable) : !(key instanceof Map);
}

/**
 * @param {string} op
 * @param {unknown} value
 */
function cannotSave(op, value) {
  const kinds = `a tensor, null, a boolean, a number, a bigint of up to ${MOST_INTEGER_BITS} bits, a string, a Uint8Array, an array, a Map or a plain object`;
  return badArgument(op, "the value", kinds, value);
}

/**
 * @param {string} op
 * @param {unknown} value
 * @param {unknown} options
 */
export function encodeTorch(op, value, options) {
  refuseArchive(op, value);
  const bigints = flag(op, "bigints", optionsOf(op, options, ["bigints"]).bigints);
  const checkpoint = new Checkpoint(op, bigints);
  return checkpoint.encode(checkpoint.convert(value, "", 0));
}

/**
 * A flat dict in which each array has a storage of its own.
 * @param {string} op
 * @param {Map<string, Outgoing>} arrays
 */
export function encodeStateDict(op, arrays) {
  const checkpoint = new Checkpoint(op, false);
  const dict = new Map(Array.from(arrays, ([name, array]) => [name, checkpoint.addDense(array)]));
  // A lone tensor has the empty name.
  return checkpoint.encode((dict.size === 1 && dict.get("")) || dict);
}

/**
 * @param {unknown} value
 * @param {unknown} [options]
 */
export function writeTorch(value, options) {
  return collect("writeTorch", encodeTorch("writeTorch", value, options));
}
