// What a replay does: results, aliasing, writes, captured tensors and gradients.
import assert from "node:assert/strict";
import * as sw from "stridewise";
import { counting, throwsCode } from "../support/index.js";
import { attempt, frameOf } from "../support/observe.js";
import { leaf } from "../support/operands.js";
import { trace, tracedTest } from "./traced-test.js";

tracedTest("f(t, t) and f(a, b) share one program that has two inputs", () => {
  const f = trace((a, b) => a.sub(b));
  const t = sw.tensor(7);
  assert.deepEqual([f(t, t).item(), f(sw.tensor(5), sw.tensor(3)).item(), f.cacheSize], [0, 2, 1]);
});

tracedTest("an input that is also captured stays two things", () => {
  const weight = sw.tensor(3);
  const f = trace((a) => a.sub(weight));
  assert.deepEqual([f(weight).item(), f(sw.tensor(5)).item(), f.cacheSize], [0, 2, 1]);
});

tracedTest("recording writes nothing and draws no random number", () => {
  const [a, count] = [sw.zeros([2]), sw.zeros([])];
  const f = trace((t) => [t.add_(1), count.add_(1), sw.rand([2])]);
  sw.manualSeed(1);
  const [same, , first] = f(a);
  assert.equal(same, a);
  assert.deepEqual([a.toArray(), a.version, count.item(), count.version], [[1, 1], 1, 1, 1]);
  const draws = sw.cat([first, f(a)[2]]).toArray();
  sw.manualSeed(1);
  assert.deepEqual(draws, sw.cat([sw.rand([2]), sw.rand([2])]).toArray());
});

tracedTest("a view taken before a write sees it", () => {
  const f = trace((x) => {
    const y = x.T;
    x.set("0", 99);
    return y.sum();
  });
  assert.equal(f(counting(2, 2)).item(), 203);
});

tracedTest("an op that views a dense input still copies a transposed one", () => {
  for (const viewOrCopy of [(a) => a.contiguous(), (a) => a.reshape([-1]), (a) => a.flatten()]) {
    const f = trace((a) => viewOrCopy(a).add_(1));
    const [dense, transposed] = [sw.zeros([2, 2]), sw.zeros([2, 2]).T];
    for (const input of [dense, transposed, dense]) f(input);
    assert.deepEqual([dense.sum().item(), transposed.sum().item(), transposed.version], [8, 0, 0]);
  }
});

tracedTest("a program recorded on separate inputs is right on overlapping ones", () => {
  const shift = trace((a, b) => a.slice("1:").copy_(b.slice(":-1")));
  shift(counting(5), counting(5));
  const t = counting(5);
  shift(t, t.detach());
  assert.deepEqual([t.toArray(), shift.cacheSize], [[0, 0, 1, 2, 3], 1]);
});

const ON_ONE_HANDLE = {
  "reads through one the grad of the other": (a, b) => {
    a.mul(2).sum().backward();
    return b.grad;
  },
  "rebinds one and reads the other's shape": (a, b) => {
    a.inplaceAssign(sw.ones([3]));
    return b.sum().div(b.numel);
  },
  "rebinds one and views the other at its new shape": (a, b) => {
    a.inplaceAssign(sw.ones([4]));
    return b.view([2, 2]);
  },
  "rebinds one and writes to the other": (a, b) => {
    a.inplaceAssign(sw.ones([1]));
    return b.add_(1);
  },
};

for (const [name, fn] of Object.entries(ON_ONE_HANDLE)) {
  tracedTest(`f(t, t) is the plain call when f ${name}`, () => {
    const traced = trace(fn);
    for (const twice of [true, false, true]) {
      const outcomeOf = (f) => {
        const t = leaf([1]);
        const { code, result } = attempt(() => f(t, twice ? t : leaf([1]))?.toArray());
        return code ?? result;
      };
      assert.deepEqual(outcomeOf(traced), outcomeOf(fn));
    }
  });
}

tracedTest("autograd answers through an alias as it does in the plain call", () => {
  const gradThroughAlias = trace((a, b) => {
    a.mul(2).backward();
    return b.grad;
  });
  const weight = leaf([1]);
  assert.equal(gradThroughAlias(weight, weight.contiguous())?.item(), 2);

  const joinsGraph = trace((a, b, x) => a.add_(x) && b.requiresGrad);
  const t = sw.ones([2]);
  assert.equal(joinsGraph(sw.ones([2]), sw.ones([2]), weight), false);
  assert.equal(joinsGraph(t, t.T, weight), true);
});

tracedTest("a question that one program cannot answer for every call is refused", () => {
  const QUESTIONS = [(a, b) => a.sharesStorage(b), (a, b) => a.overlaps(b)];
  for (const ask of QUESTIONS) throwsCode(() => trace(ask)(counting(2), counting(2)), "NO_DATA");
});

tracedTest("a replay puts results on the device that the plain call does", () => {
  const f = trace((a) => [a.to("meta"), sw.zeros([1], { device: a.device }), a.neg()]);
  const devicesFor = (device) => f(sw.ones([1], { device })).map((result) => result.device);
  assert.deepEqual(devicesFor("cpu"), ["meta", "cpu", "cpu"]);
  assert.deepEqual(devicesFor("meta"), ["meta", "meta", "meta"]);
});

tracedTest("tensors and other values nest in arrays and objects, in and out", () => {
  const f = trace(({ pair: [a, b], scale }, label) => {
    const sum = a.add(b).mul(scale);
    return { sum, again: [sum, a], label, rank: a.ndim, nothing: null };
  });
  for (const start of [1, 10]) {
    const pair = [sw.tensor([start]), sw.tensor([2])];
    const { sum, again, ...rest } = f({ pair, scale: 3 }, "x");
    assert.equal(sum.item(), (start + 2) * 3);
    assert.ok(again[0] === sum && again[1] === pair[0]);
    assert.deepEqual(rest, { label: "x", rank: 1, nothing: null });
  }
  assert.equal(f.cacheSize, 1);
});

tracedTest("values that a replay could not follow are refused", () => {
  const cycle = [];
  cycle.push(cycle);
  throwsCode(() => trace(() => {})(new Map()), "ARGUMENT", /Map/);
  throwsCode(() => trace(() => {})(cycle), "ARGUMENT", /contains itself/);
  throwsCode(() => trace((a) => new Set([a]))(sw.ones([1])), "ARGUMENT", /Set/);
  throwsCode(() => trace((list) => list.pop())([sw.ones([1])]), "ARGUMENT", /changes an array/);
  throwsCode(() => trace(() => Promise.resolve())(), "ARGUMENT");
});

tracedTest("a captured tensor stays live through writes, rebinding and replacement", () => {
  let weight = sw.tensor([2]);
  const f = trace((a) => a.mul(weight).sum());
  const call = () => f(sw.tensor([10])).item();
  assert.equal(call(), 20);
  weight.add_(1);
  assert.equal(call(), 30);
  weight.inplaceAssign(sw.tensor([4]));
  assert.equal(call(), 40);
  weight.inplaceAssign(sw.tensor([1, 4]));
  assert.equal(call(), 50);
  weight.dispose();
  throwsCode(call, "DISPOSED");
  weight = sw.tensor([6]);
  assert.equal(call(), 60);
});

tracedTest("a tensor made from data inside starts afresh in each replay", () => {
  const f = trace((a) => sw.tensor([1, 2]).add_(a));
  const results = [f(sw.ones([2])), f(sw.ones([2]))];
  assert.deepEqual(sw.cat(results).toArray(), [2, 3, 2, 3]);
});

tracedTest("a tensor made from data inside and kept is captured; a computed one is refused", () => {
  let total;
  const f = trace((a) => {
    total ??= sw.keep(sw.tensor([0]));
    total.add_(a);
  });
  for (const step of [1, 10]) f(sw.tensor([step]));
  assert.equal(total.item(), 11);
  total.dispose();
  throwsCode(() => trace((a) => sw.keep(a.neg()))(sw.ones([2])), "ARGUMENT", /^keep: /);
});

tracedTest("gradients reach inputs and captured tensors, and saved versions are checked", () => {
  const [x, weight] = [leaf([2]), leaf([3])];
  const f = trace((a) => a.mul(weight).add(sw.noGrad(() => a.mul(100))));
  f(x).backward();
  assert.deepEqual([x.grad.item(), weight.grad.item()], [3, 2]);
  assert.equal(sw.noGrad(() => f(x)).requiresGrad, false);
  const y = f(x);
  weight.detach().zero_();
  assert.throws(() => y.backward(), { code: "VERSION", savedBy: "mul", modifiedBy: "zero_" });
});

tracedTest("a whole training step, backward and update included, replays", () => {
  const lossesBy = (wrap) => {
    const weight = leaf([1, -1]);
    const step = wrap((x) => {
      const loss = sw.recompute((a) => a.mul(weight).sub(1).pow(2), x).mean();
      loss.backward();
      sw.noGrad(() => weight.sub_(weight.grad.mul(0.1)));
      weight.grad = null;
      return loss;
    });
    const losses = [1, 2, 3, 2].map((scale) => step(sw.tensor([scale, 0.5])).item());
    return [losses, weight.toArray(), weight.version, weight.grad];
  };
  assert.deepEqual(
    lossesBy(trace),
    lossesBy((fn) => fn),
  );
});

tracedTest("a function that asks about grad is recorded for each answer", () => {
  const f = trace((x) => {
    const before = x.grad?.clone() ?? null;
    x.mul(3).backward();
    return before;
  });
  const x = leaf([1]);
  assert.deepEqual([f(x), f(x).item(), f(x).item(), f.cacheSize], [null, 3, 6, 2]);
});

tracedTest("backward inside a trace refuses a graph that began outside", () => {
  const x = leaf([1]);
  throwsCode(() => trace((y) => y.backward())(x.exp()), "AUTOGRAD", /outside/);
  assert.equal(x.grad, null);
});

tracedTest("a trace inside a trace becomes part of it", () => {
  const bias = sw.tensor([1]);
  const inner = trace((a) => a.add_(bias));
  const outer = trace((a) => inner(inner(a).mul(2)));
  assert.equal(outer(sw.tensor([1])).item(), 5);
  bias.fill_(10);
  assert.equal(outer(sw.tensor([1])).item(), 32);
  assert.equal(String(outer).match(/add_/g).length, 2);
});

tracedTest("a replay frees each intermediate after its last use", () => {
  const f = trace((a) => Array.from({ length: 50 }).reduce((t) => t.cumsum(0), a));
  const x = sw.ones([1000]);
  const { bytes } = sw.memory();
  sw.resetPeakBytes();
  f(x);
  assert.equal(sw.peakBytes() - bytes, 2 * x.nbytes);
  assert.match(String(f), /peak: 8000 bytes/);
});

tracedTest("a replay reuses no buffer that anything else can still see", () => {
  const weight = leaf([1, 2]);
  const afterNeg = (fn) => (a) => fn(a.neg());
  const CHAINS = [
    (a) => a.neg().exp().add(1),
    (a) => a.neg().slice("1:").exp(),
    (a) => a.neg().flip([0]).exp(),
    (a) => a.contiguous().exp(),
    (a) => a.neg().add_(1).exp(),
    (a) => a.neg().lt(0),
    (a) => a.neg().slice(":1").add(a),
    (a) => a.neg().mul(weight),
    (a) => a.mul(weight).exp().detach().neg().add(a.mul(weight).exp().neg()),
    afterNeg((t) => t.flip([0]).sub(t)),
    afterNeg((t) => t.sub(t.flip([0]))),
    afterNeg((t) => sw.stack([t.detach(), t.exp()])),
    afterNeg((t) => t.mul(weight).add(t.exp())),
  ];
  const outcomeOf = (fn) => {
    const input = sw.tensor([3, 4], { dtype: "float64" });
    const result = fn(input);
    const gradient = result.requiresGrad && result.sum().uncheckedGrad(weight).toArray();
    const stale = result.savedTensors().filter(({ modifiedBy }) => modifiedBy);
    const values = [result.toArray(), input.toArray(), gradient];
    return [frameOf(result), result.storage.nbytes, values, stale];
  };
  for (const fn of CHAINS) {
    const traced = trace(fn);
    for (let call = 0; call < 3; call++)
      assert.deepEqual(outcomeOf(traced), outcomeOf(fn), `${fn}`);
  }
});

tracedTest("a refusal that depends on values comes from the replay, which then works on", () => {
  const f = trace((a, index) => a.neg().indexSelect(0, index));
  throwsCode(() => f(counting(3), sw.tensor([3n])), "INDEX", /^indexSelect: /);
  assert.equal(f(counting(3), sw.tensor([2n])).item(), -2);
});
