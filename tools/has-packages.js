// Exits with 0 if node_modules holds every direct dependency at its locked version.
import { existsSync, readFileSync } from "node:fs";

const root = new URL("../", import.meta.url);

/** @param {string} path */
function readJson(path) {
  const file = new URL(path, root);
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined;
}

const { dependencies, devDependencies } = readJson("package.json");
const { packages } = readJson("package-lock.json");
const complete = Object.keys({ ...dependencies, ...devDependencies }).every((name) => {
  const installed = readJson(`node_modules/${name}/package.json`);
  return installed && installed.version === packages[`node_modules/${name}`]?.version;
});
process.exitCode = complete ? 0 : 1;
