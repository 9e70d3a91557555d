// The gradients that an overwritten value would spoil, each beside its right value.
/** @import { OpEvent, Placement, Tensor } from "../../index.js" */
/** @import { Insight } from "../../observe.js" */
/** @import { Shown, TensorState, VersionConflict } from "../index.js" */
/** @import { Originals } from "./archive.js" */
import { handleOf, wrap } from "../../core/handle.js";
import { check, core, heap, INTS, scratch } from "../../core/wasm.js";
import { fromBytes, keep, StridewiseError, scope } from "../../index.js";
import { formatValues } from "../../print/values.js";
import { countOf } from "../facts/addresses.js";

const STYLE = { prefix: "", suffix: "", precision: 4, threshold: 12, edgeItems: 2 };

/** @typedef {{root: Tensor, gradient: Tensor | null}} Backward */

/**
 * New handles on the operands of a backward that was refused. Whoever takes them disposes of them.
 * @param {OpEvent} event
 * @param {Map<Placement, Insight>} insights
 * @returns {Backward | null}
 */
export function refusedBackward({ op, error, operands }, insights) {
  if (op !== "backward" || error?.code !== "VERSION") return null;
  const [root, gradient = null] = operands.map((operand) => {
    const handle = operand && insights.get(operand)?.handle;
    return handle ? keep(wrap(core.retain(handle))) : null;
  });
  return root && { root, gradient };
}

/**
 * Null if the core refuses: the explanation then does without.
 * @param {() => Tensor | null} compute
 */
function attempt(compute) {
  try {
    return compute();
  } catch (error) {
    if (error instanceof StridewiseError) return null;
    throw error;
  }
}

/**
 * The gradient from the bytes that were saved, before they were overwritten.
 * @param {Backward} backward
 * @param {Tensor} leaf
 * @param {Originals} originals
 */
function rightGradient({ root, gradient }, leaf, originals) {
  const stale = root.savedTensors().filter(({ modifiedBy }) => modifiedBy !== null);
  const distinct = new Map(
    stale.map((saved) => [`${saved.storageId} ${saved.savedVersion}`, saved]),
  );
  const ints = [...distinct.values()].flatMap(({ storageId, savedVersion }) => {
    const bytes = originals.at(storageId, savedVersion);
    return bytes
      ? [storageId, savedVersion, handleOf("backward", fromBytes(bytes, { dtype: "uint8" }))]
      : [];
  });
  if (ints.length > scratch.maxInts) return null;
  const [from, weight, to] = [root, gradient, leaf].map((tensor) =>
    tensor ? handleOf("backward", tensor) : 0,
  );
  heap.f64.set(ints, INTS);
  const handle = check(core.grad_from_originals(from, weight, to, ints.length / 3));
  return handle ? wrap(handle) : null;
}

/** @param {Tensor} tensor */
const valuesText = (tensor) =>
  formatValues(tensor.shape, tensor.dtype, (index) => tensor.get(...index), STYLE)
    .replace(/\s+/g, " ")
    .replace(/(?<=\[) | (?=[,\]])/g, "");

/** @type {(a: Tensor, b: Tensor) => boolean} */
function haveSameBits(a, b) {
  const other = b.toBytes();
  return a.toBytes().every((byte, at) => byte === other[at]);
}

/**
 * The two gradients as text: small ones whole, and large ones where they differ most.
 * @param {Tensor} wrong
 * @param {Tensor | null} right
 */
function contrast(wrong, right) {
  if (wrong.numel <= STYLE.threshold)
    return { wrong: valuesText(wrong), right: right && valuesText(right) };
  const gaps = right?.sub(wrong).abs().maskedFill(right.eq(wrong), 0) ?? wrong.abs();
  const place = Number(gaps.flatten().argmax().item());
  const index = wrong.shape.map(
    (size, dim) => Math.floor(place / countOf(wrong.shape.slice(dim + 1))) % size,
  );
  /** @param {Tensor} tensor */
  const element = (tensor) => valuesText(tensor.flatten().select(0, place));
  return { index, wrong: element(wrong), right: right && element(right) };
}

/**
 * @param {Backward} backward
 * @param {Shown[]} shown
 * @param {TensorState[]} states
 * @param {Originals} originals
 * @returns {VersionConflict["gradients"]}
 */
export function spoiltGradients(backward, shown, states, originals) {
  return shown.flatMap(({ name, tensor }) =>
    scope(() => {
      if (!tensor.isLeaf || !tensor.requiresGrad || tensor.device === "meta") return [];
      const wrong = attempt(() => backward.root.uncheckedGrad(tensor, backward.gradient));
      if (!wrong || wrong.device === "meta") return [];
      const right = attempt(() => rightGradient(backward, tensor, originals));
      if (right && haveSameBits(wrong, right)) return [];
      const leaf = { name, hue: states.find((state) => state.name === name)?.hue ?? null };
      return [{ leaf, ...contrast(wrong, right) }];
    }),
  );
}
