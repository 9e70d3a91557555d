// The weights and batches that both the test and PyTorch train from.
import * as sw from "stridewise";
import { BATCH_SIZE, makeSequences, makeWeights } from "../../demo/node/attention.js";

export function trainingStart() {
  sw.manualSeed(1);
  const weights = makeWeights();
  return { weights, batches: Array.from({ length: 20 }, () => makeSequences(BATCH_SIZE)) };
}
