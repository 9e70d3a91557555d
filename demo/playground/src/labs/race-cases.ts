import type { Tensor } from "stridewise";

export interface RaceCase {
  title: string;
  python: string;
  dtype: "uint8" | "float32";
  shape: number[];
  /** At most three dims, which is what the plain loop takes. */
  view(x: Tensor): Tensor;
}

export const raceCases: RaceCase[] = [
  { title: "Transpose", python: "x.T", dtype: "float32", shape: [1000, 1000], view: (x) => x.T },
  {
    title: "Transpose bytes",
    python: "x.T",
    dtype: "uint8",
    shape: [2000, 2000],
    view: (x) => x.T,
  },
  {
    title: "Channels first",
    python: "x.permute(2, 0, 1)",
    dtype: "uint8",
    shape: [1080, 1920, 3],
    view: (x) => x.permute([2, 0, 1]),
  },
  {
    title: "RGB to BGR",
    python: "x[..., ::-1]",
    dtype: "uint8",
    shape: [1080, 1920, 3],
    view: (x) => x.flip([2]),
  },
  {
    title: "Mirror",
    python: "x[:, ::-1]",
    dtype: "float32",
    shape: [1000, 1000],
    view: (x) => x.flip([1]),
  },
  {
    title: "Every other column",
    python: "x[:, ::2]",
    dtype: "float32",
    shape: [1000, 2000],
    view: (x) => x.slice(":, ::2"),
  },
];

export interface RaceResult {
  kernel: string;
  bytes: number;
  /** Whether the core and the loop made the same bytes. */
  agree: boolean;
  /** The median time of one copy. */
  milliseconds: { simd: number; loop: number; memcpy: number };
}
