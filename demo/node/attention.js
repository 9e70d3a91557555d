// One layer of multi-head attention that learns to write a sequence of digits backwards.
/** @import { Tensor } from "stridewise" */
import * as sw from "stridewise";

const DIGITS = 10;
const LENGTH = 6;
const WIDTH = 32;
const HEADS = 4;
const HEAD_WIDTH = WIDTH / HEADS;
export const BATCH_SIZE = 16;
export const LEARNING_RATE = 0.3;

/** @typedef {Record<"digits" | "positions" | "projections" | "readout", Tensor>} Weights */

/** @returns {Weights} */
export function makeWeights() {
  /** @type {(shape: number[], scale: number) => Tensor} */
  const parameter = (shape, scale) => sw.randn(shape).mul_(scale).requiresGrad_();
  return {
    digits: parameter([DIGITS, WIDTH], 1),
    positions: parameter([LENGTH, WIDTH], 1),
    projections: parameter([WIDTH, 3 * WIDTH], 0.5 / Math.sqrt(WIDTH)),
    readout: parameter([WIDTH, DIGITS], 0.5 / Math.sqrt(WIDTH)),
  };
}

/**
 * Random digits, at shape [count, LENGTH].
 * @param {number} count
 */
export function makeSequences(count) {
  return sw.scope(() => sw.rand([count, LENGTH]).mul_(DIGITS).to("int32"));
}

/**
 * A score for each digit at each position, at shape [count, LENGTH, DIGITS].
 * @param {Weights} weights
 * @param {Tensor} sequences
 */
export function score({ digits, positions, projections, readout }, sequences) {
  const embedded = digits.indexSelect(0, sequences.flatten()).view([-1, LENGTH, WIDTH]);
  // Queries, keys and values are views of one product, each at [count, HEADS, LENGTH, HEAD_WIDTH].
  const [queries, keys, values] = embedded
    .add(positions)
    .matmul(projections)
    .unflatten(-1, [3, HEADS, HEAD_WIDTH])
    .permute([2, 0, 3, 1, 4])
    .unbind();
  const attention = queries.matmul(keys.transpose(-1, -2)).div(Math.sqrt(HEAD_WIDTH)).softmax(-1);
  return attention.matmul(values).transpose(1, 2).flatten(2).matmul(readout);
}

/**
 * One step of gradient descent, in place. Returns the cross-entropy from before it.
 * @param {Weights} weights
 * @param {Tensor} sequences
 */
export function trainStep(weights, sequences) {
  return sw.scope(() => {
    const isAnswer = sequences.flip([1]).unsqueeze(-1).eq(sw.arange(DIGITS));
    const loss = score(weights, sequences).logSoftmax(-1).mul(isAnswer).sum(-1).mean().neg();
    loss.backward();
    sw.noGrad(() => {
      for (const weight of Object.values(weights)) {
        weight.sub_(/** @type {Tensor} */ (weight.grad).mul_(LEARNING_RATE));
        weight.grad = null;
      }
    });
    return loss.item();
  });
}
