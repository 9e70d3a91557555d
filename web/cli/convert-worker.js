// Runs one conversion, and tells the main thread how it goes.
/** @import { Outcome } from "./outcome.js" */
import { parentPort, workerData } from "node:worker_threads";
import { convert } from "./convert.js";
import { messageOf } from "./text.js";
import { UsageError } from "./usage.js";

/**
 * @typedef {{draft: Uint8Array} | {done: number, total: number} | Outcome |
 *   {error: string, isUsage: boolean}} Report
 */

/** @param {Report} report */
const tell = (report) => parentPort?.postMessage(report);

try {
  const outcome = convert(workerData, {
    onDraft: (draft) => tell({ draft }),
    onProgress: (done, total) => tell({ done, total }),
  });
  tell(outcome);
} catch (error) {
  const isUsage = error instanceof UsageError;
  tell({ error: isUsage ? error.message : messageOf(error), isUsage });
}
