// Convolutions of each rank, and their transposes, all through the core's conv2d.

import { runtimeError, typeError } from "../../../../python/errors.ts";
import { repr } from "../../../../python/format.ts";
import type { Value } from "../../../../python/values.ts";
import { current, spendProducts } from "../../../common/call.ts";
import type * as sw from "../../../common/core.ts";
import { choice, reworded } from "../../../common/errors.ts";
import { READERS } from "../../../common/signature.ts";
import { type Row, row } from "../../../common/table.ts";
import { filled, product, range, sliceAlong } from "../../../formulas/layout.ts";
import {
  batched,
  checkSameDType,
  inFormatOf,
  listText,
  nn,
  perDim,
  recordedAs,
  saving,
} from "./shared.ts";

type Tensor = sw.Tensor;

interface Sliding {
  stride: number[];
  /** For each spatial dim, the zeros before and after. */
  padding: number[][];
  dilation: number[];
  groups: number;
}

const spanOf = (size: number, dilation: number) => (size - 1) * dilation + 1;

/** The windows along one dim, each in a new last dim. */
export const windowsAlong = (
  x: Tensor,
  dim: number,
  size: number,
  stride: number,
  dilation: number,
) => sliceAlong(x.unfold(dim, spanOf(size, dilation), stride), x.ndim, null, null, dilation);

/** The depth of each window joins the channels, and the windows' places join the batch. */
function convolveVolumes(x: Tensor, weight: Tensor, bias: Tensor | null, how: Sliding): Tensor {
  const [{ stride, padding, dilation, groups }, [count]] = [how, x.shape];
  const slabs = windowsAlong(
    x.pad([padding[0], [0, 0], [0, 0]]),
    2,
    weight.shape[2],
    stride[0],
    dilation[0],
  );
  const images = slabs.permute([0, 2, 1, 5, 3, 4]).flatten(2, 3).flatten(0, 1);
  const rest = {
    stride: stride.slice(1),
    padding: padding.slice(1),
    dilation: dilation.slice(1),
    groups,
  };
  const planes = convolve(images, weight.flatten(1, 2), bias, rest);
  return planes.unflatten(0, [count, slabs.shape[2]]).transpose(1, 2);
}

function convolve(x: Tensor, weight: Tensor, bias: Tensor | null, how: Sliding): Tensor {
  if (x.ndim === 5) return convolveVolumes(x, weight, bias, how);
  const isEven = how.padding.every(([before, after]) => before === after && before >= 0);
  const padding = how.padding.map(([before]) => (isEven ? before : 0));
  const input = isEven ? x : padOrCrop(x, how.padding);
  spendProducts((input.numel * weight.numel) / (x.shape[1] * product(how.stride) || 1), x);
  return (x.ndim === 3 ? nn.conv1d : nn.conv2d)(input, weight, bias, { ...how, padding });
}

/** As `pad`, but a negative width cuts elements off. */
export function padOrCrop(
  x: Tensor,
  pairs: number[][],
  options?: Parameters<Tensor["pad"]>[1],
): Tensor {
  const padded = x.pad(
    pairs.map((pair) => pair.map((width) => Math.max(0, width))),
    options,
  );
  return pairs.reduce((result, pair, at) => {
    const dim = x.ndim - pairs.length + at;
    const [before, after] = pair.map((width) => Math.max(0, -width));
    return before + after > 0
      ? result.narrow(dim, before, result.shape[dim] - before - after)
      : result;
  }, padded);
}

function checkChannels(x: Tensor, weight: Tensor, wanted: number, given: string): void {
  if (x.ndim !== weight.ndim) {
    throw reworded(
      runtimeError(`${current.name}: weight must have ${x.ndim} dims, but has ${weight.ndim}`),
    );
  }
  if (x.shape[1] === wanted) return;
  throw runtimeError(
    `Given ${given}, weight of size ${listText(weight.shape)}, expected input${listText(x.shape)} to have ${wanted} channels, but got ${x.shape[1]} channels instead`,
  );
}

function checkFits(x: Tensor, weight: Tensor, pairs: number[][], dilation: number[]): void {
  const room = pairs.map(([before, after], at) => before + x.shape[2 + at] + after);
  const spans = dilation.map((step, at) => spanOf(weight.shape[2 + at], step));
  if (spans.every((span, at) => span <= room[at])) return;
  throw runtimeError(
    `Calculated padded input size per channel: (${room.join(" x ")}). Kernel size: (${spans.join(" x ")}). Kernel size can't be greater than actual input size`,
  );
}

/** The padding of each side that keeps a size, or none, or that which was given. */
export function paddingPairs(given: Value, sizes: number[], dilation: number[]): number[][] {
  if (typeof given !== "string") {
    const widths = READERS.ints(given);
    if (!widths)
      throw reworded(typeError(`padding must be integers or a string, not ${repr(given)}`));
    return perDim("padding", widths, sizes.length).map((width) => [width, width]);
  }
  const keeps = choice("padding", given, ["same", "valid"]) === "same";
  return sizes.map((size, at) => {
    const total = keeps ? spanOf(size, dilation[at]) - 1 : 0;
    return [Math.floor(total / 2), Math.ceil(total / 2)];
  });
}

const finished = (y: Tensor, x: Tensor, weight: Tensor) =>
  recordedAs("Convolution", inFormatOf(y, x, weight));

const convolution = (dims: number) =>
  row(
    "maps",
    `conv${dims}d(input: Tensor, weight: Tensor, bias: Tensor=None, stride: ints=1, padding=0, dilation: ints=1, groups: int=1)`,
    (input, weight, bias, strides, padding, dilations, groups) => {
      const stride = perDim("stride", strides, dims);
      const dilation = perDim("dilation", dilations, dims);
      if (padding === "same" && product(stride) > 1) {
        throw runtimeError("padding='same' is not supported for strided convolutions");
      }
      const y = batched(input, dims, (x) => {
        checkChannels(x, weight, weight.shape[1] * groups, `groups=${groups}`);
        checkSameDType(x, weight, bias);
        const pairs = paddingPairs(padding, weight.shape.slice(2), dilation);
        if (pairs.some(([before]) => before < 0))
          throw runtimeError("negative padding is not supported");
        checkFits(x, weight, pairs, dilation);
        return finished(
          convolve(x, weight, bias, { stride, padding: pairs, dilation, groups }),
          x,
          weight,
        );
      });
      return dims === 3 ? saving(y, input, weight) : y;
    },
  );

/** `x` with `stride - 1` zeros after each element, along each spatial dim. */
function spread(x: Tensor, stride: number[]): Tensor {
  const withGaps = x.reshape([
    ...x.shape.slice(0, 2),
    ...x.shape.slice(2).flatMap((size) => [size, 1]),
  ]);
  const gaps = stride.flatMap((step) => [
    [0, 0],
    [0, step - 1],
  ]);
  return withGaps.pad(gaps).reshape(x.shape.map((size, dim) => size * (stride[dim - 2] ?? 1)));
}

const transposed = (dims: number) =>
  row(
    "maps",
    `conv_transpose${dims}d(input: Tensor, weight: Tensor, bias: Tensor=None, stride: ints=1, padding: ints=0, output_padding: ints=0, groups: int=1, dilation: ints=1)`,
    (input, weight, bias, strides, paddings, extras, groups, dilations) => {
      const [stride, cut, extra, dilation] = Object.entries({
        stride: strides,
        padding: paddings,
        output_padding: extras,
        dilation: dilations,
      }).map(([name, values]) => perDim(name, values, dims));
      if (extra.some((width, at) => width >= Math.max(stride[at], dilation[at]))) {
        throw reworded(
          runtimeError("output padding must be smaller than either stride or dilation"),
        );
      }
      const y = batched(input, dims, (x) => {
        checkChannels(x, weight, weight.shape[0], "transposed=1");
        checkSameDType(x, weight, bias);
        const filters = weight
          .unflatten(0, [groups, -1])
          .transpose(1, 2)
          .flatten(0, 1)
          .flip(range(dims, 2));
        const padding = range(dims).map((at) => {
          const before = spanOf(weight.shape[2 + at], dilation[at]) - 1 - cut[at];
          return [before, before + extra[at] - (stride[at] - 1)];
        });
        const how = { stride: filled(dims, 1), padding, dilation, groups };
        return finished(convolve(spread(x, stride), filters, bias, how), x, weight);
      });
      return saving(y, input, weight);
    },
  );

export const convolutionRows: Row[] = [1, 2, 3].flatMap((dims) => [
  convolution(dims),
  transposed(dims),
]);
