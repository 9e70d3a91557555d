// A checkpoint's tensors as arrays to read.
/** @import { DType, Tensor } from "../../index.js" */
/** @import { Decoding } from "../decoding.js" */
/** @import { Incoming, LiveStorages } from "../incoming.js" */
/** @import { MemberInfo } from "../index.js" */
/** @import { Layout } from "../layouts.js" */
/** @import { Compound, Quantizer } from "./saved.js" */
import { decodingOf, isFloat8, isFloating, wrongElements } from "../decoding.js";
import { toTensor } from "../incoming.js";
import { countOf, denseLayout } from "../layouts.js";
import { supportedDtype, widthOf } from "./dtypes.js";
import { SavedTensor } from "./saved.js";

/** The integers behind each quantized type. @type {Map<string, DType>} */
const QUANTIZED = new Map([
  ["qint8", "int8"],
  ["quint8", "uint8"],
  ["qint32", "int32"],
]);

const NO_BYTES = { size: 0, read: () => new Uint8Array() };

/**
 * @param {Layout} layout
 * @returns {"C" | "F"} "F" if the first dim steps least
 */
function orderOf({ shape, strides }) {
  const steps = strides.filter((_, dim) => shape[dim] > 1);
  return steps.length > 1 && steps.every((step, i) => i === 0 || step > steps[i - 1]) ? "F" : "C";
}

/**
 * @param {string} op
 * @param {Tensor} integers
 * @param {Quantizer} quantizer
 */
function dequantize(op, integers, { scale, zeroPoint, axis }) {
  /** @param {number | SavedTensor} parameter */
  const operand = (parameter) => {
    if (typeof parameter === "number") return parameter;
    const shape = integers.shape.map((size, dim) => (dim === axis ? size : 1));
    return toTensor(openSaved(op, parameter)).to("float32").reshape(shape);
  };
  return integers.to("float32").sub_(operand(zeroPoint)).mul_(operand(scale));
}

/**
 * @param {string} op
 * @param {SavedTensor} saved
 * @param {MemberInfo} info
 * @param {DType | undefined} asked
 * @returns {Decoding}
 */
function decodingFor(op, { fileDtype, quantizer, conjugated, negated }, info, asked) {
  const integers = QUANTIZED.get(fileDtype);
  if (integers && asked !== integers) {
    if (quantizer && asked && isFloating(asked)) {
      return { dtype: integers, finish: (stored) => dequantize(op, stored, quantizer).to(asked) };
    }
    const forValues = quantizer ? '{dtype: "float32"} for their values, or ' : "";
    throw wrongElements(
      op,
      info,
      `are quantized; pass ${forValues}{dtype: "${integers}"} for the integers`,
    );
  }
  const decoding = decodingOf(op, info, asked);
  if (!(conjugated || negated) || decoding.dtype === "bool") return decoding;
  /** @param {Tensor} stored */
  const finish = (stored) => {
    const values = conjugated ? stored.conj() : stored;
    return negated ? values.neg() : values;
  };
  return { ...decoding, finish };
}

/**
 * @param {string} op
 * @param {SavedTensor | Compound} saved
 * @param {{number?: number, shared?: LiveStorages | undefined}} [place] its storage among the file's
 * @returns {Incoming}
 */
export function openSaved(op, saved, { number, shared } = {}) {
  if (!(saved instanceof SavedTensor)) {
    const { kind, shape } = saved;
    /** @type {MemberInfo} */
    const info = { dtype: null, fileDtype: kind, shape: [...shape], order: "C", nbytes: 0 };
    return {
      op,
      info,
      layout: denseLayout(shape, "C"),
      source: NO_BYTES,
      bigEndian: false,
      hollow: `a ${kind} tensor, whose parts are members`,
      decodingFor() {
        throw wrongElements(
          op,
          info,
          "are not strided; read the tensor's parts, which otherNames lists",
        );
      },
    };
  }
  const { storage, fileDtype, layout, quantizer, requiresGrad } = saved;
  /** @type {MemberInfo} */
  const info = {
    dtype: supportedDtype(fileDtype),
    fileDtype,
    shape: [...layout.shape],
    order: orderOf(layout),
    nbytes: countOf(layout.shape) * widthOf(fileDtype),
    strides: [...layout.strides],
    offset: layout.offset,
    storage: number ?? null,
    storageBytes: storage?.nbytes ?? 0,
    requiresGrad,
  };
  return {
    op,
    info,
    layout,
    source: storage?.open(op) ?? NO_BYTES,
    bigEndian: storage?.bigEndian ?? false,
    widens: isFloat8(info) || (QUANTIZED.has(fileDtype) && quantizer !== undefined),
    decodingFor: (asked) => decodingFor(op, saved, info, asked),
    ...(shared && { shared }),
    ...(!storage && { hollow: "a meta tensor, which has no values" }),
  };
}
