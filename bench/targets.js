// What the project aims for, beside what was measured.
/** @import { Results, Row } from "./types.js" */
import {
  geometricMean,
  lead,
  meanOf,
  overMemcpy,
  overPyTorch,
  ratiosOf,
  ratioText,
  tailOf,
} from "./figures.js";

/** For the core entry, minified and gzipped. */
export const BUDGET_KILOBYTES = 200;

/** @type {(rows: Row[], start: string) => import("./types.js").Times} */
const timesOf = (rows, start) => rows.find((row) => row.name.startsWith(start))?.times ?? {};

/** @type {(name: string, bound: "at most" | "at least", target: number, measured: number, text?: (value: number) => string) => string[][]} */
function row(name, bound, target, measured, text = ratioText) {
  if (!Number.isFinite(measured)) return [];
  const met = bound === "at most" ? measured <= target : measured >= target;
  const unit = text(target).replace(/^[\d.]+/, "");
  return [[name, `${bound} ${target}${unit}`, text(measured), met ? "yes" : "**no**"]];
}

/** @type {(list: string, rows: Row[]) => string[][]} */
const copyTargets = (list, rows) => [
  ...row(`${list} layouts: time over memcpy`, "at most", 2.2, meanOf(rows, overMemcpy)),
  ...row(`${list} layouts: lead`, "at least", 5, meanOf(rows, lead)),
  ...row(`${list} layouts: smallest lead`, "at least", 0.9, Math.min(...ratiosOf(rows, lead))),
];

/** @type {[operation: string, lead: number][]} */
const LEADS = [
  ["add 8x8", 2.5],
  ["a.add(a.T) 1024x1024", 4],
  ["exp 1024x1024", 2],
  ["add 1024x1024", 0.9],
  ["sum(0) 1024x1024", 0.9],
  ["sum(1) 1024x1024", 0.9],
  ["matmul 512x512", 0.9],
];

/**
 * Name, target, measured figure and verdict, for each target whose part ran.
 * @param {Results} results
 */
export function targetRows(results) {
  const {
    core = [],
    everyday = [],
    generated = [],
    fusion = [],
    casts = [],
    operations = [],
    replay = [],
    scaling = [],
  } = results;
  const { ndarray: _notInWasm, ...view } = timesOf(operations, "a view");
  const chain = timesOf(replay, "a chain");
  const growth = geometricMean(
    scaling.map(({ small, large }) => overMemcpy(large) / overMemcpy(small)),
  );
  const pytorch = results.pytorch?.rows ?? [];
  const kilobytes = (results.loading?.bytes ?? NaN) / 1000;
  return [
    ...copyTargets("Core", core),
    ...copyTargets("Everyday", everyday),
    ...row("Generated layouts: time over memcpy", "at most", 2.2, meanOf(generated, overMemcpy)),
    ...row("Generated layouts: 95% within", "at most", 6, tailOf(generated, overMemcpy)),
    ...row("Ops: time over PyTorch", "at most", 1, meanOf(pytorch, overPyTorch)),
    ...row(
      "Ops: largest time over PyTorch",
      "at most",
      5,
      Math.max(...ratiosOf(pytorch, overPyTorch)),
    ),
    ...row(
      "Fused chain: smallest lead over jax-js",
      "at least",
      1,
      Math.min(...ratiosOf(fusion, (times) => times["jax-js"] / times.replayed)),
    ),
    ...row(
      "Ten times the tensors: largest growth",
      "at most",
      15,
      Math.max(...ratiosOf(results.growth ?? [], ({ few, many }) => many / few)),
    ),
    ...row("Ten times the size: growth over memcpy's", "at most", 1, growth),
    ...row(
      "RGBA to CHW float32: time over memcpy",
      "at most",
      2,
      overMemcpy(timesOf(casts, "RGBA")),
    ),
    ...row("A view: lead over the wasm peers", "at least", 3, lead(view)),
    ...LEADS.flatMap(([name, target]) =>
      row(`${name}: lead`, "at least", target, lead(timesOf(operations, name))),
    ),
    ...row("Replay: lead over plain calls", "at least", 2, chain.plain / chain.replayed),
    ...row(
      "Core entry, minified and gzipped",
      "at most",
      BUDGET_KILOBYTES,
      kilobytes,
      (kB) => `${kB.toFixed(1)} kB`,
    ),
  ];
}
