// Sums up a full run, and writes it between the markers in docs/performance.md and the README.
/** @import { Results, Row } from "./types.js" */
import { readFileSync, writeFileSync } from "node:fs";
import { cpus, loadavg } from "node:os";
import {
  geometricMean,
  lead,
  meanOf,
  overMemcpy,
  overPyTorch,
  ratiosOf,
  ratioText,
  sizeText,
  tailOf,
  timeText,
  worstFirst,
} from "./figures.js";
import { byFamily, operationTable, replayTable, table } from "./tables.js";
import { BUDGET_KILOBYTES } from "./targets.js";

const PAGES = ["../docs/performance.md", "../README.md"];

/** @typedef {Required<Results>} FullRun */

/** @type {(run: FullRun, seed: number) => string} */
const setting = ({ chromium, firefox, pytorch }, seed) =>
  `Measured on ${cpus()[0].model.trim()} (${process.arch}, ${cpus().length} cores) at a load average of ${loadavg()[1].toFixed(1)}, with Node ${Number.parseInt(process.versions.node, 10)},
Chromium ${chromium.version}, Firefox ${firefox.version}, PyTorch ${pytorch.version} and seed ${seed}.`;

/** @param {FullRun} run */
function copies({ core, everyday, casts, generated, chromium, firefox }) {
  /** @type {(name: string, rows?: Row[]) => string[]} */
  const summary = (name, rows = []) => [
    `${rows.length} ${name}`,
    ratioText(meanOf(rows, overMemcpy)),
    rows.length >= 20 ? ratioText(tailOf(rows, overMemcpy)) : "–",
    ratioText(Math.max(...ratiosOf(rows, overMemcpy))),
    ratioText(meanOf(rows, lead)),
  ];
  return table([
    ["Layouts", "Over memcpy", "95% within", "Worst", "Lead"],
    summary("core", core),
    summary("core, Chromium", chromium.core),
    summary("core, Firefox", firefox.core),
    summary("everyday", everyday),
    summary("with a cast", casts),
    summary("generated", generated),
    summary("generated, Chromium", chromium.generated),
    summary("generated, Firefox", firefox.generated),
  ]);
}

/** @param {Row[]} rows */
const besidePyTorch = (rows) =>
  table([
    ["Ops", "Over PyTorch", "Slowest"],
    ...byFamily(rows).map(([family, members]) => {
      const [{ name, times }] = worstFirst(members, overPyTorch);
      return [
        family,
        ratioText(meanOf(members, overPyTorch)),
        `${name}, ${ratioText(overPyTorch(times))}`,
      ];
    }),
  ]);

/** @param {FullRun} run */
function scale({ scaling, growth }) {
  const large = geometricMean(scaling.map((row) => overMemcpy(row.large)));
  const most = Math.max(...ratiosOf(growth, ({ few, many }) => many / few));
  return `At ten times the size, ${scaling.length} of the core layouts take ${ratioText(large)} memcpy. Recording, replay and backward take
at most ${ratioText(most)} as long on 20,000 small tensors as on 2,000.`;
}

/** @param {FullRun} run */
const headline = ({ core, generated, pytorch, loading }) =>
  `Making a strided view dense takes ${ratioText(meanOf(core, overMemcpy))} the time of a memcpy on ${core.length} listed layouts, and ${ratioText(meanOf(generated, overMemcpy))} on ${generated.length}
generated at random. On the listed ones it is ${ratioText(meanOf(core, lead))} as fast as the best of numpy-ts, ndarray, TensorFlow.js
and jax-js. ${pytorch.rows.length} everyday ops take ${ratioText(meanOf(pytorch.rows, overPyTorch))} the time of native PyTorch on one thread. All are geometric means.
The core entry is ${sizeText(loading.bytes)} minified and gzipped, wasm included.`;

/** @type {(run: FullRun, seed: number) => void} */
export function writeFigures(run, seed) {
  /** @type {Record<string, string>} */
  const sections = {
    headline: headline(run),
    setting: setting(run, seed),
    copies: copies(run),
    operations: operationTable(run.operations),
    pytorch: besidePyTorch(run.pytorch.rows),
    replay: replayTable([...run.replay, ...run.fusion]),
    scale: scale(run),
    loading: `The core entry is ${sizeText(run.loading.bytes)} gzipped, wasm included, against a budget of ${BUDGET_KILOBYTES} kB. Node imports it in ${timeText(run.loading.nanoseconds)}.`,
  };
  for (const page of PAGES.map((path) => new URL(path, import.meta.url))) {
    const text = readFileSync(page, "utf8").replace(
      /<!-- figures: (\w+) -->.*?<!-- end -->/gs,
      (_, name) => `<!-- figures: ${name} -->\n${sections[name]}\n<!-- end -->`,
    );
    writeFileSync(page, text);
  }
}
