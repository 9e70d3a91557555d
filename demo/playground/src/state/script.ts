// The script in the editor, and the draft that it is saved in.
import { batch, signal } from "@preact/signals";
import { tidyForEditor } from "../python/tidy.ts";
import { latestDraft, saveEdit } from "./drafts.ts";
import type { Selection } from "./links.ts";
import { complain } from "./notice.ts";

export const source = signal("");
/** Null follows the last step. */
export const chosenStep = signal<number | null>(null);
export const selection = signal<Selection | null>(null);
/** The tensor whose sliders are open. */
export const adjusting = signal<string | null>(null);

/** A new object each time that another script is opened. Undo never goes back past it. */
export const opened = signal({ place: "playground" });
/** Null until the script is edited. */
export const draftId = signal<string | null>(null);

export interface Opening {
  code: string;
  /** The draft that `code` is the text of. */
  id?: string | null;
  step?: number | null;
  selection?: Selection | null;
}

/** What each place held when this tab left it. */
const left = new Map<string, Opening>();

export function open(
  place: string,
  { code, id = null, step = null, selection: chosen = null }: Opening,
): void {
  batch(() => {
    opened.value = { place };
    source.value = id === null ? tidyForEditor(code) : code;
    draftId.value = id;
    chosenStep.value = step;
    selection.value = chosen;
    adjusting.value = null;
  });
  left.set(place, { code: source.peek(), id, step, selection: chosen });
}

/** Opens what was last in the editor at this place, or else `first`. */
export function resume(place: string, first: Opening): void {
  const here = left.get(place);
  open(place, here?.code.trim() ? here : (latestDraft(place) ?? first));
}

let hasWarned = false;

export function edit(code: string): void {
  const { place } = opened.peek();
  const { id, stored } = saveEdit(draftId.peek(), place, source.peek(), code);
  left.set(place, { code, id });
  batch(() => {
    source.value = code;
    draftId.value = id;
    chosenStep.value = null;
  });
  if (stored || hasWarned) return;
  hasWarned = true;
  complain(
    "This browser is not saving your scripts: its storage is off or full. Use Share to keep this one.",
  );
}
