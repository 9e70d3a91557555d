// A panel for each storage, with the cards of its tensors above its strip. Small ones share a row.
/** @import { Refusal, StorageState } from "../index.js" */
/** @import { Card, FittedCard } from "./card.js" */
/** @import { Block, Box, Child } from "./nodes.js" */
/** @import { View } from "./scene.js" */
import { aliasesOf, tensorsOn } from "../facts/spans.js";
import { planCard } from "./card.js";
import { group, inset, moved, rect, route, shape, stacked } from "./nodes.js";
import { colourOf } from "./palette.js";
import { planStrip } from "./strip.js";

const MARGIN = 10;
const GAP = 8;
const WIRE_ROOM = 12;
const MOST_WIRES = 4;
const MOST_OVERHANG = 0.4;

/** @typedef {{card: Card, fitted: FittedCard, box: Box}} PlacedCard */

/** @param {{width: number}[]} items */
const totalWidth = (items) => items.reduce((sum, { width }) => sum + width + GAP, -GAP);

/**
 * Breaks items into rows, and shares out each row's spare room.
 * @template {{width: number}} Item
 * @param {Item[]} items
 * @param {number} room
 */
function rowsOf(items, room) {
  /** @type {Item[][]} */
  const rows = [];
  for (const item of items) {
    const last = rows.at(-1);
    if (last && totalWidth([...last, item]) <= room + 0.01) last.push(item);
    else rows.push([item]);
  }
  return rows.map((row) => {
    const spare = (room - totalWidth(row)) / row.length;
    return row.map((item, at) => ({
      item,
      x: totalWidth(row.slice(0, at)) + GAP + at * spare,
      width: item.width + spare,
    }));
  });
}

/**
 * One row of cards. Those that come next fill the room beneath its shorter ones, if they fit.
 * @param {Card[]} waiting loses the cards that are placed
 * @param {number} room
 * @param {number} top
 */
function placeRow(waiting, room, top) {
  const columns = rowsOf(waiting, room)[0].map(({ item, x, width }) => {
    const fitted = item.fit(width);
    return { card: item, fitted, box: { x, y: top, width, height: fitted.height } };
  });
  waiting.splice(0, columns.length);
  let bottom = top + Math.max(...columns.map(({ box }) => box.height));
  const placed = [...columns];
  const lowest = columns.map(({ box }) => {
    while (waiting.length > 0 && waiting[0].width <= box.width) {
      const [fitted, y] = [waiting[0].fit(box.width), box.y + box.height + GAP];
      // It may stick out a little, as a row of its own would cost more.
      if (y + fitted.height * (1 - MOST_OVERHANG) > bottom) break;
      bottom = Math.max(bottom, y + fitted.height);
      box = { ...box, y, height: fitted.height };
      placed.push({ card: waiting.splice(0, 1)[0], fitted, box });
    }
    return box;
  });
  for (const box of lowest) box.height = bottom - box.y;
  return { placed, bottom };
}

/** @type {(cards: Card[], room: number) => {placed: PlacedCard[], height: number}} */
function placeCards(cards, room) {
  const waiting = [...cards];
  /** @type {PlacedCard[]} */
  const placed = [];
  let height = -GAP;
  while (waiting.length > 0) {
    const row = placeRow(waiting, room, height + GAP);
    placed.push(...row.placed);
    height = row.bottom;
  }
  return { placed, height };
}

/**
 * Curves from the lit cells of the lowest cards down to their slot.
 * @type {(placed: PlacedCard[], slot: Box, stripTop: number, view: View) => Child}
 */
function wires(placed, slot, stripTop, { palette, focus }) {
  const floor = Math.max(...placed.map(({ box }) => box.y + box.height));
  const lowest = placed.filter(({ box }) => box.y + box.height > floor - 1);
  const [toX, toY] = [slot.x + slot.width / 2, stripTop + 24];
  const paths = lowest.map(({ card: { tensor }, fitted, box }) =>
    aliasesOf(tensor, focus?.span, MOST_WIRES).indices.map((index) => {
      const cell = fitted.boxOf(index);
      if (!cell) return null;
      // It runs down the edge of the cell, so that it crosses no value below.
      const [x, y] = [box.x + cell.x + cell.width, box.y + cell.y + cell.height / 2];
      const bottom = box.y + box.height;
      const d = route`M${x} ${y}V${bottom - 6}C${x} ${bottom + 16} ${toX} ${bottom} ${toX} ${toY}`;
      return shape("path", { d, stroke: colourOf(palette, tensor.hue) });
    }),
  );
  return group(
    {
      class: "wires",
      fill: "none",
      "stroke-width": 1.6,
      "stroke-opacity": 0.8,
      "pointer-events": "none",
    },
    paths,
  );
}

/**
 * @param {StorageState} storage
 * @param {number} most
 * @param {View} view
 */
function planPanel(storage, most, view) {
  const room = most - 2 * MARGIN;
  const tensors = tensorsOn(view.step, storage.number);
  const strip = planStrip(storage, tensors, room, view);
  const cards = tensors.map((tensor) => planCard(tensor, storage, strip.banded, room, view));
  return {
    strip,
    cards,
    width: Math.min(room, Math.max(strip.width, totalWidth(cards))) + 2 * MARGIN,
  };
}

/** @param {Refusal | null} refusal */
function storageOf(refusal) {
  if (refusal?.kind === "view") return refusal.source.storage;
  return refusal?.kind === "bounds" ? refusal.wanted.storage : refusal?.storage;
}

/**
 * @param {number} width
 * @param {View} view
 * @returns {Block}
 */
export function drawPanels(width, view) {
  const { step, palette } = view;
  // What a refusal is about goes first, just below its explanation.
  const culprit = storageOf(step.refusal);
  const panels = step.storages
    .toSorted((a, b) => Number(b.number === culprit) - Number(a.number === culprit))
    .filter(({ number }) => tensorsOn(step, number).length > 0)
    .map((storage) => planPanel(storage, width, view));
  const rows = rowsOf(panels, width).map((row) => {
    const parts = row.map(({ item, x, width: outer }) => ({
      x,
      outer,
      cards: placeCards(item.cards, outer - 2 * MARGIN),
      strip: item.strip.fit(outer - 2 * MARGIN),
    }));
    const stripTop = Math.max(...parts.map(({ cards }) => cards.height)) + WIRE_ROOM;
    const height = stripTop + Math.max(...parts.map(({ strip }) => strip.height)) + 2 * MARGIN;
    const shapes = parts.map(({ x, outer, cards: { placed }, strip }) =>
      group(
        { class: "panel" },
        rect(inset({ x, y: 0, width: outer, height }, 0.5), {
          rx: 12,
          fill: palette.surface,
          stroke: palette.line,
        }),
        moved(
          x + MARGIN,
          MARGIN,
          placed.map(({ fitted, box }) => moved(box.x, box.y, fitted.draw(box.height))),
          group({}, strip.chosen && wires(placed, strip.chosen, stripTop, view)),
          moved(0, stripTop, strip.shapes),
        ),
      ),
    );
    return { height, shapes };
  });
  return stacked(rows, GAP);
}
