// `torch.einsum`, whose result has the dim order that PyTorch's chain of products leaves.
import { runtimeError } from "../../python/errors.ts";
import type { Value } from "../../python/values.ts";
import { current } from "../common/call.ts";
import type { Tensor } from "../common/core.ts";
import { reworded } from "../common/errors.ts";
import { einsumOperands, labelsOf } from "../formulas/contractions.ts";
import { arranged, denseStrides, range, sameInts } from "../formulas/layout.ts";
import * as products from "../formulas/products.ts";
import { iterationOrder } from "./order.ts";

/** A size and a stride for each label. An operand has size 1 along those that it lacks. */
type Aligned = { shape: number[]; strides: number[] };

const dense = (shape: number[], order?: number[]): Aligned => ({
  shape,
  strides: denseStrides(shape, order),
});

/** A batched matrix product has the shared dims slowest, then those of each operand. */
function productOrder(left: number[], right: number[], summed: number[]): number[] {
  const dims = range(left.length).filter((dim) => !summed.includes(dim));
  const shared = dims.filter((dim) => left[dim] > 1 && right[dim] > 1);
  const rows = dims.filter((dim) => left[dim] > 1 && right[dim] <= 1);
  const columns = dims.filter((dim) => left[dim] <= 1);
  // The operands swap where that spares a transposition.
  const swaps = columns[columns.length - 1] < rows[0];
  return [...shared, ...(swaps ? [...columns, ...rows] : [...rows, ...columns]), ...summed];
}

/** The order of the product of two operands, and its shape once the dims that are `done` are summed. */
function multiply(first: Aligned, second: Aligned, done: number[]) {
  const summed = done.filter((dim) => first.shape[dim] > 1 && second.shape[dim] > 1);
  // A dim that only one of them has is summed beforehand, which gives a row-major tensor.
  const [left, right] = [first, second].map((x) => {
    const shape = x.shape.map((size, dim) =>
      done.includes(dim) && !summed.includes(dim) ? 1 : size,
    );
    return sameInts(shape, x.shape) ? x : dense(shape);
  });
  const shape = left.shape.map((size, dim) =>
    done.includes(dim) ? 1 : Math.max(size, right.shape[dim]),
  );
  if (summed.length > 0) return { shape, order: productOrder(left.shape, right.shape, summed) };
  const spread = (x: Aligned) =>
    x.strides.map((stride, dim) => (x.shape[dim] === shape[dim] ? stride : 0));
  return { shape, order: iterationOrder(shape, [left, right].map(spread)) };
}

/** Multiplies the operands from left to right, in layout alone. The first `kept` labels are the result's. */
function chainOrder([left, right, ...later]: Aligned[], kept: number): number[] {
  const done = range(left.shape.length - kept, kept).filter((dim) =>
    later.every(({ shape }) => shape[dim] === 1),
  );
  const { shape, order } = multiply(left, right, done);
  return later.length > 0
    ? chainOrder([dense(shape, order), ...later], kept)
    : order.filter((dim) => dim < kept);
}

export function einsum(args: Value[]): Tensor {
  const [spec, operands] = einsumOperands(args);
  const result = products.einsum(spec, operands);
  if (operands.length === 1) {
    current.name = result.sharesStorage(operands[0]) ? "permute" : "Sum1";
    return result;
  }
  const { inputs, output } = labelsOf(spec, operands);
  const labels = [...new Set([...output, ...inputs.flat()])];
  const aligned = operands.map(({ shape, strides }, at) => {
    const dims = labels.map((label) => inputs[at].indexOf(label));
    return {
      shape: dims.map((dim) => shape[dim] ?? 1),
      strides: dims.map((dim) => strides[dim] ?? 1),
    };
  });
  const isContracted = (dim: number) =>
    dim >= output.length && aligned.every(({ shape }) => shape[dim] > 1);
  if (range(labels.length).some(isContracted) && operands[0].dtype !== operands[1].dtype) {
    throw reworded(
      runtimeError(`einsum(): cannot multiply ${operands[0].dtype} by ${operands[1].dtype}`),
    );
  }
  const ordered = arranged(result, chainOrder(aligned, output.length));
  // The summed dims go by a view, which sets the strides of the dims of size 1 anew.
  if (labels.length > output.length) return ordered.view(result.shape);
  Object.assign(current, { name: "mul", isRenamed: true });
  return ordered;
}
