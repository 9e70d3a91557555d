// What the functions of `torch.nn.functional` share.
import * as stridewiseNn from "stridewise/nn";
import { runtimeError } from "../../../../python/errors.ts";
import { current } from "../../../common/call.ts";
import * as sw from "../../../common/core.ts";
import { reworded } from "../../../common/errors.ts";
import { session } from "../../../common/session.ts";
import { arranged, filled, range } from "../../../formulas/layout.ts";
import { alsoSave } from "../../autograd/graph.ts";
import { scalarTypeName } from "../../dtypes.ts";
import type { TorchTensor } from "../../tensor.ts";

type Tensor = sw.Tensor;

export const nn = sw.watched("nn", stridewiseNn);

/** Gives the result the `grad_fn` that PyTorch shows, without its "Backward": "Addmm", "Mean1". */
export function recordedAs(node: string, result: Tensor): Tensor {
  Object.assign(current, { name: node, isRenamed: true });
  return result;
}

/** Has backward fail if any of `operands` is written to, as PyTorch saves them and a formula may not. */
export function saving(result: Tensor, ...operands: (Tensor | null)[]): Tensor {
  for (const operand of operands) {
    const owner = operand && session.ownerOf(operand);
    if (owner) alsoSave(result, current.name, owner as TorchTensor);
  }
  return result;
}

const C_TYPES: Partial<Record<sw.DType, string>> = {
  uint8: "unsigned char",
  int32: "int",
  int64: "long int",
  float16: "c10::Half",
  bfloat16: "c10::BFloat16",
  float32: "float",
  float64: "double",
};

/** The core lets half types meet float32, and PyTorch does not. */
export function checkSameDType(x: Tensor, ...others: (Tensor | null)[]): void {
  const odd = others.find((other) => other && other.dtype !== x.dtype);
  if (!odd) return;
  if (current.name.startsWith("conv") && others[1]) {
    const [input, bias] = [x, others[1]].map(({ dtype }) => C_TYPES[dtype] ?? dtype);
    throw runtimeError(`Input type (${input}) and bias type (${bias}) should be the same`);
  }
  const names = `${scalarTypeName(x.dtype)} and ${scalarTypeName(odd.dtype)}`;
  const subject = current.name === "linear" ? "mat1 and mat2" : `${current.name}: the operands`;
  const error = runtimeError(`${subject} must have the same dtype, but got ${names}`);
  throw current.name === "linear" ? error : reworded(error);
}

export const listText = (sizes: readonly number[]) => `[${sizes.join(", ")}]`;

/** One value for each of `count` spatial dims, from one or from that many. */
export function perDim(name: string, values: number[], count: number): number[] {
  if (values.length === 1) return filled(count, values[0]);
  if (values.length === count) return values;
  throw reworded(
    runtimeError(`expected ${name} to be one integer or ${count}, but got ${listText(values)}`),
  );
}

const channelsLast = (rank: number) => [0, ...range(rank - 2, 2), 1];

/** PyTorch's guess, from the strides, that a batch of images is channels-last. */
function looksChannelsLast({ shape, strides, ndim }: Tensor): boolean {
  if (ndim < 4 || ndim > 5 || strides[1] === 0 || shape.includes(0)) return false;
  let least = 0;
  for (const dim of channelsLast(ndim).reverse()) {
    if (strides[dim] < least || (dim === 0 && least === strides[1])) return false;
    least = strides[dim] * shape[dim];
  }
  return true;
}

/** The result as channels-last if any operand looks so, else as row-major. */
export const inFormatOf = (result: Tensor, ...operands: Tensor[]) =>
  arranged(result, operands.some(looksChannelsLast) ? channelsLast(result.ndim) : undefined);

/** Runs `layer` on a batch, which is made up if `x` has only channels and `dims` spatial dims. */
export function batched(x: Tensor, dims: number, layer: (batch: Tensor) => Tensor): Tensor {
  if (x.ndim === dims + 2) return layer(x);
  if (x.ndim === dims + 1)
    return recordedAs("Squeeze1", arranged(layer(x.unsqueeze(0)).select(0, 0)));
  const error = runtimeError(
    `Expected ${dims + 1}D (unbatched) or ${dims + 2}D (batched) input to ${current.name}, but got input of size: ${listText(x.shape)}`,
  );
  throw /^conv/.test(current.name) ? error : reworded(error);
}

/** A value for each channel, at a shape that broadcasts to that of `x`. */
export const byChannel = (values: Tensor, x: Tensor) =>
  values.reshape([-1, ...filled(x.ndim - 2, 1)]);
