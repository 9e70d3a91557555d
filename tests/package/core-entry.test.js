import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { runInNewContext } from "node:vm";
import * as esbuild from "esbuild";
import * as sw from "stridewise";
import { writeNpy } from "stridewise/io";
import * as vite from "vite";
import { mainJob } from "./fixtures/app/main-job.js";
import { linkedApp, MAIN_JOB } from "./support/consumer.js";
import { attempt, ROOT } from "./support/shell.js";

const app = linkedApp();

// esbuild refuses top-level await in this format, and `node:` imports on this platform.
const { outputFiles, metafile } = await esbuild.build({
  absWorkingDir: ROOT,
  entryPoints: ["web/index.js"],
  bundle: true,
  minify: true,
  format: "iife",
  globalName: "sw",
  platform: "neutral",
  metafile: true,
  write: false,
});
const bundle = outputFiles[0].text;

test("the core entry imports only its own files, and all of them statically", () => {
  const imports = Object.values(metafile.inputs).flatMap((input) => input.imports);
  assert.ok(imports.length > 0);
  for (const { path, kind } of imports.filter(({ path }) => path !== "<runtime>")) {
    assert.match(path, /^web\/.*\.js$/);
    assert.doesNotMatch(path, /^web\/(draw|io)\//);
    assert.equal(kind, "import-statement");
  }
});

test("the core entry names no eval, no Node module and no .wasm file", () => {
  const forbidden = /\beval\(|\bFunction\(|["'`]node:|\.wasm\b|\bimport\(|\bfetch\(/;
  assert.equal(forbidden.exec(bundle)?.[0], undefined);
});

test("the core entry runs with eval off, and no host API but text coding", () => {
  const host = { TextDecoder, TextEncoder, atob };
  const script = `${bundle}; JSON.stringify((${mainJob})(sw))`;
  const printed = runInNewContext(script, host, { contextCodeGeneration: { strings: false } });
  assert.deepEqual(JSON.parse(printed), MAIN_JOB);
});

for (const [lack, flags] of Object.entries({
  WebAssembly: ["--jitless"],
  // V8 then acts as on a processor that is too old for wasm's SIMD.
  SIMD: process.arch === "x64" && ["--no-enable-sse4-1", "--no-enable-avx"],
})) {
  test(`an engine without ${lack} gets a message that says so`, { skip: !flags }, async () => {
    const { status, stderr } = await attempt(process.execPath, [...flags, "web/index.js"], {
      cwd: ROOT,
    });
    assert.equal(status, 1);
    assert.match(stderr, /Error: stridewise needs WebAssembly with SIMD/);
  });
}

const BUNDLERS = {
  esbuild: (entry, outDir) =>
    esbuild.build({
      entryPoints: [entry],
      outfile: join(outDir, "out.js"),
      bundle: true,
      minify: true,
      format: "esm",
    }),
  Vite: (entry, outDir) =>
    vite.build({
      root: app,
      logLevel: "error",
      build: { outDir, lib: { entry, formats: ["es"], fileName: "out" } },
    }),
};

// Modules add Tensor's methods as they load, which a bundler must not take for dead code.
for (const [name, build] of Object.entries(BUNDLERS)) {
  for (const [entry, source] of Object.entries({
    core: 'import { zeros } from "stridewise"; export default zeros([1, 1, 4]);',
    interop: `import { fromImageData } from "stridewise/interop";
      export default fromImageData({ data: new Uint8Array(4), width: 1, height: 1 });`,
    io: `import { readNpy } from "stridewise/io";
      export default readNpy(new Uint8Array([${writeNpy(sw.zeros([1, 1, 4]))}]));`,
  })) {
    test(`${name} keeps every method when one name is imported from the ${entry} entry`, async () => {
      const outDir = join(app, `${name}-${entry}`);
      writeFileSync(`${outDir}.js`, source);
      await build(`${outDir}.js`, outDir);
      const { default: tensor } = await import(pathToFileURL(join(outDir, "out.js")));
      const members = (prototype) => new Set(Reflect.ownKeys(prototype).map(String));
      assert.deepEqual(members(Object.getPrototypeOf(tensor)), members(sw.Tensor.prototype));
      assert.equal(Number(tensor.T.add(1).sum().item()), 4);
    });
  }
}
