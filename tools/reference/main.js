// Writes each op's signature into the manual, and its types from that and the line that describes it.
// With --check, it only fails if any of those files is out of date.
/** @import { OpInfo } from "../../web/index.js" */
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { op as rows } from "../../web/core/op-table.js";
import { ops } from "../../web/index.js";
import { declarationsOf } from "./declarations.js";
import { signatureCell } from "./signatures.js";

const ROOT = new URL("../../", import.meta.url);
const PAGES = readdirSync(new URL("docs", ROOT)).filter((name) => /^(ops|nn)\.md$/.test(name));
const TABLE_LINE = /^\| `(?:\w+\.)?(view\(dtype\)|\w+)[^|]* \| (.+) \|$/gm;

const byName = new Map(ops().map((op) => [op.name, op]));
/** @type {Map<OpInfo, string>} */
const descriptions = new Map();
/** @type {Map<string, string>} */
const files = new Map();

for (const page of PAGES) {
  const text = readFileSync(new URL(`docs/${page}`, ROOT), "utf8");
  const updated = text.replace(TABLE_LINE, (line, name, description) => {
    const op = byName.get(name);
    if (!op || descriptions.has(op)) return line;
    descriptions.set(op, description);
    return `| ${signatureCell(op)} | ${description} |`;
  });
  files.set(`docs/${page}`, updated);
}

const described = [...descriptions].filter(([{ name }]) => !rows[name].internal);
for (const [path, text] of declarationsOf(described)) files.set(path, text);

const problems = [...byName.values()]
  .filter((op) => !descriptions.has(op) && !rows[op.name].internal)
  .map(({ name }) => `${name} needs a line in docs/ops.md, as in: | \`${name}\` | What it does. |`);

for (const [path, text] of files) {
  const file = new URL(path, ROOT);
  if (existsSync(file) && readFileSync(file, "utf8") === text) continue;
  if (process.argv.includes("--check")) problems.push(`${path} is stale: run \`make reference\``);
  else writeFileSync(file, text);
}
for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
