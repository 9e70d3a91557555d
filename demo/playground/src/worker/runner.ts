// The page's side of the worker: one job at a time, of which a newer one cancels the older.
import type { Files } from "../run/run.ts";
import type { Job, Reply, Request } from "./messages.ts";

/** A new worker takes about as long to start, so a job is given this long to end by itself. */
const PATIENCE_MILLISECONDS = 150;

const script = URL.createObjectURL(new Blob([SCRIPT_WORKER], { type: "text/javascript" }));

let worker: Worker | null = null;
let filesInWorker: Files | null = null;
/** When the worker was given the job that it has not yet finished. */
let busySince: number | null = null;
/** Who hears of that job. Null once it is cancelled. */
let listener: ((reply: Reply) => void) | null = null;
let waiting: (() => void) | null = null;
let deadline: ReturnType<typeof setTimeout> | undefined;

function becomeIdle(): void {
  clearTimeout(deadline);
  const next = waiting;
  [busySince, listener, waiting] = [null, null, null];
  next?.();
}

function discardWorker(): void {
  worker?.terminate();
  [worker, filesInWorker] = [null, null];
}

function receive(reply: Reply): void {
  const hears = listener;
  // After a fault the core's memory cannot be trusted.
  const isFault =
    reply.kind === "fault" ||
    (reply.kind === "result" && reply.result.run.failure?.type === "InternalError");
  if (isFault) discardWorker();
  if (reply.kind !== "progress") becomeIdle();
  hears?.(reply);
}

function startWorker(): Worker {
  const started = new Worker(script);
  const fault = (message: string) => started === worker && receive({ kind: "fault", message });
  started.onmessage = ({ data }) => started === worker && receive(data);
  started.onmessageerror = () => fault("its result was too large to hand over");
  started.onerror = (event) => {
    event.preventDefault();
    fault(event.message ?? "the browser refused to start a worker");
  };
  return started;
}

/** Drops the job that is running or waiting. Nothing more is heard of it. */
export function cancel(): void {
  [listener, waiting] = [null, null];
  if (busySince === null) return;
  clearTimeout(deadline);
  deadline = setTimeout(
    () => {
      discardWorker();
      becomeIdle();
    },
    busySince + PATIENCE_MILLISECONDS - performance.now(),
  );
}

/** `onReply` hears of progress, and then of one result or fault. */
export function submit(job: Job, onReply: (reply: Reply) => void): void {
  cancel();
  waiting = () => {
    [busySince, listener] = [performance.now(), onReply];
    try {
      worker ??= startWorker();
      const request: Request = {
        ...job,
        files: job.files === filesInWorker ? undefined : job.files,
      };
      worker.postMessage(request);
      filesInWorker = job.files;
    } catch (error) {
      receive({ kind: "fault", message: String(error) });
    }
  };
  if (busySince === null) becomeIdle();
}
