// A tensor's card: its name and layout, then its values, the diagram of its axes, or both.
/** @import { StorageState, TensorState } from "../index.js" */
/** @import { Values } from "./grid.js" */
/** @import { Block, Box, Shape } from "./nodes.js" */
/** @import { View } from "./scene.js" */
import { countOf } from "../facts/addresses.js";
import { contiguityOf, factsOf } from "../facts/tensor-facts.js";
import { clipped, tuple } from "../facts/words.js";
import { drawDiagram } from "./diagram.js";
import { drawGrid } from "./grid.js";
import { pressOnCard } from "./keys.js";
import {
  columnsIn,
  group,
  moved,
  NORMAL,
  rect,
  SANS,
  shape,
  stacked,
  text,
  widestOf,
  widthOf,
} from "./nodes.js";
import { colourOf } from "./palette.js";
import { drawPlanes } from "./planes.js";
import { proseWidth } from "./prose.js";
import { drawZoom } from "./zoom.js";

const PADDING = 9;
const GAP = 8;
const SIDE_GAP = 16;
const TITLE_SIZE = 14;
const TITLE_HEIGHT = 22;
const LINE = 15;
const LABELS = 52;
const DIAGRAM_WIDTH = 300;
const LONGEST_TITLE = 32;
const LONGEST_LABEL = 100;

/**
 * The name by which a card is found and read aloud.
 * @param {string} name
 */
export const labelOf = (name) => clipped(name, LONGEST_LABEL);

/**
 * A card knows the width that it needs before it is given one.
 * @typedef {object} Card
 * @property {TensorState} tensor
 * @property {number} width
 * @property {(width: number) => FittedCard} fit
 *
 * @typedef {object} FittedCard
 * @property {number} height the least that it needs
 * @property {(index: readonly number[]) => Box | null} boxOf
 * @property {(height: number) => Shape} draw
 */

/**
 * The name, the dtype and the facts.
 * @param {TensorState} tensor
 * @param {number} room
 * @param {View} view
 */
function headOf(tensor, room, { palette }) {
  const colour = colourOf(palette, tensor.hue);
  const dtypeWidth = widthOf(tensor.dtype) + 20;
  const title =
    clipped(tensor.name, Math.min(LONGEST_TITLE, columnsIn(room - dtypeWidth, TITLE_SIZE))) || '""';
  const titleWidth = widthOf(title, TITLE_SIZE);
  const facts = factsOf(tensor).map(([label, value]) => [
    label,
    clipped(value, columnsIn(room - LABELS, NORMAL)),
  ]);
  const state = contiguityOf(tensor);
  const stateWidth = proseWidth(state, 11) + 18;
  const valuesWidth = widestOf(
    facts.map(([, value]) => value),
    NORMAL,
  );
  const offsetWidth = widthOf(String(tensor.offset), NORMAL);
  const width = Math.max(
    titleWidth + dtypeWidth,
    LABELS + valuesWidth,
    LABELS + offsetWidth + GAP + stateWidth,
  );
  const muted = { fill: palette.muted, "font-family": SANS };
  /** @param {number} at */
  const baseline = (at) => TITLE_HEIGHT + 13 + at * LINE;
  const stateY = baseline(facts.findIndex(([label]) => label === "offset"));
  const solid = state === "contiguous";

  /** @type {(inner: number) => Block} */
  const draw = (inner) => ({
    height: TITLE_HEIGHT + 1 + facts.length * LINE,
    shapes: [
      rect(
        { x: 0, y: -1, width: titleWidth + 12, height: TITLE_HEIGHT - 1 },
        { rx: 6, fill: colour },
      ),
      text(6, 14.5, title, {
        class: "title",
        fill: palette.surface,
        "font-size": TITLE_SIZE,
        "font-weight": 700,
      }),
      text(inner, 13, tensor.dtype, { fill: palette.muted, "text-anchor": "end" }),
      facts.map(([label, value], at) =>
        text(0, baseline(at), [
          shape("tspan", muted, label),
          " ",
          shape(
            "tspan",
            { class: "fact", x: LABELS, "font-size": NORMAL, "font-weight": 600 },
            value,
          ),
        ]),
      ),
      moved(
        inner - stateWidth,
        stateY,
        shape("path", {
          d: "M0 -4h13",
          stroke: colour,
          "stroke-width": 5,
          "stroke-dasharray": !solid && "3 2",
        }),
        text(18, 0, state, muted),
      ),
    ],
  });
  return { width, draw };
}

/**
 * @type {(tensor: TensorState, storage: StorageState, room: number, view: View) => Values | null}
 */
function valuesOf(tensor, storage, room, view) {
  if (countOf(tensor.shape) === 0) {
    const note = text(0, 11, "no elements", { fill: view.palette.muted });
    return { width: 80, height: LINE, shapes: note, boxOf: () => null };
  }
  if (view.detail === "layout" || (!storage.bytes && tensor.role !== "refused")) return null;
  const grid = drawGrid(tensor, storage, room, view);
  return grid ?? (tensor.role === "refused" ? null : drawPlanes(tensor, storage, room, view));
}

/**
 * The nested axes, above the zoom on the slots if the strip cannot show them one by one.
 * @type {(tensor: TensorState, width: number, zoomed: boolean, view: View) => Block}
 */
function layoutOf(tensor, width, zoomed, view) {
  const index = view.focus?.cell?.tensor === tensor ? view.focus.cell.index : undefined;
  const diagram = drawDiagram({ layout: tensor }, width, view.palette, {
    index,
    choose: (chosen) => ({ select: { tensor: tensor.name, index: chosen } }),
  });
  return stacked([diagram, diagram && zoomed && drawZoom(tensor, width, view)], GAP);
}

/**
 * @param {TensorState} tensor
 * @param {StorageState} storage
 * @param {boolean} zoomed whether the storage has too many slots to draw each
 * @param {number} most the widest that the card may be
 * @param {View} view
 * @returns {Card}
 */
export function planCard(tensor, storage, zoomed, most, view) {
  const room = most - 2 * PADDING;
  const head = headOf(tensor, room, view);
  const wantsLayout =
    view.detail !== "values" && (zoomed || view.detail === "layout" || !storage.bytes);
  const hasLayout = wantsLayout && countOf(tensor.shape) > 1;
  const values = valuesOf(tensor, storage, room, view);
  const width = Math.max(head.width, values?.width ?? 0, hasLayout ? DIAGRAM_WIDTH : 0);

  /** @type {Card["fit"]} */
  const fit = (outer) => {
    const inner = outer - 2 * PADDING;
    // The values go beside the rest if both fit, and else below it.
    const leftWidth = Math.max(head.width, hasLayout ? DIAGRAM_WIDTH : 0);
    const spare = values ? inner - leftWidth - SIDE_GAP - values.width : -1;
    const beside = spare >= 0;
    const textWidth = beside ? leftWidth + (hasLayout ? spare : Math.min(spare, GAP)) : inner;
    const heading = head.draw(textWidth);
    const layout = hasLayout ? layoutOf(tensor, textWidth, zoomed, view) : null;
    const left = stacked([heading, layout], GAP);
    const x = PADDING + (beside ? textWidth + SIDE_GAP : 0);
    const y = PADDING + (beside ? 0 : left.height + GAP);
    const bottom = Math.max(PADDING + left.height, values ? y + values.height : 0);
    return {
      height: bottom + PADDING,
      boxOf(index) {
        const box = values?.boxOf(index);
        return box ? { ...box, x: box.x + x, y: box.y + y } : null;
      },
      draw: (height) =>
        framed(tensor, outer, height, view, [
          moved(PADDING, PADDING, left.shapes),
          values && moved(x, y, values.shapes),
        ]),
    };
  };
  return { tensor, width: Math.min(room, width) + 2 * PADDING, fit };
}

/**
 * @type {(tensor: TensorState, width: number, height: number, view: View, content: import("./nodes.js").Child) => Shape}
 */
function framed(tensor, width, height, { step, palette, focus }, content) {
  const { role, dtype, strides, offset } = tensor;
  const name = labelOf(tensor.name);
  const made = step.made.includes(tensor.name);
  const passing = role === "result" || role === "refused";
  const colour = colourOf(palette, tensor.hue);
  const frame = rect(
    { x: 0, y: 0, width, height },
    {
      class: "frame",
      rx: 9,
      fill: colour,
      "fill-opacity": 0.035,
      stroke: colour,
      "stroke-opacity": made || passing ? 1 : 0.3,
      "stroke-width": made ? 1.5 : 1,
      "stroke-dasharray": passing && "5 3",
    },
  );
  const chosen = focus?.cell?.tensor === tensor ? focus.cell.index : undefined;
  return {
    ...group({ class: `card ${role}${made ? " made" : ""}`, "data-tensor": name }, frame, content),
    press: (key) => pressOnCard(key, tensor, chosen),
    live: {
      role: "group",
      "aria-label": `${name}: ${dtype}, shape ${tuple(tensor.shape)}, strides ${tuple(strides)}, offset ${offset}, ${contiguityOf(tensor)}. Arrow keys choose an element.`,
    },
  };
}
