import { fileURLToPath } from "node:url";
import { build } from "esbuild";

/**
 * One minified module for a browser.
 * @param {string} entry a path from this folder
 */
export async function bundle(entry) {
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(new URL(entry, import.meta.url))],
    bundle: true,
    minify: true,
    format: "esm",
    write: false,
    // numpy-ts names these in a branch that a browser never takes.
    external: ["node:fs", "node:fs/promises"],
  });
  return outputFiles[0].text;
}
