// A program of the core, with the forms of its arguments and its result.
/** @import { Tensor } from "../index.js" */
/** @import { Form } from "../core/tree.js" */
import { synchronousResult } from "../core/arguments.js";
import { copyOut } from "../core/elements.js";
import { StridewiseError } from "../core/error.js";
import { handleOf, hooks, wrap } from "../core/handle.js";
import { withHandles } from "../core/marshal.js";
import { scope } from "../core/scope.js";
import { flatten, rebuild, sameList, tensorsFor } from "../core/tree.js";
import { check, core, heap, INTS, takeRecords, unwinding } from "../core/wasm.js";

export const TRACED = tensorsFor("trace");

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

export class Program {
  /**
   * @param {number} pointer
   * @param {Form} argumentForm
   * @param {Form} resultForm
   * @param {Tensor[]} captured
   */
  constructor(pointer, argumentForm, resultForm, captured) {
    this.pointer = pointer;
    this.argumentForm = argumentForm;
    this.resultForm = resultForm;
    this.captured = captured;
    this.mayMindAliasing = core.program_minds_aliasing(pointer, 0) !== 0;
    finalizer.register(this, pointer, this);
  }

  /** @param {Tensor[]} inputs */
  withCaptured(inputs) {
    return this.captured.length > 0 ? inputs.concat(this.captured) : inputs;
  }

  /**
   * @param {Form} form
   * @param {Tensor[]} inputs
   */
  matches(form, inputs) {
    if (!sameList(form, this.argumentForm)) return false;
    const tensors = this.withCaptured(inputs);
    return (
      withHandles("trace", tensors, (address) =>
        core.program_matches(this.pointer, address, tensors.length),
      ) !== 0
    );
  }

  /**
   * Whether these inputs alias in a way that the recording could not see, and would have shown.
   * @param {Tensor[]} inputs
   */
  mindsAliasing(inputs) {
    if (!this.mayMindAliasing) return false;
    return (
      withHandles("trace", this.withCaptured(inputs), (address) =>
        core.program_minds_aliasing(this.pointer, address),
      ) !== 0
    );
  }

  /**
   * A handle that comes back unchanged, or twice, is one object, as it was in the plain call.
   * @param {Tensor[]} inputs
   */
  run(inputs) {
    const tensors = this.withCaptured(inputs);
    withHandles("program", tensors, (address) =>
      check(core.program_run(this.pointer, address, tensors.length)),
    );
    const handles = takeRecords();
    /** @type {Tensor[]} */
    const outputs = [];
    for (const handle of handles) {
      const same =
        outputs[handles.indexOf(handle)] ??
        tensors.find((tensor) => !tensor.disposed && handleOf("program", tensor) === handle);
      if (same) core.release(handle);
      outputs.push(same ?? wrap(handle));
    }
    return rebuild(this.resultForm, outputs);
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
 * @param {Form} form
 * @param {Tensor[]} standIns
 */
function callOn(fn, form, standIns) {
  const args = /** @type {unknown[]} */ (rebuild(form, standIns));
  const result = flatten(synchronousResult("trace", fn(...args)), TRACED);
  const after = flatten(args, TRACED);
  if (sameList(after.form, form) && sameList(after.leaves, standIns)) return result;
  throw new StridewiseError(
    "ARGUMENT",
    "trace: the function changes an array or object that it was given, which a replay cannot repeat; return the new values instead",
  );
}

/**
 * @param {(...args: unknown[]) => unknown} fn
 * @param {Form} form
 * @param {Tensor[]} inputs
 * @param {boolean} functional
 */
function recordInScope(fn, form, inputs, functional) {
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
      const result = callOn(fn, form, takeRecords().map(wrap));
      const pointer = withHandles("trace", result.leaves, (address) => {
        open = false;
        return check(core.trace_end(address, result.leaves.length));
      });
      const captured = [];
      for (let handle = core.program_captured(pointer, 0); handle; ) {
        captured.push(/** @type {Tensor} */ (captures.get(handle)));
        handle = core.program_captured(pointer, captured.length);
      }
      return new Program(pointer, form, result.form, captured);
    } finally {
      hooks.captures = outerCaptures;
      if (open) core.trace_cancel();
    }
  });
}

export const record = unwinding(recordInScope);
