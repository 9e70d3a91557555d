// The tensors that a pickled module holds outside its `state_dict`: plain attributes, buffers that
// are not persistent, and the packed weights of a quantized layer.
/** @import { Interpreter } from "./interpreter.js" */
import { Instance } from "../pickle/values.js";
import { stepTo } from "./paths.js";
import { Compound, SavedTensor } from "./saved.js";

/** @typedef {{value: unknown, path: string | null}} Place */

/** A module's attributes that lend their entries to it, as `module.weight` is `_parameters.weight`. */
export const MODULE_DICTS = ["_parameters", "_buffers", "_modules"];

/**
 * The containers in which a value keeps others.
 * @param {Interpreter} reader
 * @param {unknown} value
 * @returns {unknown[]}
 */
function containersOf({ meaningOf }, value) {
  if (value instanceof Compound) return [value.parts];
  if (!(value instanceof Instance)) return [value];
  const state = meaningOf(value.state);
  const lent = state instanceof Map ? MODULE_DICTS.map((name) => meaningOf(state.get(name))) : [];
  return [...lent, value.args, state];
}

/**
 * Each tensor that the modules lead to and that is not yet known, under its shortest path.
 * @param {Interpreter} reader
 * @param {Place[]} modules
 * @param {unknown[]} known
 * @returns {Generator<{saved: SavedTensor, name: string}>}
 */
export function* findAttributes(reader, modules, known) {
  const queue = [...modules];
  const queued = new Set([...known, ...modules.map(({ value }) => value)]);
  const entered = new Set();
  for (const { value, path } of queue) {
    if (value instanceof SavedTensor) yield { saved: value, name: path ?? "" };
    for (const container of containersOf(reader, value)) {
      if (!(container instanceof Map || Array.isArray(container))) continue;
      if (entered.has(container)) continue;
      entered.add(container);
      let position = -1;
      for (const [key, raw] of container.entries()) {
        position++;
        const inner = reader.meaningOf(raw);
        if (typeof inner !== "object" || inner === null || queued.has(inner)) continue;
        queued.add(inner);
        queue.push({ value: inner, path: stepTo(reader, path, container, key, position) });
      }
    }
  }
}
