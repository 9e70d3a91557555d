import assert from "node:assert/strict";
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { publint } from "publint";
import { findProgram } from "../../tools/programs.js";
import { FILE_JOB, installInApp, MAIN_JOB, pack, typecheck } from "./support/consumer.js";
import { checkLinks } from "./support/links.js";
import { npmProgram, ROOT, run, temporaryFolder } from "./support/shell.js";

const tarball = await pack();
const app = await installInApp(tarball);

async function assertRunsScript(cwd, program, args = []) {
  const env = { DENO_NO_UPDATE_CHECK: "1", DO_NOT_TRACK: "1" };
  assert.deepEqual(JSON.parse(await run(program, [...args, "script.js"], { cwd, env })), {
    main: MAIN_JOB,
    files: FILE_JOB,
    loaded: [
      [0, 3],
      [1, 4],
      [2, 5],
    ],
  });
}

async function assertWorks(cwd) {
  await assertRunsScript(cwd, process.execPath);
  const command = join(cwd, "node_modules/.bin/stridewise");
  assert.match(await run(command, ["inspect", "saved.npy"], { cwd }), /float32/);
}

/** A repository of the work tree as it is now, committed or not. */
async function snapshotRepository() {
  const cwd = temporaryFolder();
  const left = [".git", "build", "node_modules"];
  for (const name of readdirSync(ROOT).filter((name) => !left.includes(name))) {
    const filter = (path) => !path.endsWith("node_modules");
    cpSync(join(ROOT, name), join(cwd, name), { recursive: true, filter });
  }
  const env = { GIT_CONFIG_GLOBAL: "/dev/null" };
  const author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
  for (const args of [["init"], ["add", "--all"], [...author, "commit", "--message=Snapshot"]]) {
    await run("git", args, { cwd, env });
  }
  return cwd;
}

test("the tarball installs with no compiler and no scripts, and runs", () => assertWorks(app));

test("a git URL installs with no compiler and no scripts, and runs", async () => {
  await assertWorks(await installInApp(`git+${pathToFileURL(await snapshotRepository())}`));
});

test("the package holds only its code and its manual, and brings only fflate", () => {
  const visible = (folder) => readdirSync(join(app, folder)).filter((name) => name[0] !== ".");
  assert.deepEqual(visible("node_modules/stridewise"), [
    "LICENSE",
    "README.md",
    "demo",
    "docs",
    "include",
    "package.json",
    "web",
  ]);
  assert.deepEqual(visible("node_modules"), ["fflate", "stridewise"]);
});

test("every link in the installed README and manual leads to a file and a heading there", () => {
  const installed = join(app, "node_modules/stridewise");
  const { followed, broken } = checkLinks(installed);
  assert.deepEqual(broken, []);
  assert.ok(followed > 20, `only ${followed} links were found`);
});

test("publint has nothing to say", async () => {
  const pkgDir = join(app, "node_modules/stridewise");
  assert.deepEqual((await publint({ pkgDir, pack: false, strict: true })).messages, []);
});

test("are-the-types-wrong finds no problem for an ES module package", async () => {
  const options = ["--profile=esm-only", "--no-definitely-typed"];
  await run(npmProgram("attw"), [tarball, ...options], { cwd: app });
});

for (const [name, options] of Object.entries({
  "Node's resolution, with no DOM or Node types": { lib: ["es2022"] },
  "a bundler's resolution": { module: "preserve", lib: ["esnext", "dom"] },
})) {
  test(`a strict TypeScript consumer compiles under ${name}`, () =>
    typecheck(app, "typed.ts", options));
}

test("require gives the same module as import", {
  skip: !process.features.require_module && "this Node cannot require ES modules",
}, async () => {
  const script = `
    const sw = require("stridewise");
    const same = ["", "/graph", "/io", "/nn", "/node", "/interop"].map(async (entry) =>
      require("stridewise" + entry) === (await import("stridewise" + entry)));
    const main = require("./main-job.js").mainJob(sw);
    Promise.all(same).then((same) => console.log(JSON.stringify({ main, same })));`;
  const printed = await run(process.execPath, ["--input-type=commonjs", "-e", script], {
    cwd: app,
  });
  assert.deepEqual(JSON.parse(printed), { main: MAIN_JOB, same: Array(6).fill(true) });
});

test("a worker thread has its own core", async () => {
  assert.deepEqual(JSON.parse(await run(process.execPath, ["thread.js"], { cwd: app })), MAIN_JOB);
});

for (const [name, args] of Object.entries({
  deno: ["run", "--cached-only", "--allow-read=.", "--allow-write=.", "--allow-sys=uid,gid"],
  bun: ["run", "--no-install"],
})) {
  const program = findProgram(name);
  test(`every entry runs in ${name}`, { skip: !program && "not on PATH" }, () =>
    assertRunsScript(app, program, args),
  );
}
