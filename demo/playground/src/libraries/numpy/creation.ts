// NumPy's calls that make an array.

import { Bytes } from "../../python/containers.ts";
import { PyError, typeError, unsupported, valueError } from "../../python/errors.ts";
import { call } from "../../python/natives.ts";
import { itemsOf as eachItem, listOf, typeName, type Value } from "../../python/values.ts";
import { device, handleOf, own, type Result, toValue, tuple } from "../common/call.ts";
import { asTensor, cast, isHandle, type Operand, toCore } from "../common/convert.ts";
import * as sw from "../common/core.ts";
import { isInexact } from "../common/dtypes.ts";
import { choice, refuseIf, rejectIf, reworded } from "../common/errors.ts";
import { notes } from "../common/notes.ts";
import { session } from "../common/session.ts";
import { READERS } from "../common/signature.ts";
import { computes, mistake, plain, type Row, row } from "../common/table.ts";
import { PyTensor } from "../common/tensor.ts";
import { castable } from "../formulas/casts.ts";
import { lowerMask, vandermonde } from "../formulas/joining.ts";
import {
  along,
  arranged,
  broadcast,
  copied,
  denseStrides,
  madeInOrder,
  positions,
  product,
  withRank,
} from "../formulas/layout.ts";
import { objectOf } from "./array.ts";
import { floatingWide, promote, resultType } from "./dtypes.ts";
import { arrayOfData, numpy, stored, viewOfNew } from "./library.ts";
import { newOrder, orderFor } from "./order.ts";
import { converted, elementStrides } from "./views.ts";

type Tensor = sw.Tensor;
type DType = sw.DType;

const inOrder = (made: Tensor, order: string | null) => arranged(made, orderFor(order, made));

export function array(
  data: Value,
  dtype: DType | null,
  copy: boolean | null,
  order: string | null,
  leastRank = 0,
): Tensor {
  const source = data instanceof PyTensor ? READERS.Tensor(data) : undefined;
  const made = source
    ? converted(source, dtype, order, copy === true)
    : inOrder(arrayOfData(data, dtype), order);
  if (copy === false && made !== source)
    throw reworded(valueError("Unable to avoid copy while creating an array as requested."));
  return made.ndim >= leastRank ? made : withRank(own(made).handle, leastRank);
}

type Filler = (shape: number[], options: { dtype: DType; device: "meta" | undefined }) => Tensor;

const FILLERS: Record<string, Filler> = {
  zeros: sw.zeros,
  ones: sw.ones,
  empty: (shape, options) => {
    session.note(notes.empty);
    return sw.zeros(shape, options);
  },
};

const filling =
  (value: Operand): Filler =>
  (shape, options) => {
    // A float is cast as an array is, where an assignment would refuse a nan.
    const isCast = typeof value === "number" && !isInexact(options.dtype);
    const source = isCast ? asTensor(value, "float64") : value;
    return isHandle(source)
      ? sw.empty(shape, options).copy_(castable(source, options.dtype))
      : sw.full(shape, stored(source, options.dtype) as sw.Scalar, options);
  };

function make(fill: Filler, shape: number[], dtype: DType | null, order: number[]): Tensor {
  if (shape.some((size) => size < 0)) throw valueError("negative dimensions are not allowed");
  return madeInOrder(shape, order, (sizes) =>
    fill(sizes, { dtype: dtype ?? "float64", device: device() }),
  );
}

function makeLike(
  fill: Filler,
  x: Tensor,
  dtype: DType | null,
  order: string,
  _keepsSubclass: boolean,
  shape: number[] | null,
): Tensor {
  return make(fill, shape ?? x.shape, dtype ?? x.dtype, orderFor(order, x, shape?.length));
}

const LIKE = "dtype: dtype=None, order: str='K', subok: bool=True, shape: ints=None";

const filledRows = Object.entries(FILLERS).flatMap(([name, fill]) => [
  row("plain", `${name}(shape: ints, dtype: dtype=None, order: str='C')`, (shape, dtype, order) =>
    make(fill, shape, dtype, newOrder(order, shape.length)),
  ),
  row("plain", `${name}_like(a|prototype: Tensor, ${LIKE})`, (...args) => makeLike(fill, ...args)),
]);

export function arange(start: Value, stop: Value, step: Value, wanted: DType | null): Tensor {
  const given = stop === null ? [0n, start, step ?? 1n] : [start ?? 0n, stop, step ?? 1n];
  const [first, last, stride] = given.map((bound) => {
    const number = READERS.Number(bound);
    if (number === undefined || typeof number === "object")
      throw unsupported(`arange() of a '${typeName(bound)}'`);
    return number;
  });
  if (Number(stride) === 0) throw new PyError("ZeroDivisionError", "division by zero");
  const natural = resultType(first, last, stride, 0n);
  const dtype = wanted ?? natural;
  const count = Math.max(0, Math.ceil((Number(last) - Number(first)) / Number(stride)));
  const options = { dtype, device: device() };
  if (natural === "int64" && count > 0) {
    const bounds = [first, last, stride].map((bound) => toCore(bound) as number);
    return first === 0n && stride === 1n
      ? sw.arange(bounds[1], options)
      : sw.arange(bounds[0], bounds[1], bounds[2], options);
  }
  // NumPy steps by the difference of its first two elements, once they have the dtype.
  const [one, two] = sw
    .tensor([Number(first), Number(first) + Number(stride)], { dtype: "float64" })
    .to(dtype)
    .unbind();
  return sw.arange(count, options).mul(two.sub(one)).add(one);
}

export function linspace(
  start: Operand,
  stop: Operand,
  count: number,
  endpoint: boolean,
): [values: Tensor, step: Tensor] {
  if (count < 0) throw valueError(`Number of samples, ${count}, must be non-negative.`);
  const dtype = floatingWide(resultType(start, stop));
  const [first, last] = broadcast([asTensor(start, dtype), asTensor(stop, dtype)]);
  const intervals = endpoint ? count - 1 : count;
  const step = last.sub(first).div(intervals > 0 ? intervals : NaN);
  const values = along(sw.arange(count, { dtype, device: device() }), 0, first.ndim + 1)
    .mul(intervals > 0 ? step : 0)
    .add(first);
  if (endpoint && count > 1) values.select(0, -1).copy_(last);
  return [values, step];
}

function eye(
  rows: number,
  columns: number | null,
  offset: number,
  dtype: DType | null,
  order = "C",
): Tensor {
  if (Math.min(rows, columns ?? 0) < 0) throw valueError("negative dimensions are not allowed");
  const diagonal = positions(rows)
    .unsqueeze(1)
    .add(offset)
    .eq(positions(columns ?? rows));
  return arranged(cast(diagonal, dtype ?? "float64"), newOrder(order, 2));
}

/** Each vector along a dim of its own. Unless `sparse`, it repeats along the others. */
export function grids(vectors: Tensor[], sparse: boolean): Tensor[] {
  const spread = vectors.map((x, dim) => along(x, dim, vectors.length));
  return sparse ? spread : broadcast(spread);
}

function meshgrid(vectors: Tensor[], copy: boolean, sparse: boolean, indexing: string): Result {
  const swaps = choice("indexing", indexing, ["xy", "ij"]) === "xy" && vectors.length > 1;
  const spread = vectors.map((x, dim) =>
    along(x, swaps && dim < 2 ? 1 - dim : dim, vectors.length),
  );
  const made = sparse ? spread : broadcast(spread);
  return tuple(copy ? made.map((x) => copied(x)) : made);
}

const indexGrids = (shape: number[], dtype: DType, sparse: boolean) =>
  grids(
    shape.map((size) => sw.arange(size, { dtype })),
    sparse,
  );

/** The bytes of a buffer as a flat array. That of another array shares them. */
function overBuffer(buffer: Value, dtype: DType, offset: number): Tensor {
  if (buffer instanceof PyTensor)
    return (READERS.Tensor(buffer) as Tensor)
      .view([-1])
      .view("uint8")
      .slice([[offset, null]])
      .view(dtype);
  refuseIf(
    !(buffer instanceof Bytes) || buffer.typeName !== "bytes",
    `an array over a '${typeName(buffer)}'`,
  );
  const bytes = (buffer as Bytes).data.subarray(offset);
  if (bytes.length % sw.itemSizes[dtype] !== 0)
    throw valueError("buffer size must be a multiple of element size");
  return handleOf(
    Object.assign(objectOf(sw.fromBytes(bytes, { dtype })), { writeable: false, owner: buffer }),
  );
}

function ndarray(
  shape: number[],
  wanted: DType | null,
  buffer: Value,
  offset: number,
  strides: number[] | null,
  order: string | null,
) {
  const dims = newOrder(order, shape.length);
  refuseIf(buffer === null && strides, "ndarray() with strides and no buffer");
  if (buffer === null) return make(FILLERS.empty, shape, wanted, dims);
  const flat = overBuffer(buffer, wanted ?? "float64", offset);
  if (!strides && product(shape) > flat.numel)
    throw typeError("buffer is too small for requested array");
  return flat.asStrided(shape, strides ? elementStrides(flat, strides) : denseStrides(shape, dims));
}

function require(data: Value, dtype: DType | null, requirements: Value): Tensor {
  const flags =
    requirements === null ? [] : listOf(requirements).map((flag) => String(flag)[0].toUpperCase());
  const made = array(data, dtype, null, flags.find((flag) => flag === "C" || flag === "F") ?? null);
  const { base, writeable } = objectOf(made);
  return (flags.includes("O") && base) || (flags.includes("W") && !writeable)
    ? converted(made, null, "A", true)
    : made;
}

const powers = (base: number, exponents: Tensor) =>
  sw.tensor(base, { dtype: "float64" }).pow(exponents);

export const creation: Row[] = [
  ...filledRows,
  row("plain", `full_like(a: Tensor, fill_value: Operand, ${LIKE})`, (x, value, ...rest) =>
    makeLike(filling(value), x, ...rest),
  ),
  ...plain({
    "array(object, dtype: dtype=None, *, copy: bool?=True, order: str=None, ndmin: int=0, subok: bool=False)":
      array,
    "from_dlpack(x: Tensor)": (x) => x.slice("..."),
    "asarray|asanyarray(a, dtype: dtype=None, order: str=None, *, copy: bool=None)": (
      data,
      dtype,
      order,
      copy,
    ) => array(data, dtype, copy, order),
    "ascontiguousarray(a, dtype: dtype=None)": (data, dtype) => array(data, dtype, null, "C", 1),
    "asfortranarray(a, dtype: dtype=None)": (data, dtype) => array(data, dtype, null, "F", 1),
    "require(a, dtype: dtype=None, requirements=None)": require,
    "ndarray(shape: ints, dtype: dtype=None, buffer=None, offset: int=0, strides: ints=None, order: str=None)":
      ndarray,
    "frombuffer(buffer, dtype: dtype=None, count: int=-1, offset: int=0)": (
      buffer,
      dtype,
      count,
      offset,
    ) => {
      const flat = overBuffer(buffer, dtype ?? "float64", offset);
      return count < 0 ? flat : flat.narrow(0, 0, count);
    },
    "fromiter(iter, dtype: dtype, count: int=-1)": (source, dtype, count) => {
      const items: Value[] = [];
      for (const item of eachItem(source)) if (items.push(item) === count) break;
      rejectIf(
        items.length < count,
        `iterator too short: Expected ${count} but iterator had only ${items.length} items.`,
      );
      return arrayOfData(items, dtype);
    },
    "fromfunction(function, shape: ints, *, dtype: dtype=None)": (fn, shape, dtype) =>
      call(
        fn,
        own(sw.stack(indexGrids(shape, dtype ?? "float64", false)))
          .handle.unbind()
          .map(toValue),
      ),
    "full(shape: ints, fill_value: Operand, dtype: dtype=None, order: str='C')": (
      shape,
      value,
      dtype,
      order,
    ) => make(filling(value), shape, dtype ?? resultType(value), newOrder(order, shape.length)),
    "arange(start=None, stop=None, step=None, dtype: dtype=None)": arange,
    "linspace(start: Operand, stop: Operand, num: int=50, endpoint: bool=True, retstep: bool=False, dtype: dtype=None)":
      (start, stop, count, endpoint, withStep, dtype) => {
        const [values, step] = linspace(start, stop, count, endpoint);
        const converted =
          dtype && !isInexact(dtype) ? values.floor().to(dtype) : cast(values, dtype);
        const result = converted === values && values.ndim === 1 ? viewOfNew(values) : converted;
        return withStep ? tuple([result, numpy.present(step)]) : result;
      },
    "logspace(start: Operand, stop: Operand, num: int=50, endpoint: bool=True, base: float=10, dtype: dtype=None)":
      (start, stop, count, endpoint, base, dtype) =>
        cast(powers(base, linspace(start, stop, count, endpoint)[0]), dtype),
    "geomspace(start: float, stop: float, num: int=50, endpoint: bool=True)": (
      start,
      stop,
      count,
      endpoint,
    ) => {
      rejectIf(start === 0 || stop === 0, "Geometric sequence cannot include zero");
      const [from, to] = [start, stop].map((end) => Math.log10(end * Math.sign(start)));
      return powers(10, linspace(from, to, count, endpoint)[0]).mul(Math.sign(start));
    },
    "eye(N: int, M: int=None, k: int=0, dtype: dtype=None, order: str='C')": eye,
    "identity(n: int, dtype: dtype=None)": (size, dtype) => eye(size, size, 0, dtype),
    "meshgrid(*xi: Tensors, copy: bool=True, sparse: bool=False, indexing: str='xy')": meshgrid,
    "indices(dimensions: ints, dtype: dtype=None, sparse: bool=False)": (shape, dtype, sparse) => {
      const made = indexGrids(shape, dtype ?? "int64", sparse);
      return sparse ? tuple(made) : sw.stack(made);
    },
  }),
  mistake("array(first, second, third, *more)", "Pass the values as one list."),
  ...computes({
    "tri(N: int, M: int=None, k: int=0, dtype: dtype=None)": (rows, columns, offset, dtype) =>
      lowerMask(rows, columns ?? rows, offset).to(dtype ?? "float64"),
    "vander(x: Tensor, N: int=None, increasing: bool=False)": (x, columns, increasing) =>
      vandermonde(cast(x, promote(x.dtype, "int64")), columns, increasing),
  }),
];
