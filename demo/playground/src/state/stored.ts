import { effect, type Signal, signal } from "@preact/signals";

/** Text that outlives the page, where the browser allows it. In a sandboxed frame it does not. */
export function stored(key: string): Signal<string> {
  const attempt = (use: (storage: Storage) => unknown) => {
    try {
      return use(localStorage);
    } catch {
      return null;
    }
  };
  const text = signal(String(attempt((storage) => storage.getItem(key)) ?? ""));
  effect(() => {
    const { value } = text;
    if (value) attempt((storage) => storage.setItem(key, value));
  });
  return text;
}
