/** @import { Tensor } from "../index.js" */
/** @import { Program } from "./program.js" */
import { flag, integer, optionsOf, synchronousFunction } from "../core/arguments.js";
import { badArgument, StridewiseError } from "../core/error.js";
import { DISPOSE, hooks } from "../core/handle.js";
import { flatten } from "../core/tree.js";
import { saveProgram } from "./file.js";
import { record, TRACED } from "./program.js";
import { recordForSpecs } from "./specs.js";

const DEFAULT_CACHE_SIZE = 64;

/** @param {Tensor[]} tensors */
const hasRepeats = (tensors) => new Set(tensors).size < tensors.length;

/**
 * @param {unknown} given
 * @param {unknown} [options]
 */
export function trace(given, options) {
  const fn = synchronousFunction("trace", "the first argument", given);
  const settings = optionsOf("trace", options, ["functional", "maxCacheSize"]);
  const functional = flag("trace", "functional", settings.functional);
  const limit = integer("trace", "maxCacheSize", settings.maxCacheSize ?? DEFAULT_CACHE_SIZE);
  if (limit < 1) throw badArgument("trace", "maxCacheSize", "1 or more", limit);

  /** @type {Program[]} the one used last comes first */
  let cache = [];

  /** @param {(program: Program, index: number) => boolean} isUnwanted */
  function evict(isUnwanted) {
    const unwanted = cache.filter(isUnwanted);
    cache = cache.filter((program) => !unwanted.includes(program));
    for (const program of unwanted) program.dispose();
  }

  /** @param {Program} program */
  const isStale = (program) => program.captured.some((tensor) => tensor.disposed);

  /**
   * @param {unknown[]} form
   * @param {Tensor[]} inputs
   */
  function programFor(form, inputs) {
    if (cache.some(isStale)) evict(isStale);
    const program =
      cache.find((cached) => cached.matches(form, inputs)) ?? record(fn, form, inputs, functional);
    if (cache[0] !== program) {
      cache = [program, ...cache.filter((cached) => cached !== program)];
      evict((_, index) => index >= limit);
    }
    return program;
  }

  /** @param {unknown[]} args */
  function traced(...args) {
    // Inside another trace, that one records the steps.
    if (hooks.captures !== null && !functional) return fn(...args);
    const { form, leaves } = flatten(args, TRACED);
    // Stand-ins are apart even where two inputs are one handle. That shows only if the function
    // changes a handle or its gradient, and then the plain call is what is right.
    let program;
    try {
      program = programFor(form, leaves);
    } catch (error) {
      const refused =
        error instanceof StridewiseError && !["NO_DATA", "OUT_OF_MEMORY"].includes(error.code);
      if (refused && !functional && hasRepeats(leaves)) return fn(...args);
      throw error;
    }
    return !functional && program.mindsAliasing(leaves) ? fn(...args) : program.run(leaves);
  }

  /** @param {unknown} [specs] */
  function save(specs) {
    if (specs === undefined) {
      if (cache.length === 1) return saveProgram(cache[0]);
      throw new StridewiseError(
        "ARGUMENT",
        `save: ${cache.length} programs are cached, so it is not clear what to save; pass specs, as in [{shape: [null, 3], dtype: "float32"}]`,
      );
    }
    const program = recordForSpecs(specs, (form, inputs) => record(fn, form, inputs, functional));
    try {
      return saveProgram(program);
    } finally {
      program.dispose();
    }
  }

  const dispose = () => evict(() => true);
  const describe = () => (cache.length > 0 ? cache.join("\n\n") : "trace: nothing is recorded yet");
  Object.assign(traced, { save, toString: describe, dispose, [DISPOSE]: dispose });
  return Object.defineProperty(traced, "cacheSize", { get: () => cache.length });
}
