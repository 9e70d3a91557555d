import type { Tensor } from "../index.js";

/** An `ImageData`, or anything with the same rows of RGBA values, such as a PNG from pngjs. */
export interface Pixels {
  readonly data: ArrayBufferView;
  readonly width: number;
  readonly height: number;
}

/** `ImageData` in a program that has the DOM's types, and its fields in one that does not. */
export type ImageDataResult = typeof globalThis extends { ImageData: { prototype: infer Real } }
  ? Real
  : { data: Uint8ClampedArray<ArrayBuffer>; width: number; height: number; colorSpace: "srgb" };

/** Copies pixels into a uint8 tensor of shape `[height, width, 4]`. */
export function fromImageData(image: Pixels): Tensor;
/**
 * Copies any uint8 view of shape `[height, width]` or `[height, width, channels]`: gray, gray with
 * alpha, RGB or RGBA. Where there is no `ImageData` class, it gives a plain object.
 */
export function toImageData(tensor: Tensor): ImageDataResult;
