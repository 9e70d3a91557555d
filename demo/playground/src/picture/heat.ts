// Large tensors as small images. Only the sampled elements are read, so size costs nothing.
import { addressesOf, type Layout } from "stridewise";
import type { Reader } from "./elements.ts";

const MAX_SAMPLES = 320;
const RAMP = [
  [38, 28, 92],
  [48, 96, 160],
  [36, 158, 150],
  [140, 208, 96],
  [253, 231, 90],
];

export interface Plane extends Layout {
  /** With a third dim, the plane is a picture and that dim its colours. */
  shape: [number, number] | [number, number, number];
}

/** Every so many rows and columns. */
export function sampled({ shape, strides, offset }: Plane): Plane {
  const steps = shape.map((size) => Math.ceil(size / MAX_SAMPLES));
  return {
    shape: shape.map((size, dim) => Math.ceil(size / steps[dim])) as Plane["shape"],
    strides: strides.map((stride, dim) => stride * steps[dim]),
    offset,
  };
}

export function valueRange(planes: Plane[], reader: Reader): [number, number] {
  let [low, high] = [Infinity, -Infinity];
  for (const plane of planes) {
    for (const slot of addressesOf(sampled(plane))) {
      const value = reader.number(slot);
      if (value < low && Number.isFinite(value)) low = value;
      if (value > high && Number.isFinite(value)) high = value;
    }
  }
  return [low, high];
}

/** A PNG data URL. Elements without a value stay clear. */
export function heatImage(plane: Plane, reader: Reader, [low, high]: [number, number]): string {
  const small = sampled(plane);
  const [height, width, channels] = small.shape;
  const slots = addressesOf(small);
  const image = new ImageData(width, height);
  for (let pixel = 0; pixel < width * height; pixel++) {
    const value = reader.number(slots[pixel * (channels ?? 1)]);
    if (Number.isNaN(value)) continue;
    const along = Math.max(0, Math.min(1, (value - low) / (high - low || 1))) * (RAMP.length - 1);
    const stop = Math.min(RAMP.length - 2, Math.floor(along || 0));
    for (let colour = 0; colour < 3; colour++) {
      const [from, to] = [RAMP[stop][colour], RAMP[stop + 1][colour]];
      image.data[4 * pixel + colour] = channels
        ? reader.number(slots[pixel * channels + colour])
        : from + (to - from) * (along - stop);
    }
    image.data[4 * pixel + 3] = 255;
  }
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  canvas.getContext("2d", { willReadFrequently: true })?.putImageData(image, 0, 0);
  return canvas.toDataURL();
}

/** Reads the mean of the stretch that a sample stands for; single slots would beat against the rows. */
export function stretchMeans(reader: Reader, count: number): Reader {
  const stretch = Math.ceil(count / MAX_SAMPLES);
  const probes = Math.min(stretch, 97);
  const number = (slot: number) => {
    let sum = 0;
    for (let probe = 0; probe < probes; probe++) {
      sum += reader.number(Math.min(count - 1, slot + Math.floor((probe * stretch) / probes)));
    }
    return sum / probes;
  };
  return { ...reader, number };
}
