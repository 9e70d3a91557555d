import { bytes } from "../picture/words.ts";
import { goToStep, run, step, stepIndex } from "../state/workbench.ts";
import { Icon } from "./Icon.tsx";

const MAX_TICKS = 60;

// With nothing focused, the arrow keys step, as they would in a slide show.
addEventListener("keydown", ({ key, target, altKey, metaKey }) => {
  const direction = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (direction && target === document.body && !altKey && !metaKey)
    goToStep(stepIndex.value + direction);
});

export function Timeline() {
  const { steps } = run.value;
  const at = stepIndex.value;
  const ticks = steps.length <= MAX_TICKS ? steps : [];
  return (
    <div class="timeline">
      <button
        type="button"
        class="square"
        aria-label="Previous step"
        aria-disabled={at <= 0}
        onClick={() => goToStep(at - 1)}
      >
        <Icon name="back" />
      </button>
      <button
        type="button"
        class="square"
        aria-label="Next step"
        aria-disabled={at >= steps.length - 1}
        onClick={() => goToStep(at + 1)}
      >
        <Icon name="forward" />
      </button>
      <div class={`track ${ticks.length > 0 ? "ticked" : ""}`} style={{ "--ticks": ticks.length }}>
        <div class="ticks" aria-hidden="true">
          {ticks.map(({ tag, line }, index) => (
            <span
              key={index}
              class={`tag-${tag} ${index === at ? "now" : index > at ? "later" : ""}`}
            >
              {tag ?? `line ${line}`}
            </span>
          ))}
        </div>
        <input
          type="range"
          aria-label="Step"
          aria-valuetext={`Step ${at + 1} of ${steps.length}, line ${step.value?.line ?? 0}`}
          min={0}
          max={Math.max(0, steps.length - 1)}
          value={Math.max(0, at)}
          onInput={(event) => goToStep(event.currentTarget.valueAsNumber)}
        />
      </div>
      <p class="tally">
        <b>
          {at + 1}/{steps.length}
        </b>{" "}
        <span>{bytes(step.value?.liveBytes ?? 0)} in use</span>
      </p>
    </div>
  );
}
