// A layout without its values: a row for each axis, in memory order. A row shows one block for each
// index of its axis, and the next row magnifies one of those blocks.
/** @import { Axis } from "../facts/addresses.js" */
/** @import { Diagram } from "../facts/explanations.js" */
/** @import { Action, Block, Box, Child } from "./nodes.js" */
/** @import { Palette } from "./palette.js" */
import { axesInMemoryOrder, clamp, range } from "../facts/addresses.js";
import { remarkOn } from "../facts/tensor-facts.js";
import { clipped } from "../facts/words.js";
import { chip } from "./marks.js";
import {
  centred,
  clickable,
  group,
  inset,
  rect,
  route,
  SANS,
  shape,
  text,
  widestOf,
  widthOf,
} from "./nodes.js";
import { colourOf } from "./palette.js";

const HEADER = 15;
const BAR = 17;
const FUNNEL = 11;
/** The funnel below a row is this much taller if the row has a remark beside it. */
const REMARK = 7;
const COLUMN_GAP = 10;
const LONGEST_AXIS_NAME = 8;
const ELLIPSIS = 22;
/** A longer row shows fewer, since more numbers would say no more. */
const MOST_BLOCKS = 12;
const ELIDED_BLOCKS = 7;

/**
 * The blocks of a row that fit, as places counted from the lowest address. A pair stands for those
 * that are left out. The first, the last and the open one are always there.
 * @param {number} size
 * @param {number} room how many fit
 * @param {number} open
 * @returns {(number | [from: number, to: number])[]}
 */
function shownPlaces(size, room, open) {
  if (size <= room) return range(size);
  const run = Math.max(1, room - (open < room - 2 ? 2 : 3));
  const start = open < run ? 0 : Math.min(size - 1 - run, open - Math.floor(run / 2));
  const places = [...new Set([0, ...range(run).map((at) => start + at), size - 1])];
  return places.flatMap((place, at) =>
    at > 0 && place - places[at - 1] > 1 ? [[places[at - 1] + 1, place - 1], place] : [place],
  );
}

/**
 * An axis of stride 0 is a pile of sheets: each index gives the same block.
 * @type {(axis: Axis, bar: Box, colour: string, palette: Palette) => {shapes: Child, opened: Box}}
 */
function repeatedRow({ size }, bar, colour, palette) {
  const front = { ...bar, y: bar.y + 2, width: bar.width - 6, height: bar.height - 2 };
  const sheets = [2, 1, 0].map((depth) =>
    rect(
      { ...front, x: front.x + 3 * depth, y: front.y - 2 * depth },
      { rx: 3, fill: palette.surface, stroke: colour, "stroke-opacity": 0.6 },
    ),
  );
  const label = [`0 to ${size - 1}: the same slots`, `×${size}`, ""].find(
    (words) => widthOf(words) < front.width,
  );
  return { shapes: [sheets, chip(front, label ?? "", colour, palette)], opened: front };
}

/**
 * @param {Axis} axis
 * @param {Box} bar
 * @param {string} colour
 * @param {Palette} palette
 * @param {{chosen?: number, choose?: (at: number) => Action}} choice
 * @returns {{shapes: Child, opened: Box}}
 */
function steppingRow({ size, stride, block, gap }, bar, colour, palette, { chosen, choose }) {
  /** @param {number} place */
  const flipped = (place) => (stride < 0 ? size - 1 - place : place);
  // Gaps and overlaps are not to scale, so that the smallest shows and the largest leaves a label.
  const filled = gap > 0 ? clamp(block / (block + gap), 0.4, 0.8) : 1;
  const labelWidth = widthOf(String(size - 1)) + 7;
  const open = chosen === undefined ? 0 : flipped(chosen);
  const overhang = gap < 0 ? 0.35 : 0;
  const room = Math.floor(
    (bar.width * filled) / (Math.max(labelWidth, 18) / (1 - overhang)) - overhang,
  );
  const places = shownPlaces(size, Math.min(room, size > MOST_BLOCKS ? ELIDED_BLOCKS : size), open);
  const blocks = places.filter((place) => typeof place === "number").length;
  const breaks = places.length - blocks;
  const pitch = (bar.width - ELLIPSIS * breaks) / (blocks + overhang * (breaks + 1));

  let x = bar.x;
  let opened = bar;
  const shapes = places.map((place, at) => {
    if (typeof place !== "number") {
      const box = { ...bar, x: x + pitch * overhang, width: ELLIPSIS };
      x = box.x + ELLIPSIS;
      const dots = group({}, rect(box, { "fill-opacity": 0 }), centred(box, "…", { fill: colour }));
      const middle = flipped(Math.floor((place[0] + place[1]) / 2));
      return choose ? clickable(dots, () => choose(middle)) : dots;
    }
    const box = inset({ ...bar, x, width: pitch * (filled + overhang) }, 1, 0);
    const hole = {
      ...inset(box, 0, 1),
      x: x + pitch * filled + 1,
      width: pitch * (1 - filled) - 2,
    };
    x += pitch;
    if (gap < 0) box.y += at % 2 === 0 ? -2 : 2;
    if (place === open) opened = box;
    const label = widthOf(String(flipped(place))) < box.width ? String(flipped(place)) : "";
    const drawn = group(
      {},
      chip(box, label, colour, palette, flipped(place) === chosen),
      gap < 0 && rect(box, { rx: 3, fill: "none", stroke: colour, "stroke-opacity": 0.6 }),
      gap > 0 &&
        rect(hole, { rx: 3, fill: "none", stroke: palette.edge, "stroke-dasharray": "2 2" }),
    );
    return choose ? clickable(drawn, () => choose(flipped(place))) : drawn;
  });
  return { shapes, opened };
}

/**
 * @param {Diagram} diagram
 * @param {number} width
 * @param {Palette} palette
 * @param {{index?: readonly number[], choose?: (index: number[]) => Action}} choice
 * @returns {Block | null} null if there is no axis to show
 */
export function drawDiagram({ layout, names, faults }, width, palette, { index, choose } = {}) {
  const axes = axesInMemoryOrder(layout);
  if (axes.length === 0) return null;
  const columns = [
    ["axis", ...axes.map(({ dim }) => clipped(names?.[dim] ?? String(dim), LONGEST_AXIS_NAME))],
    ["size", ...axes.map(({ size }) => String(size))],
    ["stride", ...axes.map(({ stride }) => String(stride))],
  ];
  let right = -COLUMN_GAP;
  const ends = columns.map((cells) => (right += widestOf(cells) + COLUMN_GAP));
  const left = right + COLUMN_GAP;
  const muted = { fill: palette.muted, "font-family": SANS };
  /** @type {Child[]} */
  const shapes = [
    columns.map(([title], at) => text(ends[at], 9, title, { ...muted, "text-anchor": "end" })),
    text(left + 1, 9, "in memory order →", muted),
  ];

  let y = HEADER;
  for (const [level, axis] of axes.entries()) {
    const { dim } = axis;
    const colour = colourOf(palette, dim);
    const bar = { x: left, y, width: Math.max(60, width - left), height: BAR };
    const base = index ?? layout.shape.map(() => 0);
    const choice = {
      chosen: index?.[dim],
      choose: choose && ((/** @type {number} */ at) => choose(base.with(dim, at))),
    };
    const row = (axis.stride === 0 ? repeatedRow : steppingRow)(axis, bar, colour, palette, choice);
    const fault = faults?.get(dim);
    const remark = fault || remarkOn(axis);
    const isLast = level === axes.length - 1;
    const below = y + BAR + (remark ? FUNNEL + REMARK : isLast ? 0 : FUNNEL);
    const { x: from, width: span } = row.opened;
    const funnel = route`M${from} ${y + BAR}h${span}L${bar.x + bar.width - 1} ${below}H${bar.x + 1}z`;
    const blamed = inset({ ...bar, x: 0, width: left + bar.width }, -3, -2.5);
    shapes.push(
      group(
        { class: "axis", "data-dim": dim },
        !isLast &&
          shape("path", {
            d: funnel,
            fill: colour,
            "fill-opacity": 0.16,
            stroke: colour,
            "stroke-opacity": 0.45,
            "stroke-width": 0.7,
            "stroke-linejoin": "round",
          }),
        fault !== undefined &&
          rect(blamed, { class: "clashing", rx: 5, fill: "none", stroke: palette.bad }),
        columns.map((cells, at) =>
          text(ends[at], y + 12.5, cells[level + 1], {
            "text-anchor": "end",
            fill: at === 0 ? colour : undefined,
            "font-weight": at === 0 ? 800 : 500,
          }),
        ),
        row.shapes,
        remark &&
          text(0, y + BAR + 12.5, remark, { ...muted, fill: fault ? palette.bad : palette.warn }),
      ),
    );
    y = below;
  }
  return { height: y, shapes: group({ class: "diagram" }, shapes) };
}
