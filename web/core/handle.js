// The Tensor class, which holds one reference to a handle of the core, and who frees that.
/** @import { Tensor as PublicTensor } from "../index.js" */
import { badArgument, StridewiseError } from "./error.js";
import { reportPressure } from "./pressure.js";
import { check, core } from "./wasm.js";

// As a constant, this lets the engine inline the way into wasm.
const { release } = core;

/** @type {typeof Symbol.dispose} */
export const DISPOSE = Symbol.dispose ?? Symbol.for("Symbol.dispose");

/**
 * Hooks that are off unless a feature needs them.
 * `captures`: while a trace records, the tensors that stand-ins replaced, by handle.
 * `onCreate`: the leak finder's.
 * @type {{captures: Map<number, PublicTensor> | null, onCreate: ((t: PublicTensor) => void) | null}}
 */
export const hooks = { captures: null, onCreate: null };

/** @type {FinalizationRegistry<number>} */
const finalizer = new FinalizationRegistry((handle) => release(handle));

/** The tensors that one scope owns. */
export class Owner {
  /** @type {Tensor[]} */
  tensors = [];
  tidyAt = 1024;

  /** @param {Tensor} tensor */
  add(tensor) {
    if (this.tensors.push(tensor) >= this.tidyAt) this.tidy();
  }

  /** Keeps a long loop that disposes as it goes from growing the list. */
  tidy() {
    this.tensors = this.tensors.filter((tensor) => !tensor.disposed);
    this.tidyAt = 1024 + 2 * this.tensors.length;
  }
}

// A finalizer costs more than a view does, and most tensors are disposed at once. So those outside
// any scope wait here, and only the ones that outlive the current task get a finalizer.
class Nursery extends Owner {
  scheduled = false;

  /**
   * @override
   * @param {Tensor} tensor
   */
  add(tensor) {
    super.add(tensor);
    if (this.scheduled) return;
    this.scheduled = true;
    Promise.resolve().then(() => {
      this.scheduled = false;
      this.tidy();
      reportPressure();
    });
  }

  /** @override */
  tidy() {
    for (const tensor of this.tensors) watch(tensor);
    this.tensors = [];
  }
}

export const nursery = new Nursery();
/** Who gets each new tensor. */
export const current = { owner: /** @type {Owner} */ (nursery) };

const CREATING = Symbol();

/** @type {(value: unknown) => number} its handle; 0 if it is disposed, and -1 if it is no tensor */
export let peek;
/** @type {(tensor: Tensor) => void} */
let watch;

export class Tensor {
  #handle;
  #watched = false;

  /**
   * @param {symbol} key
   * @param {number} handle
   */
  constructor(key, handle) {
    if (key !== CREATING) {
      throw new StridewiseError(
        "ARGUMENT",
        "Tensor: it has no public constructor; use tensor(data)",
      );
    }
    this.#handle = handle;
  }

  // Frameworks such as Vue wrap only objects without a tag in a proxy, which would hide the handle.
  get [Symbol.toStringTag]() {
    return "Tensor";
  }

  get disposed() {
    return peek(this) === 0;
  }

  dispose() {
    const handle = peek(this);
    if (handle === -1) throw unusable("dispose", this);
    if (handle === 0) return;
    this.#handle = 0;
    if (this.#watched) finalizer.unregister(this);
    const { tensors } = current.owner;
    if (tensors.length > 0 && tensors[tensors.length - 1] === this) tensors.pop();
    release(handle);
  }

  [DISPOSE]() {
    this.dispose();
  }

  static {
    peek = (value) =>
      typeof value === "object" && value !== null && #handle in value ? value.#handle : -1;
    watch = (tensor) => {
      if (tensor.#handle === 0 || tensor.#watched) return;
      tensor.#watched = true;
      finalizer.register(tensor, tensor.#handle, tensor);
    };
  }
}

/**
 * @param {unknown} value
 * @returns {value is PublicTensor}
 */
export function isTensor(value) {
  return peek(value) !== -1;
}

/**
 * A new Tensor, which takes over one reference to `handle`.
 * @param {number} handle
 */
export function wrap(handle) {
  const tensor = new Tensor(CREATING, handle);
  current.owner.add(tensor);
  const wrapped = /** @type {PublicTensor} */ (/** @type {unknown} */ (tensor));
  hooks.onCreate?.(wrapped);
  return wrapped;
}

/**
 * The handle to give the core for a tensor: while a trace records, that of its stand-in.
 * @param {string} op
 * @param {unknown} tensor
 */
export function handleOf(op, tensor) {
  const handle = peek(tensor);
  if (handle === 0 || handle === -1) throw unusable(op, tensor);
  if (hooks.captures === null) return handle;
  const standIn = check(core.stand_in(handle));
  if (standIn !== handle) hooks.captures.set(handle, /** @type {PublicTensor} */ (tensor));
  return standIn;
}

/**
 * @param {string} op
 * @param {unknown} value
 */
function unusable(op, value) {
  if (value instanceof Tensor && !isTensor(value)) {
    return new StridewiseError(
      "ARGUMENT",
      `${op}: this is a proxy or a copy of a tensor; pass the tensor itself`,
    );
  }
  if (!isTensor(value)) return badArgument(op, "the argument", "a tensor", value);
  return new StridewiseError(
    "DISPOSED",
    `${op}: the tensor has been disposed; to use one after its scope(), return it or keep() it`,
  );
}

/**
 * Adds methods and accessors to Tensor, as a class body would.
 * @template Methods
 * @param {Methods & ThisType<PublicTensor>} methods
 */
export function defineMethods(methods) {
  const descriptors = Object.getOwnPropertyDescriptors(methods);
  for (const key of Reflect.ownKeys(descriptors)) {
    const descriptor = Reflect.get(descriptors, key);
    descriptor.enumerable = false;
    Object.defineProperty(Tensor.prototype, key, descriptor);
  }
}
