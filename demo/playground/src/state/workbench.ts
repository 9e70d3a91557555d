// The script, the step and the selection, and all that follows from them.
import { batch, computed, signal } from "@preact/signals";
import { itemSizes, type Layout } from "stridewise";
import { addressAt, type Span, spanOf } from "../picture/elements.ts";
import { tidy } from "../python/tidy.ts";
import type { Step, TensorState } from "../run/model.ts";
import { type Files, runScript } from "../run/run.ts";
import { applyAdjustment, planAdjustment } from "./adjust.ts";
import type { Link, Selection } from "./links.ts";

const COLOURS = 8;

export const source = signal("");
export const files = signal<Files>(new Map());
/** Null follows the last step. */
export const chosenStep = signal<number | null>(null);
export const selection = signal<Selection | null>(null);
/** The tensor whose sliders are open. */
export const adjusting = signal<string | null>(null);

export const run = computed(() => runScript(source.value, { files: files.value }));
export const stepIndex = computed(() =>
  Math.min(chosenStep.value ?? Infinity, run.value.steps.length - 1),
);
export const step = computed<Step | undefined>(() => run.value.steps[stepIndex.value]);

export const contents = computed(() => {
  const lastStep = stepIndex.value;
  if (lastStep === run.value.steps.length - 1) return run.value.contents;
  return runScript(source.value, { files: files.value, lastStep }).contents;
});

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

export function open({
  code,
  step = null,
  selection: chosen = null,
}: Partial<Link> & { code: string }): void {
  batch(() => {
    source.value = tidy(code);
    chosenStep.value = step;
    selection.value = chosen;
    adjusting.value = null;
  });
}

export function edit(code: string): void {
  batch(() => {
    source.value = code;
    chosenStep.value = null;
  });
}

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

export const adjustable = computed(() =>
  (step.value?.tensors ?? []).flatMap((tensor) => {
    const plan = planAdjustment(run.value.steps, stepIndex.value, tensor);
    return plan ? [{ tensor, plan }] : [];
  }),
);

export function adjust(layout: Layout): void {
  const plan = adjustable.value.find(({ tensor }) => tensor.name === adjusting.value)?.plan;
  if (!plan) return;
  batch(() => {
    source.value = applyAdjustment(source.value, plan, layout);
    adjusting.value = plan.name;
    goToStep(run.value.steps.findIndex(({ line }) => line === plan.first));
  });
}
