// The playground's TypeScript, bundled for Node, and short ways to ask it things.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { bundle, lessonFiles } from "../../demo/playground/bundle.js";

const MODULES = [
  "run/run",
  "run/transcript",
  "libraries/index",
  "libraries/numpy/operators",
  "libraries/torch/tensor",
  "python/limits",
  "python/tidy",
  "state/links",
  "state/adjust",
  "state/examples",
  "lessons/lesson",
  "lessons/grade",
];

export const sw = await import("stridewise");
export const draw = await import("stridewise/draw");

const PACKAGE_IMPORT = /^((?:import .*|} )from )"(stridewise[^"]*)"/gm;

/** Imports JavaScript source in which "stridewise" is the same module as `sw`. */
export async function importSource(source) {
  const folder = mkdtempSync(join(tmpdir(), "playground-"));
  try {
    const file = join(folder, "module.mjs");
    writeFileSync(
      file,
      source.replace(PACKAGE_IMPORT, (_, start, name) => `${start}"${import.meta.resolve(name)}"`),
    );
    return await import(pathToFileURL(file));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const [source] = await bundle("", {
  entryPoints: undefined,
  stdin: {
    contents: MODULES.map((name) => `export * from "./${name}.ts";`).join("\n"),
    resolveDir: fileURLToPath(new URL("../../demo/playground/src", import.meta.url)),
  },
  format: "esm",
  minify: false,
  external: ["stridewise"],
});

export const playground = await importSource(source);
export const { runScript } = playground;

export const lessons = Object.entries(lessonFiles()).map((file) => playground.parseLesson(...file));

export const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url), "utf8");

export const lastStep = (script) => runScript(script).steps.at(-1);

/** A tensor's values in logical order, as the page reads them. A complex one gives two each. */
export function valuesOf(run, tensor) {
  if (!run.steps.at(-1).storages.find(({ number }) => number === tensor.storage).bytes) return null;
  const values = draw.elementsOf(run.steps.at(-1), tensor).map(({ value }) => value);
  return values.flatMap((value) =>
    typeof value === "object" ? [value.re, value.im] : Number(value),
  );
}
