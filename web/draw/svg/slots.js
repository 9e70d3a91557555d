// A small storage, slot by slot. Beneath the slots, a lane for each tensor gives the index of the
// element that lives in each.
/** @import { StorageState, TensorState } from "../index.js" */
/** @import { Child } from "./nodes.js" */
/** @import { View } from "./scene.js" */
/** @import { StripBody } from "./strip.js" */
import { addressesOf, itemSizes } from "../../index.js";
import { countOf, indexAt, range } from "../facts/addresses.js";
import { mainCopyOf } from "../facts/explanations.js";
import { slotTypeOf, spanOf, touches } from "../facts/spans.js";
import { LINE_BYTES, VECTOR_BYTES } from "../facts/traffic.js";
import { slotCount, textsAt } from "../facts/values.js";
import { clipped } from "../facts/words.js";
import { chip, writtenFlag } from "./marks.js";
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

const RULER = 14;
const SLOT = 26;
const LANE = 19;
const ROW_GAP = 7;
const MOST_SLOTS = 160;
const MOST_CHIPS = 4096;
/** A strip of several rows that would be taller than this becomes a band. */
const MOST_HEIGHT = 380;
const ROOMY_SLOT = 56;
export const LONGEST_LANE_NAME = 12;

/**
 * @typedef {object} Lane
 * @property {string} label
 * @property {string} colour
 * @property {number} span how many of the strip's slots one chip covers
 * @property {Map<number, string>} chips by their place, counted in spans
 * @property {string} kind
 */

/**
 * For each slot, the label of its one visit, or the count of its several.
 * @param {ArrayLike<number>} slots
 * @param {(position: number, visits: number) => string} label
 */
function chipsOf(slots, label) {
  /** @type {Map<number, {position: number, visits: number}>} */
  const seen = new Map();
  for (let position = 0; position < slots.length; position++) {
    const known = seen.get(slots[position]) ?? { position, visits: 0 };
    seen.set(slots[position], known);
    known.visits++;
  }
  return new Map([...seen].map(([slot, { position, visits }]) => [slot, label(position, visits)]));
}

/**
 * A lane for each tensor, then the read order of a copy from this storage.
 * @param {StorageState} storage
 * @param {TensorState[]} tensors
 * @param {number} slotBytes
 * @param {View} view
 */
function lanesOf(storage, tensors, slotBytes, { step, palette }) {
  /** @type {Lane[]} */
  const lanes = tensors.map((tensor) => ({
    kind: "lane",
    label: clipped(tensor.name, LONGEST_LANE_NAME),
    colour: colourOf(palette, tensor.hue),
    span: itemSizes[tensor.dtype] / slotBytes,
    chips: chipsOf(addressesOf(tensor), (position, visits) =>
      visits > 1 ? `×${visits}` : indexAt(tensor.shape, position).join() || "()",
    ),
  }));
  const copy = mainCopyOf(step);
  const span = copy ? itemSizes[copy.source.dtype] / slotBytes : 0;
  if (copy?.source.storage !== storage.number || span < 1) return { lanes, showsLines: false };
  const chips = chipsOf(
    copy.order.source,
    (position, visits) => `${position + 1}${visits > 1 ? "…" : ""}`,
  );
  lanes.push({ kind: "lane reads", label: "read", colour: palette.ink, span, chips });
  return { lanes, showsLines: copy.plan !== null };
}

/**
 * Where the slots of a strip go.
 * @typedef {{count: number, perRow: number, slotBytes: number, boxOf: (slot: number, span?: number) => import("./nodes.js").Box}} Rows
 */

/**
 * Brackets around the slots that share a cache line, with a tick between vectors.
 * @type {(rows: Rows, top: number, view: View) => Child}
 */
function cacheLines({ count, perRow, slotBytes, boxOf }, top, { palette }) {
  const perLine = LINE_BYTES / slotBytes;
  const starts = range(count).filter((slot) => slot % perLine === 0 || slot % perRow === 0);
  const lines = starts.map((start, at) => {
    const end = starts[at + 1] ?? count;
    const box = inset({ ...boxOf(start, end - start), height: LANE - 3 }, 1, 0);
    box.y += top;
    const ticks = range(end - start)
      .filter((step) => step > 0 && ((start + step) * slotBytes) % VECTOR_BYTES === 0)
      .map((step) => route`M${boxOf(start + step).x} ${box.y}v${box.height}`);
    const label = `line ${Math.floor(start / perLine)}`;
    const room = Math.min(box.width, boxOf(0, VECTOR_BYTES / slotBytes).width) - 6;
    return [
      rect(box, { rx: 3, fill: palette.warn, "fill-opacity": 0.1, stroke: palette.warn }),
      shape("path", { d: ticks.join(""), stroke: palette.warn, "stroke-dasharray": "2 2" }),
      widthOf(label) < room && text(box.x + 4, box.y + 12, label, { fill: palette.warn }),
    ];
  });
  return group({ class: "cache-lines" }, lines);
}

/**
 * @type {(lane: Lane, rows: Rows, top: number, storage: number, view: View) => Child}
 */
function drawLane({ kind, colour, span, chips }, rows, top, storage, { palette, focus }) {
  const { count, slotBytes, boxOf } = rows;
  const dots = range(count)
    .filter((slot) => !chips.has(Math.floor(slot / span)))
    .map((slot) => boxOf(slot))
    .map(({ x, y, width }) => route`M${x + width / 2} ${y + top + 8}h0`);
  const inside = [...chips].filter(([place]) => place >= 0 && (place + 1) * span <= count);
  return group(
    { class: kind },
    dots.length > 0 &&
      shape("path", {
        d: dots.join(""),
        stroke: colour,
        "stroke-opacity": 0.4,
        "stroke-width": 3,
        "stroke-linecap": "round",
      }),
    inside.map(([place, label]) => {
      const box = inset({ ...boxOf(place * span, span), height: LANE - 3 }, 1, 0);
      box.y += top;
      const start = place * span * slotBytes;
      const lit = touches({ storage, start, end: start + span * slotBytes }, focus?.span);
      return clickable(chip(box, label, colour, palette, lit), () => ({
        select: { storage, byte: start },
      }));
    }),
  );
}

/**
 * @param {StorageState} storage
 * @param {TensorState[]} tensors
 * @param {number} most the widest that the strip may be
 * @param {View} view
 * @returns {StripBody | null} null if there are too many slots to draw each
 */
export function planSlots(storage, tensors, most, view) {
  const { palette, focus } = view;
  const { dtype, unit } = slotTypeOf(tensors);
  const count = slotCount(storage, dtype);
  if (count > MOST_SLOTS || tensors.some(({ shape: sizes }) => countOf(sizes) > MOST_CHIPS))
    return null;
  const slotBytes = itemSizes[dtype];
  const { lanes, showsLines } = lanesOf(storage, tensors, slotBytes, view);
  const texts = textsAt(storage, dtype, range(count)).map((value) =>
    unit === "byte" && value ? Number(value).toString(16).padStart(2, "0") : value,
  );
  const names = [...lanes.map(({ label }) => label), ...(showsLines ? ["cache"] : [])];
  const labels = widestOf([unit, ...names], NORMAL) + 8;
  const tight = Math.max(
    widestOf([...texts, "00"], NORMAL) + 6,
    widthOf(String(count - 1)) + 4,
    ...lanes.map(({ chips, span }) => (widestOf([...chips.values()]) + 5) / span),
  );
  const together = Math.max(...lanes.map(({ span }) => span));
  const rowHeight = RULER + SLOT + 4 + names.length * LANE + ROW_GAP;
  /** @param {number} width */
  const perRowAt = (width) => {
    const fitting = Math.floor((width - labels) / tight / together + 1e-9) * together;
    return Math.ceil(count / Math.ceil(count / fitting) / together) * together || together;
  };
  const fewestRows = Math.ceil(count / perRowAt(most));
  if (labels + together * tight > most || (fewestRows > 1 && fewestRows * rowHeight > MOST_HEIGHT))
    return null;

  /** @type {StripBody["fit"]} */
  const fit = (width) => {
    const perRow = perRowAt(width);
    const slotWidth = Math.min((width - labels) / perRow, Math.max(tight, ROOMY_SLOT));
    const boxOf = (/** @type {number} */ slot, span = 1) => ({
      x: labels + (slot % perRow) * slotWidth,
      y: Math.floor(slot / perRow) * rowHeight + RULER,
      width: span * slotWidth,
      height: SLOT,
    });
    const rows = { count, perRow, slotBytes, boxOf };
    /** @param {number} at */
    const laneTop = (at) => SLOT + 4 + at * LANE;
    const tops = range(Math.max(1, Math.ceil(count / perRow))).map(
      (row) => row * rowHeight + RULER,
    );
    const margins = tops.map((top) => [
      text(0, top - 4, unit, { fill: palette.muted }),
      names.map((name, at) =>
        text(0, top + laneTop(at) + 12, name, {
          fill: lanes[at]?.colour ?? palette.warn,
          "font-size": NORMAL,
          "font-weight": 700,
        }),
      ),
    ]);
    const slots = texts.map((value, slot) => {
      const span = spanOf({ storage: storage.number, dtype }, slot);
      const lit = touches(span, focus?.span);
      const box = inset(boxOf(slot), lit ? 1 : 0, 0);
      const look = lit
        ? { fill: palette.lit, stroke: palette.ink, "stroke-width": 2 }
        : { fill: palette.sunken, stroke: palette.edge };
      const drawn = group(
        { class: lit ? "slot lit" : "slot", "data-slot": slot },
        text(box.x + box.width / 2, box.y - 4, String(slot), {
          fill: palette.muted,
          "text-anchor": "middle",
        }),
        rect(box, look),
        view.writtenTo(storage.number).has(span) && writtenFlag(box, palette, lit),
        centred(box, value, {
          fill: lit && palette.onLit,
          "font-size": NORMAL,
          "font-weight": 600,
        }),
      );
      return clickable(drawn, () => ({ select: { storage: storage.number, byte: span.start } }));
    });
    return {
      height: tops.length * rowHeight - ROW_GAP,
      jump: perRow,
      boxOf,
      shapes: [
        margins,
        slots,
        lanes.map((lane, at) => drawLane(lane, rows, laneTop(at), storage.number, view)),
        showsLines && cacheLines(rows, laneTop(lanes.length), view),
      ],
    };
  };
  return { width: labels + perRowAt(most) * tight, banded: false, fit };
}
