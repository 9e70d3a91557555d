// Elementwise functions that the core lacks, as formulas over those that it has. The operands of
// each have one dtype, which the library has chosen.

import * as sw from "../common/core.ts";
import { bitsOf, floatLimits, isComplex, isInexact, isUnsigned } from "../common/dtypes.ts";
import { broadcast, unsaved } from "./layout.ts";

type Tensor = sw.Tensor;

/** Computes in float64, for a formula whose steps could overflow or lose digits. */
const widely =
  (formula: (...xs: Tensor[]) => Tensor) =>
  (...xs: Tensor[]) =>
    formula(...xs.map((x) => x.to("float64"))).to(xs[0].dtype);

const never = (x: Tensor) => sw.zerosLike(x, { dtype: "bool" });

export function signbit(x: Tensor): Tensor {
  if (x.dtype === "bool" || isUnsigned(x.dtype)) return never(x);
  return (isInexact(x.dtype) ? x.view(`int${bitsOf(x.dtype)}` as sw.DType) : x).lt(0);
}

const negatedWhere = (condition: Tensor, x: Tensor) => sw.where(condition, x.neg(), x);

export const copysign = (a: Tensor, b: Tensor) => negatedWhere(signbit(a).ne(signbit(b)), a);

export const asinh = widely((x) => {
  const size = negatedWhere(signbit(x), x);
  const beyond = size.square().div(size.square().add(1).sqrt().add(1));
  const huge = size.clamp(1, null).log().add(Math.LN2);
  return negatedWhere(signbit(x), sw.where(size.gt(1e8), huge, size.add(beyond).log1p()));
});
export const acosh = widely((x) => x.add(x.sub(1).sqrt().mul(x.add(1).sqrt())).log());
export const atanh = widely((x) => x.log1p().sub(x.neg().log1p()).div(2));
export const exp2 = (x: Tensor) => sw.tensor(2, { dtype: x.dtype }).pow(unsaved(x));

/** Where `1 - erf(x)` would lose its digits, Laplace's continued fraction takes over. */
export const erfc = widely((x) => {
  const far = x.clamp(2.5, 30);
  let fraction = far;
  for (let term = 40; term > 0; term--) fraction = far.add(fraction.reciprocal().mul(term / 2));
  const tail = far
    .square()
    .neg()
    .exp()
    .div(fraction.mul(Math.sqrt(Math.PI)));
  return sw.where(x.gt(2.5), tail, x.erf().neg().add(1));
});

export const deg2rad = (x: Tensor) => x.mul(Math.PI / 180);
export const rad2deg = (x: Tensor) => x.mul(180 / Math.PI);
export const frac = (x: Tensor) => x.sub(x.trunc());
export const logit = (x: Tensor) => x.div(x.neg().add(1)).log();

export const cbrt = widely((x) => {
  const root = copysign(x.abs().pow(1 / 3), x);
  // One step of Newton's method makes whole roots exact.
  const better = root.sub(root.sub(x.div(root.square())).div(3));
  return sw.where(better.isnan(), root, better);
});

export function sinc(x: Tensor): Tensor {
  const angle = sw.where(x.eq(0), 1, x).mul(Math.PI);
  return sw.where(x.eq(0), 1, angle.sin().div(angle));
}

export const isposinf = (x: Tensor) => (isInexact(x.dtype) ? x.eq(Infinity) : never(x));
export const isneginf = (x: Tensor) => (isInexact(x.dtype) ? x.eq(-Infinity) : never(x));
export const isreal = (x: Tensor) => (isComplex(x.dtype) ? x.imag().eq(0) : never(x).logicalNot());

export const angle = (x: Tensor) =>
  isComplex(x.dtype) ? x.imag().atan2(x.real()) : sw.zerosLike(x).atan2(x);

export const complex = (real: Tensor, imaginary: Tensor) =>
  sw.stack(broadcast([real, imaginary]), -1).viewAsComplex();

export const polar = (size: Tensor, turn: Tensor) =>
  complex(size.mul(turn.cos()), size.mul(turn.sin()));

/** These also take complex numbers, which the core's own do not. */
export const exp = (x: Tensor) => (isComplex(x.dtype) ? polar(x.real().exp(), x.imag()) : x.exp());
export const log = (x: Tensor) => (isComplex(x.dtype) ? complex(x.abs().log(), angle(x)) : x.log());
export function sqrt(x: Tensor): Tensor {
  if (!isComplex(x.dtype)) return x.sqrt();
  const root = (part: Tensor) => x.abs().add(part).div(2).sqrt();
  return complex(root(x.real()), copysign(root(x.real().neg()), x.imag()));
}
export const square = (x: Tensor) => (isComplex(x.dtype) ? x.mul(x) : x.square());

/** Applies a function of real numbers to both parts of a complex one. */
export const byParts = (x: Tensor, map: (part: Tensor) => Tensor) =>
  isComplex(x.dtype) ? complex(map(x.real()), map(x.imag())) : map(x);

export function nanToNum(x: Tensor, nan: number | null, high: number | null, low: number | null) {
  if (!isInexact(x.dtype)) return x.clone();
  const { max, min } = floatLimits(x.dtype);
  return byParts(x, (part) => {
    const bounded = sw.where(
      isposinf(part),
      high ?? max,
      sw.where(isneginf(part), low ?? min, part),
    );
    return sw.where(part.isnan(), nan ?? 0, bounded);
  });
}

export function round(x: Tensor, decimals: number): Tensor {
  const scale = 10 ** Math.abs(decimals);
  if (!isInexact(x.dtype)) {
    return decimals >= 0 ? x.clone() : x.to("float64").div(scale).round().mul(scale).to(x.dtype);
  }
  return byParts(x, (part) => {
    if (decimals === 0) return part.round();
    return decimals > 0 ? part.mul(scale).round().div(scale) : part.div(scale).round().mul(scale);
  });
}

/** The remainder that has the sign of the dividend. */
export function fmod(a: Tensor, b: Tensor): Tensor {
  if (isUnsigned(a.dtype)) return a.remainder(b);
  return negatedWhere(signbit(a), negatedWhere(signbit(a), a).remainder(b.abs()));
}

export const truncDivide = (a: Tensor, b: Tensor) =>
  isInexact(a.dtype) ? a.div(b).trunc() : a.sub(fmod(a, b)).floorDivide(b);

export const hypot = widely((a, b) =>
  sw.where(a.isinf().logicalOr(b.isinf()), Infinity, a.square().add(b.square()).sqrt()),
);

export const logaddexp = (a: Tensor, b: Tensor) =>
  unsaved(sw.stack(broadcast([a, b])).logsumexp(0));
export const logaddexp2 = widely((a, b) =>
  logaddexp(a.mul(Math.LN2), b.mul(Math.LN2)).div(Math.LN2),
);
export const fmax = (a: Tensor, b: Tensor) => sw.where(a.ge(b).logicalOr(b.isnan()), a, b);
export const fmin = (a: Tensor, b: Tensor) => sw.where(a.le(b).logicalOr(b.isnan()), a, b);
export const heaviside = (x: Tensor, atZero: Tensor) => sw.where(x.eq(0), atZero, x.sign().relu());
export const ldexp = (x: Tensor, power: Tensor) => x.mul(exp2(power));

export const xlogy = (a: Tensor, b: Tensor) =>
  sw.where(a.eq(0).logicalAnd(b.isnan().logicalNot()), 0, a.mul(b.log()));

/** Euclid's steps, each taken for all pairs at once. */
export function gcd(first: Tensor, second: Tensor): Tensor {
  let [a, b] = broadcast([first.abs(), second.abs()]);
  while (b.any().item<boolean>()) {
    const done = b.eq(0);
    [a, b] = [sw.where(done, a, b), a.remainder(sw.where(done, 1, b))];
  }
  return a;
}

export const lcm = (a: Tensor, b: Tensor) => a.floorDivide(gcd(a, b).clamp(1, null)).mul(b).abs();

export function isclose(a: Tensor, b: Tensor, rtol: number, atol: number, equalNan: boolean) {
  const [x, y] = [a, b].map((each) => (isInexact(each.dtype) ? each : each.to("float64")).detach());
  const distance = x.sub(y).abs();
  const near = distance.le(y.abs().mul(rtol).add(atol)).logicalAnd(distance.isfinite());
  const close = near.logicalOr(x.eq(y));
  return equalNan ? close.logicalOr(x.isnan().logicalAnd(y.isnan())) : close;
}
