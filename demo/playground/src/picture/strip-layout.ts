// Where the slots and lanes of a storage's strip go.
import { type DType, itemSizes } from "stridewise";
import type { Contents, Copy, StorageState, TensorState } from "../run/model.ts";
import { type Box, CHAR } from "./card-layout.ts";
import { addresses, countOf, indexAt, type Reader, readerOf } from "./elements.ts";
import { bytes, clipped, clippedPath } from "./words.ts";

export const RULER = 15;
export const SLOT = 30;
export const LANE = 21;
const ROW_GAP = 8;
const MAX_SLOTS = 160;
const MAX_ROWS = 5;
const MAX_CHIPS = 4096;
const ROOMY_SLOT = 46;

export interface Lane {
  label: string;
  /** Null for the lane that shows a copy's read order. */
  tensor: TensorState | null;
  /** How many of the strip's slots one element covers. */
  span: number;
  /** The elements' slots in order, or null if there are too many to list. */
  slots: ArrayLike<number> | null;
}

export interface StripLayout extends Box {
  storage: StorageState;
  /** Slots are bytes when the tensors' dtypes differ. */
  byBytes: boolean;
  dtype: DType;
  reader: Reader;
  count: number;
  lanes: Lane[];
  labelWidth: number;
  /** Too many slots to draw one by one: the strip is one continuous band. */
  band: boolean;
  perRow: number;
  slotWidth: number;
  rowHeight: number;
  /** The width that it would take if there were room. */
  roomyWidth: number;
}

/** The source slots of a copy, in the order of the loops that the core planned. */
export function readOrder(
  { source, plan, gathered }: Copy,
  limit = MAX_CHIPS,
): ArrayLike<number> | null {
  if (!plan) return gathered ?? null;
  const size = itemSizes[source.dtype];
  const shape = [...plan.shape, Math.max(1, plan.elementBytes / size)];
  const strides = [...plan.sourceByteStrides.map((stride) => stride / size), 1];
  // Outer loops are cut short, which leaves the first reads as they are.
  let room = limit;
  const head = shape.toReversed().map((length) => {
    const kept = Math.min(length, Math.max(1, Math.ceil(room)));
    room /= length;
    return kept;
  });
  return addresses({ shape: head.reverse(), strides, offset: source.offset });
}

export function slotText(
  { byBytes, reader }: Pick<StripLayout, "byBytes" | "reader">,
  slot: number,
): string {
  const text = reader.text(slot);
  return byBytes && text ? Number(text).toString(16).padStart(2, "0") : text;
}

/** The words above a strip, with the width of the version's badge and of them all. */
export function headingOf({ number, meta, nbytes, version }: StorageState) {
  const words = {
    name: `storage ${number}`,
    size: meta ? "no data" : bytes(nbytes),
    version: `version ${version}`,
  };
  const badge = words.version.length * 11 * CHAR + 16;
  return { ...words, badge, width: `${words.name} ${words.size}`.length * 12 * CHAR + 4 + badge };
}

export function layoutStrip(
  storage: StorageState,
  tensors: TensorState[],
  copy: Copy | null,
  contents: Contents,
  width: number,
): StripLayout {
  const byBytes = tensors.some(({ dtype }) => dtype !== tensors[0].dtype);
  const dtype = byBytes ? "uint8" : tensors[0].dtype;
  const reader = readerOf(contents, storage.number, dtype);
  const count = Math.floor(storage.nbytes / itemSizes[dtype]);
  const spanOf = (other: DType) => itemSizes[other] / itemSizes[dtype];
  const lanes = tensors.map(
    (tensor): Lane => ({
      label: (tensor.role === "part" ? clippedPath : clipped)(tensor.name, 10),
      tensor,
      span: spanOf(tensor.dtype),
      slots: addresses(tensor),
    }),
  );
  const drawsReads =
    copy?.source.storage === storage.number &&
    count <= MAX_SLOTS &&
    countOf(copy.source) <= MAX_CHIPS;
  const reads = drawsReads && readOrder(copy);
  if (reads)
    lanes.push({ label: "read", tensor: null, span: spanOf(copy.source.dtype), slots: reads });

  const labelWidth = Math.max(4, ...lanes.map(({ label }) => label.length)) * 12 * CHAR + 8;
  const texts = Array.from({ length: Math.min(count, MAX_SLOTS) }, (_, slot) =>
    slotText({ byBytes, reader }, slot),
  );
  const tight = Math.max(byBytes ? 19 : 23, ...texts.map((text) => text.length * 12 * CHAR + 7));
  const roomy = Math.max(tight, byBytes ? 30 : ROOMY_SLOT);
  const room = width - labelWidth;
  const group = Math.max(1, ...lanes.map(({ span }) => span));
  const fitting = Math.floor(room / tight / group) * group;
  const rows = Math.ceil(count / fitting);
  const band =
    count > MAX_SLOTS ||
    rows > MAX_ROWS ||
    lanes.some(({ slots }) => !slots || slots.length > MAX_CHIPS);
  const perRow = Math.max(1, band ? count : Math.ceil(count / rows / group) * group || 1);
  const rowHeight = RULER + SLOT + 4 + lanes.length * LANE + ROW_GAP;
  return {
    x: 0,
    y: 0,
    width,
    height: (band ? 1 : Math.max(1, rows || 0)) * rowHeight - ROW_GAP,
    storage,
    byBytes,
    dtype,
    reader,
    count,
    lanes,
    labelWidth,
    band,
    perRow,
    rowHeight,
    slotWidth: band ? room / perRow : Math.min(room / perRow, roomy * 1.3),
    roomyWidth: labelWidth + (count > MAX_SLOTS ? 260 : count * roomy),
  };
}

/** Where a slot is drawn, from the strip's corner. */
export function slotBox(strip: StripLayout, slot: number, span = 1): Box {
  const { labelWidth, perRow, slotWidth, rowHeight } = strip;
  const y = Math.floor(slot / perRow) * rowHeight + RULER;
  return { x: labelWidth + (slot % perRow) * slotWidth, y, width: span * slotWidth, height: SLOT };
}

/** For each slot that a lane reaches: the index of the element there, or how many are. */
export function chipsOf({ slots, tensor }: Lane): Map<number, string> {
  const visits = new Map<number, number[]>();
  for (const [position, slot] of Array.from(slots ?? []).entries()) {
    if (!visits.get(slot)?.push(position)) visits.set(slot, [position]);
  }
  const label = ([first, ...others]: number[]) => {
    if (!tensor) return `${first + 1}${others.length > 0 ? "…" : ""}`;
    return others.length > 0 ? `×${others.length + 1}` : indexAt(tensor.shape, first).join();
  };
  return new Map([...visits].map(([slot, positions]) => [slot, label(positions)]));
}
