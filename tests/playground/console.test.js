// Pasted text, and what the page shows of it as a console would.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { playground, runScript } from "./support.js";

const shownValues = (script) =>
  runScript(script).steps.flatMap(({ line, value }) => (value === null ? [] : [[line, value]]));

const errorsOf = ({ steps }) =>
  steps.flatMap(({ failure }) => (failure?.caught === false ? [[failure.line, failure.type]] : []));

test("a bare expression shows its value at its line, and prints nothing", () => {
  assert.deepEqual(shownValues(">>> x = np.zeros((2, 3))\n>>> x.strides\n(0, 0)"), [
    [2, "(24, 8)"],
  ]);
  const cell = "a = np.arange(4)\nb = a[1:]\nprint(b)\n'a remark'\nb.base is a";
  assert.deepEqual(shownValues(cell), [[5, "True"]]);
  assert.equal(runScript(cell).output, "[1 2 3]\n");
  assert.deepEqual(shownValues("with torch.no_grad():\n  n = 2; n"), [[2, "2"]]);
  assert.deepEqual(shownValues("def f():\n  1\nfor i in range(2):\n  i\nf()"), []);
  assert.deepEqual(shownValues(">>> for i in range(2):\n...     i\n...\n0\n1"), [
    [2, "0"],
    [2, "1"],
  ]);
  assert.deepEqual(shownValues("1..real, 2..is_integer()"), [[1, "(1.0, True)"]]);
  assert.deepEqual(shownValues(">>> 2 + 3\n5\n>>> _ * 2").at(-1), [3, "10"]);
});

const SESSIONS = {
  Python: `Python 3.12.1 (main, Jan  1 2024) [GCC 12.2.0] on linux
Type "help", "copyright", "credits" or "license" for more information.
>>> x = torch.arange(6).view(2, 3)
>>> x.T.view(6)
Traceback (most recent call last):
  File "<stdin>", line 1, in <module>
RuntimeError: view size is not compatible with input tensor's size and stride (at least one
>>> for row in x:
...     print(row.sum().item())
...
3
12`,
  IPython: `In [1]: x = torch.arange(6).view(2, 3)

In [2]: x.T.view(6)
---------------------------------------------------------------------------
RuntimeError                              Traceback (most recent call last)
<ipython-input-2-5f1> in <module>
----> 1 x.T.view(6)

RuntimeError: it's not compatible

In [3]: for row in x:
   ...:     print(row.sum().item())
   ...:`,
  "two marks":
    ">> x = torch.arange(6).view(2, 3)\n>> x.T.view(6)\nerror\n>> print(3)\n>> print(12)",
  colours:
    "\x1b[1;35m>>> \x1b[0mx = torch.arange(6).view(2, 3)\n\x1b[35m>>> \x1b[0mx.T.view(6)\n" +
    "\x1b[31mRuntimeError\x1b[0m: no\n^[[35m>>> ^[[0mprint(3, 12, sep='\\n')",
  IDLE: ">>> x = torch.arange(6).view(2, 3)\n>>> x.T.view(6)\n>>> for row in x:\n\tprint(int(row.sum()))\n\n3",
  "quoted in a reply":
    "> >>> x = torch.arange(6).view(2, 3)\n> >>> x.T.view(6)\n>\n> >>> print('3\\n12')",
  "a notebook's page":
    "In [1]:\nx = torch.arange(6)\nx = x.view(2, 3)\nx\nOut[1]:\ntensor([[0, 1, 2],\n        [3, 4, 5]])\n" +
    "In [2]:\nx.T.view(6)\nIn [ ]:\nfor row in x:\n\n    print(int(row.sum()))",
  "cells in a column":
    "In [1]: x = torch.arange(6).view(2, 3)\n        print(3)\n3\nIn [2]: x.T.view(6)\nIn [3]: if True:\n            print(12)",
  "after a script":
    "For example, try this:\nx = torch.zeros(2, 3).long()\nfor i in range(2):\n    x[i] += 1\n" +
    "x[1] *= 4\nif True: print(3)\nExample::\n>>> x.T.view(6)\n>>> print(int(x[1].sum()))",
};

for (const [name, session] of Object.entries(SESSIONS)) {
  test(`a session goes on after an error, in the editor too: ${name}`, () => {
    for (const text of [session, playground.tidyForEditor(session)]) {
      const run = runScript(text);
      const line = text.split("\n").findIndex((each) => each.includes("x.T.view")) + 1;
      assert.deepEqual([errorsOf(run), run.output], [[[line, "RuntimeError"]], "3\n12\n"], text);
    }
  });
}

test("output that a post marks with > is not run", () => {
  for (const mark of [">", ">>", ">>>"]) {
    const post = `x = torch.ones(2, 2)
print(x.shape)
${mark} torch.Size([2, 2])
x += 1
x.sum(0, True)
${mark} tensor([[9., 9.],

          [9., 9.]])
${mark} RuntimeError: it's too large (at least
print(len(x)
      > 1, int(x.sum()))`;
    const run = runScript(post);
    assert.deepEqual([errorsOf(run), run.output], [[], "torch.Size([2, 2])\nTrue 8\n"], mark);
  }
});

const POSTS = {
  "sentences and output": `Here is my code:

a, b = torch.ones(2, 2).chunk(2)
print(a.shape)
torch.Size([1, 2])
print(3)

Output:
tensor([[1., 1.],
        [1., 1.]])
Traceback (most recent call last):
  File "a.py", line 9, in <module>
    print(c)
NameError: name 'c' isn't defined
Why does this fail?`,
  "a chat's labels":
    "python\nCopy code\npip install torch\nprint(torch.ones(1, 2).shape)\nprint(3)",
  "line numbers": " 8  print(torch.ones(1, 2).shape)\n 9  if True:\n10      print(3)",
  "a first line without its margin": "x = torch.ones(1, 2)\n    print(x.shape)\n    print(3)",
  "a header without its margin": "if True:\n\t\tprint(torch.ones(1, 2).shape)\n\tprint(3)",
  "full-width punctuation": "print（torch.ones（1，2）.shape）\nprint(len('（，）'))",
};

test("code that is pasted with what stood around it runs", () => {
  for (const [name, post] of Object.entries(POSTS)) {
    const run = runScript(playground.tidyPaste(post));
    assert.deepEqual([errorsOf(run), run.output], [[], "torch.Size([1, 2])\n3\n"], name);
  }
});

test("a paste leaves plain Python as it is", () => {
  for (const script of [
    ...Object.values(playground.examples),
    "a, b = 1, 2\nprint(a)\ntorch.Size([2]).numel()\na if a is not b else b\n",
    'def f():\n    """One\nTwo words:\n"""\n    return (1,\n2)\n',
    "from numpy import array\nprint(1)\narray([1])\n",
  ])
    assert.equal(playground.tidyPaste(script), script);
});

test("a notebook's code cells run as a session", () => {
  const cells = [
    { cell_type: "markdown", source: ["Some words"] },
    { cell_type: "code", source: ["%matplotlib inline\n", "1 / 0"] },
    { cell_type: "code", source: "print(2)" },
  ];
  assert.equal(runScript(playground.scriptOfNotebook(JSON.stringify({ cells }))).output, "2\n");
  assert.throws(() => playground.scriptOfNotebook("{}"), /no code cells/);
});

test("a name that a fragment lacks gets advice", () => {
  for (const [script, advice] of [
    ["arange(3)", /Did you mean torch\.arange or np\.arange\?$/],
    ["arrange = 1\narange", /Did you mean arrange\?$/],
    ["time.time()", /forget to import time/],
    ["self.fc(1)", /Paste its class/],
  ])
    assert.match(runScript(script).failure.message, advice);
});

test("a script stops at its first error", () => {
  const run = runScript("print(1)\n1 / 0\nprint(2)");
  assert.deepEqual([errorsOf(run), run.output], [[[2, "ZeroDivisionError"]], "1\n"]);
});

test("in a session, a name that a refused line should have made is no mistake", () => {
  const run = runScript(">>> import scipy\n>>> y = scipy.ones(2)\n>>> y + 1");
  assert.equal(run.failure.type, "Unsupported");
  assert.match(run.failure.message, /needs y from line 2/);
});

test("prompts in a docstring are text", () => {
  const script =
    'def f(x):\n    """\n    >>> f(1)\n    2\n    """\n    return x + 1\nprint(f(2))\n';
  assert.equal(playground.tidyForEditor(script), script);
  assert.equal(runScript(script).output, "3\n");
});

test("an error in a header is at the header's line", () => {
  for (const [block, line] of [
    ["if False:\n  pass\nelif nothing:\n  pass", 3],
    ["for i in nothing:\n  pass\n  pass", 1],
    ["with nothing:\n  pass\n  pass", 1],
    ["n = 1\nwhile n:\n  del n", 2],
    ["try:\n  1 / 0\nexcept nothing:\n  pass", 3],
  ]) {
    const { failure, steps } = runScript(block);
    assert.deepEqual(
      [failure.type, failure.line, steps.at(-1).lastLine],
      ["NameError", line, line],
      block,
    );
  }
});

test("what Python would not compile does not run", () => {
  for (const [script, type, line] of [
    ["if True:\n    a = 1\n  print(a)", "IndentationError", 3],
    ["a = 1\n  print(a)", "IndentationError", 2],
    ["if True:\nprint(1)", "IndentationError", 2],
    ["a = 1\nbreak\nprint(a)", "SyntaxError", 2],
    ["return 1", "SyntaxError", 1],
  ]) {
    const run = runScript(script);
    assert.deepEqual([errorsOf(run), run.output], [[[line, type]], ""], script);
  }
});

test("a script that plots and logs goes on, with a note", () => {
  const { steps, output } = runScript(`import logging, matplotlib.pyplot as plt
fig, (left, right) = plt.subplots(1, 2, figsize=(4, 2))
left.imshow([[1]]); plt.show()
logging.info("hidden"); logging.warning("loss %.1f", 2)
print("done")`);
  assert.equal(output, "done\n");
  assert.deepEqual(
    [...new Set(steps.flatMap(({ notes }) => notes))],
    ["The playground draws no plots, so it skips this.", "WARNING: loss 2.0"],
  );
});

test("a loop that outlasts the timeline still ends with the right values", () => {
  const { output, steps } = runScript(
    "x = torch.zeros(1)\nfor i in range(2500):\n  x = x + 1\nprint(x)",
  );
  assert.equal(output, "tensor([2500.])\n");
  assert.match(steps.at(-2).notes.join(), /timeline is full/);
});

test("the JavaScript of a long run is short, and that of a failing line holds its call", () => {
  const training = playground.toJavaScript(`w = torch.ones(3, requires_grad=True)
for step in range(400):
    loss = (w * w).sum()
    loss.backward()
    with torch.no_grad():
        w -= 0.01 * w.grad
    w.grad = None`);
  assert.ok(training.length < 30_000, `${training.length} characters`);
  assert.match(training, /\/\/ The listing ends here/);
  assert.match(
    playground.toJavaScript("x = torch.ones(2, 3)\ny = x.T.view(6)"),
    /^assert\.throws\(\(\) => x\..*view\(\[6\]\)\);$/m,
  );
});

test("a checkpoint with objects of other classes still shows its tensors", () => {
  const checkpoint = readFileSync(new URL("../io/fixtures/torch/training.ckpt", import.meta.url));
  const files = new Map([["last.ckpt", new Uint8Array(checkpoint)]]);
  const [loaded] = runScript('saved = torch.load("last.ckpt")', { files }).steps;
  assert.match(loaded.tensors[0].name, /^saved\['state_dict'\]\['/);
  assert.match(loaded.notes.join(), /objects of other classes/);
});

test("getsizeof counts the elements of their owner alone", () => {
  const { output } = runScript(`from sys import getsizeof
t, a = torch.ones(10), np.ones((2, 5))
print(*map(getsizeof, [t, t.untyped_storage(), a, a.T, a[0]]))`);
  assert.equal(output, "72 96 208 128 112\n");
});
