// What the user has typed, saved at each key. Each script has a storage key of its own, so two tabs
// never write over each other. This is a stored format: add fields, and never change one.
import { erase, keys, read, watching, write } from "./stored.ts";

const PREFIX = "stridewise.script.v1.";

export interface Draft {
  id: string;
  /** Where it was typed: `playground`, `picture`, or a lesson's stage as in `lesson=expand&stage=exercise`. */
  place: string;
  code: string;
  /** Milliseconds since 1970. */
  savedAt: number;
}

/** Null if there is none, or it is damaged. */
export function readDraft(id: string): Draft | null {
  try {
    const { place, code, savedAt } = JSON.parse(read(PREFIX + id) ?? "");
    const isWhole =
      typeof place === "string" && typeof code === "string" && Number.isFinite(savedAt);
    return isWhole ? { id, place, code, savedAt } : null;
  } catch {
    return null;
  }
}

/** The latest first. */
export const drafts = watching(() =>
  keys()
    .flatMap((key) => (key.startsWith(PREFIX) && readDraft(key.slice(PREFIX.length))) || [])
    .sort((a, b) => b.savedAt - a.savedAt),
);

export const latestDraft = (place: string) => drafts.peek().find((draft) => draft.place === place);

export function forget({ code, place }: Draft): void {
  for (const draft of drafts.peek())
    if (draft.code === code && draft.place === place) erase(PREFIX + draft.id);
}

/** How many characters two texts share at their start, and then at their end. */
export function commonEnds(a: string, b: string): [number, number] {
  const shortest = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < shortest && a[head] === b[head]) head++;
  while (tail < shortest - head && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  return [head, tail];
}

/** An edit that removes half of the text, or about ten lines of it, begins another script. */
function replaces(before: string, after: string): boolean {
  const [head, tail] = commonEnds(before, after);
  const removed = before.length - head - tail;
  return removed > 1 && (2 * removed >= before.length || removed > 400);
}

/**
 * Saves an edit of the draft `id` from `before` to `code`. It goes into a new draft if it would lose
 * text: another tab has changed the draft, or the edit replaces much of it. Blank text is not kept.
 */
export function saveEdit(id: string | null, place: string, before: string, code: string) {
  const continues = id !== null && readDraft(id)?.code === before && !replaces(before, code);
  if (code.trim() === "") return { id: null, stored: true };
  const saved = continues
    ? id
    : `${Date.now().toString(36)}-${Math.random().toString(36).slice(2, 8)}`;
  return {
    id: saved,
    stored: write(PREFIX + saved, JSON.stringify({ place, code, savedAt: Date.now() })),
  };
}
