// Elements, their addresses and their values. Addresses come from the core's `addressesOf`.
import { addressesOf, type DType, itemSizes, type Layout } from "stridewise";
import type { Contents, Placement } from "../run/model.ts";
import { Kind, kindOf } from "../tensors/dtypes.ts";

/** The most elements whose addresses the page lists, and the most that it keeps listed at once. */
const MAX_LISTED = 2 ** 22;
const MAX_CACHED = 2 ** 24;

const cache = new Map<string, Float64Array>();
let cached = 0;

export const countOf = ({ shape }: Pick<Layout, "shape">) => shape.reduce((a, b) => a * b, 1);

/** Each element's slot in logical order, or null if there are too many. */
export function addresses({ shape, strides, offset }: Layout): Float64Array | null {
  if (!(countOf({ shape }) <= MAX_LISTED)) return null;
  const key = [shape, strides, offset].join(";");
  const known = cache.get(key);
  if (known) return known;
  if (cached > MAX_CACHED) {
    cache.clear();
    cached = 0;
  }
  const listed = addressesOf({ shape, strides, offset });
  cache.set(key, listed);
  cached += listed.length + 1000;
  return listed;
}

/** The slot of one element: the far corner of the two-point layout that leads to it. */
export function addressAt({ strides, offset }: Layout, index: readonly number[]): number {
  const hop = (from: number, at: number, dim: number) =>
    addressesOf({ shape: [2], strides: [at * strides[dim]], offset: from })[1];
  return index.reduce(hop, offset);
}

/** The lowest and highest slots of a layout that has elements. */
export function reachOf(layout: Layout): [number, number] {
  const corner = (sign: number) =>
    addressAt(
      layout,
      layout.shape.map((size, dim) => (sign * layout.strides[dim] > 0 ? size - 1 : 0)),
    );
  return [corner(-1), corner(1)];
}

export function indexAt(shape: readonly number[], position: number): number[] {
  let rest = position;
  const index = shape.toReversed().map((size) => {
    const at = rest % size;
    rest = Math.floor(rest / size);
    return at;
  });
  return index.reverse();
}

/** A range of a storage's bytes, with `end` left out. */
export interface Span {
  storage: number;
  start: number;
  end: number;
}

export function spanOf(
  { storage, dtype }: Pick<Placement, "storage" | "dtype">,
  slot: number,
): Span {
  return { storage, start: slot * itemSizes[dtype], end: (slot + 1) * itemSizes[dtype] };
}

export const touches = (a: Span, b: Span | null) =>
  b !== null && a.storage === b.storage && a.start < b.end && b.start < a.end;

/** The first `limit` elements of a tensor that reach into `span`, and how many do in all. */
export function aliasesIn(tensor: Placement, span: Span | null, limit: number) {
  const indices: number[][] = [];
  let count = 0;
  const slots = span?.storage === tensor.storage ? addresses(tensor) : null;
  if (!span || !slots) return { indices, count };
  const first = Math.floor(span.start / itemSizes[tensor.dtype]);
  const end = span.end / itemSizes[tensor.dtype];
  for (let at = 0; at < slots.length; at++) {
    if (slots[at] >= first && slots[at] < end && count++ < limit)
      indices.push(indexAt(tensor.shape, at));
  }
  return { indices, count };
}

function short(value: number, digits: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "nan" : value > 0 ? "inf" : "-inf";
  const size = Math.abs(value);
  if (size >= 1e5 || (size > 0 && size < 10 ** -digits))
    return value.toExponential(digits - 2).replace("+", "");
  return String(
    Number(
      size >= 1
        ? value.toPrecision(Math.max(digits, Math.ceil(Math.log10(size))))
        : value.toFixed(digits - 1 + Number(size < 0.1)),
    ),
  );
}

/** Reads a storage's slots as one dtype. */
export interface Reader {
  /** Empty where there is no value. */
  text(slot: number, digits?: number): string;
  /** NaN where there is no value; the magnitude of a complex one. */
  number(slot: number): number;
}

export function readerOf(contents: Contents, storage: number, dtype: DType): Reader {
  const data = contents.get(storage)?.[dtype] ?? [];
  const kind = kindOf(dtype);
  const real = (slot: number) => Number(data[slot]);
  if (kind === Kind.Complex) {
    return {
      number: (slot) => Math.hypot(real(2 * slot), real(2 * slot + 1)),
      text: (slot, digits = 3) => {
        if (data[2 * slot] === undefined) return "";
        const [re, im] = [real(2 * slot), real(2 * slot + 1)];
        return `${short(re, digits)}${im < 0 ? "" : "+"}${short(im, digits)}j`;
      },
    };
  }
  return {
    number: real,
    text: (slot, digits = 3) => {
      if (data[slot] === undefined) return "";
      if (kind === Kind.Bool) return data[slot] ? "T" : "F";
      return kind === Kind.Integer ? String(data[slot]) : short(real(slot), digits);
    },
  };
}
