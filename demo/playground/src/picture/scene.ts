// The whole picture: a panel for each storage, with its tensors' cards above its strip.
import type { Contents, Step } from "../run/model.ts";
import { type Box, type CardLayout, layoutCard } from "./card-layout.ts";
import { headingOf, layoutStrip, type StripLayout } from "./strip-layout.ts";

export const MARGIN = 12;
const GAP = 10;
const HEADER = 30;
const MIN_SIDE_STRIP = 300;

export interface Panel extends Box {
  cards: CardLayout[];
  strip: StripLayout;
}

export interface Scene {
  width: number;
  height: number;
  panels: Panel[];
}

/** Breaks items into rows that fit. */
function rowsOf<T>(items: T[], widthOf: (item: T) => number, room: number): T[][] {
  const rows: T[][] = [];
  let used = Infinity;
  for (const item of items) {
    if (used + widthOf(item) > room) {
      rows.push([]);
      used = 0;
    }
    rows[rows.length - 1].push(item);
    used += widthOf(item) + GAP;
  }
  return rows;
}

const totalWidth = (items: { width: number }[]) =>
  items.reduce((sum, { width }) => sum + width + GAP, -GAP);

/** Places cards in rows from `top`, each row of one height, and gives the y below them. */
function placeCards(cards: CardLayout[], room: number, top: number): number {
  let y = top;
  for (const row of rowsOf(cards, (card) => card.width, room)) {
    const height = Math.max(...row.map((card) => card.height));
    const spare = Math.min(96, (room - totalWidth(row)) / row.length);
    let x = MARGIN;
    for (const card of row) {
      Object.assign(card, { x, y, height, width: card.width + spare });
      x += card.width + GAP;
    }
    y += height + GAP;
  }
  return y;
}

/** With `sideways`, a panel that is alone in its row has its strip beside its cards if there is room. */
function layoutScene(step: Step, contents: Contents, width: number, sideways: boolean): Scene {
  const room = width - 2 * MARGIN;
  const groups = step.storages.flatMap((storage) => {
    const tensors = step.tensors.filter((tensor) => tensor.storage === storage.number);
    if (tensors.length === 0) return [];
    const cards = tensors.map((tensor) => layoutCard(tensor, contents, room));
    const stripAt = (inner: number) => layoutStrip(storage, tensors, step.copy, contents, inner);
    const wanted = Math.max(
      headingOf(storage).width,
      totalWidth(cards),
      Math.min(stripAt(room).roomyWidth * 0.8, room),
    );
    return [{ cards, stripAt, width: Math.min(room, wanted) + 2 * MARGIN }];
  });

  const panels: Panel[] = [];
  let y = 0;
  for (const row of rowsOf(groups, (group) => group.width, width)) {
    const [{ cards, stripAt }] = row;
    const stripLeft = MARGIN + totalWidth(cards) + 2 * GAP;
    if (sideways && row.length === 1 && width - stripLeft >= MIN_SIDE_STRIP) {
      const strip = { ...stripAt(width - stripLeft - MARGIN), x: stripLeft, y: MARGIN + HEADER };
      const height =
        Math.max(
          placeCards(cards, totalWidth(cards) + 0.01, MARGIN) - GAP,
          strip.y + strip.height,
        ) + MARGIN;
      panels.push({ x: 0, y, width, height, cards, strip });
      y += height + GAP;
      continue;
    }
    const spare = (width - totalWidth(row)) / row.length;
    const bottoms = row.map((group) =>
      placeCards(group.cards, group.width + spare - 2 * MARGIN + 0.01, MARGIN),
    );
    const strips = row.map((group) => group.stripAt(group.width + spare - 2 * MARGIN));
    const stripTop = Math.max(...bottoms) + HEADER;
    const height = stripTop + Math.max(...strips.map((strip) => strip.height)) + MARGIN;
    let x = 0;
    for (const [at, group] of row.entries()) {
      const strip = { ...strips[at], x: MARGIN, y: stripTop };
      panels.push({ x, y, width: group.width + spare, height, cards: group.cards, strip });
      x += group.width + spare + GAP;
    }
    y += height + GAP;
  }
  return { width, height: Math.max(0, y - GAP), panels };
}

/** A zoom, and whether strips may go sideways, from the most liked to the least. */
const ARRANGEMENTS = [
  [1.1, false],
  [1, false],
  [0.92, false],
  [1, true],
  [0.85, false],
  [0.88, true],
  [0.76, false],
  [0.76, true],
] as const;

const withFirst = <T>(items: T[], isFirst: (item: T) => boolean) =>
  items.toSorted((a, b) => Number(isFirst(b)) - Number(isFirst(a)));

/** Moves what a refusal is about to the top, so that it shows below the explanation. */
function culpritFirst(step: Step): Step {
  const { refusal, storages, tensors } = step;
  if (!refusal) return step;
  const { storage, name } =
    refusal.kind === "version"
      ? { storage: refusal.storage, name: null }
      : refusal.kind === "view"
        ? refusal.source
        : refusal.wanted;
  return {
    ...step,
    storages: withFirst(storages, ({ number }) => number === storage),
    tensors: withFirst(tensors, (tensor) => tensor.name === name),
  };
}

/** The first arrangement that needs no scrolling. If none does, small print would gain nothing. */
export function fitScene(step: Step, contents: Contents, width: number, height: number): Scene {
  for (const [zoom, sideways] of ARRANGEMENTS) {
    const scene = layoutScene(step, contents, Math.round(width / zoom), sideways);
    if (scene.height * zoom <= height) return scene;
  }
  return layoutScene(culpritFirst(step), contents, Math.round(width / 0.88), true);
}
