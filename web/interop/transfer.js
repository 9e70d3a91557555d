// Tensors across postMessage. Each thread has its own heap, so a handle means nothing in another.
/** @import { Tensor } from "../index.js" */
import { bytesOf, dtypeCode, noOptions } from "../core/arguments.js";
import { readBytes } from "../core/elements.js";
import { StridewiseError } from "../core/error.js";
import { handleOf } from "../core/handle.js";
import { dtypes } from "../core/wasm.js";
import { denseTensor, fieldsOf, integers } from "./fields.js";

/**
 * @param {Tensor} tensor
 * @param {unknown} [options]
 */
export function toTransferable(tensor, options) {
  const op = "toTransferable";
  noOptions(op, options);
  const handle = handleOf(op, tensor);
  const { dtype, shape } = tensor;
  return { dtype, shape, buffer: readBytes(op, handle, dtype).buffer };
}

/**
 * @param {unknown} message
 * @param {unknown} [options]
 */
export function fromTransferable(message, options) {
  const op = "fromTransferable";
  noOptions(op, options);
  const fields = fieldsOf(op, message, "{dtype, shape, buffer}");
  const dtype = dtypes[dtypeCode(op, fields.dtype)];
  const shape = integers(op, "the shape", fields.shape, 0);
  const bytes = bytesOf(op, fields.buffer);
  if (bytes.length === 0 && !shape.includes(0)) {
    const problem = "the buffer is empty; if it was transferred, only the receiver can use it";
    throw new StridewiseError("ARGUMENT", `${op}: ${problem}`);
  }
  return denseTensor(op, bytes, dtype, shape);
}
