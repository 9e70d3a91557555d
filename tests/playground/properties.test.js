// Seeded properties. PLAYGROUND_RUNS and PLAYGROUND_SEED make a longer or another search.
import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { draw, fixture, playground, runScript, sw, valuesOf } from "./support.js";

const settings = {
  seed: Number(process.env.PLAYGROUND_SEED ?? 1),
  numRuns: Number(process.env.PLAYGROUND_RUNS ?? 300),
};
const check = (...args) => fc.assert(fc.property(...args), settings);

/** Whatever the script, the run ends in order, frees all, and can be laid out. */
function assertOrderly(script) {
  const before = sw.memory();
  const run = runScript(script);
  assert.notEqual(run.failure?.type, "InternalError", run.failure?.message);
  assert.deepEqual([sw.memory().tensors, sw.memory().bytes], [before.tensors, before.bytes]);
  if (run.failure) assert.ok(run.failure.line >= 1 && run.failure.message.length > 0);
  const last = run.steps.at(-1);
  if (last)
    assert.doesNotMatch(
      draw.toSvg(run),
      /="[^"]*(NaN|Infinity)[^"]*"(?<!(href|data-tensor)="[^"]*")/,
    );
}

const snippets = fixture("snippets.txt")
  .split(/^# --- .*\n/m)
  .slice(1);
const tokensOf = (text) => text.match(/\w+|\s+|./g);

test("a script with a few tokens changed", () => {
  const edit = fc.tuple(
    fc.nat(),
    fc.nat(2),
    fc.constantFrom("", ...new Set(snippets.flatMap(tokensOf))),
  );
  check(
    fc.constantFrom(...snippets),
    fc.array(edit, { maxLength: 2, minLength: 1 }),
    (snippet, edits) => {
      const tokens = tokensOf(snippet);
      for (const [at, removed, added] of edits) tokens.splice(at % tokens.length, removed, added);
      assertOrderly(tokens.join(""));
    },
  );
});

test("any text", () => {
  check(fc.oneof(fc.string(), fc.string({ unit: "binary" })), assertOrderly);
});

test("any call with any arguments", () => {
  const names = new Set(snippets.join().match(/(?<=\.)[a-z_]+(?=\()/g));
  const argument = fc.constantFrom(
    ..."x|a|e|m|0|1|-1|2|9|2**40|10**30|1.5|1j|None|True|'F'|()|(2, 3)|(1, -1)|[[]]|[x, a]|...|len|torch.int8|dim=1".split(
      "|",
    ),
  );
  const setup =
    "x = torch.arange(6.).view(2, 3)\na = np.arange(6)\ne = torch.zeros(0, 2)\nm = torch.ones(2, device='meta')\n";
  const owner = fc.constantFrom("x", "a", "e", "m", "torch", "np");
  check(
    owner,
    fc.constantFrom(...names),
    fc.array(argument, { maxLength: 3 }),
    (object, name, args) => {
      for (const use of [`.${name}(${args})`, `[${args}]`, `[${args.slice(1)}] = ${args[0]}`])
        assertOrderly(setup + object + use);
    },
  );
});

test("a tensor slices as a list does", () => {
  const bound = fc.option(fc.integer({ min: -9, max: 9 }), { nil: "" });
  check(fc.nat(7), bound, bound, fc.constantFrom("", 1, 2, 3, -1, -2), (size, ...bounds) => {
    const key = bounds.join(":");
    const run = runScript(`t = np.arange(${size})[${key}]\nprint(list(range(${size}))[${key}])`);
    assert.deepEqual(valuesOf(run, run.steps.at(-1).tensors[0]), JSON.parse(run.output));
  });
});

const link = fc.record({
  code: fc.oneof(fc.string(), fc.string({ unit: "binary" })),
  step: fc.option(fc.nat()),
  selection: fc.option(
    fc.oneof(
      fc.record({ tensor: fc.string(), index: fc.array(fc.nat()) }),
      fc.record({ storage: fc.nat(), byte: fc.nat() }),
    ),
  ),
  embed: fc.boolean(),
});

test("a link survives a browser's address bar", () => {
  check(link, (written) => {
    const { hash } = new URL(playground.writeLink(written), "https://example.org/");
    assert.deepEqual(playground.readLink(hash), structuredClone(written));
  });
});

test("a link that is cut short never opens as another script", () => {
  check(link, fc.nat(), (written, cut) => {
    const whole = playground.writeLink(written);
    try {
      const read = playground.readLink(whole.slice(0, cut % whole.length));
      assert.ok(read === null || read.code === written.code);
    } catch (error) {
      assert.ok(error instanceof playground.LinkError, error);
    }
  });
});
