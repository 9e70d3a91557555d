// Where the parts of a tensor's card go.
import { itemSizes } from "stridewise";
import type { Contents, TensorState } from "../run/model.ts";
import { addressAt, addresses, countOf, indexAt, type Reader, readerOf } from "./elements.ts";
import type { Plane } from "./heat.ts";
import { clipped, tuple } from "./words.ts";

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** The advance of the monospaced font, as a share of its size. */
export const CHAR = 0.6;
export const PADDING = 10;
export const LINE = 16;
export const FACTS_TOP = 46;
const CELL = 28;
const ARROW_ROOM = 22;
const CAPTION = 16;
const MAX_CELLS = 256;
const MAX_GRID_HEIGHT = 620;
const MAX_PLANES = 4;
const PLANE_SIDE = 156;

export interface Cell extends Box {
  index: number[];
  slot: number;
  text: string;
}

export interface PlaneBox extends Box {
  plane: Plane;
  /** The indices before the plane's own. */
  lead: number[];
}

export interface CardLayout extends Box {
  tensor: TensorState;
  reader: Reader;
  title: string;
  facts: [string, string][];
  /** The corner of the values, from which cells, captions and planes are measured. */
  origin: { x: number; y: number };
  cells: Cell[];
  planes: PlaneBox[];
  captions: { x: number; y: number; text: string }[];
}

type Values = Pick<CardLayout, "cells" | "planes" | "captions" | "width" | "height">;

function factsOf(tensor: TensorState): [string, string][] {
  const { shape, strides, offset, dtype, library, gradFn } = tensor;
  const facts: [string, string][] = [
    ["shape", tuple(shape)],
    ["strides", tuple(strides)],
  ];
  if (library === "numpy")
    facts.push(["in bytes", tuple(strides.map((stride) => stride * itemSizes[dtype]))]);
  facts.push(["offset", String(offset)]);
  if (tensor.requiresGrad) facts.push(["grad_fn", gradFn ?? "leaf"]);
  return facts;
}

/** Rank 3 and up is a grid of grids: the outer dims go across and down in turn, wrapping if need be. */
function grid(tensor: TensorState, reader: Reader, room: number): Values | null {
  const { shape } = tensor;
  const slots = countOf(tensor) <= MAX_CELLS && addresses(tensor);
  if (!slots) return null;
  const texts = Array.from(slots, (slot) => reader.text(slot));
  const cellWidth = Math.max(CELL, ...texts.map((text) => text.length * 13 * CHAR + 9));
  let [width, height] = [cellWidth, CELL];
  const levels = shape
    .toReversed()
    .map((size, level) => {
      if (level === 2) height += CAPTION;
      const gap = level < 2 ? 0 : 4 * level;
      const wraps = level > 0 || shape.length === 1;
      const fitting = wraps ? Math.max(1, Math.floor((room + gap) / (width + gap))) : size;
      const columns = level % 2 === 1 ? 1 : Math.min(size, fitting);
      const pitch = { columns, x: width + gap, y: height + (level < 2 ? 0 : gap / 2) };
      [width, height] = [
        width + (columns - 1) * pitch.x,
        height + (Math.ceil(size / columns) - 1) * pitch.y,
      ];
      return pitch;
    })
    .reverse();
  if (width > room || height > MAX_GRID_HEIGHT) return null;

  const cells = texts.map((text, position): Cell => {
    const index = indexAt(shape, position);
    const x = index.reduce((sum, at, dim) => sum + (at % levels[dim].columns) * levels[dim].x, 0);
    const y = index.reduce(
      (sum, at, dim) => sum + Math.floor(at / levels[dim].columns) * levels[dim].y,
      0,
    );
    return { x, y, width: cellWidth, height: CELL, index, slot: slots[position], text };
  });
  const corners =
    shape.length > 2 ? cells.filter(({ index }) => index.slice(-2).every((at) => at === 0)) : [];
  const captions = corners.map(({ x, y, index }) => ({
    x,
    y: y + shape[shape.length - 2] * CELL + 12,
    text: `[${index.slice(0, -2)}]`,
  }));
  return { cells, captions, planes: [], width, height };
}

export const isPicture = ({ dtype, shape }: TensorState) =>
  dtype === "uint8" && shape.length === 3 && (shape[2] === 3 || shape[2] === 4);

/** The last two dims as images, side by side along the dim before them. */
function heatMaps(tensor: TensorState, room: number): Values {
  const own = isPicture(tensor) ? 3 : 2;
  const shape = (
    tensor.shape.length < 2 ? [1, countOf(tensor)] : tensor.shape.slice(-own)
  ) as Plane["shape"];
  const strides =
    tensor.shape.length < 2 ? [0, tensor.strides[0] ?? 0] : tensor.strides.slice(-own);
  const outer = tensor.shape.slice(0, -own);
  const count = Math.min(MAX_PLANES, countOf({ shape: outer }));
  const side = Math.min(
    count > 1 ? PLANE_SIDE * 0.7 : PLANE_SIDE,
    (room - 6 * (count - 1)) / count,
  );
  const [height, width] = shape.map((size) =>
    Math.max(CELL, (side * size) / Math.max(shape[0], shape[1])),
  );
  const planes = Array.from({ length: count }, (_, at): PlaneBox => {
    const lead = indexAt(outer, at);
    return {
      x: at * (width + 6),
      y: 0,
      width,
      height,
      lead,
      plane: { shape, strides, offset: addressAt(tensor, lead) },
    };
  });
  const captions =
    outer.length > 0 ? planes.map(({ x, lead }) => ({ x, y: height + 12, text: `[${lead}]` })) : [];
  if (countOf({ shape: outer }) > count) captions[count - 1].text += " …";
  return {
    cells: [],
    planes,
    captions,
    width: count * (width + 6) - 6,
    height: height + (captions.length > 0 ? CAPTION : 0),
  };
}

function noElements(): Values {
  return {
    cells: [],
    planes: [],
    captions: [{ x: 0, y: 12, text: "no elements" }],
    width: 80,
    height: CAPTION,
  };
}

export function layoutCard(tensor: TensorState, contents: Contents, maxWidth: number): CardLayout {
  const reader = readerOf(contents, tensor.storage, tensor.dtype);
  const room = maxWidth - 2 * PADDING;
  const gutter =
    tensor.shape.length > 1
      ? ARROW_ROOM + 6 * Math.max(0, String(tensor.strides.at(-2)).length - 1)
      : 0;
  const values =
    countOf(tensor) === 0
      ? noElements()
      : (grid(tensor, reader, room - gutter) ?? heatMaps(tensor, room));
  const arrows = values.cells.length > 1;
  const factLength = Math.floor((room - 58) / (12 * CHAR));
  const facts = factsOf(tensor).map(([label, text]): [string, string] => [
    label,
    clipped(text, factLength),
  ]);
  const title = clipped(tensor.name, 18);
  const origin = {
    x: PADDING + (arrows ? gutter : 0),
    y: FACTS_TOP + facts.length * LINE + (arrows ? 30 : 12),
  };
  const width = Math.max(
    origin.x + values.width - PADDING,
    title.length * 15 * CHAR + tensor.dtype.length * 11 * CHAR + 26,
    ...facts.map(([, text]) => 58 + text.length * 12 * CHAR),
    118,
  );
  return {
    ...values,
    x: 0,
    y: 0,
    width: width + 2 * PADDING,
    height: origin.y + values.height + PADDING,
    tensor,
    reader,
    title,
    facts,
    origin,
  };
}

/** The two dims of a tensor that a plane shows. A vector has only the second. */
const planeDims = ({ lead }: PlaneBox, { shape }: TensorState) =>
  shape.length < 2 ? [-1, 0] : [lead.length, lead.length + 1];

/** Where an element is drawn, from the card's origin; null if its plane is not shown. */
export function boxOf({ cells, planes, tensor }: CardLayout, index: number[]): Box | null {
  const cell = cells.find((other) => other.index.every((at, dim) => at === index[dim]));
  const box = planes.find(({ lead }) => lead.every((at, dim) => at === index[dim]));
  if (!box) return cell ?? null;
  const [row, column] = planeDims(box, tensor).map(
    (dim, at) => ((index[dim] ?? 0) + 0.5) / box.plane.shape[at],
  );
  return {
    x: box.x + column * box.width - 5,
    y: box.y + row * box.height - 5,
    width: 10,
    height: 10,
  };
}

/** The element at a point of a plane, given as shares of its height and width. */
export function indexInPlane(box: PlaneBox, tensor: TensorState, shares: number[]): number[] {
  const dims = planeDims(box, tensor);
  return tensor.shape.map(
    (size, dim) =>
      box.lead[dim] ??
      Math.max(0, Math.min(size - 1, Math.floor((shares[dims.indexOf(dim)] ?? 0) * size))),
  );
}
