// `torch.testing`, whose assertions scripts use to show that two ways agree.
import type { DType } from "stridewise";
import { PyError } from "../../python/errors.ts";
import { realOf } from "../common/dtypes.ts";
import { reworded } from "../common/errors.ts";
import { plain } from "../common/table.ts";
import { isclose } from "../formulas/elementwise.ts";
import { sameInts } from "../formulas/layout.ts";

const TOLERANCES: Partial<Record<DType, [rtol: number, atol: number]>> = {
  float16: [1e-3, 1e-5],
  bfloat16: [1.6e-2, 1e-5],
  float32: [1.3e-6, 1e-5],
  float64: [1e-7, 1e-7],
};

export const testing = plain({
  "assert_close(actual: Tensor, expected: Tensor, *, rtol: float=None, atol: float=None, equal_nan: bool=False)":
    (a, b, rtol, atol, equalNan) => {
      const usual = TOLERANCES[realOf(a.dtype)] ?? [0, 0];
      const comparable = a.dtype === b.dtype && sameInts(a.shape, b.shape);
      if (
        comparable &&
        isclose(a, b, rtol ?? usual[0], atol ?? usual[1], equalNan)
          .all()
          .item()
      )
        return null;
      throw reworded(
        new PyError(
          "AssertionError",
          comparable ? "Tensor-likes are not close!" : "The shapes or the dtypes do not match.",
        ),
      );
    },
});
