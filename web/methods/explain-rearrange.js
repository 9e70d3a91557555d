// Asking whether rearrange() would give a view.
/** @import { AxisInfo, Tensor, TensorProperties, ViewExplanation } from "../index.js" */
import { badArgument } from "../core/error.js";
import { defineMethods, handleOf } from "../core/handle.js";
import { putText } from "../core/marshal.js";
import { check, core, takeRecords } from "../core/wasm.js";
import { sizesText } from "./call.js";

/** @type {Pick<TensorProperties, "explainRearrange"> & ThisType<Tensor>} */
const methods = {
  explainRearrange(pattern, sizes) {
    const op = "explainRearrange";
    if (typeof pattern !== "string" || pattern.includes("\0"))
      throw badArgument(op, "pattern", 'a string such as "a b -> b a"', pattern);
    putText(op, `${pattern}\0${sizesText(op, "sizes", sizes ?? {})}`);
    check(core.explain_rearrange(handleOf(op, this)));
    const [view, ...parts] = /** @type {[ViewExplanation, ...AxisInfo[]]} */ (takeRecords());
    const { axes } = view;
    return { ...view, axes: axes && [parts[axes[0]].name, parts[axes[1]].name], parts };
  },
};
defineMethods(methods);
