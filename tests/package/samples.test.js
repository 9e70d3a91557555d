import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { compile, installLibrary } from "./support/c-library.js";
import { linkedApp } from "./support/consumer.js";
import { samplesIn, withAssertions } from "./support/samples.js";
import { ROOT, run, temporaryFolder } from "./support/shell.js";

const app = linkedApp();
const prefix = await installLibrary();

async function runJs(sample) {
  const file = join(mkdtempSync(join(app, "sample-")), "sample.js");
  writeFileSync(file, withAssertions(sample));
  await run(process.execPath, [file], { cwd: temporaryFolder() });
}

async function runC({ code }) {
  await run(await compile(prefix, code), [], { cwd: temporaryFolder() });
}

const pages = [
  ...readdirSync(ROOT),
  ...readdirSync(join(ROOT, "docs"), { recursive: true }).map((name) => `docs/${name}`),
].filter((path) => path.endsWith(".md"));

describe("the samples in the manual", { concurrency: 2 }, () => {
  const samples = pages.flatMap((page) =>
    samplesIn(readFileSync(join(ROOT, page), "utf8")).map((sample) => ({ ...sample, page })),
  );
  const js = samples.filter(({ language }) => ["js", "javascript", "mjs"].includes(language));
  const c = samples.filter(({ language, code }) => language === "c" && /\bmain\(/.test(code));

  test("there are some of each kind", () => assert.ok(js.length > 0 && c.length > 0));
  for (const sample of js) test(`${sample.page}:${sample.line}`, () => runJs(sample));
  for (const sample of c) test(`${sample.page}:${sample.line}`, () => runC(sample));
});

describe("a false claim fails its sample", { concurrency: 2 }, () => {
  for (const [claim, message] of [
    ["sw.ones([2]).shape; // => [3]", /deep-equal/],
    ["const { shape } = sw.ones([2]),\n  n = 1 // => 1", /whole statement/],
    ["const n = sw.ones([2]).numel; // => 3", /2 !== 3/],
    ["sw.ones([2]).view([2]); // throws SHAPE", /Missing expected exception/],
    ["sw.ones([2]).view([3]); // throws DTYPE", /SHAPE/],
    ["function unused() {\n  1; // => 1\n}", /never reached/],
  ]) {
    test(JSON.stringify(claim), () => {
      const [sample] = samplesIn(`\`\`\`js\nimport * as sw from "stridewise";\n${claim}\n\`\`\`\n`);
      return assert.rejects(runJs(sample), message);
    });
  }
});
