// Ranges of a storage's bytes: the chosen one, and those that were written. Bytes, since the
// tensors of one storage may differ in dtype.
/** @import { DType } from "../../index.js" */
/** @import { Place, Selection, Step, TensorState, Write } from "../index.js" */
/** @import { Found } from "./addresses.js" */
import { addressesOf, itemSizes } from "../../index.js";
import { countOf, finderOf, range, slotOf } from "./addresses.js";

/** A write of more elements than this is searched by its layout, and not listed. */
const MOST_LISTED = 4096;

/**
 * @typedef {{storage: number, start: number, end: number}} Span `end` is left out
 * @typedef {{span: Span, cell?: {tensor: TensorState, index: readonly number[]}}} Focus
 */

/** @type {(place: {storage: number, dtype: DType}, slot: number) => Span} */
export const spanOf = ({ storage, dtype }, slot) => ({
  storage,
  start: slot * itemSizes[dtype],
  end: (slot + 1) * itemSizes[dtype],
});

/** @type {(a: Span, b: Span | undefined) => boolean} */
export const touches = (a, b) => a.storage === b?.storage && a.start < b.end && b.start < a.end;

/**
 * The slots of `dtype` that reach into a span.
 * @param {Span} span
 * @param {DType} dtype
 */
export function slotsIn({ start, end }, dtype) {
  const first = Math.floor(start / itemSizes[dtype]);
  return range(Math.ceil(end / itemSizes[dtype]) - first).map((at) => first + at);
}

/**
 * The elements of a tensor that reach into a span.
 * @param {Place} place
 * @param {Span | undefined} span
 * @param {number} limit
 * @returns {Found}
 */
export function aliasesOf(place, span, limit) {
  if (span?.storage !== place.storage) return { indices: [], count: 0, complete: true };
  const find = finderOf(place);
  const found = slotsIn(span, place.dtype).map((slot) => find(slot, limit));
  return {
    indices: found.flatMap(({ indices }) => indices).slice(0, limit),
    count: found.reduce((sum, { count }) => sum + count, 0),
    complete: found.every(({ complete }) => complete),
  };
}

/** @type {(step: Step, storage: number) => TensorState[]} */
export const tensorsOn = (step, storage) =>
  step.tensors.filter((tensor) => tensor.storage === storage);

/**
 * What one slot of a storage holds: an element, or a byte if its tensors differ in dtype.
 * @param {TensorState[]} tensors
 * @returns {{dtype: DType, unit: "slot" | "byte"}}
 */
export function slotTypeOf([first, ...others]) {
  const agree = first && others.every(({ dtype }) => dtype === first.dtype);
  return agree ? { dtype: first.dtype, unit: "slot" } : { dtype: "uint8", unit: "byte" };
}

/**
 * What a selection refers to at a step; null if that does not exist there.
 * @param {Step} step
 * @param {Selection | null} selection
 * @returns {Focus | null}
 */
export function focusOf(step, selection) {
  if (!selection) return null;
  if ("tensor" in selection) {
    const { index } = selection;
    const tensor = step.tensors.find(({ name }) => name === selection.tensor);
    if (tensor?.shape.length !== index.length) return null;
    if (!index.every((at, dim) => at >= 0 && at < tensor.shape[dim])) return null;
    return { span: spanOf(tensor, slotOf(tensor, index)), cell: { tensor, index } };
  }
  const storage = step.storages.find(({ number }) => number === selection.storage);
  if (!storage || selection.byte < 0 || selection.byte >= storage.nbytes) return null;
  const { dtype } = slotTypeOf(tensorsOn(step, storage.number));
  const slot = Math.floor(selection.byte / itemSizes[dtype]);
  return { span: spanOf({ storage: storage.number, dtype }, slot) };
}

/** The bytes of one storage that some writes reached. */
export class Written {
  /** @type {Map<DType, Set<number>>} the slots of small writes, and of those that pick slots */
  listed = new Map();
  /** @type {{write: Write, find: ReturnType<typeof finderOf>}[]} */
  large = [];

  /** @param {Write[]} writes */
  constructor(writes) {
    const known = new Set();
    for (const write of writes.filter(({ exact }) => exact)) {
      if (write.slots || countOf(write.shape) <= MOST_LISTED) {
        const slots = this.listed.get(write.dtype) ?? new Set();
        this.listed.set(write.dtype, slots);
        for (const slot of write.slots ?? addressesOf(write)) slots.add(slot);
        continue;
      }
      const key = [write.dtype, write.shape, write.strides, write.offset].join(";");
      if (!known.has(key)) this.large.push({ write, find: finderOf(write) });
      known.add(key);
    }
  }

  get any() {
    return this.large.length > 0 || [...this.listed.values()].some(({ size }) => size > 0);
  }

  /** @param {Span} span */
  has(span) {
    for (const [dtype, slots] of this.listed) {
      if (slotsIn(span, dtype).some((slot) => slots.has(slot))) return true;
    }
    return this.large.some(({ write, find }) =>
      slotsIn(span, write.dtype).some((slot) => find(slot, 0).count > 0),
    );
  }

  /**
   * Up to `limit` written spans, spread over all that are listed.
   * @param {number} storage
   * @param {number} limit
   */
  samples(storage, limit) {
    return [...this.listed].flatMap(([dtype, slots]) => {
      const every = Math.ceil(slots.size / limit);
      const some = [...slots].filter((_, at) => at % every === 0);
      return some.map((slot) => spanOf({ storage, dtype }, slot));
    });
  }

  /**
   * About `limit` spans of each large write, evenly spaced along each of its dims.
   * @param {number} limit
   */
  spread(limit) {
    return this.large.flatMap(({ write }) => {
      const { shape, strides, offset } = write;
      const perDim = Math.floor(limit ** (1 / shape.filter((size) => size > 1).length));
      const steps = shape.map((size) => Math.ceil(size / perDim));
      const slots = addressesOf({
        shape: shape.map((size, dim) => Math.ceil(size / steps[dim])),
        strides: strides.map((stride, dim) => stride * steps[dim]),
        offset,
      });
      return Array.from(slots, (slot) => spanOf(write, slot));
    });
  }
}
