// Reading images between their pixels: along one dim to resize them, or at the points of a grid.
import { runtimeError } from "../../../../python/errors.ts";
import * as sw from "../../../common/core.ts";
import { choice, refuseIf, reworded } from "../../../common/errors.ts";
import { computes } from "../../../common/table.ts";
import { along, positions } from "../../../formulas/layout.ts";
import { checkSameDType, recordedAs } from "./shared.ts";

type Tensor = sw.Tensor;

/** The steepness that PyTorch gives Keys's cubic kernel. */
const KEYS = -0.75;

/** How much a pixel counts at a distance, and how many pixels to each side count at all. */
const KERNELS = {
  linear: { reach: 1, weigh: (d: Tensor) => d.neg().add(1) },
  cubic: {
    reach: 2,
    weigh(d: Tensor) {
      const near = d
        .mul(KEYS + 2)
        .sub(KEYS + 3)
        .mul(d.square())
        .add(1);
      return sw.where(d.le(1), near, d.sub(5).mul(d).add(8).mul(d).sub(4).mul(KEYS));
    },
  },
};

/** Resizes one dim to `size`. Each pixel of the result is `step` pixels of `x` wide. */
export function resample(
  x: Tensor,
  dim: number,
  size: number,
  step: number,
  mode: string,
  alignsCorners: boolean,
): Tensor {
  const last = x.shape[dim] - 1;
  const pixels = (places: Tensor) => x.indexSelect(dim, places.clamp(0, last).to("int64"));
  const counts = positions(size).to(x.dtype === "float64" ? "float64" : "float32");
  if (mode === "nearest") {
    const isWhole = size === last + 1 || size === 2 * (last + 1);
    return pixels(counts.mul(isWhole ? (last + 1) / size : step));
  }
  const centres = counts.add(0.5).mul(step);
  if (mode === "nearest-exact") return pixels(centres);
  const places = alignsCorners ? counts.mul(last / Math.max(1, size - 1)) : centres.sub(0.5);
  const { reach, weigh } = mode === "bicubic" ? KERNELS.cubic : KERNELS.linear;
  const terms = Array.from({ length: 2 * reach }, (_, at) => {
    const neighbours = places.floor().add(at + 1 - reach);
    const weights = weigh(places.sub(neighbours).abs()).to(x.dtype);
    return pixels(neighbours).mul(along(weights, dim, x.ndim));
  });
  return terms.reduce((sum, term) => sum.add(term));
}

function affineGrid(theta: Tensor, size: number[], aligns: boolean | null): Tensor {
  refuseIf(size.length !== 4, "affine_grid() for volumes");
  const [count, , height, width] = size;
  if (`${theta.shape}` !== `${count},2,3`) {
    throw reworded(runtimeError(`affine_grid: theta must be ${count}x2x3 for this size`));
  }
  const axis = (length: number) => {
    const edge = aligns && length > 1 ? 1 : (length - 1) / length;
    return sw.linspace(-edge, edge, length, { dtype: theta.dtype });
  };
  const [y, x] = [axis(height).unsqueeze(1), axis(width)].map((v) => v.expand([height, width]));
  const points = sw.stack([x, y, sw.onesLike(x)], -1).flatten(0, 1);
  return recordedAs(
    "AffineGridGenerator",
    points.matmul(theta.transpose(1, 2)).unflatten(1, [height, width]),
  );
}

function gridSample(x: Tensor, grid: Tensor, how: string, outside: string, aligns: boolean | null) {
  const mode = choice("mode", how, ["bilinear", "nearest"], ["bicubic"]);
  const padding = choice("padding_mode", outside, ["zeros", "border"], ["reflection"]);
  refuseIf(x.ndim === 5, "grid_sample() on volumes");
  if (x.ndim !== 4 || grid.ndim !== 4 || grid.shape[3] !== 2 || grid.shape[0] !== x.shape[0]) {
    throw reworded(runtimeError("grid_sample: expected input [N, C, H, W] and grid [N, h, w, 2]"));
  }
  checkSameDType(x, grid);
  const [count, channels, height, width] = x.shape;
  const [columns, rows] = [width, height].map((length, at) => {
    const share = grid.select(3, at).reshape([count, 1, -1]).add(1).div(2);
    const place = aligns ? share.mul(length - 1) : share.mul(length).sub(0.5);
    const within = padding === "border" ? place.clamp(0, length - 1) : place;
    const low = (mode === "nearest" ? within.round() : within.floor()).detach();
    const beyond = mode === "nearest" ? within.mul(0) : within.sub(low);
    return [beyond.neg().add(1), beyond].map((weight, side) => {
      const index = low.add(side).clamp(0, length - 1);
      return { index: index.to("int64"), weight: weight.mul(index.eq(low.add(side))) };
    });
  });
  const corners = rows.flatMap((row) =>
    columns.map((column) => {
      const places = row.index.mul(width).add(column.index).expand([count, channels, -1]);
      return x.flatten(2).gather(2, places).mul(row.weight.mul(column.weight));
    }),
  );
  const sum = corners.reduce((total, corner) => total.add(corner));
  return recordedAs("GridSampler2D", sum.unflatten(2, grid.shape.slice(1, 3)));
}

export const samplingRows = computes({
  "affine_grid(theta: Tensor, size: ints, align_corners: bool=None)": affineGrid,
  "grid_sample(input: Tensor, grid: Tensor, mode: str='bilinear', padding_mode: str='zeros', align_corners: bool=None)":
    gridSample,
});
