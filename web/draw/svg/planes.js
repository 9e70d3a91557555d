// A large tensor's values as images of its last two dims, a few at a time. A pixel is one element,
// and those between are passed over.
/** @import { StorageState, TensorState } from "../index.js" */
/** @import { Span } from "../facts/spans.js" */
/** @import { Scale } from "../facts/values.js" */
/** @import { Values } from "./grid.js" */
/** @import { Box } from "./nodes.js" */
/** @import { View } from "./scene.js" */
import { addressesOf } from "../../index.js";
import {
  clamp,
  countOf,
  finderOf,
  indexAt,
  positionOf,
  range,
  slotOf,
} from "../facts/addresses.js";
import { aliasesOf, slotsIn, spanOf } from "../facts/spans.js";
import { numbersAt } from "../facts/values.js";
import { clipped } from "../facts/words.js";
import { chip, pinStyle, writtenOutline } from "./marks.js";
import { clickable, columnsIn, group, image, rect, route, shape, text } from "./nodes.js";
import { colourRaster, heatRaster } from "./palette.js";

const SIDES = { picture: 150, alone: 120, several: 64 };
const THINNEST = 22;
const GAP = 5;
const CAPTION = 15;
const PAGER = 20;
const MOST_PLANES = 4;
const MOST_PINS = 24;
const MOST_MARKED = 4096;
const MOST_SPREAD = 512;
/** Writes are outlined on a grid of at most this many cells a side. */
const MARK_CELLS = 40;

/**
 * Whether the last dim holds red, green and blue, and perhaps opacity.
 * @param {TensorState} tensor
 */
function isPicture({ dtype, shape: sizes }) {
  const [height, width, channels] = sizes.slice(-3);
  const hasColours = channels === 3 || channels === 4;
  return (
    hasColours && Math.min(height, width) > 4 && (dtype === "uint8" || dtype.includes("float"))
  );
}

/**
 * The values of black and white: 0 to 1 or 0 to 255, as pictures are kept, or else all that occur.
 * @type {(tensor: TensorState, scale: Scale) => Scale}
 */
function pictureScale({ dtype }, scale) {
  if (dtype === "uint8") return { low: 0, high: 255 };
  if (scale.low >= 0 && scale.high <= 1) return { low: 0, high: 1 };
  return scale.low >= 0 && scale.high > 16 && scale.high <= 255 ? { low: 0, high: 255 } : scale;
}

/**
 * The edges between marked and unmarked cells of a grid.
 * @param {Set<number>} marked cells, counted row by row
 * @param {number[]} cells how many rows and columns
 * @param {Box} box
 */
function outlineOf(marked, [rows, columns], box) {
  const [width, height] = [box.width / columns, box.height / rows];
  const edges = [...marked].map((cell) => {
    const [row, column] = [Math.floor(cell / columns), cell % columns];
    const [x, y] = [box.x + column * width, box.y + row * height];
    return [
      !marked.has(cell - columns) && route`M${x} ${y}h${width}`,
      !marked.has(cell + columns) && route`M${x} ${y + height}h${width}`,
      (column === 0 || !marked.has(cell - 1)) && route`M${x} ${y}v${height}`,
      (column === columns - 1 || !marked.has(cell + 1)) && route`M${x + width} ${y}v${height}`,
    ];
  });
  return edges.flat().filter(Boolean).join("");
}

/** A tensor cut into planes. A vector is one plane of one row. */
class Planes {
  /** @param {TensorState} tensor */
  constructor(tensor) {
    this.tensor = tensor;
    this.coloured = isPicture(tensor);
    this.outer = tensor.shape.slice(0, this.coloured ? -3 : -2);
    this.count = countOf(this.outer);
    this.dims = tensor.shape.length < 2 ? [-1, 0] : [this.outer.length, this.outer.length + 1];
    this.sizes = this.dims.map((dim) => tensor.shape[dim] ?? 1);
  }

  /**
   * The slots of evenly spaced elements, at most `most` down and across.
   * @param {number} plane
   * @param {number[]} most
   * @param {number} channels
   */
  sample(plane, most, channels) {
    const { tensor, sizes, dims } = this;
    const steps = sizes.map((size, at) => Math.ceil(size / Math.floor(most[at])));
    const cells = sizes.map((size, at) => Math.ceil(size / steps[at]));
    const slots = addressesOf({
      shape: [...cells, channels],
      strides: [
        ...dims.map((dim, at) => (tensor.strides[dim] ?? 0) * steps[at]),
        tensor.strides.at(-1) ?? 0,
      ],
      offset: slotOf(tensor, indexAt(this.outer, plane)),
    });
    return { cells, slots };
  }

  /**
   * How far down and across its plane an element is, from 0 to 1.
   * @param {readonly number[]} index
   */
  sharesOf(index) {
    return this.dims.map((dim, at) => ((index[dim] ?? 0) + 0.5) / this.sizes[at]);
  }

  /**
   * @param {number} plane
   * @param {number[]} shares
   */
  indexAt(plane, shares) {
    const lead = indexAt(this.outer, plane);
    return this.tensor.shape.map(
      (size, dim) =>
        lead[dim] ?? clamp(Math.floor((shares[this.dims.indexOf(dim)] ?? 0) * size), 0, size - 1),
    );
  }
}

/**
 * The elements of a tensor that lie in some spans.
 * @type {(tensor: TensorState, spans: Span[]) => number[][]}
 */
function indicesIn(tensor, spans) {
  const find = finderOf(tensor);
  return spans.flatMap((span) => slotsIn(span, tensor.dtype).flatMap((slot) => find(slot).indices));
}

/**
 * @param {Planes} planes
 * @param {number} plane
 * @param {Box} box
 * @param {number[][]} known written elements, which the samples of a plane could miss
 * @param {View} view
 */
function writtenRegion(planes, plane, box, known, { writtenTo }) {
  const { tensor } = planes;
  const written = writtenTo(tensor.storage);
  if (!written.any) return null;
  const { cells, slots } = planes.sample(plane, [MARK_CELLS, MARK_CELLS], 1);
  const marked = new Set(
    range(slots.length).filter((cell) => written.has(spanOf(tensor, slots[cell]))),
  );
  // A large write that is thin, as a column is, can pass between all the samples.
  const missed = marked.size === 0 ? indicesIn(tensor, written.spread(MOST_SPREAD)) : [];
  for (const index of [...known, ...missed]) {
    if (positionOf(planes.outer, index) !== plane) continue;
    const [row, column] = planes.sharesOf(index).map((share, at) => Math.floor(share * cells[at]));
    marked.add(row * cells[1] + column);
  }
  return marked.size > 0 && writtenOutline(outlineOf(marked, cells, box));
}

/**
 * The planes around the chosen element, or else around the first that was written.
 * @param {TensorState} tensor
 * @param {StorageState} storage
 * @param {number} room
 * @param {View} view
 * @returns {Values}
 */
export function drawPlanes(tensor, storage, room, view) {
  const { palette, focus } = view;
  const planes = new Planes(tensor);
  const { coloured, outer, count, sizes } = planes;
  const wanted = count > 1 ? SIDES.several : coloured ? SIDES.picture : SIDES.alone;
  const perPage = clamp(
    Math.floor((room - PAGER) / (wanted + GAP)),
    1,
    Math.min(count, MOST_PLANES),
  );
  const side = tensor.shape.length < 2 ? Math.min(room, 2 * wanted) : Math.min(room, wanted);
  const [height, width] = sizes.map((size) =>
    Math.max(THINNEST, (side * size) / Math.max(...sizes)),
  );

  const chosen = focus?.cell?.tensor === tensor ? [focus.cell.index] : [];
  const pinned = [...chosen, ...aliasesOf(tensor, focus?.span, MOST_PINS).indices];
  const writes = view.writtenTo(tensor.storage);
  const written = indicesIn(tensor, writes.samples(tensor.storage, MOST_MARKED));
  const [anchor] = [...pinned, ...written, ...indicesIn(tensor, writes.spread(1))];
  const first = anchor ? Math.floor(positionOf(outer, anchor) / perPage) * perPage : 0;
  const shown = range(Math.min(perPage, count - first)).map((at) => first + at);
  /** @type {(plane: number, shares: number[]) => import("./nodes.js").Action} */
  const choose = (plane, shares) => ({
    select: { tensor: tensor.name, index: planes.indexAt(plane, shares) },
  });
  /** @param {number} plane */
  const frameOf = (plane) => ({ x: (plane - first) * (width + GAP), y: 0, width, height });

  const scale = view.scaleOf(storage, tensor.dtype);
  const images = shown.map((plane) => {
    const box = frameOf(plane);
    const { cells, slots } = planes.sample(plane, [height, width], coloured ? 3 : 1);
    const values = numbersAt(storage, tensor.dtype, slots);
    const raster = coloured
      ? colourRaster(values, cells[1], pictureScale(tensor, scale))
      : heatRaster(values, cells[1], scale);
    const lead = indexAt(outer, plane);
    const attributes = { class: coloured ? "heat coloured" : "heat", "data-plane": lead.join() };
    return [
      clickable(
        group(attributes, rect(box, { fill: palette.sunken }), image(raster, box)),
        (...shares) => choose(plane, shares),
      ),
      writtenRegion(planes, plane, box, written, view),
      outer.length > 0 &&
        text(box.x, height + 12, clipped(`[${lead}]`, columnsIn(width + GAP - 1)), {
          fill: palette.muted,
        }),
    ];
  });

  const pagerX = perPage * (width + GAP);
  const pagers = [first - perPage, first + perPage].map((plane, at) => {
    if (plane < 0 || plane >= count) return null;
    const box = { x: pagerX, y: (at * height) / 2, width: PAGER - 2, height: height / 2 - 1 };
    const arrow = group(
      { class: at === 0 ? "earlier-planes" : "later-planes" },
      chip(box, "‹›"[at], palette.ink, palette),
    );
    return clickable(arrow, () => choose(plane, anchor ? planes.sharesOf(anchor) : []));
  });

  /** @param {readonly number[]} index */
  const boxOf = (index) => {
    const plane = positionOf(outer, index);
    if (!shown.includes(plane)) return null;
    const [down, across] = planes.sharesOf(index);
    return { x: frameOf(plane).x + across * width - 4, y: down * height - 4, width: 8, height: 8 };
  };
  const pins = pinned
    .map(boxOf)
    .map(
      (box) => box && shape("circle", { cx: box.x + 4, cy: box.y + 4, r: 4, ...pinStyle(palette) }),
    );
  return {
    width: count > perPage ? pagerX + PAGER : pagerX - GAP,
    height: height + (outer.length > 0 ? CAPTION : 0),
    boxOf,
    shapes: [images, pagers, pins],
  };
}
