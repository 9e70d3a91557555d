import assert from "node:assert/strict";
import { test } from "node:test";
import { runScript, sw } from "./support.js";

function assertStops(script, type, message, line) {
  const before = sw.memory();
  const { failure } = runScript(script);
  assert.equal(failure?.type, type, `${script}\n${failure?.message}`);
  assert.match(failure.message, message);
  if (line) assert.equal(failure.line, line, script);
  assert.deepEqual([sw.memory().tensors, sw.memory().bytes], [before.tensors, before.bytes]);
}

test("a mistake gets a message at its line", () => {
  for (const [line, type, message] of [
    ["y = x.view(3, 4", "SyntaxError", /never closed/],
    ["y = x +", "SyntaxError", /unfinished/],
    ["y = x $ 2", "SyntaxError", /cannot read/],
    ["y = 'open", "SyntaxError", /closing quote/],
    ["print x", "SyntaxError", /parentheses/],
    ["1 = x", "SyntaxError", /cannot assign/],
    ["y = xx", "NameError", /'xx' is not defined/],
    ["x.contigous()", "AttributeError", /Did you mean contiguous\?/],
    ["torch.arrange(3)", "AttributeError", /Did you mean arange\?/],
    ["x.strides", "AttributeError", /stride\(\)/],
    ["x.sum(dims=0)", "Unsupported", /the argument 'dims'. Here it takes input, dim, /],
    ["x.view(2.0, 3)", "TypeError", /'size' must be integers/],
    ["if x: pass", "RuntimeError", /more than one value/],
    ["import pandas as pd; pd.read_csv()", "Unsupported", /module pandas/],
    ["exec('y = x')", "Unsupported", /Python's exec/],
    ["import csv; csv.reader([])", "Unsupported", /module csv/],
    ["bytes.fromhex('ff')", "Unsupported", /bytes.fromhex/],
    ["object.__subclasses__()", "Unsupported", /object.__subclasses__/],
    ["(0.5).as_integer_ratio()", "Unsupported", /float.as_integer_ratio/],
    ["y = '\\N{DEGREE SIGN}'", "Unsupported", /Write the character itself/],
    ["import matplotlib.pyplot as plt; plt.imread('a')", "Unsupported", /matplotlib.imread/],
    ["class Net(set): pass", "Unsupported", /class derived from set/],
    ["class Net: __del__ = len", "Unsupported", /class with __del__/],
    ["nn.Linear(1, 1).share_memory()", "Unsupported", /Module.share_memory/],
    ["for i in range(2)\n  print(i)", "SyntaxError", /must end in ':'/],
    ["def f(t)\n  return t", "SyntaxError", /must end in ':'/],
    ["if x.ndim > 1\n  pass", "SyntaxError", /must end in ':'/],
    ["x.constructor", "AttributeError", /constructor/],
    ["np.load('a.npy')", "FileNotFoundError", /dropped on the page/],
    ["np.lib.stride_tricks.as_strided(np.ones(4), (2,), (1,))", "Unsupported", /count bytes/],
  ]) {
    const script = `x = torch.arange(6)\n${line}\n`;
    assertStops(script, type, message, 2);
    assert.equal(runScript(script).steps.at(-1).tensors[0].name, "x");
  }
});

test("a script past a limit stops with its name, whatever it catches", () => {
  for (const [script, message] of [
    ["while True: pass", /Python operations/],
    ["while True: x = torch.empty(5000, 5000, dtype=torch.int8)", /of work.*loop at line 1 /],
    ["for i in range(10**12): n = i", /The loop at line 1 /],
    ["while True:\n  try: n = 1\n  except: pass", /The loop at line 1 /],
    ["torch.zeros(10**5, 10**5).sum().item()", /too large for the playground/],
    [
      "[torch.zeros(2**20) for i in range(100)][-1].tolist()",
      /too large for the playground|items in a list/,
    ],
    ["print(int(torch.ones(1).expand(10**6, 10**6).sum()))", /too large for the playground/],
    ["x = torch.ones(3000, 3000)\nif (x @ x).any(): pass", /too large for the playground/],
    ["x = torch.ones(1)\nxs = [x[0] for i in range(10**4)]", /tensors at once/],
    ["torch.ones(1).expand(10**8).unbind()", /tensors at once/],
    ["torch.ones(10**6).tolist()", /items in a list/],
    ["s = 'ab' * 10**9", /items in a list or string/],
    ["n = 10 ** 10 ** 10", /bits in an integer/],
    ["for i in range(999): print('x' * 999)", /characters of output/],
    [`n = ${"(".repeat(250)}1${")".repeat(250)}`, /nesting/],
    ["#".repeat(100_001), /characters of script/],
  ]) {
    assertStops(script, "Limit", message);
  }
  assertStops("def f(): return f()\nf()", "Limit", /120 nested calls/);
  assertStops("a = []\na.append(a)\ntorch.tensor(a)", "Unsupported", /16 dims/);
  assert.equal(runScript("print(torch.ones(1000, 1000).sum())").output, "tensor(1000000.)\n");
});

test("a script runs the same however it was saved or copied", () => {
  const plain = 'x = torch.arange(3)\nfor i in range(1):\n    print(x[..., -1], "it’s")\n';
  const lines = plain.trimEnd().split("\n");
  const variants = {
    Windows: `\ufeff${plain.replaceAll("\n", "\r\n")}`,
    "old Mac": plain.replaceAll("\n", "\r"),
    tabs: plain.replace("    ", "\t"),
    "trailing spaces": plain.replaceAll("\n", "  \n"),
    "web page": plain.replaceAll(" ", "\u00a0").replace("x =", "x\u200b ="),
    "word processor": plain
      .replace("...", "…")
      .replace("-1", "−1")
      .replace("3)", "3, device=“cpu”)"),
    indented: lines.map((line) => `    ${line}`).join("\n"),
    fenced: `\`\`\`python\n${plain}\`\`\``,
    notebook: `%matplotlib inline\n!pip install torch\n${plain}`,
    console: `>>> ${lines[0]}\n>>> ${lines[1]}\n... ${lines[2]}\n...\ntensor(2) it’s`,
    IPython: `In [1]: ${lines[0]}\n\nIn [2]: ${lines[1]}\n   ...: ${lines[2]}\nOut[2]: tensor(2)`,
  };
  for (const [name, script] of Object.entries(variants)) {
    const { output, failure } = runScript(script);
    assert.deepEqual([output, failure], ["tensor(2) it’s\n", null], name);
  }
});
