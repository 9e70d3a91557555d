// The update rules, as PyTorch has them.
/** @import { Tensor } from "../index.js" */
/** @import { Rule } from "./optimizer.js" */
import { flag, optionsOf } from "../core/arguments.js";
import { badArgument } from "../core/error.js";
import { fullLike, zeros } from "../index.js";
import { nonNegative, Optimizer } from "./optimizer.js";

/**
 * `x + y * factor`, with no work for a factor of 0.
 * @type {(x: Tensor, y: Tensor, factor: number) => Tensor}
 */
const plusMultiple = (x, y, factor) => (factor === 0 ? x : y.mul(factor).add_(x));

export class SGD extends Optimizer {
  /**
   * @param {unknown} parameters
   * @param {unknown} [options]
   */
  constructor(parameters, options) {
    const given = optionsOf("SGD", options, ["lr", "momentum", "weightDecay", "nesterov"]);
    const momentum = nonNegative("SGD", "momentum", given.momentum ?? 0);
    const weightDecay = nonNegative("SGD", "weightDecay", given.weightDecay ?? 0);
    const nesterov = flag("SGD", "nesterov", given.nesterov);
    if (nesterov && momentum === 0)
      throw badArgument("SGD", "momentum", "above 0 with nesterov", 0);
    super("SGD", parameters, given.lr ?? 1e-3, {
      start: (zerosLikeWeight) => (momentum > 0 ? [zerosLikeWeight()] : []),
      next(weight, grad, lr, [velocity]) {
        const slope = plusMultiple(grad, weight, weightDecay);
        if (!velocity) return [weight.sub(slope.mul(lr))];
        const nextVelocity = plusMultiple(slope, velocity, momentum);
        const direction = nesterov ? plusMultiple(slope, nextVelocity, momentum) : nextVelocity;
        return [weight.sub(direction.mul(lr)), nextVelocity];
      },
    });
  }
}

/**
 * The learning rate and the rule of Adam or AdamW. The latter shrinks the weights themselves, where
 * the former adds the decay to the gradient.
 * @param {"Adam" | "AdamW"} name
 * @param {unknown} options
 * @returns {[unknown, Rule]}
 */
function adam(name, options) {
  const given = optionsOf(name, options, ["lr", "betas", "eps", "weightDecay"]);
  const betas = given.betas ?? [0.9, 0.999];
  if (!Array.isArray(betas) || betas.length !== 2)
    throw badArgument(name, "betas", "two numbers", betas);
  const [beta1, beta2] = [...betas].map((beta) => nonNegative(name, "each of betas", beta, 1));
  const eps = nonNegative(name, "eps", given.eps ?? 1e-8);
  const shrinks = name === "AdamW";
  const weightDecay = nonNegative(name, "weightDecay", given.weightDecay ?? (shrinks ? 0.01 : 0));

  // The averages start at 0, so after some steps they have only this share of their true size.
  /** @type {(beta: number, steps: Tensor) => Tensor} */
  const share = (beta, steps) => fullLike(steps, beta).pow_(steps).neg_().add_(1);

  /** @type {Rule} */
  const rule = {
    start: (zerosLikeWeight) => [
      zerosLikeWeight(),
      zerosLikeWeight(),
      zeros([], { dtype: "float64" }),
    ],
    next(weight, grad, lr, [mean, meanSquare, steps]) {
      const slope = shrinks ? grad : plusMultiple(grad, weight, weightDecay);
      const nextMean = slope
        .sub(mean)
        .mul_(1 - beta1)
        .add_(mean);
      const nextMeanSquare = plusMultiple(slope.mul(1 - beta2).mul_(slope), meanSquare, beta2);
      const nextSteps = steps.add(1);
      const spread = nextMeanSquare.sqrt().div_(share(beta2, nextSteps).sqrt_()).add_(eps);
      const change = nextMean.mul(lr.div(share(beta1, nextSteps))).div_(spread);
      const kept = shrinks ? weight.mul(lr.mul(-weightDecay).add_(1)) : weight;
      return [kept.sub(change), nextMean, nextMeanSquare, nextSteps];
    },
  };
  return [given.lr ?? 1e-3, rule];
}

export class Adam extends Optimizer {
  /**
   * @param {unknown} parameters
   * @param {unknown} [options]
   */
  constructor(parameters, options) {
    super("Adam", parameters, ...adam("Adam", options));
  }
}

export class AdamW extends Optimizer {
  /**
   * @param {unknown} parameters
   * @param {unknown} [options]
   */
  constructor(parameters, options) {
    super("AdamW", parameters, ...adam("AdamW", options));
  }
}
