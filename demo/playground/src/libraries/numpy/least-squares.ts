// NumPy's calls that rest on singular values: ranks, pseudo-inverses and fits.
import { typeError } from "../../python/errors.ts";
import { Tuple } from "../../python/values.ts";
import { cast } from "../common/convert.ts";
import * as sw from "../common/core.ts";
import { refuseIf } from "../common/errors.ts";
import { computes, plain, type Row } from "../common/table.ts";
import { arranged, range } from "../formulas/layout.ts";
import { pseudoInverse, rankOf, singularValues } from "../formulas/singular-values.ts";
import { floatingWide, resultType } from "./dtypes.ts";
import { linAlgError } from "./errors.ts";
import { numpy } from "./library.ts";

type Tensor = sw.Tensor;

const toFloat = (x: Tensor) => cast(x, floatingWide(x.dtype));

function lstsq(matrix: Tensor, targets: Tensor, cutoff: number | null): Tuple {
  const dtype = resultType(toFloat(matrix), toFloat(targets));
  const [a, b] = [cast(matrix, dtype), cast(targets, dtype)];
  if (a.ndim !== 2)
    throw linAlgError(`${a.ndim}-dimensional array given. Array must be two-dimensional`);
  if (a.shape[0] !== b.shape[0]) throw linAlgError("Incompatible dimensions");
  refuseIf(b.ndim > 2, "lstsq() for more than a matrix of targets");
  const { inverse, rank, values } = pseudoInverse(
    a,
    cutoff !== null && cutoff >= 0 ? cutoff : null,
  );
  const solution = inverse.matmul(b);
  const [rows, columns] = a.shape;
  const residuals =
    rows > columns && rank.eq(columns).item()
      ? a.matmul(solution).sub(b).square().view([rows, -1]).sum(0)
      : sw.zeros([0], { dtype });
  return new Tuple([arranged(solution), residuals, rank.to("int32"), values].map(numpy.present));
}

function polyfit(points: Tensor, values: Tensor, degree: number): Tensor {
  const [x, y] = [cast(points, "float64"), cast(values, "float64")];
  if (x.ndim !== 1) throw typeError("expected 1D vector for x");
  if (x.shape[0] !== y.shape[0]) throw typeError("expected x and y to have same length");
  refuseIf(y.ndim !== 1 || degree < 0, "polyfit() with these arguments");
  const powers = sw.stack(
    range(degree + 1).map((at) => x.pow(degree - at)),
    1,
  );
  // Columns of one length keep the high powers from drowning the low ones.
  const lengths = powers.norm(0);
  return pseudoInverse(powers.div(lengths), null).inverse.matmul(y).div(lengths);
}

export const leastSquares: Row[] = [
  ...plain({ "lstsq(a: Tensor, b: Tensor, rcond: float=None)": lstsq }),
  ...computes({
    "svdvals(x: Tensor)": (x) => singularValues(toFloat(x)),
    "matrix_rank(A: Tensor)": (a) => rankOf(toFloat(a)),
    "pinv(a: Tensor, rcond: float=1e-15)": (a, cutoff) => pseudoInverse(toFloat(a), cutoff).inverse,
  }),
];

export const fits = computes({ "polyfit(x: Tensor, y: Tensor, deg: int)": polyfit });
