// Keeps an SVG element equal to a tree of shapes. It changes only what differs, so the focus and a
// press in progress survive, and it parses no markup.
/** @import { Action, Raster, Shape } from "../svg/nodes.js" */
import { attributeTexts } from "../svg/nodes.js";

const SVG = "http://www.w3.org/2000/svg";

/** @type {WeakMap<Node, Shape>} */
const shapes = new WeakMap();

/** @param {Shape} shape */
const attributesOf = ({ attributes, live, press, click }) =>
  new Map(
    attributeTexts({ ...attributes, ...live, tabindex: press && 0, cursor: click && "pointer" }),
  );

/**
 * An image is a canvas, since a strict Content Security Policy refuses `data:` addresses.
 * @param {Element} holder
 * @param {Raster} raster
 */
function paint(holder, { width, height, rgba }) {
  const canvas =
    holder.querySelector("canvas") ?? holder.appendChild(document.createElement("canvas"));
  Object.assign(canvas, { width, height });
  // This keeps it off the GPU, where WebKit would misplace it inside an SVG.
  const context = canvas.getContext("2d", { willReadFrequently: true });
  context?.putImageData(new ImageData(rgba, width, height), 0, 0);
}

/**
 * @param {ChildNode | undefined} old
 * @param {Shape | string} wanted
 * @returns {ChildNode} `old` if it could be used
 */
function updated(old, wanted) {
  if (typeof wanted === "string") {
    if (!(old instanceof Text)) return new Text(wanted);
    if (old.data !== wanted) old.data = wanted;
    return old;
  }
  const before = old && shapes.get(old);
  const isReused = old instanceof Element && before?.tag === wanted.tag;
  const element = isReused
    ? old
    : document.createElementNS(SVG, wanted.raster ? "foreignObject" : wanted.tag);
  const attributes = attributesOf(wanted);
  for (const name of element.getAttributeNames()) {
    if (!attributes.has(name)) element.removeAttribute(name);
  }
  for (const [name, value] of attributes) {
    if (element.getAttribute(name) !== value) element.setAttribute(name, value);
  }
  shapes.set(element, wanted);
  if (wanted.raster) paint(element, wanted.raster);
  else showShapes(element, wanted.children);
  return element;
}

/**
 * @param {Element} parent
 * @param {(Shape | string)[]} children
 */
export function showShapes(parent, children) {
  const olds = [...parent.childNodes];
  for (const [at, child] of children.entries()) {
    const node = updated(olds[at], child);
    if (!olds[at]) parent.append(node);
    else if (node !== olds[at]) olds[at].replaceWith(node);
  }
  for (const surplus of olds.slice(children.length)) surplus.remove();
}

/**
 * What a click on the picture asks for.
 * @param {MouseEvent} event
 * @returns {Action | undefined}
 */
export function actionOfClick(event) {
  for (const target of event.composedPath()) {
    const click = target instanceof Element && shapes.get(target)?.click;
    if (!click) continue;
    const { left, top, width, height } = target.getBoundingClientRect();
    return click((event.clientY - top) / height, (event.clientX - left) / width);
  }
  return undefined;
}

/**
 * @param {KeyboardEvent} event
 * @returns {Action | undefined}
 */
export function actionOfKey({ target, key, altKey, ctrlKey, metaKey }) {
  if (altKey || ctrlKey || metaKey || !(target instanceof Node)) return undefined;
  return shapes.get(target)?.press?.(key);
}
