// Tensors as PyTorch and NumPy print them.
import type { NestedArray, Scalar, Tensor } from "stridewise";
import { fixed, floatRepr, scientific } from "../python/format.ts";
import { checkLength, spendOperations } from "../python/limits.ts";
import { shortestFloat32 } from "./convert.ts";
import { DEFAULTS, Kind, kindOf } from "./dtypes.ts";
import type { PyTensor } from "./tensor.ts";

const ELIDE_ABOVE = 1000;
const EDGE_ITEMS = 3;

/** Nested values, with null where some are left out. */
type Shown = Scalar | null | Shown[];

function shownValues(handle: Tensor, elide: boolean): Shown {
  if (!elide || handle.ndim === 0) return handle.toArray() as NestedArray;
  const [size] = handle.shape;
  const cut = size > 2 * EDGE_ITEMS;
  return Array.from({ length: cut ? 2 * EDGE_ITEMS + 1 : size }, (_, at) => {
    if (cut && at === EDGE_ITEMS) return null;
    const index = cut && at > EDGE_ITEMS ? size + at - 2 * EDGE_ITEMS - 1 : at;
    return shownValues(handle.select(0, index), true);
  });
}

const leaves = (shown: Shown): Scalar[] =>
  Array.isArray(shown) ? shown.flatMap(leaves) : shown === null ? [] : [shown];

/** One way to write all of these floats, so that they line up. */
function floatWriter(values: number[], torch: boolean, narrow: boolean): (value: number) => string {
  const finite = values.filter(Number.isFinite);
  const sizes = finite.map(Math.abs).filter((size) => size > 0);
  const [least, most] = [Math.min(...sizes), Math.max(...sizes)];
  const spread = sizes.length > 0 && (most >= 1e8 || least < 1e-4 || most / least > 1000);
  const whole = finite.every(Number.isInteger);
  const digits = (value: number) =>
    fixed(narrow ? shortestFloat32(value) : value, 8).replace(/0+$/, "");
  const decimals = torch
    ? 0
    : Math.max(0, ...finite.map((v) => digits(v).split(".")[1]?.length ?? 0));
  return (value) => {
    if (!Number.isFinite(value)) return floatRepr(value);
    if (spread) return scientific(value, 4);
    const sign = Object.is(value, -0) ? "-" : "";
    if (torch) return sign + (whole ? `${value}.` : fixed(value, 4));
    return sign + digits(value).replace(/(?<=\.)\d*$/, (fraction) => fraction.padEnd(decimals));
  };
}

function scalarWriter(handle: Tensor, values: Scalar[], torch: boolean): (value: Scalar) => string {
  const kind = kindOf(handle.dtype);
  if (kind === Kind.Bool) return (value) => (value ? (torch ? "True" : " True") : "False");
  if (kind === Kind.Integer) return String;
  const parts = values.flatMap((v) => (typeof v === "object" ? [v.re, v.im] : [Number(v)]));
  const write = floatWriter(parts, torch, handle.itemSize < (kind === Kind.Float ? 8 : 16));
  return (value) =>
    typeof value === "object"
      ? `${write(value.re)}${value.im < 0 ? "" : "+"}${write(value.im).trim()}j`
      : write(Number(value));
}

/** The bracketed values, for a line that already holds `indent` characters. */
export function printValues(handle: Tensor, torch: boolean, indent = 0, comma = ","): string {
  if (handle.device === "meta") return "...";
  if (handle.numel === 0) return "[]";
  const count = handle.shape.reduce((product, size) => product * Math.min(size, 2 * EDGE_ITEMS), 1);
  checkLength(4 * count);
  const shown = shownValues(handle, handle.numel > ELIDE_ABOVE);
  const values = leaves(shown);
  spendOperations(values.length);
  const write = scalarWriter(handle, values, torch);
  const width = Math.max(...values.map((value) => write(value).length));

  const block = (part: Shown, margin: number, rank: number): string => {
    if (part === null) return torch && rank === 0 ? " ..." : "...";
    if (!Array.isArray(part)) return write(part).padStart(width);
    const items = part.map((item) => block(item, margin + 1, rank - 1));
    const nextLine = `${comma}${"\n".repeat(Math.max(1, rank - 1))}${" ".repeat(margin + 1)}`;
    if (rank > 1) return `[${items.join(nextLine)}]`;
    const room = torch ? 80 - margin : 74 - margin;
    const perLine = Math.max(1, Math.floor(room / (width + comma.length + 1)));
    const lines = Array.from({ length: Math.ceil(items.length / perLine) }, (_, line) =>
      items.slice(line * perLine, (line + 1) * perLine).join(`${comma} `),
    );
    return `[${lines.join(nextLine)}]`;
  };
  return block(shown, indent, handle.ndim);
}

/** PyTorch's name for the backward of one of the core's ops. */
export const backwardName = (op: string) =>
  `${op[0].toUpperCase()}${op.slice(1).replace(/_$/, "")}Backward0`;

export function print({ handle, isTorch, library }: PyTensor, form: "repr" | "str"): string {
  if (!isTorch && form === "str") return printValues(handle, false, 0, "");
  const opening = isTorch ? "tensor(" : "array(";
  const parts = [printValues(handle, isTorch, opening.length)];
  const { shape, dtype, gradFn } = handle;
  const meta = handle.device === "meta";
  if (meta) parts.push("device='meta'");
  if (meta || (handle.numel === 0 && shape.length > 1)) {
    parts.push(
      `${isTorch ? "size" : "shape"}=(${shape.join(", ")}${shape.length === 1 ? "," : ""})`,
    );
  }
  const implied = DEFAULTS[library.name][meta || handle.numel === 0 ? Kind.Float : kindOf(dtype)];
  if (dtype !== implied) parts.push(`dtype=${isTorch ? "torch." : ""}${dtype}`);
  if (gradFn) parts.push(`grad_fn=<${backwardName(gradFn)}>`);
  else if (handle.requiresGrad) parts.push("requires_grad=True");
  return `${opening}${parts.join(", ")})`;
}
