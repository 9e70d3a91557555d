// Times ops beside native PyTorch, which runs in a process of its own and takes turns with this one.
/** @import { Comparison, Input, Row } from "./types.js" */
import { spawn, spawnSync } from "node:child_process";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { scope, tensor } from "../web/index.js";
import { COMPARISONS } from "./comparisons.js";
import { PRODUCT } from "./figures.js";
import { race, repeating } from "./measure.js";
import { check, countOf, randomSource } from "./model.js";

const PYTHON = process.env.PYTHON || "python3";
/** Wide enough for a bfloat16 that is rounded the other way. */
const TOLERANCE = 1e-2;
const SLACK = 1e-4;

export const hasPyTorch = () => spawnSync(PYTHON, ["-c", "import torch"]).status === 0;

function startPython() {
  const script = fileURLToPath(new URL("pytorch.py", import.meta.url));
  const { stdin, stdout } = spawn(PYTHON, [script], { stdio: ["pipe", "pipe", "inherit"] });
  const lines = createInterface(stdout)[Symbol.asyncIterator]();
  async function read() {
    const { done, value } = await lines.next();
    if (done) throw new Error(`${PYTHON} ended without an answer`);
    return JSON.parse(value);
  }
  /** @param {object} request */
  function ask(request) {
    stdin.write(`${JSON.stringify(request)}\n`);
    return read();
  }
  return { read, ask, end: () => stdin.end() };
}

/** @type {(input: Input, seed: number) => Float32Array} */
function valuesOf({ shape, below }, seed) {
  const random = randomSource(seed);
  const draw = below ? () => Math.floor(random() * below) : random;
  return new Float32Array(countOf(shape)).map(draw);
}

/** @type {(comparison: Comparison, python: ReturnType<typeof startPython>) => Promise<Row>} */
async function compare([name, inputs, ours, expression], python) {
  const values = inputs.map((input, i) => valuesOf(input, i + 1));
  const tensors = scope(() =>
    inputs.map(({ shape, dtype }, i) => tensor(values[i], { shape }).to(dtype)),
  );
  const expected = await python.ask({
    expression,
    inputs: inputs.map(({ shape, dtype }, i) => {
      return { shape, dtype, values: Buffer.from(values[i].buffer).toString("base64") };
    }),
  });
  const actual = scope(() =>
    ours(...tensors)
      .to("float64")
      .toTypedArray(),
  );
  check(name, /** @type {Float64Array} */ (actual), expected, TOLERANCE, SLACK);
  const times = await race([
    repeating(PRODUCT, () => scope(() => void ours(...tensors))),
    { name: "PyTorch", run: (times) => python.ask({ times }) },
  ]);
  for (const input of tensors) input.dispose();
  return { name, times };
}

/** @type {(filter: RegExp) => Promise<{ version: string, rows: Row[] }>} */
export async function timeBesidePyTorch(filter) {
  const python = startPython();
  try {
    const version = await python.read();
    const rows = [];
    for (const [family, comparisons] of Object.entries(COMPARISONS)) {
      for (const comparison of comparisons.filter(([name]) => filter.test(name)))
        rows.push({ ...(await compare(comparison, python)), family });
    }
    return { version, rows };
  } finally {
    python.end();
  }
}
