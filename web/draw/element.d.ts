import type { NamedTensors, Run, Selection } from "./index.js";

export { record } from "./index.js";

/**
 * `<stridewise-view>`, which importing this module defines. Its attributes are `theme` and `detail`.
 * It fires `change` when the user chooses a step or an element.
 */
export class StridewiseView extends HTMLElement {
  /** The tensors to draw and to follow. The element does not own them. Setting this clears `run`. */
  tensors: NamedTensors | null;
  /** A recorded run to step through. Setting this clears `tensors`, and goes to the last step. */
  run: Run | null;
  /** The index of the step that shows; -1 if there is none. */
  step: number;
  selection: Selection | null;
  /** Scrolls to the card of the tensor that has this name. */
  reveal(name: string): void;
}

declare global {
  interface HTMLElementTagNameMap {
    "stridewise-view": StridewiseView;
  }
}
