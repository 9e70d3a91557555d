// `torch.linalg`, and the calls of `torch` itself that are other names for its own.

import { errorOf, exceptionClass } from "../../python/exceptions.ts";
import type { Tensor } from "../common/core.ts";
import { isInexact } from "../common/dtypes.ts";
import { refuseIf, reworded } from "../common/errors.ts";
import { computes, LibraryModule, maps, type Row, Table } from "../common/table.ts";
import { arranged, range } from "../formulas/layout.ts";
import { cholesky, determinant, invert, solve } from "../formulas/linear-systems.ts";
import { matrixPower } from "../formulas/products.ts";
import { pseudoInverse, rankOf, singularValues } from "../formulas/singular-values.ts";
import { torch, withOut } from "./library.ts";
import { cross, matmulRows } from "./products.ts";
import { norm } from "./reductions.ts";

const LINALG_ERROR = exceptionClass("torch._C._LinAlgError", "RuntimeError");
const complain = (message: string) => errorOf(LINALG_ERROR, message);

function floats(x: Tensor): Tensor {
  if (isInexact(x.dtype)) return x;
  throw reworded(complain(`Expected a floating point or complex tensor as input. Got ${x.dtype}`));
}

/** LAPACK leaves each matrix in column-major order. */
const columnMajor = (x: Tensor) => arranged(x, [...range(x.ndim - 2), x.ndim - 1, x.ndim - 2]);

const inverse = (x: Tensor) => columnMajor(invert(floats(x), complain));

const shared = computes({
  "det(input|A: Tensor)": (x) => determinant(floats(x), complain),
  "matrix_power(input: Tensor, n: int)": (x, power) => {
    refuseIf(power < 0, "a negative matrix power");
    return matrixPower(x, power);
  },
});

export const linalgRows: Row[] = [...shared, ...maps({ "inverse(input: Tensor)": inverse })];

const rows = [
  ...shared,
  ...matmulRows,
  ...maps({
    "inv(A: Tensor)": inverse,
    "cholesky(A: Tensor)": (x) => columnMajor(cholesky(floats(x), complain)),
    "solve(A: Tensor, B: Tensor)": (a, b) => {
      refuseIf(b.ndim > 1 && b.ndim === a.ndim - 1, "solve() for a batch of vectors");
      const x = solve(floats(a), floats(b), complain);
      return b.ndim > 1 ? columnMajor(x) : arranged(x);
    },
  }),
  ...computes({
    "vector_norm(x: Tensor, ord=2, dim: ints=None, keepdim: bool=False, *, dtype: dtype=None)":
      norm,
    "norm(A|input: Tensor, ord=None, dim: ints=None, keepdim: bool=False, *, dtype: dtype=None)": (
      x,
      order,
      dims,
      ...rest
    ) => {
      const ofMatrix = (dims?.length ?? x.ndim) > 1 && order !== null && order !== "fro";
      refuseIf(ofMatrix, "matrix norms other than Frobenius'");
      return norm(x, order, dims, ...rest);
    },
    "matrix_norm(A|input: Tensor, ord='fro', dim: ints=(-2,-1), keepdim: bool=False, *, dtype: dtype=None)":
      (x, order, ...rest) => {
        refuseIf(order !== "fro", "matrix norms other than Frobenius'");
        return norm(x, order, ...rest);
      },
    "svdvals(A: Tensor)": (x) => singularValues(floats(x)),
    "matrix_rank(A|input: Tensor)": (x) => rankOf(floats(x)),
    "pinv(A|input: Tensor)": (x) => pseudoInverse(floats(x), null).inverse,
    "cross(input: Tensor, other: Tensor, *, dim: int=-1)": cross,
  }),
];

export const linalgModule = new LibraryModule(new Table(torch, "torch.linalg", withOut(rows)), {
  LinAlgError: LINALG_ERROR,
});
