// A ufunc as an object, with `reduce`, `accumulate`, `outer` and `at`.

import { valueError } from "../../python/errors.ts";
import { spendOperations } from "../../python/limits.ts";
import { type Keywords, PyObject, type Value } from "../../python/values.ts";
import { asTensor, cast, type Operand } from "../common/convert.ts";
import * as sw from "../common/core.ts";
import { refuseIf } from "../common/errors.ts";
import { maps, plain, Table } from "../common/table.ts";
import { unravel } from "../formulas/joining.ts";
import { dimOf, filled, positions, sliceAlong } from "../formulas/layout.ts";
import { lines } from "../formulas/statistics.ts";
import { objectOf } from "./array.ts";
import { apply } from "./elementwise.ts";
import { writeAt } from "./indexing.ts";
import { numpy } from "./library.ts";
import { members } from "./operators.ts";
import { ordered } from "./order.ts";
import { type Axes, extreme, logical, reduce, running, total } from "./reductions.ts";
import { DEFINITIONS, type Definition } from "./ufuncs.ts";

type Tensor = sw.Tensor;

class Ufunc extends PyObject {
  readonly typeName = "numpy.ufunc";
  constructor(readonly definition: Definition) {
    super();
  }
  override call = (args: Value[], keywords: Keywords) =>
    members.functions.call(this.definition.names[0], args, keywords);
  override attribute(name: string): Value | undefined {
    if (name === "nin") return BigInt(this.definition.inputs);
    return name === "__name__" ? this.definition.names[0] : methods.method(this, name);
  }
  override repr = () => `<ufunc '${this.definition.names[0]}'>`;
}

function binary(self: Value, method: string): Definition {
  const { definition } = self as Ufunc;
  if (definition.inputs === 2) return definition;
  throw valueError(`${method} only supported for binary functions`);
}

/** Each slice along `dim`, combined with the result for those before it. */
function folds(definition: Definition, x: Tensor, dim: number): Tensor[] {
  spendOperations(10 * x.shape[dim]);
  const results: Tensor[] = [];
  for (const slice of x.unbind(dim))
    results.push(
      results.length > 0 ? apply(definition, results[results.length - 1], slice) : slice,
    );
  const { dtype } = results.at(-1) ?? x;
  return results.map((result) => cast(result, dtype));
}

function reduceWith(
  definition: Definition,
  x: Tensor,
  axes: Axes,
  dtype: sw.DType | null,
  keep: boolean,
  initial: Operand | null,
  mask: Tensor | null = null,
): Tensor {
  const [name] = definition.names;
  if (name === "add" || name === "multiply")
    return total(name === "add" ? "sum" : "prod", x, axes, dtype, keep, initial, mask);
  if (name === "maximum" || name === "minimum")
    return extreme(name === "maximum" ? "max" : "min", cast(x, dtype), axes, keep, initial, mask);
  refuseIf(initial !== null, `${name}.reduce() with initial`);
  if (name === "logical_and" || name === "logical_or")
    return logical(name === "logical_or" ? "any" : "all", x, axes, keep, mask);
  refuseIf(mask, `${name}.reduce() with where`);
  return reduce(cast(x, dtype), axes, keep, (each, dims, keepDim) => {
    const [flat, shape] = lines(each, dims, keepDim);
    refuseIf(flat.numel === 0, `${name}.reduce() of an empty array`);
    return (folds(definition, flat, flat.ndim - 1).at(-1) as Tensor).reshape(shape);
  });
}

function accumulate(
  definition: Definition,
  x: Tensor,
  axis: number,
  dtype: sw.DType | null,
): Tensor {
  const [name] = definition.names;
  if (name === "add" || name === "multiply")
    return running(name === "add" ? "cumsum" : "cumprod", x, axis, dtype);
  const dim = dimOf(axis, x.ndim);
  return sw.stack(folds(definition, cast(x, dtype), dim), dim);
}

/** Applies the ufunc once for each index, so that duplicates count. */
function applyAt({ definition }: Ufunc, x: Tensor, key: Value, operand: Operand | null): null {
  const others = operand === null ? [] : [operand];
  if (others.length + 1 !== definition.inputs) throw valueError("second operand needed for ufunc");
  writeAt(objectOf(x), key, ({ view, parts }) => {
    if (parts.length === 0) return view.copy_(apply(definition, view, ...others));
    if (definition.op === "add")
      return view.indexPut_(parts, asTensor(others[0], x.dtype), { accumulate: true });
    const places = positions(view.numel)
      .view(view.shape)
      .index(...parts);
    const operands = others.map((other) => asTensor(other, x.dtype).expand(places.shape).flatten());
    const values = view.flatten().clone();
    spendOperations(10 * places.numel);
    for (const [at, place] of [...places.toTypedArray()].entries()) {
      const element = values.select(0, Number(place));
      element.copy_(apply(definition, element, ...operands.map((each) => each.select(0, at))));
    }
    return view.indexPut_(unravel(places, view.shape), values.index(places));
  });
  return null;
}

const methods: Table = new Table(numpy, "numpy.ufunc", [
  ...maps({
    "reduce(self, array: Tensor, axis: ints?=0, dtype: dtype=None, out, keepdims: bool=False, initial: Operand=None, where: Tensor=None)":
      (self, ...rest) => reduceWith(binary(self, "reduce"), ...rest),
    "accumulate(self, array: Tensor, axis: int=0, dtype: dtype=None, out)": (self, ...rest) =>
      accumulate(binary(self, "accumulate"), ...rest),
    "reduceat(self, array: Tensor, indices: ints, axis: int=0)": (self, x, starts, axis) => {
      const stop = (at: number) =>
        at + 1 < starts.length ? Math.max(starts[at] + 1, starts[at + 1]) : null;
      const part = (start: number, at: number) =>
        reduceWith(
          binary(self, "reduceat"),
          sliceAlong(x, axis, start, stop(at)),
          [axis],
          null,
          true,
          null,
        );
      return sw.cat(starts.map(part), axis);
    },
    "outer(self, A: Tensor, B: Tensor, *, out)": (self, a, b) => {
      const spread = a.reshape([...a.shape, ...filled(b.ndim, 1)]);
      return ordered(apply(binary(self, "outer"), spread, b), [spread, b]);
    },
  }),
  ...plain({
    "at(self, a: Tensor, indices, b: Operand=None)": (self, ...rest) =>
      applyAt(self as Ufunc, ...rest),
  }),
]);

export const UFUNCS = Object.fromEntries(
  DEFINITIONS.flatMap((definition) => {
    const ufunc = new Ufunc(definition);
    return definition.names.map((name) => [name, ufunc]);
  }),
);
