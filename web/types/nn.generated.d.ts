// Made by `make reference` from the op table and the manual. Do not edit.
import type { Tensor, TensorLike } from "./tensor.js";
import type { Ints } from "./values.js";

/** `x` times the transpose of `weight`, which is `[outputs, inputs]`, plus `bias`. */
export function linear(x: TensorLike, weight: TensorLike, bias?: TensorLike | null): Tensor;
/** The rows of `weight` that `indices` name. A negative index is `INDEX`. */
export function embedding(indices: TensorLike, weight: TensorLike): Tensor;
/** Zeroes each element with probability `p`, and scales the rest by `1 / (1 - p)`. */
export function dropout(x: TensorLike, p?: number, options?: { training?: boolean | undefined }): Tensor;
export function dropout(x: TensorLike, options: { training?: boolean | undefined }): Tensor;
/** Brings the last dims, whose sizes are `shape`, to mean 0 and variance 1, then scales and shifts. */
export function layerNorm(x: TensorLike, shape: number | Ints, options?: { weight?: TensorLike | null | undefined; bias?: TensorLike | null | undefined; eps?: number | undefined }): Tensor;
/** The same for each channel of `[batch, channels, ...]`. In training it uses the batch's statistics, and moves `mean` and `variance` towards them in place, unless they are null. */
export function batchNorm(x: TensorLike, mean?: TensorLike | null, variance?: TensorLike | null, options?: { weight?: TensorLike | null | undefined; bias?: TensorLike | null | undefined; training?: boolean | undefined; momentum?: number | undefined; eps?: number | undefined }): Tensor;
export function batchNorm(x: TensorLike, options: { weight?: TensorLike | null | undefined; bias?: TensorLike | null | undefined; training?: boolean | undefined; momentum?: number | undefined; eps?: number | undefined }): Tensor;
export function batchNorm(x: TensorLike, mean: TensorLike | null, options: { weight?: TensorLike | null | undefined; bias?: TensorLike | null | undefined; training?: boolean | undefined; momentum?: number | undefined; eps?: number | undefined }): Tensor;
/** `softmax(q @ k.T * scale + mask) @ v` on the last two dims; `scale` is `1 / sqrt(features)` by default. A bool `mask` is true where a query may look. */
export function scaledDotProductAttention(q: TensorLike, k: TensorLike, v: TensorLike, options?: { mask?: TensorLike | null | undefined; isCausal?: boolean | undefined; scale?: number | null | undefined }): Tensor;
/** As `conv2d`, for `[batch, channels, length]`. */
export function conv1d(x: TensorLike, weight: TensorLike, bias?: TensorLike | null, options?: { stride?: number | Ints | null | undefined; padding?: number | Ints | null | undefined; dilation?: number | Ints | null | undefined; groups?: number | undefined }): Tensor;
export function conv1d(x: TensorLike, weight: TensorLike, options: { stride?: number | Ints | null | undefined; padding?: number | Ints | null | undefined; dilation?: number | Ints | null | undefined; groups?: number | undefined }): Tensor;
/** Slides the filters of `weight`, `[filters, channels / groups, height, width]`, over `x`, which is padded with zeros. */
export function conv2d(x: TensorLike, weight: TensorLike, bias?: TensorLike | null, options?: { stride?: number | Ints | null | undefined; padding?: number | Ints | null | undefined; dilation?: number | Ints | null | undefined; groups?: number | undefined }): Tensor;
export function conv2d(x: TensorLike, weight: TensorLike, options: { stride?: number | Ints | null | undefined; padding?: number | Ints | null | undefined; dilation?: number | Ints | null | undefined; groups?: number | undefined }): Tensor;
/** The largest of each window. `stride` is `size` by default. The gradient goes to the first of a tie, or the first NaN. */
export function maxPool2d(x: TensorLike, size: number | Ints, options?: { stride?: number | Ints | null | undefined; padding?: number | Ints | null | undefined }): Tensor;
/** The mean of each window, in which the padding counts as zeros. */
export function avgPool2d(x: TensorLike, size: number | Ints, options?: { stride?: number | Ints | null | undefined; padding?: number | Ints | null | undefined }): Tensor;
/** Resizes to `size`, with no antialiasing. Integer images are rounded to the nearest. */
export function interpolate(x: TensorLike, size: number | Ints, options?: { mode?: "nearest" | "bilinear" | undefined; alignCorners?: boolean | undefined }): Tensor;
/** Minus the log-softmax of `logits`, `[batch, classes, ...]`, at each label. `labels` are integer classes, `[batch, ...]`, or probabilities in the shape of `logits`. `weight` has one entry a class. */
export function crossEntropy(logits: TensorLike, labels: TensorLike, options?: { weight?: TensorLike | null | undefined; reduction?: "none" | "mean" | "sum" | undefined; ignoreIndex?: number | undefined; labelSmoothing?: number | undefined }): Tensor;
/** The squared difference. */
export function mseLoss(a: TensorLike, b: TensorLike, options?: { reduction?: "none" | "mean" | "sum" | undefined }): Tensor;
/** `-(target * log(p) + (1 - target) * log(1 - p))`, with each logarithm at least -100. A value outside 0 to 1 is `ARGUMENT`. */
export function binaryCrossEntropy(p: TensorLike, target: TensorLike, options?: { reduction?: "none" | "mean" | "sum" | undefined }): Tensor;
