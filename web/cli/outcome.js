// What to tell of a conversion: what was written, and all that did not come through as it was.
/** @import { Step } from "./convert.js" */
/** @import { Input } from "./input.js" */
/** @import { Conversion } from "./usage.js" */
import { isFloating } from "../io/decoding.js";
import { someOf } from "../io/names.js";
import { arraysText } from "./text.js";

/** @typedef {{summary: string[], warnings: string[]}} Outcome */

const MOST_NAMED = 20;

/**
 * A line that ends in the names of the steps, if there are any.
 * @param {string} text
 * @param {{name: string}[]} steps
 */
function naming(text, steps, advice = "") {
  const names = steps.map(({ name }) => name);
  return names.length > 0 ? [`${text}: ${someOf(names, MOST_NAMED)}${advice}`] : [];
}

/**
 * @param {Step[]} steps
 * @param {Conversion} options
 */
function castWarnings(steps, { dtype, floatDtype }) {
  const losses = [...new Set(steps.flatMap(({ loss }) => loss ?? []))];
  const warnings = losses.flatMap((loss) =>
    naming(
      `as ${dtype ?? floatDtype}, values ${loss} in`,
      steps.filter((step) => step.loss === loss),
    ),
  );
  if (!dtype || !isFloating(dtype)) return warnings;
  // Whoever casts a lone array of integers knows what it is.
  const exact = steps.filter(
    ({ from, loss }) => /int|bool/.test(from) && (loss || steps.length > 1),
  );
  const advice = `; --float-dtype ${dtype} casts the floats alone`;
  return [...naming(`--dtype ${dtype} also cast integers or bools`, exact, advice), ...warnings];
}

/**
 * @param {Input} input
 * @param {Step[]} steps
 * @param {Conversion} options
 */
function formatNotes(input, steps, { format }) {
  const notes = [];
  const isNumpy = format === "npy" || format === "npz";
  if (isNumpy && steps.some(({ like }) => like.dtype === "bfloat16")) {
    notes.push(
      "NumPy has no bfloat16, and will see raw bytes (<V2); --float-dtype float32 avoids that",
    );
  }
  if (format !== "safetensors" && Object.keys(input.metadata).length > 0) {
    const holder = isNumpy ? `a .${format} file` : "a dict of tensors";
    notes.push(`${holder} holds no metadata, so it was left out`);
  }
  const storages = steps.flatMap(({ storage }) => storage ?? []);
  if (new Set(storages).size < storages.length) {
    notes.push("members that shared a storage now each have a copy");
  }
  return notes;
}

/**
 * @param {Input} input
 * @param {Step[]} steps
 * @param {string[]} hollow the members that have no elements of their own
 * @param {Conversion} options
 * @returns {Outcome}
 */
export function outcomeOf(input, steps, hollow, options) {
  const like = steps.length === 1 && steps[0].like;
  const what = like ? `${like.dtype} [${like.shape.join(", ")}]` : arraysText(steps.length);
  const widened = steps.filter((step) => step.widened);
  const leftOut = hollow.map((name) => ({ name }));
  return {
    summary: [
      `wrote ${options.output}: ${what}`,
      ...input.notes,
      ...naming("8-bit floats and quantized tensors were widened to their values", widened),
      ...formatNotes(input, steps, options),
    ],
    warnings: [
      ...castWarnings(steps, options),
      ...naming("left out, with no elements of their own", leftOut, "; any parts were kept"),
    ],
  };
}
