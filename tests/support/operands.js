// Repeatable operands, and ways to lay the same values out differently.
import * as sw from "stridewise";

/**
 * A tensor of distinct values between `low` and `high`. The golden ratio spreads them, so none sits
 * on a tie, an integer or 0, where a gradient would have a kink.
 */
export function operand({ shape, dtype = "float64", low = -2, high = 2 }, seed = 0) {
  const numel = shape.reduce((product, size) => product * size, 1);
  const values = Array.from({ length: numel * (dtype.startsWith("complex") ? 2 : 1) }, (_, i) => {
    const fraction = ((i + 1) * 0.6180339887498949 + seed * Math.SQRT2) % 1;
    if (dtype === "bool") return fraction < 0.5;
    const value = low + (high - low) * fraction;
    if (!dtype.includes("int")) return value;
    return Math.floor(dtype.startsWith("u") ? Math.abs(value) : value);
  });
  return sw.tensor(values, { shape, dtype });
}

export const operandsOf = ({ inputs }) => inputs.map((spec, seed) => operand(spec, seed));

export const isInexact = ({ dtype }) => /float|complex/.test(dtype);

const blank = (like, shape) => sw.zeros(shape, { dtype: like.dtype, device: like.device });
const everyDim = (tensor) => tensor.shape.map((_, dim) => dim);

const DESTINATIONS = {
  dense: (t) => blank(t, t.shape),
  transposed: (t) => blank(t, t.shape.toReversed()).T,
  reversed: (t) => blank(t, t.shape).flip(everyDim(t)),
  gapped: (t) => blank(t, [...t.shape, 3]).select(-1, 1),
  shifted: (t) => blank(t, [2, ...t.shape]).select(0, 1),
  scrambled: (t) =>
    blank(t, [2, ...t.shape.toReversed(), 2])
      .slice("1, ..., 0")
      .T.flip(everyDim(t).slice(0, 1)),
};

export const LAYOUTS = Object.keys(DESTINATIONS);

/** The values of `tensor`, on a storage of their own, in one of the LAYOUTS. */
export function laidOut(tensor, layout) {
  return sw.scope(() => DESTINATIONS[layout](tensor).copy_(tensor).detach());
}

/** The first slice along dim 0, repeated by stride 0. */
export function repeatedByStride(tensor) {
  if (tensor.ndim === 0 || tensor.numel === 0) return tensor.detach();
  return sw.scope(() => tensor.slice(":1").expand(tensor.shape).detach());
}

/** A float64 leaf that requires grad. */
export const leaf = (data) => sw.tensor(data, { dtype: "float64", requiresGrad: true });
