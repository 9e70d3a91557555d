// The objects that are indexed in place of being called: `np.mgrid[0:3, 0:4]`, `np.r_[a, 0]`.
import { Complex, PyObject, Slice, Tuple, type Value } from "../../python/values.ts";
import { perform, type Result, tuple } from "../common/call.ts";
import { asTensor, cast, type Operand } from "../common/convert.ts";
import * as sw from "../common/core.ts";
import { refuseIf } from "../common/errors.ts";
import { READERS } from "../common/signature.ts";
import { asColumns } from "../formulas/joining.ts";
import { otherDims, withRank } from "../formulas/layout.ts";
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

const joined = (shaped: (x: sw.Tensor) => sw.Tensor, axis: number) => (parts: Value[]) => {
  const operands = parts.map((part) =>
    part instanceof Slice ? rangeOf(part) : READERS.Operand(part),
  ) as Operand[];
  refuseIf(
    operands.some((operand) => operand === undefined),
    "r_ or c_ with a string",
  );
  const dtype = resultType(...operands);
  return concatenate(
    operands.map((operand) => shaped(asTensor(operand, dtype))),
    axis,
  );
};

export const INDEX_TRICKS = {
  mgrid: new Indexable("mgrid", grid(false)),
  ogrid: new Indexable("ogrid", grid(true)),
  r_: new Indexable(
    "r_",
    joined((x) => withRank(x, 1), 0),
  ),
  c_: new Indexable("c_", joined(asColumns, -1)),
  s_: new Indexable("s_", (_, key) => key),
  index_exp: new Indexable("index_exp", (parts) => new Tuple(parts)),
};
