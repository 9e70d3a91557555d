// Finding the tensors that a value holds.
import { isObject, isPlainObject } from "./arguments.js";
import { isTensor } from "./handle.js";

/**
 * The keys and values of a Map, the members of a Set, and nothing for any other object. Their
 * methods know their own kind in any realm, which `instanceof` does not.
 * @param {object} value
 * @returns {unknown[]}
 */
function collected(value) {
  if (!(Symbol.iterator in value)) return [];
  for (const { prototype } of [Map, Set]) {
    try {
      return [...prototype.keys.call(value), ...prototype.values.call(value)];
    } catch {
      // It is not of this kind.
    }
  }
  return [];
}

/**
 * @param {object} value
 * @returns {readonly unknown[]}
 */
function contentsOf(value) {
  // Array.prototype is itself an array, and a subclass's prototype is not.
  if (Array.isArray(value) && Array.isArray(Object.getPrototypeOf(value))) return value;
  if (ArrayBuffer.isView(value)) return [];
  const keys = Reflect.ownKeys(value);
  if (isPlainObject(value)) return keys.map((key) => Reflect.get(value, key));
  // The getters of an unknown class might do anything, so they are not run.
  const fields = keys.map((key) => Reflect.getOwnPropertyDescriptor(value, key)?.value);
  return fields.concat(collected(value));
}

/**
 * The tensors in `root`, through any depth of arrays, Maps, Sets and the properties of objects.
 * @param {unknown} root
 */
export function tensorsIn(root) {
  const tensors = new Set();
  const seen = new Set();
  const pending = isObject(root) ? [root] : [];
  for (let value = pending.pop(); value; value = pending.pop()) {
    if (isTensor(value)) {
      tensors.add(value);
    } else if (!seen.has(value)) {
      const before = pending.length;
      for (const entry of contentsOf(value)) if (isObject(entry)) pending.push(entry);
      // Rows of numbers cannot form a cycle, and there may be more of them than a Set holds.
      if (pending.length > before) seen.add(value);
    }
  }
  return tensors;
}
