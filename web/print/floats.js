// Floats as NumPy writes them in an array: the fewest digits that tell them apart, points aligned.
/** @import { DType } from "../index.js" */

/**
 * @typedef {object} FloatStyle
 * @property {number} [precision] the most digits after the point
 * @property {boolean} [suppress] whether tiny values round to 0, in place of taking an exponent
 */

/** @type {[fractionBits: number, leastExponent: number, scientificFrom: number]} */
const SINGLE = [23, -126, 1e6];
/** @type {Partial<Record<DType, typeof SINGLE>>} the formats narrower than a JavaScript number */
const NARROW = {
  float16: [10, -14, 1e3],
  bfloat16: [7, -126, 1e3],
  float32: SINGLE,
  complex64: SINGLE,
};

/**
 * The nearest value of a dtype, ties to even.
 * @param {number} magnitude
 * @param {DType} dtype
 */
function nearest(magnitude, dtype) {
  const format = NARROW[dtype];
  if (!format) return magnitude;
  const step = 2 ** (Math.max(Math.floor(Math.log2(magnitude)), format[1]) - format[0]);
  const steps = magnitude / step;
  return (Math.round(steps) - Number(steps % 2 === 0.5)) * step;
}

/**
 * The shortest decimal that reads back as `magnitude`, or the nearest with `mostDecimals`.
 * @param {number} magnitude
 * @param {DType} dtype
 * @param {boolean} scientific
 * @param {number} leastDecimals
 * @param {number} mostDecimals
 * @returns {[whole: string, fraction: string, exponent: number]}
 */
function decimal(magnitude, dtype, scientific, leastDecimals, mostDecimals) {
  // toFixed() and its kin round ties up, so the rounding is done here, on digits to spare.
  const [mantissa, power = 0] = (
    scientific ? magnitude.toExponential(60) : magnitude.toFixed(60)
  ).split("e");
  const [whole, fraction] = mantissa.split(".");
  for (let decimals = leastDecimals; ; decimals++) {
    const below = BigInt(whole + fraction.slice(0, decimals));
    const [down, up] = [below, below + 1n].map(
      (digits) => nearest(Number(`${digits}e${Number(power) - decimals}`), dtype) === magnitude,
    );
    if (!down && !up && decimals < Math.min(mostDecimals, fraction.length)) continue;
    const rest = fraction.slice(decimals);
    const closerUp = /^50*$/.test(rest) ? below % 2n > 0 : rest > "5";
    const digits = `${below + BigInt(down === up ? closerUp : up)}`.padStart(decimals + 1, "0");
    const point = scientific ? 1 : digits.length - decimals;
    return [
      digits.slice(0, point),
      digits.slice(point).replace(/0+$/, "").padEnd(leastDecimals, "0"),
      Number(power) + digits.length - decimals - point,
    ];
  }
}

/** @param {string[]} texts */
const widest = (texts) => texts.reduce((width, text) => Math.max(width, text.length), 0);

/**
 * @param {string[]} texts
 * @param {number} leastWidth
 */
export function alignRight(texts, leastWidth = 0) {
  const width = Math.max(leastWidth, widest(texts));
  return texts.map((text) => text.padStart(width));
}

/**
 * Texts of one width.
 * @param {number[]} values
 * @param {DType} dtype
 * @param {FloatStyle} style
 * @param {string} plus what stands before a value that is not negative
 * @param {string} unit what follows each value
 */
export function formatFloats(values, dtype, style = {}, plus = "", unit = "") {
  const { precision = 8, suppress = false } = style;
  const magnitudes = values.map((value) => (Number.isFinite(value) ? Math.abs(value) : 0));
  const most = magnitudes.reduce((a, b) => Math.max(a, b), 0);
  const least = magnitudes.reduce((a, b) => Math.min(a, b || a), Number.POSITIVE_INFINITY);
  const scientific =
    most >= (NARROW[dtype]?.[2] ?? 1e8) ||
    (!suppress && (least < nearest(1e-4, dtype) || nearest(most / least, dtype) > 1000));

  /** @param {number} leastDecimals */
  const decimalsOf = (leastDecimals) =>
    magnitudes.map((magnitude) => decimal(magnitude, dtype, scientific, leastDecimals, precision));
  let parts = decimalsOf(0);
  if (scientific) parts = decimalsOf(widest(parts.map((part) => part[1])));
  const powers = parts.map((part) => `${Math.abs(part[2])}`.padStart(2, "0"));
  const powerWidth = widest(powers);
  const tails = parts.map(([, fraction, exponent], i) =>
    scientific
      ? `${fraction}e${exponent < 0 ? "-" : "+"}${powers[i].padStart(powerWidth, "0")}`
      : fraction,
  );
  const tailWidth = widest(tails);
  const texts = values.map((value, i) => {
    const sign = value < 0 || Object.is(value, -0) ? "-" : plus;
    if (!Number.isFinite(value)) return sign + (value ? "inf" : "nan") + unit;
    return `${sign}${parts[i][0]}.${(tails[i] + unit).padEnd(tailWidth + unit.length)}`;
  });
  return alignRight(texts);
}
