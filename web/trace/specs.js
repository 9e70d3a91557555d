// Recording a program for specs, whose null dims must make no difference to it.
/** @import { Tensor, TensorSpec } from "../index.js" */
/** @import { Form } from "../core/tree.js" */
/** @import { Program } from "./program.js" */
import { deviceCode, dtypeCode, flag, isPlainObject, optionsOf } from "../core/arguments.js";
import { badArgument, StridewiseError } from "../core/error.js";
import { isTensor, wrap } from "../core/handle.js";
import { putInts } from "../core/marshal.js";
import { scope } from "../core/scope.js";
import { flatten, sameList } from "../core/tree.js";
import { check, core } from "../core/wasm.js";
import { closerTrials, commonTrials } from "./trial-sizes.js";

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
  const tensor = wrap(
    check(core.placeholder(dtypeCode("save", dtype), deviceCode("save", device), rank), "save"),
  );
  return flag("save", "requiresGrad", spec.requiresGrad) ? tensor.requiresGrad_() : tensor;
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
 * Gives the one program that is recorded at every trial.
 * @param {(sizes: number[]) => Program} recordAt
 * @param {number[]} axes the position of each null dim in its shape
 */
function recordAtAnySize(recordAt, axes) {
  /** @type {{program: Program, at: string} | undefined} */
  let first;
  /** @type {StridewiseError | undefined} */
  let refusal;
  let agreeing = 0;
  function* trials() {
    yield* commonTrials(axes.length);
    if (first && core.program_read_sizes(first.program.pointer)) yield* closerTrials(axes);
  }
  try {
    for (const sizes of trials()) {
      const at = sizes.length > 1 ? `sizes [${sizes.join(", ")}]` : `size ${sizes}`;
      let program;
      try {
        program = recordAt(sizes);
      } catch (error) {
        const code = error instanceof StridewiseError ? error.code : "";
        // Even a meta tensor can be too large; any other lack of memory is the heap's.
        if (code === "OUT_OF_MEMORY" && !/PiB|64 bits/.test(String(error))) throw error;
        if (code === "OUT_OF_MEMORY" || SIZE_ERRORS.includes(code))
          refusal ??= /** @type {StridewiseError} */ (error);
        else if (first) throw dependsOnSize(`it works at ${first.at}, but throws at ${at}`, error);
        else throw error;
        continue;
      }
      first ??= { program, at };
      const same =
        core.program_same_steps(first.program.pointer, program.pointer) &&
        sameList(first.program.resultForm, program.resultForm);
      if (program !== first.program) program.dispose();
      if (!same) throw dependsOnSize(`it differs between ${first.at} and ${at}`);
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
  /** @param {number[]} sizes of the null dims */
  const recordAt = (sizes) => {
    let next = 0;
    return scope(() =>
      record(
        form,
        leaves.map((spec) => placeholder(spec, () => sizes[next++])),
      ),
    );
  };
  if (freeDims.length === 0) return recordAt([]);
  const program = recordAtAnySize(
    recordAt,
    freeDims.map(([, dim]) => dim),
  );
  for (const [input, dim] of freeDims) check(core.program_free_dim(program.pointer, input, dim));
  return program;
}
