// Wording for the terminal.
import { StridewiseError } from "../core/error.js";

/** Characters that steer a terminal, reorder its text or hide in it. */
const UNPRINTABLE = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

/**
 * @param {string} unit one UTF-16 code unit
 * @param {number} digits
 */
const hexOf = (unit, digits) => unit.charCodeAt(0).toString(16).padStart(digits, "0");

/** @param {string} character */
const jsonEscape = (character) => character.replace(/./gs, (unit) => `\\u${hexOf(unit, 4)}`);

/**
 * Names and metadata come from a file, so such characters must not reach the terminal.
 * @param {string} text
 */
export function printable(text) {
  return text.replace(UNPRINTABLE, (c) => (c <= "\xff" ? `\\x${hexOf(c, 2)}` : jsonEscape(c)));
}

/** The same for JSON, which still parses to the same value. @param {string} json */
export function printableJson(json) {
  return json.replace(UNPRINTABLE, (c) => (c === "\n" ? c : jsonEscape(c)));
}

/** @param {number} bytes */
export function sizeText(bytes) {
  const units = ["B", "kB", "MB", "GB", "TB"];
  const power = units.findIndex((_, i) => bytes < 999.95 * 1000 ** i || i === units.length - 1);
  return `${(bytes / 1000 ** power).toFixed(power > 0 ? 1 : 0)} ${units[power]}`;
}

/** @param {number} count */
export function arraysText(count) {
  return count === 1 ? "1 array" : `${count} arrays`;
}

/**
 * The message of an error that a user can act on. Any other error is a bug, and is thrown again.
 * @param {unknown} error
 */
export function messageOf(error) {
  if (!(error instanceof StridewiseError || (error instanceof Error && "syscall" in error)))
    throw error;
  return error.message
    .replace(/\{dtype: "(\w+)"\}/g, "--raw-dtype $1")
    .replace("leave the dtype out, then use to() or view()", "check --raw-dtype")
    .replace("convert them in Python", "convert them in Python, or --skip the member")
    .replace("which otherNames lists", "which inspect lists");
}
