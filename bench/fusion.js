// Times fused replays of large elementwise work, beside the plain calls and a loop written by hand.
/** @import { Tensor } from "../web/index.js" */
/** @import { AnyLibrary, Row, Values } from "./types.js" */
import { scope, tensor, trace } from "../web/index.js";
import { library as product } from "./libraries/stridewise.js";
import { maker, race, repeating } from "./measure.js";
import { check, fractions, sampleValues } from "./model.js";

/** The loops compute in float64, so they round otherwise. */
const TOLERANCE = 1e-5;

/**
 * @typedef {object} Job
 * @property {[values: Values, shape: number[]][]} inputs
 * @property {(...inputs: Tensor[]) => Tensor} calls
 * @property {number} count of the result's elements
 * @property {(out: Float32Array, ...inputs: Values[]) => void} loop the same work in plain JS
 * @property {boolean} [isChain] whether it is the peers' `compiledChain`
 */

/** @type {(count: number) => Job} */
const chain = (count) => ({
  inputs: [1, 7].map((seed) => [fractions([count], seed), [count]]),
  calls: (x, y) => x.mul(y).add(x).sub(0.5).abs().mul(y).sub(x).maximum(0).mul(3),
  count,
  loop(out, x, y) {
    for (let i = 0; i < out.length; i++)
      out[i] = Math.max(Math.abs(x[i] * y[i] + x[i] - 0.5) * y[i] - x[i], 0) * 3;
  },
  isChain: true,
});

/**
 * Bytes in HWC order become float planes, each with its channel's mean and deviation taken out.
 * @type {(height: number, width: number) => Job}
 */
const normalisation = (height, width) => ({
  inputs: [
    [sampleValues("uint8", [height, width, 3]), [height, width, 3]],
    [Float32Array.of(0.485, 0.456, 0.406), [3]],
    [Float32Array.of(0.229, 0.224, 0.225), [3]],
  ],
  calls: (image, mean, std) => image.div(255).sub(mean).div(std).permute(2, 0, 1).contiguous(),
  count: height * width * 3,
  loop(out, image, means, stds) {
    const pixels = height * width;
    for (let channel = 0; channel < 3; channel++) {
      const [mean, std, plane] = [means[channel], stds[channel], channel * pixels];
      for (let i = 0; i < pixels; i++) out[plane + i] = (image[3 * i + channel] / 255 - mean) / std;
    }
  },
});

/**
 * Each inner point of a square moves towards its four neighbours.
 * @type {(side: number) => Job}
 */
const heatStep = (side) => ({
  inputs: [[fractions([side, side], 1), [side, side]]],
  calls(u) {
    const centre = u.slice("1:-1, 1:-1");
    const vertical = u.slice(":-2, 1:-1").add(u.slice("2:, 1:-1"));
    const around = vertical.add(u.slice("1:-1, :-2")).add(u.slice("1:-1, 2:"));
    return around.sub(centre.mul(4)).mul(0.2).add(centre);
  },
  count: (side - 2) ** 2,
  loop(out, u) {
    for (let row = 1, next = 0; row < side - 1; row++) {
      for (let i = row * side + 1, end = i + side - 2; i < end; i++)
        out[next++] = (u[i - side] + u[i + side] + u[i - 1] + u[i + 1] - u[i] * 4) * 0.2 + u[i];
    }
  },
});

/** @type {Record<string, () => Job>} */
const JOBS = {
  "8 ops on 1M floats": () => chain(2 ** 20),
  "8 ops on 4M floats": () => chain(2 ** 22),
  "8 ops on 16M floats": () => chain(2 ** 24),
  "normalise a 1080p image": () => normalisation(1080, 1920),
  "heat equation, 1024x1024": () => heatStep(1024),
};

/** @type {(name: string, job: Job, peers: AnyLibrary[]) => Promise<Row>} */
async function timeJob(name, { inputs, calls, count, loop, isChain }, peers) {
  const arrays = inputs.map(([values]) => values);
  const out = new Float32Array(count);
  loop(out, ...arrays);
  /** @param {ArrayLike<number>} actual */
  const verify = (actual) => check(name, actual, out, TOLERANCE, TOLERANCE);

  const tensors = inputs.map(([values, shape]) => tensor(values, { shape }));
  const traced = trace(calls);
  const owned = [traced, ...tensors];
  const contenders = [
    await maker({ ...product, name: "replayed" }, () => traced(...tensors), verify),
    await maker({ ...product, name: "plain" }, () => scope(() => calls(...tensors)), verify),
    repeating("loop", () => loop(out, ...arrays)),
  ];
  const releases = owned.map((thing) => () => thing.dispose());
  for (const peer of peers) {
    if (!isChain || !peer.compiledChain) continue;
    const [x, y] = inputs.map((input) => peer.load(...input));
    releases.push(...[x, y].map((array) => () => peer.release(array)));
    contenders.push(await maker(peer, peer.compiledChain(x, y), verify));
  }
  const times = await race(contenders);
  for (const release of releases) release();
  return { name, times };
}

/** @type {(peers: AnyLibrary[], filter: RegExp) => Promise<Row[]>} */
export async function timeFusion(peers, filter) {
  const rows = [];
  for (const [name, prepare] of Object.entries(JOBS)) {
    if (filter.test(name)) rows.push(await timeJob(name, prepare(), peers));
  }
  return rows;
}
