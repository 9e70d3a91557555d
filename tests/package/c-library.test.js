import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import * as sw from "stridewise";
import { CC, CLANG, compile, installLibrary, pkgConfig, WASI_TARGET } from "./support/c-library.js";
import { attempt, ROOT, run, temporaryFolder } from "./support/shell.js";

const EXAMPLE = readFileSync(join(ROOT, "demo/c/example.c"), "utf8");
const HEADERS = readdirSync(join(ROOT, "include"));
const native = await installLibrary("native");

const cwd = temporaryFolder();
const weights = sw.tensor([
  [1, -1],
  [2, 0],
  [3, -1],
]);
const layer = sw.trace((x) => x.matmul(weights).add(3).relu()).save([{ shape: [null, 3] }]);
writeFileSync(join(cwd, "layer.program"), layer);
writeFileSync(join(cwd, "cut.program"), layer.subarray(0, -1));

const runNatively = (program, args) => attempt(program, args, { cwd });
const runInWasi = (program, args) =>
  attempt(process.execPath, ["--no-warnings", join(ROOT, "tools/run-wasi.js"), program, ...args], {
    cwd,
  });

for (const [compiler, prefix, start] of [
  [CC, native, runNatively],
  [`${CLANG} -fsanitize=address`, native, runNatively],
  [`${CLANG} ${WASI_TARGET}`, await installLibrary("wasi"), runInWasi],
]) {
  const example = await compile(prefix, EXAMPLE, `${compiler} -std=c11 -pedantic`);

  describe(`the example, built by ${compiler}`, () => {
    test("takes views, writes across an overlap and copies", async () => {
      const { status, stdout } = await start(example, []);
      assert.deepEqual(stdout.replace(/(NOT_VIEWABLE: view): .*/, "$1").split("\n"), [
        "column: shape [3] strides [-4] version 0 values 9 5 1",
        "shifted: shape [3, 4] strides [4, 1] version 1 values 0 0 1 2 4 4 5 6 8 8 9 10",
        "column: shape [3] strides [-4] version 1 values 8 4 0",
        "NOT_VIEWABLE: view",
        "dense: shape [4, 3] strides [3, 1] version 0 values 0 4 8 0 4 8 1 5 9 2 6 10",
        "0 tensors left",
        "",
      ]);
      assert.equal(status, 0);
    });

    test("runs a program that JavaScript saved", async () => {
      const { status, stdout } = await start(example, ["layer.program"]);
      assert.deepEqual(stdout.split("\n"), [
        "input: shape [2, 3] strides [3, 1] version 0 values 0 1 2 3 4 5",
        "output: shape [2, 2] strides [2, 1] version 0 values 11 1 29 0",
        "0 tensors left",
        "",
      ]);
      assert.equal(status, 0);
    });

    test("says what is wrong with a file", async () => {
      for (const [file, message] of [
        ["cut.program", /^FORMAT: loadProgram: .*cut short/],
        ["absent.program", /^absent.program: No such file/],
        [".", /^\.: /],
      ]) {
        const { status, stderr } = await start(example, [file]);
        assert.match(stderr, message);
        assert.equal(status, 1);
      }
    });
  });
}

test("each header stands alone, in C and in C++", async () => {
  for (const header of HEADERS) {
    const source = `#include <${header}>\nint main(void) { return sw_dtype_size(SW_FLOAT64) - 8; }\n`;
    for (const compiler of [`${CC} -std=c11 -pedantic`, `${CLANG} -x c++`]) {
      await run(await compile(native, source, compiler), []);
    }
  }
});

test("every symbol that the library defines starts with sw_", async () => {
  const listing = await run("nm", ["-gP", join(native, "lib/libstridewise.a")]);
  const defined = [...listing.matchAll(/^_?(\S+) [^Uw\s] /gm)].map(([, name]) => name);
  assert.ok(defined.includes("sw_slice"));
  assert.deepEqual(
    defined.filter((name) => !name.startsWith("sw_")),
    [],
  );
});

test("pkg-config gives the package's version", async () => {
  const { version } = JSON.parse(readFileSync(join(ROOT, "package.json")));
  assert.equal(await pkgConfig(native, "--modversion"), `${version}\n`);
});

test("DESTDIR stages an install, and uninstall takes it all away", async () => {
  const stage = temporaryFolder();
  const prefix = join(stage, "opt/sw");
  const make = (target) =>
    run("make", [target, `DESTDIR=${stage}`, "PREFIX=/opt/sw"], { cwd: ROOT });
  const files = () =>
    readdirSync(prefix, { recursive: true }).filter((path) =>
      statSync(join(prefix, path)).isFile(),
    );

  await make("install");
  assert.deepEqual(files().sort(), [
    ...HEADERS.map((header) => `include/${header}`),
    "lib/libstridewise.a",
    "lib/pkgconfig/stridewise.pc",
  ]);
  assert.equal(await pkgConfig(prefix, "--variable=prefix"), "/opt/sw\n");
  await make("uninstall");
  assert.deepEqual(files(), []);
});

test("an install with a bad setting says which", async () => {
  for (const [settings, message] of [
    [["PREFIX=here"], /PREFIX must be an absolute path/],
    [["PREFIX=/opt/sw", "LIBRARY=wasm"], /LIBRARY must be native or wasi/],
  ]) {
    const stage = temporaryFolder();
    const { stderr } = await attempt("make", ["install", `DESTDIR=${stage}/`, ...settings], {
      cwd: ROOT,
    });
    assert.match(stderr, message);
    assert.deepEqual(readdirSync(stage), []);
  }
});
