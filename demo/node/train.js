// Trains the model in attention.js, and shows that memory stays flat: node demo/node/train.js
/** @import { Tensor } from "stridewise" */
import * as sw from "stridewise";
import { BATCH_SIZE, makeSequences, makeWeights, score, trainStep } from "./attention.js";

const STEPS = 300;
const REPORT_EVERY = 30;

sw.manualSeed(1);
const weights = makeWeights();
const heldOut = makeSequences(200);

/** @param {Tensor} sequences */
const predict = (sequences) => sw.noGrad(() => score(weights, sequences).argmax(-1));

const accuracy = () =>
  sw.scope(() =>
    predict(heldOut)
      .eq(heldOut.flip([1]))
      .to("float32")
      .mean()
      .item(),
  );

/** @param {(string | number)[]} cells */
const printRow = (...cells) => console.log(cells.map((cell) => `${cell}`.padStart(10)).join(""));

console.log("One attention layer learns to reverse a sequence of digits.\n");
printRow("step", "loss", "correct", "tensors", "bytes");
for (let step = 1; step <= STEPS; step++) {
  const loss = sw.scope(() => trainStep(weights, makeSequences(BATCH_SIZE)));
  if (step > 1 && step % REPORT_EVERY !== 0) continue;
  const { tensors, bytes } = sw.memory();
  printRow(step, loss.toFixed(4), `${(100 * accuracy()).toFixed(1)}%`, tensors, bytes);
}

sw.scope(() => {
  const sequence = sw.tensor([[3, 1, 4, 1, 5, 9]], { dtype: "int32" });
  const [given, answer] = [sequence, predict(sequence)].map((t) => t.toTypedArray().join(" "));
  console.log(`\n${given}  ->  ${answer}`);
});
