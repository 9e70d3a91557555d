// Square systems of linear equations, by Gaussian elimination over the core's ops.
import type { PyError } from "../../python/errors.ts";
import { spendOperations } from "../../python/limits.ts";
import { spend } from "../common/call.ts";
import * as sw from "../common/core.ts";
import { isComplex } from "../common/dtypes.ts";
import { refuseIf, reworded } from "../common/errors.ts";
import { notes } from "../common/notes.ts";
import { session } from "../common/session.ts";
import { takeAlong } from "./joining.ts";
import { broadcastShapes, positions } from "./layout.ts";

type Tensor = sw.Tensor;

/** Makes a library's error for a matrix that is not square, or is singular. */
export type Complaint = (message: string) => PyError;

/** Turns each matrix of `a` into the identity, which turns `b` into the solution. */
function eliminate(a: Tensor, b: Tensor) {
  const size = a.shape[a.ndim - 1];
  const batch = broadcastShapes([a, b].map(({ shape }) => shape.slice(0, -2)));
  const parts = [a, b].map((x) => x.to("float64").expand([...batch, ...x.shape.slice(-2)]));
  const places = positions(size).unsqueeze(1);
  let rows = sw.cat(parts, -1);
  let determinant = sw.ones([...batch, 1, 1], { dtype: "float64" });
  spend(size * rows.numel);
  spendOperations(100 * size);
  for (let step = 0; step < size; step++) {
    // The row with the largest entry goes first, so that no rounding error is magnified.
    const sizes = rows.detach().narrow(-1, step, 1).abs().maskedFill(places.lt(step), -1);
    const best = sizes.argmax(-2, { keepDim: true });
    rows = takeAlong(
      rows,
      sw.where(places.eq(step), best, sw.where(places.eq(best), step, places)),
      -2,
    );
    const pivot = rows.narrow(-2, step, 1).narrow(-1, step, 1);
    const row = rows.narrow(-2, step, 1).div(sw.where(pivot.eq(0), 1, pivot));
    determinant = determinant.mul(sw.where(best.eq(step), pivot, pivot.neg()));
    rows = sw.where(places.eq(step), row, rows.sub(rows.narrow(-1, step, 1).mul(row)));
  }
  session.note(notes.rounding);
  return { solution: rows.slice(["...", [size, null]]), determinant: determinant.view(batch) };
}

function checkSquare(a: Tensor, complain: Complaint): void {
  refuseIf(isComplex(a.dtype), "linear systems of complex numbers");
  if (a.ndim >= 2 && a.shape.at(-1) === a.shape.at(-2)) return;
  throw reworded(complain("Last 2 dimensions of the array must be square"));
}

export function determinant(a: Tensor, complain: Complaint): Tensor {
  checkSquare(a, complain);
  return eliminate(a, a.narrow(-1, 0, 0)).determinant.to(a.dtype);
}

/** The `x` for which `a @ x` is `b`, which is a vector or a stack of matrices. */
export function solve(a: Tensor, b: Tensor, complain: Complaint): Tensor {
  checkSquare(a, complain);
  const { solution, determinant } = eliminate(a, b.ndim === 1 ? b.unsqueeze(1) : b);
  if (a.device !== "meta" && !determinant.all().item()) throw reworded(complain("Singular matrix"));
  return (b.ndim === 1 ? solution.squeeze(-1) : solution).to(a.dtype);
}

/** The lower triangle `l` for which `l @ l.T` is the matrix, a column at a time. */
export function cholesky(a: Tensor, complain: Complaint): Tensor {
  checkSquare(a, complain);
  const size = a.shape[a.ndim - 1];
  spend(size * a.numel);
  spendOperations(100 * size);
  const columns: Tensor[] = [];
  let rest = a.to("float64");
  for (let step = 0; step < size; step++) {
    const pivot = rest.narrow(-2, step, 1).narrow(-1, step, 1);
    if (!pivot.gt(0).all().item()) throw reworded(complain("Matrix is not positive definite"));
    const column = rest.narrow(-1, step, 1).div(pivot.sqrt());
    rest = rest.sub(column.mul(column.transpose(-2, -1)));
    columns.push(column);
  }
  return sw.cat(columns, -1).tril().to(a.dtype);
}

export const invert = (a: Tensor, complain: Complaint) =>
  solve(a, sw.eye(a.shape.at(-1) ?? 0, { dtype: a.dtype }), complain);
