// Whether a cast did more to values than round floats to fewer digits.
/** @import { Tensor } from "../index.js" */

/** @param {Tensor} tensor */
const isComplex = (tensor) => tensor.dtype.startsWith("complex");
/** @param {Tensor} tensor */
const isInexact = (tensor) => /float|complex/.test(tensor.dtype);
/** @param {Tensor} mask */
const holdsAny = (mask) => Boolean(mask.any().item());
/** @param {Tensor} tensor */
const infinite = (tensor) => tensor.abs().eq(Number.POSITIVE_INFINITY);

/**
 * What happened to some of the values, as in "overflow to infinity", or undefined if nothing did.
 * @param {Tensor} before not empty
 * @param {Tensor} after
 * @returns {string | undefined}
 */
export function lossOf(before, after) {
  if (before.dtype === after.dtype || before.dtype === "bool") return undefined;
  if (isComplex(before)) {
    if (isComplex(after)) return lossOf(before.viewAsReal(), after.viewAsReal());
    return holdsAny(before.imag().ne(0))
      ? "lose their imaginary part"
      : lossOf(before.real(), after);
  }
  if (isComplex(after)) return lossOf(before, after.real());
  if (isInexact(before) && isInexact(after)) {
    const ends = [after.amin().item(), after.amax().item()];
    const overflows =
      !ends.every(Number.isFinite) && holdsAny(infinite(after).ne(infinite(before)));
    return overflows ? "overflow to infinity" : undefined;
  }
  // A value that wraps between a signed and an unsigned type comes back the same.
  const changesSign = after.dtype !== "bool" && holdsAny(before.lt(0).ne(after.lt(0)));
  return changesSign || holdsAny(after.to(before.dtype).ne(before)) ? "change" : undefined;
}
