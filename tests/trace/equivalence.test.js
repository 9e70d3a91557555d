// A plain call, a replay and a loaded program must be impossible to tell apart.
import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import * as sw from "stridewise";
import { weightedSum } from "../support/finite-differences.js";
import { forAll } from "../support/index.js";
import { attempt, frameOf, leakFree, numbersOf } from "../support/observe.js";
import { OPS } from "../support/op-examples.js";
import { isInexact, LAYOUTS, laidOut, operand, operandsOf } from "../support/operands.js";
import { functionOf, programs, SIDE, smoothPrograms } from "../support/random-programs.js";

const MATRIX = { shape: [SIDE, SIDE], dtype: "float64" };
const SOURCE = { shape: [SIDE + 1, SIDE] };

const WINDOWS = {
  top: (source) => source.slice(":-1"),
  bottom: (source) => source.slice("1:"),
  transposed: (source) => source.slice(":-1").T,
  reversed: (source) => source.slice(":0:-1"),
  expanded: (source) => source.slice("2").expand(MATRIX.shape),
};
const SOURCES = {
  constant: (root) => root,
  leaf: (root) => root.requiresGrad_(),
  computed: (root) => root.requiresGrad_().mul(1),
};

const windows = fc.constantFrom(...Object.keys(WINDOWS));
const sources = fc.constantFrom("constant", "computed", "computed", "leaf");
const scenes = fc.record({
  sources: fc.tuple(sources, sources),
  windows: fc.tuple(windows, windows),
  aliasing: fc.constantFrom("none", "storage", "handle"),
  noGrad: fc.constantFrom(false, false, false, true),
});
/** The repeats meet the cache, and the layouts that a program remembers from its last run. */
const visits = fc
  .array(scenes, { minLength: 2, maxLength: 3 })
  .map((list) => [list[0], ...list, list[0]]);

function stage(scene) {
  const roots = [0, 1].map((seed) => operand(SOURCE, seed));
  const bases = roots.map((root, i) => SOURCES[scene.sources[i]](root));
  const first = WINDOWS[scene.windows[0]](bases[0]);
  const second = WINDOWS[scene.windows[1]](bases[scene.aliasing === "none" ? 1 : 0]);
  return { roots, bases, inputs: [first, scene.aliasing === "handle" ? first : second] };
}

/** Values, layouts, versions, which share a storage or a handle, and then the gradients. */
function aftermath(tensors, roots) {
  const seen = tensors.map((tensor) => ({
    ...frameOf(tensor),
    values: numbersOf(tensor),
    storage: tensors.findIndex((other) => other.sharesStorage(tensor)),
    handle: tensors.indexOf(tensor),
  }));
  const { code } = attempt(() =>
    tensors
      .filter(isInexact)
      .reduce((sum, tensor) => weightedSum(tensor).add(sum), sw.zeros([]))
      .backward(),
  );
  return { seen, code, gradients: roots.map(({ grad }) => grad && numbersOf(grad)) };
}

function play(fn, scene) {
  return sw.scope(() => {
    const { roots, bases, inputs } = stage(scene);
    sw.manualSeed(3);
    const { result, code } = attempt(() =>
      scene.noGrad ? sw.noGrad(() => fn(...inputs)) : fn(...inputs),
    );
    return code ? "refused" : aftermath([...bases, ...inputs, ...result], roots);
  });
}

test("a replay and a loaded program do what the plain call does, as layouts change", () => {
  const tally = { ran: 0, refused: 0 };
  // A replay may free or reuse the values that are not returned.
  forAll([programs, fc.constantFrom(0, -1, -2), visits], (program, firstReturned, sequence) =>
    leakFree(() => {
      const fn = (a, b) => functionOf(program)(a, b).slice(firstReturned);
      const traced = sw.trace(fn);
      const { result: file } = attempt(() => traced.save([MATRIX, MATRIX]));
      const loaded = file && sw.loadProgram(file);
      for (const scene of sequence) {
        const plain = play(fn, scene);
        assert.deepEqual(play(traced, scene), plain);
        if (loaded) assert.deepEqual(play(loaded, scene), plain);
        tally[plain === "refused" ? "refused" : "ran"]++;
      }
      traced.dispose();
      loaded?.dispose();
    }),
  );
  assert.ok(tally.ran > tally.refused, JSON.stringify(tally));
});

test("backward inside a trace gives the plain call's gradients", () => {
  const check = (program, sequence) => {
    const fn = (a, b) => {
      const values = functionOf(program)(a.clone(), b.mul(a));
      weightedSum(sw.stack(values)).backward();
      return [a.grad ?? [], b.grad ?? []].flat();
    };
    const traced = sw.trace(fn);
    for (const scene of sequence) {
      const onLeaves = (f) => (a, b) => {
        const first = a.detach().requiresGrad_();
        return f(first, a === b ? first : b.detach().requiresGrad_());
      };
      assert.deepEqual(play(onLeaves(traced), scene), play(onLeaves(fn), scene));
    }
    traced.dispose();
  };
  forAll([programs, visits], check, 60);
});

test("a functional replay leaves its inputs alone, and gives the plain call's values", () => {
  forAll([smoothPrograms, visits], (program, sequence) => {
    const fn = functionOf(program);
    const traced = sw.trace(fn, { functional: true });
    const { result: file } = attempt(() => traced.save([MATRIX, MATRIX]));
    const forms = file ? [traced, sw.loadProgram(file)] : [traced];
    for (const scene of sequence) {
      const apart = [0, 1].map(
        (i) => stage({ ...scene, sources: ["constant", "constant"] }).inputs[i],
      );
      const plain = attempt(() => fn(...apart).map(numbersOf));
      const { bases, inputs } = stage(scene);
      const before = bases.map(numbersOf);
      for (const form of forms) {
        const replayed = attempt(() => form(...inputs).map(numbersOf));
        assert.deepEqual([replayed.code, replayed.result], [plain.code, plain.result]);
      }
      assert.deepEqual(bases.map(numbersOf), before);
      assert.deepEqual([bases[0].version, bases[1].version], [0, 0]);
    }
    for (const form of forms) form.dispose();
  });
});

for (const { name, examples: all, writes } of OPS) {
  const examples = all.filter(({ sizeFromValues }) => !sizeFromValues);
  if (examples.length === 0) continue;

  test(`${name} is the same when called, replayed and loaded`, () => {
    for (const example of examples) {
      const playOn = (fn, layout) =>
        sw.scope(() => {
          const roots = operandsOf(example).map((input) =>
            laidOut(input, layout).requiresGrad_(isInexact(input)),
          );
          const inputs = writes ? roots.with(0, roots[0].clone()) : roots;
          const { result, code } = attempt(() => fn(...inputs));
          return code ?? aftermath([...inputs, result], roots);
        });
      leakFree(() => {
        const traced = sw.trace(example.call);
        const loaded = sw.loadProgram(traced.save(operandsOf(example)));
        for (const layout of ["dense", "dense", ...LAYOUTS.slice(-2)]) {
          const plain = playOn(example.call, layout);
          assert.deepEqual(playOn(traced, layout), plain, layout);
          assert.deepEqual(playOn(loaded, layout), plain, layout);
        }
        traced.dispose();
        loaded.dispose();
      });
    }
  });
}
