// A large storage as one band of colours. Beneath it, a lane for each tensor shows where it lies.
/** @import { DType } from "../../index.js" */
/** @import { StorageState, TensorState } from "../index.js" */
/** @import { Stretch } from "../facts/addresses.js" */
/** @import { Box, Child } from "./nodes.js" */
/** @import { View } from "./scene.js" */
/** @import { StripBody } from "./strip.js" */
import { itemSizes } from "../../index.js";
import { brief } from "../../print/brief.js";
import { clamp, countOf, coverageOf, joinStretches, range, reachOf } from "../facts/addresses.js";
import { slotTypeOf } from "../facts/spans.js";
import { numbersAt, slotCount } from "../facts/values.js";
import { clipped } from "../facts/words.js";
import { pinStyle } from "./marks.js";
import { clickable, group, image, NORMAL, rect, text, widestOf, widthOf } from "./nodes.js";
import { colourOf, heatRaster } from "./palette.js";
import { LONGEST_LANE_NAME } from "./slots.js";

const RULER = 14;
const BAND = 16;
const LANE = 15;
const LEGEND = 44;
const LEAST_WIDTH = 215;
/** A pixel of the band is the mean of at most this many slots. It is prime, as rows seldom are. */
const PROBES = 13;
const KEY_JUMPS = 50;

/**
 * @param {StorageState} storage
 * @param {DType} dtype
 * @param {number} pixels
 */
function meansOf(storage, dtype, pixels) {
  const count = slotCount(storage, dtype);
  const probes = Math.min(PROBES, Math.ceil(count / pixels));
  const slots = range(pixels * probes).map((at) => Math.floor((at * count) / (pixels * probes)));
  const values = numbersAt(storage, dtype, slots);
  return range(pixels).map((pixel) =>
    values
      .slice(pixel * probes, (pixel + 1) * probes)
      .reduce((sum, value) => sum + value / probes, 0),
  );
}

/**
 * The storage's values, with the key to their colours above them.
 * @type {(storage: StorageState, dtype: DType, box: Box, view: View) => Child}
 */
function colours(storage, dtype, box, view) {
  const pixels = Math.min(slotCount(storage, dtype), Math.floor(box.width));
  if (!storage.bytes || pixels === 0) return null;
  const scale = view.scaleOf(storage, dtype);
  const exact = dtype.includes("int");
  const about = scale.sampled ? "≈" : "";
  const [low, high] = [scale.low, scale.high].map(
    (value) => about + brief(value, exact && Math.abs(value) < 1e6 ? dtype : "float64"),
  );
  const key = {
    x: box.x + (box.width - LEGEND - widthOf(high) + widthOf(low) - 30) / 2,
    y: 2,
    width: LEGEND,
    height: 8,
  };
  const muted = { fill: view.palette.muted };
  return [
    image(heatRaster(meansOf(storage, dtype, pixels), pixels, scale), box),
    group(
      { class: "legend" },
      text(key.x - 4, RULER - 4, low, { ...muted, "text-anchor": "end" }),
      image(heatRaster(range(LEGEND), LEGEND, { low: 0, high: LEGEND - 1 }), key),
      text(key.x + LEGEND + 4, RULER - 4, high, muted),
    ),
  ];
}

/**
 * A stretch that is only partly reached is drawn thinner.
 * @param {Stretch[]} stretches
 * @param {number} slots of the whole storage
 * @param {Box} lane
 * @param {string} fill
 */
function drawStretches(stretches, slots, lane, fill) {
  return stretches.map(({ from, to, share }) => {
    const [left, right] = [from, to].map((slot) => clamp(slot / slots, 0, 1) * lane.width);
    const height = 3 + share * (lane.height - 3);
    const box = {
      x: lane.x + left,
      y: lane.y + (lane.height - height) / 2,
      width: Math.max(1.5, right - left),
      height,
    };
    return rect(box, { class: "coverage", fill });
  });
}

/**
 * @type {(tensor: TensorState, storage: StorageState, lane: Box, view: View) => Child}
 */
function tensorLane(tensor, storage, lane, { palette }) {
  if (countOf(tensor.shape) === 0) return null;
  const slots = storage.nbytes / itemSizes[tensor.dtype];
  const { low, high } = reachOf(tensor);
  // A refused layout can reach far beyond the storage.
  const resolution = Math.max(slots, high - low) / lane.width;
  return drawStretches(
    coverageOf(tensor, resolution),
    slots || 1,
    lane,
    colourOf(palette, tensor.hue),
  );
}

/**
 * @type {(storage: StorageState, lane: Box, view: View) => Child}
 */
function writtenLane(storage, lane, { palette, writtenTo }) {
  const { listed, large } = writtenTo(storage.number);
  /** @type {(dtype: DType, stretchesAt: (resolution: number) => Stretch[]) => Child} */
  const draw = (dtype, stretchesAt) => {
    const slots = storage.nbytes / itemSizes[dtype];
    return drawStretches(stretchesAt(slots / lane.width), slots, lane, palette.bad);
  };
  return group(
    { class: "written" },
    [...listed].map(([dtype, slots]) =>
      draw(dtype, (resolution) => joinStretches(Float64Array.from(slots).sort(), 1, 1, resolution)),
    ),
    large.map(({ write }) => draw(write.dtype, (resolution) => coverageOf(write, resolution))),
  );
}

/**
 * @param {StorageState} storage
 * @param {TensorState[]} tensors
 * @param {View} view
 * @returns {StripBody}
 */
export function planBand(storage, tensors, view) {
  const { palette, focus } = view;
  const { dtype, unit } = slotTypeOf(tensors);
  const count = slotCount(storage, dtype);
  const written = view.writtenTo(storage.number).any;
  const names = [
    ...tensors.map(({ name }) => clipped(name, LONGEST_LANE_NAME)),
    ...(written ? ["written"] : []),
  ];
  const labels = widestOf([unit, ...names], NORMAL) + 8;

  /** @type {StripBody["fit"]} */
  const fit = (width) => {
    const band = { x: labels, y: RULER, width: width - labels, height: BAND };
    const boxOf = (/** @type {number} */ slot, span = 1) => ({
      ...band,
      x: labels + (slot / count) * band.width,
      width: (span / count) * band.width,
    });
    const lanes = names.map((name, at) => {
      const lane = { ...band, y: RULER + BAND + 5 + at * LANE, height: LANE - 5 };
      const tensor = tensors.at(at);
      const fill = tensor ? colourOf(palette, tensor.hue) : palette.bad;
      return group(
        { class: "lane" },
        text(0, lane.y + 9, name, { fill, "font-size": NORMAL, "font-weight": 700 }),
        rect({ ...lane, y: lane.y + lane.height / 2 - 0.5, height: 1 }, { fill: palette.line }),
        tensor ? tensorLane(tensor, storage, lane, view) : writtenLane(storage, lane, view),
      );
    });
    const span = focus?.span;
    const pinned =
      span?.storage === storage.number && span.start >= 0 && span.end <= storage.nbytes;
    const pin = pinned && boxOf((span.start + span.end) / 2 / itemSizes[dtype]);
    const target = clickable(rect(band, { class: "heat", "fill-opacity": 0 }), (_, across) => ({
      select: {
        storage: storage.number,
        byte: clamp(Math.floor(across * count), 0, count - 1) * itemSizes[dtype],
      },
    }));
    return {
      height: RULER + BAND + 2 + names.length * LANE,
      jump: Math.ceil(count / KEY_JUMPS),
      boxOf,
      shapes: [
        text(0, RULER - 4, unit, { fill: palette.muted }),
        text(labels, RULER - 4, "0", { fill: palette.muted }),
        text(width, RULER - 4, String(count - 1), { fill: palette.muted, "text-anchor": "end" }),
        rect(band, { fill: palette.sunken, stroke: palette.line }),
        colours(storage, tensors[0].dtype, band, view),
        target,
        lanes,
        pin &&
          rect(
            { x: pin.x - 2, y: RULER - 2, width: 4, height: BAND + 4 },
            { rx: 2, ...pinStyle(palette) },
          ),
      ],
    };
  };
  return { width: labels + LEAST_WIDTH, banded: true, fit };
}
