import assert from "node:assert/strict";
import * as sw from "stridewise";
import { elementsOf, Recorder, record, toSvg, toText } from "stridewise/draw";
import { BackwardPass } from "stridewise/graph";
import { counting, forAll, scopedTest, throwsCode } from "../support/index.js";
import { functionOf, programs, SIDE } from "../support/random-programs.js";
import { parseSvg } from "./svg.js";

const valuesAt = (step, name) =>
  elementsOf(
    step,
    step.tensors.find((tensor) => tensor.name === name),
  ).map(({ value }) => value);

scopedTest("each op is a step, named by the inputs and by what is returned", () => {
  const run = record(
    ({ x }) => {
      const column = x.select(1, 1);
      column.fill_(9);
      return { column, copy: x.T.contiguous() };
    },
    { x: counting(2, 2) },
  );
  assert.deepEqual(
    run.steps.map(({ text, tag }) => [text, tag]),
    [
      ["column = x.select(1, 1)", "view"],
      ["column.fill_(9)", "write"],
      ["x.T", "view"],
      ["copy = x.T.contiguous()", "copy"],
    ],
  );
  assert.deepEqual(valuesAt(run.steps[0], "x"), [0, 1, 2, 3]);
  assert.deepEqual(valuesAt(run.steps[1], "x"), [0, 9, 2, 9]);
});

scopedTest("a run outlives its tensors, and survives structuredClone", () => {
  let run;
  sw.scope(() => {
    run = record(() => ({ y: counting(3, 3).T.contiguous() }));
  });
  assert.equal(toSvg(structuredClone(run)), toSvg(run));
  assert.deepEqual(valuesAt(run.steps.at(-1), "y"), [0, 3, 6, 1, 4, 7, 2, 5, 8]);
});

scopedTest("a refused backward ends the run, with the wrong gradient beside the right one", () => {
  const w = sw.zeros([1], { requiresGrad: true });
  const run = record(() => void w.exp().add_(1).sum().backward(), { w });
  assert.match(
    toText(run),
    /Saved here: w\.exp\(\).*Overwritten here: .*add_\(1\).*w\.grad would silently get \[2\.\] instead of \[1\.\]/s,
  );
  assert.equal(w.grad, null);
});

scopedTest("of a large spoilt gradient, the element that is furthest off is shown", () => {
  const w = sw.zeros([4, 5], { requiresGrad: true });
  const shifts = sw.ones([4, 5]);
  shifts.select(0, 2).select(0, 3).fill_(7);
  const run = record(() => void w.exp().add_(shifts).sum().backward(), { w });
  assert.match(toText(run), /w\.grad\[2, 3\] would silently get 8\. instead of 1\./);
});

scopedTest("a statement that steps past a refused backward is told what it got wrong", () => {
  const w = sw.zeros([1], { requiresGrad: true });
  const recorder = new Recorder();
  recorder.begin({ line: 1 });
  const loss = w.exp().add_(1).sum();
  throwsCode(() => loss.backward(), "VERSION");
  const pass = new BackwardPass(loss);
  for (const node of pass.nodes) node.run({ checkVersions: false });
  pass.dispose();
  assert.equal(recorder.end({ w }).tag, "backward");
  assert.match(toText(recorder.finish()), /w\.grad silently gets \[2\.\] instead of \[1\.\]/);
  assert.equal(w.grad.item(), 2);
});

scopedTest("the function's own error passes through, and the recording stops", () => {
  const x = counting(2);
  assert.throws(() => record(() => x.add_(1).nothing(), { x }), TypeError);
  throwsCode(() => record(async () => ({ x })), "ARGUMENT");
  throwsCode(() => record(() => [x]), "ARGUMENT", /named/);
});

scopedTest("a function may return one tensor, or run no op", () => {
  const x = counting(2, 2);
  const namesAfter = (fn) =>
    record(fn, { x }).steps.map(({ tensors }) => tensors.map(({ name }) => name));
  assert.deepEqual(
    namesAfter(() => x.T),
    [["x", "result"]],
  );
  assert.deepEqual(
    namesAfter(() => x.add_(1)),
    [["x"]],
  );
  assert.deepEqual(
    namesAfter(() => ({ same: x })),
    [["x", "same"]],
  );
});

scopedTest("the target of a write has its new grad_fn from that step on", () => {
  const [x, w] = [sw.zeros([2]), sw.ones([2], { requiresGrad: true })];
  const { steps } = record(() => x.add_(w).sum(), { x, w });
  assert.notEqual(x.gradFn, null);
  assert.equal(steps[0].tensors[0].gradFn, x.gradFn);
});

scopedTest("a step's text is the call as it was written", () => {
  const inputs = { x: counting(2, 4), i: sw.tensor([1, 0], { dtype: "int64" }) };
  for (const call of [
    'x.to("int32")',
    'x.to("meta")',
    'x.view("int32")',
    "cat([x, x], 1)",
    "stack([x, x, x], 0)",
    'einsum("ij,kj->ik", x, x)',
    'x.index(i, "::2")',
    "x.index(-1, i)",
    'x.indexPut([":", i], 9)',
    "x.indexPut_([i], 9, {accumulate: true})",
    "x.pad([[1, 0], [-1, 2]])",
    'x.rearrange("a (b c) -> c a b", {b: 2, c: 2})',
    'x.rearrange("a b -> b a")',
    'x.reduce("a (b c) -> b", "sum", {c: 2})',
    'x.slice("::-1, 1")',
  ]) {
    const fn = new Function("{x, i}", "{cat, stack, einsum}", call);
    assert.equal(record(() => fn(inputs, sw), inputs).steps.at(-1).text, call);
  }
});

scopedTest("an op that is refused for any reason keeps its message", () => {
  const run = record(({ x }) => x.matmul(x), { x: counting(2, 3) });
  for (const drawn of [toText(run), parseSvg(toSvg(run)).text])
    assert.match(drawn, /The function stops here.*\[2, 3\] do not multiply/s);
});

scopedTest(
  "a refused backward shows the tensor that was overwritten, though it has no name",
  () => {
    const w = sw.zeros([1], { requiresGrad: true });
    const step = record(() => w.exp().add_(1).sum().backward(), { w }).steps.at(-1);
    assert.equal(step.text, "w.exp().add_(1).sum().backward()");
    const overwritten = step.tensors.find(({ storage }) => storage === step.refusal.storage);
    assert.deepEqual(valuesAt(step, overwritten.name), [2]);
  },
);

scopedTest("every step of a random program can be drawn, and the last is true", () => {
  const check = (program) => {
    const a = sw.rand([SIDE, SIDE], { dtype: "float64" });
    let last;
    const run = record(
      () => {
        last = functionOf(program)(a).at(-1);
        return { last };
      },
      { a },
    );
    for (const step of run.steps.keys()) assert.doesNotMatch(toText(run, { step }), /undefined/);
    assert.doesNotMatch(toSvg(run), /undefined|NaN/);
    const end = run.steps.at(-1);
    if (!end || end.failure) return;
    assert.deepEqual(valuesAt(end, "a"), a.toArray().flat());
    assert.deepEqual(valuesAt(end, "last"), last.toArray().flat());
  };
  forAll([programs], check, 100);
});

scopedTest("a Recorder groups ops into statements, and owns up to a write that had none", () => {
  const x = counting(4);
  const recorder = new Recorder();
  recorder.begin({ line: 1, text: "two writes" });
  x.set("0", 7).set("3", 7);
  const { writes } = recorder.end({ x });
  x.add_(1);
  recorder.begin({ line: 2, text: "nothing" });
  recorder.end({ x });
  const run = recorder.finish();
  assert.deepEqual(
    writes.map(({ offset }) => offset),
    [0, 3],
  );
  assert.match(toText(run), /may be seen by x.*Which slots changed is not known/);
  throwsCode(() => recorder.end({ x }), "ARGUMENT", /call begin\(\) first/);
});
