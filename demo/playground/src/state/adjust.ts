// Turns a move of the layout sliders into an edit of the script.
import { itemSizes, type Layout } from "stridewise";
import { countOf } from "../picture/elements.ts";
import { tuple } from "../picture/words.ts";
import type { Step, TensorState } from "../run/model.ts";

export interface Adjustment {
  /** The tensor whose `as_strided` the line calls. */
  base: TensorState;
  /** The name that the line assigns. */
  name: string;
  /** The lines that it replaces; none if `last` is before `first`. */
  first: number;
  last: number;
  /** The offsets that the line can spell. */
  offsets: [number, number];
}

/**
 * The line that made a view is rewritten. A tensor that owns its storage, or that was made in a
 * loop or a function, gets a new view on a new line.
 */
export function planAdjustment(
  steps: Step[],
  current: number,
  tensor: TensorState,
): Adjustment | null {
  if (tensor.role !== "variable" && tensor.role !== "refused") return null;
  const { name } = tensor;
  const at =
    tensor.role === "refused"
      ? current
      : steps.findLastIndex((step, i) => i <= current && step.made.includes(name));
  const step = steps[at];
  if (!step) return null;
  const slots =
    (step.storages.find(({ number }) => number === tensor.storage)?.nbytes ?? 0) /
    itemSizes[tensor.dtype];
  const offsetsOf = (base: TensorState): [number, number] => {
    if (base.library === "torch") return [0, Math.floor(slots)];
    return [base.offset, base.offset + (base.contiguous ? Math.max(0, countOf(base) - 1) : 0)];
  };
  const [base] = (steps[at - 1]?.tensors ?? [])
    .filter((other) => other.role === "variable" && other.storage === tensor.storage)
    .filter((other) => other.dtype === tensor.dtype && other.library === tensor.library)
    .filter(
      (other) =>
        offsetsOf(other)[0] <= tensor.offset &&
        tensor.offset <= offsetsOf(other)[1] + (other.library === "torch" ? Infinity : 0),
    );
  if (base && step.topLevel && step.text.split("=")[0].trim() === name) {
    return { base, name, first: step.line, last: step.lastLine, offsets: offsetsOf(base) };
  }
  const outlivesBlock = steps.findLast(({ blockEnd }) => blockEnd === step.blockEnd);
  if (tensor.role === "refused" || !outlivesBlock?.tensors.some((other) => other.name === name))
    return null;
  const taken = new Set(steps.flatMap(({ tensors }) => tensors.map((other) => other.name)));
  let fresh = "v";
  for (let count = 2; taken.has(fresh); count++) fresh = `v${count}`;
  return {
    base: tensor,
    name: fresh,
    first: step.blockEnd + 1,
    last: step.blockEnd,
    offsets: offsetsOf(tensor),
  };
}

function viewCode(base: TensorState, { shape, strides, offset }: Layout): string {
  if (base.library === "torch")
    return `${base.name}.as_strided(${tuple(shape)}, ${tuple(strides)}, ${offset})`;
  const start =
    offset === base.offset ? base.name : `${base.name}.ravel()[${offset - base.offset}:]`;
  const byteStrides = strides.map((stride) => stride * itemSizes[base.dtype]);
  return `np.lib.stride_tricks.as_strided(${start}, ${tuple(shape)}, ${tuple(byteStrides)})`;
}

export function applyAdjustment(
  source: string,
  { base, name, first, last }: Adjustment,
  layout: Layout,
): string {
  const line = `${name} = ${viewCode(base, layout)}`;
  return source
    .split("\n")
    .toSpliced(first - 1, last - first + 1, line)
    .join("\n");
}
