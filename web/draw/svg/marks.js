// Marks that cards and strips share.
/** @import { Box, Shape } from "./nodes.js" */
/** @import { Palette } from "./palette.js" */
import { centred, group, rect, route, shape } from "./nodes.js";
import { PALETTES } from "./palette.js";

/**
 * The corner of a cell that was written. On a lit cell it keeps the red of the light theme.
 * @type {(box: Box, palette: Palette, lit?: boolean) => Shape}
 */
export const writtenFlag = ({ x, y, width }, palette, lit) =>
  shape("path", {
    class: "written",
    d: route`M${x + width - 9} ${y}h9v9z`,
    fill: (lit ? PALETTES.light : palette).bad,
  });

/**
 * A red line that shows on any colour of an image.
 * @param {string} d
 */
export function writtenOutline(d) {
  return group(
    { class: "written", fill: "none", "stroke-linecap": "square", "pointer-events": "none" },
    shape("path", { d, stroke: "#ffffff", "stroke-width": 4 }),
    shape("path", { d, stroke: "#e0142a", "stroke-width": 2 }),
  );
}

/** @type {(palette: Palette) => import("./nodes.js").Attributes} */
export const pinStyle = ({ lit, onLit }) => ({
  class: "pin",
  fill: lit,
  stroke: onLit,
  "stroke-width": 1.5,
  "pointer-events": "none",
});

/**
 * A label on a tint of its colour, or on the full colour if it is lit.
 * @type {(box: Box, label: string, colour: string, palette: Palette, lit?: boolean) => Shape}
 */
export const chip = (box, label, colour, { surface }, lit) =>
  group(
    { class: lit ? "chip lit" : "chip" },
    rect(box, { rx: 3, fill: colour, "fill-opacity": lit ? 1 : 0.15 }),
    centred(box, label, { fill: lit ? surface : colour, "font-weight": 600 }),
  );
