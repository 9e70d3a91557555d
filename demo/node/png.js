// Between PNG files and tensors of [height, width, channels].
/** @import { Tensor } from "stridewise" */
import { PNG } from "pngjs";
import * as sw from "stridewise";
import { toImageData } from "stridewise/interop";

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
export function decodePng(file) {
  const is16Bit = file[24] === 16;
  const png = PNG.sync.read(tidyPng(file), { skipRescale: is16Bit });
  const rgba = sw.tensor(png.data, { shape: [png.height, png.width, 4] });
  if (png.color) return rgba.slice(png.alpha ? "..." : "..., :3");
  return rgba.slice(png.alpha ? "..., ::3" : "..., :1");
}

/** @param {Tensor} image of uint8 */
export function encodePng(image) {
  const { width, height, data } = toImageData(image);
  return PNG.sync.write(
    Object.assign(new PNG({ width, height }), { data: Buffer.from(data.buffer) }),
  );
}
