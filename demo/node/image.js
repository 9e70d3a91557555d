// Crops and mirrors a PNG or .npy image, and saves it as channels-first float32. Every step but
// the last is a view, so the pixels are copied once.
/** @import { Tensor } from "stridewise" */
import { readFileSync } from "node:fs";
import { parse } from "node:path";
import { parseArgs } from "node:util";
import { PNG } from "pngjs";
import * as sw from "stridewise";
import { readNpy } from "stridewise/io";
import { save } from "stridewise/node";

const USAGE = `usage: node demo/node/image.js IMAGE [OUT.npy] [--crop ROWS,COLUMNS]
  IMAGE    a PNG, or a .npy of [height, width] or [..., height, width, channels]
  OUT.npy  by default, the image's name with -chw.npy, in the current folder
  --crop   as in "10:200, 50:-50"; by default an eighth goes from each side`;

/**
 * The file as pngjs needs it. It refuses the bytes that some programs leave after the last chunk,
 * and it blackens the pixels of a colour that a file without a palette names as transparent.
 * @param {Buffer} file
 */
function tidyPng(file) {
  const hasPalette = file[25] === 3;
  const parts = [file.subarray(0, 8)];
  for (let at = 8; at + 12 <= file.length; ) {
    const type = file.toString("latin1", at + 4, at + 8);
    const end = at + 12 + file.readUInt32BE(at);
    if (type !== "tRNS" || hasPalette) parts.push(file.subarray(at, end));
    if (type === "IEND") return Buffer.concat(parts);
    at = end;
  }
  throw new Error("the PNG is cut short");
}

/**
 * pngjs always gives RGBA, so a view picks out the channels that the file has.
 * @param {Buffer} file
 */
function decodePng(file) {
  const is16Bit = file[24] === 16;
  const png = PNG.sync.read(tidyPng(file), { skipRescale: is16Bit });
  const rgba = sw.tensor(png.data, { shape: [png.height, png.width, 4] });
  if (png.color) return rgba.slice(png.alpha ? "..." : "..., :3");
  return rgba.slice(png.alpha ? "..., ::3" : "..., :1");
}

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

/**
 * @param {string} input
 * @param {string} output
 * @param {string} [crop]
 */
function run(input, output, crop) {
  const image = step("read", readImage(input));
  const window = crop ?? image.shape.slice(-3, -1).map(middleOf).join(", ");
  const cropped = step("crop", image.slice(`..., ${window}, :`));
  const mirrored = step("mirror", cropped.flip(-2));
  const planes = step("channels first", mirrored.movedim(-1, -3));
  const result = step("float32", planes.to("float32", { contiguous: true }));

  const { kernel, simd, bytes } = planes.copyPlan(result);
  const copy = `kernel "${kernel}" (${simd ? "SIMD" : "scalar"}), ${bytes} bytes written`;
  console.log(result.sharesStorage(image) ? "no copy was needed" : `one copy: ${copy}`);
  save(output, result);
  console.log(`wrote ${output}`);
}

try {
  const { values, positionals } = parseArgs({
    options: { crop: { type: "string" }, help: { type: "boolean" } },
    allowPositionals: true,
  });
  const [input, output] = positionals;
  const isWindow = /^[^,]*:[^,]*,[^,]*:[^,]*$/.test(values.crop ?? ":,:");
  if (values.help) console.log(USAGE);
  else if (!input || positionals.length > 2 || !isWindow) throw new Error(USAGE);
  else run(input, output ?? `${parse(input).name}-chw.npy`, values.crop);
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
