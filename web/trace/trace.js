import { flag, integer, isObject, optionsOf, synchronousFunction } from "../core/arguments.js";
import { badArgument, StridewiseError } from "../core/error.js";
import { DISPOSE, hooks } from "../core/handle.js";
import { flatten } from "../core/tree.js";
import { ProgramCache, repeatsIn } from "./cache.js";
import { saveProgram } from "./file.js";
import { record, TRACED } from "./program.js";
import { recordForSpecs } from "./specs.js";

const DEFAULT_CACHE_SIZE = 64;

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

  const cache = new ProgramCache((call) => record(fn, call, functional), limit);
  /** @type {object | null | undefined} the `this` of every call that had one, or null if they differ */
  let soleReceiver;

  /**
   * @this {unknown}
   * @param {unknown[]} args
   */
  function traced(...args) {
    // Inside another trace, that one records the steps.
    if (hooks.captures !== null && !functional) return fn.apply(this, args);
    const receiver = isObject(this) ? this : undefined;
    if (receiver && receiver !== soleReceiver)
      soleReceiver = soleReceiver === undefined ? receiver : null;
    const { form, leaves: inputs } = flatten(args, TRACED);
    const program = cache.programFor({ receiver, form, inputs, repeats: repeatsIn(inputs) });
    return !functional && program.mindsAliasing(inputs)
      ? fn.apply(this, args)
      : program.run(inputs);
  }

  function saveCached() {
    const { programs } = cache;
    if (programs.length === 1 && !programs[0].repeats) return saveProgram(programs[0]);
    const problem =
      programs.length === 1
        ? "the cached program needs one tensor in two places"
        : `${programs.length} programs are cached`;
    throw new StridewiseError(
      "ARGUMENT",
      `save: ${problem}, so it is not clear what to save; pass specs, as in [{shape: [null, 3], dtype: "float32"}]`,
    );
  }

  /** @param {unknown} [specs] */
  function save(specs) {
    if (specs === undefined) return saveCached();
    const receiver = soleReceiver ?? undefined;
    const program = recordForSpecs(specs, (form, inputs) =>
      record(fn, { receiver, form, inputs, repeats: null }, functional),
    );
    try {
      return saveProgram(program);
    } finally {
      program.dispose();
    }
  }

  function dispose() {
    cache.clear();
    soleReceiver = undefined;
  }

  const describe = () => cache.programs.join("\n\n") || "trace: nothing is recorded yet";
  Object.assign(traced, { save, toString: describe, dispose, [DISPOSE]: dispose });
  return Object.defineProperty(traced, "cacheSize", { get: () => cache.programs.length });
}
