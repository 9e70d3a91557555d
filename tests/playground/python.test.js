// The interpreter against sessions of real Python; record_python.py makes them.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { fixture, runScript } from "./support.js";

/** What the playground answers to the input that takes these lines, as a console would show it. */
function answerTo({ steps, output }, first, last) {
  let text = "";
  let printed = 0;
  for (const { blockEnd, outputLength, value, failure } of steps) {
    if (first <= blockEnd && blockEnd <= last) {
      text += output.slice(printed, outputLength);
      if (value !== null) text += `${value}\n`;
      if (failure?.caught === false) text += `${failure.type}\n`;
    }
    printed = outputLength;
  }
  return text;
}

for (const name of readdirSync(new URL("fixtures/python", import.meta.url))) {
  test(`as real Python: ${name}`, () => {
    const session = fixture(`python/${name}`);
    const run = runScript(session);
    const differences = [];
    let line = 1;
    for (const exchange of session.split(/^(?=>>> )/m)) {
      const [, input, real] = exchange.match(/^(.*\n(?:\.\.\. .*\n)*)([\s\S]*)/);
      const next = line + exchange.split("\n").length - 1;
      const mine = answerTo(run, line, next - 1);
      if (mine.trimEnd() !== real.trimEnd()) differences.push({ input, real, mine });
      line = next;
    }
    assert.deepEqual(differences, []);
  });
}
