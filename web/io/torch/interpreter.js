// Says what the objects of a checkpoint's pickle stand for. A few known constructors mean tensors,
// containers and bytes; an object of any other class means only itself.
import { MOST_REPEATED_VALUES } from "../limits.js";
import { Global, Instance, nameOf } from "../pickle/values.js";
import { broken } from "../source.js";
import { widthOf } from "./dtypes.js";
import { NUMPY_CONSTRUCTORS } from "./numpy.js";
import { damaged, StorageRef, viewOn } from "./saved.js";
import { TENSOR_CONSTRUCTORS } from "./tensors.js";

/**
 * @typedef {object} Interpreter
 * @property {string} op
 * @property {(value: unknown) => unknown} meaningOf a SavedTensor, a Compound, or a pickle's value
 * @property {(value: unknown) => Uint8Array | undefined} bytesIn
 * @property {(count: number) => void} spend counts values against the limit on repeated ones
 */

/** @typedef {(reader: Interpreter, instance: Instance) => unknown} Constructor undefined if inert */

/** A parameter of a subclass around a quantized tensor, whose scales are tensors, is four deep. */
const MOST_WRAPPERS = 16;
/** A value that takes this many bytes counts as one more. */
const BYTES_A_VALUE = 256;

/**
 * Protocol 1 makes an object of a class, from a base class and that one's value.
 * @type {Constructor}
 */
function reconstructed(_, { args: [type, , base], state, items, entries }) {
  if (base instanceof Map || Array.isArray(base)) return entries ?? items ?? base;
  return Object.assign(new Instance(type, []), { state, items, entries });
}

/** @type {Constructor} */
function dict({ spend }, { args: [start], entries }) {
  if (entries || start instanceof Map) return entries ?? start;
  // Python 2 gave an OrderedDict its pairs in a list.
  const pairs = Array.isArray(start) ? start : [];
  spend(pairs.length);
  return new Map(pairs.filter(Array.isArray).map(([key, value]) => [key, value]));
}

/** @type {Constructor} */
function list(_, { args: [start], items }) {
  return items ?? (Array.isArray(start) ? start : []);
}

/** @type {Constructor} */
function bytes({ meaningOf, spend }, { args: [content = "", encoding = "latin1"] }) {
  if (typeof content !== "string") {
    const inner = meaningOf(content);
    return inner instanceof Uint8Array ? inner : undefined;
  }
  if (encoding !== "latin1" && encoding !== "latin-1") return undefined;
  spend(content.length / BYTES_A_VALUE);
  const codes = new Uint8Array(content.length);
  for (let i = 0; i < codes.length; i++) codes[i] = content.charCodeAt(i);
  return codes;
}

/** @type {[RegExp, Constructor][]} */
const CONSTRUCTORS = [
  ...TENSOR_CONSTRUCTORS,
  [/^(collections\.(OrderedDict|defaultdict|Counter)|builtins\.dict)$/, dict],
  [/^(builtins\.(list|set|frozenset)|collections\.deque|torch\.(Size|return_types\.\w+))$/, list],
  [/^(_codecs\.encode|builtins\.(bytes|bytearray))$/, bytes],
  [/^copyreg\._reconstructor$/, reconstructed],
  [
    /^torch\.fx\.graph_module\.reduce_graph_module$/,
    (_, { args: [state] }) =>
      Object.assign(new Instance(new Global("torch.fx.GraphModule"), []), { state }),
  ],
  ...NUMPY_CONSTRUCTORS,
];

/**
 * @param {string} op
 * @param {number} opcodes how many the pickle has
 * @returns {Interpreter}
 */
export function interpreterFor(op, opcodes) {
  /** @type {Map<object, unknown>} */
  const meanings = new Map();
  /** @type {Map<string, Constructor | undefined>} */
  const constructors = new Map();
  let valuesLeft = opcodes + MOST_REPEATED_VALUES;
  let depth = 0;

  /** @param {Instance | StorageRef} value */
  function interpret(value) {
    if (value instanceof StorageRef) {
      const shape = [(value.end - value.start) / widthOf(value.fileDtype)];
      return viewOn(op, value, { shape, strides: [1], offset: 0 }).with({ isTensor: false });
    }
    const name = nameOf(value.callee);
    if (!constructors.has(name)) {
      constructors.set(name, CONSTRUCTORS.find(([pattern]) => pattern.test(name))?.[1]);
    }
    const meaning = constructors.get(name)?.(reader, value) ?? value;
    // A subclass of dict or list is known by how it was filled.
    return meaning instanceof Instance ? (meaning.entries ?? meaning.items ?? meaning) : meaning;
  }

  /** @type {Interpreter} */
  const reader = {
    op,
    meaningOf(value) {
      if (!(value instanceof Instance || value instanceof StorageRef)) return value;
      if (!meanings.has(value)) {
        if (++depth > MOST_WRAPPERS) throw damaged(op, "a tensor is wrapped in itself, in a cycle");
        meanings.set(value, interpret(value));
        depth--;
      }
      return meanings.get(value);
    },
    bytesIn(value) {
      const meaning = reader.meaningOf(value);
      if (typeof meaning !== "string") return meaning instanceof Uint8Array ? meaning : undefined;
      // Python 2's bytes may have passed for text.
      reader.spend(meaning.length / BYTES_A_VALUE);
      return new TextEncoder().encode(meaning);
    },
    spend(count) {
      valuesLeft -= count;
      if (valuesLeft >= 0) return;
      const problem = `the pickle repeats its values until they are over the limit of ${MOST_REPEATED_VALUES}`;
      throw broken(op, `${problem}, as an expansion bomb does`);
    },
  };
  return reader;
}
