// The wasm instance, its memory, and the way that results and failures come back from it.
/** @import { Device, DType, ErrorCode, SavedTensor } from "../index.js" */
import { base64 } from "../core.generated.js";
import { StridewiseError } from "./error.js";

/** @typedef {(...args: (number | boolean)[]) => number} CoreFunction */

/** What an export returns when it fails. */
const FAILED = 1;

/** The smallest module that uses a SIMD type: one function type with a v128 result. */
const SIMD_PROBE = [0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123];

/**
 * The core's calls into JavaScript. The modules that own them fill them in. None may throw, since
 * an exception would skip the cleanup in the C frames.
 * @type {Record<string, (...args: number[]) => unknown>}
 */
export const host = {
  memory_grew: viewMemory,
  emit: (json) => records.push(JSON.parse(stringAt(json))),
  emit_tensor: (handle) => records.push(handle),
};

function decodeCore() {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

/** @param {string} name */
function importOf(name) {
  return (/** @type {number[]} */ ...args) => {
    const outer = stackStart;
    stackStart = stackPointer.value;
    try {
      return host[name](...args);
    } finally {
      stackStart = outer;
    }
  };
}

function instantiate() {
  if (typeof WebAssembly !== "object" || !WebAssembly.validate(new Uint8Array(SIMD_PROBE))) {
    throw new Error(
      "stridewise needs WebAssembly with SIMD, which this engine lacks or has turned off; " +
        "use Node 20, Chrome 115, Firefox 102, Safari 16.4 or later",
    );
  }
  const module = new WebAssembly.Module(decodeCore());
  const imports = WebAssembly.Module.imports(module).map(({ name }) => [name, importOf(name)]);
  return new WebAssembly.Instance(module, { host: Object.fromEntries(imports) }).exports;
}

const exported = instantiate();
export const memory = /** @type {WebAssembly.Memory} */ (exported.memory);
const stackPointer = /** @type {WebAssembly.Global} */ (exported.__stack_pointer);

/** Views of the whole memory. Any call into the core may replace them. */
export const heap = viewsOf(memory.buffer);

/** @param {ArrayBuffer} buffer */
function viewsOf(buffer) {
  return {
    u8: new Uint8Array(buffer),
    i32: new Int32Array(buffer),
    f64: new Float64Array(buffer),
    i64: new BigInt64Array(buffer),
  };
}

function viewMemory() {
  Object.assign(heap, viewsOf(memory.buffer));
}

const decoder = new TextDecoder();

/** @param {number} pointer to UTF-8 that ends in NUL */
export function stringAt(pointer) {
  const start = pointer >>> 0;
  return decoder.decode(heap.u8.subarray(start, heap.u8.indexOf(0, start)));
}

/** @type {unknown[]} */
let records = [];

/**
 * Takes what the latest call emitted.
 * @template [T=number]
 * @returns {T[]}
 */
export function takeRecords() {
  const taken = records;
  records = [];
  return /** @type {T[]} */ (taken);
}

/** Where the C stack starts for a call made now: below the frames of any call in progress. */
let stackStart = stackPointer.value;

const unguarded = /** @type {Record<string, CoreFunction>} */ (exported);
unguarded._initialize();
unguarded.describe_modes();
/** The indices in `heap.i32` of the words that src/wasm/modes.c lists. */
const [NO_GRAD, RECORDER, RECORDING, REGION, FACTORY, LOCKS, OBSERVED] = /** @type {number[][]} */ (
  takeRecords()
)[0].map((address) => address / 4);

/**
 * The same function, but a throw leaves the core's modes and stack as they were at the call.
 *
 * The engine can throw a stack overflow at any call, in the middle of the core or of a `finally`.
 * So this calls nothing to recover, as there may be no room left for that. It passes on five
 * arguments, the most that any export takes, since spreading a list would slow every small op.
 * @template {(...args: never[]) => unknown} Fn
 * @param {Fn} fn
 * @returns {Fn}
 */
export function unwinding(fn) {
  if (fn.length > 5) throw new Error(`${fn.name} takes more arguments than unwinding passes on`);
  /** @type {(...args: never[]) => unknown} */
  const guarded = (a, b, c, d, e) => {
    const before = heap.i32;
    const noGrad = before[NO_GRAD];
    const recorder = before[RECORDER];
    const recording = before[RECORDING];
    const region = before[REGION];
    const factory = before[FACTORY];
    const locks = before[LOCKS];
    const observed = before[OBSERVED];
    try {
      return fn(a, b, c, d, e);
    } catch (error) {
      const after = heap.i32;
      after[NO_GRAD] = noGrad;
      after[RECORDER] = recorder;
      after[RECORDING] = recording;
      after[REGION] = region;
      after[FACTORY] = factory;
      after[LOCKS] = locks;
      after[OBSERVED] = observed;
      records.length = 0;
      deferred = null;
      stackPointer.value = stackStart;
      throw error;
    }
  };
  return /** @type {Fn} */ (guarded);
}

/** The exports of the core. @type {Readonly<Record<string, CoreFunction>>} */
export const core = Object.fromEntries(
  Object.entries(unguarded)
    .filter(([, value]) => typeof value === "function")
    .map(([name, fn]) => [name, unwinding(fn)]),
);

/** @returns {SavedTensor[]} */
export function takeSavedTensors() {
  const parts = /** @type {(SavedTensor & {op: number, modifiedBy: number})[]} */ (takeRecords());
  return parts.flatMap((part, i) => {
    if (i % 2 === 1) return [];
    const { op, modifiedBy } = /** @type {{op: number, modifiedBy: number}} */ (part);
    const names = { op: stringAt(op), modifiedBy: modifiedBy ? stringAt(modifiedBy) : null };
    return [Object.assign({}, part, parts[i + 1], names)];
  });
}

/** @type {{error: unknown} | null} */
let deferred = null;

/**
 * Has the call in progress throw `error` once the core has unwound.
 * @param {unknown} error
 */
export function throwAfterCall(error) {
  deferred = { error };
}

/**
 * The error for the latest failure.
 * @param {string} [op] the name to put in front, in place of the core's
 */
export function lastError(op) {
  const code = /** @type {ErrorCode} */ (stringAt(core.last_status()));
  const message = stringAt(core.last_error());
  const error = new StridewiseError(code, op ? `${op}: ${message.replace(/^\w+: /, "")}` : message);
  if (code !== "VERSION") return error;
  core.describe_conflict();
  const [{ op: savedBy, modifiedBy, savedVersion, currentVersion, storageId, nodeId }] =
    takeSavedTensors();
  if (modifiedBy === null) return Object.assign(error, { savedBy });
  return Object.assign(error, {
    savedBy,
    modifiedBy,
    savedVersion,
    currentVersion,
    storageId,
    nodeId,
  });
}

/**
 * Passes on the answer of an export that can fail, or throws.
 * @param {number} answer
 * @param {string} [op] as for `lastError`
 */
export function check(answer, op) {
  if (answer !== FAILED) return answer;
  const thrown = deferred;
  deferred = null;
  throw thrown ? thrown.error : lastError(op);
}

/**
 * Runs `fn` with the address of a temporary block of the heap.
 * @template T
 * @param {string} op
 * @param {number} nbytes
 * @param {(address: number) => T} fn
 */
export function withBlock(op, nbytes, fn) {
  const block = check(core.take_block(nbytes), op);
  try {
    return fn(block >>> 0);
  } finally {
    core.free_block(block);
  }
}

core.describe_core();
/** @typedef {{dtype?: DType, size: number, device?: Device}} Row */
const [layout, kinds, ...rows] =
  /** @type {[Record<string, number>, Record<string, number>, ...Row[]]} */ (takeRecords());

/** Where arguments go, in bytes, and how many fit. */
export const scratch = layout;
/** The index in `heap.f64` of the first scratch integer. */
export const INTS = scratch.ints / 8;
/** How the core tags an operand. */
export const operandKinds = kinds;

/** By the core's numbers for them. */
export const dtypes = rows.flatMap(({ dtype }) => dtype ?? []);
export const devices = rows.flatMap(({ device }) => device ?? []);
export const itemSizes = /** @type {Readonly<Record<DType, number>>} */ (
  Object.freeze(Object.fromEntries(dtypes.map((dtype, i) => [dtype, rows[i].size])))
);
