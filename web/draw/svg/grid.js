// A small tensor's values as cells. Rank 3 and up is a grid of grids.
/** @import { StorageState, TensorState } from "../index.js" */
/** @import { Block, Box } from "./nodes.js" */
/** @import { View } from "./scene.js" */
import { addressesOf } from "../../index.js";
import { countOf, indexAt, positionOf } from "../facts/addresses.js";
import { spanOf, touches } from "../facts/spans.js";
import { slotCount, textsAt } from "../facts/values.js";
import { signed } from "../facts/words.js";
import { writtenFlag } from "./marks.js";
import {
  centred,
  clickable,
  group,
  inset,
  NORMAL,
  rect,
  route,
  shape,
  text,
  widestOf,
  widthOf,
} from "./nodes.js";
import { colourOf } from "./palette.js";

const CELL = 25;
const CAPTION = 16;
const ARROW = 22;
const MOST_CELLS = 256;
const MOST_HEIGHT = 480;

/**
 * A tensor's values, with the width that they take and the place of each element that shows.
 * @typedef {Block & {width: number, boxOf: (index: readonly number[]) => Box | null}} Values
 */

/**
 * From the last dim outwards, dims go across and down in turn, and wrap if they must.
 * @param {readonly number[]} sizes
 * @param {number} cellWidth
 * @param {number} room
 */
function arrange(sizes, cellWidth, room) {
  let [width, height] = [cellWidth, CELL];
  const levels = sizes.toReversed().map((size, level) => {
    if (level === 2) {
      width = Math.max(width, widthOf(`[${sizes.slice(0, -2)}]`));
      height += CAPTION;
    }
    const gap = level < 2 ? 0 : 4 * level;
    const wraps = level > 0 || sizes.length === 1;
    const fitting = wraps ? Math.max(1, Math.floor((room + gap) / (width + gap))) : size;
    const columns = level % 2 === 1 ? 1 : Math.min(size, fitting);
    const pitch = { columns, x: width + gap, y: height + gap / 2 };
    width += (columns - 1) * pitch.x;
    height += (Math.ceil(size / columns) - 1) * pitch.y;
    return pitch;
  });
  return { levels: levels.reverse(), width, height };
}

/**
 * Arrows from the first cell to its neighbours, labelled with the strides that lead there.
 * @type {(first: Box, across: number | null, down: number | null, colour: string) => import("./nodes.js").Shape}
 */
function strideArrows({ x, y, width, height }, across, down, colour) {
  const line = { fill: "none", stroke: colour, "stroke-width": 1.3, "stroke-linecap": "round" };
  return group(
    { class: "stride-arrows", fill: colour, "font-weight": 700 },
    across !== null && [
      shape("path", {
        ...line,
        d: route`M${x + width / 2} ${y - 2}q${width / 2} -11 ${width} 0m-1.5 -5l1.5 5l-5.2 0.4`,
      }),
      text(x + width, y - 11, signed(across), { "text-anchor": "middle" }),
    ],
    down !== null && [
      shape("path", {
        ...line,
        d: route`M${x - 2} ${y + height / 2}q-11 ${height / 2} 0 ${height}m-5 -1.5l5 1.5l0.4 -5.2`,
      }),
      text(x - 10, y + height + 4, signed(down), { "text-anchor": "end" }),
    ],
  );
}

/**
 * @param {TensorState} tensor
 * @param {StorageState} storage
 * @param {number} room
 * @param {View} view
 * @returns {Values | null} null if the cells would not fit
 */
export function drawGrid(tensor, storage, room, { palette, focus, writtenTo }) {
  const { shape: sizes, strides, dtype, name } = tensor;
  if (countOf(sizes) > MOST_CELLS) return null;
  const slots = addressesOf(tensor);
  const texts = textsAt(storage, dtype, slots);
  const cellWidth = Math.max(CELL + 2, widestOf(texts, NORMAL) + 9);
  const [across, down] = [-1, -2].map((dim) =>
    (sizes.at(dim) ?? 0) > 1 ? (strides.at(dim) ?? 0) : null,
  );
  const left = down === null ? 0 : widthOf(signed(down)) + 11;
  const top = across === null ? 0 : ARROW;
  const { levels, width, height } = arrange(sizes, cellWidth, room - left);
  if (left + width > room || height > MOST_HEIGHT) return null;

  /** @param {readonly number[]} index */
  const boxOf = (index) => ({
    x: index.reduce((x, at, dim) => x + (at % levels[dim].columns) * levels[dim].x, left),
    y: index.reduce((y, at, dim) => y + Math.floor(at / levels[dim].columns) * levels[dim].y, top),
    width: cellWidth,
    height: CELL,
  });
  const colour = colourOf(palette, tensor.hue);
  const chosen = focus?.cell?.tensor === tensor ? positionOf(sizes, focus.cell.index) : -1;

  const cells = Array.from(slots, (slot, position) => {
    const index = indexAt(sizes, position);
    const box = inset(boxOf(index), 1);
    const span = spanOf(tensor, slot);
    const lit = touches(span, focus?.span);
    const outside = slot < 0 || slot >= slotCount(storage, dtype);
    const edge =
      position === chosen ? { stroke: palette.ink, "stroke-width": 2 } : { stroke: colour };
    const plain = outside
      ? { fill: palette.bad, "fill-opacity": 0.06, stroke: palette.bad, "stroke-dasharray": "3 2" }
      : { fill: colour, "fill-opacity": 0.15 };
    const states = ["cell", lit && "lit", outside && "outside", position === chosen && "chosen"];
    const cell = group(
      { class: states.filter(Boolean).join(" "), "data-index": index.join(), "data-slot": slot },
      rect(box, { rx: 4, ...(lit ? { fill: palette.lit, ...edge } : plain) }),
      writtenTo(tensor.storage).has(span) && writtenFlag(box, palette, lit),
      centred(
        box,
        outside ? "×" : texts[position],
        lit ? { fill: palette.onLit, "font-weight": 800 } : {},
      ),
    );
    const startsGrid = sizes.length > 2 && index.slice(-2).every((at) => at === 0);
    const captionY = box.y + sizes[sizes.length - 2] * CELL + 11;
    return [
      clickable(cell, () => ({ select: { tensor: name, index } })),
      startsGrid &&
        text(box.x, captionY, `[${index.slice(0, -2)}]`, { fill: palette.muted, "font-size": 11 }),
    ];
  });
  return {
    width: left + width,
    height: top + height,
    boxOf,
    shapes: [strideArrows(boxOf([]), across, down, colour), group({ "font-size": NORMAL }, cells)],
  };
}
