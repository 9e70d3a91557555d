// A fused replay must be impossible to tell from the plain calls, bit for bit.
import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import * as sw from "stridewise";
import { DTYPES, forAll, throwsCode, withRoomFor } from "../support/index.js";
import { attempt, frameOf, leakFree } from "../support/observe.js";
import { LAYOUTS, laidOut } from "../support/operands.js";
import { load, trace, tracedTest } from "./traced-test.js";

// Each is large enough to be fused. The last two fill several boxes.
const SHAPES = [
  [8640],
  [96, 96],
  [2900, 3],
  [3, 54, 55],
  [22, 22, 22],
  [6, 1, 10, 12, 14],
  [331, 420],
  [130, 3, 340],
];
const UNARY =
  "neg abs relu sqrt exp tanh sigmoid floor sign square isnan logicalNot bitwiseNot gelu clone contiguous".split(
    " ",
  );
const BINARY = "add sub mul div maximum pow gt eq logicalAnd bitwiseXor".split(" ");
const CHEAP = "add sub mul div maximum minimum".split(" ");
const IN_PLACE = "add_ mul_ sub_ minimum_ copy_".split(" ");

const from = (list, n) => list[n % list.length];
const like = (b, a) => (b.numel === a.numel ? b.reshape(a.shape) : a);
const rotated = (a, n) => a.permute(a.shape.map((_, dim) => (dim + n) % a.ndim));

/** Each takes two earlier values and a number that chooses among its variants. */
const STEPS = {
  unary: (a, _, n) => a[from(UNARY, n)](),
  binary: (a, b, n) => a[from(BINARY, n)](like(b, a)),
  number: (a, _, n) => a[from([...BINARY, "remainder"], n)](from([2, 3, 0.1], n >> 4)),
  cheapUnary: (a, _, n) => a[from(["neg", "abs", "relu", "square", "sqrt", "clone"], n)](),
  cheapBinary: (a, b, n) => a[from(CHEAP, n)](like(b, a)),
  cheapMirrored: (a, b, n) => like(b, a)[from(CHEAP, n)](a),
  cheapNumber: (a, _, n) => a[from(CHEAP, n)](1.7),
  constant: (a, _, n) => a.sub(sw.tensor(n % 7)),
  broadcast: (a, b, n) => a.mul(like(b, a).narrow(n % a.ndim, 0, 1)),
  where: (a, b) => sw.where(a.gt(1), a, like(b, a)),
  clamp: (a, _, n) => a.clamp(...from([[1, 5], [null, 4], [2]], n)),
  cast: (a, _, n) => a.to(from(DTYPES, n)),
  inPlace: (a, b, n) => a[from(IN_PLACE, n)](like(b, a)),
  inPlaceNumber: (a, _, n) => a[from(IN_PLACE, n)](3),
  setShifted: (a, b) => a.set("1:", like(b, a).slice(":-1")),
  permute: (a, _, n) => rotated(a, n).add(1),
  reshape: (a, _, n) => a.reshape(from([[-1], [2, -1], [-1, 3], [2, 1, -1, 2]], n)).mul(2),
  view: (a, _, n) => from([a.T, a.flip(0), a.unsqueeze(0).squeeze(), a.detach()], n),
  stencil: (a) => a.slice("1:").add(a.slice(":-1")),
  centre: (a) => a.sub(a.amax()),
};

const small = fc.nat(1000);
const step = fc.tuple(fc.constantFrom(...Object.keys(STEPS)), small, small, small);
const input = fc.record({
  dtype: fc.constantFrom("float32", "float32", "float32", ...DTYPES),
  layout: fc.constantFrom("dense", "dense", ...LAYOUTS),
});
const SCENE = {
  shape: fc.constantFrom(...SHAPES),
  inputs: fc.tuple(input, input),
  aliasing: fc.constantFrom("none", "none", "handle", "flipped"),
  steps: fc.array(step, { minLength: 2, maxLength: 40, size: "medium" }),
  returned: fc.array(small, { maxLength: 2 }),
};
// Long stretches of cheap arithmetic on one float dtype run in registers.
const float = fc.record({
  dtype: fc.constantFrom("float32", "float64"),
  layout: fc.constantFrom("dense", "shifted", "transposed"),
});
const cheapStep = fc.tuple(
  fc.constantFrom("cheapUnary", "cheapBinary", "cheapMirrored", "cheapNumber", "inPlace"),
  small,
  small,
  small,
);
const scenes = fc.oneof(
  { weight: 2, arbitrary: fc.record(SCENE) },
  {
    weight: 1,
    arbitrary: fc.record({
      ...SCENE,
      inputs: float.map((one) => [one, one]),
      steps: fc.array(cheapStep, { minLength: 2, maxLength: 20 }),
    }),
  },
);

/** Most steps go on from the latest value. One that is refused is left out. */
function functionOf({ steps, returned }) {
  return (...inputs) => {
    const values = [...inputs];
    for (const [kind, i, j, n] of steps) {
      const first = i % 3 ? values.at(-1) : from(values, i >> 2);
      const { result } = attempt(() => STEPS[kind](first, from(values, j), n));
      if (result) values.push(result);
    }
    return [values.at(-1), ...returned.map((i) => from(values, i))];
  };
}

const bytesOf = (t) => Buffer.from(t.reshape(-1).contiguous().view("uint8").toTypedArray());

function play(fn, { shape, inputs, aliasing }) {
  return sw.scope(() => {
    sw.manualSeed(1);
    const [x, y] = inputs.map(({ dtype, layout }) =>
      laidOut(sw.randn(shape).mul(4).to(dtype), layout),
    );
    const tensors = [x, y, ...fn(x, { none: y, handle: x, flipped: x.flip(0) }[aliasing])];
    return tensors.map((tensor) => ({
      ...frameOf(tensor),
      bytes: bytesOf(tensor),
      storage: tensors.findIndex((other) => other.sharesStorage(tensor)),
      handle: tensors.indexOf(tensor),
    }));
  });
}

test("a fused replay gives the bits, layouts, aliasing and versions of the plain calls", () => {
  const tally = { programs: 0, fused: 0 };
  const check = (scene) =>
    leakFree(() => {
      const fn = functionOf(scene);
      const traced = sw.trace(fn);
      try {
        const expected = play(fn, scene);
        for (const run of ["first", "second"]) {
          play(traced, scene).forEach(({ bytes, ...frame }, i) => {
            const { bytes: expectedBytes, ...expectedFrame } = expected[i];
            assert.deepEqual(frame, expectedFrame);
            assert.ok(bytes.equals(expectedBytes), `tensor ${i} of the ${run} replay of ${traced}`);
          });
        }
        tally.programs++;
        if (String(traced).includes(" cache ")) tally.fused++;
      } finally {
        traced.dispose();
      }
    });
  forAll([scenes], check, 100);
  assert.ok(tally.fused > tally.programs / 2, JSON.stringify(tally));
});

/** For each step, what kind it is and the loop that it was fused in. */
const fusionOf = (traced) =>
  Array.from(
    String(traced).matchAll(/\) +(cache|copy|view|write) .*?(?:loop (\d+))?$/gm),
    ([, kind, loop]) => kind + (loop ?? ""),
  ).join(" ");

tracedTest("casts, constants and views stay in one loop, which allocates only its result", () => {
  const normalise = trace((image) =>
    image
      .to("float32")
      .div(255)
      .sub(sw.tensor([0.5, 0.4, 0.3]))
      .permute(2, 0, 1)
      .mul(4)
      .contiguous(),
  );
  const image = sw.full([100, 100, 3], 255, { dtype: "uint8" });
  const planes = withRoomFor(4 * image.numel + 100, () => normalise(image));
  assert.equal(fusionOf(normalise), "cache1 cache1 copy cache1 view cache1 copy1");
  assert.match(String(normalise), /peak: 120012 bytes/);
  assert.deepEqual(planes.slice(":, 99, 99").mul(10).round().toArray(), [20, 24, 28]);
});

tracedTest("a write joins the loop unless it would disturb what the loop reads", () => {
  const smooth = trace((to, u) => to.set("1:-1", u.slice("2:").add(u.slice(":-2")).mul(0.5)));
  const u = sw.arange(10000).square().remainder(7);
  const expected = smooth(u.clone(), u).toArray();
  assert.equal(fusionOf(smooth), "view view cache1 cache1 write1");
  assert.deepEqual(smooth(u, u).toArray(), expected);
  assert.equal(fusionOf(smooth), "view view cache1 copy1 write");
  assert.equal(u.version, 1);
});

tracedTest("a loop writes over an intermediate that nothing else needs", () => {
  const f = trace((x) => x.cumsum(0).add(1).mul(2));
  const x = sw.ones([10000]);
  assert.equal(withRoomFor(x.nbytes, () => f(x)).get(9999), 20002);
  assert.equal(fusionOf(f), "copy cache1 copy1");
});

tracedTest("a chain too long for one loop goes on in the next", () => {
  const f = trace((x) => Array.from({ length: 100 }).reduce((sum) => sum.add(1), x));
  assert.ok(
    f(sw.zeros([9000]))
      .eq(100)
      .all()
      .item(),
  );
  assert.match(fusionOf(f), /^(cache1 )+copy1 (cache2 )+copy2/);
});

tracedTest("steps that autograd records are not fused, and those under noGrad are", () => {
  const f = trace((x) => x.mul(x).add(1));
  const x = sw.full([9000], 3, { requiresGrad: true });
  f(x).sum().backward();
  assert.equal(fusionOf(f), "copy copy");
  assert.equal(x.grad.get(0), 6);
  const descend = trace((w, grad) => sw.noGrad(() => w.sub_(grad.mul(0.5))));
  assert.equal(descend(x, x.grad).get(0), 0);
  assert.match(String(descend), /cache .* loop 1, noGrad\n.*write .* loop 1, noGrad/);
});

tracedTest("a loaded program is fused at any size", () => {
  const program = load(
    trace((x) => x.add(1).to("float64").sqrt().to("float32")).save([{ shape: [null] }]),
  );
  const x = sw.full([20000], 8);
  assert.equal(withRoomFor(x.nbytes, () => program(x)).get(19999), 3);
});

tracedTest("the writes before a step that fails are made, and none without room", () => {
  const f = trace((x, divisor) => x.add_(1).mul(2).floorDivide(divisor));
  const [x, divisor] = [9000, 1].map((size) => sw.zeros([size], { dtype: "int32" }));
  throwsCode(() => f(x, divisor), "ARGUMENT", /^floorDivide: an integer divisor is 0/);
  assert.deepEqual([x.get(0), x.version], [1, 1]);
  withRoomFor(100, () => throwsCode(() => f(x, divisor), "OUT_OF_MEMORY", /no room for 36000/));
  assert.deepEqual([x.get(0), x.version], [1, 1]);
});
