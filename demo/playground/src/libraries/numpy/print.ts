// Arrays and scalars as NumPy prints them. The package's own printer lays out the values.

import type { Complex as CoreComplex, Scalar as CoreScalar, DType, Tensor } from "stridewise";
import { alignRight, formatFloats } from "../../../../../web/print/floats.js";
import { formatElements, formatValues } from "../../../../../web/print/values.js";
import type { Dict } from "../../python/containers.ts";
import { floatRepr, scientific } from "../../python/floats.ts";
import { format, repr } from "../../python/format.ts";
import { checkLength } from "../../python/limits.ts";
import { call } from "../../python/natives.ts";
import { Complex, text } from "../../python/values.ts";
import { fromCore, itemOf } from "../common/convert.ts";
import { Kind, kindOf, type PyNumber, realOf } from "../common/dtypes.ts";
import { refuseIf } from "../common/errors.ts";
import { session } from "../common/session.ts";
import { shapeText } from "../formulas/layout.ts";
import { Scalar } from "./scalar.ts";

/** What `set_printoptions` changes. */
export class PrintOptions {
  precision = 8;
  threshold = 1000;
  edgeItems = 3;
  lineWidth = 75;
  suppress = false;
  /** Whether each float has all the digits of `precision`. */
  fixed = false;
  /** Whether a scalar's repr is its bare number, as before NumPy 2. */
  bareScalars = false;
  /** A script's functions that give the text of an element, by the kind of its dtype. */
  formatter: Dict | null = null;
}

/** The float64 with the fewest digits that `dtype` rounds to the same value. */
const shortest = (value: number, dtype: DType) =>
  Number.isFinite(value) && dtype !== "float64"
    ? Number(formatFloats([value], dtype, { precision: 20 })[0])
    : value;

const SCIENTIFIC_FROM: Partial<Record<DType, number>> = { float16: 1e3, float32: 1e6 };

export function scalarText(value: PyNumber, dtype: DType): string {
  if (value instanceof Complex) {
    return repr(new Complex(shortest(value.re, realOf(dtype)), shortest(value.im, realOf(dtype))));
  }
  if (typeof value !== "number") return repr(value);
  const short = shortest(value, dtype);
  const isLarge = Number.isFinite(value) && Math.abs(value) >= (SCIENTIFIC_FROM[dtype] ?? Infinity);
  return isLarge ? (value < 0 ? "-" : "") + scientific(Math.abs(short)) : floatRepr(short);
}

function withFixedDigits(elements: CoreScalar[], dtype: DType): string[] {
  const options = session.state(PrintOptions);
  const hasExponents = /e|j/.test(formatElements(elements, dtype, options).join());
  refuseIf(hasExponents, "floatmode='fixed' for exponents or complex numbers");
  return alignRight(elements.map((element) => format(Number(element), `#.${options.precision}f`)));
}

/** The keys of a formatter that apply to each kind, of which the first that is given wins. */
const FORMATTER_KEYS = [
  ["bool"],
  ["int", "int_kind"],
  ["float", "float_kind"],
  ["complexfloat", "complex_kind"],
];

/** The script's own way to write elements of `dtype`, if it has given one. */
function customFormat(dtype: DType) {
  const { formatter, fixed } = session.state(PrintOptions);
  const custom = [...FORMATTER_KEYS[kindOf(dtype)], "all"]
    .map((key) => formatter?.get(key))
    .find(Boolean);
  if (!custom) return fixed && kindOf(dtype) >= Kind.Float ? withFixedDigits : undefined;
  return (elements: CoreScalar[]) =>
    elements.map((element) => text(call(custom, [new Scalar(fromCore(element, dtype), dtype)])));
}

export function valuesText(x: Tensor, prefix: string, suffix: string, separator: string): string {
  const options = session.state(PrintOptions);
  if (x.device === "meta") return `${prefix}...${suffix}`;
  if (x.numel <= options.threshold) checkLength(x.numel);
  const read = (index: number[]) => x.get<number | CoreComplex>(...index);
  const style = { ...options, prefix, suffix, separator };
  return formatValues(x.shape, x.dtype, read, style, customFormat(x.dtype));
}

export const arrayStr = (x: Tensor) =>
  x.ndim === 0 && x.device !== "meta" ? scalarText(itemOf(x), x.dtype) : valuesText(x, "", "", " ");

const IMPLIED: DType[] = ["bool", "int64", "float64", "complex128"];
const OPENING = "array(";

export function arrayRepr(x: Tensor): string {
  const { threshold, lineWidth } = session.state(PrintOptions);
  const showsShape = x.numel > threshold || x.device === "meta" || (x.numel === 0 && x.ndim !== 1);
  const extras = [
    ...(showsShape ? [`shape=${shapeText(x.shape)}`] : []),
    ...(x.numel === 0 || !IMPLIED.includes(x.dtype) ? [`dtype=${x.dtype}`] : []),
  ];
  if (extras.length === 0) return valuesText(x, OPENING, ")", ", ");
  const text = valuesText(x, OPENING, ",", ", ");
  const ending = `${extras.join(", ")})`;
  const fits = text.length - text.lastIndexOf("\n") + ending.length <= lineWidth;
  return text + (fits ? " " : `\n${" ".repeat(OPENING.length)}`) + ending;
}
