// `torch.einsum`, whose result has the dim order of the last product that PyTorch computes for it.

import { runtimeError } from "../../python/errors.ts";
import type { Value } from "../../python/values.ts";
import { current } from "../common/call.ts";
import type { Tensor } from "../common/core.ts";
import { reworded } from "../common/errors.ts";
import { einsumOperands, labelsOf } from "../formulas/contractions.ts";
import { arranged, range } from "../formulas/layout.ts";
import * as products from "../formulas/products.ts";
import { iterationOrder } from "./order.ts";

/** An operand's stride along each label, without the labels along which it has one element. */
type Strides = Map<string, number>;

/** A batched matrix product has the shared dims slowest, then those of each operand. */
function productOrder(output: string[], left: Strides, right: Strides, maySwap: boolean): number[] {
  const dims = range(output.length);
  const shared = dims.filter((dim) => left.has(output[dim]) && right.has(output[dim]));
  const rows = dims.filter((dim) => left.has(output[dim]) && !shared.includes(dim));
  const columns = dims.filter((dim) => !left.has(output[dim]));
  // The operands swap where that spares a transposition.
  const swaps = maySwap && columns[columns.length - 1] < rows[0];
  return swaps ? [...shared, ...columns, ...rows] : [...shared, ...rows, ...columns];
}

export function einsum(args: Value[]): Tensor {
  const [spec, operands] = einsumOperands(args);
  const result = products.einsum(spec, operands);
  if (operands.length === 1) {
    current.name = result.sharesStorage(operands[0]) ? "permute" : "Sum1";
    return result;
  }
  const { inputs, output } = labelsOf(spec, operands);
  const all = operands.map(
    ({ shape, strides }, at): Strides =>
      new Map(
        inputs[at].flatMap((label, dim) => (shape[dim] === 1 ? [] : [[label, strides[dim]]])),
      ),
  );
  // The operands are multiplied from left to right.
  const left = new Map(all.slice(0, -1).flatMap((strides) => [...strides]));
  const right = all[all.length - 1];
  const contracts = [...right.keys()].some((label) => left.has(label) && !output.includes(label));
  if (contracts && operands.length === 2 && operands[0].dtype !== operands[1].dtype) {
    throw reworded(
      runtimeError(`einsum(): cannot multiply ${operands[0].dtype} by ${operands[1].dtype}`),
    );
  }
  if (contracts) {
    // A summed label of size 1 counts as the last of the right operand's.
    const maySwap = inputs
      .flat()
      .every((label) => output.includes(label) || left.has(label) || right.has(label));
    return arranged(result, productOrder(output, left, right, maySwap)).view(result.shape);
  }
  const isProduct = inputs.flat().every((label) => output.includes(label));
  if (isProduct) Object.assign(current, { name: "mul", isRenamed: true });
  const spread = [left, right].map((strides) => output.map((label) => strides.get(label) ?? 0));
  return arranged(result, iterationOrder(result.shape, spread));
}
