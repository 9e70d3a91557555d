// PyTorch's matrix products.

import type * as sw from "stridewise";
import { runtimeError } from "../../python/errors.ts";
import { current } from "../common/call.ts";
import { toCore } from "../common/convert.ts";
import type { PyNumber } from "../common/dtypes.ts";
import { reworded } from "../common/errors.ts";
import { computes, plain, type Row } from "../common/table.ts";
import { pairedDims } from "../formulas/contractions.ts";
import { broadcastShapes } from "../formulas/layout.ts";
import * as products from "../formulas/products.ts";
import { einsum } from "./einsum.ts";
import { inPlace } from "./elementwise.ts";
import { checkOneDType, withOut } from "./library.ts";

type Tensor = sw.Tensor;

function matmul(a: Tensor, b: Tensor): Tensor {
  const byRanks: Record<string, string> = { 11: "dot", 21: "mv", 12: "Squeeze4", 22: "mm" };
  current.name = byRanks[`${a.ndim}${b.ndim}`] ?? "unsafe_view";
  return products.matmul(a, b);
}

/** A product that takes operands of exactly these ranks, and does not broadcast. */
const ofRanks = (first: number, second: number) => (a: Tensor, b: Tensor) => {
  if (first === 3 && a.ndim !== 3) throw runtimeError("batch1 must be a 3D tensor");
  if (a.ndim !== first || b.ndim !== second || (first === 3 && a.shape[0] !== b.shape[0])) {
    const given = `got shapes [${a.shape.join(", ")}] and [${b.shape.join(", ")}]`;
    const wanted = `${first}D and ${second}D tensors${first === 3 ? " of one batch size" : ""}`;
    throw reworded(runtimeError(`${current.name}: expected ${wanted}, but ${given}`));
  }
  return products.matmul(a, b);
};

const [dot, mv, mm, bmm] = [ofRanks(1, 1), ofRanks(2, 1), ofRanks(2, 2), ofRanks(3, 3)];

function outer(a: Tensor, b: Tensor): Tensor {
  if (a.ndim === 1 && b.ndim === 1) return products.outer(a, b);
  throw reworded(runtimeError("outer: Expected 1-D arguments"));
}

const added =
  (multiply: (a: Tensor, b: Tensor) => Tensor) =>
  (x: Tensor, a: Tensor, b: Tensor, beta: PyNumber, alpha: PyNumber) => {
    const times = (y: Tensor, factor: PyNumber) => (factor === 1n ? y : y.mul(toCore(factor)));
    return times(multiply(a, b), alpha).add(times(x, beta));
  };

const sums = computes({
  "addmm(input: Tensor, mat1: Tensor, mat2: Tensor, *, beta: Number=1, alpha: Number=1)": added(mm),
  "addmv(input: Tensor, mat: Tensor, vec: Tensor, *, beta: Number=1, alpha: Number=1)": added(mv),
  "addr(input: Tensor, vec1: Tensor, vec2: Tensor, *, beta: Number=1, alpha: Number=1)":
    added(outer),
  "baddbmm(input: Tensor, batch1: Tensor, batch2: Tensor, *, beta: Number=1, alpha: Number=1)":
    added(bmm),
  "addbmm(input: Tensor, batch1: Tensor, batch2: Tensor, *, beta: Number=1, alpha: Number=1)":
    added((a, b) => bmm(a, b).sum(0)),
});

export function cross(a: Tensor, b: Tensor, dim: number | null): Tensor {
  checkOneDType(a, b);
  const shape = broadcastShapes([a.shape, b.shape]);
  const along = dim ?? shape.indexOf(3);
  if (shape.at(along) === 3) return products.cross(a, b, along);
  throw reworded(runtimeError("cross: the vectors must have length 3"));
}

export const matmulRows = computes({ "matmul(input: Tensor, other: Tensor)": matmul });

export const productRows: Row[] = [
  ...withOut([
    ...matmulRows,
    ...sums,
    ...computes({
      "dot(input: Tensor, tensor|other: Tensor)": dot,
      "vdot(input: Tensor, other: Tensor)": (a, b) => dot(a.conj(), b),
      "mv(input: Tensor, vec: Tensor)": mv,
      "mm(input: Tensor, mat2: Tensor)": mm,
      "bmm(input: Tensor, mat2: Tensor)": bmm,
      "outer|ger(input: Tensor, vec2: Tensor)": outer,
      "inner(input: Tensor, other: Tensor)": products.inner,
      "kron(input: Tensor, other: Tensor)": products.kron,
      "cross(input: Tensor, other: Tensor, dim: int=None)": cross,
      "tensordot(a: Tensor, b: Tensor, dims=2)": (a, b, dims) =>
        products.tensordot(a, b, ...pairedDims(dims, a.ndim)),
    }),
  ]),
  ...inPlace(sums),
  ...plain({ "einsum(*args)": einsum }),
];
