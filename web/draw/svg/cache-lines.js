// Why strides cost time: the cache lines that the start of a copy touches, in a plain loop's order
// beside the kernel's. A box is one line, and the bytes that have been used of it are filled.
/** @import { Copy } from "../index.js" */
/** @import { Accesses, Traffic } from "../facts/traffic.js" */
/** @import { Block } from "./nodes.js" */
/** @import { View } from "./scene.js" */
import { clamp, countOf, joinStretches, range } from "../facts/addresses.js";
import {
  cornersOf,
  differ,
  LINE_BYTES,
  linesOf,
  openingOf,
  trafficOf,
  VECTOR_BYTES,
} from "../facts/traffic.js";
import { code, plural, say } from "../facts/words.js";
import { chip } from "./marks.js";
import { button, group, image, moved, NORMAL, rect, route, shape, stacked } from "./nodes.js";
import { heatRaster } from "./palette.js";
import { paragraph } from "./prose.js";

const GAP = 20;
const LEAST_SIDE = 250;
const CORNER = { cell: 8, height: 32 };
const PLAY = { width: 54, height: 24 };

/**
 * @param {Accesses} accesses
 * @param {number} done how many of them have happened
 * @param {{columns: number, width: number, height: number}} grid the size of one line's cell
 * @param {string} colour
 * @param {View} view
 * @returns {Block}
 */
function lineMap(accesses, done, { columns, width, height }, colour, { palette }) {
  const lines = linesOf(accesses);
  const touched = new Set(linesOf(accesses, done));
  const [long, tall] = [width - 4, height - 2];
  /** @param {number} line */
  const cornerOf = (line) => {
    const at = lines.indexOf(line);
    return [(at % columns) * width, Math.floor(at / columns) * height];
  };
  /** @type {(line: number, from: number, to: number) => string} */
  const bytesOf = (line, from, to) => {
    const [x, y] = cornerOf(line);
    const length = Math.max(1, ((to - from) / LINE_BYTES) * long);
    return route`M${x + (from / LINE_BYTES) * long} ${y}h${length}v${tall}h${-length}z`;
  };
  const starts = accesses.starts.slice(0, done).sort((a, b) => a - b);
  const used = [...touched].flatMap((line) => {
    const inLine = starts
      .map((start) => start - line * LINE_BYTES)
      .filter((at) => at >= 0 && at < LINE_BYTES);
    return joinStretches(inLine, accesses.size, 1, 1).map(({ from, to }) =>
      bytesOf(line, from, to),
    );
  });
  const ticks = lines
    .map(cornerOf)
    .flatMap(([x, y]) =>
      range(LINE_BYTES / VECTOR_BYTES - 1).map(
        (at) => route`M${x + ((at + 1) * long * VECTOR_BYTES) / LINE_BYTES} ${y}v${tall}`,
      ),
    );
  /** @param {Iterable<number>} some */
  const whole = (some) => [...some].map((line) => bytesOf(line, 0, LINE_BYTES)).join("");
  return {
    height: Math.ceil(lines.length / columns) * height,
    shapes: [
      shape("path", { d: whole(lines), fill: palette.sunken }),
      shape("path", { d: whole(touched), fill: colour, "fill-opacity": 0.22 }),
      shape("path", { d: used.join(""), fill: colour }),
      shape("path", { d: ticks.join(""), stroke: palette.surface, "stroke-width": 0.8 }),
    ],
  };
}

/**
 * The elements that have moved, at their places in the result, and coloured by their turn.
 * @param {number[]} turns row by row
 * @param {number} columns
 * @param {{done: number, of: number}} progress
 * @param {number} room
 * @param {View} view
 * @returns {Block}
 */
function cornerMap(turns, columns, { done, of }, room, { palette }) {
  const rows = turns.length / columns;
  const box = {
    x: 0,
    y: 0,
    width: Math.min(room - 4, columns * 2 * CORNER.cell),
    height: Math.min(CORNER.height, rows * CORNER.cell),
  };
  const soFar = turns.map((turn) => (turn < done ? turn : NaN));
  const raster = heatRaster(soFar, columns, { low: 0, high: of - 1 });
  return {
    height: box.height + 3,
    shapes: group({ class: "tile-order" }, rect(box, { fill: palette.sunken }), image(raster, box)),
  };
}

/**
 * @param {Traffic} traffic
 * @param {Block | null} corner
 * @param {number} done
 * @param {number} width
 * @param {number} mostLines of either order, so that both are drawn to one scale
 * @param {View} view
 * @returns {Block}
 */
function sideOf({ title, reads, writes }, corner, done, width, mostLines, view) {
  const { palette } = view;
  const columns = clamp(Math.ceil(Math.sqrt(mostLines * 0.7)), 4, 16);
  const grid = {
    columns,
    width: width / columns,
    height: clamp(80 / Math.ceil(mostLines / columns), 5, 14),
  };
  const [read, written] = [reads, writes].map((accesses) => linesOf(accesses, done).length);
  const heading = paragraph(say`${title}: ${plural(read + written, "line")}`, Infinity, palette, {
    "font-weight": 700,
    "font-size": NORMAL,
  });
  const counts = paragraph(
    [{ code: `${read} read`, hue: 0 }, " and ", { code: `${written} written`, hue: 1 }],
    Infinity,
    palette,
    { "font-size": 11 },
  );
  const maps = [reads, writes].map((accesses, at) =>
    lineMap(accesses, done, grid, palette.hues[at], view),
  );
  const block = stacked([stacked([heading, counts], -1), corner, ...maps], 2);
  return { ...block, shapes: group({ class: "traffic" }, block.shapes) };
}

/**
 * @param {Copy} copy
 * @param {number} width
 * @param {View} view
 * @returns {Block}
 */
export function drawCacheLines(copy, width, view) {
  const { palette, live, progress } = view;
  const opening = openingOf(copy);
  const done = Math.ceil(opening * progress);
  const orders = trafficOf(copy);
  const mostLines = Math.max(
    ...orders.map(({ reads, writes }) => linesOf(reads).length + linesOf(writes).length),
  );
  const beside = width >= 2 * LEAST_SIDE + GAP;
  const sideWidth = beside ? (width - GAP) / 2 : width;
  const corners = differ(orders) ? cornersOf(copy, orders) : null;
  const sides = orders.map((traffic, at) => {
    const corner =
      corners &&
      cornerMap(corners.turns[at], corners.columns, { done, of: opening }, sideWidth, view);
    return sideOf(traffic, corner, done, sideWidth, mostLines, view);
  });
  const both = beside
    ? {
        height: Math.max(...sides.map(({ height }) => height)),
        shapes: sides.map(({ shapes }, at) => moved(at * (sideWidth + GAP), 0, shapes)),
      }
    : stacked(sides, 6);

  const which = opening < countOf(copy.source.shape) ? `their first ${opening}` : `all ${opening}`;
  const order = corners
    ? ": the top strip is their corner of the result, from dark to light. "
    : copy.plan?.simd
      ? ", in the same order: here the kernel gains by its vectors alone. "
      : ", in the same order. ";
  const key = paragraph(
    say`Both move ${which} elements${order}A box is a cache line of ${code(LINE_BYTES)} bytes, cut into vectors of ${code(VECTOR_BYTES)}. Its solid part is used.`,
    width - (live ? PLAY.width + 10 : 0),
    palette,
    { fill: palette.muted, "font-size": 11 },
  );
  const box = { x: width - PLAY.width, y: 0, ...PLAY };
  const play = group(
    { class: "play" },
    chip(box, "Play", palette.ink, palette),
    rect(box, { class: "frame", rx: 3, fill: "none" }),
  );
  const footer = {
    height: Math.max(key.height, live ? PLAY.height : 0),
    shapes: [key.shapes, live && button(play, "Play both orders", { play: true })],
  };
  return stacked([both, footer], 4);
}
