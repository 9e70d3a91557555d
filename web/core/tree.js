// Values with tensors nested in arrays and plain objects, taken apart and put back together.
/** @import { TypedArray } from "../index.js" */
import { isPlainObject, isTypedArray } from "./arguments.js";
import { StridewiseError, show } from "./error.js";
import { isTensor } from "./handle.js";

const MAX_DEPTH = 64;

/**
 * A form is a value without its leaves, as a list of tokens: a LEAF; an ARRAY or a TYPED array's
 * name, then a length and the entries; an OBJECT, then a count and each key and value; or anything
 * else as itself. Two values have one form exactly when their lists are the same.
 * @typedef {unknown[]} Form
 */
export const MARKS = {
  LEAF: Symbol("leaf"),
  ARRAY: Symbol("array"),
  OBJECT: Symbol("object"),
  TYPED: Symbol("typed"),
};
const { LEAF, ARRAY, OBJECT, TYPED } = MARKS;

/**
 * @template Leaf
 * @typedef {object} Flattening
 * @property {string} op
 * @property {(value: unknown) => value is Leaf} isLeaf
 * @property {boolean} [opaque] whether other objects may stay in the form as themselves
 */

/**
 * @template Leaf
 * @param {unknown} root
 * @param {Flattening<Leaf>} how
 */
export function flatten(root, how) {
  /** @type {{form: Form, leaves: Leaf[]}} */
  const flat = { form: [], leaves: [] };
  visit(root, 0, how, flat);
  return flat;
}

/**
 * @template Leaf
 * @param {unknown} value
 * @param {number} depth
 * @param {Flattening<Leaf>} how
 * @param {{form: Form, leaves: Leaf[]}} flat
 */
function visit(value, depth, how, flat) {
  const { form } = flat;
  if (depth > MAX_DEPTH) {
    const message = `${how.op}: a value nests more than ${MAX_DEPTH} deep, or contains itself; flatten it`;
    throw new StridewiseError("ARGUMENT", message);
  }
  if (how.isLeaf(value)) {
    form.push(LEAF);
    flat.leaves.push(value);
  } else if (Array.isArray(value)) {
    form.push(ARRAY, value.length);
    for (let i = 0; i < value.length; i++) visit(value[i], depth + 1, how, flat);
  } else if (isPlainObject(value)) {
    const keys = Object.keys(value);
    form.push(OBJECT, keys.length);
    for (const key of keys) {
      form.push(key);
      visit(value[key], depth + 1, how, flat);
    }
  } else if (typeof value !== "object" || value === null || how.opaque) {
    form.push(value);
  } else if (isTypedArray(value)) {
    form.push(TYPED, value[Symbol.toStringTag], value.length);
    for (const entry of value) form.push(entry);
  } else {
    throw new StridewiseError(
      "ARGUMENT",
      `${how.op}: it cannot tell when ${show(value)} changes; use tensors, primitives, arrays and plain objects`,
    );
  }
}

/**
 * @param {Form} form
 * @param {readonly unknown[]} leaves
 * @returns {unknown}
 */
export function rebuild(form, leaves) {
  let nextToken = 0;
  let nextLeaf = 0;
  /** @type {<T>(entry: () => T) => T[]} */
  const counted = (entry) => {
    const count = /** @type {number} */ (form[nextToken++]);
    const entries = [];
    // A form from a damaged file may promise more entries than it has.
    while (entries.length < count && nextToken < form.length) entries.push(entry());
    return entries;
  };
  /** @returns {unknown} */
  const next = () => {
    const token = form[nextToken++];
    if (token === LEAF) return leaves[nextLeaf++];
    if (token === ARRAY) return counted(next);
    if (token === OBJECT) return Object.fromEntries(counted(() => [next(), next()]));
    if (token !== TYPED) return token;
    /** @type {{from(entries: unknown[]): TypedArray}} */
    const Type = Reflect.get(globalThis, `${String(next()).replace(/Array$/, "")}Array`);
    return Type.from(counted(next));
  };
  return form[0] === LEAF ? leaves[0] : next();
}

/**
 * @param {readonly unknown[]} a
 * @param {readonly unknown[]} b
 */
export function sameList(a, b) {
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (!Object.is(a[i], b[i])) return false;
  return true;
}

/** @param {string} op */
export const tensorsFor = (op) => ({ op, isLeaf: isTensor });
