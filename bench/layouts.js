// The copies that are timed.
/** @import { DType, Layout, Range, ViewStep } from "./types.js" */

/** @type {(...order: number[]) => ViewStep} */
const permute = (...order) => ["permute", order];
/** @type {(...ranges: Range[]) => ViewStep} */
const slice = (...ranges) => ["slice", ranges];
/** @type {(dim: number) => ViewStep} */
const flip = (dim) => ["flip", dim];
/** @type {(dim: number, size: number, step: number) => ViewStep} */
const unfold = (dim, size, step) => ["unfold", [dim, size, step]];
/** @type {(step: number) => Range} */
const every = (step) => [0, Infinity, step];
/** @type {(count: number) => Range} */
const first = (count) => [0, count, 1];
const all = every(1);
const T = permute(1, 0);

/** @type {Record<string, DType>} */
const DTYPES = { u8: "uint8", i16: "int16", f32: "float32", f64: "float64" };

/**
 * @param {string} name ends in the dtype and the shape, as in "transpose f32 256x256"
 * @param {ViewStep[]} view
 * @param {Partial<Layout>} [more]
 * @returns {Layout}
 */
function layout(name, view, more) {
  const [dtype, shape] = name.split(" ").slice(-2);
  return { name, dtype: DTYPES[dtype], shape: shape.split("x").map(Number), view, ...more };
}

/** The headline list. */
export const CORE = [
  layout("clone f32 2048x2048", []),
  layout("crop to 1500x1500 f32 2048x2048", [slice([100, 1600, 1], [201, 1701, 1])]),
  layout("transpose f32 256x256", [T], { tenfold: [810, 810] }),
  layout("transpose f32 1000x1000", [T], { tenfold: [3162, 3162] }),
  layout("transpose f32 1024x1024", [T], { tenfold: [2560, 4096] }),
  layout("transpose f32 4096x4096", [T]),
  layout("transpose f64 1001x999", [T], { tenfold: [3165, 3159] }),
  layout("transpose u8 2048x2048", [T], { tenfold: [5120, 8192] }),
  layout("HWC to CHW u8 1080x1920x3", [permute(2, 0, 1)], { tenfold: [3415, 6072, 3] }),
  layout("CHW to HWC f32 3x720x1280", [permute(1, 2, 0)], { tenfold: [3, 2277, 4048] }),
  layout("NCHW to NHWC f32 8x64x56x56", [permute(0, 2, 3, 1)], { tenfold: [80, 64, 56, 56] }),
  layout("split heads f32 4x512x12x64", [permute(0, 2, 1, 3)], { tenfold: [40, 512, 12, 64] }),
  layout("reverse axes f32 12x10x12x10x12x10", [permute(5, 4, 3, 2, 1, 0)]),
  layout("every other f32 2048x2048", [slice(every(2), every(2))], { tenfold: [6476, 6476] }),
  layout("mirror RGBA u8 1080x1920x4", [flip(1)], { tenfold: [3415, 6072, 4] }),
  layout("drop alpha u8 1080x1920x4", [slice(all, all, first(3))], { tenfold: [3415, 6072, 4] }),
];

/** A broader list: images, volumes, audio, tables and the tensors of neural networks. */
export const EVERYDAY = [
  layout("transpose u8 1080x1920", [T]),
  layout("transpose i16 1024x1024", [T]),
  layout("transpose i16 1500x1100", [T]),
  layout("transpose f32 768x3072", [T]),
  layout("transpose f32 333x777", [T]),
  layout("transpose f64 512x512", [T]),
  layout("points to columns f32 300000x3", [T]),
  layout("table to columns f32 100000x7", [T]),
  layout("table to columns f64 50000x10", [T]),
  layout("columns to table f32 6x100000", [T]),
  layout("split stereo i16 960000x2", [T]),
  layout("split 5.1 audio i16 480000x6", [T]),
  layout("join 5.1 audio i16 6x480000", [T]),
  layout("split bands u8 720x1280x5", [permute(2, 0, 1)]),
  layout("join bands u8 8x720x1280", [permute(1, 2, 0)]),
  layout("batched transpose f32 96x128x64", [permute(0, 2, 1)]),
  layout("batched transpose f32 50000x4x4", [permute(0, 2, 1)]),
  layout("batched transpose f32 50000x3x3", [permute(0, 2, 1)]),
  layout("batched transpose u8 30000x8x8", [permute(0, 2, 1)]),
  layout("NHWC to NCHW f32 8x56x56x64", [permute(0, 3, 1, 2)]),
  layout("OIHW to HWIO f32 256x256x3x3", [permute(2, 3, 1, 0)]),
  layout("pixel shuffle f32 3x2x2x360x640", [permute(0, 3, 1, 4, 2)]),
  layout("16x16 patches f32 8x3x14x16x14x16", [permute(0, 2, 4, 1, 3, 5)]),
  layout("8x8 blocks u8 135x8x240x8", [permute(0, 2, 1, 3)]),
  layout("3x3 windows f32 256x256", [unfold(0, 3, 1), unfold(1, 3, 1)]),
  layout("3x3 windows u8 512x512", [unfold(0, 3, 1), unfold(1, 3, 1)]),
  layout("audio frames f32 480000", [unfold(0, 400, 160)]),
  layout("reverse axes i16 128x128x128", [permute(2, 1, 0)]),
  layout("reslice i16 90x180x180", [permute(1, 2, 0)]),
  layout("rotate RGB u8 1080x1920x3", [permute(1, 0, 2), flip(1)]),
  layout("rotate RGBA u8 1080x1920x4", [permute(1, 0, 2), flip(1)]),
  layout("mirror RGB u8 1080x1920x3", [flip(1)]),
  layout("upside down u8 1080x1920x3", [flip(0)]),
  layout("RGB to BGR u8 1080x1920x3", [flip(2)]),
  layout("halve RGB u8 1080x1920x3", [slice(every(2), every(2))]),
  layout("halve RGBA u8 1080x1920x4", [slice(every(2), every(2))]),
  layout("one channel u8 1080x1920x3", [slice(all, all, first(1))]),
  layout("reverse f32 1000000", [flip(0)]),
  layout("write transposed f32 1000x1000", [T], { into: true }),
  layout("write RGB of RGBA u8 1080x1920x4", [slice(all, all, first(3))], { into: true }),
  layout("write one channel i16 960000x2", [slice(all, first(1))], { into: true }),
];

/** Copies that change the dtype on the way. */
export const CASTS = [
  layout("RGBA to CHW float32 u8 1080x1920x4", [slice(all, all, first(3)), permute(2, 0, 1)], {
    to: "float32",
  }),
  layout("CHW to HWC uint8 f32 3x1080x1920", [permute(1, 2, 0)], { to: "uint8" }),
  layout("split stereo to float32 i16 960000x2", [T], { to: "float32" }),
  layout("to float32 f64 1000x1000", [], { to: "float32" }),
  layout("to float16 f32 1000x1000", [], { to: "float16" }),
];
