// Tensors as PyTorch prints them.

import { fixed, floatRepr, scientific } from "../../python/floats.ts";
import { checkLength, spendOperations } from "../../python/limits.ts";
import type * as sw from "../common/core.ts";
import { Kind, kindOf } from "../common/dtypes.ts";
import { notes } from "../common/notes.ts";
import { session } from "../common/session.ts";
import { filled, product, range, shapeText } from "../formulas/layout.ts";
import { defaultDType } from "./dtypes.ts";
import type { TorchTensor } from "./tensor.ts";

/** What `set_printoptions` changes. */
export class PrintOptions {
  precision = 4;
  threshold = 1000;
  edgeItems = 3;
  lineWidth = 80;
  scientific: boolean | null = null;
}

/** Sums of floats. Those of probabilities print as `1.` or as `1.0000`, as their last bits fall. */
export const floatSums = new WeakSet<sw.Tensor>();

const GAP = null;

/** Nested values, with a gap where some are left out. */
type Shown = sw.Scalar | typeof GAP | Shown[];

function shownValues(handle: sw.Tensor, { threshold, edgeItems }: PrintOptions): Shown {
  if (handle.numel <= threshold) {
    checkLength(handle.numel);
    return handle.toArray();
  }
  const indices = handle.shape.map((size) =>
    size > 2 * edgeItems
      ? [...range(edgeItems), GAP, ...range(edgeItems, -edgeItems)]
      : range(size),
  );
  checkLength(4 * product(indices.map(({ length }) => length)));
  const read = (index: number[]): Shown =>
    indices[index.length]?.map((at) => (at === GAP ? GAP : read([...index, at]))) ??
    handle.get<sw.Scalar>(...index);
  return read([]);
}

const leaves = (shown: Shown): sw.Scalar[] =>
  Array.isArray(shown) ? shown.flatMap(leaves) : shown === GAP ? [] : [shown];

/** One way to write some numbers, and the width that they are padded to. */
interface Writer<Value> {
  write(value: Value): string;
  width: number;
}

const widest = (texts: string[]) => texts.reduce((most, { length }) => Math.max(most, length), 1);

function floatWriter(values: number[], options: PrintOptions): Writer<number> {
  const sized = values.filter((value) => Number.isFinite(value) && value !== 0);
  const sizes = sized.map(Math.abs).sort((a, b) => a - b);
  const [least, most] = [sizes[0], sizes[sizes.length - 1]];
  const whole = sized.every(Number.isInteger);
  const isNearlyWhole = (value: number) => Math.abs(value / Math.round(value) - 1) < 1e-6;
  if (!whole && sized.every(isNearlyWhole)) session.note(notes.nearlyWhole);
  const spread = most / least > 1000 || most > 1e8 || (!whole && least < 1e-4);
  const write = (value: number) => {
    if (!Number.isFinite(value)) return floatRepr(value);
    const sign = value < 0 || Object.is(value, -0) ? "-" : "";
    if (options.scientific ?? spread) return sign + scientific(Math.abs(value), options.precision);
    return (
      sign + (whole ? `${fixed(Math.abs(value), 0)}.` : fixed(Math.abs(value), options.precision))
    );
  };
  const width = widest(sized.map(write));
  return { width, write: (value) => write(value).padStart(width) };
}

function writerFor(values: sw.Scalar[], kind: Kind, options: PrintOptions): Writer<sw.Scalar> {
  if (kind === Kind.Float) return floatWriter(values as number[], options);
  if (kind === Kind.Complex) {
    const [real, imaginary] = (["re", "im"] as const).map((part) =>
      floatWriter(
        values.map((value) => (value as sw.Complex)[part]),
        options,
      ),
    );
    const write = ({ re, im }: sw.Complex) =>
      `${real.write(re)}${imaginary
        .write(im)
        .trimStart()
        .replace(/^(?!-)/, "+")}j`;
    return { write, width: real.width + imaginary.width + 1 };
  }
  const word = (value: sw.Scalar) => (kind === Kind.Bool ? (value ? "True" : "False") : `${value}`);
  const width = widest(values.map(word));
  return { width, write: (value) => word(value).padStart(width) };
}

/** The bracketed values, for a line that already holds `indent` characters. */
export function printValues(handle: sw.Tensor, indent = 0): string {
  if (handle.device === "meta") return "...";
  if (handle.numel === 0) return "[]";
  const options = session.state(PrintOptions);
  const shown = shownValues(handle, options);
  const values = leaves(shown);
  spendOperations(values.length);
  if (floatSums.has(handle) && values.every((value) => value === 1))
    session.note(notes.nearlyWhole);
  const writer = writerFor(values, kindOf(handle.dtype), options);

  const block = (part: Shown, margin: number, rank: number): string => {
    if (part === GAP) return rank === 0 ? " ..." : "...";
    if (!Array.isArray(part)) return writer.write(part);
    const items = part.map((item) => block(item, margin + 1, rank - 1));
    const nextLine = `,${filled(Math.max(1, rank - 1), "\n").join("")}${" ".repeat(margin + 1)}`;
    if (rank > 1) return `[${items.join(nextLine)}]`;
    const perLine = Math.max(1, Math.floor((options.lineWidth - margin) / (writer.width + 2)));
    const lines = range(Math.ceil(items.length / perLine)).map((line) =>
      items.slice(line * perLine, (line + 1) * perLine).join(", "),
    );
    return `[${lines.join(nextLine)}]`;
  };
  return block(shown, indent, handle.ndim);
}

const OPENING = "tensor(";

function suffixesOf({ handle, standsIn, madeBy, requiresGrad }: TorchTensor): string[] {
  const { shape, dtype, numel } = handle;
  const meta = handle.device === "meta";
  const implied = defaultDType(meta || numel === 0 ? Kind.Float : kindOf(dtype));
  return [
    meta && !standsIn && "device='meta'",
    (meta || (numel === 0 && shape.length !== 1)) && `size=${shapeText(shape)}`,
    dtype !== implied && `dtype=torch.${dtype}`,
    handle.isLeaf
      ? requiresGrad && "requires_grad=True"
      : `grad_fn=<${madeBy ?? "AsStridedBackward0"}>`,
  ].filter((suffix) => suffix !== false);
}

export function printTensor(tensor: TorchTensor): string {
  const { lineWidth } = session.state(PrintOptions);
  let text = OPENING + printValues(tensor.handle, OPENING.length);
  let column = text.length - text.lastIndexOf("\n") + 1;
  for (const suffix of suffixesOf(tensor)) {
    const fits = column + suffix.length + 2 <= lineWidth;
    text += fits ? `, ${suffix}` : `,\n${" ".repeat(OPENING.length)}${suffix}`;
    column = (fits ? column + 2 : OPENING.length) + suffix.length;
  }
  return `${text})`;
}
