// The results as Markdown tables, which also read well in a terminal.
/** @import { Results, Row, ScalingRow } from "./types.js" */
import {
  geometricMean,
  lead,
  meanOf,
  overMemcpy,
  PRODUCT,
  peersIn,
  ratioText,
  timeText,
} from "./figures.js";
import { targetRows } from "./targets.js";

/** @param {string[][]} rows the first is the header */
function table(rows) {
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
function operationTable(rows) {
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
const replayTable = (rows) =>
  table([
    ["Work", "Plain calls", "Replayed"],
    ...rows.map(({ name, times }) => [name, timeText(times.plain), timeText(times.replayed)]),
  ]);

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
 * A table for each part that ran, by name.
 * @param {Results} results
 * @returns {[name: string, table: string][]}
 */
export function tablesOf(results) {
  const { core, everyday, casts, operations, replay, scaling, chromium } = results;
  const targets = targetRows(results);
  const tables = {
    core: core?.length && copyTable(core),
    everyday: everyday?.length && copyTable(everyday),
    casts: casts?.length && copyTable(casts),
    operations: operations?.length && operationTable(operations),
    replay: replay && replayTable(replay),
    growth: results.growth?.length && growthTable(results.growth),
    scaling: scaling?.length && scalingTable(scaling),
    chromium: chromium && copyTable(chromium.rows),
    targets: targets.length && table([["Figure", "Target", "Measured", "Met"], ...targets]),
  };
  return Object.entries(tables).flatMap(([name, text]) => (text ? [[name, text]] : []));
}
