// The interpreter against recordings of real PyTorch and NumPy; generate_real.py makes them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { differences } from "./recordings.js";
import { fixture, importSource, lessons, playground, runScript, sw, valuesOf } from "./support.js";

const [, ...cases] = fixture("real.jsonl").trim().split("\n").map(JSON.parse);

function assertClose(actual, expected, name) {
  assert.equal(actual?.length, expected?.length, name);
  for (const [at, value] of (expected ?? []).entries()) {
    assert.ok(
      Math.abs(actual[at] - value) <= 1e-6 * Math.max(1, Math.abs(value)),
      `${name} holds ${actual[at]} at ${at}, not ${value}`,
    );
  }
}

const variablesOf = (run) => run.steps.at(-1).tensors.filter(({ role }) => role === "variable");

for (const recording of cases) {
  const { name, source } = recording;
  test(`as the real library: ${name}`, () => assert.deepEqual(differences(recording), []));

  test(`as JavaScript: ${name}`, async (t) => {
    const run = runScript(source);
    const code = playground.toJavaScript(source);
    const lastNames = variablesOf(run).map(
      (tensor) =>
        [...code.matchAll(new RegExp(`^const (${tensor.name}(_\\d+)?) =`, "gm"))].at(-1)[1],
    );
    t.mock.method(console, "log", () => {});
    const { results } = await importSource(`${code}\nexport const results = [${lastNames}];`);
    for (const [at, tensor] of variablesOf(run).entries()) {
      const made = results[at];
      for (const key of ["shape", "strides", "offset", "dtype"])
        assert.deepEqual(made[key], tensor[key], `${tensor.name}.${key}`);
      if (made.device === "meta") continue;
      assertClose(
        sw.scope(() => Array.from(made.toTypedArray(), Number)),
        valuesOf(run, tensor),
        tensor.name,
      );
    }
  });
}

test("the recordings hold every lesson as it is now", () => {
  const recorded = new Set(cases.map(({ source }) => source));
  for (const lesson of lessons) {
    for (const script of [lesson.setup + lesson.asked, lesson.starter, playground.solved(lesson)]) {
      assert.ok(
        recorded.has(script) || script.includes("import stridewise"),
        `${lesson.id}: run generate_real.py`,
      );
    }
  }
});
