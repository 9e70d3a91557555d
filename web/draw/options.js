// Checking what toSvg, toText and the element are given.
/** @import { Detail, Run, Selection, Step, Theme } from "./index.js" */
import { integer, integers, isPlainObject, optionsOf } from "../core/arguments.js";
import { badArgument, StridewiseError, show } from "../core/error.js";
import { focusOf } from "./facts/spans.js";
import { shownOf, snapshot } from "./snapshot.js";

export const WIDTHS = { least: 280, usual: 760, most: 4000 };

/** @type {Detail[]} */
export const DETAILS = ["auto", "values", "layout"];
/** @type {Theme[]} */
const THEMES = ["light", "dark"];

/**
 * @param {unknown} value
 * @returns {value is Run}
 */
export const isRun = (value) =>
  isPlainObject(value) &&
  Array.isArray(value.steps) &&
  value.steps.every((step) => Array.isArray(step?.storages));

/**
 * @template {string} Choice
 * @param {string} op
 * @param {string} what
 * @param {Choice[]} choices the default first
 * @param {unknown} value
 */
function choiceOf(op, what, choices, value = choices[0]) {
  const choice = choices.find((other) => other === value);
  if (!choice) throw badArgument(op, what, `one of ${choices.join(", ")}`, value);
  return choice;
}

/**
 * @param {string} op
 * @param {unknown} value
 * @returns {Selection | null}
 */
export function selectionOf(op, value) {
  if (value === undefined || value === null) return null;
  if (isPlainObject(value) && typeof value.tensor === "string" && Array.isArray(value.index)) {
    return { tensor: value.tensor, index: integers(op, "an index", value.index) };
  }
  if (isPlainObject(value) && "storage" in value) {
    return {
      storage: integer(op, "the storage", value.storage),
      byte: integer(op, "the byte", value.byte),
    };
  }
  throw badArgument(
    op,
    "the selection",
    '{tensor: "x", index: [1, 2]} or {storage: 1, byte: 8}',
    value,
  );
}

/** @type {(op: string, source: unknown, index: unknown) => Step} */
function stepOf(op, source, index) {
  if (!isRun(source)) {
    if (index !== undefined)
      throw badArgument(op, "step", "left out, unless a run is drawn", index);
    return snapshot(op, shownOf(op, source));
  }
  if (source.steps.length === 0 && index === undefined) return snapshot(op, []);
  const step = source.steps.at(integer(op, "step", index ?? -1));
  if (step) return step;
  throw new StridewiseError(
    "INDEX",
    `${op}: there is no step ${index} in a run of ${source.steps.length}`,
  );
}

/** @type {(op: string, step: Step, selection: Selection) => StridewiseError} */
function noSuchElement(op, { tensors }, selection) {
  if (!("tensor" in selection)) {
    return new StridewiseError(
      "INDEX",
      `${op}: no storage ${selection.storage} with a byte ${selection.byte} is drawn`,
    );
  }
  const tensor = tensors.find(({ name }) => name === selection.tensor);
  const why = tensor
    ? `has shape [${tensor.shape.join(", ")}], and no element [${selection.index.join(", ")}]`
    : "is not among the tensors that are drawn";
  return new StridewiseError("INDEX", `${op}: the selected ${show(selection.tensor)} ${why}`);
}

/**
 * @param {string} op
 * @param {unknown} source tensors or a run
 * @param {unknown} options
 */
export function subjectOf(op, source, options) {
  const given = optionsOf(op, options, ["theme", "width", "selection", "detail", "step"]);
  const width = integer(op, "width", given.width ?? WIDTHS.usual);
  if (width < WIDTHS.least || width > WIDTHS.most) {
    throw badArgument(op, "width", `from ${WIDTHS.least} to ${WIDTHS.most} pixels`, width);
  }
  const step = stepOf(op, source, given.step);
  const selection = selectionOf(op, given.selection);
  // In a run, a selection outlasts the steps at which it exists.
  if (selection && !isRun(source) && !focusOf(step, selection))
    throw noSuchElement(op, step, selection);
  const theme = choiceOf(op, "theme", THEMES, given.theme);
  return {
    step,
    settings: { theme, width, selection, detail: choiceOf(op, "detail", DETAILS, given.detail) },
  };
}
