// What the core entry costs before its first op: bytes to fetch, and time to import.
import { execFileSync } from "node:child_process";
import { gzipSync } from "node:zlib";
import { bundle } from "./bundle.js";
import { median } from "./measure.js";

const ENTRY = "../web/index.js";
const PROCESSES = 21;
const TIMED_IMPORT = `
  const start = process.hrtime.bigint();
  await import(${JSON.stringify(new URL(ENTRY, import.meta.url))});
  process.stdout.write(String(process.hrtime.bigint() - start));`;

const importInNewProcess = () =>
  Number(execFileSync(process.execPath, ["--input-type=module", "--eval", TIMED_IMPORT]));

export const measureLoading = async () => ({
  bytes: gzipSync(await bundle(ENTRY), { level: 9 }).length,
  nanoseconds: median(Array.from({ length: PROCESSES }, importInNewProcess)),
});
