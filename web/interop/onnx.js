// The tensors of ONNX Runtime: {type, data, dims}.
/** @import { DType, Tensor } from "../index.js" */
import { bytesOf, isTypedArray, noOptions } from "../core/arguments.js";
import { arrayTypes, readBytes } from "../core/elements.js";
import { badArgument, StridewiseError, show } from "../core/error.js";
import { handleOf } from "../core/handle.js";
import { dtypes } from "../core/wasm.js";
import { denseTensor, fieldsOf, integers } from "./fields.js";

/** The dtypes that both have, under the same names. */
const SHARED = dtypes.filter((dtype) => dtype !== "bfloat16" && !dtype.startsWith("complex"));

/**
 * @param {string} op
 * @param {unknown} data
 * @param {DType} dtype
 */
function elementsOf(op, data, dtype) {
  const wanted = new arrayTypes[dtype](new ArrayBuffer(0))[Symbol.toStringTag];
  const given = isTypedArray(data) ? String(data[Symbol.toStringTag]).replace("Clamped", "") : "";
  // Where the engine has a Float16Array, ONNX Runtime uses it in place of the bits.
  if (given === wanted || (dtype === "float16" && given === "Float16Array"))
    return bytesOf(op, data);
  throw badArgument(op, `the data of ${dtype}`, `a ${wanted}`, data);
}

/**
 * @param {unknown} value
 * @param {unknown} [options]
 */
export function fromOnnx(value, options) {
  const op = "fromOnnx";
  noOptions(op, options);
  const fields = fieldsOf(op, value, "{type, data, dims}");
  const { type, location = "cpu" } = fields;
  if (typeof type !== "string") throw badArgument(op, "the type", "a string", type);
  const dtype = SHARED.find((name) => name === type);
  if (!dtype) {
    throw new StridewiseError(
      "DTYPE",
      `${op}: the type ${show(type)} is not one of ${SHARED.join(", ")}`,
    );
  }
  if (location === "none") {
    throw new StridewiseError("DISPOSED", `${op}: the tensor has been disposed; convert it first`);
  }
  if (location !== "cpu" && location !== "cpu-pinned") {
    const message = `${op}: the data is at ${show(location)}, not on the CPU; await its getData() first`;
    throw new StridewiseError("NO_DATA", message);
  }
  return denseTensor(
    op,
    elementsOf(op, fields.data, dtype),
    dtype,
    integers(op, "the dims", fields.dims, 0),
  );
}

/**
 * @param {Tensor} tensor
 * @param {unknown} [options]
 */
export function toOnnx(tensor, options) {
  const op = "toOnnx";
  noOptions(op, options);
  const handle = handleOf(op, tensor);
  const { dtype, shape } = tensor;
  if (!SHARED.includes(dtype)) {
    const way = dtype === "bfloat16" ? 'to("float32")' : "viewAsReal()";
    throw new StridewiseError(
      "DTYPE",
      `${op}: ONNX Runtime has no ${dtype} in JavaScript; use ${way}`,
    );
  }
  return {
    type: dtype,
    data: new arrayTypes[dtype](readBytes(op, handle, dtype).buffer),
    dims: shape,
  };
}
