// Numbers, names and sentences as the picture writes them.
/** @import { TensorState } from "../index.js" */

/**
 * A sentence whose names and numbers can be set apart, in SVG, in HTML or as plain text.
 * @typedef {{code: string, hue?: number | null}} Code
 * @typedef {(string | Code)[]} Phrase
 */

const UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];
const LONGEST_NAME = 40;
const MOST_LISTED = 5;

/** Controls, the marks that reorder text, and what XML cannot hold. */
const UNPRINTABLE = /[\p{Cc}\p{Cs}\p{Bidi_Control}\u2028\u2029\ufffe\uffff]/gu;
const WIDE = /[\u1100-\u115f\u2e80-\ud7a3\uf900-\ufaff\uff00-\uff60\u{1f000}-\u{3ffff}]/gu;

/** @param {string} text */
export const printable = (text) =>
  text.replace(UNPRINTABLE, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`);

/**
 * How many cells of a monospaced font a text takes.
 * @param {string} text
 */
export const columnsOf = (text) => text.replace(WIDE, "..").length;

/**
 * Printable text of at most `columns`. The middle goes, since `layer.3.weight` needs both ends.
 * @param {string} text
 * @param {number} columns
 */
export function clipped(text, columns) {
  const whole = printable(text);
  if (columnsOf(whole) <= columns) return whole;
  const characters = [...whole];
  for (let kept = Math.min(characters.length, columns - 1); ; kept--) {
    const head = characters.slice(0, Math.max(0, Math.floor(kept / 2)));
    const tail = characters.slice(characters.length - Math.ceil(kept / 2));
    const short = `${head.join("")}…${tail.join("")}`;
    if (kept <= 0 || columnsOf(short) <= columns) return short;
  }
}

/** @param {number} count */
export function byteSize(count) {
  const power = Math.min(UNITS.length - 1, Math.floor(Math.log2(Math.max(1, count)) / 10));
  const scaled = count / 1024 ** power;
  return `${Number(scaled.toFixed(scaled < 10 ? 2 : scaled < 100 ? 1 : 0))} ${UNITS[power]}`;
}

/** @param {readonly number[]} items */
export const tuple = (items) => `(${items.join(", ")}${items.length === 1 ? "," : ""})`;

/** @param {number} value */
export const signed = (value) => (value < 0 ? `−${-value}` : `+${value}`);

/** @type {(count: number, noun: string) => string} */
export const plural = (count, noun) =>
  `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;

/** @type {(text: string | number) => Code} */
export const code = (text) => ({ code: printable(String(text)) });

/**
 * A tensor's name, or that of one of its elements, in the tensor's colour.
 * @param {Pick<TensorState, "name" | "hue">} tensor
 * @param {readonly number[]} index
 * @returns {Code}
 */
export function nameOf({ name, hue }, index = []) {
  const short = clipped(name, LONGEST_NAME);
  return { code: index.length > 0 ? `${short}[${index.join(", ")}]` : short, hue };
}

/**
 * The tag of a template that makes a phrase.
 * @param {TemplateStringsArray} texts
 * @param {(string | number | Code | Phrase)[]} values
 * @returns {Phrase}
 */
export function say(texts, ...values) {
  return texts
    .flatMap((text, at) => [text, values[at] ?? ""].flat())
    .map((part) => (typeof part === "object" ? part : printable(String(part))))
    .filter((part) => part !== "");
}

/**
 * "a, b and c", with the rest of a long list counted.
 * @param {Code[]} items
 * @returns {Phrase}
 */
export function listed(items) {
  const rest = items.length - MOST_LISTED;
  const parts = rest > 0 ? [...items.slice(0, MOST_LISTED), `${rest} more`] : items;
  return parts.flatMap((part, at) =>
    at === 0 ? [part] : [at === parts.length - 1 ? " and " : ", ", part],
  );
}

/** @param {Phrase} phrase */
export const plainText = (phrase) =>
  phrase.map((part) => (typeof part === "string" ? part : part.code)).join("");
