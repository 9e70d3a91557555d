// NumPy's counts of values in bins.

import { PyError } from "../../python/errors.ts";
import { sequenceOf, type Value } from "../../python/values.ts";
import { tuple } from "../common/call.ts";
import { asTensor, cast } from "../common/convert.ts";
import type * as sw from "../common/core.ts";
import { isInexact } from "../common/dtypes.ts";
import { refuseIf, rejectIf, rejectWhere, reworded } from "../common/errors.ts";
import { READERS } from "../common/signature.ts";
import { computes, type Row } from "../common/table.ts";
import { binLimits, binsOf, histogram as countsIn, differences } from "../formulas/statistics.ts";
import { linspace } from "./creation.ts";
import { floatingWide } from "./dtypes.ts";
import { viewOfNew } from "./library.ts";

type Tensor = sw.Tensor;

/** `bins` is the edges themselves, or how many bins divide `limits` evenly. */
function edgesOf(x: Tensor, bins: Tensor, limits: Tensor | null): Tensor {
  if (bins.ndim > 0) {
    const falls = bins.slice(":-1").gt(bins.slice("1:"));
    rejectWhere(falls, "`bins` must increase monotonically, when an array");
    return bins;
  }
  const ends = limits?.to("float64").toArray() as number[] | undefined;
  rejectIf(ends && ends[0] > ends[1], "max must be larger than min in range parameter.");
  const [low, high] = binLimits(x, ends ?? null).map((end) => asTensor(end, floatingWide(x.dtype)));
  return linspace(low, high, Number(bins.item()) + 1, true)[0];
}

function histogram(
  array: Tensor,
  bins: Tensor,
  limits: Tensor | null,
  density: boolean,
  weights: Tensor | null,
) {
  const x = array.flatten();
  const edges = edgesOf(x, bins, limits);
  const found = countsIn(x.to("float64"), edges.to("float64"), weights?.flatten() ?? null);
  const counts = cast(found, weights?.dtype ?? null);
  if (!density) return tuple([counts, edges]);
  return tuple([
    counts
      .to("float64")
      .div(differences(edges, 1, 0))
      .div(counts.sum()),
    edges,
  ]);
}

function histogram2d(x: Tensor, y: Tensor, bins: Value, limits: Tensor | null) {
  const perAxis = READERS.Tensors(sequenceOf(bins)?.length === 2 ? bins : [bins, bins]) ?? [];
  refuseIf(perAxis.length === 0, "histogram2d() with these bins");
  const [rows, columns] = [x, y].map((each, axis) => {
    const values = cast(each, "float64");
    const edges = edgesOf(values, perAxis[axis], limits?.select(0, axis) ?? null);
    return { edges, count: edges.numel - 1, ...binsOf(values, cast(edges, "float64")) };
  });
  const cells = rows.places
    .mul(columns.count)
    .add(columns.places)
    .maskedSelect(rows.inside.logicalAnd(columns.inside));
  const counts = cells.bincount({ minLength: rows.count * columns.count }).to("float64");
  // NumPy also has bins for what lies outside, and gives a view without them.
  const framed = counts.view([rows.count, columns.count]).pad([
    [1, 1],
    [1, 1],
  ]);
  return tuple([viewOfNew(framed, (all) => all.slice("1:-1, 1:-1")), rows.edges, columns.edges]);
}

function bincount(x: Tensor, weights: Tensor | null, minLength: number): Tensor {
  if (isInexact(x.dtype)) {
    const text = `Cannot cast array data from dtype('${x.dtype}') to dtype('int64') according to the rule 'safe'`;
    throw reworded(new PyError("TypeError", text));
  }
  return cast(x, "int64").bincount(
    weights ? { weights: cast(weights, "float64"), minLength } : { minLength },
  );
}

export const histograms: Row[] = computes({
  "histogram(a: Tensor, bins: Tensor=10, range: Tensor=None, density: bool=False, weights: Tensor=None)":
    histogram,
  "histogram_bin_edges(a: Tensor, bins: Tensor=10, range: Tensor=None)": edgesOf,
  "histogram2d(x: Tensor, y: Tensor, bins=10, range: Tensor=None)": histogram2d,
  "bincount(x: Tensor, weights: Tensor=None, minlength: int=0)": bincount,
});
