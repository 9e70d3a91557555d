// A language model of GPT-2's shape. Its weights have the names and layouts of GPT-2's own
// model.safetensors, in which a layer's matrix is [inputs, outputs].
/** @import { Tensor } from "stridewise" */
import * as sw from "stridewise";
import * as nn from "stridewise/nn";

/**
 * @typedef {object} Model
 * @property {Record<string, Tensor>} weights
 * @property {number} heads
 */

/**
 * Mixes a layer's queries, keys and values, each [batch, heads, length, features].
 * @typedef {(layer: number, q: Tensor, k: Tensor, v: Tensor) => Tensor} Attend
 */

/** @typedef {Record<"vocabulary" | "context" | "width" | "layers", number>} Sizes */

/**
 * The shape of each weight, by its name.
 * @param {Sizes} sizes
 */
export function shapesFor({ vocabulary, context, width, layers }) {
  /** @type {Record<string, number[]>} */
  const shapes = { "wte.weight": [vocabulary, width], "wpe.weight": [context, width] };
  /** @type {(name: string, ...shape: number[]) => void} */
  const add = (name, ...shape) => {
    shapes[`${name}.weight`] = shape;
    shapes[`${name}.bias`] = shape.slice(-1);
  };
  for (let layer = 0; layer < layers; layer++) {
    add(`h.${layer}.ln_1`, width);
    add(`h.${layer}.attn.c_attn`, width, 3 * width);
    add(`h.${layer}.attn.c_proj`, width, width);
    add(`h.${layer}.ln_2`, width);
    add(`h.${layer}.mlp.c_fc`, width, 4 * width);
    add(`h.${layer}.mlp.c_proj`, 4 * width, width);
  }
  add("ln_f", width);
  return shapes;
}

/**
 * @param {Model["weights"]} weights
 * @returns {Sizes}
 */
export function sizesOf(weights) {
  const [vocabulary, width] = weights["wte.weight"].shape;
  const layers = Object.keys(weights).filter((name) => name.endsWith(".ln_1.weight")).length;
  return { vocabulary, context: weights["wpe.weight"].shape[0], width, layers };
}

/**
 * Weights to start training from.
 * @param {Sizes} sizes
 * @returns {Model["weights"]}
 */
export function randomWeights(sizes) {
  /** @type {(name: string, shape: number[]) => Tensor} */
  const start = (name, shape) => {
    if (name.endsWith("bias")) return sw.zeros(shape);
    return shape.length === 1 ? sw.ones(shape) : sw.randn(shape).mul_(0.05);
  };
  return Object.fromEntries(
    Object.entries(shapesFor(sizes)).map(([name, shape]) => [
      name,
      start(name, shape).requiresGrad_(),
    ]),
  );
}

/**
 * A score for each token that could come next, at shape [batch, length, vocabulary].
 * @param {Model} model
 * @param {Tensor} tokens [batch, length]
 * @param {Tensor} positions [length]
 * @param {Attend} attend
 */
export function logitsFor({ weights, heads }, tokens, positions, attend) {
  const { width, layers } = sizesOf(weights);
  /** @type {(name: string, x: Tensor) => Tensor} */
  const norm = (name, x) =>
    nn.layerNorm(x, [width], { weight: weights[`${name}.weight`], bias: weights[`${name}.bias`] });
  /** @type {(name: string, x: Tensor) => Tensor} */
  const project = (name, x) => nn.linear(x, weights[`${name}.weight`].T, weights[`${name}.bias`]);

  // Weights of a half type stay as they are: the layers widen them as they read.
  let x = nn
    .embedding(tokens, weights["wte.weight"])
    .to("float32")
    .add(nn.embedding(positions, weights["wpe.weight"]));
  for (let layer = 0; layer < layers; layer++) {
    const h = `h.${layer}`;
    const [q, k, v] = project(`${h}.attn.c_attn`, norm(`${h}.ln_1`, x))
      .unflatten(-1, [3, heads, width / heads])
      .permute([2, 0, 3, 1, 4])
      .unbind();
    x = x.add(project(`${h}.attn.c_proj`, attend(layer, q, k, v).transpose(1, 2).flatten(2)));
    const hidden = project(`${h}.mlp.c_fc`, norm(`${h}.ln_2`, x)).gelu({ approximate: "tanh" });
    x = x.add(project(`${h}.mlp.c_proj`, hidden));
  }
  return nn.linear(norm("ln_f", x), weights["wte.weight"]);
}

/**
 * One step of training on predicting each token from those before it. Returns the loss before it.
 * @param {Model} model
 * @param {nn.Optimizer} optimizer
 * @param {Tensor} passages [batch, length + 1]
 */
export function trainStep(model, optimizer, passages) {
  return sw.scope(() => {
    const tokens = passages.slice(":, :-1");
    const positions = sw.arange(tokens.shape[1], { dtype: "int64" });
    const logits = logitsFor(model, tokens, positions, (_, q, k, v) =>
      nn.scaledDotProductAttention(q, k, v, { isCausal: true }),
    );
    const loss = nn.crossEntropy(logits.flatten(0, 1), passages.slice(":, 1:").flatten());
    loss.backward();
    optimizer.step();
    optimizer.zeroGrad();
    return Number(loss.item());
  });
}

/**
 * A traced function that takes the tokens of one text in turn, each as int64 [1], and draws the one
 * to follow from the `topK` likeliest. Shapes never change, so one recording serves every position.
 * @param {Model} model
 * @param {{topK: number, temperature: number}} sampling
 */
export function makeDecoder(model, { topK, temperature }) {
  const { vocabulary, context, width, layers } = sizesOf(model.weights);
  const cache = sw.zeros([layers, 2, 1, model.heads, context, width / model.heads]);
  const slots = sw.arange(context, { dtype: "int64" });
  const position = sw.zeros([1], { dtype: "int64" });

  return sw.trace((/** @type {Tensor} */ token) => {
    const isFilled = slots.le(position);
    const logits = logitsFor(model, token.unsqueeze(0), position, (layer, q, k, v) => {
      const [keys, values] = cache.select(0, layer).unbind();
      keys.indexCopy_(2, position, k);
      values.indexCopy_(2, position, v);
      return nn.scaledDotProductAttention(q, keys, values, { mask: isFilled });
    });
    position.add_(1);
    const best = logits.flatten().topk(Math.min(topK, vocabulary));
    return best.indices.gather(0, best.values.div(temperature).softmax(0).multinomial(1));
  });
}

/**
 * The `count` tokens that follow a prompt. With it, they must fit in the model's context.
 * @param {ReturnType<typeof makeDecoder>} decode one that has seen no token yet
 * @param {number[]} prompt
 * @param {number} count
 */
export function* continuation(decode, prompt, count) {
  /** @param {number} token */
  const after = (token) =>
    sw.scope(() => Number(decode(sw.tensor([token], { dtype: "int64" })).item()));
  prompt.slice(0, -1).forEach(after);
  for (let token = prompt[prompt.length - 1], made = 0; made < count; made++) {
    token = after(token);
    yield token;
  }
}
