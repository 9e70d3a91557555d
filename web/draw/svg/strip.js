// A storage's strip: its heading and version, above its slots or its band.
/** @import { StorageState, TensorState } from "../index.js" */
/** @import { Block, Box } from "./nodes.js" */
/** @import { View } from "./scene.js" */
import { itemSizes } from "../../index.js";
import { slotTypeOf } from "../facts/spans.js";
import { sizeOf } from "../facts/tensor-facts.js";
import { slotCount } from "../facts/values.js";
import { plural } from "../facts/words.js";
import { planBand } from "./band.js";
import { pressOnStrip } from "./keys.js";
import { centred, group, moved, NORMAL, rect, SANS, shape, text, widthOf } from "./nodes.js";
import { proseWidth } from "./prose.js";
import { planSlots } from "./slots.js";

const HEADING = 23;

/**
 * @typedef {object} StripBody
 * @property {number} width the least that it needs
 * @property {boolean} banded whether it has too many slots to show each
 * @property {(width: number) => Block & {jump: number, boxOf: (slot: number, span?: number) => Box}} fit
 *
 * @typedef {object} Strip
 * @property {number} width
 * @property {boolean} banded
 * @property {(width: number) => Block & {chosen: Box | null}} fit
 */

/**
 * @param {StorageState} storage
 * @param {View} view
 */
function headingOf(storage, { step, palette }) {
  const { number, version } = storage;
  const [name, size, counter] = [`storage ${number}`, sizeOf(storage), `version ${version}`];
  const badgeWidth = widthOf(counter) + 14;
  const hasMoved =
    step.writes.some((write) => write.storage === number) ||
    (step.refusal?.kind === "version" && step.refusal.storage === number);
  /** @param {number} width */
  const draw = (width) => {
    const badge = { x: width - badgeWidth, y: 0, width: badgeWidth, height: 19 };
    // The outline keeps a wire that passes behind the words from crossing them.
    const outline = {
      stroke: palette.surface,
      "stroke-width": 4,
      "stroke-linejoin": "round",
      "paint-order": "stroke",
    };
    const words = [
      shape("tspan", { "font-weight": 700 }, name),
      " ",
      shape("tspan", { fill: palette.muted, dx: 3 }, size),
    ];
    return group(
      { class: "storage-heading" },
      text(0, 14, words, { "font-family": SANS, "font-size": NORMAL, ...outline }),
      group(
        { class: hasMoved ? "version moved" : "version" },
        rect(badge, { rx: 9.5, fill: hasMoved ? palette.bad : palette.sunken }),
        centred(badge, counter, { fill: hasMoved && palette.surface, "font-weight": 700 }),
      ),
    );
  };
  return { width: proseWidth(`${name} ${size}`, NORMAL) + 14 + badgeWidth, draw };
}

/**
 * @param {StorageState} storage
 * @param {TensorState[]} tensors
 * @param {number} most the widest that it may be
 * @param {View} view
 * @returns {Strip}
 */
export function planStrip(storage, tensors, most, view) {
  const body = planSlots(storage, tensors, most, view) ?? planBand(storage, tensors, view);
  const heading = headingOf(storage, view);
  const { dtype, unit } = slotTypeOf(tensors);
  const count = slotCount(storage, dtype);
  const size = itemSizes[dtype];
  const span = view.focus?.span;
  const isChosen =
    span?.storage === storage.number && span.start >= 0 && span.end <= storage.nbytes;
  const chosen = isChosen ? Math.floor(span.start / size) : null;
  /** @param {number} slot */
  const choose = (slot) => ({ select: { storage: storage.number, byte: slot * size } });

  /** @type {Strip["fit"]} */
  const fit = (width) => {
    const { height, shapes, jump, boxOf } = body.fit(width);
    const frame = { x: -5, y: -3, width: width + 10, height: HEADING + height + 6 };
    const box = isChosen && boxOf(span.start / size, (span.end - span.start) / size);
    return {
      height: HEADING + height,
      chosen: box ? { ...box, y: box.y + HEADING } : null,
      shapes: {
        ...group(
          { class: "strip", "data-storage": storage.number },
          rect(frame, { class: "frame", rx: 8, fill: "none" }),
          heading.draw(width),
          moved(0, HEADING, shapes),
        ),
        press: (key) => pressOnStrip(key, chosen, count, jump, choose),
        live: {
          role: "group",
          "aria-label": `Storage ${storage.number}: ${plural(count, unit)}, version ${storage.version}. Arrow keys choose a ${unit}.`,
        },
      },
    };
  };
  return { width: Math.max(body.width, heading.width), banded: body.banded, fit };
}
