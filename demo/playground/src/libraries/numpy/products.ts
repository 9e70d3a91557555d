// NumPy's products and norms.

import { valueError } from "../../python/errors.ts";
import { float, type Value } from "../../python/values.ts";
import { cast } from "../common/convert.ts";
import type { Tensor } from "../common/core.ts";
import { refuseIf } from "../common/errors.ts";
import { notes } from "../common/notes.ts";
import { session } from "../common/session.ts";
import { computes, maps, plain, type Row } from "../common/table.ts";
import { einsumOperands, labelsOf, pairedDims } from "../formulas/contractions.ts";
import { arranged } from "../formulas/layout.ts";
import { cholesky, determinant, invert, solve } from "../formulas/linear-systems.ts";
import * as products from "../formulas/products.ts";
import { singularValues } from "../formulas/singular-values.ts";
import { floatingWide, resultType } from "./dtypes.ts";
import { linAlgError, tight } from "./errors.ts";
import { numpy, viewOfNew } from "./library.ts";
import { commonOrder } from "./order.ts";
import { reduce } from "./reductions.ts";

/** Runs a product on operands of one dtype. The core multiplies no bools, so they are counted. */
function multiplied(operands: Tensor[], multiply: (...operands: Tensor[]) => Tensor): Tensor {
  const dtype = resultType(...operands);
  return cast(multiply(...operands.map((x) => cast(x, dtype === "bool" ? "int64" : dtype))), dtype);
}

const ofTwo = (multiply: (a: Tensor, b: Tensor) => Tensor) => (a: Tensor, b: Tensor) =>
  multiplied([a, b], multiply);

const summedDim = (b: Tensor) => Math.max(0, b.ndim - 2);

function dot(a: Tensor, b: Tensor): Tensor {
  if (a.ndim === 0 || b.ndim === 0) return a.mul(b);
  const [left, right] = [a.ndim - 1, summedDim(b)];
  if (a.shape[left] === b.shape[right])
    return b.ndim <= 2 ? products.matmul(a, b) : products.tensordot(a, b, [left], [right]);
  throw valueError(
    `shapes ${tight(a.shape)} and ${tight(b.shape)} not aligned: ${a.shape[left]} (dim ${left}) != ${b.shape[right]} (dim ${right})`,
  );
}

function matmul(a: Tensor, b: Tensor): Tensor {
  const [left, right] = [a.shape.at(-1), b.shape[summedDim(b)]];
  if (left === right || a.ndim === 0 || b.ndim === 0) return products.matmul(a, b);
  throw valueError(
    `matmul: Input operand 1 has a mismatch in its core dimension 0, with gufunc signature (n?,k),(k,m?)->(n?,m?) (size ${right} is different from ${left})`,
  );
}

function cross(a: Tensor, b: Tensor, axis: number): Tensor {
  refuseIf(
    a.shape.at(axis) !== 3 || b.shape.at(axis) !== 3,
    "cross() of vectors whose length is not 3",
  );
  return products.cross(a, b, axis);
}

function norm(array: Tensor, order: Value, axes: number[] | null, keepDim: boolean): Tensor {
  const x = toFloat(array);
  const isDefault = order === null || order === "fro";
  if (isDefault || (axes?.length ?? x.ndim) === 1)
    return reduce(x.abs(), axes, keepDim, (each, dims, keep) =>
      each.norm(dims, { p: isDefault ? 2 : float(order), keepDim: keep }),
    );
  if (x.ndim === 2 && !keepDim && (order === "nuc" || order === 2n))
    return singularValues(x)[order === "nuc" ? "sum" : "amax"](0);
  const p = typeof order === "string" ? 2 : float(order);
  refuseIf(
    (axes?.length ?? x.ndim) !== 2 || ![1, Infinity].includes(Math.abs(p)),
    "this matrix norm",
  );
  const [rows, columns] = axes ?? [0, 1];
  const sums = x.abs().sum(Math.abs(p) === 1 ? rows : columns, { keepDim: true });
  return sums[p > 0 ? "amax" : "amin"]([rows, columns], { keepDim });
}

export const productMethods = computes({ "dot(a: Tensor, b: Tensor, out)": ofTwo(dot) });

export const productRows: Row[] = [
  ...productMethods,
  ...computes({
    "matmul(x1: Tensor, x2: Tensor, out)": ofTwo(matmul),
    "vdot(a: Tensor, b: Tensor)": ofTwo((a, b) => dot(a.flatten().conj(), b.flatten())),
    "vecdot(x1: Tensor, x2: Tensor, *, axis: int=-1)": (x, y, axis) =>
      multiplied([x, y], (a, b) => a.conj().mul(b).sum(axis)),
    "matvec(x1: Tensor, x2: Tensor)": ofTwo((a, b) => matmul(a, b.unsqueeze(-1)).squeeze(-1)),
    "vecmat(x1: Tensor, x2: Tensor)": ofTwo((a, b) =>
      matmul(a.conj().unsqueeze(-2), b).squeeze(-2),
    ),
    "inner(a: Tensor, b: Tensor)": ofTwo(products.inner),
    "outer(a: Tensor, b: Tensor, out)": ofTwo(products.outer),
    "cross(a: Tensor, b: Tensor, *, axis: int=-1)": (x, y, axis) =>
      multiplied([x, y], (a, b) => cross(a, b, axis)),
  }),
  ...plain({
    "kron(a: Tensor, b: Tensor)": (a, b) => viewOfNew(arranged(multiplied([a, b], products.kron))),
    "tensordot(a: Tensor, b: Tensor, axes=2)": (x, y, axes) =>
      viewOfNew(
        multiplied([x, y], (a, b) => products.tensordot(a, b, ...pairedDims(axes, a.ndim))),
      ),
    "einsum(*operands, optimize=False, out)": (args, optimize) => {
      const [spec, operands] = einsumOperands(args);
      const result = multiplied(operands, (...each) => products.einsum(spec, each));
      if (optimize && result.ndim > 1) session.note(notes.optimized);
      return result.ndim === 0
        ? numpy.present(result)
        : result.sharesStorage(operands[0])
          ? result
          : einsumOrdered(spec, operands, result);
    },
  }),
];

/** The result takes the dim order of the operands, as that of a ufunc does. */
function einsumOrdered(spec: string, operands: Tensor[], result: Tensor): Tensor {
  if (result.ndim < 2) return result;
  const { inputs, output } = labelsOf(spec, operands);
  const labels = [
    ...output,
    ...[...new Set(inputs.flat())].filter((label) => !output.includes(label)).sort(),
  ];
  const spread = operands.map(({ shape, strides }, at) => ({
    shape: labels.map((label) => shape[inputs[at].indexOf(label)] ?? 1),
    strides: labels.map((label) =>
      strides.reduce((sum, stride, dim) => sum + (inputs[at][dim] === label ? stride : 0), 0),
    ),
    offset: 0,
  }));
  return arranged(
    result,
    commonOrder(spread, labels.length).filter((dim) => dim < result.ndim),
  );
}

const toFloat = (x: Tensor) => cast(x, floatingWide(x.dtype));

const squareMatrices = computes({
  "cholesky(a: Tensor)": (a) => cholesky(toFloat(a), linAlgError),
  "det(a: Tensor)": (a) => determinant(toFloat(a), linAlgError),
  "inv(a: Tensor)": (a) => invert(toFloat(a), linAlgError),
  "solve(a: Tensor, b: Tensor)": (a, b) =>
    solve(cast(a, resultType(toFloat(a), toFloat(b))), b, linAlgError),
  "matrix_power(a: Tensor, n: int)": (x, power) =>
    products.matrixPower(power < 0 ? invert(toFloat(x), linAlgError) : x, Math.abs(power)),
});

export const linalg = [
  ...squareMatrices,
  ...computes({ "multi_dot(arrays: Tensors)": (arrays) => arrays.reduce(ofTwo(dot)) }),
  ...maps({ "norm(x: Tensor, ord=None, axis: ints=None, keepdims: bool=False)": norm }),
];
