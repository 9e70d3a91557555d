// The singular value decomposition, by Jacobi rotations over the core's ops, and what follows from it.
import { spendOperations } from "../../python/limits.ts";
import { spend } from "../common/call.ts";
import * as sw from "../common/core.ts";
import { floatLimits, isComplex } from "../common/dtypes.ts";
import { refuseIf } from "../common/errors.ts";
import { notes } from "../common/notes.ts";
import { session } from "../common/session.ts";

type Tensor = sw.Tensor;

/** `u * s @ v.T` is the matrix, and `s` falls. A column of `u` or `v` is of no use where `s` is 0. */
interface Factors {
  u: Tensor;
  s: Tensor;
  v: Tensor;
}

/** The rotations converge quadratically, so this many sweeps are seldom needed. */
const MOST_SWEEPS = 30;
const RIGHT_ANGLE_COSINE = 1e-15;

/** Rotates two rows in place, until their first `length` elements are orthogonal. False if they were. */
function rotate(pair: Tensor, length: number): boolean {
  const heads = pair.narrow(1, 0, length);
  const [first, product, , second] = heads.matmul(heads.T).toTypedArray() as Float64Array;
  if (Math.abs(product) <= RIGHT_ANGLE_COSINE * Math.sqrt(first * second)) return false;
  const angle = Math.atan((2 * product) / (second - first)) / 2;
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const rotation = sw.tensor([cos, -sin, sin, cos], { dtype: "float64" }).view([2, 2]);
  pair.copy_(rotation.matmul(pair));
  return true;
}

/** For a matrix with no more columns than rows. The identity beside the columns collects the rotations. */
function factorTall(a: Tensor): Factors {
  const [length, count] = a.shape;
  const rows = sw.cat([a.T, sw.eye(count, { dtype: "float64" })], 1);
  for (let sweep = 0, turned = true; turned && sweep < MOST_SWEEPS; sweep++) {
    spend(count * rows.numel);
    spendOperations(20 * count * count);
    turned = false;
    for (let upper = 0; upper < count; upper++) {
      for (let lower = upper + 1; lower < count; lower++) {
        const pair = `${upper}:${lower + 1}:${lower - upper}`;
        if (sw.scope(() => rotate(rows.slice(pair), length))) turned = true;
      }
    }
  }
  const { values: s, indices } = rows.narrow(1, 0, length).norm(1).sort(0, { descending: true });
  const [scaled, v] = rows.indexSelect(0, indices).T.split([length, count]);
  return { u: scaled.div(sw.where(s.eq(0), 1, s)), s, v };
}

function factor(a: Tensor): Factors {
  refuseIf(a.ndim !== 2 || a.numel === 0, "singular values of anything but one matrix");
  refuseIf(isComplex(a.dtype), "singular values of complex numbers");
  refuseIf(a.requiresGrad && session.gradEnabled, "the gradient of singular values");
  refuseIf(!a.isfinite().all().item(), "singular values of a matrix with nan or inf");
  sw.endListing("it leaves out the rotations that find singular values.");
  session.note(notes.rounding);
  const wide = a.to("float64");
  if (a.shape[0] >= a.shape[1]) return factorTall(wide);
  const { u, s, v } = factorTall(wide.T);
  return { u: v, s, v: u };
}

export const singularValues = (a: Tensor) => factor(a).s.to(a.dtype);

/** Which singular values are more than rounding errors. `cutoff` is a share of the largest. */
const significant = (a: Tensor, s: Tensor, cutoff: number | null) =>
  s.gt(s.amax(0).mul(cutoff ?? floatLimits(a.dtype).eps * Math.max(...a.shape)));

export const rankOf = (a: Tensor) => significant(a, factor(a).s, null).sum();

/** The pseudo-inverse, which gives least-squares solutions, and what was found on the way. */
export function pseudoInverse(a: Tensor, cutoff: number | null) {
  const { u, s, v } = factor(a);
  const kept = significant(a, s, cutoff);
  const inverse = v.div(sw.where(kept, s, Infinity)).matmul(u.T);
  return { inverse: inverse.to(a.dtype), rank: kept.sum(), values: s.to(a.dtype) };
}
