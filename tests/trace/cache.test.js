// Signatures, the cache of programs, and listings.
import assert from "node:assert/strict";
import * as sw from "stridewise";
import { counting, throwsCode } from "../support/index.js";
import { leakFree } from "../support/observe.js";
import { load, trace, tracedTest } from "./traced-test.js";

/** Calls with each of `firsts` twice over, and gives how often the function itself ran. */
function recordingsFor(firsts, options) {
  let runs = 0;
  const f = trace(() => void runs++, options);
  for (const first of [...firsts, ...firsts]) f(first);
  return runs;
}

tracedTest("shape, strides, dtype, device and requiresGrad each make a signature", () => {
  const tensors = [
    counting(2, 2),
    counting(4),
    counting(2, 2).T,
    counting(2, 2).to("float64"),
    counting(2, 2).to("meta"),
    counting(2, 2).requiresGrad_(),
  ];
  assert.equal(recordingsFor(tensors), tensors.length);
  assert.equal(recordingsFor([counting(2, 2), sw.ones([2, 2]).add_(1)]), 1);
});

tracedTest("so does every other argument, however like another it looks", () => {
  const t = sw.ones([1]);
  const values = [0, -0, 1, 1n, "1", true, NaN, null, undefined, "null", () => 1, () => 1];
  values.push([], {}, [1], { 0: 1 }, [[1]], [1, 2], "1,2", [t], { t }, { u: t });
  values.push(Int8Array.of(1), Uint8Array.of(1), Uint8Array.of(2));
  assert.equal(recordingsFor(values), values.length);
});

tracedTest("an argument that is changed between calls is a new signature", () => {
  const f = trace((a, { scale }) => a.mul(scale[0]));
  const options = { scale: [2] };
  assert.equal(f(sw.ones([]), options).item(), 2);
  options.scale[0] = 3;
  assert.equal(f(sw.ones([]), options).item(), 3);
});

tracedTest("a function that branches on the grad mode is recorded in each", () => {
  const f = trace((a) => (a.neg().requiresGrad ? "tracked" : "plain"));
  const x = sw.ones([1], { requiresGrad: true });
  assert.deepEqual([f(x), sw.noGrad(() => f(x)), f(x)], ["tracked", "plain", "tracked"]);
});

tracedTest("the cache is bounded, and drops the program used longest ago", () => {
  const recorded = [];
  const small = trace((key) => void recorded.push(key), { maxCacheSize: 2 });
  for (const key of "abacab") small(key);
  assert.deepEqual([recorded.join(""), small.cacheSize], ["abcb", 2]);

  const scale = trace((a, factor) => a.mul(sw.tensor(factor)));
  const x = sw.ones([1]);
  for (let factor = 0; factor < 64; factor++) scale(x, factor);
  leakFree(() => {
    for (let factor = 64; factor < 200; factor++) assert.equal(scale(x, factor).item(), factor);
  });
  assert.equal(scale.cacheSize, 64);
});

tracedTest("dispose frees the programs and their constants, and a later call records again", () => {
  const f = trace((a) => a.add(sw.tensor([1, 2])));
  for (let round = 0; round < 2; round++) {
    leakFree(() => {
      assert.deepEqual(f(sw.ones([2])).toArray(), [2, 3]);
      f.dispose();
    });
    assert.equal(f.cacheSize, 0);
  }
});

tracedTest("bad options are refused", () => {
  for (const options of [{ maxCacheSize: 0 }, { functional: "yes" }, { pure: true }]) {
    throwsCode(() => sw.trace(() => {}, options), "ARGUMENT");
  }
  throwsCode(() => sw.trace(async () => {}), "ARGUMENT");
});

tracedTest("a listing marks each step view, copy or write, with its layout and the peak", () => {
  const weight = sw.ones([2]);
  const f = trace((a) => a.slice("::-1, 1:").contiguous().mul_(weight).reshape([4]).sum());
  assert.match(String(f), /nothing is recorded/);
  f(counting(2, 3));
  assert.deepEqual(String(f).replace(/ +/g, " ").split("\n"), [
    "program(%0: float32 [2, 3])",
    " %0 = input float32 [2, 3] strides [3, 1] offset 0",
    " %1 = captured float32 [2] strides [1] offset 0",
    ' %2 = slice(%0, "::-1, 1:") view float32 [2, 2] strides [-3, 1] offset 4',
    " %3 = contiguous(%2) copy float32 [2, 2] strides [2, 1] offset 0, 16 bytes",
    " mul_(%3, %1) write float32 [2, 2] strides [2, 1] offset 0",
    " %4 = reshape(%3, [4]) view float32 [4] strides [1] offset 0",
    " %5 = sum(%4) copy float32 [] strides [] offset 0, 4 bytes",
    " return %5",
    "peak: 20 bytes, beside inputs, constants and what autograd saves",
  ]);
  assert.equal(String(load(f.save())), String(f).replace("captured", "constant"));
});
