// The objects that are indexed in place of being called: `np.mgrid[0:3, 0:4]`, `np.r_[a, 0]`.
import { Complex, PyObject, Slice, Tuple, type Value } from "../../python/values.ts";
import { perform, type Result, tuple } from "../common/call.ts";
import { asTensor, cast, type Operand } from "../common/convert.ts";
import * as sw from "../common/core.ts";
import { refuseIf } from "../common/errors.ts";
import { READERS } from "../common/signature.ts";
import { otherDims, range, withRank } from "../formulas/layout.ts";
import { arange, grids, linspace } from "./creation.ts";
import { resultType } from "./dtypes.ts";
import { concatenate } from "./joining.ts";
import { numpy } from "./library.ts";
import { withStillDims } from "./order.ts";

class Indexable extends PyObject {
  constructor(
    readonly typeName: string,
    private readonly make: (parts: Value[], key: Value) => Result,
  ) {
    super();
  }
  override item = (key: Value) =>
    perform(numpy, this.typeName, "plain", () =>
      this.make(key instanceof Tuple ? key.items : [key], key),
    );
}

/** An imaginary step counts the points, both ends included. */
function rangeOf(part: Value): sw.Tensor {
  refuseIf(!(part instanceof Slice), "a grid of what is no slice");
  const [start, stop, step] = (part as Slice).bounds;
  if (!(step instanceof Complex)) return arange(start ?? 0n, stop, step, null);
  return linspace(READERS.float(start) ?? 0, READERS.float(stop) ?? 0, Math.abs(step.im), true)[0];
}

const grid = (sparse: boolean) => (parts: Value[], key: Value) => {
  const ranges = parts.map(rangeOf);
  if (key instanceof Slice) return ranges[0];
  const made = grids(
    ranges.map((each) => cast(each, resultType(...ranges))),
    sparse,
  );
  return sparse
    ? tuple(made.map((x, dim) => withStillDims(x, otherDims(x.ndim, [dim]))))
    : sw.stack(made);
};

/** How to join: along which axis, at what least rank, and where a shorter array's own dims start. */
type Directive = [axis: number, rank: number, place: number];

/** A first part such as "0,2" overrides the leading numbers of `usual`. */
const joined = (usual: Directive) => (given: Value[]) => {
  const [first] = given;
  const directs = typeof first === "string" && /^-?\d+(, ?-?\d+){0,2}$/.test(first);
  const [axis, rank, place] = Object.assign(
    [...usual],
    directs ? first.split(",").map(Number) : [],
  );
  const operands = given
    .slice(Number(directs))
    .map((part) => (part instanceof Slice ? rangeOf(part) : READERS.Operand(part))) as Operand[];
  refuseIf(
    operands.some((operand) => operand === undefined),
    "r_ or c_ with this string",
  );
  const dtype = resultType(...operands);
  const shaped = (x: sw.Tensor) => {
    const added = rank - x.ndim;
    if (added <= 0) return x;
    return withRank(x, rank).movedim(
      range(x.ndim, added),
      range(x.ndim, place < 0 ? place + added + 1 : place),
    );
  };
  return concatenate(
    operands.map((operand) => shaped(withRank(asTensor(operand, dtype), 1))),
    axis,
  );
};

export const INDEX_TRICKS = {
  mgrid: new Indexable("mgrid", grid(false)),
  ogrid: new Indexable("ogrid", grid(true)),
  r_: new Indexable("r_", joined([0, 1, -1])),
  c_: new Indexable("c_", joined([-1, 2, 0])),
  s_: new Indexable("s_", (_, key) => key),
  index_exp: new Indexable("index_exp", (parts) => new Tuple(parts)),
};
