// The calls by which PyTorch rebuilds tensors, each read as a description of one.
/** @import { Constructor, Interpreter } from "./interpreter.js" */
/** @import { Quantizer } from "./saved.js" */
import { Instance, nameOf } from "../pickle/values.js";
import { Compound, damaged, layoutIn, SavedTensor, sizeIn, sizesIn, viewOn } from "./saved.js";

/** The name of `torch.float32`, `torch.sparse_coo` and such. @param {unknown} value */
const constantIn = (value) => nameOf(value).replace(/^torch\./, "");

/**
 * @param {Interpreter} reader
 * @param {readonly unknown[]} args the storage, offset, shape and strides
 * @param {string} [fileDtype]
 */
function plain({ op, meaningOf }, [storage, offset, shape, strides], fileDtype) {
  return viewOn(op, storage, layoutIn(op, meaningOf(shape), strides, offset), fileDtype);
}

/**
 * @param {SavedTensor} tensor
 * @param {unknown} requiresGrad
 * @param {unknown} flags
 */
function flagged(tensor, requiresGrad, flags) {
  const has = (/** @type {string} */ flag) => flags instanceof Map && flags.get(flag) === true;
  const fields = { conjugated: has("conj"), negated: has("neg") };
  return Object.assign(tensor, fields, { requiresGrad: requiresGrad === true });
}

/**
 * A parameter, or any other wrapper that adds nothing to its tensor's elements.
 * @param {Interpreter} reader
 * @param {unknown} data
 * @param {unknown} requiresGrad
 */
function wrapped({ op, meaningOf }, data, requiresGrad) {
  const tensor = meaningOf(data);
  if (tensor instanceof Compound) return tensor;
  if (!(tensor instanceof SavedTensor)) throw damaged(op, "a parameter holds no tensor");
  return tensor.with({ requiresGrad: requiresGrad === true, isTensor: true });
}

/** @type {Constructor} */
function subclass({ op, meaningOf }, { args: [rebuild, , args, state] }) {
  if (!Array.isArray(args)) throw damaged(op, "a tensor of a subclass has no arguments");
  const tensor = meaningOf(new Instance(rebuild, args));
  const attributes = Array.isArray(state) ? (state[0] ?? state[1]) : state;
  const isWrapper = tensor instanceof Compound && tensor.parts.size === 0;
  if (!isWrapper || !(attributes instanceof Map)) return tensor;
  return new Compound(tensor.kind, tensor.shape, attributes);
}

/**
 * @param {Interpreter} reader
 * @param {unknown} parameters the scheme, the scale, the zero point, and perhaps the axis
 * @param {number[]} shape
 * @returns {Quantizer | undefined} undefined for a scheme of another form
 */
function quantizerIn({ op, meaningOf }, parameters, shape) {
  if (!Array.isArray(parameters)) return undefined;
  const axis = sizeIn(op, "an axis", parameters[3] ?? 0n);
  const [scale, zeroPoint] = [parameters[1], parameters[2]].map((parameter) => {
    const value = meaningOf(parameter);
    if (typeof value === "number" || typeof value === "bigint") return Number(value);
    if (!(value instanceof SavedTensor) || value.quantizer || !value.storage) return undefined;
    return String(value.layout.shape) === String(shape[axis]) ? value : undefined;
  });
  return scale === undefined || zeroPoint === undefined ? undefined : { scale, zeroPoint, axis };
}

/** @type {Constructor} */
function sparse({ op, meaningOf }, { args: [layout, data] }) {
  // Newer files look the layout up by its name.
  const name = layout instanceof Instance ? layout.args[0] : nameOf(layout);
  const kind = /^torch\.(sparse_\w{3})$/.exec(typeof name === "string" ? name : "")?.[1];
  if (!kind || !Array.isArray(data)) throw damaged(op, "a sparse tensor has no layout");
  const compressed = kind.endsWith("r")
    ? ["crow_indices", "col_indices"]
    : ["ccol_indices", "row_indices"];
  const names = [...(kind === "sparse_coo" ? ["indices"] : compressed), "values"];
  const shape = sizesIn(op, "a size", meaningOf(data[names.length]));
  return new Compound(kind, shape, new Map(names.map((part, i) => [part, data[i]])));
}

/** Before PyTorch 0.4, a variable's state began with its tensor. @type {Constructor} */
function variable(reader, { args, state }) {
  if (Array.isArray(state)) return wrapped(reader, state[0], state[3]);
  return args.length > 0 ? wrapped(reader, args[0], args[1] ?? true) : undefined;
}

/** @type {[RegExp, Constructor][]} */
export const TENSOR_CONSTRUCTORS = [
  [
    /^torch\._utils\._rebuild_tensor(_v2)?$/,
    (reader, { args }) => flagged(plain(reader, args), args[4], args[6]),
  ],
  [
    /^torch\._utils\._rebuild_tensor_v3$/,
    (reader, { args }) => flagged(plain(reader, args, constantIn(args[6])), args[4], args[7]),
  ],
  [
    /^torch\._utils\._rebuild_parameter(_with_state|_v2)?$/,
    (reader, { args }) => wrapped(reader, args[0], args[1]),
  ],
  [
    /^torch\._utils\._rebuild_(xla_tensor|device_tensor_from_(numpy|cpu_tensor))$/,
    (reader, { args }) => wrapped(reader, args[0], args[3]),
  ],
  [/^torch\._?tensor\._rebuild_from_type(_v2)?$/, subclass],
  [/^torch\.(nn\.parameter\.Parameter|autograd\.variable\.Variable)$/, variable],
  [
    /^torch\.(cuda\.)?[A-Z][a-z]+Tensor$/,
    (reader, { state }) => (Array.isArray(state) ? plain(reader, state) : undefined),
  ],
  [
    /^torch\._utils\._rebuild_meta_tensor_no_storage$/,
    ({ op }, { args: [dtype, shape, strides, requiresGrad] }) => {
      const tensor = new SavedTensor(null, constantIn(dtype), layoutIn(op, shape, strides, 0n));
      return flagged(tensor, requiresGrad, null);
    },
  ],
  [
    /^torch\._utils\._rebuild_qtensor$/,
    (reader, { args }) => {
      const tensor = plain(reader, args);
      return tensor.with({ quantizer: quantizerIn(reader, args[4], tensor.layout.shape) });
    },
  ],
  [/^torch\._utils\._rebuild_sparse(_csr)?_tensor$/, sparse],
  [
    /^torch\._utils\._rebuild_nested_tensor$/,
    (_, { args }) => {
      const names = ["values", "sizes", "strides", "offsets"];
      return new Compound("nested", [], new Map(names.map((name, i) => [name, args[i]])));
    },
  ],
  [
    /^torch\._utils\._rebuild_wrapper_subclass$/,
    ({ op }, { args: [type, , shape] }) =>
      new Compound(nameOf(type), sizesIn(op, "a size", shape), new Map()),
  ],
];
