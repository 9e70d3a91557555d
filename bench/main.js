// Usage: node bench/main.js [PART...] [--filter REGEX] [--no-peers] [--write]
/** @import { Layout, Results, Row } from "./types.js" */
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { cpus, loadavg } from "node:os";
import { parseArgs } from "node:util";
import { gzipSync } from "node:zlib";
import { bundle } from "./bundle.js";
import { drawChart } from "./chart.js";
import { findChromium, timeInChromium } from "./chromium.js";
import { timeCopies, timeScaling } from "./copies.js";
import { timeGrowth } from "./growth.js";
import { CASTS, CORE, EVERYDAY } from "./layouts.js";
import { library as product } from "./libraries/stridewise.js";
import { timeOperations, timeReplay } from "./operations.js";
import { loadPeers } from "./peers.js";
import { tablesOf } from "./tables.js";

/** @type {(message: string) => never} */
function fail(message) {
  console.error(message);
  process.exit(1);
}

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    filter: { type: "string" },
    "no-peers": { type: "boolean" },
    write: { type: "boolean" },
  },
});
const nodeVersion = Number.parseInt(process.versions.node, 10);
const { peers, skipped } = options["no-peers"]
  ? { peers: [], skipped: [] }
  : await loadPeers(nodeVersion);
const libraries = [product, ...peers];
const filter = new RegExp(options.filter ?? "");
const browser = findChromium();
if (!browser)
  skipped.push("Chromium is skipped: it is not on PATH, and CHROMIUM does not name it.");
/** @param {Layout[]} layouts */
const chosen = (layouts) => layouts.filter(({ name }) => filter.test(name));

/** @type {Record<string, () => Promise<Results>>} */
const PARTS = {
  operations: async () => ({ operations: await timeOperations(libraries, filter) }),
  replay: async () => ({ replay: await timeReplay() }),
  growth: async () => ({ growth: await timeGrowth(filter) }),
  core: async () => ({ core: await timeCopies(chosen(CORE), libraries) }),
  everyday: async () => ({ everyday: await timeCopies(chosen(EVERYDAY), libraries) }),
  casts: async () => ({ casts: await timeCopies(chosen(CASTS), libraries) }),
  scaling: async () => ({ scaling: await timeScaling(chosen(CORE), product) }),
  chromium: async () => (browser ? { chromium: await timeInChromium(browser) } : {}),
  size: async () => ({
    bundleBytes: gzipSync(await bundle("../web/index.js"), { level: 9 }).length,
  }),
};

/**
 * @param {Row[]} rows
 * @param {string} path from the project's root
 */
function writeChart(rows, path) {
  const file = new URL(`../${path}`, import.meta.url);
  mkdirSync(new URL(".", file), { recursive: true });
  writeFileSync(file, drawChart(rows));
}

/**
 * Draws the chart, and replaces what stands between each pair of markers in the page.
 * @param {Results} results
 */
function writeDocs(results) {
  writeChart(results.core ?? [], "docs/images/copy-speed.svg");
  const setting = `Measured on ${cpus()[0].model.trim()} (${process.arch}, ${cpus().length} cores) with Node ${nodeVersion} and Chromium ${results.chromium?.version}, at a load average of ${loadavg()[1].toFixed(1)}.`;
  const page = new URL("../docs/performance.md", import.meta.url);
  let text = readFileSync(page, "utf8");
  for (const [name, content] of [["setting", setting], ...tablesOf(results)]) {
    const section = new RegExp(`(<!-- ${name} -->)[^]*?(<!-- end -->)`);
    text = text.replace(section, (_, start, end) => `${start}\n\n${content}\n\n${end}`);
  }
  writeFileSync(page, text);
}

const unknown = positionals.find((part) => !Object.hasOwn(PARTS, part));
if (unknown) fail(`There is no part "${unknown}". The parts are ${Object.keys(PARTS).join(", ")}.`);
for (const reason of skipped) console.log(reason);
if (
  options.write &&
  (skipped.length > 0 || positionals.length > 0 || options.filter || options["no-peers"])
) {
  fail("The docs are written only from a full run, with every part and every peer.");
}

/** @type {Results} */
const results = {};
for (const part of positionals.length > 0 ? positionals : Object.keys(PARTS)) {
  const start = performance.now();
  const result = await PARTS[part]();
  Object.assign(results, result);
  console.log(`\n${part} (${Math.round((performance.now() - start) / 1000)} s)`);
  for (const [name, table] of tablesOf(result)) if (name !== "targets") console.log(table);
}
if (results.core?.length && peers.length > 0 && !options.write) {
  writeChart(results.core, "build/copy-speed.svg");
  console.log("\nThe chart is in build/copy-speed.svg.");
}
console.log(`\n${new Map(tablesOf(results)).get("targets") ?? ""}`);
if (options.write) writeDocs(results);
