// `np.testing`, whose assertions scripts use to show that two ways agree.
import { PyError } from "../../python/errors.ts";
import type { Tensor } from "../common/core.ts";
import { reworded } from "../common/errors.ts";
import { LibraryModule, plain, Table } from "../common/table.ts";
import { sameInts } from "../formulas/layout.ts";
import { isclose } from "./elementwise.ts";
import { numpy } from "./library.ts";

function assertClose(actual: Tensor, desired: Tensor, rtol: number, atol: number): null {
  const comparable =
    actual.ndim === 0 || desired.ndim === 0 || sameInts(actual.shape, desired.shape);
  if (comparable && isclose(actual, desired, rtol, atol, true).all().item()) return null;
  throw reworded(
    new PyError("AssertionError", `Arrays are not equal${comparable ? "" : " in shape"}`),
  );
}

const almostEqual = (a: Tensor, b: Tensor, decimals: number) =>
  assertClose(a, b, 0, 1.5 * 10 ** -decimals);

export const testingModule = new LibraryModule(
  new Table(
    numpy,
    "numpy.testing",
    plain({
      "assert_allclose(actual: Tensor, desired: Tensor, rtol: float=1e-07, atol: float=0, *, err_msg='')":
        assertClose,
      "assert_array_equal|assert_equal(actual: Tensor, desired: Tensor, err_msg='')": (a, b) =>
        assertClose(a, b, 0, 0),
      "assert_array_almost_equal(actual: Tensor, desired: Tensor, decimal: int=6, err_msg='')":
        almostEqual,
      "assert_almost_equal(actual: Tensor, desired: Tensor, decimal: int=7, err_msg='')":
        almostEqual,
    }),
  ),
);
