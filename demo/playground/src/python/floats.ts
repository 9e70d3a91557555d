// The digits of a float, as Python writes them.

const twoDigitExponent = (digits: string) => digits.replace(/e([+-])(\d)$/, "e$10$2");

/** JavaScript rounds an exact tie up, and Python to the even digit. Thirty more digits show a tie. */
const TIE = /^(.*[02468])\.?50{29}(e.*)?$/;
const MOST_DIGITS = 70;

export function scientific(value: number, digits?: number): string {
  if (digits === undefined) return twoDigitExponent(value.toExponential());
  const kept = Math.min(digits, MOST_DIGITS);
  const tie = value.toExponential(kept + 30).match(TIE);
  return twoDigitExponent(tie ? tie[1] + tie[2] : value.toExponential(kept));
}

export function fixed(value: number, digits: number): string {
  const kept = Math.min(digits, MOST_DIGITS);
  if (Number.isFinite(value) && Math.abs(value) >= 1e21)
    return BigInt(value) + (0).toFixed(kept).slice(1);
  return value.toFixed(kept + 30).match(TIE)?.[1] ?? value.toFixed(kept);
}

export function floatRepr(value: number): string {
  if (Number.isNaN(value)) return "nan";
  if (!Number.isFinite(value)) return value > 0 ? "inf" : "-inf";
  const size = Math.abs(value);
  if (size >= 1e16 || (size < 1e-4 && size > 0)) return scientific(value);
  if (Object.is(value, -0)) return "-0.0";
  return Number.isInteger(value) ? `${value}.0` : String(value);
}

/** The format `g`: `digits` significant digits, with an exponent from `10 ** fixedDigits` up. */
export function general(value: number, digits: number, fixedDigits = digits): string {
  const long = scientific(value, digits - 1);
  const exponent = Number(long.split("e")[1]);
  return exponent < -4 || exponent >= fixedDigits ? long : fixed(value, digits - 1 - exponent);
}

export const withoutTrailingZeros = (digits: string) =>
  digits.replace(/(\.\d*?)0*(?=e|$)/, "$1").replace(/\.(?=e|$)/, "");
