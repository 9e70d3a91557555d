// Keeps the script running in the worker as it changes, and holds what came of the latest run.
import { batch, effect, signal } from "@preact/signals";
import type { LoopCount } from "../run/recorder.ts";
import type { Files } from "../run/run.ts";
import type { Job, Reply, Result } from "../worker/messages.ts";
import { cancel, submit } from "../worker/runner.ts";
import { adjusting, opened, source } from "./script.ts";

/** The pause in typing after which the script runs again. */
const PAUSE_MILLISECONDS = 120;

export const LANGUAGES = ["Python", "JavaScript"] as const;
export const language = signal<(typeof LANGUAGES)[number]>("Python");
export const files = signal<Files>(new Map());
/** The check of the exercise that is open. */
export const check = signal<string | null>(null);

export interface Outcome extends Result {
  /** The script that ran. Null until one has, since the present one was opened. */
  source: string | null;
  /** Why the playground itself failed. */
  fault: string | null;
}

const NOTHING: Outcome = {
  source: null,
  run: { steps: [], output: "", written: new Map(), failure: null },
  verdict: null,
  javaScript: null,
  fault: null,
};

export const outcome = signal(NOTHING);
/** Set while a run is taking long. */
export const progress = signal<{ loop: LoopCount | undefined } | null>(null);

function hear({ source: ran }: Job, reply: Reply): void {
  batch(() => {
    progress.value = reply.kind === "progress" ? reply : null;
    if (reply.kind === "result") outcome.value = { ...reply.result, source: ran, fault: null };
    if (reply.kind === "fault") outcome.value = { ...NOTHING, source: ran, fault: reply.message };
  });
}

export function keepRunning(): void {
  let lastOpened: unknown;
  effect(() => {
    const job = {
      source: source.value,
      files: files.value,
      check: check.value,
      wantsJavaScript: language.value === "JavaScript",
    };
    const isAnother = opened.value !== lastOpened;
    lastOpened = opened.value;
    if (isAnother) outcome.value = NOTHING;
    progress.value = null;
    cancel();
    const pause = isAnother || adjusting.peek() !== null ? 0 : PAUSE_MILLISECONDS;
    const timer = setTimeout(() => submit(job, (reply) => hear(job, reply)), pause);
    return () => clearTimeout(timer);
  });
}
