// One value in a few characters, for a cell of a picture or a column of a listing.
/** @import { DType, Scalar } from "../index.js" */

/** A cell is narrow, so at this precision a leading "0." or an exponent takes the place of a digit. */
const CELL_DIGITS = 3;

/**
 * @param {number} value
 * @param {number} digits
 */
function briefFloat(value, digits) {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "nan" : value > 0 ? "inf" : "-inf";
  const size = Math.abs(value);
  const belowOne = digits === CELL_DIGITS ? digits - 1 : digits;
  if (size >= 10 ** (digits + 2) || (size > 0 && size < 10 ** -digits)) {
    return value.toExponential(belowOne - 1).replace(/(\.0*|(?<=\.\d+?)0+)?e\+?/, "e");
  }
  const wholeDigits = Math.ceil(Math.log10(size));
  return String(Number(value.toPrecision(size >= 1 ? Math.max(digits, wholeDigits) : belowOne)));
}

/**
 * Integers are exact. Floats get about `digits` significant digits.
 * @param {Scalar} value
 * @param {DType} dtype
 */
export function brief(value, dtype, digits = CELL_DIGITS) {
  if (typeof value === "object") {
    const sign = value.im < 0 ? "" : "+";
    return `${briefFloat(value.re, digits)}${sign}${briefFloat(value.im, digits)}j`;
  }
  if (dtype === "bool") return value ? "T" : "F";
  return dtype.includes("int") ? String(value) : briefFloat(Number(value), digits);
}
