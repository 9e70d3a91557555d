// PyTorch's element types, under the names that it prints.
import { dtypes, itemSizes } from "../../core/wasm.js";

/** What the elements of "FloatStorage" and its kin are. Newer dtypes have no such class. */
export const STORAGE_DTYPES = new Map([
  ["Bool", "bool"],
  ["Char", "int8"],
  ["Byte", "uint8"],
  ["Short", "int16"],
  ["Int", "int32"],
  ["Long", "int64"],
  ["Half", "float16"],
  ["BFloat16", "bfloat16"],
  ["Float", "float32"],
  ["Double", "float64"],
  ["ComplexFloat", "complex64"],
  ["ComplexDouble", "complex128"],
  ["QInt8", "qint8"],
  ["QUInt8", "quint8"],
  ["QInt32", "qint32"],
  ["QUInt4x2", "quint4x2"],
  ["QUInt2x4", "quint2x4"],
  ["Untyped", "uint8"],
]);

/** The types that no tensor here has, and that are wider than a byte. */
const OTHER_WIDTHS = new Map([
  ["bits16", 2],
  ["complex32", 4],
  ["bcomplex32", 4],
  ["qint32", 4],
]);

/** @param {string} fileDtype */
export const supportedDtype = (fileDtype) => dtypes.find((dtype) => dtype === fileDtype) ?? null;

/** The bytes that an element takes. @param {string} fileDtype */
export function widthOf(fileDtype) {
  const dtype = supportedDtype(fileDtype);
  if (dtype) return itemSizes[dtype];
  // These pack two or four elements into a byte.
  const packed = /^quint\dx(\d)$/.exec(fileDtype);
  return packed ? 1 / Number(packed[1]) : (OTHER_WIDTHS.get(fileDtype) ?? 1);
}

/** The bytes in which a storage counts its size. @param {string} fileDtype */
export const storedWidth = (fileDtype) => Math.ceil(widthOf(fileDtype));
