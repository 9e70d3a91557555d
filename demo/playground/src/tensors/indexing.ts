// `x[key]` and `x[key] = value`. The core does basic indexing; lists and masks become a gather.
import { addressesOf, type Operand, type Tensor } from "stridewise";
import { indexError, unsupported, valueError } from "../python/errors.ts";
import { ELLIPSIS, int, Slice, Tuple, type Value } from "../python/values.ts";
import { isHandle, isScalar, result, toHandle, toScalar } from "./convert.ts";
import { differences } from "./differences.ts";
import { Kind, kindOf } from "./dtypes.ts";
import { gathering, write } from "./moves.ts";
import { PyTensor } from "./tensor.ts";

/** The most reads of a gather that are kept for the page to draw. */
const DRAWN_READS = 4096;

/** A basic part as the core spells it, or a tensor of integers or bools. */
type Part = string | Tensor;

/** An index tensor, and the dim of the basic view that it picks from. */
interface Pick {
  dim: number;
  index: Tensor;
}

function partOf(tensor: PyTensor, value: Value): Part {
  if (value === null) return "None";
  if (value === ELLIPSIS) return "...";
  if (typeof value === "bigint") return String(value);
  if (typeof value === "boolean") throw unsupported("True or False as an index");
  if (value instanceof Slice) {
    const [start, stop, step] = value.bounds.map((bound) => (bound === null ? "" : int(bound)));
    if (tensor.isTorch && Number(step) < 0) tensor.session.note(differences.negativeStep);
    return step === "" ? `${start}:${stop}` : `${start}:${stop}:${step}`;
  }
  const index = toHandle(tensor.session, tensor.library.name, value);
  if (kindOf(index.dtype) > Kind.Integer && index.numel > 0) {
    throw indexError(
      "an index must be an integer, a slice, None, ..., or integers or bools in a list or tensor",
    );
  }
  if (index.ndim === 0) return partOf(tensor, index.dtype === "bool" ? true : BigInt(index.item()));
  tensor.session.visit(index);
  return index.dtype === "bool" ? index : index.to("int64");
}

function dimsTaken(part: Part): number {
  if (typeof part === "string") return part === "None" || part === "..." ? 0 : 1;
  return part.dtype === "bool" ? part.ndim : 1;
}

/** The positions at which a mask holds, as one index for each of its dims. */
export function nonzero({ session: { sw } }: PyTensor, mask: Tensor): Tensor[] {
  return mask.shape.map((size, dim) => {
    const shape = mask.shape.map((_, other) => (other === dim ? size : 1));
    return sw.arange(size, { dtype: "int64", shape }).expand(mask.shape).maskedSelect(mask);
  });
}

/** Splits a key into a basic view and the picks that remain to be made from it. */
function resolve(tensor: PyTensor, key: Value): { view: Tensor; picks: Pick[] } {
  const { handle, session } = tensor;
  const parts = (key instanceof Tuple ? key.items : [key]).map((value) => partOf(tensor, value));
  const advanced = parts.some((part) => typeof part !== "string");
  const skipped = handle.ndim - parts.reduce((sum, part) => sum + dimsTaken(part), 0);
  const basic: string[] = [];
  const picks: Pick[] = [];
  const masks: Pick[] = [];
  const newDims: number[] = [];
  let dim = 0;
  for (const part of parts) {
    const isInteger = typeof part === "string" && /^-?\d+$/.test(part);
    if (typeof part === "string" && !(isInteger && advanced && !tensor.isTorch)) {
      if (part === "None") newDims.push(dim);
      basic.push(part);
      dim += part === "..." ? skipped : isInteger ? 0 : 1;
      continue;
    }
    // Beside a list, NumPy takes an integer for one more list.
    const index = typeof part === "string" ? session.sw.tensor(BigInt(part)) : part;
    if (index.dtype === "bool") masks.push({ dim, index });
    for (const each of index.dtype === "bool" ? nonzero(tensor, index) : [index]) {
      basic.push(":");
      picks.push({ dim: dim++, index: each });
    }
  }
  let view = handle.slice(basic.join(", ") || "...");
  for (const { dim, index } of masks) {
    const covered = view.shape.slice(dim, dim + index.ndim);
    if (String(covered) !== String(index.shape)) {
      throw indexError(
        `a mask of shape [${index.shape.join(", ")}] cannot index dims of size [${covered.join(", ")}]`,
      );
    }
  }
  if (!tensor.isTorch && newDims.length > 0) {
    const strides = view.strides.map((stride, at) => (newDims.includes(at) ? 0 : stride));
    view = view.asStrided(view.shape, strides);
  }
  return { view, picks };
}

function checked({ dim, index }: Pick, size: number): Tensor {
  if (index.numel === 0) return index;
  const [low, high] = [index.amin(), index.amax()].map((end) => Number(end.item()));
  if (low < -size || high >= size) {
    throw indexError(`index ${high >= size ? high : low} is outside dim ${dim} of size ${size}`);
  }
  return low < 0 ? index.remainder(size) : index;
}

/** The picked dims give way to the picks' common shape: in place if they are adjacent, else in front. */
function gather(source: Tensor, picks: Pick[]): Tensor {
  const { shape } = source;
  const dims = picks.map(({ dim }) => dim);
  const flat = picks
    .map((pick) => checked(pick, shape[pick.dim]))
    .reduce((sum, index, at) => sum.mul(shape[dims[at]]).add(index));
  if (dims.length === 1 && dims[0] === 0 && flat.ndim === 1) return source.indexSelect(0, flat);
  const rest = [...shape.keys()].filter((dim) => !dims.includes(dim));
  const picked = source
    .permute([...dims, ...rest])
    .flatten(0, dims.length - 1)
    .indexSelect(0, flat.flatten())
    .reshape([...flat.shape, ...rest.map((dim) => shape[dim])]);
  const adjacent = dims[dims.length - 1] - dims[0] === dims.length - 1;
  const front = [...flat.shape.keys()];
  return adjacent
    ? picked.movedim(
        front,
        front.map((dim) => dim + dims[0]),
      )
    : picked;
}

/** For each element of the gather, its row-major position in `view`. */
function pickedPositions({ session }: PyTensor, view: Tensor, picks: Pick[]): Tensor {
  return gather(session.sw.arange(view.numel, { dtype: "int32", shape: view.shape }), picks);
}

export function item(tensor: PyTensor, key: Value): Value {
  const { view, picks } = resolve(tensor, key);
  if (picks.length === 0) {
    const staysArray = (key instanceof Tuple ? key.items : [key]).includes(ELLIPSIS);
    return staysArray ? tensor.derive(view) : result(tensor, view);
  }
  tensor.session.visit(view);
  const picked = gather(view, picks);
  let reads: number[] | undefined;
  if (Math.max(view.numel, picked.numel) <= DRAWN_READS && !tensor.session.tracing) {
    const addresses = addressesOf(view);
    const positions = pickedPositions(tensor, view, picks).toTypedArray() as Int32Array;
    reads = Array.from(positions, (position) => addresses[position]);
  }
  return tensor.derive(gathering(tensor, tensor.isTorch ? picked.contiguous() : picked, reads));
}

function sourceOf(tensor: PyTensor, value: Value, rank: number): Operand {
  const { dtype } = tensor.handle;
  if (typeof value === "number" && kindOf(dtype) === Kind.Integer) return Math.trunc(value);
  if (isScalar(value)) return toScalar(value);
  if (value === null) throw valueError("None cannot be written to a tensor");
  let source = toHandle(tensor.session, tensor.library.name, value, dtype);
  while (source.ndim > rank && source.shape[0] === 1) source = source.squeeze(0);
  return source;
}

export function setItem(tensor: PyTensor, key: Value, value: Value): void {
  const { sw } = tensor.session;
  if (key instanceof PyTensor && key.handle.dtype === "bool" && isScalar(value)) {
    if (String(key.handle.shape) === String(tensor.handle.shape)) {
      const fill = sourceOf(tensor, value, 0);
      write(tensor, tensor.handle, [], () => tensor.handle.maskedFill_(key.handle, fill));
      return;
    }
  }
  const { view, picks } = resolve(tensor, key);
  if (picks.length === 0) {
    const source = sourceOf(tensor, value, view.ndim);
    write(tensor, view, [source], () =>
      isHandle(source) ? view.copy_(source) : view.fill_(source),
    );
    return;
  }
  // The core has no scatter, so each element is gathered from the old values or from the new.
  const positions = pickedPositions(tensor, view, picks);
  const source = sourceOf(tensor, value, positions.ndim);
  const fresh = sw.zeros(positions.shape, { dtype: view.dtype }).copy_(source);
  const origins = Int32Array.from({ length: view.numel }, (_, at) => at);
  (positions.toTypedArray() as Int32Array).forEach((position, at) => {
    origins[position] = origins.length + at;
  });
  tensor.session.spend(10 * origins.length);
  const merged = sw.cat([view.flatten(), fresh.flatten()]).indexSelect(0, sw.tensor(origins));
  write(tensor, view, [], () => view.copy_(merged.view(view.shape)));
}
