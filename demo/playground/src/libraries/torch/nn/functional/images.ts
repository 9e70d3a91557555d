// Padding, resizing and regrouping the pixels of images.

import { PyError, runtimeError, valueError } from "../../../../python/errors.ts";
import { float, sequenceOf, type Value } from "../../../../python/values.ts";
import { spend } from "../../../common/call.ts";
import * as sw from "../../../common/core.ts";
import { choice, refuseIf, reworded } from "../../../common/errors.ts";
import { maps, type Row, row } from "../../../common/table.ts";
import { arranged, filled, positions, product, range } from "../../../formulas/layout.ts";
import { padOrCrop, windowsAlong } from "./convolution.ts";
import { adaptivePool, meanAlong } from "./pooling.ts";
import { resample, samplingRows } from "./sampling.ts";
import { batched, inFormatOf, nn, perDim, recordedAs } from "./shared.ts";

type Tensor = sw.Tensor;

const notImplemented = (text: string) => reworded(new PyError("NotImplementedError", text));

function checkBorders(x: Tensor, pairs: number[][], mode: string): void {
  if (pairs.length > 3 || ![1, 2].includes(x.ndim - pairs.length)) {
    throw notImplemented(
      `Padding size ${2 * pairs.length} is not supported for ${x.ndim}D input tensor.`,
    );
  }
  const slack = { reflect: -1, circular: 0 }[mode] ?? Infinity;
  if (pairs.every((pair, at) => Math.max(...pair) <= x.shape[x.ndim - pairs.length + at] + slack))
    return;
  throw reworded(
    runtimeError("Padding size should be less than the corresponding input dimension"),
  );
}

function pad(x: Tensor, widths: number[], given: string, value: number | null): Tensor {
  if (!["constant", "reflect", "replicate", "circular"].includes(given)) {
    throw notImplemented(`Unrecognised padding mode ${given}`);
  }
  const mode = choice("mode", given, ["constant", "reflect", "replicate", "circular"]);
  if (widths.length % 2 !== 0 || widths.length > 2 * x.ndim) {
    throw reworded(
      runtimeError("Padding length must be even, and at most twice the number of dims"),
    );
  }
  const pairs = range(widths.length / 2)
    .map((at) => widths.slice(2 * at, 2 * at + 2))
    .reverse();
  if (mode === "constant") {
    const y = padOrCrop(x, pairs, { value: value ?? 0 });
    refuseIf(
      widths.every((width) => width <= 0) && !x.isContiguous(),
      "pad() that only crops this layout",
    );
    return recordedAs("ConstantPadNd", inFormatOf(y, x));
  }
  if (value) throw reworded(runtimeError(`Padding mode "${mode}" doesn't take in value argument`));
  checkBorders(x, pairs, mode);
  refuseIf(mode === "circular" && widths.some((width) => width < 0), "a negative circular pad");
  const y = padOrCrop(x, pairs, { mode });
  if (mode === "circular") return recordedAs("setitem", arranged(y));
  const node = `${mode === "reflect" ? "Reflection" : "Replication"}Pad${pairs.length}D`;
  return recordedAs(node, x.ndim - pairs.length === 2 ? inFormatOf(y, x) : arranged(y));
}

function factorsFor(x: Tensor, scale: Value): number[] {
  const factors = (sequenceOf(scale) ?? filled(x.ndim - 2, scale)).map(float);
  if (factors.length === x.ndim - 2) return factors;
  throw reworded(
    valueError("Input and scale_factor must have the same number of spatial dimensions"),
  );
}

const RANKS = { linear: 3, bilinear: 4, bicubic: 4, trilinear: 5 };

/** Resizes the last two dims as images, and then any before them. */
function resized(
  x: Tensor,
  sizes: number[],
  options: Parameters<typeof nn.interpolate>[2],
): Tensor {
  if (x.ndim === 3) return resized(x.unsqueeze(2), [1, ...sizes], options).select(2, 0);
  if (x.ndim === 4) return nn.interpolate(x, sizes, options);
  const [depth, ...plane] = sizes;
  const planes = resized(x.flatten(1, 2), plane, options).unflatten(1, x.shape.slice(1, 3));
  return resized(planes.flatten(3), [depth, product(plane)], options).unflatten(3, plane);
}

function interpolate(
  input: Tensor,
  size: number[] | null,
  scale: Value,
  given: string,
  alignCorners: boolean | null,
  recomputes: boolean | null = null,
): Tensor {
  const mode = choice("mode", given, [
    "nearest",
    "area",
    "linear",
    "bilinear",
    "trilinear",
    "bicubic",
    "nearest-exact",
  ]);
  const blends = mode !== "nearest" && mode !== "nearest-exact" && mode !== "area";
  if (!blends && alignCorners !== null) {
    throw reworded(valueError("align_corners option can only be set with the interpolating modes"));
  }
  if ((size === null) === (scale === null)) {
    throw valueError(`${size ? "only one of" : "either"} size or scale_factor should be defined`);
  }
  if (size && size.length > 1 && size.length !== input.ndim - 2) {
    throw reworded(valueError("Input and output must have the same number of spatial dimensions"));
  }
  if (blends ? input.ndim !== RANKS[mode] : input.ndim < 3 || input.ndim > 5) {
    throw notImplemented(`Got ${input.ndim}D input, but ${mode} mode needs other dims`);
  }
  if (!input.dtype.includes("float") && input.dtype !== "uint8") {
    throw notImplemented(`interpolate is not implemented for ${input.dtype}`);
  }
  refuseIf(mode !== "nearest" && input.dtype === "uint8", `mode='${mode}' on uint8`);
  const lengths = input.shape.slice(2);
  const factors = size ? null : factorsFor(input, scale);
  const sizes = factors
    ? factors.map((factor, at) => Math.floor(lengths[at] * factor))
    : perDim("size", size ?? [], lengths.length);
  // A factor that gives no whole size still sets the spacing, unless it is to be recomputed.
  const spacing =
    !recomputes && factors?.some((factor, at) => lengths[at] * factor !== sizes[at])
      ? factors
      : null;
  const dims = `${input.ndim - 2}D`;
  if (mode === "area")
    return recordedAs(
      `AdaptiveAvgPool${dims}`,
      inFormatOf(adaptivePool(input, sizes, meanAlong), input),
    );
  const aligns = alignCorners ?? false;
  const y =
    spacing || mode === "bicubic" || mode === "nearest-exact"
      ? sizes.reduce((x, size, at) => {
          const step = spacing ? 1 / spacing[at] : lengths[at] / size;
          return resample(x, 2 + at, size, step, mode, aligns);
        }, input)
      : resized(input, sizes, { mode: blends ? "bilinear" : "nearest", alignCorners: aligns });
  return recordedAs(
    `Upsample${mode.replace(/(?:^|-)(.)/g, (_, first) => first.toUpperCase())}${dims}`,
    inFormatOf(y, input),
  );
}

type Sliding = [size: number[], dilation: number[], padding: number[], stride: number[]];

/** Each window of a batch of images as a column: [batch, channels * window, windows]. */
function columnsOf(x: Tensor, given: Sliding): Tensor {
  const [size, dilation, padding, stride] = given.map((values) => perDim("each size", values, 2));
  const windows = [0, 1].reduce(
    (images, at) => windowsAlong(images, 2 + at, size[at], stride[at], dilation[at]),
    x.pad(padding.map((width) => [width, width])),
  );
  spend(windows.numel);
  return windows.rearrange("n c h w i j -> n (c i j) (h w)");
}

/** Adds each column back to the pixels that `columnsOf` takes it from. 0 stands for the padding. */
function fold(input: Tensor, sizes: number[], ...sliding: Sliding): Tensor {
  const shape = perDim("output_size", sizes, 2);
  const pixels = product(shape);
  const places = columnsOf(
    positions(pixels)
      .add(1)
      .view([1, 1, ...shape]),
    sliding,
  );
  const [, area, count] = places.shape;
  if (
    input.ndim < 2 ||
    input.ndim > 3 ||
    input.shape.at(-1) !== count ||
    input.shape[input.ndim - 2] % area !== 0
  ) {
    throw reworded(
      runtimeError(
        `fold: expected [batch, channels * ${area}, ${count}], with or without the batch`,
      ),
    );
  }
  const values = input.unflatten(-2, [-1, area]).flatten(-2);
  const sums = sw.zeros([...values.shape.slice(0, -1), pixels + 1], {
    dtype: input.dtype,
    device: input.device,
  });
  const folded = sums.indexAdd_(-1, places.flatten(), values).narrow(-1, 1, pixels);
  return recordedAs("Col2Im", folded.unflatten(-1, shape));
}

const RESIZING =
  "input: Tensor, size: ints=None, scale_factor=None, mode: str='nearest', align_corners: bool=None";
const SLIDING = "kernel_size: ints, dilation: ints=1, padding: ints=0, stride: ints=1";

export const shuffleRows = maps({
  "pixel_shuffle(input: Tensor, upscale_factor: int)": (x, r) =>
    inFormatOf(x.rearrange("... (c i j) h w -> ... c (h i) (w j)", { i: r, j: r }), x),
  "pixel_unshuffle(input: Tensor, downscale_factor: int)": (x, r) =>
    inFormatOf(x.rearrange("... c (h i) (w j) -> ... (c i j) h w", { i: r, j: r }), x),
});

export const imageRows: Row[] = [
  ...shuffleRows,
  ...samplingRows,
  ...maps({
    "channel_shuffle(input: Tensor, groups: int)": (x, g) =>
      inFormatOf(x.rearrange("n (g c) ... -> n (c g) ...", { g }), x),
    "pad(input: Tensor, pad: sizes, mode: str='constant', value: float=None)": pad,
  }),
  row("maps", `interpolate|upsample(${RESIZING}, recompute_scale_factor: bool=None)`, interpolate),
  row("computes", `unfold(input: Tensor, ${SLIDING})`, (input, ...sliding) =>
    recordedAs(
      "Im2Col",
      batched(input, 2, (x) => columnsOf(x, sliding)),
    ),
  ),
  row("computes", `fold(input: Tensor, output_size: ints, ${SLIDING})`, fold),
];
