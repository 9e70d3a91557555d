// What the two libraries share in turning the core's errors into Python's.

import type { StridewiseError, Tensor } from "stridewise";
import { type PyError, runtimeError, unsupported, valueError } from "../../python/errors.ts";
import { repr } from "../../python/format.ts";
import { current } from "./call.ts";
import { notes } from "./notes.ts";
import { session } from "./session.ts";

/** The core's message, with its names and options in Python's spelling. */
export function inPython({ message }: StridewiseError): string {
  const isNumpy = current?.library.name === "numpy";
  return message
    .replace(/^run: /, "backward: ")
    .replace(/^explainView: /, "reshape: ")
    .replace(/, storage \d+/, "")
    .replace(/\{dtype: "(\w+)"\}/g, `dtype=${isNumpy ? "np" : "torch"}.$1`)
    .replace(/\bto\("(\w+\d)"\)/g, isNumpy ? "astype(np.$1)" : "to(torch.$1)")
    .replaceAll("noGrad()", "torch.no_grad()")
    .replace(/\{(\w+): true\}/g, "$1=True")
    .replace(/\b[a-z]+[A-Z]\w*/g, (name) => name.replace(/[A-Z]/g, "_$&").toLowerCase());
}

/** The shapes that a message of the core names. */
export const shapesIn = (message: string) =>
  [...message.matchAll(/\[([-\d, ]*)\]/g)].map(([, sizes]) => JSON.parse(`[${sizes}]`) as number[]);

/** Marks an error whose text is not the real library's, which matters once a script reads it. */
export function reworded(error: PyError): PyError {
  error.onRead = () => session.note(notes.wording);
  return error;
}

/** The refusal for an op that the core does not have for a dtype, if that is the error. */
export function lackedDType({ code, message }: StridewiseError, name: string) {
  const dtype = code === "DTYPE" && message.match(/(\w+) is not supported/)?.[1];
  return dtype ? { dtype, refusal: unsupported(`${name}() on ${dtype}`) } : undefined;
}

/** Gives `value` if it is one of the `known`. Of the others, the real library takes the `lacked`. */
export function choice<const Known extends string>(
  what: string,
  value: string,
  known: readonly Known[],
  lacked: readonly string[] = [],
): Known {
  const found = known.find((each) => each === value);
  if (found !== undefined) return found;
  if (lacked.includes(value)) throw unsupported(`${what}=${repr(value)}`);
  const all = [...known, ...lacked].map((each) => repr(each)).join(", ");
  throw valueError(`${what} must be one of ${all}, not ${repr(value)}`);
}

/** Raises what the running call's library raises for an argument of the right type that is of no use. */
export function rejectIf(condition: unknown, text: string): void {
  if (!condition) return;
  throw reworded(current.library.name === "numpy" ? valueError(text) : runtimeError(text));
}

/** The same, if `places` holds anywhere. A tensor without values passes. */
export const rejectWhere = (places: Tensor, text: string) =>
  rejectIf(places.device !== "meta" && !session.tracing && places.any().item(), text);

/** Refuses an argument whose value the playground lacks. */
export function refuseIf(condition: unknown, what: string): void {
  if (condition) throw unsupported(what);
}
