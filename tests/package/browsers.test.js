import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import * as vite from "vite";
import { BROWSERS } from "../../tools/programs.js";
import { openBrowser } from "./support/browser.js";
import { FILE_JOB, installInApp, MAIN_JOB, pack } from "./support/consumer.js";
import { npmProgram, run } from "./support/shell.js";

const STRICT = {
  "content-security-policy": "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'",
};
const BOTH_JOBS = { main: MAIN_JOB, files: FILE_JOB };
const WORKER_JOB = { main: MAIN_JOB, doubled: [0, 4, 2, 6] };

const app = await installInApp(await pack());
const project = { root: app, logLevel: "error" };
const input = ["index.html", "worker.html"].map((page) => join(app, page));
await vite.build({ ...project, base: "./", build: { outDir: "vite", rolldownOptions: { input } } });
await run(npmProgram("esbuild"), ["page.js", "--bundle", "--minify", "--outdir=esbuild"], {
  cwd: app,
});

for (const [name, kind] of Object.entries(BROWSERS)) {
  describe(name, { skip: !kind.program && !kind.required && "not on PATH" }, () => {
    let browser;
    before(async () => {
      assert.ok(kind.program, `${name} is not on PATH; \`make test\` installs it`);
      browser = await openBrowser(kind, app);
    });
    after(() => browser?.close());

    test("a bare script module, under a strict CSP", async () => {
      assert.deepEqual(await browser.visit("/bare.html", STRICT), MAIN_JOB);
    });

    test("a module worker that trades tensors with its page, under a strict CSP", async () => {
      assert.deepEqual(await browser.visit("/worker.html", STRICT), WORKER_JOB);
    });

    test("<stridewise-view> with no import map, under a strict CSP", async () => {
      assert.deepEqual(await browser.visit("/view.html", STRICT), {
        names: ["x", "<i>t", "large"],
        written: ["7", "7"],
        isStyled: true,
        isPainted: true,
        ticks: ["view", "copy"],
        violations: [],
      });
    });

    test("every browser entry through an import map", async () => {
      assert.deepEqual(await browser.visit("/import-map.html"), BOTH_JOBS);
    });

    test("Vite's development server", async (context) => {
      const server = await vite.createServer({
        ...project,
        optimizeDeps: { entries: "index.html" },
        server: { host: "127.0.0.1", port: 0, proxy: { "/result": browser.origin } },
      });
      context.after(() => server.close());
      await server.listen();
      assert.deepEqual(await browser.visit(server.resolvedUrls.local[0]), BOTH_JOBS);
    });

    test("a Vite build of a page and of a worker, under a strict CSP", async () => {
      assert.deepEqual(await browser.visit("/vite/worker.html", STRICT), WORKER_JOB);
      assert.deepEqual(await browser.visit("/vite/index.html", STRICT), BOTH_JOBS);
    });

    test("an esbuild bundle as a classic script, under a strict CSP", async () => {
      assert.deepEqual(await browser.visit("/esbuild.html", STRICT), BOTH_JOBS);
    });

    test("a CSP that forbids wasm is named as the cause", async () => {
      const headers = { "content-security-policy": "default-src 'self'" };
      assert.match(
        JSON.stringify(await browser.visit("/bare.html", headers)),
        /wasm-eval|CSP|Policy/i,
      );
    });
  });
}
