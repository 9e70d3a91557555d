// Turns the counters that count.js saved into lines of C, by way of `llvm-cov gcov`.
/** @import { Lines } from "./report.js" */
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, normalize } from "node:path";

/**
 * The counters of one object file. Each `header` holds the words that gcov matches on.
 * @typedef {{path: string, header: number[], functions: {header: number[], arcs: number[]}[]}} Unit
 */

const GCDA_MAGIC = 0x67636461;
const FUNCTION_TAG = 0x01000000;
const ARCS_TAG = 0x01a10000;

/** @param {string} folder */
function sumCounts(folder) {
  /** @type {Map<string, Unit>} */
  const totals = new Map();
  for (const name of readdirSync(folder).filter((name) => name.endsWith(".json"))) {
    for (const unit of /** @type {Unit[]} */ (
      JSON.parse(readFileSync(join(folder, name), "utf8"))
    )) {
      const total = totals.get(unit.path);
      if (!total) totals.set(unit.path, unit);
      total?.functions.forEach((sum, f) => {
        sum.arcs = sum.arcs.map((count, arc) => count + unit.functions[f].arcs[arc]);
      });
    }
  }
  return [...totals.values()];
}

/** @param {Unit} unit */
function writeGcda({ path, header, functions }) {
  const records = functions.flatMap(({ header, arcs }) => [
    ...[FUNCTION_TAG, header.length, ...header],
    ...[ARCS_TAG, 2 * arcs.length, ...arcs.flatMap((count) => [count, count / 2 ** 32])],
  ]);
  writeFileSync(path, new Uint32Array([GCDA_MAGIC, ...header, ...records, 0, 0]));
}

/**
 * A line of a header has run if it has in any file that includes it.
 * @param {string} folder of saved counters
 * @returns {Lines}
 */
export function linesOfC(folder) {
  /** @type {Lines} */
  const files = new Map();
  for (const unit of sumCounts(folder)) {
    writeGcda(unit);
    const listing = execFileSync("llvm-cov", ["gcov", "--stdout", unit.path], {
      encoding: "utf8",
      maxBuffer: Infinity,
    });
    for (const section of listing.split(/^ +-: +0:Source:/m).slice(1)) {
      const path = normalize(section.slice(0, section.indexOf("\n")));
      const lines = files.get(path) ?? new Map();
      files.set(path, lines);
      for (const [, count, line] of section.matchAll(/^ *(\d+|#####): *(\d+):/gm)) {
        lines.set(Number(line), lines.get(Number(line)) || count !== "#####");
      }
    }
  }
  return files;
}
