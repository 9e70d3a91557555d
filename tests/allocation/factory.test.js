// A storage factory that fails, throws, re-enters the library or disposes of operands.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as sw from "stridewise";
import { Arena } from "../support/arena.js";
import { counting, throwsCode } from "../support/index.js";
import { attempt, leakFree } from "../support/observe.js";
import { failEachAllocation } from "./failing.js";

const arena = new Arena(1 << 16);
sw.registerStorageFactory("custom", arena);

const custom = (data, options) => sw.tensor(data, { device: "custom", ...options });

/** `fn` gets a way to run something at the start of the arena's next allocate or release. */
function arenaTest(name, fn) {
  test(name, ({ mock }) => {
    const beforeNext = (method, interfere) => {
      const replaced = mock.method(arena, method, (...args) => {
        replaced.mock.restore();
        interfere();
        return arena[method](...args);
      });
    };
    leakFree(() => fn(beforeNext, mock));
    assert.deepEqual(arena.live, new Map());
  });
}

const trainOn = (x) =>
  x
    .mul(x.flip([0]))
    .softmax(0)
    .slice("0")
    .backward();

arenaTest("ops and backward on custom fail cleanly at each allocation of the heap", () => {
  assert.ok(failEachAllocation(() => [custom([1, 2], { requiresGrad: true })], trainOn) > 0);
  assert.ok(
    failEachAllocation(
      () => [],
      () => sw.free(sw.malloc(8)),
    ) > 0,
  );
});

arenaTest("they fail cleanly at each allocation of the factory too", (_, mock) => {
  const x = custom([1, 2], { requiresGrad: true });
  let failures = 0;
  for (; ; failures++) {
    const allocate = mock.method(arena, "allocate");
    allocate.mock.mockImplementationOnce(() => null, failures);
    const { code } = sw.scope(() => attempt(() => trainOn(x)));
    allocate.mock.restore();
    if (!code) break;
    assert.deepEqual([code, x.grad, arena.live.size], ["OUT_OF_MEMORY", null, 1]);
  }
  assert.ok(failures > 3);
  assert.deepEqual(x.grad.toArray(), [0, 0]);
});

arenaTest("what allocate throws is the cause of an OUT_OF_MEMORY", (beforeNext) => {
  const thrown = new RangeError("no more");
  beforeNext("allocate", () => {
    throw thrown;
  });
  assert.equal(throwsCode(() => custom([1]), "OUT_OF_MEMORY", /no more/).cause, thrown);
  throwsCode(() => counting(2).view([3]), "SHAPE");
});

arenaTest("what release throws is logged, and the storage is gone all the same", (_, mock) => {
  const logged = mock.method(console, "error", () => {});
  const thrown = new Error("late");
  mock.method(arena, "release", (...args) => {
    Arena.prototype.release.apply(arena, args);
    throw thrown;
  });
  custom([1]).dispose();
  assert.equal(logged.mock.calls[0].arguments.at(-1), thrown);
});

arenaTest(
  "an op started by the factory is refused, and the outer one is unharmed",
  (beforeNext) => {
    const t = counting(2, 3).to("custom");
    const OUTER = [
      () => t.add(1),
      () => t.sum([1], { keepDim: true }),
      () => sw.cat([t, t, t, t], 1),
      () => custom([1, 2, 3]),
      () => t.set("::-1, 1:", t.slice(":, :2")).set("::-1, 1:", counting(2, 2)),
      () => t.T.toArray(),
    ];
    const INNER = [() => t.mul(99), () => t.amax([0]), () => sw.full([3], 7), () => t.slice("0")];
    const shown = (result) => result.toArray?.() ?? result;
    for (const outer of OUTER) {
      for (const method of ["allocate", "release"]) {
        let codes;
        beforeNext(method, () => {
          sw.tensor([7, 7, 7]).dispose();
          codes = INNER.map((inner) => attempt(inner).code);
        });
        const disturbed = sw.scope(() => shown(outer()));
        custom([0]).dispose();
        assert.deepEqual(codes, Array(INNER.length).fill("ARGUMENT"));
        assert.deepEqual(disturbed, shown(outer()), `${method} during ${outer}`);
      }
    }
  },
);

/** Takes and overwrites small blocks, so that freed ones do not keep their contents by luck. */
function scribble() {
  const blocks = Array.from({ length: 200 }, (_, i) => sw.malloc(4 * i));
  for (const block of blocks) sw.free(block);
}

arenaTest("allocate may dispose of the operands, or grow the heap", (beforeNext) => {
  const USES = [
    (a, b) => a.add(b),
    (a, b) => sw.stack([a, b, a, b]),
    (_, b) => b.to("custom"),
    (a, b) => {
      const f = sw.trace((x, y) => x.neg().add(y).mul(x));
      const result = f(a, b);
      f.dispose();
      return result;
    },
  ];
  for (const use of USES) {
    const operands = () => [custom([1, 2]), sw.tensor([10, 20])];
    const expected = use(...operands()).toArray();
    const doomed = operands();
    beforeNext("allocate", () => {
      for (const tensor of doomed) tensor.dispose();
      scribble();
    });
    assert.deepEqual(use(...doomed).toArray(), expected);
  }
  beforeNext("allocate", () => sw.free(sw.malloc(sw.memory().heapBytes)));
  assert.deepEqual(custom([1, 2]).toArray(), [1, 2]);
});

arenaTest("allocate may dispose of the tensor that backward started from", (beforeNext) => {
  const x = custom([1, 2], { requiresGrad: true });
  const [y, gradient] = [x.mul(x), custom([1, 10])];
  beforeNext("allocate", () => {
    y.dispose();
    gradient.dispose();
    scribble();
  });
  y.backward(gradient);
  assert.deepEqual(x.grad.toArray(), [2, 40]);
});

arenaTest("release may dispose of other tensors", (beforeNext) => {
  const [first, second] = [custom([1]), custom([2])];
  beforeNext("release", () => second.dispose());
  first.dispose();
  assert.equal(arena.live.size, 0);
});
