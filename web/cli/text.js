// Wording for the terminal.
import { StridewiseError } from "../core/error.js";

/**
 * Names and metadata come from a file, so their control characters must not reach the terminal.
 * @param {string} text
 */
export function printable(text) {
  return text.replace(/\p{Cc}/gu, (c) => `\\x${c.charCodeAt(0).toString(16).padStart(2, "0")}`);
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
    .replace(/\{dtype: "(\w+)"\}/, "--raw-dtype $1")
    .replace("leave the dtype out, then use to() or view()", "check --raw-dtype");
}
