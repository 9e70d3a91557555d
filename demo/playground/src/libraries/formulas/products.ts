// Products of tensors, all through the core's matmul or einsum, with their cost charged first.

import { spendProducts } from "../common/call.ts";
import * as sw from "../common/core.ts";
import { isComplex } from "../common/dtypes.ts";
import { labelsOf } from "./contractions.ts";
import { complex } from "./elementwise.ts";
import { broadcast, dimOf, dimsOf, otherDims, product, withRank } from "./layout.ts";

type Tensor = sw.Tensor;

export function matmul(a: Tensor, b: Tensor): Tensor {
  if (isComplex(a.dtype) && a.dtype === b.dtype) {
    const part = (x: Tensor, y: Tensor) => matmul(x, y);
    return complex(
      part(a.real(), b.real()).sub(part(a.imag(), b.imag())),
      part(a.real(), b.imag()).add(part(a.imag(), b.real())),
    );
  }
  const [first, second] = [a, b].map((x) => x.shape.slice(0, -2).reverse());
  const shared = product(first.map((size, dim) => Math.min(size, second[dim] ?? 1)));
  spendProducts((a.numel * b.numel) / ((a.shape.at(-1) ?? 1) * shared || 1), a);
  return a.matmul(b);
}

/** Sums the products over the dims `left` of `a`, paired with the dims `right` of `b`. */
export function tensordot(a: Tensor, b: Tensor, left: number[], right: number[]): Tensor {
  const [overA, overB] = [dimsOf(left, a.ndim), dimsOf(right, b.ndim)];
  const [keptA, keptB] = [otherDims(a.ndim, overA), otherDims(b.ndim, overB)];
  const sizes = (x: Tensor, dims: number[]) => dims.map((dim) => x.shape[dim]);
  const matrix = (x: Tensor, rows: number[], columns: number[]) =>
    x
      .permute([...rows, ...columns])
      .reshape([rows, columns].map((dims) => product(sizes(x, dims))));
  // Where the paired sizes differ, this view is what fails.
  b.permute([...overB, ...keptB]).expand([...sizes(a, overA), ...sizes(b, keptB)]);
  const flat = matmul(matrix(a, keptA, overA), matrix(b, overB, keptB));
  return flat.view([...sizes(a, keptA), ...sizes(b, keptB)]);
}

export const inner = (a: Tensor, b: Tensor) =>
  a.ndim === 0 || b.ndim === 0 ? a.mul(b) : tensordot(a, b, [-1], [-1]);

export const outer = (a: Tensor, b: Tensor) => a.reshape([a.numel, 1]).mul(b.flatten());

export function kron(first: Tensor, second: Tensor): Tensor {
  const [a, b] = [first, second].map((x) => withRank(x, Math.max(first.ndim, second.ndim)));
  const blocks = a
    .reshape(a.shape.flatMap((size) => [size, 1]))
    .mul(b.reshape(b.shape.flatMap((size) => [1, size])));
  return blocks.reshape(a.shape.map((size, dim) => size * b.shape[dim]));
}

export function cross(first: Tensor, second: Tensor, dim: number): Tensor {
  const [a, b] = broadcast([first, second]);
  const turned = (x: Tensor, by: number) => x.roll([by], [dimOf(dim, x.ndim)]);
  return turned(a, -1)
    .mul(turned(b, 1))
    .sub(turned(a, 1).mul(turned(b, -1)));
}

export function matrixPower(x: Tensor, power: number): Tensor {
  if (power === 0) return sw.eye(x.shape[x.ndim - 1], { dtype: x.dtype }).expand(x.shape);
  if (power === 1) return x;
  const half = matrixPower(x, Math.floor(power / 2));
  return power % 2 ? matmul(matmul(half, half), x) : matmul(half, half);
}

export function einsum(spec: string, operands: Tensor[]): Tensor {
  if (operands.length > 1) {
    const { inputs } = labelsOf(spec, operands);
    const sizes = new Map(
      inputs.flatMap((labels, at) =>
        labels.map((label, dim) => [label, operands[at]?.shape[dim] ?? 1]),
      ),
    );
    spendProducts(product([...sizes.values()]), operands[0]);
  }
  return sw.einsum(spec, ...operands);
}
