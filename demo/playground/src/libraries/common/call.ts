// The one wrapper around calls into the core. It charges the work, owns each result, frees the
// temporaries, and raises the core's errors as Python's.

import { Halt, type PyError } from "../../python/errors.ts";
import { limits, overLimit } from "../../python/limits.ts";
import { Tuple, type Value } from "../../python/values.ts";
import { arranged } from "../formulas/layout.ts";
import * as sw from "./core.ts";
import type { Kind } from "./dtypes.ts";
import { notes } from "./notes.ts";
import { session } from "./session.ts";
import type { LibraryName, PyTensor } from "./tensor.ts";

/** How a call's results stand to its arguments. */
export type Effect =
  /** They are given as they are: views, questions, and calls that copy only when they must. */
  | "plain"
  /** Each has a row-major storage of its own. */
  | "computes"
  /** Each has a storage of its own, in the dim order that the call gave it. */
  | "maps"
  /** The call changes its first argument. */
  | "writes";

/** What a call may give. A handle becomes a tensor, an array a list, and undefined None. */
export type Result = Value | sw.Tensor | undefined | Result[];

/** Where the libraries differ in how any call is made. */
export interface Library {
  name: LibraryName;
  /** Other spellings of keywords. */
  aliases: Record<string, string>;
  /** The other library's keywords, each with this one's word for it. */
  foreignKeywords: Record<string, string>;
  defaultDType(kind: Kind): sw.DType;
  /** Each gives undefined for a value that the library does not take as one. */
  readTensor(value: Value): sw.Tensor | undefined;
  readDType(value: Value): sw.DType | undefined;
  /** The Python value of a result. */
  present(handle: sw.Tensor): Value;
  /** Writes a result to the argument `out`, and gives what the call returns. */
  writeOut(out: Value, result: Result): Value;
  /** What a call that writes returns. */
  afterWrite(target: PyTensor): Value;
  /** Sees each call that succeeded. */
  finish?(call: Call): void;
  translate(error: sw.StridewiseError, call: Call): PyError;
  dimError(dim: number, rank: number): PyError;
}

export class Call {
  readonly inputs: PyTensor[] = [];
  readonly results: PyTensor[] = [];
  readonly written: PyTensor[] = [];
  /** Whether it ran a script's function, which must not be run twice. */
  calledBack = false;
  /** Whether its name is that of the last of several ops that the real library would record. */
  isRenamed = false;

  constructor(
    readonly library: Library,
    /** A body may rename it after the op that the real library would record. */
    public name: string,
    readonly effect: Effect,
    /** Whether this is a second try, without values. */
    readonly onMeta: boolean,
  ) {}

  get lacksValues(): boolean {
    return this.onMeta || this.inputs.some((input) => input.standsIn);
  }
}

/** The call that is running. */
export let current: Call;

/** Thrown inside a call to have it tried again without values. */
class TooLarge {
  constructor(readonly limit: Halt) {}
}

/** Work below this is never worth giving up the values for. */
const SMALL_WORK = 100_000;

const outOfMemory = () =>
  overLimit(limits.tensorBytes / 2 ** 20, "MiB of tensors", "Use smaller tensors.");

/** Charges for work before it is done. */
export function spend(elements: number): void {
  if (current.lacksValues || session.afford(elements)) return;
  const limit = overLimit(limits.elements, "tensor elements of work", "Use smaller tensors.");
  throw elements < SMALL_WORK ? limit : new TooLarge(limit);
}

/** Charges for products, which cost far less in registers than a pass over memory does. */
export function spendProducts(count: number, operand: sw.Tensor): void {
  if (operand.device !== "meta") spend(count / 8);
}

/** The handle that a call works on for one of its arguments. */
export function handleOf(tensor: PyTensor): sw.Tensor {
  const { handle } = tensor;
  current.inputs.push(tensor);
  if (handle.device === "meta") return handle;
  if (current.effect !== "plain") spend(handle.numel);
  return current.onMeta && current.effect !== "writes" ? handle.to("meta") : handle;
}

/** The device on which a call makes a tensor from nothing, if that is not the usual one. */
export const device = (): "meta" | undefined => (current.lacksValues ? "meta" : undefined);

/** The Python object of a handle. A new one on an argument's storage is a view of that argument. */
export function own(handle: sw.Tensor): PyTensor {
  const owner = session.ownerOf(handle);
  if (owner) return owner;
  if (session.tracing) return session.adopt(handle, current.library.name);
  const shares = (other: PyTensor) => other.handle.sharesStorage(handle);
  const source = current.inputs.find(shares) ?? current.results.find(shares);
  if (!source && handle.device !== "meta") {
    session.countMade(handle.numel);
    spend(handle.numel);
  }
  const tensor = session.adopt(handle, current.library.name);
  if (source) tensor.becomeViewOf(source);
  tensor.standsIn = handle.device === "meta" && current.lacksValues;
  current.results.push(tensor);
  return tensor;
}

/** A formula may end in a view, or give back its input; the real library gives a new tensor. */
function standingAlone(result: sw.Tensor): sw.Tensor {
  const handle = current.effect === "computes" ? arranged(result) : result;
  const alone =
    handle.offset === 0 &&
    handle.storage.nbytes === handle.nbytes &&
    !current.inputs.some((input) => input.handle.sharesStorage(handle));
  return alone ? handle : handle.clone();
}

export function toValue(result: Result): Value {
  if (Array.isArray(result)) return result.map(toValue);
  if (!(result instanceof sw.Tensor)) return result ?? null;
  const fresh = !session.tracing && (current.effect === "computes" || current.effect === "maps");
  return fresh ? current.library.present(standingAlone(result)) : own(result);
}

export const tuple = (results: readonly Result[]) => new Tuple(results.map(toValue));

function attempt(call: Call, body: () => Result): Value {
  const outer = current;
  const bytesBefore = session.liveBytes;
  current = call;
  try {
    let value: Value = null;
    const run = () => {
      value = toValue(body());
      call.library.finish?.(call);
    };
    const recording = session.gradEnabled ? run : () => sw.noGrad(run);
    // A trace owns its stand-ins, and frees them when it ends.
    if (session.tracing) recording();
    else sw.scope(recording);
    if (session.liveBytes > Math.max(limits.tensorBytes, bytesBefore)) {
      throw new TooLarge(outOfMemory());
    }
    return value;
  } catch (error) {
    if (!(error instanceof sw.StridewiseError)) throw error;
    if (error.code === "OUT_OF_MEMORY") throw new TooLarge(outOfMemory());
    if (error.code === "NO_DATA" && call.lacksValues) {
      const reason = "were too large for the playground to compute. Use smaller tensors.";
      throw new Halt("Limit", `This line needs values that ${reason}`);
    }
    throw call.library.translate(error, call);
  } finally {
    current = outer;
  }
}

/** Runs `body` as one call of a library. One that is too large goes on with meta tensors. */
export function perform(library: Library, name: string, effect: Effect, body: () => Result): Value {
  if (current) current.calledBack = true;
  const first = new Call(library, name, effect, false);
  try {
    return attempt(first, body);
  } catch (error) {
    if (!(error instanceof TooLarge)) throw error;
    if (first.calledBack || first.written.length > 0) throw error.limit;
    for (const result of first.results) session.release(result);
    session.note(notes.shapesOnly);
  }
  try {
    return attempt(new Call(library, name, effect, true), body);
  } catch (error) {
    // A formula may need a large tensor of its own, values and all.
    throw error instanceof TooLarge ? error.limit : error;
  }
}

/** Runs `read` as a call, for an answer that is no Python value. */
export function ask<Answer>(library: Library, read: () => Answer): Answer {
  let answer!: Answer;
  perform(library, "", "plain", () => {
    answer = read();
    return null;
  });
  return answer;
}
