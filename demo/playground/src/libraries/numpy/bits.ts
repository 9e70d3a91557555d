// NumPy's calls on the bits of integers.
import { typeError, valueError } from "../../python/errors.ts";
import { bigint } from "../../python/values.ts";
import * as sw from "../common/core.ts";
import { isInexact } from "../common/dtypes.ts";
import { choice, reworded } from "../common/errors.ts";
import { computes, plain, type Row } from "../common/table.ts";
import { alongAxis } from "./indexing.ts";

type Tensor = sw.Tensor;

/** What each of a byte's bits is worth, in the order in which they are listed. */
function bitValues(order: string): Tensor {
  const values = sw.tensor([1, 2, 4, 8, 16, 32, 64, 128], { dtype: "uint8" });
  return choice("bitorder", order, ["big", "little"]) === "big" ? values.flip(0) : values;
}

function pack(array: Tensor, axis: number | null, order: string): Tensor {
  if (isInexact(array.dtype))
    throw typeError("Expected an input array of integer or boolean data type");
  const [x, dim] = alongAxis(array, axis);
  const bytes = Math.ceil(x.shape[dim] / 8);
  const bits = x
    .ne(0)
    .movedim(dim, -1)
    .pad([[0, 8 * bytes - x.shape[dim]]])
    .unflatten(-1, [bytes, 8]);
  return bits.mul(bitValues(order)).sum(-1).to("uint8").movedim(-1, dim);
}

function unpack(array: Tensor, axis: number | null, count: number | null, order: string): Tensor {
  if (array.dtype !== "uint8")
    throw typeError("Expected an input array of unsigned byte data type");
  const [x, dim] = alongAxis(array, axis);
  const bits = x
    .movedim(dim, -1)
    .unsqueeze(-1)
    .bitwiseAnd(bitValues(order))
    .ne(0)
    .to("uint8")
    .flatten(-2);
  const extra = count === null ? 0 : count < 0 ? count : count - 8 * x.shape[dim];
  return bits.pad([[0, extra]]).movedim(-1, dim);
}

function binaryText(number: bigint, width: number | null): string {
  if (width === null) return number.toString(2);
  const fits =
    number < 0 ? BigInt.asIntN(width, number) === number : BigInt.asUintN(width, number) === number;
  if (!fits) throw reworded(valueError(`Insufficient bit width=${width} provided`));
  return BigInt.asUintN(width, number).toString(2).padStart(width, "0");
}

export const bits: Row[] = [
  ...computes({
    "packbits(a: Tensor, axis: int=None, bitorder: str='big')": pack,
    "unpackbits(a: Tensor, axis: int=None, count: int=None, bitorder: str='big')": unpack,
  }),
  ...plain({
    "binary_repr(num, width: int=None)": (number, width) => binaryText(bigint(number), width),
  }),
];
