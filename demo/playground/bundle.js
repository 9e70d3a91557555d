// Bundles the playground into one HTML page that needs no other file and no network.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL(".", import.meta.url));

/** @param {string[]} path */
const read = (...path) => readFileSync(join(root, ...path), "utf8");

/** @returns {Record<string, string>} the text of each lesson, by file name, in order */
export function lessonFiles() {
  const names = readdirSync(join(root, "lessons")).filter((name) => name.endsWith(".md"));
  return Object.fromEntries(names.sort().map((name) => [name, read("lessons", name)]));
}

/**
 * @param {string} entry
 * @param {import("esbuild").BuildOptions} [options]
 * @returns {Promise<string[]>} the script, then its styles if it has any
 */
export async function bundle(entry, options = {}) {
  const { outputFiles = [] } = await build({
    absWorkingDir: root,
    entryPoints: [entry],
    tsconfig: "tsconfig.json",
    // The package's own dependencies are installed here too, so that its root needs no install.
    nodePaths: [join(root, "node_modules")],
    bundle: true,
    minify: true,
    target: "es2022",
    loader: { ".woff2": "dataurl" },
    outdir: "unwritten",
    write: false,
    ...options,
  });
  return outputFiles.map(({ text }) => text);
}

export async function buildPage() {
  const [race] = await bundle("src/labs/race-worker.ts");
  const [scripts] = await bundle("src/worker/worker.ts");
  const define = {
    LESSON_FILES: JSON.stringify(lessonFiles()),
    RACE_WORKER: JSON.stringify(race),
    SCRIPT_WORKER: JSON.stringify(scripts),
  };
  const [code, style] = await bundle("src/main.tsx", { define });
  // Inside a script element, "<!--" would change how the HTML parser finds its end.
  const script = code.replaceAll("<!--", "\\x3c!--");
  return read("page.html")
    .replace("{{scriptHash}}", `sha256-${createHash("sha256").update(script).digest("base64")}`)
    .replace("<!-- style -->", () => `<style>${style}</style>`)
    .replace("<!-- script -->", () => `<script>${script}</script>`);
}

/** The licences of the packages and fonts that the page holds. */
export function licences() {
  /** @type {Record<string, {dev?: boolean, optional?: boolean}>} */
  const packages = JSON.parse(read("package-lock.json")).packages;
  const notices = Object.entries(packages)
    .filter(([path, { dev, optional }]) => path && !dev && !optional)
    .flatMap(([path]) =>
      readdirSync(join(root, path))
        .filter((name) => /^licen[cs]e/i.test(name))
        .map((name) => `${path.replace(/.*node_modules\//, "")}\n\n${read(path, name)}`),
    );
  return [`stridewise\n\n${read("../../LICENSE")}`, ...notices].join("\n\n");
}
