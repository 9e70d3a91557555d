// A few slots of a large storage, each above the index of the element that lives there. The index
// is written downwards, a row for each axis, so the axis that changes fastest stands out.
/** @import { TensorState } from "../index.js" */
/** @import { Block } from "./nodes.js" */
/** @import { View } from "./scene.js" */
import { itemSizes } from "../../index.js";
import { axesInMemoryOrder, finderOf, range, reachOf } from "../facts/addresses.js";
import { spanOf, touches } from "../facts/spans.js";
import { chip, writtenFlag } from "./marks.js";
import { centred, clickable, group, inset, rect, SANS, text, widestOf, widthOf } from "./nodes.js";
import { colourOf } from "./palette.js";

const LABELS = 38;
const ROW = 15;
const SLOT = 17;
const MOST_SLOTS = 24;

/**
 * The first slots of a tensor's reach, or those around the chosen one.
 * @param {TensorState} tensor
 * @param {number} count
 * @param {number | null} chosen
 */
export function zoomedSlots(tensor, count, chosen) {
  const { low, high } = reachOf(tensor);
  const inside = chosen !== null && chosen >= low && chosen <= high;
  const first = inside ? chosen - ((chosen - low) % count) : low;
  const length = Math.min(count, high - low + 1);
  return range(length).map((at) => Math.min(first, high + 1 - length) + at);
}

/**
 * @param {TensorState} tensor
 * @param {number} width
 * @param {View} view
 * @returns {Block}
 */
export function drawZoom(tensor, width, { palette, focus, writtenTo }) {
  const dims = axesInMemoryOrder(tensor)
    .map(({ dim }) => dim)
    .sort((a, b) => a - b);
  const span = focus?.span.storage === tensor.storage ? focus.span : undefined;
  const chosen = span ? Math.floor(span.start / itemSizes[tensor.dtype]) : null;
  const { low } = reachOf(tensor);
  const digits = Math.max(2, String(Math.max(low, chosen ?? 0) + MOST_SLOTS).length);
  const fitting = Math.floor((width - LABELS) / (widthOf("0") * digits + 7));
  const slots = zoomedSlots(tensor, Math.max(1, Math.min(MOST_SLOTS, fitting)), chosen);
  const pitch = Math.min((width - LABELS) / slots.length, widestOf(slots.map(String)) + 30);
  const find = finderOf(tensor);
  const indices = slots.map((slot) => find(slot).indices.at(0));
  const muted = { fill: palette.muted, "font-family": SANS };

  const ruler = slots.map((slot, at) => {
    const box = { x: LABELS + at * pitch, y: 0, width: pitch, height: SLOT };
    const bytes = spanOf(tensor, slot);
    const lit = touches(bytes, span);
    const index = indices[at];
    const cell = group(
      { class: lit ? "slot lit" : "slot", "data-slot": slot, "data-index": index?.join() },
      rect(box, {
        fill: lit ? palette.lit : index ? palette.sunken : palette.surface,
        stroke: palette.edge,
      }),
      writtenTo(tensor.storage).has(bytes) && writtenFlag(box, palette, lit),
      centred(box, String(slot), {
        fill: lit ? palette.onLit : index ? palette.ink : palette.muted,
      }),
    );
    const selection = index
      ? { tensor: tensor.name, index }
      : { storage: tensor.storage, byte: bytes.start };
    return clickable(cell, () => ({ select: selection }));
  });

  const rows = dims.map((dim, row) => {
    const y = SLOT + 2 + row * ROW;
    const repeats = tensor.strides[dim] === 0;
    const labels = indices.map((index) => index && (repeats ? "all" : String(index[dim])));
    const starts = range(slots.length).filter((at) => at === 0 || labels[at] !== labels[at - 1]);
    const runs = starts.map((start, at) => {
      const length = (starts[at + 1] ?? slots.length) - start;
      const box = inset(
        { x: LABELS + start * pitch, y, width: length * pitch, height: ROW },
        1,
        0.75,
      );
      const label = labels[start];
      return (
        label &&
        chip(box, widthOf(label) < box.width + 2 ? label : "…", colourOf(palette, dim), palette)
      );
    });
    return [text(0, y + 11, `axis ${dim}`, { ...muted, fill: colourOf(palette, dim) }), runs];
  });
  return {
    height: SLOT + 2 + dims.length * ROW,
    shapes: group({ class: "zoom" }, text(0, 12.5, "slot", muted), ruler, rows),
  };
}
