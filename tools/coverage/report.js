// Prints the line coverage of src/ and web/, and fails if either is under the bar.
import { readFileSync, writeFileSync } from "node:fs";
import { linesOfC } from "./gcov.js";

/**
 * For each file, whether each line of code has run.
 * @typedef {Map<string, Map<number, boolean>>} Lines
 */

const BAR = 95;
const FULL_REPORT = "build/coverage/report.txt";

/**
 * V8 counts blank lines and comments as run, so they are left out.
 * @param {string} lcov the path of c8's report
 * @returns {Lines}
 */
function linesOfJs(lcov) {
  /** @type {Lines} */
  const files = new Map();
  for (const record of readFileSync(lcov, "utf8").split(/^SF:/m).slice(1)) {
    const path = record.slice(0, record.indexOf("\n"));
    const source = readFileSync(path, "utf8").split("\n");
    const lines = new Map();
    for (const [, line, count] of record.matchAll(/^DA:(\d+),(\d+)/gm)) {
      const isCode = !/^\s*($|\/\/|\/\*.*\*\/$|\/\*\*$|\*( |\/|$))/.test(source[Number(line) - 1]);
      if (isCode) lines.set(Number(line), count !== "0");
    }
    files.set(path, lines);
  }
  return files;
}

/** @param {number[]} lines in order; written as "3-5 9" */
function ranges(lines) {
  const startsAndEnds = lines.map((line, i) => {
    if (lines[i - 1] !== line - 1) return ` ${line}`;
    return lines[i + 1] === line + 1 ? "" : `-${line}`;
  });
  return startsAndEnds.join("").trim();
}

/**
 * @param {string} name
 * @param {boolean[]} ran for each line
 * @param {string} note
 */
function row(name, ran, note) {
  const covered = ran.filter(Boolean).length;
  const percent = ran.length ? Math.floor((1000 * covered) / ran.length) / 10 : 0;
  const figures = `${percent.toFixed(1).padStart(5)}%  ${`${covered}/${ran.length}`.padStart(11)}`;
  return { short: percent < BAR, text: `${name.padEnd(32)} ${figures}  ${note}`.trimEnd() };
}

/**
 * @param {string} folder
 * @param {Lines} measured
 */
function summarize(folder, measured) {
  const files = [...measured].filter(([path, lines]) => path.startsWith(folder) && lines.size > 0);
  const rows = files
    .sort(([a], [b]) => a.localeCompare(b))
    .map(([path, lines]) => {
      const missed = [...lines.keys()].filter((line) => !lines.get(line)).sort((a, b) => a - b);
      return row(path, [...lines.values()], ranges(missed));
    });
  const all = files.flatMap(([, lines]) => [...lines.values()]);
  return { rows, total: row(folder, all, `in all; the bar is ${BAR}%`) };
}

const folders = [
  summarize("src/", linesOfC("build/coverage/counts")),
  summarize("web/", linesOfJs("build/coverage/lcov.info")),
];
const rows = folders.flatMap((folder) => folder.rows);
const totals = folders.map((folder) => folder.total);

writeFileSync(FULL_REPORT, [...rows, ...totals].map(({ text }) => `${text}\n`).join(""));
console.log(`Files under ${BAR}%, with the lines that never ran (${FULL_REPORT} has every file):`);
for (const { text } of [...rows.filter(({ short }) => short), ...totals]) console.log(text);
if (totals.some(({ short }) => short)) process.exitCode = 1;
