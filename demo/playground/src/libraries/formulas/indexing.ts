// `x[key]`, split into the view that its basic parts give and the tensors that pick from that view.

import { indexError, typeError, unsupported } from "../../python/errors.ts";
import { ELLIPSIS, Slice, Tuple, type Value } from "../../python/values.ts";
import { handleOf } from "../common/call.ts";
import { fromData, isHandle, itemsOf, readData } from "../common/convert.ts";
import type * as sw from "../common/core.ts";
import { isInexact, promote } from "../common/dtypes.ts";
import { session } from "../common/session.ts";
import { READERS } from "../common/signature.ts";
import { PyTensor } from "../common/tensor.ts";
import { filled, range, shapeText } from "./layout.ts";

export type Bounds = [start: number | null, stop: number | null, step: number | null];

/** An integer, a slice, None, `...`, or a tensor of integers or bools. */
export type Part = number | Bounds | null | "..." | sw.Tensor;

const VALID = "integers, slices (`:`), ellipsis (`...`), None and integer or boolean arrays";

function boundOf(value: Value): number | null {
  if (value === null) return null;
  const bound = READERS.int(value);
  if (bound === undefined) throw typeError("slice indices must be integers or None");
  return Math.max(-Number.MAX_SAFE_INTEGER, Math.min(Number.MAX_SAFE_INTEGER, bound));
}

function partOf(value: Value): Part {
  if (value === null) return null;
  if (value === ELLIPSIS) return "...";
  if (value instanceof Slice) return value.bounds.map(boundOf) as Bounds;
  if (typeof value === "boolean") throw unsupported("True or False as an index");
  let index: sw.Tensor;
  if (value instanceof PyTensor) index = handleOf(value);
  else if (itemsOf(value)) {
    const data = readData(value);
    index = fromData(data, data.dtypes.length > 0 ? data.dtypes.reduce(promote) : "int64");
  } else {
    const position = READERS.int(value);
    if (position === undefined) throw indexError(`only ${VALID} are valid indices`);
    return position;
  }
  if (isInexact(index.dtype)) {
    throw indexError("arrays used as indices must be of integer (or boolean) type");
  }
  if (index.ndim > 0) return index;
  return partOf(index.dtype === "bool" ? true : BigInt(index.item()));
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
    found.picks.push(part);
    found.dims.push(...range(dimsTaken(part), dim));
    found.parts.push(...filled(dim - covered, ":" as const), part);
    dim += dimsTaken(part);
    covered = dim;
    return filled(dimsTaken(part), ":");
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
