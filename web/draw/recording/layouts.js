// What the core says of the layouts in a step: why a view was refused, how a pattern splits the
// axes, and which tensors a write reached.
/** @import { OpEvent, Placement } from "../../index.js" */
/** @import { Rearrangement, Refusal, Step, TensorState } from "../index.js" */
import { itemSizes, scope } from "../../index.js";
import { finderOf } from "../facts/addresses.js";
import { slotsIn, spanOf } from "../facts/spans.js";
import { twinsOn } from "./places.js";

/** @param {Placement} placement */
const twinOf = (placement) => twinsOn(placement.storageBytes)(placement);

/** @param {OpEvent["arguments"][string] | undefined} value */
const listOf = (value) => (Array.isArray(value) ? value : null);

/**
 * @param {OpEvent} event one that was refused
 * @param {(placement: Placement) => TensorState} stateOf
 * @param {string} wantedName
 * @returns {Refusal | null}
 */
export function layoutRefusalOf(
  { op, error, operands: [operand], arguments: given },
  stateOf,
  wantedName,
) {
  const [shape, strides] = [listOf(given.shape), listOf(given.strides)];
  if (!operand || !shape) return null;
  if (op === "view" && error?.code === "NOT_VIEWABLE") {
    const { axes, shape: resolved } = scope(() => twinOf(operand).explainView(shape));
    return axes && { kind: "view", source: stateOf(operand), shape: resolved, axes };
  }
  if (!strides || error?.code !== "OUT_OF_BOUNDS") return null;
  const offset = typeof given.offset === "number" ? given.offset : operand.offset;
  return {
    kind: "bounds",
    wanted: {
      ...stateOf(operand),
      name: wantedName,
      hue: null,
      role: "refused",
      shape,
      strides,
      offset,
    },
    slots: Math.floor(operand.storageBytes / itemSizes[operand.dtype]),
  };
}

/**
 * @param {OpEvent} event of a rearrange
 * @returns {Rearrangement | null}
 */
export function rearrangementOf({ operands: [operand], arguments: given }) {
  if (!operand) return null;
  const pattern = String(given.pattern);
  const pairs = String(given.sizes ?? "")
    .split(",")
    .filter(Boolean)
    .map((pair) => pair.split("="));
  const sizes = Object.fromEntries(pairs.map(([name, size]) => [name, Number(size)]));
  const { parts, axes } = scope(() => twinOf(operand).explainRearrange(pattern, sizes));
  const names = parts.map(({ name }) => name);
  return {
    pattern,
    names,
    layout: {
      shape: parts.map(({ size }) => size),
      strides: parts.map(({ stride }) => stride),
      offset: operand.offset,
    },
    clash: axes && [names.indexOf(axes[0]), names.indexOf(axes[1])],
  };
}

/**
 * The names of the tensors that reach a slot which the step wrote.
 * @param {Step} step
 */
export function readersOf({ tensors, storages, writes }) {
  return storages.flatMap(({ number, nbytes }) => {
    const own = writes.filter(({ storage }) => storage === number);
    if (own.length === 0) return [];
    return scope(() => {
      const twin = twinsOn(nbytes);
      const reached = tensors.filter((tensor) => {
        if (tensor.storage !== number || tensor.role === "refused") return false;
        const find = finderOf(tensor);
        return own.some((write) =>
          write.slots
            ? write.slots.some((slot) =>
                slotsIn(spanOf(write, slot), tensor.dtype).some((at) => find(at, 0).count > 0),
              )
            : scope(() => twin(write).overlaps(twin(tensor))),
        );
      });
      return reached.map(({ name }) => name);
    });
  });
}
