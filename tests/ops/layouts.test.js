// What must hold for every row of the op table. Which dtypes an op refuses is in pytorch.test.js.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as sw from "stridewise";
import { assertNear, attempt, leakFree, numbersOf } from "../support/observe.js";
import { OPS } from "../support/op-examples.js";
import { LAYOUTS, laidOut, operand, operandsOf, repeatedByStride } from "../support/operands.js";
import { retyped } from "./recording.js";

/** Sums and products may be taken in another order on another layout. */
const REORDERING = { float64: 1e-12, float32: 1e-5, float16: 2e-3, bfloat16: 2e-2 };
const DTYPES = [...Object.keys(REORDERING), "int8", "int64", "uint16", "bool"];

function assertSameOutcome(row, call, strided, dense, label) {
  const got = attempt(() => call(...strided));
  const wanted = attempt(() => call(...dense));
  assert.equal(got.code, wanted.code, `${label}: ${got.message ?? wanted.message}`);
  if (got.code) return;
  const { shape, dtype } = wanted.result;
  assert.deepEqual([got.result.shape, got.result.dtype], [shape, dtype], label);
  const reorders = ["reduce", "along", "matmul", "nn"].includes(row.family);
  const tolerance = reorders ? (REORDERING[dtype] ?? 1e-12) : 0;
  assertNear(numbersOf(got.result), numbersOf(wanted.result), tolerance, label);
}

for (const row of OPS) {
  const anyLayout = row.examples.filter(({ needsStrides }) => !needsStrides);

  if (anyLayout.length > 0) {
    test(`${row.name} gives on any layout what it gives on a dense one`, () => {
      for (const [example, dtype] of anyLayout.flatMap((e) => DTYPES.map((dtype) => [e, dtype]))) {
        if (row.name === "view(dtype)" && sw.itemSizes[dtype] !== 8) continue;
        leakFree(() => {
          const inputs = retyped(example, dtype);
          const dense = (tensors) => tensors.map((input) => laidOut(input, "dense"));
          LAYOUTS.forEach((layout, turn) => {
            const mixed = inputs.map((t, i) => laidOut(t, LAYOUTS[(turn + i) % LAYOUTS.length]));
            assertSameOutcome(row, example.call, mixed, dense(inputs), `${dtype}, ${layout}`);
          });
          if (row.name === "isolate") return;
          const repeated = inputs.map((t, i) => (row.writes && i === 0 ? t : repeatedByStride(t)));
          assertSameOutcome(row, example.call, repeated, dense(repeated), `${dtype}, stride 0`);
        });
      }
    });
  }

  test(`${row.name} changes only what it may, and leaks nothing`, () => {
    for (const example of row.examples) {
      leakFree(() => {
        const inputs = operandsOf(example);
        const before = inputs.map(numbersOf);
        const result = example.call(...inputs);
        const bumps = row.writes || row.name === "bumpVersion";
        inputs.forEach((input, i) => {
          assert.equal(input.version, bumps && i === 0 ? 1 : 0);
          assert.equal(result === input, bumps && i === 0);
          if (!row.writes || i > 0) assert.deepEqual(numbersOf(input), before[i]);
        });
        if (row.family === "view") assert.ok(result.sharesStorage(inputs[0]));
      });
    }
  });
}

test("an elementwise op that widens its operands gives what it gives on wide ones", () => {
  let checked = 0;
  for (const row of OPS.filter(({ family, writes }) => family === "elementwise" && !writes)) {
    for (const dtype of ["bool", "int8"]) {
      leakFree(() => {
        const [example] = row.examples;
        const inputs = retyped(example, dtype);
        const { result } = attempt(() => example.call(...inputs));
        if (!result || [dtype, "bool"].includes(result.dtype)) return;
        const wide = inputs.map((input) => input.to(result.dtype));
        assertSameOutcome(row, example.call, inputs, wide, `${row.name} of ${dtype}`);
        checked++;
      });
    }
  }
  assert.ok(checked > 40);
});

test("a sum of bools holds only 0 and 1, however few they are", () => {
  leakFree(() => {
    const flags = sw.tensor([true, false], { dtype: "bool" });
    assert.deepEqual([...flags.add(flags).toBytes()], [1, 0]);
    assert.deepEqual([...flags.clone().add_(flags).toBytes()], [1, 0]);
  });
});

const IN_PLACE = OPS.filter((row) => row.name === row.inPlaceName && row.family === "elementwise");

for (const { name, examples } of IN_PLACE) {
  const fresh = name.slice(0, -1);
  const count = examples[0].inputs.length;

  test(`${name} writes what ${fresh} gives, however its operands overlap`, () => {
    const OVERLAPS = [
      (t) => t,
      (t) => t.T,
      (t) => t.flip([0, 1]),
      (t) => t.slice(":, :1"),
      (t) => t.slice("-1"),
      (t) => t.slice("3, 4"),
      (t) => t.diagonal(),
      (t) => t.asStrided(t.shape, t.strides, t.offset - 1),
      (t) => t.asStrided(t.shape, t.strides, t.offset + 1),
    ];
    const onFloats = examples[0].inputs[0].dtype === "float64";
    for (const dtype of onFloats ? ["float32", "float64", "float16"] : ["int32"]) {
      OVERLAPS.forEach((_, turn) => {
        leakFree(() => {
          const base = operand({ shape: [11, 9], dtype, low: 0.5 });
          const target = base.slice("1:-1");
          const others = OVERLAPS.concat(OVERLAPS).slice(turn, turn + count - 1);
          const operands = others.map((overlap) => overlap(target));
          const wanted = sw.cat([
            base.slice(":1"),
            target[fresh](...operands).to(dtype),
            base.slice("-1:"),
          ]);
          target[name](...operands);
          assert.deepEqual(numbersOf(base), numbersOf(wanted), `${dtype}, ${others}`);
        });
      });
    }
  });

  test(`${name} refuses a destination that overlaps itself`, () => {
    leakFree(() => {
      const [first, ...others] = operandsOf(examples[0]);
      const before = numbersOf(first);
      const call = () => examples[0].call(repeatedByStride(first), ...others);
      assert.throws(call, { code: "SELF_OVERLAP" });
      assert.deepEqual([numbersOf(first), first.version], [before, 0]);
    });
  });
}

/** Sizes that fill vectors and tiles, and leave a part of each over. */
const enlarged = (spec) => ({
  ...spec,
  shape: spec.shape.map((size) => (size < 3 ? size : 6 * size + 1)),
});

for (const row of OPS.filter(({ family }) => /elementwise|reduce|along|matmul/.test(family))) {
  test(`${row.name} gives the same on any layout at larger sizes too`, () => {
    for (const { inputs, call } of row.family === "elementwise"
      ? [row.examples[0]]
      : row.examples) {
      for (const dtype of ["float64", "int16"]) {
        leakFree(() => {
          const dense = retyped({ inputs: inputs.map(enlarged) }, dtype);
          for (const layout of ["transposed", "reversed", "scrambled"]) {
            const [strided, plain] = [layout, "dense"].map((to) =>
              dense.map((t) => laidOut(t, to)),
            );
            assertSameOutcome(row, call, strided, plain, `${dtype}, ${layout}`);
          }
        });
      }
    }
  });
}
