// Trains the model of gpt.js on a rhyme, a character at a time, and saves it for generate.js. It
// also shows that memory stays flat.
import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { parseArgs } from "node:util";
import * as sw from "stridewise";
import { AdamW } from "stridewise/nn";
import { save } from "stridewise/node";
import { randomWeights, trainStep } from "./gpt.js";
import { DEFAULT_WEIGHTS, runScript, wholeNumber } from "./script.js";

const USAGE = `usage: node demo/node/train.js [OUT.safetensors] [--steps N]
  OUT      by default build/gpt.safetensors, where generate.js looks
  --steps  by default 400`;

const [CONTEXT, WIDTH, LAYERS, HEADS] = [64, 32, 2, 4];
const BATCH_SIZE = 6;
const LEARNING_RATE = 0.01;
const REPORTS = 10;

const CHAIN = [
  ["byte", "lies in the heap"],
  ["stride", "steps to the byte"],
  ["view", "follows the stride"],
  ["write", "goes through the view"],
  ["counter", "counted the write"],
  ["error", "came from the counter"],
];
/** Each line adds a link to the chain of the one before. */
const RHYME = CHAIN.map(([thing], i) => {
  const links = CHAIN.slice(0, i + 1).map(([, deed]) => ` that ${deed}`);
  return `This is the ${thing}${links.reverse().join("")}.\n`;
}).join("");

/** @param {(string | number)[]} cells */
const printRow = (...cells) => console.log(cells.map((cell) => `${cell}`.padStart(10)).join(""));

/**
 * @param {string} output
 * @param {number} steps
 */
function train(output, steps) {
  if (!output.endsWith(".safetensors")) throw new Error(`${output} must end in .safetensors`);
  mkdirSync(dirname(output), { recursive: true });
  sw.manualSeed(1);
  const { values: letters, inverse: text } = sw.tensor(Buffer.from(RHYME)).unique();
  // Every passage of the rhyme, read round in a circle, as one view.
  const passages = sw.cat([text, text.narrow(0, 0, CONTEXT)]).unfold(0, CONTEXT + 1, 1);
  const sizes = { vocabulary: letters.numel, context: CONTEXT, width: WIDTH, layers: LAYERS };
  const model = { weights: randomWeights(sizes), heads: HEADS };
  const optimizer = new AdamW(Object.values(model.weights));

  printRow("step", "loss", "tensors", "bytes");
  for (let step = 1; step <= steps; step++) {
    optimizer.lr = LEARNING_RATE * (1 - (step - 1) / steps);
    const loss = sw.scope(() =>
      trainStep(model, optimizer, passages.index(sw.randint(0, text.numel, [BATCH_SIZE]))),
    );
    if (step > 1 && step % Math.ceil(steps / REPORTS) !== 0) continue;
    const { tensors, bytes } = sw.memory();
    printRow(step, loss.toFixed(4), tensors, bytes);
  }

  const alphabet = Buffer.from(letters.toBytes()).toString();
  save(output, model.weights, { metadata: { n_head: `${HEADS}`, alphabet } });
  console.log(`wrote ${output}`);
}

runScript(() => {
  const { values, positionals } = parseArgs({
    options: { steps: { type: "string", default: "400" }, help: { type: "boolean" } },
    allowPositionals: true,
  });
  if (values.help) console.log(USAGE);
  else if (positionals.length > 1) throw new Error(USAGE);
  else sw.scope(() => train(positionals[0] ?? DEFAULT_WEIGHTS, wholeNumber("steps", values.steps)));
});
