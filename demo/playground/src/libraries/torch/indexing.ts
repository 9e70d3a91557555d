// PyTorch's `x[key]`, and its calls that read or write through index tensors.

import { indexError, PyError, runtimeError, typeError } from "../../python/errors.ts";
import { ELLIPSIS, Slice, Tuple, typeName, type Value } from "../../python/values.ts";
import { current, handleOf, own, perform, spend, tuple } from "../common/call.ts";
import {
  asTensor,
  isHandle,
  itemsOf,
  type Operand,
  TypedNumber,
  toCore,
} from "../common/convert.ts";
import * as sw from "../common/core.ts";
import { floatLimits, Kind, kindOf } from "../common/dtypes.ts";
import { choice, refuseIf, rejectIf, reworded } from "../common/errors.ts";
import { session } from "../common/session.ts";
import { READERS } from "../common/signature.ts";
import { computes, maps, plain, type Row, writes } from "../common/table.ts";
import { PyTensor } from "../common/tensor.ts";
import { dropValues, write } from "../common/write.ts";
import { areAdjacent, explain, type Part, partsOf, select } from "../formulas/indexing.ts";
import { takeAlong, unravel } from "../formulas/joining.ts";
import {
  along,
  arranged,
  broadcast,
  copied,
  dimOf,
  filled,
  movingStrides,
  otherDims,
  positions,
  sameInts,
  sliceAlong,
  withRank,
} from "../formulas/layout.ts";
import { C_NAMES, scalarTypeName } from "./dtypes.ts";
import { torch, withOut } from "./library.ts";
import { iterationOrder } from "./order.ts";
import type { TorchTensor } from "./tensor.ts";

type Tensor = sw.Tensor;

/** PyTorch still reads a short list that holds more than numbers as a tuple. */
function isTupleInDisguise(key: Value): key is Value[] {
  const isPart = (item: Value) =>
    item === null || item === ELLIPSIS || item instanceof Slice || item instanceof PyTensor;
  return Array.isArray(key) && key.length < 32 && key.some((item) => isPart(item) || itemsOf(item));
}

const INDEX_DTYPES: sw.DType[] = ["int64", "int32", "uint8", "bool"];

function torchParts(key: Value): Part[] {
  if (typeof key === "string") throw typeError("new(): invalid data type 'str'");
  const items = isTupleInDisguise(key) ? key : key instanceof Tuple ? key.items : [key];
  refuseIf(
    items.filter((item) => item === ELLIPSIS).length > 1,
    "an index with more than one ellipsis",
  );
  const isFloat = (item: Value) => typeof item === "number";
  refuseIf(
    items.some((item) => itemsOf(item)?.some(isFloat)),
    "a list of floats as an index",
  );
  return partsOf(new Tuple(items)).map((part) => {
    if (Array.isArray(part) && (part[2] ?? 1) <= 0) {
      const advice =
        "Use flip(), which copies. NumPy and stridewise make a view with a negative stride.";
      throw new PyError("ValueError", "step must be greater than zero", advice);
    }
    if (!isHandle(part)) return part;
    if (!INDEX_DTYPES.includes(part.dtype))
      throw indexError("tensors used as indices must be long, int, byte or bool tensors");
    return part.dtype === "uint8" ? part.to("bool") : part;
  });
}

function basicName(parts: Part[]): string {
  const isWhole = (part: Part) => Array.isArray(part) && part.every((bound) => bound === null);
  const last = parts.findLast((part) => part !== "..." && !isWhole(part));
  if (last === undefined) return parts.length === 1 && parts[0] !== "..." ? "slice" : "alias";
  return last === null ? "unsqueeze" : typeof last === "number" ? "select" : "slice";
}

export function item(tensor: TorchTensor, key: Value): Value {
  return perform(torch, "index", "plain", () => {
    const parts = torchParts(key);
    const selection = select(handleOf(tensor), parts);
    const { view, picks, dims } = selection;
    if (picks.length === 0) {
      current.name = basicName(parts);
      return view;
    }
    const picked = view.index(...selection.parts);
    const kept = otherDims(view.ndim, dims).map((dim) => view.strides[dim]);
    const first = areAdjacent(dims) ? dims[0] : 0;
    const count = picked.ndim - kept.length;
    explain(selection, picked.shape, first, count, !areAdjacent(dims));
    const ofSource = kept.toSpliced(first, 0, ...filled(count, 0));
    const ofIndices = picks
      .filter(({ dtype }) => dtype !== "bool")
      .map((index) => filled(kept.length, 0).toSpliced(first, 0, ...movingStrides(index, count)));
    return arranged(picked, iterationOrder(picked.shape, [ofSource, ...ofIndices]));
  });
}

/** A number as PyTorch stores it in a tensor of `dtype`. */
export function stored(value: Operand, dtype: sw.DType): sw.Operand {
  if (dtype === "bool" && !isHandle(value)) return Boolean(toCore(value));
  if (dtype === "uint8" && typeof value === "bigint" && value < 0n && value >= -255n)
    return Number(value) + 256;
  const truncates = typeof value === "number" && kindOf(dtype) === Kind.Integer;
  if (truncates && !Number.isFinite(value)) {
    throw reworded(runtimeError(`value cannot be converted to type ${dtype}_t without overflow`));
  }
  return truncates ? Math.trunc(value) : toCore(value);
}

/** The same for the calls that fill, which refuse a finite number that would become infinite. */
export function fillValue(value: Operand, dtype: sw.DType): sw.Operand {
  const size = typeof value === "bigint" || typeof value === "number" ? Math.abs(Number(value)) : 0;
  if (kindOf(dtype) === Kind.Float && size > floatLimits(dtype).max && size < Infinity) {
    throw runtimeError(`value cannot be converted to type ${C_NAMES[dtype]} without overflow`);
  }
  return stored(value, dtype);
}

export function setItem(tensor: TorchTensor, key: Value, value: Value): void {
  perform(torch, "setitem", "plain", (): undefined => {
    let source = READERS.Operand(value);
    // Of NumPy's other scalars, only those of 64-bit floats are Python's numbers too.
    const isForeign =
      value instanceof TypedNumber && !/^(u?int\d+|float64|complex128)$/.test(value.dtype);
    if (source === undefined || isForeign)
      throw typeError(
        `can't assign a ${typeName(value)} to a torch.${scalarTypeName(tensor.handle.dtype)}Tensor`,
      );
    const parts = torchParts(key);
    if (current.lacksValues) dropValues(tensor);
    const { view, picks, parts: indices } = select(handleOf(tensor), parts);
    if (picks.length > 0) {
      current.name = "index_put";
      const fillsMask = picks.length === 1 && picks[0].dtype === "bool";
      const values = putValues(view, source, fillsMask);
      return void write(tensor, () => view.indexPut_(indices, values), view);
    }
    while (isHandle(source) && source.ndim > view.ndim && source.shape[0] === 1)
      source = source.squeeze(0);
    const values = stored(source, view.dtype);
    // An index of nothing but `:` or `...` makes no view in PyTorch.
    if (parts.every((part) => part === "..." || `${part}` === ",,")) {
      current.name = isHandle(values) && values.ndim > 0 ? "copy" : "Fill3";
    }
    write(tensor, () => (isHandle(values) ? view.copy_(values) : view.fill_(values)), view);
  });
}

/** The dtypes must match, except for one value that is written through one mask. */
function putValues(target: Tensor, values: Operand, fillsMask = false): sw.Operand {
  if (!isHandle(values) || values.dtype === target.dtype) return stored(values, target.dtype);
  if (fillsMask && values.numel === 1) return values.to(target.dtype);
  const [ours, theirs] = [target, values].map(({ dtype }) => scalarTypeName(dtype));
  throw runtimeError(
    `Index put requires the source and destination dtypes match, got ${ours} for the destination and ${theirs} for the source.`,
  );
}

function maskOf(mask: Tensor): Tensor {
  if (mask.dtype === "bool") return mask;
  throw reworded(runtimeError(`masks must be boolean, but got a mask with dtype ${mask.dtype}`));
}

function integral(index: Tensor): Tensor {
  if (index.dtype === "int64" || index.dtype === "int32" || index.numel === 0) return index;
  throw reworded(runtimeError(`Expected dtype int32/int64 for index, but got ${index.dtype}`));
}

/** Unlike `x[index]`, PyTorch's named ops take no negative index. */
function fromZero(index: Tensor, error = runtimeError): Tensor {
  if (integral(index).numel === 0 || index.device === "meta" || session.tracing) return index;
  const least = index.amin().item();
  if (least >= 0) return index;
  throw reworded(error(`index ${least} is out of bounds: this call takes no negative index`));
}

function sameDType(x: Tensor, source: Operand): sw.Operand {
  if (!isHandle(source) || source.dtype === x.dtype) return stored(source, x.dtype);
  throw reworded(runtimeError("Expected self.dtype to be equal to src.dtype"));
}

function scatter(x: Tensor, dim: number, index: Tensor, source: Operand, reduce: string | null) {
  if (reduce === null) return x.scatter_(dim, fromZero(index), sameDType(x, source));
  const values = isHandle(source) ? source : asTensor(source, x.dtype).expand(index.shape);
  if (choice("reduce", reduce, ["add", "multiply"]) === "multiply")
    return scatterReduce(x, dim, index, values, "prod", true);
  return x.scatterAdd_(dim, fromZero(index), sameDType(x, values) as Tensor);
}

const NEUTRAL = { prod: 1, amax: -Infinity, amin: Infinity };

/** Each place of the result looks at every source element along `dim`, and keeps those sent to it. */
function scatterFolded(
  x: Tensor,
  dim: number,
  index: Tensor,
  source: Tensor,
  op: keyof typeof NEUTRAL,
  self: boolean,
): Tensor {
  const at = dimOf(dim, x.ndim);
  const fits = sameInts(index.shape.with(at, 0), x.shape.with(at, 0));
  refuseIf(
    !fits || x.requiresGrad || source.requiresGrad,
    `reduce='${op}' with gradients, or with an index of another shape`,
  );
  const reached = sw.zerosLike(x, { dtype: "bool" }).scatter(at, fromZero(index), true);
  spend(index.numel * x.shape[at]);
  const sent = index.unsqueeze(-1).eq(positions(x.shape[at]));
  const candidates = sw.where(
    sent,
    source
      .slice(index.shape.map((size) => [0, size]))
      .to("float64")
      .unsqueeze(-1),
    NEUTRAL[op],
  );
  const found = candidates[op](at).movedim(-1, at);
  const combined = self ? sw.stack([found, x.to("float64")])[op](0) : found;
  return sw.where(reached, combined.to(x.dtype), x);
}

function scatterReduce(
  x: Tensor,
  dim: number,
  index: Tensor,
  source: Tensor,
  how: string,
  self: boolean,
) {
  const reduce = choice("reduce", how, ["sum", "mean", "prod", "amax", "amin"]);
  if (reduce !== "sum" && reduce !== "mean")
    return x.copy_(scatterFolded(x, dim, index, source, reduce, self));
  const start = self ? x : x.scatter(dim, index, 0);
  const sums = start.scatterAdd(dim, fromZero(index), source);
  if (reduce === "sum") return x.copy_(sums);
  const counts = sw.fullLike(x, Number(self)).scatterAdd(dim, index, sw.onesLike(source));
  const divisor = counts.clamp(1, null);
  return x.copy_(kindOf(x.dtype) < Kind.Float ? sums.floorDivide(divisor) : sums.div(divisor));
}

function putFlat(x: Tensor, index: Tensor, values: Tensor, accumulate: boolean) {
  const flat = index.flatten();
  const places = unravel(sw.where(flat.lt(0), flat.add(x.numel), flat), x.shape);
  // Reading the places first checks that they are in range.
  x.flatten().index(flat);
  return x.indexPut_(places, values.flatten(), { accumulate });
}

/** Each of these also has a form without the underscore, which writes to a copy. */
const indexedWrites = writes({
  "masked_fill_(input: Tensor, mask: Tensor, value: Operand)": (x, mask, value) =>
    x.maskedFill_(maskOf(mask), fillValue(value, x.dtype)),
  "masked_scatter_(input: Tensor, mask: Tensor, source: Tensor)": (x, mask, source) => {
    const where = maskOf(mask).expand(x.shape);
    const count = Number(where.sum().item());
    if (count > source.numel)
      throw runtimeError("Number of elements of source < number of ones in mask");
    x.indexPut_([where], sameDType(x, source.flatten().narrow(0, 0, count)));
  },
  "index_put_(input: Tensor, indices: Tensors, values: Tensor, accumulate: bool=False)": (
    x,
    indices,
    values,
    accumulate,
  ) => x.indexPut_(indices, putValues(x, values), { accumulate }),
  "index_add_(input: Tensor, dim: int, index: Tensor, source: Tensor, *, alpha: Number=None)": (
    x,
    dim,
    index,
    source,
    alpha,
  ) =>
    x.indexAdd_(
      dim,
      fromZero(index, indexError),
      sameDType(x, alpha === null ? source : source.mul(toCore(alpha))) as Tensor,
    ),
  "index_copy_(input: Tensor, dim: int, index: Tensor, source: Tensor)": (x, dim, index, source) =>
    x.indexCopy_(dim, fromZero(index, indexError), sameDType(x, source) as Tensor),
  "index_fill_(input: Tensor, dim: int, index: Tensor, value: Number)": (x, dim, index, value) =>
    x.indexFill_(dim, index, fillValue(value, x.dtype)),
  "scatter_(input: Tensor, dim: int, index: Tensor, src|value: Operand, *, reduce: str=None)":
    scatter,
  "scatter_add_(input: Tensor, dim: int, index: Tensor, src: Tensor)": (x, dim, index, source) =>
    scatter(x, dim, index, source, "add"),
  "scatter_reduce_(input: Tensor, dim: int, index: Tensor, src: Tensor, reduce: str, *, include_self: bool=True)":
    scatterReduce,
  "index_reduce_(input: Tensor, dim: int, index: Tensor, source: Tensor, reduce: str, *, include_self: bool=True)":
    (x, dim, index, source, ...how) =>
      scatterReduce(
        x,
        dim,
        along(index, dimOf(dim, x.ndim), x.ndim).expand(source.shape),
        source,
        ...how,
      ),
  "put_(input: Tensor, index: Tensor, source: Tensor, accumulate: bool=False)": putFlat,
});

/** The results of the others are row-major. */
const KEEPS_ORDER = ["index_put_", "index_fill_", "put_"];

function onCopy({ names, parameters, body }: Row): Row {
  const change = body as (x: Tensor, ...rest: unknown[]) => unknown;
  const run = (x: Tensor, ...rest: unknown[]) => {
    // A mask may be the larger of the two.
    const source = names[0].startsWith("masked") ? broadcast([x, rest[0] as Tensor])[0] : x;
    const copy = KEEPS_ORDER.includes(names[0]) ? source.clone() : copied(source);
    change(copy, ...rest);
    return copy;
  };
  return { names: names.map((name) => name.slice(0, -1)), parameters, effect: "maps", body: run };
}

/** A copy of `x` with `source` written to the view that `place` takes. */
function embedded(x: Tensor, source: Tensor, place: (copy: Tensor) => Tensor): Tensor {
  const copy = x.clone();
  place(copy).copy_(source);
  return copy;
}

export function nonzeroColumns(x: Tensor): Tuple {
  const table = own(nonzero(x.ndim === 0 ? x.view([1]) : x));
  return tuple(table.handle.unbind(1));
}

/** PyTorch fills the table a column at a time. */
const nonzero = (x: Tensor) => arranged(x.nonzero(), [1, 0]);

export const indexing: Row[] = [
  ...indexedWrites,
  ...withOut(indexedWrites.map(onCopy)),
  ...withOut(
    computes({
      "gather(input: Tensor, dim: int, index: Tensor)": (x, dim, index) =>
        x.gather(dim, fromZero(index)),
      "index_select(input: Tensor, dim: int, index: Tensor)": (x, dim, index) => {
        if (index.ndim > 1) throw indexError("index_select(): Index is supposed to be a vector");
        return x.indexSelect(dim, fromZero(withRank(index, 1), indexError));
      },
      "masked_select(input: Tensor, mask: Tensor)": (x, mask) => {
        const [values, where] = broadcast([x, maskOf(mask)]);
        return values.maskedSelect(where);
      },
      "take(input: Tensor, index: Tensor)": (x, index) => x.flatten().index(integral(index)),
      "take_along_dim(input: Tensor, indices: Tensor, dim: int=None)": (x, index, dim) => {
        if (dim === null) return x.flatten().gather(0, index.flatten());
        rejectIf(
          index.ndim !== x.ndim,
          "input and indices should have the same number of dimensions",
        );
        return takeAlong(x, x.requiresGrad ? index.clone() : index, dim);
      },
    }),
  ),
  ...plain({
    "nonzero(input: Tensor, *, as_tuple: bool=False, out)": (x, asTuple) =>
      asTuple ? nonzeroColumns(x) : nonzero(x),
    "unravel_index(indices: Tensor, shape: ints)": (flat, shape) => {
      const table = own(sw.stack(unravel(flat, shape), -1));
      return tuple(table.handle.unbind(-1));
    },
  }),
  ...maps({
    "argwhere(input: Tensor)": nonzero,
    "select_scatter(input: Tensor, src: Tensor, dim: int, index: int)": (x, source, dim, index) =>
      embedded(x, source, (copy) => copy.select(dim, index)),
    "slice_scatter(input: Tensor, src: Tensor, dim: int=0, start: int=None, end: int=None, step: int=1)":
      (x, source, dim, ...bounds) =>
        embedded(x, source, (copy) => sliceAlong(copy, dim, ...bounds)),
    "diagonal_scatter(input: Tensor, src: Tensor, offset: int=0, dim1: int=0, dim2: int=1)": (
      x,
      source,
      ...where
    ) => embedded(x, source, (copy) => copy.diagonal(...where)),
    "as_strided_scatter(input: Tensor, src: Tensor, size: sizes, stride: sizes, storage_offset: int=0)":
      (x, source, ...layout) => embedded(x, source, (copy) => copy.asStrided(...layout)),
  }),
];
