// Times generated copies, each beside a memcpy that moves as much memory.
/** @import { GeneratedLayout, Row } from "./types.js" */
import { itemSizes, scope, tensor } from "../web/index.js";
import { PRODUCT } from "./figures.js";
import { generateLayouts, nameOf } from "./generator.js";
import { viewOf } from "./libraries/stridewise.js";
import { memcpy, race, repeating } from "./measure.js";
import { check, positionsOf, sampleValues } from "./model.js";

const LAYOUTS_PER_FAMILY = 20;
const CACHE_LINE_BYTES = 64;

/**
 * A stepped view pulls in whole cache lines, however little of each it wants. So the yardstick is
 * the mean of the bytes on the two sides, and at least those that are written.
 * @type {(layout: GeneratedLayout, positions: Int32Array) => number}
 */
function trafficOf({ dtype, to }, positions) {
  const perLine = CACHE_LINE_BYTES / itemSizes[dtype];
  const isTouched = new Uint8Array(positions.reduce((a, b) => Math.max(a, b)) / perLine + 1);
  for (const position of positions) isTouched[Math.floor(position / perLine)] = 1;
  const strided = CACHE_LINE_BYTES * isTouched.reduce((count, touched) => count + touched, 0);
  const dense = positions.length * itemSizes[to];
  return Math.max(dense, Math.round((strided + dense) / 2));
}

/** @type {(layout: GeneratedLayout) => Promise<Row>} */
async function timeGenerated(layout) {
  const { family, dtype, to, shape, into } = layout;
  const name = nameOf(layout);
  const positions = positionsOf(layout);
  const bound = dtype === "bool" || to === "bool" ? 2 : 256;
  const values = sampleValues("uint8", shape).map((value) => value % bound);
  const [view, dense] = scope(() => {
    const view = viewOf(tensor(values, { shape }).to(dtype), layout);
    return [view, view.to({ dtype: to, contiguous: true }).clone()];
  });
  const [target, source] = into ? [view, dense] : [dense, view];
  target.fill_(0).copy_(source);
  check(
    name,
    scope(() => /** @type {Int32Array} */ (target.to("int32").toTypedArray())),
    positions.map((position) => values[position]),
  );
  const times = await race([
    memcpy(trafficOf(layout, positions)),
    repeating(PRODUCT, () => target.copy_(source)),
  ]);
  view.dispose();
  dense.dispose();
  return { name, family, times };
}

/** @type {(seed: number, filter: RegExp) => Promise<Row[]>} */
export async function timeSweep(seed, filter) {
  const rows = [];
  for (const layout of generateLayouts(seed, LAYOUTS_PER_FAMILY)) {
    if (filter.test(nameOf(layout))) rows.push(await timeGenerated(layout));
  }
  return rows;
}
