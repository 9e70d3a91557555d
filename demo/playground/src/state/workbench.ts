// The script's run, and all that follows from it, the step and the selection.
import { computed } from "@preact/signals";
import type { Step } from "../run/model.ts";
import { outcome } from "./outcome.ts";
import { chosenStep } from "./script.ts";

export { adjusting, selection, source } from "./script.ts";

const COLOURS = 8;

export const run = computed(() => outcome.value.run);
export const stepIndex = computed(() =>
  Math.min(chosenStep.value ?? Infinity, run.value.steps.length - 1),
);
export const step = computed<Step | undefined>(() => run.value.steps[stepIndex.value]);

/** A CSS class for each name, in the colour that the picture gives it. */
export const colours = computed(() => {
  const named = run.value.steps.flatMap(({ tensors }) =>
    tensors.flatMap(({ name, hue }) =>
      hue === null ? [] : [[name, `hue-${hue % COLOURS}`] as const],
    ),
  );
  return new Map(named);
});

export const colourOf = (name: string) => colours.value.get(name) ?? "hue-none";

export function goToStep(index: number): void {
  if (run.value.steps.length === 0) return;
  chosenStep.value = index >= run.value.steps.length - 1 ? null : Math.max(0, index);
}

/** Goes to the next time that a line runs, which in a loop is its next turn. */
export function goToLine(line: number): void {
  const visits = run.value.steps.flatMap((each, at) =>
    each.line <= line && line <= each.lastLine ? [at] : [],
  );
  if (visits.length > 0) goToStep(visits.find((at) => at > stepIndex.value) ?? visits[0]);
}
