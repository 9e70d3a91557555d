// What a file's elements become, given the dtype that the caller asks for.
/** @import { DType, Tensor } from "../index.js" */
/** @import { MemberInfo } from "./index.js" */
import { StridewiseError } from "../core/error.js";
import { itemSizes } from "../core/wasm.js";
import { countOf } from "./layouts.js";

/**
 * @typedef {object} Decoding
 * @property {DType} dtype of the elements as they are read
 * @property {number} [float8] the core's number for their format, if the file has 8-bit floats
 * @property {(stored: Tensor) => Tensor} [finish] makes the values of the whole array from them
 */

/** safetensors' and PyTorch's name for each format, in the order of src/io/float8.h. */
const FLOAT8_NAMES = [
  ["F8_E4M3", "float8_e4m3fn"],
  ["F8_E5M2", "float8_e5m2"],
  ["F8_E4M3FNUZ", "float8_e4m3fnuz"],
  ["F8_E5M2FNUZ", "float8_e5m2fnuz"],
  ["F8_E8M0", "float8_e8m0fnu"],
];

/** @param {string} fileDtype */
const float8Format = (fileDtype) => FLOAT8_NAMES.findIndex((names) => names.includes(fileDtype));

/** @param {MemberInfo} info */
export function isFloat8({ fileDtype, shape, nbytes }) {
  return float8Format(fileDtype) >= 0 && countOf(shape) === nbytes;
}

/** @param {DType} dtype */
export const isFloating = (dtype) => dtype.includes("float");

/**
 * @param {string} op
 * @param {MemberInfo} info
 * @param {string} problem
 */
export function wrongElements(op, { fileDtype }, problem) {
  const message = `${op}: the elements, ${JSON.stringify(fileDtype)}, ${problem}`;
  return new StridewiseError("DTYPE", message);
}

/**
 * Elements of no supported dtype can be read as bits of the same width, and 8-bit floats as values.
 * @param {string} op
 * @param {MemberInfo} info
 * @param {DType | undefined} asked
 * @returns {Decoding}
 */
export function decodingOf(op, info, asked) {
  const { dtype, fileDtype, shape, nbytes } = info;
  if (dtype && (asked ?? dtype) === dtype) return { dtype };
  if (dtype) {
    throw wrongElements(op, info, `are not ${asked}; leave the dtype out, then use to() or view()`);
  }
  if (asked && isFloating(asked) && isFloat8(info)) {
    return { dtype: asked, float8: float8Format(fileDtype) };
  }
  if (asked && countOf(shape) * itemSizes[asked] === nbytes) return { dtype: asked };
  const problem = isFloat8(info)
    ? 'are 8-bit floats, which no tensor holds; pass {dtype: "float32"} for their values'
    : "are of no supported dtype; convert them in Python";
  throw wrongElements(op, info, problem);
}
