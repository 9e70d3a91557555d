// A tree of shapes as SVG text, with its images inside it as PNG.
/** @import { Raster, Shape } from "./nodes.js" */
import { zlibSync } from "fflate";
import { crc32 } from "../../io/zip/crc32.js";
import { printable } from "../facts/words.js";
import { attributeTexts } from "./nodes.js";

const PNG_SIGNATURE = [137, 80, 78, 71, 13, 10, 26, 10];
/** Eight bits a channel, RGBA, deflate, the usual filters, no interlacing. */
const PNG_FORMAT = [8, 6, 0, 0, 0];

/** @param {number} value */
const bigEndian = (value) => [24, 16, 8, 0].map((shift) => (value >>> shift) & 255);

/** @type {(type: string, data: Uint8Array | number[]) => number[]} */
function chunk(type, data) {
  const body = Uint8Array.from([...new TextEncoder().encode(type), ...data]);
  return [...bigEndian(data.length), ...body, ...bigEndian(crc32(body, 0))];
}

/** @param {Raster} raster */
function pngAddress({ width, height, rgba }) {
  // Each row starts with its filter, which is 0 for none.
  const rows = new Uint8Array(rgba.length + height);
  for (let row = 0; row < height; row++) {
    rows.set(rgba.subarray(4 * width * row, 4 * width * (row + 1)), (4 * width + 1) * row + 1);
  }
  const bytes = [
    PNG_SIGNATURE,
    chunk("IHDR", [...bigEndian(width), ...bigEndian(height), ...PNG_FORMAT]),
    chunk("IDAT", zlibSync(rows)),
    chunk("IEND", []),
  ].flat();
  return `data:image/png;base64,${btoa(bytes.map((byte) => String.fromCharCode(byte)).join(""))}`;
}

/** @param {string} text */
const escaped = (text) => printable(text).replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);

/**
 * @param {Shape | string} node
 * @returns {string}
 */
export function serialize(node) {
  if (typeof node === "string") return escaped(node);
  const { tag, attributes, children, raster } = node;
  const pixels = raster && {
    preserveAspectRatio: "none",
    "image-rendering": "pixelated",
    href: pngAddress(raster),
  };
  const pairs = attributeTexts({ ...attributes, ...pixels });
  const opening = tag + pairs.map(([name, value]) => ` ${name}="${escaped(value)}"`).join("");
  if (children.length === 0) return `<${opening}/>`;
  return `<${opening}>${children.map(serialize).join("")}</${tag}>`;
}
