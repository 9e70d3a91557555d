// Finds the code samples in Markdown, and turns what their comments claim into assertions.

/** The fenced blocks, each with the line of its opening fence. */
export function samplesIn(markdown) {
  const fences = markdown.matchAll(/^( *)(`{3,}) *(\w*).*\n([\s\S]*?)^\1\2$/gm);
  return Array.from(fences, ({ 3: language, 4: code, index }) => ({
    language,
    code,
    line: markdown.slice(0, index).split("\n").length,
  }));
}

const CLAIM = /\/\/ *(=>|throws [A-Z_]{4,}\b)/;
const VALUE = /^\s*((?:const|let) (\w+) = )?(.+); +\/\/ => (.+)$/;
const THROW = /^\s*(.+); +\/\/ throws ([A-Z_]+)\b/;

function assertionFor(line) {
  const [, thrower, code] = THROW.exec(line) ?? [];
  if (code) {
    const wanted = `{ name: "StridewiseError", code: "${code}" }`;
    return /\bawait\b/.test(thrower)
      ? `await $assert.rejects(async () => { ${thrower}; }, ${wanted});`
      : `$assert.throws(() => { ${thrower}; }, ${wanted});`;
  }
  const [, declaration, name, expression, literal] = VALUE.exec(line) ?? [];
  if (!literal) throw new Error(`a claim must follow a whole statement on its line: ${line}`);
  return declaration
    ? `${declaration}${expression}; $assert.deepEqual(${name}, ${literal});`
    : `$assert.deepEqual(${expression}, ${literal});`;
}

/**
 * A module that runs a sample and checks each `x; // => literal` and `x; // throws CODE`. It also
 * fails if a claim is never reached. Lines keep their numbers in the Markdown.
 */
export function withAssertions({ code, line: fence }) {
  const claims = [];
  const lines = code.split("\n").map((line, i) => {
    if (!CLAIM.test(line)) return line;
    claims.push(fence + 1 + i);
    return `$unreached.delete(${claims.at(-1)}); ${assertionFor(line)}`;
  });
  const prelude = [
    'import $assert from "node:assert/strict";',
    `const $unreached = new Set([${claims}]);`,
    'import { isMainThread as $isMain } from "node:worker_threads";',
    'if ($isMain) process.on("exit", (status) => status || $assert.deepEqual([...$unreached], [], "claims never reached"));',
  ];
  return prelude.join(" ") + "\n".repeat(fence) + lines.join("\n");
}
