// What is said of a tensor, a storage and an axis, in the picture and in the text alike.
/** @import { StorageState, TensorState } from "../index.js" */
/** @import { Axis } from "./addresses.js" */
import { itemSizes } from "../../index.js";
import { axesInMemoryOrder } from "./addresses.js";
import { byteSize, tuple } from "./words.js";

/**
 * @param {TensorState} tensor
 * @returns {[label: string, value: string][]}
 */
export function factsOf({ shape, strides, offset, dtype, byteStrides, requiresGrad, gradFn }) {
  /** @type {[string, string][]} */
  const facts = [
    ["shape", tuple(shape)],
    ["strides", tuple(strides)],
  ];
  if (byteStrides) facts.push(["in bytes", tuple(strides.map((step) => step * itemSizes[dtype]))]);
  facts.push(["offset", String(offset)]);
  if (requiresGrad) facts.push(["grad_fn", gradFn ?? "leaf"]);
  return facts;
}

/**
 * Whether a batch of images or volumes lies densely, with dim 1 innermost and the rest in order.
 * @param {TensorState} tensor
 */
function isChannelsLast(tensor) {
  const axes = axesInMemoryOrder(tensor);
  const others = axes.slice(0, -1);
  return (
    [4, 5].includes(tensor.shape.length) &&
    axes.at(-1)?.dim === 1 &&
    axes.every(({ stride, gap }) => stride > 0 && gap === 0) &&
    others.every(({ dim }, at) => at === 0 || dim > others[at - 1].dim)
  );
}

/** @param {TensorState} tensor */
export function contiguityOf(tensor) {
  if (tensor.role === "refused") return "out of bounds";
  if (tensor.contiguous) return "contiguous";
  return isChannelsLast(tensor) ? "channels-last" : "not contiguous";
}

/** @param {StorageState} storage */
export function sizeOf({ meta, nbytes, bytes }) {
  if (meta) return `${byteSize(nbytes)}, no data`;
  return bytes ? byteSize(nbytes) : `${byteSize(nbytes)}, values not kept`;
}

/**
 * How an axis departs from blocks that follow each other forwards; empty if it does not.
 * @param {Axis} axis
 */
export function remarkOn({ stride, gap }) {
  if (stride === 0) return "repeats";
  const remarks = [stride < 0 && "reversed", gap > 0 && `gap ${gap}`, gap < 0 && "overlaps"];
  return remarks.filter(Boolean).join(", ");
}
