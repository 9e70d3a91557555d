import { signal } from "@preact/signals";

export interface Notice {
  text: string;
  /** Whether something went wrong, or it only informs. */
  isProblem: boolean;
  action?: { label: string; run(): void };
}

/** A message about a link, a file or saving, shown until it is dismissed. */
export const notice = signal<Notice | null>(null);

export function complain(text: string): void {
  notice.value = { text, isProblem: true };
}
