// Times one case of the race. Each case gets a new worker, so the loop is compiled for its one type.
import { empty, type Layout, rand, scope } from "stridewise";
import { type RaceCase, type RaceResult, raceCases } from "./race-cases.ts";

type Elements = Uint8Array | Float32Array;

const ROUNDS = 7;
/** Long enough for a browser's coarse clock. */
const ROUND_MILLISECONDS = 12;

function plainLoop(target: Elements, source: Elements, { shape, strides, offset }: Layout): void {
  const [planes, rows, columns] = [1, 1, ...shape].slice(-3);
  const [planeStride, rowStride, columnStride] = [0, 0, ...strides].slice(-3);
  let next = 0;
  for (let plane = 0; plane < planes; plane++) {
    for (let row = 0; row < rows; row++) {
      const start = offset + plane * planeStride + row * rowStride;
      for (let column = 0; column < columns; column++)
        target[next++] = source[start + column * columnStride];
    }
  }
}

function timeRound(copy: () => unknown): number {
  const start = performance.now();
  let count = 0;
  while (performance.now() - start < ROUND_MILLISECONDS) {
    copy();
    count++;
  }
  return (performance.now() - start) / Math.max(1, count);
}

function race({ shape, dtype, view }: RaceCase): RaceResult {
  const base = rand(shape).mul(255).to(dtype);
  const strided = view(base);
  const dense = empty(strided.shape, { dtype });
  const source = base.toTypedArray() as Elements;
  const run = source.subarray(0, dense.numel);
  const [target, spare] = [run.slice(), run.slice()];
  const layout = { shape: strided.shape, strides: strided.strides, offset: strided.offset };
  const runners = [
    () => dense.copy_(strided),
    () => plainLoop(target, source, layout),
    () => spare.set(run),
  ];
  // The runners take turns, so that a busy moment slows them alike. The first round warms up.
  const rounds = Array.from({ length: ROUNDS + 1 }, () => runners.map(timeRound)).slice(1);
  const [simd, loop, memcpy] = runners.map(
    (_, at) => rounds.map((round) => round[at]).sort((a, b) => a - b)[ROUNDS >> 1],
  );
  const copied = dense.toTypedArray();
  const agree = target.every((value, at) => value === copied[at]);
  return {
    kernel: strided.copyPlan().kernel,
    bytes: dense.nbytes,
    agree,
    milliseconds: { simd, loop, memcpy },
  };
}

addEventListener("message", ({ data }: MessageEvent<number>) =>
  postMessage(scope(() => race(raceCases[data]))),
);
