// Tensors made from nothing.
/** @import { Tensor } from "./index.js" */
import {
  deviceCode,
  dtypeCode,
  flag,
  integer,
  isComplex,
  isPlainObject,
  noMore,
  optionsOf,
} from "./core/arguments.js";
import { badArgument } from "./core/error.js";
import { handleOf, wrap } from "./core/handle.js";
import { putInts } from "./core/marshal.js";
import { op } from "./core/op-table.js";
import { run } from "./core/ops.js";
import { scope } from "./core/scope.js";

/**
 * @param {string} name
 * @param {unknown} options
 */
export function creationOptions(name, options) {
  const given = optionsOf(name, options, ["shape", "dtype", "device", "requiresGrad"]);
  return {
    shape: given.shape,
    dtype: given.dtype === undefined ? -1 : dtypeCode(name, given.dtype),
    device: given.device === undefined ? -1 : deviceCode(name, given.device),
    requiresGrad: flag(name, "requiresGrad", given.requiresGrad),
  };
}

/**
 * The dtype that a value has when none is given.
 * @param {unknown} value
 */
function defaultDtype(value) {
  if (typeof value === "bigint") return "int64";
  if (typeof value === "boolean") return "bool";
  return isComplex(value) ? "complex64" : "float32";
}

/**
 * @param {string} name
 * @param {unknown[]} operands
 * @param {unknown} sizes
 * @param {unknown} options
 * @param {string} [fallback] the dtype if the options have none
 * @returns {Tensor}
 */
function create(name, operands, sizes, options, fallback) {
  const { shape, dtype, device, requiresGrad } = creationOptions(name, options);
  const make = () => {
    putInts(name, "", 0, [dtype === -1 && fallback ? dtypeCode(name, fallback) : dtype, device]);
    return wrap(run(op[name], operands, putInts(name, "a size", 2, sizes)));
  };
  if (shape === undefined && !requiresGrad) return make();
  return scope(() => {
    const made =
      shape === undefined
        ? make()
        : make()
            .reshape(/** @type {number[]} */ (shape))
            .detach();
    return requiresGrad ? made.requiresGrad_() : made;
  });
}

/**
 * Splits arguments that may end in options.
 * @param {unknown[]} args
 * @returns {[unknown[], unknown]}
 */
function splitOptions(args) {
  const last = args.at(-1);
  return args.length > 1 && (last === undefined || isPlainObject(last))
    ? [args.slice(0, -1), last]
    : [args, undefined];
}

/** @type {(name: string) => (...args: unknown[]) => Tensor} */
const byShape =
  (name) =>
  (...args) => {
    const [sizes, options] = splitOptions(args);
    if (Array.isArray(sizes[0])) noMore(name, sizes[1], 'write options as in {dtype: "int32"}');
    return create(name, [], sizes.length > 1 ? sizes : sizes[0], options);
  };

/** @type {(name: string) => (like: Tensor, options?: unknown) => Tensor} */
const byExample = (name) => (like, options) => {
  handleOf(name, like);
  return create(name, [like], [], options);
};

export const empty = byShape("empty");
export const zeros = byShape("zeros");
export const ones = byShape("ones");
export const rand = byShape("rand");
export const randn = byShape("randn");
export const emptyLike = byExample("emptyLike");
export const zerosLike = byExample("zerosLike");
export const onesLike = byExample("onesLike");
export const randLike = byExample("randLike");
export const randnLike = byExample("randnLike");

/** @type {(shape: unknown, value: unknown, options?: unknown) => Tensor} */
export const full = (shape, value, options) =>
  create("full", [value], shape, options, defaultDtype(value));

/** @type {(like: Tensor, value: unknown, options?: unknown) => Tensor} */
export const fullLike = (like, value, options) => create("fullLike", [like, value], [], options);

/**
 * @param {string} name
 * @param {unknown[]} bounds
 */
function checkReal(name, bounds) {
  for (const bound of bounds) {
    if (typeof bound !== "number" && typeof bound !== "bigint")
      throw badArgument(name, "a bound", "a number", bound);
  }
  return bounds;
}

/** @param {unknown[]} args */
export function arange(...args) {
  const [given, options] = splitOptions(args);
  if (given.length > 3) throw badArgument("arange", "the options", "an object", given[3]);
  const [start, end, step = 1] = given.length > 1 ? given : [0, given[0]];
  const dtype = defaultDtype(given.find((bound) => typeof bound === "bigint"));
  return create("arange", checkReal("arange", [start, end, step]), [], options, dtype);
}

/** @type {(start: number, end: number, steps: number, options?: unknown) => Tensor} */
export const linspace = (start, end, steps, options) =>
  create(
    "linspace",
    checkReal("linspace", [start, end]),
    integer("linspace", "the count of steps", steps),
    options,
  );

/** @param {unknown[]} args */
export function eye(...args) {
  const [[rows, columns = rows, extra], options] = splitOptions(args);
  if (extra !== undefined) throw badArgument("eye", "the options", "an object", extra);
  return create("eye", [], [rows, columns], options);
}

/** @type {(low: unknown, high: unknown, shape: unknown, options?: unknown) => Tensor} */
export const randint = (low, high, shape, options) => {
  if (Array.isArray(high))
    throw badArgument("randint", "high", "a number, as in randint(0, 10, [3])", high);
  return create("randint", checkReal("randint", [low, high]), shape, options);
};

/** @type {(n: number, options?: unknown) => Tensor} */
export const randperm = (n, options) =>
  create("randperm", [], integer("randperm", "n", n), options);

/** @param {number | bigint} seed */
export function manualSeed(seed) {
  integer("manualSeed", "the seed", seed);
  run(op.manualSeed, [seed]);
}
