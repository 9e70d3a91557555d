// What the scripts of this folder share.
import { fileURLToPath } from "node:url";

/** Where train.js saves, and generate.js looks, unless they are given a file. */
export const DEFAULT_WEIGHTS = fileURLToPath(
  new URL("../../build/gpt.safetensors", import.meta.url),
);

/**
 * @param {string} option
 * @param {string} text
 */
export function wholeNumber(option, text, least = 1) {
  const number = Number(text);
  if (text.trim() && Number.isSafeInteger(number) && number >= least) return number;
  throw new Error(`--${option} must be a whole number from ${least} up, but is "${text}"`);
}

/**
 * Numbers with commas or spaces between, in brackets or not.
 * @param {string} option
 * @param {string} text
 */
export function numberList(option, text) {
  const numbers = (text.match(/[^\s,()[\]]+/g) ?? []).map(Number);
  if (numbers.length > 0 && numbers.every(Number.isFinite)) return numbers;
  throw new Error(`--${option} must be numbers with commas between, but is "${text}"`);
}

/**
 * Runs a script, and reports a failure by its message alone.
 * @param {() => void} main
 */
export function runScript(main) {
  try {
    main();
  } catch (error) {
    console.error(error instanceof Error ? error.message : error);
    process.exitCode = 1;
  }
}
