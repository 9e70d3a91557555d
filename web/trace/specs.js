// Recording a program for specs, whose null dims must make no difference to it.
/** @import { Tensor, TensorSpec } from "../index.js" */
/** @import { Form } from "../core/tree.js" */
/** @import { Program } from "./program.js" */
import { deviceCode, dtypeCode, isPlainObject, optionsOf } from "../core/arguments.js";
import { badArgument, StridewiseError } from "../core/error.js";
import { isTensor, wrap } from "../core/handle.js";
import { putInts } from "../core/marshal.js";
import { scope } from "../core/scope.js";
import { flatten, sameList } from "../core/tree.js";
import { check, core } from "../core/wasm.js";

/**
 * JavaScript cannot be asked what a function does with a size, so it is tried on these. They rise,
 * so that a function that loops over the size is found out before it meets a large one. The last two
 * divide by most sizes that a view would ask for.
 */
const TRIAL_SIZES = [
  ...Array.from({ length: 32 }, (_, i) => i + 2),
  ...[1, 0, 63, 64, 65, 100, 127, 128, 255, 256, 1000, 1024, 5040, 65536, 1000003, 2 ** 26],
  ...[1, 2].map((times) => times * 2 ** 12 * 27 * 25 * 7 * 11),
];

/** Codes that only say that an op does not take this size. The program would fail alike. */
const SIZE_ERRORS = ["SHAPE", "INDEX", "OUT_OF_BOUNDS", "NOT_VIEWABLE"];

/** @typedef {(form: Form, inputs: Tensor[]) => Program} Recorder */

/**
 * A tensor is the spec for its own shape and dtype.
 * @param {unknown} value
 * @returns {value is TensorSpec}
 */
const isSpec = (value) => isTensor(value) || (isPlainObject(value) && "shape" in value);

/**
 * @param {TensorSpec} spec
 * @param {() => number} nextSize
 */
function placeholder(spec, nextSize) {
  if (!isTensor(spec)) optionsOf("save", spec, ["shape", "dtype", "device", "requiresGrad"]);
  const { shape, dtype = "float32", device = "cpu" } = spec;
  const rank = putInts(
    "save",
    "a size",
    0,
    Array.from(shape, (size) => (size === null ? nextSize() : size)),
  );
  return wrap(
    check(core.placeholder(dtypeCode("save", dtype), deviceCode("save", device), rank), "save"),
  );
}

/**
 * @param {string} detail
 * @param {unknown} [cause]
 */
function dependsOnSize(detail, cause) {
  const message = `save: the recording depends on the size of a null dim: ${detail}. Give that dim a size, or use -1 and ops such as zerosLike() and mean() in place of shape`;
  return new StridewiseError("ARGUMENT", message, cause ? { cause } : {});
}

/**
 * Tries every size, with the null dims all equal and, if there are several, rising and falling.
 * @param {(size: number, step: number) => Program} recordAt
 * @param {number[]} steps
 */
function recordAtAnySize(recordAt, steps) {
  /** @type {{program: Program, size: number} | undefined} */
  let first;
  /** @type {StridewiseError | undefined} */
  let refusal;
  let agreeing = 0;
  try {
    for (const [size, step] of TRIAL_SIZES.flatMap((size) => steps.map((step) => [size, step]))) {
      let program;
      try {
        program = recordAt(size, step);
      } catch (error) {
        const code = error instanceof StridewiseError ? error.code : "";
        // Even a meta tensor can be too large; any other lack of memory is the heap's.
        if (code === "OUT_OF_MEMORY" && !/PiB|64 bits/.test(String(error))) throw error;
        if (code === "OUT_OF_MEMORY" || SIZE_ERRORS.includes(code))
          refusal ??= /** @type {StridewiseError} */ (error);
        else if (first)
          throw dependsOnSize(`it works at size ${first.size}, but throws at ${size}`, error);
        else throw error;
        continue;
      }
      first ??= { program, size };
      const same =
        core.program_same_steps(first.program.pointer, program.pointer) &&
        sameList(first.program.resultForm, program.resultForm);
      if (program !== first.program) program.dispose();
      if (!same)
        throw dependsOnSize(
          step === 0
            ? `it differs between sizes ${first.size} and ${size}`
            : "it differs when the null dims do",
        );
      agreeing++;
    }
    if (first && agreeing > 1) return first.program;
    throw dependsOnSize(`other sizes fail, with "${refusal?.message}"`, refusal);
  } catch (error) {
    first?.program.dispose();
    throw error;
  }
}

/**
 * @param {unknown} specs
 * @param {Recorder} record
 */
export function recordForSpecs(specs, record) {
  if (!Array.isArray(specs))
    throw badArgument("save", "the specs", "an array, as in [{shape, dtype}]", specs);
  const { form, leaves } = flatten(specs, { op: "save", isLeaf: isSpec });
  const freeDims = leaves.flatMap(({ shape }, input) => {
    if (!Array.isArray(shape)) throw badArgument("save", "the shape of a spec", "an array", shape);
    return shape.flatMap((size, dim) => (size === null ? [[input, dim]] : []));
  });
  /** @type {(size: number, step: number) => Program} */
  const recordAt = (size, step) => {
    let seen = 0;
    return scope(() =>
      record(
        form,
        leaves.map((spec) =>
          placeholder(spec, () => size + (step < 0 ? freeDims.length - ++seen : step * seen++)),
        ),
      ),
    );
  };
  if (freeDims.length === 0) return recordAt(0, 0);
  const program = recordAtAnySize(recordAt, freeDims.length > 1 ? [0, 1, -1] : [0]);
  for (const [input, dim] of freeDims) check(core.program_free_dim(program.pointer, input, dim));
  return program;
}
