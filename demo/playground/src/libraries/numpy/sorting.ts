// NumPy's sorting, searching and set functions.

import { NamedTuple } from "../../python/containers.ts";
import { valueError } from "../../python/errors.ts";
import { toValue, tuple } from "../common/call.ts";
import { cast } from "../common/convert.ts";
import * as sw from "../common/core.ts";
import { Kind, kindOf } from "../common/dtypes.ts";
import { choice, refuseIf, rejectIf, rejectWhere } from "../common/errors.ts";
import { notes } from "../common/notes.ts";
import { session } from "../common/session.ts";
import { computes, maps, type Row, row, writes } from "../common/table.ts";
import { arranged, dimOf } from "../formulas/layout.ts";
import { distinct, isIn, withoutNan } from "../formulas/statistics.ts";
import { noteTies } from "../formulas/ties.ts";
import { resultType } from "./dtypes.ts";
import { alongAxis } from "./indexing.ts";
import { concatenate } from "./joining.ts";
import { orderFor } from "./order.ts";

type Tensor = sw.Tensor;

function sorted(array: Tensor, axis: number | null, descending: boolean | null = null): Tensor {
  const [x, dim] = alongAxis(array, axis);
  refuseIf(descending && x.isnan().any().item(), "a descending sort of NaN");
  return arranged(x.sort(dim, { descending: descending ?? false }).values, orderFor("K", x));
}

function argsort(array: Tensor, axis: number | null, stable: boolean): Tensor {
  const [x, dim] = alongAxis(array, axis);
  const { values, indices } = x.sort(dim);
  if (!stable) noteTies(values, dim);
  return indices;
}

/** A sorted array is partitioned at every place. */
function partitioned<Result>(
  x: Tensor,
  places: number[],
  axis: number | null,
  sort: () => Result,
): Result {
  const size = axis === null ? x.numel : x.shape[dimOf(axis, x.ndim)];
  const outside = places.find((place) => place < -size || place >= size);
  if (outside !== undefined) throw valueError(`kth(=${outside}) out of bounds (${size})`);
  session.note(notes.ties);
  return sort();
}

const together = (a: Tensor, b: Tensor) => [a, b].map((x) => cast(x, resultType(a, b)));

export function searchsorted(
  list: Tensor,
  values: Tensor,
  side: string,
  sorter: Tensor | null = null,
): Tensor {
  const [haystack, needles] = together(sorter ? list.index(sorter) : list, values);
  return sw.searchsorted(haystack, needles, {
    right: choice("side", side, ["left", "right"]) === "right",
  });
}

function digitize(x: Tensor, bins: Tensor, right: boolean): Tensor {
  const side = right ? "left" : "right";
  const falls = bins.numel > 1 && bins.select(0, -1).lt(bins.select(0, 0)).item<boolean>();
  const rising = falls ? bins.flip(0) : bins;
  const text = "bins must be monotonically increasing or decreasing";
  rejectWhere(rising.slice(":-1").gt(rising.slice("1:")), text);
  const places = searchsorted(rising, x, side);
  return falls ? places.neg().add(bins.numel) : places;
}

function groups(x: Tensor, axis: number | null) {
  const slices = axis === null ? x.flatten() : x.movedim(dimOf(axis, x.ndim), 0);
  // Among single elements all NaNs count as one, which comes last.
  const mergesNans = axis === null && kindOf(x.dtype) === Kind.Float;
  const { first, inverse, counts } = distinct(
    mergesNans ? sw.stack([slices.isnan().to(x.dtype), withoutNan(slices, 0)], 1) : slices,
  );
  const values = slices.indexSelect(0, first);
  return {
    values: axis === null ? values : values.movedim(0, axis),
    indices: first,
    inverse_indices: axis === null ? inverse.view(x.shape) : inverse,
    counts,
  };
}

function unique(x: Tensor, index: boolean, inverse: boolean, counts: boolean, axis: number | null) {
  const wanted = Object.values(groups(x, axis)).filter(
    (_, at) => [true, index, inverse, counts][at],
  );
  return wanted.length === 1 ? wanted[0] : tuple(wanted);
}

const NAMED_UNIQUES = {
  All: ["values", "indices", "inverse_indices", "counts"],
  Counts: ["values", "counts"],
  Inverse: ["values", "inverse_indices"],
} as const;

const namedUniques = Object.entries(NAMED_UNIQUES).map(([name, fields]) =>
  row("computes", `unique_${name.toLowerCase()}(x: Tensor)`, (x) => {
    const found = groups(x, null);
    return new NamedTuple(
      `Unique${name}Result`,
      fields,
      fields.map((field) => toValue(found[field])),
    );
  }),
);

const setOf = (x: Tensor) => groups(x, null).values;
const contains = (elements: Tensor, tested: Tensor) =>
  isIn(...(together(elements, tested) as [Tensor, Tensor]));

function without(a: Tensor, b: Tensor): Tensor {
  const values = setOf(a);
  return values.maskedSelect(contains(values, b).logicalNot());
}

function intersect(a: Tensor, b: Tensor, withIndices: boolean) {
  const [first, second] = together(a, b).map((x) => groups(x, null));
  const [inSecond, inFirst] = [contains(first.values, b), contains(second.values, a)];
  const values = first.values.maskedSelect(inSecond);
  return withIndices
    ? tuple([values, first.indices.maskedSelect(inSecond), second.indices.maskedSelect(inFirst)])
    : values;
}

export const sorting: Row[] = computes({
  "argsort(a: Tensor, axis: int?=-1, kind: str=None, *, stable: bool=None)": (
    x,
    axis,
    kind,
    stable,
  ) => argsort(x, axis, stable || kind === "stable" || kind === "mergesort"),
  "argpartition(a: Tensor, kth: ints, axis: int?=-1)": (x, places, axis) =>
    partitioned(x, places, axis, () => argsort(x, axis, true)),
  "searchsorted(a: Tensor, v: Tensor, side: str='left', sorter: Tensor=None)": searchsorted,
});

export const sortingMethods = writes({
  "sort(a: Tensor, axis: int=-1, kind: str=None, *, stable: bool=None, descending: bool=None)": (
    x,
    axis,
    _kind,
    _stable,
    descending,
  ) => x.copy_(sorted(x, axis, descending)),
  "partition(a: Tensor, kth: ints, axis: int=-1)": (x, places, axis) =>
    partitioned(x, places, axis, () => x.copy_(sorted(x, axis))),
});

export const sortingFunctions: Row[] = [
  ...namedUniques,
  ...maps({
    "sort(a: Tensor, axis: int?=-1, kind: str=None, *, stable: bool=None, descending: bool=None)": (
      x,
      axis,
      _kind,
      _stable,
      descending,
    ) => sorted(x, axis, descending),
    "partition(a: Tensor, kth: ints, axis: int?=-1)": (x, places, axis) =>
      partitioned(x, places, axis, () => sorted(x, axis)),
    "unique(ar: Tensor, return_index: bool=False, return_inverse: bool=False, return_counts: bool=False, axis: int=None)":
      unique,
  }),
  ...computes({
    "lexsort(keys: Tensors, axis: int=-1)": (keys, axis) => {
      const [first, ...others] = keys;
      rejectIf(
        others.some(({ shape }) => `${shape}` !== `${first.shape}`),
        "all keys need to be the same shape",
      );
      const reorder = (order: Tensor, key: Tensor) =>
        order.gather(axis, key.gather(axis, order).argsort(axis));
      return others.reduce(reorder, first.argsort(axis));
    },
    "digitize(x: Tensor, bins: Tensor, right: bool=False)": digitize,
    "isin(element: Tensor, test_elements: Tensor, assume_unique: bool=False, invert: bool=False)": (
      a,
      b,
      _unique,
      invert,
    ) => contains(a, b).ne(invert),
    "intersect1d(ar1: Tensor, ar2: Tensor, assume_unique: bool=False, return_indices: bool=False)":
      (a, b, _unique, withIndices) => intersect(a, b, withIndices),
    "union1d(ar1: Tensor, ar2: Tensor)": (a, b) => setOf(concatenate([a, b], null)),
    "setdiff1d(ar1: Tensor, ar2: Tensor, assume_unique: bool=False)": (a, b, asGiven) =>
      asGiven ? a.maskedSelect(contains(a, b).logicalNot()) : without(a, b),
    "setxor1d(ar1: Tensor, ar2: Tensor, assume_unique: bool=False)": (a, b) =>
      setOf(concatenate([without(a, b), without(b, a)], null)),
  }),
];
