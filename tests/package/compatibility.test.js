// fixtures/public-api.json lists what users may rely on. Add to it freely; removing a name or
// changing a number breaks them.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Tensor } from "stridewise";
import { compile, installLibrary } from "./support/c-library.js";
import { linkedApp, typecheck } from "./support/consumer.js";
import { FIXTURES, ROOT, run } from "./support/shell.js";

const pinned = JSON.parse(readFileSync(join(FIXTURES, "public-api.json")));
const headers = readdirSync(join(ROOT, "include"));
const includes = ["stdio.h", ...headers].map((header) => `#include <${header}>\n`).join("");
const prefix = await installLibrary();

const { exports } = JSON.parse(readFileSync(join(ROOT, "package.json")));
const exported = {};
for (const subpath of Object.keys(exports).filter((subpath) => exports[subpath].types)) {
  const entry = `stridewise${subpath.slice(1)}`;
  exported[entry] = Object.keys(await import(entry));
}
const members = Object.getOwnPropertyNames(Tensor.prototype).filter(
  (name) => name !== "constructor",
);

function gone(wanted, present = []) {
  return wanted.filter((name) => !present.includes(name));
}

function compiles(lines) {
  const app = linkedApp();
  writeFileSync(join(app, "names.ts"), lines.join("\n"));
  return typecheck(app, "names.ts");
}

/** TypeScript that compiles only if the union `type` is exactly these names. */
function exactly(type, names) {
  return `({ ${names.map((name) => `${name}: true`)} }) satisfies Record<${type}, true>;`;
}

async function printedByC(statements, declarations = "") {
  const source = `${includes}${declarations}\nint main(void) {\n${statements.join("\n")}\n}\n`;
  return (await run(await compile(prefix, source), [])).trim().split("\n");
}

test("no export and no member of Tensor has gone", () => {
  for (const [entry, names] of Object.entries(pinned.exports)) {
    assert.deepEqual(gone(names, exported[entry]), [], `gone from ${entry}`);
  }
  assert.deepEqual(gone(pinned.tensorMembers, members), []);
});

test("no exported type has gone", () =>
  compiles(
    Object.entries(pinned.types).map(
      ([entry, names]) => `export type { ${names} } from "${entry}";`,
    ),
  ));

test("the declarations name exactly what exists at run time", () =>
  compiles([
    'import type { ErrorCode, Tensor } from "stridewise";',
    ...Object.entries(exported).map(([entry, names]) =>
      exactly(`keyof typeof import("${entry}")`, names),
    ),
    exactly("keyof Tensor & string", members),
    exactly("ErrorCode", Object.keys(pinned.errorCodes)),
  ]));

test("every C function that is pinned or declared links", async () => {
  const text = headers.map((header) => readFileSync(join(ROOT, "include", header), "utf8"));
  const declared = Array.from(
    text.join("").matchAll(/^\w[^(;\n]*\b(sw_\w+)\(/gm),
    ([, name]) => name,
  );
  assert.deepEqual(gone(pinned.cFunctions, declared), []);
  const table = `void (*volatile functions[])(void) = {${declared.map((name) => `(void (*)(void))${name}`)}};`;
  assert.deepEqual(await printedByC(['puts(functions[0] ? "linked" : "");'], table), ["linked"]);
});

test("no C type or macro has gone, and each constant keeps its number", async () => {
  const printed = await printedByC(
    Object.keys(pinned.cConstants).map((name) => `printf("${name} %d\\n", (int)${name});`),
    [
      ...pinned.cTypes.map((name) => `${name} *pointer_to_${name};`),
      ...pinned.cMacros.map((name) => `#ifndef ${name}\n#error ${name} has gone\n#endif`),
    ].join("\n"),
  );
  assert.deepEqual(
    printed,
    Object.entries(pinned.cConstants).map((pair) => pair.join(" ")),
  );
});

test("each error code keeps its number and its name", async () => {
  const codes = Object.entries(pinned.errorCodes);
  const printed = await printedByC(
    codes.map(([code]) => `printf("%s %d\\n", sw_status_name(SW_ERR_${code}), SW_ERR_${code});`),
  );
  assert.deepEqual(
    printed,
    codes.map((pair) => pair.join(" ")),
  );
});
