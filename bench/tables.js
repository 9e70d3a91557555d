// The results as Markdown tables, which also read well in a terminal.
/** @import { Results, Row, ScalingRow, Times } from "./types.js" */
import {
  geometricMean,
  lead,
  meanOf,
  overMemcpy,
  overPyTorch,
  PRODUCT,
  peersIn,
  ratioText,
  sizeText,
  tailOf,
  timeText,
  worstFirst,
} from "./figures.js";
import { targetRows } from "./targets.js";

/** @param {string[][]} rows the first is the header */
export function table(rows) {
  const widths = rows[0].map((_, i) => Math.max(...rows.map((row) => row[i].length)));
  const rule = widths.map((width, i) => "-".repeat(width - 1) + (i > 0 ? ":" : "-"));
  /** @type {(cell: string, i: number) => string} */
  const pad = (cell, i) => (i > 0 ? cell.padStart(widths[i]) : cell.padEnd(widths[i]));
  return [rows[0], rule, ...rows.slice(1)]
    .map((row) => `| ${row.map(pad).join(" | ")} |`)
    .join("\n");
}

/** @param {Row[]} rows */
const librariesIn = (rows) => [PRODUCT, ...new Set(rows.flatMap((row) => peersIn(row.times)))];

/** @param {Row[]} rows */
function copyTable(rows) {
  const names = librariesIn(rows);
  return table([
    ["Layout", "memcpy", ...names, "Lead"],
    ...rows.map(({ name, times }) => [
      name,
      timeText(times.memcpy),
      ...names.map((library) => ratioText(times[library] / times.memcpy)),
      ratioText(lead(times)),
    ]),
    [
      "**Geometric mean**",
      "",
      ...names.map((library) => ratioText(meanOf(rows, (times) => times[library] / times.memcpy))),
      ratioText(meanOf(rows, lead)),
    ],
  ]);
}

/** @param {Row[]} rows */
export function operationTable(rows) {
  const names = librariesIn(rows);
  return table([
    ["Work", ...names, "Lead"],
    ...rows.map(({ name, times }) => [
      name,
      ...names.map((library) => timeText(times[library])),
      ratioText(lead(times)),
    ]),
  ]);
}

/** @param {Row[]} rows */
export const replayTable = (rows) =>
  table([
    ["Work", "Replayed", "Plain calls", "jax-js `jit`", "JS loop"],
    ...rows.map(({ name, times }) => [
      name,
      ...["replayed", "plain", "jax-js", "loop"].map((way) => timeText(times[way])),
    ]),
  ]);

/**
 * The rows of each family, and last of all the whole list.
 * @type {(rows: Row[]) => [name: string, rows: Row[]][]}
 */
export function byFamily(rows) {
  const families = [...new Set(rows.map(({ family }) => String(family)))];
  /** @type {[string, Row[]][]} */
  const groups = families.map((name) => [name, rows.filter(({ family }) => family === name)]);
  return [...groups, ["**All**", rows]];
}

/** @type {(rows: Row[], ratio: (times: Times) => number, heading: string) => string} */
const rankingTable = (rows, ratio, heading) =>
  table([
    ["Work", PRODUCT, heading],
    ...rows.map(({ name, times }) => [name, timeText(times[PRODUCT]), ratioText(ratio(times))]),
  ]);

const SLOWEST_SHOWN = 10;

/** @param {Row[]} rows */
const generatedTables = (rows) => [
  rankingTable(worstFirst(rows, overMemcpy).slice(0, SLOWEST_SHOWN), overMemcpy, "Over memcpy"),
  table([
    ["Family", "Over memcpy", "95% within"],
    ...byFamily(rows).map(([name, members]) => [
      name,
      ratioText(meanOf(members, overMemcpy)),
      ratioText(tailOf(members, overMemcpy)),
    ]),
  ]),
];

/** @param {Row[]} rows */
const growthTable = (rows) =>
  table([
    ["Job", "N = 2,000", "N = 20,000", "Growth"],
    ...rows.map(({ name, times: { few, many } }) => [
      name,
      timeText(few),
      timeText(many),
      ratioText(many / few),
    ]),
  ]);

/** @param {ScalingRow[]} rows */
function scalingTable(rows) {
  const small = rows.map((row) => overMemcpy(row.small));
  const large = rows.map((row) => overMemcpy(row.large));
  return table([
    ["Layout", "As listed", "Ten times the size"],
    ...rows.map(({ name }, i) => [name, ratioText(small[i]), ratioText(large[i])]),
    ["**Geometric mean**", ratioText(geometricMean(small)), ratioText(geometricMean(large))],
  ]);
}

/**
 * Every row of each part that ran.
 * @param {Results} results
 * @returns {string[]}
 */
export function tablesOf(results) {
  const { core, everyday, casts, generated, operations, replay, fusion } = results;
  const { growth, scaling, pytorch, chromium, firefox, loading } = results;
  return [
    [core, everyday, casts].map((rows) => rows?.length && copyTable(rows)),
    generated?.length && generatedTables(generated),
    operations?.length && operationTable(operations),
    [replay, fusion].map((rows) => rows?.length && replayTable(rows)),
    growth?.length && growthTable(growth),
    scaling?.length && scalingTable(scaling),
    pytorch?.rows.length && rankingTable(pytorch.rows, overPyTorch, "Over PyTorch"),
    [chromium, firefox].flatMap((copies) => (copies ? tablesOf(copies) : [])),
    loading &&
      `${sizeText(loading.bytes)} minified and gzipped, imported in ${timeText(loading.nanoseconds)}`,
  ]
    .flat()
    .filter((text) => typeof text === "string");
}

/** @param {Results} results */
export function targetTable(results) {
  const rows = targetRows(results);
  return rows.length > 0 ? table([["Figure", "Target", "Measured", "Met"], ...rows]) : "";
}
