// Named tensors as the plain data that is drawn.
/** @import { Tensor } from "../index.js" */
/** @import { Shown, Step, StorageState, TensorState } from "./index.js" */
import { isPlainObject } from "../core/arguments.js";
import { badArgument, show } from "../core/error.js";
import { handleOf, isTensor } from "../core/handle.js";
import { core, heap } from "../core/wasm.js";

/** A picture shows no more tensors than this, and counts the rest. */
export const MOST_TENSORS = 80;

/** Numbers things by their first appearance. */
export class Numbering {
  /** @type {Map<unknown, number>} */
  #numbers = new Map();
  /** @type {unknown[]} */
  #keys = [];
  #first;

  /** @param {number} first */
  constructor(first) {
    this.#first = first;
  }

  /** @param {unknown} key */
  of(key) {
    const number = this.#numbers.get(key) ?? this.#first + this.#keys.push(key) - 1;
    this.#numbers.set(key, number);
    return number;
  }

  /** @param {number} number */
  keyOf(number) {
    return this.#keys[number - this.#first];
  }

  /**
   * 0 for what has not appeared.
   * @param {unknown} key
   */
  ifKnown(key) {
    return this.#numbers.get(key) ?? 0;
  }
}

/**
 * The entries of a record or a Map of tensors.
 * @param {string} op
 * @param {unknown} tensors
 * @returns {Shown[]}
 */
export function shownOf(op, tensors) {
  if (!isPlainObject(tensors) && !(tensors instanceof Map)) {
    throw badArgument(op, "the tensors", "named, as in {x, t: x.T}", tensors);
  }
  return (tensors instanceof Map ? [...tensors] : Object.entries(tensors)).map(([name, tensor]) => {
    if (!isTensor(tensor)) throw badArgument(op, show(String(name)), "a tensor", tensor);
    return { name: String(name), tensor };
  });
}

/**
 * The live bytes of a tensor's storage. The heap may move, so they are looked up at each use.
 * @param {Tensor} tensor
 */
function liveBytes(tensor) {
  const { nbytes, device } = tensor.storage;
  if (device === "meta") return null;
  const start = core.storage_data(handleOf("draw", tensor)) >>> 0;
  return heap.u8.subarray(start, start + nbytes);
}

/**
 * A step in which nothing has happened. Its storages read the heap, and are good only as long as
 * their tensors are.
 * @param {string} op
 * @param {Shown[]} all
 * @param {Numbering} numbers of storages
 * @param {Numbering} hues of names
 * @returns {Step}
 */
export function snapshot(op, all, numbers = new Numbering(1), hues = new Numbering(0)) {
  const shown = all.slice(0, MOST_TENSORS);
  /** @type {Map<number, StorageState>} */
  const storages = new Map();
  const tensors = shown.map(({ name, tensor, role = "variable", byteStrides = false }) => {
    handleOf(op, tensor);
    const {
      shape,
      strides,
      offset,
      dtype,
      requiresGrad,
      gradFn,
      storage: { id, nbytes, version, device },
    } = tensor;
    const number = numbers.of(id);
    if (!storages.has(number)) {
      storages.set(number, {
        number,
        nbytes,
        version,
        meta: device === "meta",
        get bytes() {
          return liveBytes(tensor);
        },
      });
    }
    const hue = role === "result" ? null : hues.of(name);
    const contiguous = tensor.isContiguous();
    /** @type {TensorState} */
    const state = {
      name,
      role,
      hue,
      storage: number,
      dtype,
      shape,
      strides,
      offset,
      contiguous,
      requiresGrad,
      gradFn,
      byteStrides,
    };
    return state;
  });
  return {
    line: 0,
    text: "",
    tag: null,
    allocated: 0,
    liveBytes: 0,
    made: [],
    tensors,
    omitted: all.length - shown.length,
    storages: [...storages.values()],
    writes: [],
    seenBy: [],
    copies: [],
    rearrangement: null,
    refusal: null,
    failure: null,
  };
}
