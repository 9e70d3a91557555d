// One value in a few characters, for a cell of a picture or a column of a listing.
/** @import { DType, Scalar } from "../index.js" */

/**
 * @param {number} value
 * @param {number} digits
 */
function briefFloat(value, digits) {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "nan" : value > 0 ? "inf" : "-inf";
  const size = Math.abs(value);
  if (size >= 10 ** (digits + 2) || (size > 0 && size < 10 ** -digits)) {
    return value.toExponential(digits - 2).replace(/(\.0*)?e\+?/, "e");
  }
  const wholeDigits = Math.ceil(Math.log10(size));
  const rounded =
    size >= 1
      ? value.toPrecision(Math.max(digits, wholeDigits))
      : value.toFixed(digits - 1 + Number(size < 0.1));
  return String(Number(rounded));
}

/**
 * Integers are exact. Floats get about `digits` significant digits.
 * @param {Scalar} value
 * @param {DType} dtype
 */
export function brief(value, dtype, digits = 3) {
  if (typeof value === "object") {
    const sign = value.im < 0 ? "" : "+";
    return `${briefFloat(value.re, digits)}${sign}${briefFloat(value.im, digits)}j`;
  }
  if (dtype === "bool") return value ? "T" : "F";
  return dtype.includes("int") ? String(value) : briefFloat(Number(value), digits);
}
