// The colours of the picture. Text in any of them has a contrast of 4.5 or more on its ground.
/** @import { Scale } from "../facts/values.js" */
/** @import { Raster } from "./nodes.js" */
import { clamp } from "../facts/addresses.js";

const light = {
  paper: "#f6f5f1",
  surface: "#ffffff",
  sunken: "#efede7",
  line: "#dedbd2",
  edge: "#a9a599",
  ink: "#1b1e27",
  muted: "#5c606b",
  lit: "#ffdf6b",
  onLit: "#1b1e27",
  bad: "#bb1f2f",
  good: "#12703f",
  warn: "#855400",
  other: "#5a43c9",
  hues: ["#1f57d6", "#b04406", "#04725f", "#8a2fc7", "#b81d6c", "#556c00", "#056a8c", "#7d5433"],
};

/** @typedef {typeof light} Palette */

/** @type {Palette} */
const dark = {
  paper: "#0f1218",
  surface: "#171b23",
  sunken: "#222834",
  line: "#2f3644",
  edge: "#5b667b",
  ink: "#e9ecf2",
  muted: "#a3acbc",
  lit: "#ffd75e",
  onLit: "#1b1e27",
  bad: "#ff8f96",
  good: "#62d597",
  warn: "#f0be5c",
  other: "#b3a6ff",
  hues: ["#7fabff", "#ffa468", "#4fd6b8", "#d29dff", "#ff92c6", "#b7d653", "#5ecdf0", "#dcb793"],
};

export const PALETTES = { light, dark };
export const HUES = light.hues.length;

/** @type {(palette: Palette, hue: number | null) => string} */
export const colourOf = ({ hues, muted }, hue) => (hue === null ? muted : hues[hue % HUES]);

/** From the lowest value to the highest, ever lighter, and far from the red that marks a write. */
export const RAMP = [
  [38, 28, 92],
  [48, 96, 160],
  [36, 158, 150],
  [140, 208, 96],
  [253, 231, 90],
];
/** Fewer shades make a smaller file. */
const SHADES = 64;

/**
 * Values as colours of the ramp. NaN stays clear.
 * @param {number[]} values row by row
 * @param {number} width
 * @param {Scale} scale
 * @returns {Raster}
 */
export function heatRaster(values, width, { low, high }) {
  const rgba = new Uint8ClampedArray(4 * values.length);
  for (let pixel = 0; pixel < values.length; pixel++) {
    if (Number.isNaN(values[pixel])) continue;
    // Halved, so that the range of float64 does not overflow.
    const share = clamp((values[pixel] / 2 - low / 2) / (high / 2 - low / 2 || 1), 0, 1);
    const along = (Math.round(share * SHADES) / SHADES) * (RAMP.length - 1);
    const stop = Math.min(RAMP.length - 2, Math.floor(along));
    for (let channel = 0; channel < 3; channel++) {
      const [from, to] = [RAMP[stop][channel], RAMP[stop + 1][channel]];
      rgba[4 * pixel + channel] = from + (to - from) * (along - stop);
    }
    rgba[4 * pixel + 3] = 255;
  }
  return { width, height: values.length / width, rgba };
}

/**
 * Red, green and blue values as a picture.
 * @param {number[]} values
 * @param {number} width
 * @param {Scale} scale the values of black and of white
 * @returns {Raster}
 */
export function colourRaster(values, width, { low, high }) {
  const pixels = values.length / 3;
  const rgba = new Uint8ClampedArray(4 * pixels).fill(255);
  for (let at = 0; at < values.length; at++) {
    rgba[at + Math.floor(at / 3)] = (255 * (values[at] - low)) / (high - low || 1);
  }
  return { width, height: pixels / width, rgba };
}
