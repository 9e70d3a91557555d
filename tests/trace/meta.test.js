// A meta tensor gets the layouts and the errors of a real one, and has no bytes.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as sw from "stridewise";
import { weightedSum } from "../support/finite-differences.js";
import { attempt, frameOf, leakFree } from "../support/observe.js";
import { OPS } from "../support/op-examples.js";
import { isInexact, LAYOUTS, laidOut, operandsOf, repeatedByStride } from "../support/operands.js";

const SHAPES = [[], [0], [1], [5], [3, 0], [4, 3], [1, 4], [2, 2, 2], Array(16).fill(1)];

/** Ways to make an example's inputs, most of which some op must refuse. */
function* variations({ inputs }) {
  const arranged = (specs, arrange) => (device) =>
    operandsOf({ inputs: specs }).map((input, i) => arrange(input.to(device), i));
  const asItIs = (input) => input;
  for (const layout of LAYOUTS) yield arranged(inputs, (input) => laidOut(input, layout));
  yield arranged(inputs, repeatedByStride);
  yield arranged(inputs, (input) => input.requiresGrad_(isInexact(input)));
  for (const dtype of Object.keys(sw.itemSizes)) {
    const retyped = inputs.map((spec) => ({ ...spec, dtype, low: 1, high: 3 }));
    yield arranged(retyped, asItIs);
    if (inputs.length > 1) yield arranged(inputs.with(0, retyped[0]), asItIs);
  }
  for (const shape of SHAPES) {
    for (const [i, spec] of inputs.entries()) {
      yield arranged(inputs.with(i, { ...spec, shape }), asItIs);
    }
  }
}

function observe(call, makeInputs, device) {
  const inputs = makeInputs(device);
  const { result, code, message } = attempt(() => call(...inputs));
  if (result) assert.equal(result.device, device);
  return {
    code,
    message,
    result: result && { ...frameOf(result), bytes: result.storage.nbytes },
    aliases: result && inputs.map((input) => input.sharesStorage(result)),
    versions: inputs.map((input) => input.version),
  };
}

for (const { name, examples: all, differentiable, writes } of OPS) {
  for (const example of all.filter(({ sizeFromValues }) => sizeFromValues)) {
    test(`${name} is NO_DATA where the size of its result depends on values`, () => {
      leakFree(() => {
        const inputs = operandsOf(example).map((input) => input.to("meta"));
        assert.throws(() => example.call(...inputs), { code: "NO_DATA" });
      });
    });
  }
  const examples = all.filter(({ sizeFromValues }) => !sizeFromValues);
  if (examples.length === 0) continue;

  test(`${name} infers and refuses on meta tensors as on real ones`, () => {
    for (const example of examples) {
      for (const makeInputs of variations(example)) {
        leakFree(() => {
          const real = observe(example.call, makeInputs, "cpu");
          const dry = observe(example.call, makeInputs, "meta");
          if (example.checksValues && real.code && !dry.code) return;
          assert.deepEqual(dry, real);
        });
      }
    }
  });

  if (!differentiable) continue;
  test(`backward through ${name} gives meta leaves the layouts of real gradients`, () => {
    for (const example of examples) {
      const gradientsOn = (device) => {
        const leaves = operandsOf(example).map((input) =>
          laidOut(input.to(device), example.needsStrides ? "dense" : "transposed").requiresGrad_(
            isInexact(input),
          ),
        );
        const result = example.call(writes ? leaves[0].clone() : leaves[0], ...leaves.slice(1));
        if (result.requiresGrad) weightedSum(result).backward();
        return leaves.map(({ grad }) => grad && [grad.shape, grad.strides, grad.device === device]);
      };
      leakFree(() => assert.deepEqual(gradientsOn("meta"), gradientsOn("cpu")));
    }
  });
}

const meta = (shape, options) => sw.zeros(shape, { device: "meta", ...options });

const READS = {
  item: (t) => t.slice("0").item(),
  get: (t) => t.get(0),
  toArray: (t) => t.toArray(),
  toTypedArray: (t) => t.toTypedArray(),
  toBytes: (t) => t.toBytes(),
  dataPtr: (t) => t.slice("1:").dataPtr(),
  withData: (t) => t.withData(() => {}),
  maskedSelect: (t) => t.maskedSelect(t.gt(0)),
};

for (const [name, read] of Object.entries(READS)) {
  test(`${name} is NO_DATA on a meta tensor, and points to customOp inside a trace`, () => {
    leakFree(() => {
      assert.throws(() => read(meta([3])), { code: "NO_DATA" });
      const refusal = { code: "NO_DATA", message: /customOp/ };
      assert.throws(() => sw.trace(read)(sw.ones([3])), refusal);
      const captured = sw.ones([3]);
      assert.throws(() => sw.trace(() => read(captured))(), refusal);
    });
  });
}

test("no write takes a meta tensor into a real one", () => {
  for (const { name, examples } of OPS.filter(({ writes }) => writes)) {
    for (const example of examples.filter(({ inputs }) => inputs.length > 1)) {
      leakFree(() => {
        const [real, ...others] = operandsOf(example);
        const lastIsMeta = others.with(-1, others.at(-1).to("meta"));
        assert.throws(() => example.call(real, ...lastIsMeta), { code: "NO_DATA" }, name);
        assert.equal(real.version, 0);
      });
    }
  }
  assert.throws(() => meta([2]).to("cpu"), { code: "NO_DATA" });
});

test("one meta operand makes the result meta, and a real one may be written into it", () => {
  leakFree(() => {
    assert.equal(sw.ones([2]).add(meta([2])).device, "meta");
    assert.equal(sw.cat([sw.ones([2]), meta([2])]).device, "meta");
    assert.equal(meta([2]).add_(sw.ones([2])).version, 1);
  });
});

test("a model of terabytes is planned, forward and backward, with no bytes", () => {
  leakFree(() => {
    const { bytes } = sw.memory();
    const weight = meta([2 ** 20, 2 ** 20], { requiresGrad: true });
    const scores = meta([64, 2 ** 12, 2 ** 20])
      .matmul(weight.T)
      .softmax(-1);
    scores.sum().backward();
    assert.deepEqual(scores.strides, [2 ** 32, 2 ** 20, 1]);
    assert.equal(scores.slice("-1").offset, 63 * 2 ** 32);
    assert.equal(weight.grad.storage.nbytes, 2 ** 42);
    assert.equal(sw.memory().bytes, bytes);
    assert.throws(() => scores.T.view([-1]), { code: "NOT_VIEWABLE" });
    assert.throws(() => scores.asStrided([2], [2 ** 38]), { code: "OUT_OF_BOUNDS" });
  });
});

test("a stale saved tensor is VERSION on the meta device too", () => {
  leakFree(() => {
    const y = meta([3], { requiresGrad: true }).exp();
    y.add_(1);
    assert.throws(() => y.sum().backward(), { code: "VERSION", savedBy: "exp" });
  });
});
