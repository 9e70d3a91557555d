// PyTorch's calls that make a tensor.

import { Bytes, Dict, PyIterator, PySet } from "../../python/containers.ts";
import { PyError, runtimeError, typeError } from "../../python/errors.ts";
import { Native } from "../../python/natives.ts";
import { PyType } from "../../python/types.ts";
import { typeName, type Value } from "../../python/values.ts";
import { device, handleOf, perform } from "../common/call.ts";
import { cast, fromData, itemsOf, readData, toCore } from "../common/convert.ts";
import * as sw from "../common/core.ts";
import { Kind, kindOf, kindOfNumber, type PyNumber, promote } from "../common/dtypes.ts";
import { refuseIf, reworded } from "../common/errors.ts";
import { notes } from "../common/notes.ts";
import { session } from "../common/session.ts";
import { READERS } from "../common/signature.ts";
import { plain, type Row, row } from "../common/table.ts";
import { PyTensor } from "../common/tensor.ts";
import { castAsked, castable } from "../formulas/casts.ts";
import { lowerMask, upperMask } from "../formulas/joining.ts";
import { madeInOrder, orderOf, positions, product, range } from "../formulas/layout.ts";
import { drawFrom } from "../formulas/random.ts";
import { aliasOf, checkStrides, fromNumpy, toNumpy } from "./bridge.ts";
import {
  defaultDType,
  formatOrder,
  isMeta,
  SHORT_NAMES,
  STRIDED,
  scalarTypeName,
} from "./dtypes.ts";
import { fillValue, stored } from "./indexing.ts";
import { torch, withOut } from "./library.ts";
import { Size } from "./size.ts";
import { objectOf, TorchTensor } from "./tensor.ts";

type Tensor = sw.Tensor;

/** The keywords that every call which makes a tensor takes. */
export const OPTIONS = "dtype: dtype=None, device=None, requires_grad: bool=False, layout=None";
export type Options = [dtype: sw.DType | null, device: Value, requiresGrad: boolean, layout: Value];
export type Made = { dtype: sw.DType; device: "meta" | undefined };

/** Makes a tensor whose dtype, unless one is asked for, is `usual` or the default of that kind. */
export function make(
  usual: Kind | sw.DType,
  options: Options,
  build: (made: Made) => Tensor,
): Tensor {
  const [wanted, place, requiresGrad, layout] = options;
  refuseIf(layout !== null && layout !== STRIDED, "sparse tensors");
  const dtype = wanted ?? (typeof usual === "string" ? usual : defaultDType(usual));
  const target = isMeta(place) ? "meta" : device();
  let made = cast(build({ dtype, device: target }), dtype);
  if (target === "meta" && made.device !== "meta") made = made.to("meta");
  if (!requiresGrad) return made;
  if (kindOf(dtype) >= Kind.Float) return made.requiresGrad_();
  throw runtimeError("Only Tensors of floating point and complex dtype can require gradients");
}

/** A tensor in the dtype of `x` and on its device, unless others are asked for. */
function makeBeside(x: Tensor, [dtype, place, ...rest]: Options, build: (made: Made) => Tensor) {
  const onMeta = x.device === "meta" && !objectOf(x).standsIn;
  return make(x.dtype, [dtype, place ?? (onMeta ? "meta" : "cpu"), ...rest], build);
}

/** The same, which also has the shape of `x`, and its dim order unless `format` is another. */
export function makeLike(x: Tensor, format: Value, options: Options, build: Filler): Tensor {
  return makeBeside(x, options, (made) => {
    const order = formatOrder(format, x.ndim) ?? orderOf(sw.emptyLike(x, { device: "meta" }));
    return madeInOrder(x.shape, order, (shape) => build(shape, made));
  });
}

export type Filler = (shape: number[], made: Made) => Tensor;

const noting =
  (note: string, fill: Filler): Filler =>
  (shape, made) => {
    if (made.device !== "meta" && !shape.includes(0)) session.note(note);
    return fill(shape, made);
  };

/** `empty` gives zeros, so that a script shows the same values each time. */
export const FILLERS = {
  zeros: sw.zeros as Filler,
  ones: sw.ones as Filler,
  empty: noting(notes.empty, sw.zeros),
  rand: noting(notes.random, sw.rand),
  randn: noting(notes.random, sw.randn),
};

const filling =
  (value: PyNumber): Filler =>
  (shape, made) =>
    // A single element is cast, with no check.
    sw.full(
      shape,
      (product(shape) === 1 ? stored : fillValue)(value, made.dtype) as sw.Scalar,
      made,
    );

/** A new tensor with the values of a tensor, an array, a number or nested lists. */
function copyOf(data: Value, options: Options): Tensor {
  if (data instanceof PyTensor) {
    checkStrides(data);
    const source = handleOf(data).detach();
    return make(source.dtype, options, ({ dtype }) =>
      dtype === source.dtype ? source.clone() : castable(source, dtype),
    );
  }
  const isNoSequence =
    data === null || data instanceof Dict || data instanceof PySet || data instanceof PyIterator;
  if (isNoSequence) {
    if (options[0] === null) throw runtimeError(`Could not infer dtype of ${typeName(data)}`);
    throw reworded(typeError(`must be real number, not ${typeName(data)}`));
  }
  const read = readData(data, options[0]);
  const natural = read.dtypes.length > 0 ? read.dtypes.reduce(promote) : defaultDType(Kind.Float);
  // A float that is not finite fits no integer dtype.
  for (const real of read.reals) stored(real, options[0] ?? natural);
  const wraps = options[0] === "uint8" && read.reals.every((real) => real >= -255 && real <= 255);
  return make(natural, options, ({ dtype }) => fromData(read, natural, wraps ? natural : dtype));
}

function asTensor(data: Value, dtype: sw.DType | null, place: Value): Tensor {
  if (!(data instanceof PyTensor)) return copyOf(data, [dtype, place, false, null]);
  const handle = castAsked(handleOf(data.library === "numpy" ? fromNumpy(data) : data), dtype);
  return place !== null && isMeta(place) ? handle.to("meta") : handle;
}

function arange(start: PyNumber, end: PyNumber, step: PyNumber, options: Options): Tensor {
  const kind = Math.max(Kind.Integer, ...[start, end, step].map(kindOfNumber));
  const [first, last, stride] = [start, end, step].map((bound) => toCore(bound) as number);
  return make(kind, options, (made) =>
    first === 0 && stride === 1 ? sw.arange(last, made) : sw.arange(first, last, stride, made),
  );
}

/** In float32 PyTorch rounds the step first, and counts each half of the values from its own end. */
function linspace(start: number, end: number, steps: number, made: Made): Tensor {
  if (made.dtype !== "float32" || steps < 2) {
    return sw.linspace(
      start,
      end,
      steps,
      kindOf(made.dtype) === Kind.Float ? made : { ...made, dtype: "float64" },
    );
  }
  const [first, last] = [start, end].map(Math.fround);
  const step = Math.fround(Math.fround(last - first) / (steps - 1));
  const at = sw.arange(steps, { ...made, dtype: "float64" });
  return sw.where(
    at.lt(Math.floor(steps / 2)),
    at.mul(step).add(first),
    at
      .sub(steps - 1)
      .mul(step)
      .add(last),
  );
}

function emptyStrided(shape: number[], strides: number[], made: Made): Tensor {
  const last = shape.reduce((sum, size, dim) => sum + (size - 1) * strides[dim], 0);
  return FILLERS.empty([shape.includes(0) ? 0 : last + 1], made)
    .asStrided(shape, strides)
    .detach();
}

const filled = Object.entries(FILLERS).flatMap(([name, fill]) => [
  row(
    "plain",
    `${name}(*size: ints, memory_format=None, generator=None, ${OPTIONS})`,
    (shape, format, generator, ...options) =>
      make(Kind.Float, options, (made) => {
        drawFrom(generator);
        return madeInOrder(
          shape,
          formatOrder(format, shape.length) ?? range(shape.length),
          (sizes) => fill(sizes, made),
        );
      }),
  ),
  row(
    "plain",
    `${name}_like(input: Tensor, *, memory_format=None, generator=None, ${OPTIONS})`,
    (x, format, generator, ...options) => {
      drawFrom(generator);
      return makeLike(x, format, options, fill);
    },
  ),
  row("plain", `new_${name}(input: Tensor, *size: ints, ${OPTIONS})`, (x, shape, ...options) =>
    makeBeside(x, options, (made) => fill(shape, made)),
  ),
]);

const triangles = Object.entries({ tril_indices: lowerMask, triu_indices: upperMask }).map(
  ([name, mask]) =>
    row(
      "computes",
      `${name}(row: int, col: int, offset: int=0, *, ${OPTIONS})`,
      (rows, columns, offset, ...options) =>
        make(Kind.Integer, options, () => mask(rows, columns, offset).nonzero().T),
    ),
);

export const creation: Row[] = [
  ...withOut([
    ...filled,
    ...triangles,
    row("plain", `arange(end: Number, *, step: Number=1, ${OPTIONS})`, (end, step, ...options) =>
      arange(0n, end, step, options),
    ),
    row(
      "plain",
      `arange(start: Number, end: Number, step: Number=1, *, ${OPTIONS})`,
      (start, end, step, ...options) => arange(start, end, step, options),
    ),
    row(
      "plain",
      `range(start: float, end: float, step: float=1, *, ${OPTIONS})`,
      (start, end, step, ...options) =>
        make(Kind.Float, options, () =>
          positions(Math.floor((end - start) / step) + 1)
            .to("float64")
            .mul(step)
            .add(start),
        ),
    ),
    row(
      "plain",
      `linspace(start: float, end: float, steps: int, *, ${OPTIONS})`,
      (start, end, steps, ...options) =>
        make(Kind.Float, options, (made) => linspace(start, end, steps, made)),
    ),
    row(
      "plain",
      `logspace(start: float, end: float, steps: int, base: float=10, *, ${OPTIONS})`,
      (start, end, steps, base, ...options) =>
        make(Kind.Float, options, () =>
          sw
            .tensor(base, { dtype: "float64" })
            .pow(sw.linspace(start, end, steps, { dtype: "float64" })),
        ),
    ),
    row("plain", `eye(n: int, m: int=None, *, ${OPTIONS})`, (rows, columns, ...options) =>
      make(Kind.Float, options, (made) => sw.eye(rows, columns ?? rows, made)),
    ),
    row(
      "plain",
      `full(size: sizes, fill_value: Number, *, ${OPTIONS})`,
      (shape, value, ...options) =>
        make(kindOfNumber(value), options, (made) => filling(value)(shape, made)),
    ),
  ]),
  row(
    "plain",
    `full_like(input: Tensor, fill_value: Number, *, memory_format=None, ${OPTIONS})`,
    (x, value, format, ...options) => makeLike(x, format, options, filling(value)),
  ),
  row(
    "plain",
    `new_full(input: Tensor, size: sizes, fill_value: Number, *, ${OPTIONS})`,
    (x, shape, value, ...options) => makeBeside(x, options, (made) => filling(value)(shape, made)),
  ),
  row(
    "plain",
    `empty_strided(size: sizes, stride: sizes, *, ${OPTIONS})`,
    (shape, strides, ...options) =>
      make(Kind.Float, options, (made) => emptyStrided(shape, strides, made)),
  ),
  row(
    "plain",
    `new_empty_strided(input: Tensor, size: sizes, stride: sizes, *, ${OPTIONS})`,
    (x, shape, strides, ...options) =>
      makeBeside(x, options, (made) => emptyStrided(shape, strides, made)),
  ),
  row(
    "plain",
    `empty_permuted(size: sizes, physical_layout: ints, *, ${OPTIONS})`,
    (shape, order, ...options) =>
      make(Kind.Float, options, (made) =>
        madeInOrder(shape, order, (sizes) => FILLERS.empty(sizes, made)),
      ),
  ),
  row("plain", `tensor(data, *, ${OPTIONS})`, (data, ...options) => copyOf(data, options)),
  row("plain", `new_tensor(input: Tensor, data, *, ${OPTIONS})`, (x, data, dtype, ...rest) =>
    copyOf(data, [dtype ?? x.dtype, ...rest]),
  ),
  ...plain({
    "new(input: Tensor, *args)": (x, args) => {
      checkLegacyDType(x.dtype, args);
      return legacy(x.dtype, args);
    },
    "as_tensor(data, dtype: dtype=None, device=None)": asTensor,
    "asarray(obj, *, dtype: dtype=None, device=None, copy: bool=False)": (
      data,
      dtype,
      place,
      copy,
    ) => (copy ? asTensor(data, dtype, place).clone() : asTensor(data, dtype, place)),
    "from_numpy(ndarray)": fromNumpy,
    "from_dlpack(ext_tensor)": (source) =>
      source instanceof TorchTensor ? aliasOf(source, "torch") : fromNumpy(source),
    "frombuffer(buffer, *, dtype: dtype, count: int=-1, offset: int=0)": (
      buffer,
      dtype,
      count,
      offset,
    ) => {
      refuseIf(!(buffer instanceof Bytes), `frombuffer() of a '${typeName(buffer)}'`);
      const { data, typeName: kind } = buffer as Bytes;
      if (kind === "bytearray") session.note(notes.bufferCopied);
      const end = count < 0 ? undefined : offset + count * sw.itemSizes[dtype];
      return sw.fromBytes(data.subarray(offset, end), { dtype });
    },
    "scalar_tensor(s: Number, *, dtype: dtype=None)": (value, dtype) =>
      make(Kind.Float, [dtype, null, false, null], (made) => filling(value)([], made)),
    "numpy(input: Tensor, *, force: bool=False)": (x, force) => toNumpy(objectOf(x), force),
  }),
];

function checkLegacyDType(dtype: sw.DType, [source]: Value[]): void {
  if (!(source instanceof TorchTensor) || source.handle.dtype === dtype) return;
  const text = `expected a tensor of ${dtype}, but got one of ${source.handle.dtype}`;
  throw reworded(new PyError("TypeError", text, `.to(torch.${dtype}) converts it.`));
}

/** `torch.Tensor(2, 3)` takes sizes, and `torch.Tensor([2, 3])` values. */
function legacy(dtype: sw.DType, args: Value[]): Tensor {
  const [first] = args;
  if (first instanceof TorchTensor) return handleOf(first).slice("...");
  if (first instanceof PyTensor) return asTensor(first, dtype, null);
  if (args.length === 1 && itemsOf(first) && !(first instanceof Size)) {
    return copyOf(first, [dtype, null, false, null]);
  }
  const shape = READERS.ints(first instanceof Size ? first : args);
  if (!shape) throw reworded(typeError("new(): data must be a sequence, or the sizes integers"));
  return FILLERS.empty(args.length > 0 ? shape : [0], { dtype, device: device() });
}

/** The constructor of `torch.Tensor`, or with a dtype, that of a class such as `torch.LongTensor`. */
export const legacyConstructor = (dtype?: sw.DType) =>
  new Native("Tensor", (args, keywords) => {
    if (keywords.has("dtype") || keywords.has("requires_grad")) {
      const text = "new() received an invalid combination of arguments";
      throw reworded(
        new PyError("TypeError", text, "It is torch.tensor(), with a small t, that takes these."),
      );
    }
    refuseIf(keywords.size > 0, "torch.Tensor() with keywords");
    if (dtype) checkLegacyDType(dtype, args);
    return perform(torch, "alias", "plain", () => legacy(dtype ?? defaultDType(Kind.Float), args));
  });

export const legacyClasses = Object.fromEntries(
  Object.values(SHORT_NAMES)
    .filter((dtype) => kindOf(dtype) !== Kind.Complex)
    .map((dtype) => {
      const name = `${scalarTypeName(dtype)}Tensor`;
      const accepts = (value: Value) =>
        value instanceof TorchTensor && value.handle.dtype === dtype;
      return [name, new PyType(`torch.${name}`, legacyConstructor(dtype), { accepts })];
    }),
);
