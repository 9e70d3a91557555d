// The note in a saved program: the forms of its arguments and its result, as JSON. Every value is
// tagged, since JSON by itself would lose NaN, infinities, -0, bigints and undefined.
/** @import { Form } from "../core/tree.js" */
import { StridewiseError, show } from "../core/error.js";
import { flatten, MARKS, rebuild, sameList } from "../core/tree.js";

/** @type {Record<string, unknown>} */
const CONSTANTS = { ...MARKS, null: null, undefined, true: true, false: false };
/** @type {Record<string, (text: string) => unknown>} */
const PARSERS = { string: String, number: Number, bigint: BigInt };

/** @param {unknown} token */
function encodeToken(token) {
  if ((typeof token) in PARSERS) return `${typeof token}:${Object.is(token, -0) ? "-0" : token}`;
  const name = Object.keys(CONSTANTS).find((key) => CONSTANTS[key] === token);
  if (name) return name;
  const message = `save: a file cannot hold ${show(token)} as an argument or a result; capture it in the function instead`;
  throw new StridewiseError("ARGUMENT", message);
}

/** @param {string} text */
function decodeToken(text) {
  if (Object.hasOwn(CONSTANTS, text)) return CONSTANTS[text];
  const [, type, value] = /** @type {string[]} */ (/^(string|number|bigint):(.*)$/s.exec(text));
  return PARSERS[type](value);
}

/**
 * Throws unless the tokens are one whole value with `count` leaves.
 * @param {string[]} tokens
 * @param {number} count
 */
function decodeForm(tokens, count) {
  const form = tokens.map(decodeToken);
  const leaf = Symbol();
  const value = rebuild(form, Array(count).fill(leaf));
  /** @type {(value: unknown) => value is symbol} */
  const isLeaf = (inner) => inner === leaf;
  const again = flatten(value, { op: "loadProgram", isLeaf });
  if (!sameList(again.form, form) || again.leaves.length !== count)
    throw new RangeError("not one whole value");
  return form;
}

/**
 * @param {Form} argumentForm
 * @param {Form} resultForm
 */
export function encodeNote(argumentForm, resultForm) {
  const note = { arguments: argumentForm.map(encodeToken), result: resultForm.map(encodeToken) };
  return new TextEncoder().encode(JSON.stringify(note));
}

/**
 * A program that C saved has no note: its tensors are listed plainly, and one result stands alone.
 * @param {Uint8Array} bytes
 * @param {number} inputs
 * @param {number} outputs
 * @returns {[Form, Form]}
 */
export function decodeNote(bytes, inputs, outputs) {
  /** @param {number} count */
  const listOf = (count) => [MARKS.ARRAY, count, ...Array(count).fill(MARKS.LEAF)];
  if (bytes.length === 0) return [listOf(inputs), outputs === 1 ? [MARKS.LEAF] : listOf(outputs)];
  try {
    const note = JSON.parse(new TextDecoder().decode(bytes));
    return [decodeForm(note.arguments, inputs), decodeForm(note.result, outputs)];
  } catch (cause) {
    const message =
      "loadProgram: the program is damaged, in the forms of its arguments and result; save it again";
    throw new StridewiseError("FORMAT", message, { cause });
  }
}
