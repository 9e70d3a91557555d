// einops, for tensors and arrays alike. The core reads the patterns.

import { Dict } from "../python/containers.ts";
import { PyError, runtimeError } from "../python/errors.ts";
import { errorOf, exceptionClass } from "../python/exceptions.ts";
import { call, Module, Native } from "../python/natives.ts";
import {
  int,
  ints,
  intTuple,
  type Keywords,
  listOf,
  sequenceOf,
  Tuple,
  text,
  type Value,
} from "../python/values.ts";
import { current, type Library, own, type Result } from "./common/call.ts";
import * as sw from "./common/core.ts";
import { isInexact } from "./common/dtypes.ts";
import { choice, inPython, refuseIf, reworded } from "./common/errors.ts";
import { READERS } from "./common/signature.ts";
import { plain, Table } from "./common/table.ts";
import { PyTensor } from "./common/tensor.ts";
import { samePlace } from "./common/write.ts";
import { layersModule } from "./einops-layers.ts";
import { arranged, orderOf, product, range } from "./formulas/layout.ts";
import { numpy } from "./numpy/library.ts";
import { numpyModule } from "./numpy/module.ts";
import { viewed } from "./numpy/views.ts";
import { toNumpy } from "./torch/bridge.ts";
import { torch } from "./torch/library.ts";
import { torchModule } from "./torch/module.ts";
import { Size } from "./torch/size.ts";

type Tensor = sw.Tensor;

const EINOPS_ERROR = exceptionClass("einops.EinopsError", "RuntimeError");
const einopsError = (message: string) => reworded(errorOf(EINOPS_ERROR, message));

const sizesOf = (lengths: Dict) =>
  Object.fromEntries(lengths.pairs().map(([name, size]) => [text(name), int(size)]));

/** The names of the axes on each side of a pattern. */
const axesOf = (pattern: string) =>
  pattern
    .split("->")
    .map((side): string[] => side.match(/[^\s().,]+/g)?.filter((name) => name !== "1") ?? []);

/** Names the call after the last op that einops would run, for `grad_fn`. `op` comes before a reshape. */
function endingIn(op: string, result: Tensor, x: Tensor, pattern: string): Tensor {
  const isReshaped = /\(\s*[^\s)]+\s+[^\s)]|\(\s*\)|\b1\b/.test(pattern.split("->")[1] ?? "");
  const isCopy = /^(permute|expand|view)$/.test(op) && !result.sharesStorage(x);
  const name = isReshaped
    ? isCopy
      ? "unsafe_view"
      : result.isContiguous()
        ? "view"
        : "reshape_alias"
    : op;
  Object.assign(current, { name, isRenamed: true });
  return result;
}

function rearrange(x: Tensor, pattern: string, lengths: Dict): Tensor {
  const [left, right = []] = axesOf(pattern);
  const added = right.filter((name) => !left.includes(name));
  if (added.length > 0)
    throw einopsError(
      `Identifiers only on one side of expression (should be on both): ${added.join(", ")}`,
    );
  const result = x.rearrange(pattern, sizesOf(lengths));
  const movesRest = pattern.includes("...") && !result.isContiguous();
  // einops leaves out each step that would change nothing.
  return left.join() === right.join() && samePlace(result, x) && !pattern.includes("(")
    ? x
    : endingIn(left.join() === right.join() && !movesRest ? "view" : "permute", result, x, pattern);
}

/** With NumPy, einops repeats by `np.tile`, which copies. With PyTorch it expands. */
function repeat(x: Tensor, pattern: string, lengths: Dict): Tensor {
  const repeated = x.rearrange(pattern, sizesOf(lengths));
  return current.library.name === "numpy" && repeated.numel > x.numel
    ? arranged(repeated)
    : endingIn("expand", repeated, x, pattern);
}

/** NumPy's reductions keep the order in memory of the axes that are left, unless some then merge. */
function inSourceOrder(reduced: Tensor, x: Tensor, pattern: string): Tensor {
  const [left, right] = pattern
    .split("->")
    .map((side): string[] => side.match(/\(.*?\)|\S+/g) ?? []);
  if (left.length !== x.ndim || right.length !== reduced.ndim) return reduced;
  const slowestFirst = orderOf(x).flatMap((dim) => axesOf(left[dim])[0]);
  const places = right.map((axis) => slowestFirst.indexOf(axis));
  return places.includes(-1)
    ? reduced
    : arranged(
        reduced,
        range(reduced.ndim).sort((a, b) => places[a] - places[b]),
      );
}

const REDUCED_BY: Record<string, string> = {
  sum: "Sum1",
  mean: "Mean1",
  prod: "Prod1",
  max: "amax",
  min: "amin",
};

function reduce(x: Tensor, pattern: string, reduction: string, lengths: Dict): Result {
  const how = choice("reduction", reduction, ["min", "max", "sum", "mean", "prod", "any", "all"]);
  const [left, right = []] = axesOf(pattern);
  const keepsAll = left.every((axis) => right.includes(axis) && !/^\d/.test(axis));
  if (keepsAll && !pattern.includes("...")) return rearrange(x, pattern, lengths);
  if (how === "mean" && !isInexact(x.dtype))
    throw new PyError(
      "NotImplementedError",
      "reduce_mean is not available for non-floating tensors",
    );
  const reduced = endingIn(
    REDUCED_BY[how] ?? how,
    x.reduce(pattern, how, sizesOf(lengths)),
    x,
    pattern,
  );
  if (reduced.ndim === 0) return current.library.present(reduced);
  return current.library.name === "numpy" ? inSourceOrder(reduced, x, pattern) : reduced;
}

const backendModule = () => (current.library.name === "numpy" ? numpyModule : torchModule);

/** Gives each named axis a letter. */
function contract(args: Value[]): Result {
  const pattern = text(args.at(-1) ?? null);
  refuseIf(pattern.includes("("), "einsum() with parentheses");
  const names = [...new Set(axesOf(pattern).flat())];
  const spec = pattern.replace(/\w+/g, (name) => String.fromCharCode(97 + names.indexOf(name)));
  return call(backendModule().attribute("einsum"), [spec, ...args.slice(0, -1)]);
}

function parseShape(x: Tensor, pattern: string): Dict {
  const names = pattern.trim().split(/\s+/);
  refuseIf(names.includes("..."), "parse_shape() with an ellipsis");
  if (names.length !== x.ndim)
    throw reworded(
      runtimeError(`Can't parse shape with different number of dimensions: ${pattern}`),
    );
  return new Dict(
    names.flatMap((name, dim) => (name === "_" ? [] : [[name, BigInt(x.shape[dim])] as const])),
  );
}

/** How many axes a packing pattern names before its `*`, and how many after. */
function aroundStar(pattern: string): [before: number, after: number] {
  const names = pattern.trim().split(/\s+/);
  const star = names.indexOf("*");
  if (star >= 0 && star === names.lastIndexOf("*")) return [star, names.length - star - 1];
  throw einopsError(`The pattern "${pattern}" must have exactly one *`);
}

function pack(tensors: Tensor[], pattern: string): Result {
  const [before, after] = aroundStar(pattern);
  if (tensors.some(({ ndim }) => ndim < before + after))
    throw einopsError(`A tensor has too few axes for "${pattern}"`);
  const shapes = tensors.map(({ shape, ndim }) => shape.slice(before, ndim - after));
  const flat = tensors.map((x, at) =>
    own(x.reshape(x.shape.toSpliced(before, shapes[at].length, -1))),
  );
  const joined = call(backendModule().attribute("concatenate"), [flat, BigInt(before)]);
  return new Tuple([
    joined,
    shapes.map((shape) => (current.library.name === "numpy" ? intTuple(shape) : new Size(shape))),
  ]);
}

function unpack(x: Tensor, packedShapes: Value, pattern: string): Tensor[] {
  const [before, after] = aroundStar(pattern);
  if (x.ndim !== before + 1 + after)
    throw einopsError(`The tensor does not have the axes of "${pattern}"`);
  const shapes = listOf(packedShapes).map(ints);
  const view =
    current.library.name === "numpy" ? viewed : (part: Tensor, shape: number[]) => part.view(shape);
  const known = shapes.reduce((sum, shape) => sum + Math.max(0, product(shape)), 0);
  const lengths = shapes.map((shape) =>
    shape.includes(-1) ? x.shape[before] - known : product(shape),
  );
  return x
    .split(lengths, before)
    .map((part, at) => view(part, x.shape.toSpliced(before, 1, ...shapes[at])));
}

const rows = plain({
  "pack(tensors: Tensors, pattern: str)": pack,
  "unpack(tensor: Tensor, packed_shapes, pattern: str)": unpack,
  "asnumpy(tensor: Tensor)": (x) => (current.library.name === "numpy" ? x : toNumpy(own(x), true)),
  "rearrange(tensor: Tensor, pattern: str, **axes_lengths)": rearrange,
  "repeat(tensor: Tensor, pattern: str, **axes_lengths)": repeat,
  "reduce(tensor: Tensor, pattern: str, reduction: str, **axes_lengths)": reduce,
  "einsum(*tensors_and_pattern)": contract,
  "parse_shape(x: Tensor, pattern: str)": parseShape,
});

/** A library as einops uses it: a list of tensors is stacked, and a bad pattern is its own error. */
const backend = (library: Library): Library => ({
  ...library,
  readTensor: (value) => {
    const tensors = sequenceOf(value) && READERS.Tensors(value);
    return tensors ? sw.stack(tensors) : undefined;
  },
  translate: (error, running) =>
    ["SHAPE", "ARGUMENT"].includes(error.code)
      ? einopsError(inPython(error))
      : library.translate(error, running),
});

const tables = {
  torch: new Table(backend(torch), "einops", rows),
  numpy: new Table(backend(numpy), "einops", rows),
};

function dispatch(name: string, args: Value[], keywords: Keywords): Value {
  const first = args[0] ?? keywords.get("tensor") ?? null;
  const tensor = sequenceOf(first)?.[0] ?? first;
  return tables[tensor instanceof PyTensor ? tensor.library : "torch"].call(name, args, keywords);
}

export const einopsModule = new Module("einops", {
  ...Object.fromEntries(
    tables.torch.names.map((name) => [
      name,
      new Native(name, (...given) => dispatch(name, ...given)),
    ]),
  ),
  EinopsError: EINOPS_ERROR,
  layers: layersModule(tables.torch),
});
