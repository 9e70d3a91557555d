// Temporary folders and child processes.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../../../", import.meta.url));
export const FIXTURES = join(ROOT, "tests/package/fixtures");

const temporary = realpathSync(mkdtempSync(join(tmpdir(), "stridewise-")));
process.on("exit", () => rmSync(temporary, { recursive: true, force: true, maxRetries: 5 }));

/** A new folder outside the checkout, which goes when the process ends. */
export function temporaryFolder() {
  return mkdtempSync(join(temporary, "test-"));
}

/** A program of the checkout's npm packages. */
export function npmProgram(name) {
  return join(ROOT, "node_modules/.bin", name);
}

/** Runs a program to its end, whatever its status, as if no make or test runner were above it. */
export function attempt(program, args, { cwd, env } = {}) {
  const { MAKEFLAGS, MAKELEVEL, NODE_TEST_CONTEXT, ...inherited } = process.env;
  const options = { cwd, env: { ...inherited, ...env }, timeout: 240_000, maxBuffer: 2 ** 26 };
  return new Promise((done) => {
    execFile(program, args, options, (error, stdout, stderr) => {
      done({ status: error ? (error.code ?? error.signal) : 0, stdout, stderr });
    }).stdin.end();
  });
}

/** Asserts that a program succeeds, and gives what it printed. */
export async function run(program, args, options) {
  const { status, stdout, stderr } = await attempt(program, args, options);
  assert.ok(status === 0, `${program} ${args.join(" ")} ended with ${status}\n${stdout}${stderr}`);
  return stdout;
}
