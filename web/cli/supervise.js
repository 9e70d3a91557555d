// A conversion is synchronous, so it runs in a worker. That leaves this thread free to show
// progress, and to remove the unfinished file when a signal comes.
/** @import { Report } from "./convert-worker.js" */
/** @import { Conversion } from "./usage.js" */
import { once } from "node:events";
import { rmSync } from "node:fs";
import { Worker } from "node:worker_threads";
import { progressOn } from "./progress.js";

/** @type {NodeJS.Signals[]} */
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

/**
 * Gives the worker's last report. After a signal it cleans up, then lets the signal end the process.
 * @param {Conversion} options
 */
export async function superviseConversion(options) {
  const worker = new Worker(new URL("./convert-worker.js", import.meta.url), {
    workerData: options,
  });
  const progress = progressOn(process.stderr);
  /** @type {{draft?: Uint8Array, signal?: NodeJS.Signals, summary?: string[], warnings?: string[],
   *   error?: string, isUsage?: boolean}} */
  const state = {};
  /** @param {NodeJS.Signals} signal */
  const stop = (signal) => {
    state.signal = signal;
    worker.terminate();
  };
  for (const signal of SIGNALS) process.on(signal, stop);
  worker.on("message", (/** @type {Report} */ report) => {
    if (!("done" in report)) Object.assign(state, report);
    else if (!options.quiet) progress.update(report.done, report.total);
  });
  try {
    await once(worker, "exit");
  } finally {
    progress.clear();
    if (state.draft) rmSync(Buffer.from(state.draft), { force: true });
    for (const signal of SIGNALS) process.off(signal, stop);
  }
  if (state.signal) process.kill(process.pid, state.signal);
  return state;
}
