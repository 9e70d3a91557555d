// Running any row of the op table on JavaScript arguments, as its parameters describe them.
/** @import { Tensor } from "../index.js" */
/** @import { Parameter, Row } from "../core/op-table.js" */
import {
  deviceCode,
  dtypeCode,
  flag,
  integer,
  isComplex,
  isList,
  isPlainObject,
  noMore,
  oneOf,
  optionsOf,
} from "../core/arguments.js";
import { badArgument, StridewiseError, show } from "../core/error.js";
import { isTensor, wrap } from "../core/handle.js";
import { perDimInts } from "../core/marshal.js";
import { defaultOf } from "../core/op-table.js";
import { run } from "../core/ops.js";
import { heap, INTS, scratch, takeRecords } from "../core/wasm.js";
import { areProbabilities, indicesFrom, roomyDtype, valuesFrom } from "./array-operands.js";
import { indexInts, sliceInts } from "./index-parts.js";

const ONE_INDEX = 'write the parts as one index, as in "1:3, 0" or [[1, 3], 0]';
/** @type {Record<string, string>} */
const INSTEAD_OF_SURPLUS = {
  slice: ONE_INDEX,
  set: ONE_INDEX,
  transpose: "to reorder more than two dims, use permute()",
  unflatten: "give the sizes as an array",
};
/** Programs rely on these to pass over arguments after their last. */
const IGNORES_SURPLUS = /^(diagonal|movedim|asStrided|indexSelect|cat|stack|where|requiresGrad_)$/;

const encoder = new TextEncoder();

/**
 * @param {string} op
 * @param {Parameter} parameter
 * @param {unknown} value
 */
function oneInt(op, { name, type, choices }, value) {
  if (type === "int") return integer(op, name, value);
  if (type === "flag") return Number(flag(op, name, value ?? null));
  if (type === "choice") return oneOf(op, name, choices.split(" "), value);
  return (type === "dtype" ? dtypeCode : deviceCode)(op, value);
}

/**
 * @param {string} op
 * @param {string} name
 * @param {unknown} value
 */
function numberFor(op, name, value) {
  if (typeof value !== "string" && !isList(value)) return value;
  throw badArgument(op, name, "a number", value);
}

/**
 * @param {string} op
 * @param {string} name
 * @param {unknown} pairs
 */
function pairInts(op, name, pairs) {
  const given = Array.isArray(pairs) && pairs.length <= scratch.maxRank ? [...pairs] : [null];
  if (given.every((pair) => Array.isArray(pair) && pair.length === 2))
    return perDimInts(op, `each of ${name}`, given.flat());
  throw badArgument(op, name, "an array of [before, after] pairs, one a dim", pairs);
}

/**
 * @param {string} op
 * @param {string} name
 * @param {unknown} sizes
 */
export function sizesText(op, name, sizes) {
  if (!isPlainObject(sizes) || Object.keys(sizes).some((key) => /[,=]/.test(key)))
    throw badArgument(op, name, "an object such as {h: 2}", sizes);
  return Object.entries(sizes)
    .map(([key, size]) => `${key}=${BigInt(integer(op, key, size))}`)
    .join();
}

/**
 * @param {string} op
 * @param {string} name
 * @param {unknown} text
 */
function textInts(op, name, text) {
  if (typeof text === "string" && text.length <= scratch.maxInts) return encoder.encode(text);
  throw badArgument(op, name, `a string of at most ${scratch.maxInts} characters`, text);
}

/**
 * The arguments of one call, laid out for the core. A getter or a proxy among them could call the
 * library, so they are all read before any is put in its memory.
 */
class Call {
  /** @type {Tensor[] | null} those made from arrays */
  temporaries = null;

  /**
   * @param {Row} row
   * @param {unknown[]} values one for each parameter
   */
  constructor(row, values) {
    this.row = row;
    this.values = values;
    /** @type {unknown[]} */
    this.operands = new Array(row.operandCount);
    /** @type {number[]} */
    this.ints = new Array(row.intCount);
  }

  /** @param {Tensor} tensor */
  own(tensor) {
    this.temporaries ??= [];
    this.temporaries.push(tensor);
    return tensor;
  }

  /** The dtype that an array of values should have, if it can. */
  leadingDtype() {
    return this.row.parameters
      .flatMap(({ type, indices, list }, i) => {
        if (indices || (type !== "tensor" && type !== "operand")) return [];
        return list ? this.values[i] : [this.values[i]];
      })
      .filter(isTensor)
      .find((tensor) => !tensor.disposed && tensor.dtype !== "bool")?.dtype;
  }

  /**
   * @param {Parameter} parameter
   * @param {unknown} value
   */
  operand({ name, type, indices }, value) {
    const { name: op, family } = this.row;
    if (type === "number") return numberFor(op, name, value);
    if (!isList(value) || family === "state") return value;
    if (type === "index") return this.own(indicesFrom(op, value, true));
    if (indices && !(name === "labels" && areProbabilities(op, value, this.values[0])))
      return this.own(indicesFrom(op, value, false));
    // Bin edges, weights and shares are not stored in the dtype of the values that they go with.
    const beside = family === "order" ? roomyDtype(this.leadingDtype()) : this.leadingDtype();
    return this.own(valuesFrom(op, value, beside));
  }

  /**
   * @param {Parameter} parameter
   * @param {unknown} value
   * @returns {ArrayLike<number>}
   */
  listInts(parameter, value) {
    const op = this.row.name;
    const { name, type, list, optional, defaultAt } = parameter;
    if (optional && (value === undefined || value === null))
      return defaultAt ? [/** @type {number} */ (defaultOf(parameter))] : [];
    switch (type) {
      case "pairs":
        return pairInts(op, name, value);
      case "slice":
        return sliceInts(op, value);
      case "index":
        return indexInts(op, value, (part) => this.operands.push(this.operand(parameter, part)));
      case "text":
        return textInts(op, name, value);
      case "sizes":
        return textInts(op, name, sizesText(op, name, value));
      default:
        if (list && isList(value)) return perDimInts(op, `each of ${name}`, value);
        return [oneInt(op, parameter, value)];
    }
  }

  /**
   * @param {Parameter} parameter
   * @param {unknown} value
   */
  take(parameter, value) {
    const { name, type, slot, list } = parameter;
    const fallback = value === undefined ? defaultOf(parameter) : undefined;
    if (type === "tensor" || type === "operand" || type === "number") {
      if (!list) this.operands[slot] = fallback ?? this.operand(parameter, value);
      else if (!Array.isArray(value)) throw badArgument(this.row.name, name, "an array", value);
      else for (const item of [...value]) this.operands.push(this.operand(parameter, item));
    } else if (parameter.oneInt) {
      this.ints[slot] = fallback ?? oneInt(this.row.name, parameter, value);
    } else {
      const ints = this.listInts(parameter, value);
      if (slot < this.row.intCount) this.ints[slot] = ints.length;
      for (let i = 0; i < ints.length; i++) this.ints.push(ints[i]);
    }
  }

  /** Gives the handle of the result, or 0 if there is none or there are several. */
  run() {
    const { row, values, ints } = this;
    try {
      for (let i = 0; i < values.length; i++) this.take(row.parameters[i], values[i]);
      if (ints.length > scratch.maxInts) {
        const message = `${row.name}: the lists and text have over ${scratch.maxInts} entries; shorten them`;
        throw new StridewiseError("ARGUMENT", message);
      }
      for (let i = 0; i < ints.length; i++) heap.f64[INTS + i] = ints[i];
      return run(row, this.operands, ints.length);
    } finally {
      if (this.temporaries) for (const tensor of this.temporaries) tensor.dispose();
    }
  }
}

/**
 * Arguments that may come one by one, or as one list.
 * @param {Parameter} parameter
 * @param {unknown[]} args
 */
function gathered({ type }, args) {
  if (type === "index" || args.length > 1) return args;
  if (type === "int") return args[0];
  return Array.isArray(args[0]) && args[0].some(isTensor) ? args[0] : args;
}

/**
 * Python can pass any argument by name, so its users may put `dim` among the options.
 * @param {Row} row
 * @param {unknown} options
 */
function refuseNamedArguments({ name: op, parameters }, options) {
  if (!isPlainObject(options)) return;
  const positional = parameters.filter(({ name, option }) => !option && name !== "self");
  for (const key in options) {
    const names = /^(dims?|axis)$/.test(key) ? ["dim", "dims"] : [key];
    if (!positional.some(({ name }) => names.includes(name))) continue;
    const call = `${op}(${positional.map(({ name }) => name).join(", ")})`;
    const message = `${op}: there is no option ${show(key)}; pass it by position, as in ${call}`;
    throw new StridewiseError("ARGUMENT", message);
  }
}

/**
 * A function that runs `row` on an array of arguments, of which the first is `self` for a method.
 * The options may take the place of any optional arguments before them.
 * @param {Row} row
 * @returns {(args: unknown[]) => unknown}
 */
export function callerOf(row) {
  const { name, parameters, results } = row;
  const optionNames = parameters.filter(({ option }) => option).map((option) => option.name);
  const count = parameters.length - optionNames.length;
  const last = parameters[count - 1];

  /** @type {(args: unknown[]) => number} */
  const endOfPositional = (args) => {
    const most = last.spread ? args.length : count;
    for (let i = 1; optionNames.length > 0 && i < most; i++) {
      const isOptions = isPlainObject(args[i]) && !isComplex(args[i]);
      if (isOptions && parameters[i]?.type !== "sizes") return i;
    }
    return most;
  };

  return (args) => {
    const end = endOfPositional(args);
    if (optionNames.length === 0 && args[end] !== undefined && !IGNORES_SURPLUS.test(name))
      noMore(name, args[end], INSTEAD_OF_SURPLUS[name]);
    if (optionNames.length > 0) refuseNamedArguments(row, args[end]);
    const options = optionsOf(name, optionNames.length > 0 ? args[end] : undefined, optionNames);
    const values = parameters.map((parameter, i) => {
      if (parameter.option) return options[parameter.name];
      if (parameter.spread) return gathered(parameter, args.slice(i, end));
      return i < end ? args[i] : undefined;
    });
    const handle = new Call(row, values).run();
    if (results.length === 0) return handle ? wrap(handle) : args[0];
    return Object.fromEntries(takeRecords().map((made, i) => [results[i], wrap(made)]));
  };
}
