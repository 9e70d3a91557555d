// The picture as a tree of plain objects, from which both the SVG text and the live DOM are made.
// It is styled by attributes alone, which any viewer and any Content Security Policy accept.
/** @import { Selection } from "../index.js" */
import { columnsOf } from "../facts/words.js";

/**
 * @typedef {Record<string, string | number | false | undefined>} Attributes
 * @typedef {Shape | string | false | null | undefined | Child[]} Child
 * @typedef {{width: number, height: number, rgba: Uint8ClampedArray<ArrayBuffer>}} Raster
 *
 * What a click or a key asks for.
 * @typedef {{select: Selection | null} | {goTo: number} | {play: true}} Action
 *
 * @typedef {object} Shape
 * @property {string} tag
 * @property {Attributes} attributes
 * @property {(Shape | string)[]} children
 * @property {Raster} [raster] the pixels of an image
 * @property {(down: number, across: number) => Action} [click] gets where it landed, from 0 to 1
 * @property {(key: string) => Action | undefined} [press] the shape then takes the focus
 * @property {Attributes} [live] attributes that only the interactive picture has
 *
 * Shapes that are laid out from the origin, and the height that they take.
 * @typedef {{height: number, shapes: Child}} Block
 * @typedef {{x: number, y: number, width: number, height: number}} Box
 */

export const MONO =
  '"JetBrains Mono", ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace';
export const SANS = 'Inter, "Helvetica Neue", Arial, "Liberation Sans", sans-serif';

/** The size of the smallest text, and of most. */
export const SMALL = 11;
export const NORMAL = 12;

/** The width of a monospaced character, as a share of its size. */
const ADVANCE = 0.605;

/** @type {(text: string, size?: number) => number} */
export const widthOf = (text, size = SMALL) => columnsOf(text) * size * ADVANCE;

/** @type {(texts: string[], size?: number) => number} */
export const widestOf = (texts, size) => Math.max(0, ...texts.map((text) => widthOf(text, size)));

/** @type {(width: number, size?: number) => number} */
export const columnsIn = (width, size = SMALL) => Math.floor(width / (size * ADVANCE) + 0.01);

/** @type {(children: Child) => (Shape | string)[]} */
const flattened = (children) =>
  Array.isArray(children) ? children.flatMap(flattened) : children ? [children] : [];

/** @type {(tag: string, attributes: Attributes, ...children: Child[]) => Shape} */
export const shape = (tag, attributes, ...children) => ({
  tag,
  attributes,
  children: flattened(children),
});

/** @type {(attributes: Attributes, ...children: Child[]) => Shape} */
export const group = (attributes, ...children) => shape("g", attributes, children);

/** @param {number} value */
const rounded = (value) => Math.round(value * 100) / 100;

/** @type {(x: number, y: number, ...children: Child[]) => Shape} */
export const moved = (x, y, ...children) =>
  group({ transform: `translate(${rounded(x)} ${rounded(y)})` }, children);

/** @type {(box: Box, attributes: Attributes) => Shape} */
export const rect = ({ x, y, width, height }, attributes) =>
  shape("rect", { x, y, width: Math.max(0, width), height, ...attributes });

/** @type {(x: number, y: number, content: Child, attributes?: Attributes) => Shape} */
export const text = (x, y, content, attributes) => shape("text", { x, y, ...attributes }, content);

/** @type {(box: Box, content: string, attributes?: Attributes) => Shape | false} */
export const centred = ({ x, y, width, height }, content, attributes) =>
  content !== "" &&
  text(x + width / 2, y + height / 2 + 4, content, { "text-anchor": "middle", ...attributes });

/** @type {(box: Box, across: number, down?: number) => Box} */
export const inset = ({ x, y, width, height }, across, down = across) => ({
  x: x + across,
  y: y + down,
  width: width - 2 * across,
  height: height - 2 * down,
});

/**
 * The tag of a template that makes the data of a path.
 * @type {(texts: TemplateStringsArray, ...values: number[]) => string}
 */
export const route = (texts, ...values) => String.raw(texts, ...values.map(rounded));

/** @type {(raster: Raster, box: Box) => Shape} */
export const image = (raster, { x, y, width, height }) => ({
  ...shape("image", { x, y, width, height }),
  raster,
});

/** @type {(target: Shape, click: NonNullable<Shape["click"]>) => Shape} */
export const clickable = (target, click) => ({ ...target, click });

/**
 * Makes a group act as a button. With no label, its own text names it.
 * @type {(target: Shape, label: string | null, action: Action) => Shape}
 */
export const button = (target, label, action) => ({
  ...target,
  click: () => action,
  press: (key) => (key === "Enter" || key === " " ? action : undefined),
  live: { role: "button", ...(label !== null && { "aria-label": label }) },
});

/**
 * Blocks below each other.
 * @param {(Block | false | null | undefined)[]} blocks
 * @param {number} gap
 * @returns {Block}
 */
export function stacked(blocks, gap) {
  let y = 0;
  const shapes = blocks.map((block) => {
    if (!block) return null;
    const top = y;
    y += block.height + gap;
    return moved(0, top, block.shapes);
  });
  return { height: Math.max(0, y - gap), shapes };
}

/**
 * The attributes that have a value, as text.
 * @param {Attributes} attributes
 * @returns {[name: string, value: string][]}
 */
export function attributeTexts(attributes) {
  return Object.entries(attributes).flatMap(([name, value]) =>
    value === undefined || value === false
      ? []
      : [[name, String(typeof value === "number" ? rounded(value) : value)]],
  );
}
