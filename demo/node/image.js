// Crops and mirrors a PNG or .npy image, and saves it as channels-first float32. Those steps are all
// views, so the pixels are copied once. It can also colour, mask, resize and normalise the image.
/** @import { Tensor } from "stridewise" */
import { readFileSync, writeFileSync } from "node:fs";
import { parse } from "node:path";
import { parseArgs } from "node:util";
import * as sw from "stridewise";
import { readNpy } from "stridewise/io";
import { interpolate } from "stridewise/nn";
import { save } from "stridewise/node";
import { decodePng, encodePng } from "./png.js";
import { numberList, runScript, wholeNumber } from "./script.js";

const USAGE = `usage: node demo/node/image.js IMAGE [OUT] [options]
  IMAGE        a PNG, or a .npy of [height, width] or [..., height, width, channels]
  OUT          a .npy or a .png; by default the image's name with -chw.npy, in the current folder
  --colormap   show brightness in colours: heat or sea
  --mask FILE  an image of the same size; where it is black or transparent, the result is 0
  --crop       rows and columns, as in "10:200, 50:-50"; by default an eighth goes from each side
  --resize     height and width, as in 224,224
  --normalize  scale to 0..1, subtract --mean and divide by --std; these are ImageNet's by default`;

/**
 * Colours from the darkest value to the brightest.
 * @type {Record<string, number[][]>}
 */
const COLORMAPS = {
  heat: [
    [0, 0, 0],
    [200, 0, 0],
    [255, 200, 0],
    [255, 255, 255],
  ],
  sea: [
    [10, 20, 80],
    [20, 140, 150],
    [240, 240, 140],
  ],
};
const LEVELS = 256;
const IMAGENET = { mean: "0.485,0.456,0.406", std: "0.229,0.224,0.225" };
/** @type {Record<string, number>} */
const WHITE = { uint8: 255, uint16: 65535 };

/** @typedef {Partial<Record<"colormap" | "mask" | "crop" | "resize" | "mean" | "std", string>>} Options */

/** @param {string} path */
function readImage(path) {
  const file = readFileSync(path);
  const image = file.toString("latin1", 1, 4) === "PNG" ? decodePng(file) : readNpy(file);
  if (image.ndim < 2) throw new Error(`shape [${image.shape}] has no height and width`);
  if (image.dtype.startsWith("complex")) throw new Error(`float32 cannot hold ${image.dtype}`);
  return image.ndim === 2 ? image.unsqueeze(-1) : image;
}

/** @param {number} size */
function middleOf(size) {
  const margin = Math.floor(size / 8);
  return `${margin}:${size - margin}`;
}

/**
 * Prints a step's layout, and passes its result on.
 * @param {string} name
 * @param {Tensor} tensor
 */
function step(name, tensor) {
  const { dtype, shape, strides, offset, storage } = tensor;
  const lists =
    `shape [${shape.join(", ")}]`.padEnd(24) + `strides [${strides.join(", ")}]`.padEnd(28);
  console.log(
    `${name.padEnd(16)}${dtype.padEnd(9)}${lists} offset ${offset}, storage ${storage.id}`,
  );
  return tensor;
}

/** @param {number} channels */
const hasAlpha = (channels) => channels === 2 || channels === 4;
/** @param {Tensor} image */
const withoutAlpha = (image) =>
  image.slice(hasAlpha(image.shape[image.ndim - 1]) ? "..., :-1" : "...");

/**
 * Looks each pixel's brightness up in a table, which spans the image's darkest to its brightest.
 * @param {Tensor} image
 * @param {string} name
 */
function colored(image, name) {
  if (!Object.hasOwn(COLORMAPS, name))
    throw new Error(`--colormap must be ${Object.keys(COLORMAPS).join(" or ")}, but is "${name}"`);
  const stops = sw.tensor([[COLORMAPS[name]]], { dtype: "uint8" });
  const table = interpolate(stops, [LEVELS, 3], { mode: "bilinear", alignCorners: true }).squeeze();
  const brightness = withoutAlpha(image).to("float32").sum(-1);
  const isKnown = brightness.isfinite();
  const darkest = sw.where(isKnown, brightness, Number.POSITIVE_INFINITY).amin();
  const range = sw.where(isKnown, brightness, Number.NEGATIVE_INFINITY).amax().sub(darkest);
  const levels = brightness
    .sub_(darkest)
    .mul_(LEVELS - 1)
    .div_(range)
    .round_()
    .clamp_(0, LEVELS - 1);
  return table.index(levels.to("uint8"));
}

/**
 * @param {Tensor} image
 * @param {Tensor} mask
 */
function masked(image, mask) {
  const size = image.shape.slice(-3, -1);
  if (`${mask.shape.slice(0, -1)}` !== `${size}`)
    throw new Error(
      `the mask has [${mask.shape.slice(0, -1)}] pixels, but the image has [${size}]`,
    );
  const isShown = withoutAlpha(mask).any(-1);
  if (hasAlpha(mask.shape[2])) isShown.logicalAnd_(mask.select(-1, -1));
  return image.indexPut_(["...", isShown.logicalNot_(), ":"], 0);
}

/**
 * @param {Tensor} planes [..., channels, height, width]
 * @param {string} text
 */
function resized(planes, text) {
  const size = numberList("resize", text.replace(/[x×]/i, ",")).map((n) =>
    wholeNumber("resize", `${n}`),
  );
  if (size.length > 2) throw new Error(`--resize takes a height and a width, but got "${text}"`);
  const result = interpolate(planes.flatten(0, -3).unsqueeze(0), size, { mode: "bilinear" });
  return result.view([...planes.shape.slice(0, -2), ...result.shape.slice(-2)]);
}

/**
 * @param {Tensor} planes
 * @param {number} white
 * @param {Options} options
 */
function normalized(planes, white, options) {
  const channels = planes.shape[planes.ndim - 3];
  /** @param {"mean" | "std"} name */
  const byChannel = (name) => {
    const values = numberList(name, options[name] ?? IMAGENET[name]);
    if (name === "std" && values.includes(0)) throw new Error("--std must not be 0");
    if (values.length === 1 || values.length === channels)
      return sw.tensor(values).view([-1, 1, 1]);
    throw new Error(
      `the image has ${channels} channel(s), so give --${name} one value, or one for each`,
    );
  };
  return planes.div(white).sub_(byChannel("mean")).div_(byChannel("std"));
}

/**
 * @param {string} input
 * @param {string} output
 * @param {Options & {normalize?: boolean}} options
 */
function run(input, output, options) {
  const normalizes = options.normalize || options.mean !== undefined || options.std !== undefined;
  const writesPng = /\.png$/i.test(output);
  if (writesPng && normalizes) throw new Error("a PNG cannot hold normalised values; write a .npy");

  let image = step("read", readImage(input));
  if (options.colormap !== undefined) image = step("colour map", colored(image, options.colormap));
  if (options.mask !== undefined) image = step("mask", masked(image, readImage(options.mask)));
  if (normalizes) image = withoutAlpha(image);
  const window = options.crop ?? image.shape.slice(-3, -1).map(middleOf).join(", ");
  const cropped = step("crop", image.slice(`..., ${window}, :`));
  const mirrored = step("mirror", cropped.flip(-2));
  const planes = step("channels first", mirrored.movedim(-1, -3));
  let result = step("float32", planes.to("float32", { contiguous: true }));

  const { kernel, simd, bytes } = planes.copyPlan(result);
  const copy = `kernel "${kernel}" (${simd ? "SIMD" : "scalar"}), ${bytes} bytes written`;
  console.log(result.sharesStorage(image) ? "no copy was needed" : `one copy: ${copy}`);

  const white = WHITE[image.dtype] ?? 1;
  if (options.resize !== undefined) result = step("resize", resized(result, options.resize));
  if (normalizes) result = step("normalise", normalized(result, white, options));
  if (writesPng) {
    const pixels = result
      .mul(WHITE.uint8 / white)
      .round_()
      .clamp_(0, WHITE.uint8)
      .to("uint8");
    writeFileSync(output, encodePng(pixels.movedim(-3, -1)));
  } else {
    save(output, result);
  }
  console.log(`wrote ${output}`);
}

runScript(() => {
  const [text, flag] = /** @type {const} */ ([{ type: "string" }, { type: "boolean" }]);
  const { values, positionals } = parseArgs({
    options: {
      colormap: text,
      mask: text,
      crop: text,
      resize: text,
      normalize: flag,
      mean: text,
      std: text,
      help: flag,
    },
    allowPositionals: true,
  });
  const [input, output] = positionals;
  const isWindow = /^[^,]*:[^,]*,[^,]*:[^,]*$/.test(values.crop ?? ":,:");
  if (values.help) console.log(USAGE);
  else if (!input || positionals.length > 2 || !isWindow) throw new Error(USAGE);
  else run(input, output ?? `${parse(input).name}-chw.npy`, values);
});
