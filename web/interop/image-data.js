// The canvas's ImageData: rows of RGBA bytes.
/** @import { Tensor } from "../index.js" */
import { integer, isTypedArray, noOptions, optionsOf } from "../core/arguments.js";
import { readBytes } from "../core/elements.js";
import { badArgument, StridewiseError } from "../core/error.js";
import { handleOf, peek } from "../core/handle.js";
import { core } from "../core/wasm.js";
import { watchStorage } from "../core/weak-storage.js";
import { fromBytes, full, scope } from "../index.js";
import { fieldsOf } from "./fields.js";

/** @type {Record<string, import("../index.js").DType | undefined>} */
const PIXEL_DTYPES = { Uint8ClampedArray: "uint8", Uint8Array: "uint8", Float16Array: "float16" };

const COLOR_SPACES = ["srgb", "display-p3", "srgb-linear", "display-p3-linear"];
/** By id, for the live storages that hold an image in another space than sRGB. @type {Map<number, string>} */
const colorSpaces = new Map();

/**
 * @param {Tensor} pixels
 * @param {string} colorSpace
 */
function rememberColorSpace(pixels, colorSpace) {
  const id = core.storage_id(peek(pixels));
  colorSpaces.set(id, colorSpace);
  watchStorage(peek(pixels), () => colorSpaces.delete(id));
}

/**
 * @param {string} op
 * @param {number} handle
 * @param {unknown} options
 */
function colorSpaceFor(op, handle, options) {
  // `tensors.map(toImageData)` passes an index.
  const given = typeof options === "number" ? undefined : options;
  const { colorSpace } = optionsOf(op, given, ["colorSpace"]);
  if (colorSpace === undefined) return colorSpaces.get(core.storage_id(handle)) ?? "srgb";
  if (typeof colorSpace === "string" && COLOR_SPACES.includes(colorSpace)) return colorSpace;
  throw badArgument(op, "colorSpace", `one of ${COLOR_SPACES.join(", ")}`, colorSpace);
}

/**
 * @param {unknown} image
 * @param {unknown} [options]
 */
export function fromImageData(image, options) {
  const op = "fromImageData";
  noOptions(op, options);
  const { data, width, height, colorSpace } = fieldsOf(op, image, "{data, width, height}");
  const shape = [integer(op, "the height", height), integer(op, "the width", width), 4];
  const dtype = isTypedArray(data) && PIXEL_DTYPES[data[Symbol.toStringTag]];
  if (!dtype)
    throw badArgument(op, "the data", "a Uint8ClampedArray, Uint8Array or Float16Array", data);
  if (shape[0] < 0 || shape[1] < 0 || data.length !== shape[0] * shape[1] * 4) {
    const message = `${op}: ${data.length} values are not ${width} by ${height} RGBA pixels; for other channels, use tensor(data, {shape})`;
    throw new StridewiseError("SHAPE", message);
  }
  const pixels = fromBytes(data, { dtype, shape });
  if (typeof colorSpace === "string" && colorSpace !== "srgb")
    rememberColorSpace(pixels, colorSpace);
  return pixels;
}

/**
 * @param {Tensor} pixels of 1 to 4 channels
 * @returns {Tensor}
 */
function toRgba(pixels) {
  const [height, width, channels] = pixels.shape;
  if (channels === 4) return pixels;
  const rgba = full([height, width, 4], 255, { dtype: "uint8" });
  if (channels !== 2) return rgba.set("..., :3", pixels);
  return rgba.set("..., :3", pixels.slice("..., :1")).set("..., 3", pixels.slice("..., 1"));
}

/**
 * @param {Tensor} tensor
 * @param {unknown} [options]
 */
export function toImageData(tensor, options) {
  const op = "toImageData";
  const colorSpace = colorSpaceFor(op, handleOf(op, tensor), options);
  const { shape, dtype, ndim } = tensor;
  const [height, width, channels = 1] = shape;
  if (ndim < 2 || ndim > 3 || channels < 1 || channels > 4 || tensor.numel === 0) {
    const message = `${op}: shape [${shape.join(", ")}] is no image; give [height, width] or [height, width, 1 to 4 channels], with permute(1, 2, 0) if the channels come first`;
    throw new StridewiseError("SHAPE", message);
  }
  if (dtype !== "uint8") {
    const message = `${op}: pixels are uint8, not ${dtype}; scale to 0..255, then use clamp(0, 255).round().to("uint8")`;
    throw new StridewiseError("DTYPE", message);
  }
  const { buffer } = scope(() => {
    const rgba = toRgba(ndim === 2 ? tensor.unsqueeze(2) : tensor);
    return readBytes(op, handleOf(op, rgba), dtype);
  });
  const data = new Uint8ClampedArray(buffer);
  return typeof ImageData === "function"
    ? new ImageData(data, width, height, /** @type {ImageDataSettings} */ ({ colorSpace }))
    : { data, width, height, colorSpace };
}
