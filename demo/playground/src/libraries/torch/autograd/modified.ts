// PyTorch's in-place error in its own words, which people search for.
import { PyError } from "../../../python/errors.ts";
import type * as sw from "../../common/core.ts";
import { reworded } from "../../common/errors.ts";
import { session } from "../../common/session.ts";
import { scalarTypeName } from "../dtypes.ts";
import { MODIFIED } from "../errors.ts";
import { Modes } from "./modes.ts";

export interface Culprit {
  dtype: sw.DType;
  shape: readonly number[];
  /** The name of its `grad_fn`, or null for a leaf. */
  madeBy: string | null;
  savedVersion: number;
  currentVersion: number;
}

export function modifiedError(culprit: Culprit, advice: string): PyError {
  const { dtype, shape, madeBy, savedVersion, currentVersion } = culprit;
  const node = madeBy?.replace(/Backward\d$/, "").replace(/^Copy/, "torch::autograd::Copy");
  const origin = node ? `, which is output 0 of ${node},` : "";
  const hint = session.state(Modes).anomaly
    ? "the backtrace further above shows the operation that failed to compute its gradient. The variable in question was changed in there or anywhere later. Good luck!"
    : "enable anomaly detection to find the operation that failed to compute its gradient, with torch.autograd.set_detect_anomaly(True, check_nan=False).";
  const tensor = `[torch.${scalarTypeName(dtype)}Tensor [${shape.join(", ")}]]`;
  const versions = `is at version ${currentVersion}; expected version ${savedVersion} instead`;
  const text = `${MODIFIED}: ${tensor}${origin} ${versions}. Hint: ${hint}`;
  return reworded(new PyError("RuntimeError", text, advice));
}
