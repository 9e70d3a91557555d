// Text that outlives the page, where the browser allows it. In a sandboxed frame it does not.
import { computed, signal } from "@preact/signals";

/** What the browser refused to store. It lasts as long as the page. */
const unstored = new Map<string, string>();

/** Rises with each change, made in this tab or in another. */
const revision = signal(0);
addEventListener("storage", () => revision.value++);

function attempt<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

export const read = (key: string) =>
  unstored.get(key) ?? attempt((storage) => storage.getItem(key)) ?? null;

/** Whether the browser took it. */
export function write(key: string, text: string): boolean {
  const stored = attempt((storage) => storage.setItem(key, text) ?? true) ?? false;
  if (stored) unstored.delete(key);
  else unstored.set(key, text);
  revision.value = revision.peek() + 1;
  return stored;
}

export function erase(key: string): void {
  attempt((storage) => storage.removeItem(key));
  unstored.delete(key);
  revision.value = revision.peek() + 1;
}

export const keys = () => [...new Set([...(attempt(Object.keys) ?? []), ...unstored.keys()])];

/** A signal of what `look` finds in the store. */
export function watching<T>(look: () => T) {
  return computed(() => {
    revision.value;
    return look();
  });
}
