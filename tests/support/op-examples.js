// The examples of every op, from tests/ops/examples, for the tests that loop over the op table.
import { readdirSync } from "node:fs";
import * as sw from "stridewise";

const FOLDER = new URL("../ops/examples/", import.meta.url);

const written = new Map();
for (const file of readdirSync(FOLDER)) {
  const { default: byName } = await import(new URL(file, FOLDER));
  for (const [name, examples] of Object.entries(byName)) {
    written.set(name, { examples, group: file.replace(/\.js$/, "") });
  }
}

function forName(name, example) {
  const draw = example.call.bind(name);
  const seeded = (...inputs) => {
    sw.manualSeed(7);
    return draw(...inputs);
  };
  const snakeCase = name.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
  const python = example.python.replaceAll("$", snakeCase);
  return { ...example, draw, call: example.random ? seeded : draw, python };
}

/**
 * One entry for each name of each row, with its examples: see ops/example.js. `group` names their
 * file. A row that `writes` changes its first input.
 */
export const OPS = sw.ops().flatMap((row) =>
  [row.name, row.inPlaceName ?? []].flat().map((name) => {
    const { examples = [], group } = written.get(name) ?? written.get(row.name) ?? {};
    const usable = examples.filter(({ freshOnly }) => name === row.name || !freshOnly);
    if (usable.length === 0) throw new Error(`the op ${name} needs an example in ${FOLDER}`);
    return {
      ...row,
      name,
      group,
      examples: usable.map((example) => forName(name, example)),
      writes: row.family === "write" || name === row.inPlaceName,
    };
  }),
);
