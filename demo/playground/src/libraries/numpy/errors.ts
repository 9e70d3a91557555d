// The core's errors as NumPy raises them, in its own words where they are common.
import type { StridewiseError } from "stridewise";
import { PyError } from "../../python/errors.ts";
import { errorOf, exceptionClass } from "../../python/exceptions.ts";
import type { Call } from "../common/call.ts";
import { inPython, lackedDType, reworded, shapesIn } from "../common/errors.ts";
import { shapeText } from "../formulas/layout.ts";

export const AXIS_ERROR = exceptionClass("numpy.exceptions.AxisError", "ValueError", "IndexError");

export const LINALG_ERROR = exceptionClass("numpy.linalg.LinAlgError", "ValueError");

export const linAlgError = (message: string) => errorOf(LINALG_ERROR, message);

export const dimError = (dim: number, rank: number) =>
  errorOf(AXIS_ERROR, `axis ${dim} is out of bounds for array of dimension ${rank}`);

/** A shape as NumPy's messages write it. */
export const tight = (shape: readonly number[]) => shapeText(shape, ",");

/** NumPy leaves out a leading -1, and writes any other as "newaxis". */
const wantedShape = (shape: number[]) =>
  shape[0] === -1 ? `(${shape.slice(1).join()})` : tight(shape).replace("-1", "newaxis");

/** What NumPy says where the core's message matches. */
const WORDINGS: [RegExp, (found: string[], shapes: number[][]) => string][] = [
  [
    /cannot hold the (\d+) elements/,
    ([, count], [shape]) =>
      `cannot reshape array of size ${count} into shape ${wantedShape(shape)}`,
  ],
  [/only one may be -1/, () => "can only specify one unknown dimension"],
  [/^permute: .* twice/, () => "repeated axis in transpose"],
  [
    /the mask has shape .* from dim (\d+) on/,
    ([, dim], [mask, sizes]) => {
      const at = mask.findIndex((size, each) => size !== sizes[each]);
      return `boolean index did not match indexed array along axis ${+dim + at}; size of axis is ${sizes[at]} but size of corresponding boolean axis is ${mask[at]}`;
    },
  ],
  [
    /^index(_put_)?: .* do not broadcast/,
    (_, [a, b]) =>
      `shape mismatch: indexing arrays could not be broadcast together with shapes ${tight(a)} ${tight(b)} `,
  ],
  [
    /does not broadcast to/,
    (_, [a, b]) =>
      `shape mismatch: value array of shape ${tight(a)} could not be broadcast to indexing result of shape ${tight(b)}`,
  ],
  [
    /do not broadcast/,
    (_, [a, b]) => `operands could not be broadcast together with shapes ${tight(a)} ${tight(b)} `,
  ],
  [
    /index (-?\d+) is outside dim (\d+) of size (\d+)/,
    ([, index, dim, size]) => `index ${index} is out of bounds for axis ${dim} with size ${size}`,
  ],
  [
    /the index names (\d+) dims/,
    ([, count], [shape]) =>
      `too many indices for array: array is ${shape.length}-dimensional, but ${count} were indexed`,
  ],
];

export function translate(error: StridewiseError, { name }: Call): PyError {
  const { code, message } = error;
  const lacked = lackedDType(error, name);
  if (lacked) return lacked.refusal;
  const [, dim, rank] = message.match(/dim (-?\d+) is out of range; use one from -(\d+)/) ?? [];
  if (dim) return reworded(dimError(Number(dim), Number(rank)));
  const badValues = /does not broadcast to/.test(message);
  const badIndex =
    code === "INDEX" ||
    (code === "SHAPE" && name.endsWith("item") && /mask|indices|index/.test(message) && !badValues);
  const type = badIndex ? "IndexError" : code === "DTYPE" ? "TypeError" : "ValueError";
  for (const [pattern, word] of WORDINGS) {
    const found = message.match(pattern);
    if (found) return reworded(new PyError(type, word(found, shapesIn(message)), inPython(error)));
  }
  return reworded(new PyError(type, inPython(error)));
}
