// Pooling. Plain windows on images are the core's ops; the others pool one dim after another.

import { runtimeError } from "../../../../python/errors.ts";
import { int, sequenceOf, type Value } from "../../../../python/values.ts";
import { current, tuple } from "../../../common/call.ts";
import * as sw from "../../../common/core.ts";
import { reworded } from "../../../common/errors.ts";
import { type Row, row } from "../../../common/table.ts";
import { arranged, filled, positions, product, range } from "../../../formulas/layout.ts";
import { windowsAlong } from "./convolution.ts";
import { batched, inFormatOf, nn, perDim, recordedAs, saving } from "./shared.ts";

type Tensor = sw.Tensor;

/** The windows along one spatial dim. */
interface Axis {
  size: number;
  stride: number;
  padding: number;
  dilation: number;
  /** The further padding at the end, which `ceil_mode` needs for a last window. */
  overhang: number;
}

type Given = [size: number[], stride: number[] | null, padding: number[], dilation: number[]];

function axesOf(x: Tensor, [sizes, strides, ...rest]: Given, ceils: boolean): Axis[] {
  const lists = [sizes, strides?.length ? strides : sizes, ...rest];
  return x.shape.slice(2).map((length, at) => {
    const [size, stride, padding, dilation] = lists.map(
      (list) => perDim("each size", list, x.ndim - 2)[at],
    );
    if (2 * padding > size)
      throw reworded(runtimeError("pad should be at most half of the kernel size"));
    const room = length + 2 * padding - (size - 1) * dilation - 1;
    const lastStart = Math.ceil(room / stride) * stride;
    const overhang = ceils && lastStart < length + padding ? lastStart - room : 0;
    if (room + overhang < 0) throw reworded(runtimeError("Output size is too small"));
    return { size, stride, padding, dilation, overhang };
  });
}

const isPlain = (axes: Axis[]) =>
  axes.length === 2 && axes.every(({ dilation, overhang }) => dilation === 1 && overhang === 0);

const coreArguments = (axes: Axis[]) =>
  [
    axes.map(({ size }) => size),
    { stride: axes.map(({ stride }) => stride), padding: axes.map(({ padding }) => padding) },
  ] as const;

/** The last dim goes first, so that of equal elements the first in row-major order wins. */
function reduceWindows(padded: Tensor, axes: Axis[], reduce: (windows: Tensor) => Tensor): Tensor {
  return axes.reduceRight(
    (x, { size, stride, dilation }, at) => reduce(windowsAlong(x, 2 + at, size, stride, dilation)),
    padded,
  );
}

const borders = (axes: Axis[]) =>
  axes.map(({ padding, overhang }) => [padding, padding + overhang]);

function maxPool(x: Tensor, axes: Axis[]): Tensor {
  if (isPlain(axes)) return nn.maxPool2d(x, ...coreArguments(axes));
  return reduceWindows(
    x.pad(borders(axes), { value: -Infinity }),
    axes,
    (each) => each.max(-1).values,
  );
}

/** Where the largest of each window is, counted through its channel. */
function placesOfMaxima(x: Tensor, axes: Axis[]): Tensor {
  const frame = x.shape.slice(2);
  let values = x.detach().pad(borders(axes), { value: -Infinity });
  let places = positions(product(frame)).view(frame).pad(borders(axes)).expand(values.shape);
  for (const [at, { size, stride, dilation }] of [...axes.entries()].reverse()) {
    const windows = (each: Tensor) => windowsAlong(each, 2 + at, size, stride, dilation);
    const largest = windows(values).max(-1);
    places = windows(places).gather(-1, largest.indices.unsqueeze(-1)).select(-1, 0);
    values = largest.values;
  }
  return places;
}

/** Puts each value back at its place, among zeros. */
function unpool(values: Tensor, places: Tensor, sizes: number[]): Tensor {
  const [flat, { dtype, device }] = [values.flatten(-sizes.length), values];
  const zeros = sw.zeros(flat.shape.with(-1, product(sizes)), { dtype, device });
  return zeros.scatter(-1, places.flatten(-sizes.length), flat).unflatten(-1, sizes);
}

function averagePool(x: Tensor, axes: Axis[], countsPadding: boolean): Tensor {
  if (isPlain(axes) && countsPadding) return nn.avgPool2d(x, ...coreArguments(axes));
  const sums = (padded: Tensor) => reduceWindows(padded, axes, (each) => each.sum(-1));
  const counted = sw
    .ones([1, 1, ...x.shape.slice(2)], { dtype: x.dtype, device: x.device })
    .pad(
      axes.map(({ padding }) => [padding, padding]),
      { value: Number(countsPadding) },
    )
    .pad(axes.map(({ overhang }) => [0, overhang]));
  return sums(x.pad(borders(axes))).div(sums(counted));
}

/** Pools a batch, and gives the result PyTorch's layout. It takes one dim for images one row high. */
function pooled(node: string, input: Tensor, dims: number, pool: (x: Tensor) => Tensor): Tensor {
  const y = batched(input, dims, (x) =>
    dims > 1
      ? inFormatOf(pool(x), x)
      : inFormatOf(pool(x).unsqueeze(2), x.unsqueeze(2)).select(2, 0),
  );
  return recordedAs(dims > 1 ? node : "Squeeze1", y);
}

/** Each place of the result pools its own share of the dim, so windows may differ in size. */
export function adaptivePool(
  x: Tensor,
  sizes: number[],
  reduce: (window: Tensor, dim: number) => Tensor,
) {
  return sizes.reduceRight((source, size, at) => {
    const [dim, length] = [2 + at, x.shape[2 + at]];
    if (length % size === 0) return reduce(source.unflatten(dim, [size, length / size]), dim + 1);
    const windows = range(size).map((place) => {
      const start = Math.floor((place * length) / size);
      return source.narrow(dim, start, Math.ceil(((place + 1) * length) / size) - start);
    });
    return sw.stack(
      windows.map((window) => reduce(window, dim)),
      dim,
    );
  }, x);
}

export const meanAlong = (window: Tensor, dim: number) => window.mean(dim);

/** None keeps a size. */
function outputSizes(x: Tensor, given: Value): number[] {
  const sizes = sequenceOf(given) ?? filled(x.ndim - 2, given);
  if (sizes.length === x.ndim - 2)
    return sizes.map((size, at) => (size === null ? x.shape[2 + at] : int(size)));
  throw reworded(runtimeError(`output_size must have ${x.ndim - 2} sizes`));
}

const WINDOWS = "input: Tensor, kernel_size: ints, stride: ints=None, padding: ints=0";

const rowsFor = (dims: number): Row[] => [
  row(
    "maps",
    `max_pool${dims}d(${WINDOWS}, dilation: ints=1, ceil_mode: bool=False, return_indices: bool=False)`,
    (input, size, stride, padding, dilation, ceils, givesIndices) => {
      const axes = (x: Tensor) => axesOf(x, [size, stride, padding, dilation], ceils);
      const places =
        givesIndices && pooled(current.name, input, dims, (x) => placesOfMaxima(x, axes(x)));
      const y = pooled(`MaxPool${dims}DWithIndices`, input, dims, (x) => maxPool(x, axes(x)));
      const values = saving(dims === 1 && !y.requiresGrad ? arranged(y) : y, input);
      return places ? tuple([values, places]) : values;
    },
  ),
  row(
    "maps",
    `max_unpool${dims}d(input: Tensor, indices: Tensor, kernel_size: ints, stride: ints=None, padding: ints=0, output_size: ints=None)`,
    (input, places, kernel, strides, paddings, given) => {
      const [size, stride, padding] = [kernel, strides ?? kernel, paddings].map((list) =>
        perDim("each size", list, dims),
      );
      const sizes = input.shape
        .slice(-dims)
        .map((length, at) => (length - 1) * stride[at] + size[at] - 2 * padding[at]);
      const y = inFormatOf(unpool(input, places, given?.slice(-dims) ?? sizes), input);
      return recordedAs(dims > 1 ? `MaxUnpool${dims}D` : "Squeeze1", y);
    },
  ),
  row(
    "maps",
    `avg_pool${dims}d(${WINDOWS}, ceil_mode: bool=False, count_include_pad: bool=True)`,
    (input, size, stride, padding, ceils, countsPadding) => {
      const y = pooled(`AvgPool${dims}D`, input, dims, (x) =>
        averagePool(x, axesOf(x, [size, stride, padding, [1]], ceils), countsPadding),
      );
      return saving(y, input);
    },
  ),
  row("maps", `adaptive_avg_pool${dims}d(input: Tensor, output_size)`, (input, sizes) => {
    const y = pooled(`AdaptiveAvgPool${dims}D`, input, dims, (x) =>
      adaptivePool(x, outputSizes(x, sizes), meanAlong),
    );
    const isMean = y.shape.slice(-dims).every((size) => size === 1);
    return isMean ? recordedAs(dims > 1 ? "Mean1" : "Squeeze1", y) : saving(y, input);
  }),
  row("maps", `adaptive_max_pool${dims}d(input: Tensor, output_size)`, (input, sizes) => {
    const y = pooled(`AdaptiveMaxPool${dims}D`, input, dims, (x) =>
      adaptivePool(x, outputSizes(x, sizes), (window, dim) => window.max(dim).values),
    );
    return saving(y, input);
  }),
];

export const poolingRows = [1, 2, 3].flatMap(rowsFor);
