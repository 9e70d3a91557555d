// The layout sliders. Every move edits the script as it was before the first, so moving back restores it.
import { batch, computed, signal } from "@preact/signals";
import type { Layout } from "stridewise";
import { tidy } from "../python/tidy.ts";
import type { TensorState } from "../run/model.ts";
import { type Adjustment, applyAdjustment, planAdjustment } from "./adjust.ts";
import { outcome } from "./outcome.ts";
import { adjusting, chosenStep, edit, source } from "./script.ts";
import { run, step, stepIndex } from "./workbench.ts";

export const adjustable = computed(() => {
  const ran = tidy(outcome.value.source ?? "");
  return (step.value?.tensors ?? []).flatMap((tensor) => {
    const plan = planAdjustment(ran, run.value.steps, stepIndex.value, tensor);
    return plan ? [{ tensor, plan }] : [];
  });
});

interface Slide {
  /** The tensor, the plan and the script before the first move. */
  tensor: TensorState;
  plan: Adjustment;
  before: string;
  /** Where the sliders are now, and the script that says so. The run follows a moment later. */
  layout: Layout;
  written: string;
}

const lastSlide = signal<Slide | null>(null);

/** The slide that is under way. Typing, or choosing another tensor, ends it. */
export const sliding = computed(() => {
  const slide = lastSlide.value;
  return slide?.written === source.value && slide.tensor.name === adjusting.value ? slide : null;
});

/** The tensor whose sliders are open. */
export const adjusted = computed(
  () => sliding.value ?? adjustable.value.find(({ tensor }) => tensor.name === adjusting.value),
);

export function adjust(layout: Layout): void {
  // A plan that was made from an older text would undo the typing since.
  if (!adjusted.value || (!sliding.value && outcome.value.source !== source.value)) return;
  const { tensor, plan } = adjusted.value;
  const before = sliding.value?.before ?? source.value;
  const isBack = (["shape", "strides", "offset"] as const).every(
    (key) => `${layout[key]}` === `${tensor[key]}`,
  );
  const written = isBack ? before : applyAdjustment(plan, layout);
  batch(() => {
    edit(written);
    lastSlide.value = { tensor, plan, before, layout, written };
    chosenStep.value = isBack && plan.addsLine ? plan.step - 1 : plan.step;
  });
}
