// Runs scripts off the page's thread. The page ends a run by ending this worker.
import { grade } from "../lessons/grade.ts";
import type { Listener } from "../run/recorder.ts";
import { type Files, runScript } from "../run/run.ts";
import { toJavaScript } from "../run/transcript.ts";
import type { Reply, Request, Result } from "./messages.ts";

const MILLISECONDS_BETWEEN_REPORTS = 300;

const reply = (message: Reply) => postMessage(message);

function progressReporter(): Listener {
  let last = Date.now();
  return {
    tick(busiestLoop) {
      if (Date.now() - last < MILLISECONDS_BETWEEN_REPORTS) return;
      last = Date.now();
      reply({ kind: "progress", loop: busiestLoop() });
    },
  };
}

let files: Files = new Map();

function work({ source, check, wantsJavaScript }: Request): Result {
  const run = runScript(source, { files, listener: progressReporter() });
  return {
    run,
    verdict: check === null ? null : grade(source, run, check),
    javaScript: wantsJavaScript ? toJavaScript(source, files) : null,
  };
}

addEventListener("message", ({ data: request }: MessageEvent<Request>) => {
  files = request.files ?? files;
  try {
    reply({ kind: "result", result: work(request) });
  } catch (error) {
    reply({ kind: "fault", message: String(error) });
  }
});
