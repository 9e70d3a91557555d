// The sentences beside a picture: what a step did, and where a chosen element lives.
/** @import { Step, TensorState } from "../index.js" */
/** @import { Focus } from "./spans.js" */
/** @import { Phrase } from "./words.js" */
import { itemSizes } from "../../index.js";
import { placeKey } from "../recording/places.js";
import { aliasesOf, slotTypeOf, tensorsOn } from "./spans.js";
import { textsAt } from "./values.js";
import { byteSize, code, listed, nameOf, say } from "./words.js";

const MOST_ALIASES = 3;

/** @param {Step} step */
function writeCaption({ writes, storages, tensors, seenBy }) {
  const written = storages.filter(({ number }) => writes.some(({ storage }) => storage === number));
  if (written.length === 0)
    return say`The write goes to a temporary tensor, which no name reaches.`;
  const sharers = tensors.filter(({ storage }) => written.some(({ number }) => number === storage));
  const [seeing, others] = [true, false].map((sees) =>
    sharers.filter(({ name }) => seenBy.includes(name) === sees).map((tensor) => nameOf(tensor)),
  );
  const isExact = writes.every(({ exact }) => exact);
  const seen = isExact ? "seen by" : "which may be seen by";
  const who =
    seeing.length > 0 ? say`A write, ${seen} ${listed(seeing)}.` : say`A write that no name sees.`;
  const verb = others.length === 1 ? "shares" : "share";
  const counterOnly = others.length > 0 ? say` ${listed(others)} ${verb} only the counter.` : "";
  const counters =
    written.length === 1
      ? `Storage ${written[0].number} is now at version ${written[0].version}.`
      : `The versions of ${written.length} storages have moved.`;
  const unknown = isExact ? "" : " Which slots changed is not known.";
  return say`${who}${counterOnly} ${counters}${unknown}`;
}

/** @type {(step: Step, made: TensorState[]) => Phrase} */
function rebindCaption({ tensors, allocated }, made) {
  if (made.length === 0) return say`A tensor takes another place in memory. Nothing is written.`;
  const names = listed(made.map((tensor) => nameOf(tensor)));
  const twin = tensors.find((other) => other !== made[0] && placeKey(other) === placeKey(made[0]));
  if (twin && made.length === 1)
    return say`${names} now stands for the same elements as ${nameOf(twin)}. Nothing is copied.`;
  const what = allocated > 0 ? "a new" : "another";
  return say`${names} now stand${made.length === 1 ? "s" : ""} for ${what} tensor. Nothing is overwritten.`;
}

/**
 * What a step did to memory.
 * @param {Step} step
 * @returns {Phrase}
 */
export function captionOf(step) {
  const { tag, allocated, failure } = step;
  const made = step.tensors.filter(({ name }) => step.made.includes(name));
  const names = listed(made.map((tensor) => nameOf(tensor)));
  const s = made.length === 1 ? "s" : "";
  const cost = allocated > 0 ? `: ${byteSize(allocated)} allocated.` : ", with no bytes.";
  const runner = step.line > 0 ? "script" : "function";
  switch (tag) {
    case "new":
      return say`${names} get${s} ${s ? "a new storage" : "new storage"}${cost}`;
    case "view":
      return say`${names} look${s} at storage ${made[0].storage}. Nothing is copied.`;
    case "copy":
      return say`The elements are copied${made.length > 0 ? say` for ${names}` : ""}${cost}`;
    case "write":
      return writeCaption(step);
    case "rebind":
      return rebindCaption(step, made);
    case "backward":
      return say`Backward runs, and the gradients reach the leaves.`;
    case "error":
      return say`${failure?.type ?? "An error"}${failure?.caught ? `, which the ${runner} catches.` : `. The ${runner} stops here.`}`;
    default:
      return say`No named tensor is made or written.`;
  }
}

/**
 * One term of an address: what comes before it, the term, and the words beneath it.
 * @typedef {{joint: string, value: import("./words.js").Code, label: string}} Term
 */

/**
 * The sum that leads from a chosen element to its slot. The last term is the slot.
 * @param {Step} step
 * @param {Focus} focus
 * @returns {Term[]}
 */
export function arithmeticOf(step, { span, cell }) {
  if (!cell) {
    const { dtype, unit } = slotTypeOf(tensorsOn(step, span.storage));
    const value = code(`${unit} ${span.start / itemSizes[dtype]}`);
    return [{ joint: "", value, label: `of storage ${span.storage}` }];
  }
  const { tensor, index } = cell;
  const slot = span.start / itemSizes[tensor.dtype];
  const storage = step.storages.find(({ number }) => number === span.storage);
  const outside = !storage || span.start < 0 || span.end > storage.nbytes;
  const [text] = outside ? [] : textsAt(storage, tensor.dtype, [slot], 7);
  const holds = outside ? "out of bounds" : text && `holds ${text}`;
  const steps = tensor.strides.map((stride, dim) => ({
    joint: " + ",
    value: code(`${index[dim]}×${stride < 0 ? `(${stride})` : stride}`),
    label: `dim ${dim}`,
  }));
  return [
    { joint: "", value: nameOf(tensor, index), label: holds },
    { joint: " → ", value: code(tensor.offset), label: "offset" },
    ...steps,
    { joint: " = ", value: code(`slot ${slot}`), label: `byte ${span.start}` },
  ];
}

/**
 * The same on one line.
 * @type {(step: Step, focus: Focus) => Phrase}
 */
export const addressOf = (step, focus) =>
  arithmeticOf(step, focus).flatMap(({ joint, value, label }, at, terms) => {
    const isEnd = at === 0 || at === terms.length - 1;
    return say`${joint}${value}${isEnd && label ? ` (${label})` : ""}`;
  });

/**
 * The elements of all tensors that reach the chosen bytes.
 * @param {Step} step
 * @param {Focus} focus
 * @returns {Phrase}
 */
export function reachedBy(step, { span }) {
  const parts = tensorsOn(step, span.storage).flatMap((tensor) => {
    const { indices, count, complete } = aliasesOf(tensor, span, MOST_ALIASES);
    const names = indices.flatMap((index) => [" ", nameOf(tensor, index)]);
    if (!complete) return say`${names} and perhaps more of ${nameOf(tensor)}`;
    return count > indices.length ? say`${names} and ${count - indices.length} more` : names;
  });
  return parts.length > 0 ? say`Reached by${parts}` : say`No tensor reaches it.`;
}
