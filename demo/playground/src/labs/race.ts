import { signal } from "@preact/signals";
import { type RaceResult, raceCases } from "./race-cases.ts";

export const results = signal<RaceResult[]>([]);
export const racing = signal(false);

async function inWorker(script: string, index: number): Promise<RaceResult> {
  const worker = new Worker(script);
  try {
    return await new Promise((resolve, reject) => {
      worker.onmessage = ({ data }) => resolve(data);
      worker.onerror = ({ message }) =>
        reject(new Error(message ?? "the browser refused to start a worker"));
      worker.postMessage(index);
    });
  } finally {
    worker.terminate();
  }
}

export async function startRace(): Promise<void> {
  if (racing.value) return;
  racing.value = true;
  results.value = [];
  const script = URL.createObjectURL(new Blob([RACE_WORKER], { type: "text/javascript" }));
  try {
    for (const index of raceCases.keys()) {
      const result = await inWorker(script, index);
      results.value = [...results.value, result];
    }
  } finally {
    URL.revokeObjectURL(script);
    racing.value = false;
  }
}
