// Usage: node bench/main.js [PART...] [--filter REGEX] [--seed N] [--no-peers] [--write]
/** @import { Layout, Results, Row } from "./types.js" */
import { mkdirSync, writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { BROWSERS } from "../tools/programs.js";
import { timeInBrowser } from "./browser.js";
import { drawChart } from "./chart.js";
import { timeCopies, timeScaling } from "./copies.js";
import { writeFigures } from "./docs.js";
import { timeFusion } from "./fusion.js";
import { timeGrowth } from "./growth.js";
import { CASTS, CORE, EVERYDAY } from "./layouts.js";
import { library as product } from "./libraries/stridewise.js";
import { measureLoading } from "./loading.js";
import { timeOperations, timeReplay } from "./operations.js";
import { loadPeers } from "./peers.js";
import { hasPyTorch, timeBesidePyTorch } from "./pytorch.js";
import { timeSweep } from "./sweep.js";
import { tablesOf, targetTable } from "./tables.js";

/** @type {(message: string) => never} */
function fail(message) {
  console.error(message);
  process.exit(1);
}

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    filter: { type: "string", default: "" },
    seed: { type: "string", default: "1" },
    "no-peers": { type: "boolean" },
    write: { type: "boolean" },
  },
});
if (!/^\d+$/.test(options.seed)) fail(`The seed must be a whole number, not "${options.seed}".`);
const choices = {
  seed: Number(options.seed),
  pattern: options.filter,
  withPeers: !options["no-peers"],
};
const { peers, skipped } = choices.withPeers
  ? await loadPeers(Number.parseInt(process.versions.node, 10))
  : { peers: [], skipped: [] };
const libraries = [product, ...peers];
const filter = new RegExp(choices.pattern);
/** @param {Layout[]} layouts */
const chosen = (layouts) => layouts.filter(({ name }) => filter.test(name));

/** @type {Record<string, () => Promise<Results>>} */
const PARTS = {
  operations: async () => ({ operations: await timeOperations(libraries, filter) }),
  replay: async () => ({ replay: await timeReplay() }),
  core: async () => ({ core: await timeCopies(chosen(CORE), libraries) }),
  everyday: async () => ({ everyday: await timeCopies(chosen(EVERYDAY), libraries) }),
  casts: async () => ({ casts: await timeCopies(chosen(CASTS), libraries) }),
  generated: async () => ({ generated: await timeSweep(choices.seed, filter) }),
  scaling: async () => ({ scaling: await timeScaling(chosen(CORE), product) }),
  fusion: async () => ({ fusion: await timeFusion(peers, filter) }),
  pytorch: async () => ({ pytorch: await timeBesidePyTorch(filter) }),
  growth: async () => ({ growth: await timeGrowth(filter) }),
  chromium: async () => ({ chromium: await timeInBrowser(BROWSERS.Chromium, choices) }),
  firefox: async () => ({ firefox: await timeInBrowser(BROWSERS.Firefox, choices) }),
  loading: async () => ({ loading: await measureLoading() }),
};

/** @type {Record<string, [isMet: () => unknown, need: string]>} */
const NEEDS = {
  pytorch: [hasPyTorch, "PYTHON to name a Python that has torch"],
  chromium: [() => BROWSERS.Chromium.program, "Chromium on PATH, or named by CHROMIUM"],
  firefox: [() => BROWSERS.Firefox.program, "firefox or firefox-esr on PATH"],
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

const unknown = positionals.find((part) => !Object.hasOwn(PARTS, part));
if (unknown) fail(`There is no part "${unknown}". The parts are ${Object.keys(PARTS).join(", ")}.`);
const wanted = positionals.length > 0 ? positionals : Object.keys(PARTS);
const unable = wanted.filter((part) => NEEDS[part] && !NEEDS[part][0]());
skipped.push(...unable.map((part) => `The ${part} part is skipped: it needs ${NEEDS[part][1]}.`));
for (const reason of skipped) console.log(reason);
const isFull = !skipped.length && !positionals.length && !choices.pattern && choices.withPeers;
if (options.write && !isFull)
  fail("The docs are written only from a full run, with every part and every peer.");

/** @type {Results} */
const results = {};
for (const part of wanted.filter((part) => !unable.includes(part))) {
  const start = performance.now();
  const result = await PARTS[part]();
  Object.assign(results, result);
  console.log(`\n${part} (${Math.round((performance.now() - start) / 1000)} s)`);
  console.log(tablesOf(result).join("\n\n"));
}
if (results.core?.length && peers.length > 0) {
  const path = options.write ? "docs/images/copy-speed.svg" : "build/copy-speed.svg";
  writeChart(results.core, path);
  console.log(`\nThe chart is in ${path}.`);
}
console.log(`\n${targetTable(results)}`);
if (options.write) writeFigures(/** @type {Required<Results>} */ (results), choices.seed);
