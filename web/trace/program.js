// A program of the core, with the forms of its arguments and its result.
/** @import { Tensor } from "../index.js" */
/** @import { Form } from "../core/tree.js" */
import { synchronousResult } from "../core/arguments.js";
import { copyOut } from "../core/elements.js";
import { StridewiseError } from "../core/error.js";
import { handleOf, hooks, wrap } from "../core/handle.js";
import { withBytes, withHandles } from "../core/marshal.js";
import { reportPressure } from "../core/pressure.js";
import { scope } from "../core/scope.js";
import { flatten, rebuild, sameList, tensorsFor } from "../core/tree.js";
import { check, core, heap, INTS, takeRecords, unwinding } from "../core/wasm.js";

export const TRACED = tensorsFor("trace");

/**
 * One call of a traced function, taken apart.
 * @typedef {object} Call
 * @property {object | undefined} receiver its `this`
 * @property {Form} form
 * @property {Tensor[]} inputs
 * @property {number[] | null} repeats for each input, the first position that has the same object
 */

/** @type {FinalizationRegistry<number>} */
const finalizer = new FinalizationRegistry((pointer) => core.program_release(pointer));

/**
 * Copies out the bytes that a call gave.
 * @param {string} op
 * @param {number} answer
 * @param {boolean} owned whether to free them
 */
export function bytesFrom(op, answer, owned = true) {
  check(answer);
  try {
    return copyOut(op, answer >>> 0, heap.f64[INTS]);
  } finally {
    if (owned) core.free_block(answer);
  }
}

/**
 * Takes over a reference to each handle, and makes objects only for those that have none yet.
 * @param {number[]} handles
 * @param {Tensor[]} given
 */
function outputsFor(handles, given) {
  /** @type {Map<number, Tensor>} */
  const objects = new Map();
  for (const tensor of given)
    if (!tensor.disposed) objects.set(handleOf("program", tensor), tensor);
  return handles.map((handle) => {
    const same = objects.get(handle);
    if (same) core.release(handle);
    else objects.set(handle, wrap(handle));
    return objects.get(handle);
  });
}

export class Program {
  /**
   * @param {number} pointer
   * @param {Form} argumentForm
   * @param {Form} resultForm
   * @param {Tensor[]} captured
   * @param {Call["repeats"]} repeats of the call that it was recorded for
   */
  constructor(pointer, argumentForm, resultForm, captured, repeats = null) {
    this.pointer = pointer;
    this.argumentForm = argumentForm;
    this.resultForm = resultForm;
    this.captured = captured;
    this.capturedSet = new Set(captured);
    this.repeats = repeats;
    this.mayMindAliasing = core.program_minds_aliasing(pointer) !== 0;
    finalizer.register(this, pointer, this);
    // Its constants are on the heap, and no scope owns them.
    Promise.resolve().then(reportPressure);
  }

  /** @param {Tensor[]} inputs */
  withCaptured(inputs) {
    return this.captured.length > 0 ? inputs.concat(this.captured) : inputs;
  }

  /** @param {Call} call */
  matches({ form, inputs }) {
    if (!sameList(form, this.argumentForm)) return false;
    const tensors = this.withCaptured(inputs);
    return (
      withHandles("trace", tensors, (address) =>
        core.program_matches(this.pointer, address, tensors.length),
      ) !== 0
    );
  }

  /**
   * Whether this program does what `other` does, on the inputs that `other` was recorded for.
   * @param {Program} other
   */
  agreesWith(other) {
    if (!sameList(this.resultForm, other.resultForm)) return false;
    /** @param {number} repeats */
    const agrees = (repeats) => core.program_agrees(this.pointer, other.pointer, repeats) !== 0;
    if (!other.repeats) return agrees(0);
    return withBytes("trace", new Uint8Array(Int32Array.from(other.repeats).buffer), agrees);
  }

  /**
   * Whether these inputs alias in a way that the recording could not see, and would have shown.
   * @param {Tensor[]} inputs
   */
  mindsAliasing(inputs) {
    if (this.captured.length > 0 && inputs.some((input) => this.capturedSet.has(input)))
      return true;
    if (!this.mayMindAliasing) return false;
    return (
      withHandles("trace", this.withCaptured(inputs), (address) =>
        check(core.program_finds_aliases(this.pointer, address)),
      ) !== 0
    );
  }

  /**
   * A handle that comes back unchanged, or twice, is one object, as it was in the plain call.
   * @param {Tensor[]} inputs
   */
  run(inputs) {
    const tensors = this.withCaptured(inputs);
    const shared = withHandles("program", tensors, (address) =>
      check(core.program_run(this.pointer, address, tensors.length)),
    );
    const handles = takeRecords();
    return rebuild(this.resultForm, shared ? outputsFor(handles, tensors) : handles.map(wrap));
  }

  toString() {
    return new TextDecoder().decode(bytesFrom("toString", core.program_describe(this.pointer)));
  }

  dispose() {
    if (finalizer.unregister(this)) core.program_release(this.pointer);
    this.pointer = 0;
  }
}

/**
 * Calls `fn` on stand-ins, and gives its result taken apart.
 * @param {(...args: unknown[]) => unknown} fn
 * @param {Call} call
 * @param {Tensor[]} apart a stand-in for each input
 */
function callOn(fn, { receiver, form, repeats }, apart) {
  const standIns = repeats ? repeats.map((first) => apart[first]) : apart;
  const args = /** @type {unknown[]} */ (rebuild(form, standIns));
  const result = flatten(synchronousResult("trace", fn.apply(receiver, args)), TRACED);
  const after = flatten(args, TRACED);
  if (sameList(after.form, form) && sameList(after.leaves, standIns)) return result;
  throw new StridewiseError(
    "ARGUMENT",
    "trace: the function changes an array or object that it was given, which a replay cannot repeat; return the new values instead",
  );
}

/**
 * @param {(...args: unknown[]) => unknown} fn
 * @param {Call} call
 * @param {boolean} functional
 */
function recordInScope(fn, call, functional) {
  const { form, inputs, repeats } = call;
  return scope(() => {
    withHandles("trace", inputs, (address) =>
      check(core.trace_begin(address, inputs.length, functional)),
    );
    const outerCaptures = hooks.captures;
    /** @type {Map<number, Tensor>} */
    const captures = new Map();
    hooks.captures = captures;
    let open = true;
    try {
      const result = callOn(fn, call, takeRecords().map(wrap));
      const pointer = withHandles("trace", result.leaves, (address) => {
        open = false;
        return check(core.trace_end(address, result.leaves.length));
      });
      const captured = [];
      for (let handle = core.program_captured(pointer, 0); handle; ) {
        captured.push(/** @type {Tensor} */ (captures.get(handle)));
        handle = core.program_captured(pointer, captured.length);
      }
      return new Program(pointer, form, result.form, captured, repeats);
    } finally {
      hooks.captures = outerCaptures;
      if (open) core.trace_cancel();
    }
  });
}

export const record = unwinding(recordInScope);
