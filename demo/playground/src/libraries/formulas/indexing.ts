// `x[key]`, split into the view that its basic parts give and the tensors that pick from that view.

import { indexError, typeError } from "../../python/errors.ts";
import { ELLIPSIS, Slice, Tuple, typeName, type Value } from "../../python/values.ts";
import { current, handleOf } from "../common/call.ts";
import { fromData, isHandle, itemsOf, readData, TypedNumber } from "../common/convert.ts";
import * as sw from "../common/core.ts";
import { isInexact, promote } from "../common/dtypes.ts";
import { session } from "../common/session.ts";
import { READERS } from "../common/signature.ts";
import { PyTensor } from "../common/tensor.ts";
import { filled, range, shapeText } from "./layout.ts";

export type Bounds = [start: number | null, stop: number | null, step: number | null];

/** An integer, a slice, None, `...`, or a tensor of integers or bools. */
export type Part = number | Bounds | null | "..." | sw.Tensor;

/** What each library says of an index that is of no use, and of one that holds floats. */
const COMPLAINTS = {
  numpy: {
    invalid:
      "only integers, slices (`:`), ellipsis (`...`), numpy.newaxis (`None`) and integer or boolean arrays are valid indices",
    floats: "arrays used as indices must be of integer (or boolean) type",
  },
  torch: {
    invalid:
      "only integers, slices (`:`), ellipsis (`...`), None and long or byte Variables are valid indices (got TYPE)",
    floats: "tensors used as indices must be long, int, byte or bool tensors",
  },
};

const complaint = (about: "invalid" | "floats", value: Value) =>
  indexError(COMPLAINTS[current.library.name][about].replace("TYPE", typeName(value)));

function boundOf(value: Value): number | null {
  if (value === null) return null;
  const bound = READERS.int(value);
  if (bound === undefined) throw typeError("slice indices must be integers or None");
  return Math.max(-Number.MAX_SAFE_INTEGER, Math.min(Number.MAX_SAFE_INTEGER, bound));
}

const isBasicOnly = (item: Value) => item === null || item === ELLIPSIS || item instanceof Slice;

function partOf(value: Value): Part {
  if (value === null) return null;
  if (value === ELLIPSIS) return "...";
  if (value instanceof Slice) return value.bounds.map(boundOf) as Bounds;
  if (typeof value === "boolean") return sw.tensor(value, { dtype: "bool" });
  let index: sw.Tensor;
  if (value instanceof PyTensor) index = handleOf(value);
  else if (itemsOf(value)) {
    // Old answers index by a list of slices, which must now be a tuple.
    if (itemsOf(value)?.some(isBasicOnly)) throw complaint("invalid", value);
    const data = readData(value);
    index = fromData(data, data.dtypes.length > 0 ? data.dtypes.reduce(promote) : "int64");
  } else {
    const isBool = value instanceof TypedNumber && value.dtype === "bool";
    if (isBool && current.library.name === "numpy") return partOf(value.value);
    const position = READERS.int(value);
    if (position === undefined) throw complaint("invalid", value);
    return position;
  }
  if (isInexact(index.dtype)) throw complaint("floats", value);
  // NumPy first asks any other object for one integer, and a tensor of one element gives it.
  const isForeign =
    value instanceof PyTensor && value.library === "torch" && current.library.name === "numpy";
  const isInteger = index.ndim === 0 || (isForeign && index.numel === 1);
  return !isInteger || index.dtype === "bool" ? index : Number(index.item());
}

export const partsOf = (key: Value) => (key instanceof Tuple ? key.items : [key]).map(partOf);

/** How many dims of the indexed tensor a part stands for. */
function dimsTaken(part: Part): number {
  if (part === null || part === "...") return 0;
  return isHandle(part) && part.dtype === "bool" ? part.ndim : 1;
}

function textOf(part: Exclude<Part, sw.Tensor>): string {
  return Array.isArray(part)
    ? part.join(":").replace(/^([^:]*:[^:]*):$/, "$1")
    : `${part ?? "None"}`;
}

export interface Selection {
  view: sw.Tensor;
  /** The index tensors, in order. A mask covers several dims. */
  picks: sw.Tensor[];
  /** The dims of the view that they pick from. */
  dims: number[];
  /** The picks with a full slice for each dim between them, as the core's `index` takes them. */
  parts: (sw.Tensor | ":")[];
  /** The dims of the view that None made. */
  added: number[];
}

export function select(x: sw.Tensor, parts: Part[]): Selection {
  const skipped = x.ndim - parts.reduce((sum: number, part) => sum + dimsTaken(part), 0);
  const found: Omit<Selection, "view"> = { picks: [], dims: [], parts: [], added: [] };
  let dim = 0;
  let covered = 0;
  const basic = parts.flatMap((part): string[] => {
    if (part === null) found.added.push(dim);
    if (!isHandle(part)) {
      dim += part === "..." ? skipped : Number(typeof part !== "number");
      return [textOf(part)];
    }
    // True or False adds a dim of size 1, and is a mask on that.
    const pick = part.ndim === 0 ? part.view([1]) : part;
    found.picks.push(pick);
    found.dims.push(...range(dimsTaken(pick), dim));
    found.parts.push(...filled(dim - covered, ":" as const), pick);
    dim += dimsTaken(pick);
    covered = dim;
    return part.ndim === 0 ? ["None"] : filled(dimsTaken(part), ":");
  });
  return { ...found, view: x.slice(basic.join(", ") || "...") };
}

export const areAdjacent = (dims: number[]) => dims[dims.length - 1] - dims[0] < dims.length;

/**
 * Says how an advanced index came by its shape: `count` new dims, starting at `first`.
 * `apart` says that its indices were not side by side.
 */
export function explain(
  { picks }: Selection,
  shape: number[],
  first: number,
  count: number,
  apart: boolean,
) {
  const picked = shapeText(shape.slice(first, first + count));
  const [only] = picks;
  const describe = ({ shape, dtype }: sw.Tensor) =>
    `${dtype === "bool" ? "a mask" : "an index"} of shape ${shapeText(shape)}`;
  const cause =
    picks.length > 1
      ? `Together, ${picks.map(describe).join(" and ")} broadcast to ${picked}`
      : only.dtype === "bool"
        ? `The mask holds at ${shape[first]} of its ${only.numel} places, which gives ${picked}`
        : `The index has shape ${picked}`;
  const kept = shape.toSpliced(first, count);
  const place = first === 0 ? "in front of" : first === kept.length ? "after" : "among";
  const rest = kept.length > 0 ? `. That goes ${place} the other dims, ${shapeText(kept)}` : "";
  const reason = apart ? ", because a slice stands between the indices" : "";
  session.explanation = `${cause}${rest}${reason}. The result is a copy of shape ${shapeText(shape)}.`;
}
