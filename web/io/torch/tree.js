// The value that was saved, in JavaScript's types, with all its tensors read.
/** @import { Tensor } from "../../index.js" */
/** @import { LiveStorages } from "../incoming.js" */
/** @import { Interpreter } from "./interpreter.js" */
/** @import { Compound } from "./saved.js" */
import { toTensor } from "../incoming.js";
import { Global, Instance, nameOf } from "../pickle/values.js";
import { openSaved } from "./incoming.js";
import { checkNesting } from "./members.js";
import { SavedTensor } from "./saved.js";

class Builder {
  /** What each object has become, so that shared and cyclic ones stay so. @type {Map<object, unknown>} */
  built = new Map();
  /** @type {Map<unknown, LiveStorages>} */
  storages = new Map();
  /** @type {Tensor[]} */
  tensors = [];

  /**
   * @param {Interpreter} reader
   * @param {boolean} bigints
   */
  constructor(reader, bigints) {
    this.reader = reader;
    this.bigints = bigints;
  }

  /** @param {SavedTensor} saved */
  tensor(saved) {
    const shared = this.storages.get(saved.storage) ?? new Map();
    this.storages.set(saved.storage, shared);
    const incoming = openSaved(this.reader.op, saved, { shared });
    if (!incoming.info.dtype && !incoming.widens) {
      return {
        class: "torch.Tensor",
        args: [saved.fileDtype, incoming.info.shape],
        state: undefined,
      };
    }
    const tensor = toTensor(incoming, incoming.info.dtype ?? "float32");
    this.tensors.push(tensor);
    return saved.requiresGrad && /float|complex/.test(tensor.dtype)
      ? tensor.requiresGrad_()
      : tensor;
  }

  /**
   * Makes `value`'s counterpart known before its children are built, since they may point to it.
   * @template T
   * @param {object} value
   * @param {T} counterpart
   */
  begin(value, counterpart) {
    this.built.set(value, counterpart);
    return counterpart;
  }

  /**
   * @param {unknown} raw
   * @param {number} depth
   * @returns {unknown}
   */
  build(raw, depth) {
    const value = this.reader.meaningOf(raw);
    if (typeof value === "bigint") {
      return this.bigints || !Number.isSafeInteger(Number(value)) ? value : Number(value);
    }
    if (typeof value !== "object" || value === null) return value;
    if (this.built.has(value)) return this.built.get(value);
    checkNesting(this.reader.op, depth);
    if (value instanceof SavedTensor) return this.begin(value, this.tensor(value));
    if (value instanceof Global) return this.begin(value, { global: value.name });
    if (value instanceof Uint8Array) return this.begin(value, value.slice());
    if (value instanceof Map) {
      const dict = this.begin(value, new Map());
      for (const [key, item] of value)
        dict.set(this.build(key, depth + 1), this.build(item, depth + 1));
      return dict;
    }
    if (Array.isArray(value)) {
      const list = this.begin(value, /** @type {unknown[]} */ ([]));
      for (const item of value) list.push(this.build(item, depth + 1));
      return Object.isFrozen(value) ? Object.freeze(list) : list;
    }
    const [name, args, state] =
      value instanceof Instance
        ? [nameOf(value.callee), value.args, value.state]
        : compoundFields(/** @type {Compound} */ (value));
    const record = this.begin(value, { class: name });
    return Object.assign(record, {
      args: this.build(args, depth + 1),
      state: this.build(state, depth + 1),
    });
  }
}

/** @param {Compound} compound */
const compoundFields = ({ kind, shape, parts }) => ["torch.Tensor", [kind, shape], parts];

/**
 * Its tensors share storages with each other, and with no others.
 * @param {Interpreter} reader
 * @param {unknown} root
 * @param {boolean} bigints whether every integer is a bigint
 */
export function buildTree(reader, root, bigints) {
  const builder = new Builder(reader, bigints);
  try {
    return builder.build(root, 0);
  } catch (error) {
    for (const tensor of builder.tensors) tensor.dispose();
    throw error;
  }
}
