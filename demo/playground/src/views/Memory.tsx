// The timeline, the picture and the inspector: the package's own element, tied to the page's state.
import "stridewise/draw/element";
import { batch } from "@preact/signals";
import type { HTMLAttributes } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { StridewiseView } from "stridewise/draw/element";
import { page } from "../state/navigation.ts";
import { adjusting, goToStep, run, selection, stepIndex } from "../state/workbench.ts";
import { theme } from "./Header.tsx";
import { Sliders, SlidersButton } from "./Sliders.tsx";

declare module "preact" {
  namespace JSX {
    interface IntrinsicElements {
      "stridewise-view": HTMLAttributes<StridewiseView> & { theme?: string; detail?: string };
    }
  }
}

// The arrow keys step, as in a slide show, unless what has the focus has a use for them.
addEventListener("keydown", ({ key, target, altKey, metaKey }) => {
  const direction = { ArrowLeft: -1, ArrowRight: 1 }[key];
  const isIdle =
    target instanceof Element && target.matches("body, .guide :is(button, h2, h3, [tabindex])");
  if (direction && isIdle && !altKey && !metaKey) goToStep(stepIndex.value + direction);
});

export function Memory() {
  const view = useRef<StridewiseView>(null);
  const shown = { run: run.value, step: stepIndex.value, selection: selection.value };
  useLayoutEffect(() => void Object.assign(view.current ?? {}, shown));
  const follow = ({ target }: Event) => {
    const element = view.current;
    if (!element || target !== element) return;
    batch(() => {
      if (element.step !== stepIndex.value) goToStep(element.step);
      selection.value = element.selection;
    });
  };
  return (
    <section class="memory-side" aria-label="Memory">
      <stridewise-view
        ref={view}
        class={adjusting.value ? "inspecting sliding" : shown.selection ? "inspecting" : ""}
        theme={theme.value || undefined}
        detail={page.value === "picture" ? "values" : undefined}
        onChange={follow}
      >
        <SlidersButton />
        <Sliders />
      </stridewise-view>
    </section>
  );
}
