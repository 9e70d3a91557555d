// A safetensors file is the size of a JSON header in 8 bytes, that header, and then the elements.
/** @import { DType } from "../../index.js" */

export const PREFIX_BYTES = 8;
export const METADATA_KEY = "__metadata__";

/** The format's name for each dtype. It has none for complex128. @type {Map<DType, string>} */
export const FILE_DTYPES = new Map([
  ["bool", "BOOL"],
  ["int8", "I8"],
  ["uint8", "U8"],
  ["int16", "I16"],
  ["uint16", "U16"],
  ["int32", "I32"],
  ["uint32", "U32"],
  ["int64", "I64"],
  ["uint64", "U64"],
  ["float16", "F16"],
  ["bfloat16", "BF16"],
  ["float32", "F32"],
  ["float64", "F64"],
  ["complex64", "C64"],
]);
