// NumPy's arrays and scalars in a checkpoint. Their bytes are in the pickle itself.
/** @import { Constructor, Interpreter } from "./interpreter.js" */
import { dtypes, itemSizes } from "../../core/wasm.js";
import { countOf, denseLayout } from "../layouts.js";
import { Instance, nameOf } from "../pickle/values.js";
import { memorySource, viewOf } from "../source.js";
import { damaged, SavedTensor, sizesIn } from "./saved.js";

/** By NumPy's kind and size, as in "f4". */
const DTYPES = new Map(
  dtypes.filter((name) => name !== "bfloat16").map((name) => [name[0] + itemSizes[name], name]),
);

/** @type {Record<string, ((view: DataView, little: boolean) => unknown) | undefined>} */
const SCALAR_READERS = {
  bool: (view) => view.getUint8(0) !== 0,
  int8: (view) => BigInt(view.getInt8(0)),
  uint8: (view) => BigInt(view.getUint8(0)),
  int16: (view, little) => BigInt(view.getInt16(0, little)),
  uint16: (view, little) => BigInt(view.getUint16(0, little)),
  int32: (view, little) => BigInt(view.getInt32(0, little)),
  uint32: (view, little) => BigInt(view.getUint32(0, little)),
  int64: (view, little) => view.getBigInt64(0, little),
  uint64: (view, little) => view.getBigUint64(0, little),
  float32: (view, little) => view.getFloat32(0, little),
  float64: (view, little) => view.getFloat64(0, little),
};

const LAST_CODE_POINT = 0x10ffff;

/** @param {Instance} type a `numpy.dtype` */
const isBigEndian = ({ state }) => Array.isArray(state) && state[1] === ">";

/**
 * Undefined for strings, dates and records, which stay inert.
 * @param {Interpreter} reader
 * @param {unknown} type
 * @param {unknown} data
 * @param {number[]} shape
 * @param {"C" | "F"} order
 */
function arrayIn({ op, bytesIn }, type, data, shape, order) {
  if (!(type instanceof Instance) || nameOf(type.callee) !== "numpy.dtype") return undefined;
  const dtype = DTYPES.get(/** @type {string} */ (type.args[0]));
  if (!dtype) return undefined;
  const bytes = bytesIn(data);
  if (bytes?.length !== countOf(shape) * itemSizes[dtype]) {
    throw damaged(
      op,
      `a NumPy array of ${dtype} [${shape.join(", ")}] has other bytes than that takes`,
    );
  }
  const bigEndian = isBigEndian(type);
  const storage = { nbytes: bytes.length, bigEndian, open: () => memorySource(op, bytes) };
  return new SavedTensor(storage, dtype, denseLayout(shape, order)).with({ isTensor: false });
}

/**
 * The text of a `numpy.str_`, which is what a dict gets as a key from an array of labels.
 * @param {Interpreter} reader
 * @param {unknown} type
 * @param {unknown} data UTF-32
 */
function textIn({ bytesIn, spend }, type, data) {
  if (!(type instanceof Instance) || nameOf(type.callee) !== "numpy.dtype") return undefined;
  const [code] = type.args;
  const bytes = typeof code === "string" && code.startsWith("U") ? bytesIn(data) : undefined;
  if (!bytes || bytes.length % 4 !== 0) return undefined;
  spend(bytes.length / 4);
  const view = viewOf(bytes);
  const points = Array.from({ length: bytes.length / 4 }, (_, i) =>
    view.getUint32(4 * i, !isBigEndian(type)),
  );
  if (points.some((point) => point > LAST_CODE_POINT)) return undefined;
  return points.map((point) => String.fromCodePoint(point)).join("");
}

/** @type {[RegExp, Constructor][]} */
export const NUMPY_CONSTRUCTORS = [
  [
    /^numpy\._core\.multiarray\._reconstruct$/,
    (reader, { state }) => {
      if (!Array.isArray(state) || state.length !== 5) return undefined;
      const [, shape, type, isFortran, data] = state;
      // An array of objects has them in a list.
      if (Array.isArray(data)) return data;
      return arrayIn(
        reader,
        type,
        data,
        sizesIn(reader.op, "a size", shape),
        isFortran ? "F" : "C",
      );
    },
  ],
  [
    /^numpy\._core\.numeric\._frombuffer$/,
    (reader, { args: [data, type, shape, order, axes] }) => {
      const sizes = sizesIn(reader.op, "a size", shape);
      const array = arrayIn(reader, type, data, sizes, order === "F" ? "F" : "C");
      if (!array || order !== "K" || !axes) return array;
      // The bytes are of an array that is then transposed by these axes.
      const dims = sizesIn(reader.op, "an axis", axes);
      if (String(dims.toSorted((a, b) => a - b)) !== String([...sizes.keys()])) return undefined;
      const pick = (/** @type {number[]} */ values) => dims.map((dim) => values[dim]);
      return array.with({
        layout: { shape: pick(sizes), strides: pick(array.layout.strides), offset: 0 },
      });
    },
  ],
  [
    /^numpy\._core\.multiarray\.scalar$/,
    (reader, { args: [type, data] }) => {
      const array = arrayIn(reader, type, data, [], "C");
      if (!array) return textIn(reader, type, data);
      const read = SCALAR_READERS[array.fileDtype];
      if (!read || !array.storage) return array;
      const { open, nbytes, bigEndian } = array.storage;
      return read(viewOf(open(reader.op).read(0, nbytes)), !bigEndian);
    },
  ],
];
