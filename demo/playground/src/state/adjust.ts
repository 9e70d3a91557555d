// Turns a move of the layout sliders into an edit of the script that changes nothing but that layout.
import { itemSizes, type Layout } from "stridewise";
import { tuple } from "stridewise/draw";
import { parse } from "../python/syntax/parse.ts";
import type { Expression } from "../python/syntax/tree.ts";
import type { Step, TensorState } from "../run/model.ts";

export interface Adjustment {
  /** The tensor whose `as_strided` the line calls. */
  base: TensorState;
  /** The name that the line assigns, its number, and its step once the script has run. */
  name: string;
  line: number;
  step: number;
  addsLine: boolean;
  /** The script before and after the expression that is written. */
  around: [string, string];
  /** The offsets that the line can spell. */
  offsets: [number, number];
  spellsNegativeStrides: boolean;
}

/** The attributes and calls that do nothing but give a layout. */
const ONLY_LAYOUT =
  /^(T|mT|t|view|reshape|ravel|flatten|permute|transpose|swapaxes|movedim|moveaxis|(un)?squeeze|expand|expand_dims|narrow|select|diagonal|unfold|flip|rot90|as_strided|lib|stride_tricks|shape)$/;

function isOnlyLayout(node: Expression | null): boolean {
  switch (node?.kind) {
    case undefined:
    case "constant":
    case "name":
      return true;
    case "attribute":
      return ONLY_LAYOUT.test(node.name) && isOnlyLayout(node.object);
    case "call":
      return (
        node.callee.kind === "attribute" &&
        [node.callee, ...node.args, ...node.keywords.map(({ value }) => value)].every(isOnlyLayout)
      );
    case "item":
      return isOnlyLayout(node.object) && isOnlyLayout(node.key);
    case "slice":
      return node.bounds.every(isOnlyLayout);
    case "tuple":
    case "list":
      return node.items.every(isOnlyLayout);
    case "unary":
      return isOnlyLayout(node.operand);
    case "binary":
      return isOnlyLayout(node.left) && isOnlyLayout(node.right);
    default:
      return false;
  }
}

/** The script around the right side of `name = view`, if that is all that the step's statement does. */
function aroundView(lines: string[], step: Step, name: string): [string, string] | null {
  const statement = parse(step.text)[0]?.statements.at(-1);
  if (!step.topLevel || statement?.kind !== "assign" || step.text.includes("#")) return null;
  const { targets, value } = statement;
  if (targets.length > 1 || targets[0].text !== name || !isOnlyLayout(value)) return null;
  const rest = lines.slice(step.line - 1).join("\n");
  if (!rest.startsWith(step.text) || !step.text.endsWith(value.text)) return null;
  const head = step.text.slice(0, -value.text.length);
  return [[...lines.slice(0, step.line - 1), head].join("\n"), rest.slice(step.text.length)];
}

const isTorch = (tensor: TensorState) => !tensor.byteStrides;

/**
 * A line that only makes a view is rewritten. Any other tensor gets a new view, on a new line, under
 * a name that the script does not use. `source` is the tidied script that made `steps`.
 */
export function planAdjustment(
  source: string,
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
  const nbytes = step.storages.find(({ number }) => number === tensor.storage)?.nbytes ?? 0;
  const offsetsOf = ({ offset, contiguous, shape }: TensorState): [number, number] => {
    if (isTorch(tensor)) return [0, Math.floor(nbytes / itemSizes[tensor.dtype])];
    const count = shape.reduce((a, b) => a * b, 1);
    return [offset, offset + (contiguous ? Math.max(0, count - 1) : 0)];
  };
  const reaches = ([low, high]: [number, number]) =>
    isTorch(tensor) || (low <= tensor.offset && tensor.offset <= high);
  const base = steps[at - 1]?.tensors.find(
    (other) =>
      other.role === "variable" &&
      (["storage", "dtype", "requiresGrad"] as const).every((key) => other[key] === tensor[key]) &&
      isTorch(other) === isTorch(tensor) &&
      // With gradients, a view of another tensor would send them elsewhere.
      (!tensor.requiresGrad || new RegExp(`=\\s*${other.name}\\b`).test(step.text)) &&
      reaches(offsetsOf(other)),
  );
  const lines = source.split("\n");
  const spellsNegativeStrides = !isTorch(tensor);
  const around = base && aroundView(lines, step, name);
  if (base && around) {
    return {
      base,
      name,
      line: step.line,
      step: at,
      addsLine: false,
      around,
      offsets: offsetsOf(base),
      spellsNegativeStrides,
    };
  }

  const last = steps.findLastIndex(({ blockEnd }) => blockEnd === step.blockEnd);
  const outlivesBlock = steps[last].tensors.some((other) => other.name === name);
  if (tensor.role === "refused" || !outlivesBlock || steps[last].failure) return null;
  const taken = new Set(source.match(/\w+/g));
  let fresh = "v";
  for (let count = 2; taken.has(fresh); count++) fresh = `v${count}`;
  return {
    base: tensor,
    name: fresh,
    line: step.blockEnd + 1,
    step: last + 1,
    addsLine: true,
    around: [
      [...lines.slice(0, step.blockEnd), `${fresh} = `].join("\n"),
      ["", ...lines.slice(step.blockEnd)].join("\n"),
    ],
    offsets: offsetsOf(tensor),
    spellsNegativeStrides,
  };
}

function viewCode(base: TensorState, { shape, strides, offset }: Layout): string {
  if (isTorch(base))
    return `${base.name}.as_strided(${tuple(shape)}, ${tuple(strides)}, ${offset})`;
  const start =
    offset === base.offset ? base.name : `${base.name}.ravel()[${offset - base.offset}:]`;
  const byteStrides = strides.map((stride) => stride * itemSizes[base.dtype]);
  return `np.lib.stride_tricks.as_strided(${start}, ${tuple(shape)}, ${tuple(byteStrides)})`;
}

export const applyAdjustment = ({ base, around }: Adjustment, layout: Layout) =>
  around.join(viewCode(base, layout));
