// NumPy's `a[key]`, and its calls that read or write through index arrays.

import { indexError, typeError, unsupported, valueError } from "../../python/errors.ts";
import { Slice, Tuple, typeName, type Value } from "../../python/values.ts";
import { current, handleOf, own, perform, tuple } from "../common/call.ts";
import { asTensor, cast, isHandle, itemsOf, type Operand, TypedNumber } from "../common/convert.ts";
import * as sw from "../common/core.ts";
import { isInexact, isUnsigned } from "../common/dtypes.ts";
import { choice, rejectIf, reworded } from "../common/errors.ts";
import { READERS } from "../common/signature.ts";
import { computes, maps, plain, type Row, row, writes } from "../common/table.ts";
import { PyTensor } from "../common/tensor.ts";
import { dropValues, write } from "../common/write.ts";
import { castable } from "../formulas/casts.ts";
import { explain, type Part, partsOf, type Selection, select } from "../formulas/indexing.ts";
import { lowerMask, mainDiagonals, unravel, upperMask } from "../formulas/joining.ts";
import * as layout from "../formulas/layout.ts";
import {
  along,
  arranged,
  broadcast,
  dimOf,
  filled,
  otherDims,
  positions,
  range,
} from "../formulas/layout.ts";
import { NdArray } from "./array.ts";
import { checkFits, resultType } from "./dtypes.ts";
import { tight } from "./errors.ts";
import { arrayOfData, numpy, stored, viewOfNew } from "./library.ts";
import { commonOrder, ordered, withStillDims } from "./order.ts";

type Tensor = sw.Tensor;

/** `first` is where the picked dims stand in the result. */
type Placed = Selection & { first: number; apart: boolean };

/**
 * Beside an index array, an integer counts as one too. If anything stands between them, the dims
 * that they make go first.
 */
function selected(x: Tensor, parts: Part[]): Placed {
  const basic = select(x, parts);
  const selection = { ...basic, view: withStillDims(basic.view, basic.added) };
  const { view, dims, picks } = selection;
  const places = range(parts.length).filter(
    (at) => isHandle(parts[at]) || typeof parts[at] === "number",
  );
  const adjacent = places[places.length - 1] - places[0] < places.length;
  if (picks.length === 0 || adjacent) return { ...selection, first: dims[0], apart: false };
  const moved = view.permute([...dims, ...otherDims(view.ndim, dims)]);
  return {
    ...selection,
    view: moved,
    dims: range(dims.length),
    parts: picks,
    first: 0,
    apart: true,
  };
}

/** NumPy makes the result with the picked dims slowest in memory, and then moves them to their place. */
function gathered(selection: Placed): Tensor | NdArray {
  const { view, dims, picks, first } = selection;
  const picked = view.index(...selection.parts);
  const kept = otherDims(view.ndim, dims);
  const count = picked.ndim - kept.length;
  explain(selection, picked.shape, first, count, selection.apart);
  const ofIndices = commonOrder(
    picks.filter(({ dtype }) => dtype !== "bool"),
    count,
  ).map((dim) => first + dim);
  const ofRest = layout
    .orderOf(view)
    .filter((dim) => kept.includes(dim))
    .map((dim) => kept.indexOf(dim));
  const result = arranged(picked, [
    ...ofIndices,
    ...ofRest.map((dim) => (dim < first ? dim : dim + count)),
  ]);
  if (first === 0) return result;
  const [place, front] = [range(count, first), range(count)];
  return viewOfNew(result.movedim(place, front), (made) => made.movedim(front, place)) as NdArray;
}

export function item(array: NdArray, key: Value): Value {
  return perform(numpy, "getitem", "plain", () => {
    const parts = partsOf(key);
    const selection = selected(handleOf(array), parts);
    if (selection.picks.length > 0) return gathered(selection);
    const { view } = selection;
    if (view.ndim === 0 && !parts.includes("...")) return numpy.present(view);
    // An index array of rank 0 selects as an integer does, but copies.
    return (key instanceof Tuple ? key.items : [key]).some((part) => part instanceof NdArray)
      ? view.clone()
      : view;
  });
}

/** What is assigned to an array of `dtype`. */
export function assigned(value: Value, dtype: sw.DType): sw.Operand {
  if (itemsOf(value)) return arrayOfData(value, dtype);
  if (value === null && isInexact(dtype)) return NaN;
  // A NumPy scalar is cast to an unsigned dtype, where a Python int would have to fit.
  const isChecked = value instanceof TypedNumber && !isUnsigned(dtype);
  const operand = isChecked ? value.value : READERS.Operand(value);
  if (isHandle(operand)) return castable(operand, dtype);
  if (operand !== undefined) return stored(operand, dtype);
  throw unsupported(`a '${typeName(value)}' in an array`, "It holds numbers alone.");
}

/** `target[...] = values`. */
export function assign(target: Tensor, values: sw.Operand): void {
  if (!isHandle(values)) return void target.fill_(values);
  let source = values;
  while (source.ndim > target.ndim && source.shape[0] === 1) source = source.squeeze(0);
  const fits =
    source.ndim <= target.ndim &&
    source.shape.every((size, dim) => size === 1 || size === target.shape.at(dim - source.ndim));
  if (fits) return void target.copy_(source);
  throw valueError(
    target.ndim === 0
      ? "setting an array element with a sequence."
      : `could not broadcast input array from shape ${tight(source.shape)} into shape ${tight(target.shape)}`,
  );
}

/** Runs `change` on the view and the index tensors of `array[key]`, as one write. */
export function writeAt(
  array: NdArray,
  key: Value,
  change: (selection: Selection) => unknown,
): void {
  const parts = partsOf(key);
  if (current.lacksValues) dropValues(array);
  const selection = selected(handleOf(array), parts);
  write(array, () => change(selection), selection.view);
}

/** NumPy has rules of its own for what is assigned to one element, or through one whole mask. */
function checkAssignable(view: Tensor, key: Value, values: Tensor, isArray: boolean): void {
  if (view.ndim === 0 && values.ndim > 0 && !partsOf(key).includes("...")) {
    if (isArray || isInexact(view.dtype))
      throw valueError("setting an array element with a sequence.");
    throw reworded(typeError("int() argument must be a real number, not a sequence"));
  }
  const mask = key instanceof NdArray && key.handle.dtype === "bool" ? key.handle : null;
  if (!mask || !layout.sameInts(mask.shape, view.shape) || mask.device === "meta") return;
  const what = "NumPy boolean array indexing assignment";
  if (values.ndim > 1) {
    throw typeError(
      `${what} requires a 0 or 1-dimensional input, input has ${values.ndim} dimensions`,
    );
  }
  const count = values.numel === 1 ? 1 : Number(mask.sum().item());
  if (count === values.numel) return;
  throw valueError(
    `${what} cannot assign ${values.numel} input values to the ${count} output values where the mask is true`,
  );
}

export function setItem(array: NdArray, key: Value, value: Value): void {
  perform(numpy, "setitem", "plain", () => {
    const values = assigned(value, array.handle.dtype);
    writeAt(array, key, ({ view, parts }) => {
      if (isHandle(values)) checkAssignable(view, key, values, value instanceof PyTensor);
      return parts.length > 0 ? view.indexPut_(parts, values) : assign(view, values);
    });
    return null;
  });
}

/** Indices into `size` items, with those out of range treated as `mode` says. */
function bounded(indices: Tensor, size: number, mode: string): Tensor {
  if (isInexact(indices.dtype) && indices.numel > 0) {
    throw reworded(
      typeError(
        `Cannot cast array data from dtype('${indices.dtype}') to dtype('int64') according to the rule 'safe'`,
      ),
    );
  }
  const whole = cast(indices, "int64");
  if (choice("mode", mode, ["raise", "wrap", "clip"]) === "raise") return whole;
  return mode === "wrap" ? whole.remainder(size) : whole.clamp(0, size - 1);
}

/** With no axis, a call works on the flattened array. */
export const alongAxis = (x: Tensor, axis: number | null): [Tensor, number] =>
  axis === null ? [x.flatten(), 0] : [x, dimOf(axis, x.ndim)];

function take(array: Tensor, indices: Tensor, axis: number | null, mode: string): Tensor {
  const [x, dim] = alongAxis(array, axis);
  const places = bounded(indices, x.shape[dim], mode);
  return x.indexSelect(dim, places.flatten()).view(x.shape.toSpliced(dim, 1, ...places.shape));
}

const compress = (x: Tensor, condition: Tensor, axis: number | null) =>
  take(x, condition.flatten().nonzero().flatten(), axis, "raise");

/** The first `count` values, repeated as often as that takes. */
export const cycled = (values: Tensor, count: number) =>
  values.flatten().index(positions(count).remainder(values.numel));

/** Writes to positions in the flattened array. */
export function putFlat(x: Tensor, indices: Tensor, values: Tensor, mode = "raise"): void {
  const flat = positions(x.numel).index(bounded(indices, x.numel, mode).flatten());
  if (values.numel > 0) x.indexPut_(unravel(flat, x.shape), cycled(values, flat.numel));
}

function choose(index: Tensor, choices: Tensor[], mode: string): Tensor {
  const [places, ...options] = broadcast([bounded(index, choices.length, mode), ...choices]);
  if (places.lt(0).logicalOr(places.ge(choices.length)).any().item())
    throw valueError("invalid entry in choice array");
  const dtype = resultType(...choices);
  return sw
    .stack(options.map((each) => cast(each, dtype)))
    .gather(0, places.unsqueeze(0))
    .select(0, 0);
}

/** The columns of one table, which is their base. */
function nonzero(x: Tensor): Tuple {
  if (x.ndim === 0) throw reworded(valueError("Calling nonzero on 0d arrays is not allowed."));
  return tuple(own(x.nonzero()).handle.unbind(1));
}

const columnsOf = (mask: Tensor) =>
  tuple(
    mask
      .nonzero()
      .unbind(1)
      .map((column) => column.clone()),
  );

export function where(condition: Tensor, a: Operand, b: Operand): Tensor {
  const dtype = resultType(a, b);
  for (const operand of [a, b]) checkFits(operand, dtype);
  const chosen = sw.where(cast(condition, "bool"), asTensor(a, dtype), asTensor(b, dtype));
  return ordered(chosen, [condition, a, b].filter(isHandle), null);
}

function selectFirst(conditions: Tensor[], choices: Tensor[], fallback: Operand): Tensor {
  if (conditions.length !== choices.length)
    throw valueError("list of cases must be same length as list of conditions");
  const dtype = resultType(...choices, fallback);
  return arranged(
    conditions.reduceRight(
      (rest, condition, at) => sw.where(condition, cast(choices[at], dtype), rest),
      asTensor(fallback, dtype),
    ),
  );
}

/** The index arrays that pair `indices` along `dim` with every position of the other dims. */
const alongWith = (x: Tensor, indices: Tensor, dim: number) =>
  x.shape.map((size, at) => (at === dim ? indices : along(positions(size), at, x.ndim)));

function sameRank(x: Tensor, indices: Tensor): Tensor {
  if (indices.ndim === x.ndim) return indices;
  throw valueError("`indices` and `arr` must have the same number of dimensions");
}

function unravelIndex(indices: Tensor, shape: number[], order: string): Tuple {
  const size = layout.product(shape);
  if (indices.lt(0).logicalOr(indices.ge(size)).any().item()) {
    throw reworded(valueError(`index is out of bounds for array with size ${size}`));
  }
  const parts =
    order === "F" ? unravel(indices, shape.toReversed()).reverse() : unravel(indices, shape);
  if (indices.ndim === 0) return new Tuple(parts.map(numpy.present));
  return tuple(own(sw.stack(parts, -1)).handle.unbind(-1));
}

function ravelIndex(parts: Tensor[], shape: number[], mode: string, order: string): Tensor {
  rejectIf(
    parts.length !== shape.length,
    `parameter multi_index must be a sequence of length ${shape.length}`,
  );
  const strides = layout.denseStrides(
    shape,
    order === "F" ? range(shape.length).reverse() : undefined,
  );
  const terms = parts.map((part, dim) => {
    const index = bounded(part, shape[dim], mode);
    if (index.lt(0).logicalOr(index.ge(shape[dim])).any().item())
      throw valueError("invalid entry in coordinates array");
    return index.mul(strides[dim]);
  });
  return terms.reduce((sum, term) => sum.add(term));
}

function fillDiagonal(x: Tensor, values: Tensor, wraps: boolean): void {
  if (x.ndim < 2) throw valueError("array must be at least 2-d");
  rejectIf(
    x.ndim > 2 && new Set(x.shape).size > 1,
    "All dimensions of input must be of equal length",
  );
  const diagonals = mainDiagonals(x, wraps);
  const lengths = diagonals.map(({ numel }) => numel);
  const parts = cycled(
    values,
    lengths.reduce((sum, length) => sum + length, 0),
  ).split(lengths);
  for (const [at, diagonal] of diagonals.entries()) diagonal.copy_(parts[at]);
}

/** The positions that an integer, a slice, a mask or a list picks among `size`. */
export function positionsOf(key: Value, size: number): Tensor {
  const all = positions(size);
  if (key instanceof Slice) return select(all, partsOf(key)).view;
  const indices = READERS.Tensor(key);
  if (!indices || (isInexact(indices.dtype) && indices.numel > 0))
    throw indexError("arrays used as indices must be of integer (or boolean) type");
  return all.index(isInexact(indices.dtype) ? positions(0) : indices.flatten());
}

const diagonalIndices = (size: number, rank: number) =>
  new Tuple(filled(rank, own(positions(size))));

const triangles = Object.entries({ tril: lowerMask, triu: upperMask }).flatMap(([name, mask]) => [
  row("plain", `${name}_indices(n: int, k: int=0, m: int=None)`, (rows, offset, columns) =>
    columnsOf(mask(rows, columns ?? rows, offset)),
  ),
  row("plain", `${name}_indices_from(arr: Tensor, k: int=0)`, ({ shape }, offset) =>
    columnsOf(mask(shape[0], shape[1], offset)),
  ),
]);

export const indexing: Row[] = [
  ...computes({
    "take(a: Tensor, indices: Tensor, axis: int=None, out, mode: str='raise')": take,
    "choose(a: Tensor, choices: Tensors, out, mode: str='raise')": choose,
  }),
  ...plain({ "nonzero(a: Tensor)": nonzero }),
  ...writes({
    "put(a: Tensor, ind|indices: Tensor, v|values: Tensor, mode: str='raise')": putFlat,
  }),
];

export const indexingMethods = computes({
  "compress(a: Tensor, condition: Tensor, axis: int=None, out)": compress,
});

export const indexingFunctions: Row[] = [
  ...triangles,
  ...computes({
    "compress(condition: Tensor, a: Tensor, axis: int=None, out)": (condition, x, axis) =>
      compress(x, condition, axis),
    "extract(condition: Tensor, arr: Tensor)": (condition, x) => compress(x, condition, null),
    "ravel_multi_index(multi_index: Tensors, dims: ints, mode: str='raise', order: str='C')":
      ravelIndex,
  }),
  ...maps({
    "take_along_axis(arr: Tensor, indices: Tensor, axis: int?=-1)": (array, indices, axis) => {
      const [x, dim] = alongAxis(array, axis);
      const places = alongWith(x, sameRank(x, indices), dim);
      return arranged(x.index(...places), commonOrder(places, x.ndim));
    },
  }),
  ...plain({
    "argwhere(a: Tensor)": (x) => viewOfNew(arranged(x.nonzero().T), (table) => table.T),
    "flatnonzero(a: Tensor)": (x) =>
      viewOfNew(x.flatten().nonzero(), (table) => table.select(1, 0)),
    "where(condition: Tensor)": nonzero,
    "where(condition: Tensor, x: Operand, y: Operand)": where,
    "select(condlist: Tensors, choicelist: Tensors, default: Operand=0)": selectFirst,
    "unravel_index(indices: Tensor, shape: ints, order: str='C')": unravelIndex,
    "diag_indices(n: int, ndim: int=2)": diagonalIndices,
    "diag_indices_from(arr: Tensor)": (x) => diagonalIndices(x.shape[0], x.ndim),
    "ix_(*args: Tensors)": (vectors) => {
      rejectIf(
        vectors.some(({ ndim }) => ndim !== 1),
        "Cross index must be 1 dimensional",
      );
      return tuple(
        vectors.map((x, dim) => along(x.dtype === "bool" ? x.nonzero() : x, dim, vectors.length)),
      );
    },
  }),
  ...writes({
    "put_along_axis(arr: Tensor, indices: Tensor, values: Tensor, axis: int)": (
      x,
      indices,
      values,
      axis,
    ) => x.indexPut_(alongWith(x, sameRank(x, indices), dimOf(axis, x.ndim)), values),
    "putmask(a: Tensor, mask: Tensor, values: Tensor)": (x, mask, values) => {
      const chosen = cast(mask, "bool").reshape(x.shape);
      x.indexPut_([chosen], cycled(values, x.numel).view(x.shape).maskedSelect(chosen));
    },
    "place(arr: Tensor, mask: Tensor, vals: Tensor)": (x, mask, values) =>
      putFlat(x, mask.flatten().nonzero(), values),
    "fill_diagonal(a: Tensor, val: Tensor, wrap: bool=False)": fillDiagonal,
  }),
];
