// What cards and strips mark alike: the bytes that the step wrote, and where a pointer landed.
import { computed } from "@preact/signals";
import { addresses, type Span, spanOf } from "../../picture/elements.ts";
import { step } from "../../state/workbench.ts";

const MAX_MARKED = 4096;

/** `"storage:byte"` for each byte that the step wrote, where the writes are small enough to mark. */
const writtenBytes = computed(() => {
  const written = new Set<string>();
  for (const write of step.value?.writes ?? []) {
    const slots = addresses(write);
    for (const slot of slots && slots.length <= MAX_MARKED ? slots : []) {
      const { start, end } = spanOf(write, slot);
      for (let byte = start; byte < end; byte++) written.add(`${write.storage}:${byte}`);
    }
  }
  return written;
});

export function wasWritten({ storage, start, end }: Span): boolean {
  for (let byte = start; byte < end; byte++)
    if (writtenBytes.value.has(`${storage}:${byte}`)) return true;
  return false;
}

/** A triangle in the top right corner of a box. */
export const cornerFlag = (right: number, top: number) => `M${right - 10} ${top + 1}h9v9z`;

/** How far down and across its element a click landed, each from 0 to 1. */
export function sharesOf({ clientX, clientY, currentTarget }: MouseEvent): [number, number] {
  const { left, top, width, height } = (currentTarget as Element).getBoundingClientRect();
  return [(clientY - top) / height, (clientX - left) / width];
}

export const classes = (...names: (string | false | undefined)[]) =>
  names.filter(Boolean).join(" ");
