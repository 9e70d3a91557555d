// The script's run, and all that follows from it, the step and the selection.
import { computed } from "@preact/signals";
import { itemSizes } from "stridewise";
import { addressAt, type Span, spanOf } from "../picture/elements.ts";
import type { Step, TensorState } from "../run/model.ts";
import { outcome } from "./outcome.ts";
import { chosenStep, selection } from "./script.ts";

export { adjusting, selection, source } from "./script.ts";

const COLOURS = 8;

export const run = computed(() => outcome.value.run);
export const stepIndex = computed(() =>
  Math.min(chosenStep.value ?? Infinity, run.value.steps.length - 1),
);
export const step = computed<Step | undefined>(() => run.value.steps[stepIndex.value]);

export const contents = computed(() => run.value.contents);

/** A CSS class for each name, by first appearance, so that a tensor keeps its colour at every step. */
export const colours = computed(() => {
  const named = run.value.steps.flatMap(({ tensors }) =>
    tensors.filter(({ role }) => role !== "result"),
  );
  const names = new Set(named.map(({ name }) => name));
  return new Map([...names].map((name, at) => [name, `hue-${at % COLOURS}`]));
});

export const colourOf = (name: string) => colours.value.get(name) ?? "hue-none";

export const tensorsOn = (storage: number) =>
  step.value?.tensors.filter((tensor) => tensor.storage === storage) ?? [];

/** The selection, if it exists at this step: its bytes, and the cell if one was chosen. */
export const focus = computed<{
  span: Span;
  cell?: { tensor: TensorState; index: number[] };
} | null>(() => {
  const chosen = selection.value;
  if (!chosen) return null;
  if ("tensor" in chosen) {
    const { index } = chosen;
    const tensor = step.value?.tensors.find(({ name }) => name === chosen.tensor);
    if (
      tensor?.shape.length !== index.length ||
      tensor.shape.some((size, dim) => index[dim] >= size)
    )
      return null;
    return { span: spanOf(tensor, addressAt(tensor, index)), cell: { tensor, index } };
  }
  const storage = step.value?.storages.find(({ number }) => number === chosen.storage);
  if (!storage || chosen.byte >= storage.nbytes) return null;
  const [dtype, other] = new Set(tensorsOn(storage.number).map((tensor) => tensor.dtype));
  const unit = other || !dtype ? "uint8" : dtype;
  return {
    span: spanOf(
      { storage: storage.number, dtype: unit },
      Math.floor(chosen.byte / itemSizes[unit]),
    ),
  };
});

export function goToStep(index: number): void {
  chosenStep.value = index >= run.value.steps.length - 1 ? null : Math.max(0, index);
}

/** Goes to the next time that a line runs, which in a loop is its next turn. */
export function goToLine(line: number): void {
  const visits = run.value.steps.flatMap((each, at) =>
    each.line <= line && line <= each.lastLine ? [at] : [],
  );
  if (visits.length > 0) goToStep(visits.find((at) => at > stepIndex.value) ?? visits[0]);
}
