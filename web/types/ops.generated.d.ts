// Made by `make reference` from the op table and the manual. Do not edit.
import type { Tensor, TensorIndexPart, TensorLike } from "./tensor.js";
import type { Index, Ints, Scalar } from "./values.js";

export interface ViewOps {
  /** NumPy's basic indexing. Ranges clamp; integers must be in range. */
  slice(index: Index): Tensor;
  /** One index of a dim, which it drops. */
  select(dim: number, index: number): Tensor;
  /** A stretch of a dim. It does not clamp. */
  narrow(dim: number, start: number, length: number): Tensor;
  /** The dims in another order. */
  permute(dims: Ints): Tensor;
  permute(...dims: number[]): Tensor;
  /** Swaps two dims. */
  transpose(dim0: number, dim1: number): Tensor;
  /** Moves one dim, or several. */
  movedim(from: number | Ints, to: number | Ints): Tensor;
  /** Splits a dim into several. */
  unflatten(dim: number, sizes: number | Ints): Tensor;
  /** Drops the dims of size 1, or those of them that are listed. */
  squeeze(dims: Ints): Tensor;
  squeeze(...dims: number[]): Tensor;
  /** Adds a dim of size 1. */
  unsqueeze(dim: number): Tensor;
  /** Repeats dims of size 1 by stride 0. -1 keeps a size. */
  expand(shape: Ints): Tensor;
  expand(...shape: number[]): Tensor;
  /** Reverses dims by negating their strides. */
  flip(dims: Ints): Tensor;
  flip(...dims: number[]): Tensor;
  /** The diagonal of two dims, which becomes the last dim. */
  diagonal(offset?: number, dim1?: number, dim2?: number): Tensor;
  /** Windows of `size` elements, `step` apart, along a new last dim. */
  unfold(dim: number, size: number, step: number): Tensor;
  /** Any layout inside the storage. The offset is absolute, and defaults to this tensor's. */
  asStrided(shape: number | Ints, strides: number | Ints, offset?: number | null): Tensor;
  /** The real parts of a complex tensor. */
  real(): Tensor;
  /** The imaginary parts. */
  imag(): Tensor;
  /** A complex tensor as pairs along a new last dim. */
  viewAsReal(): Tensor;
  /** The inverse of `viewAsReal`. */
  viewAsComplex(): Tensor;
  /** The same storage and version, outside the autograd graph. */
  detach(): Tensor;
}

export interface CopyOps {
  /** A view if there is one, else a row-major copy. */
  reshape(shape: Ints): Tensor;
  reshape(...shape: number[]): Tensor;
  /** Merges the dims from `start` to `end`, as `reshape` would. */
  flatten(start?: number, end?: number): Tensor;
  /** A row-major copy, or a new handle on the same storage if it is contiguous already. */
  contiguous(): Tensor;
  /** Always a copy. It keeps the dim order. */
  clone(): Tensor;
  /** Tiles the tensor this many times along each dim. */
  repeat(counts: Ints): Tensor;
  repeat(...counts: number[]): Tensor;
  /** Splits, reorders, repeats and merges axes by an einops pattern such as `"b (h w) -> b h w"`. A view whenever strides allow, else one copy. */
  rearrange(pattern: string, sizes?: Readonly<Record<string, number>> | null): Tensor;
  /** Adds margins: `pairs` has `[before, after]` for each of the last dims, in their order. A negative width crops. */
  pad(pairs: readonly Ints[], options?: { mode?: "constant" | "reflect" | "replicate" | "circular" | undefined; value?: number | undefined }): Tensor;
  /** Shifts along dims, wrapping around. With no dims, it shifts the elements in logical order. */
  roll(shifts: number | Ints, dims?: number | Ints | null): Tensor;
  /** Zeroes what lies above a diagonal of the last two dims. Diagonal k is where column - row = k. */
  tril(diagonal?: number): Tensor;
  /** `tril` in place. */
  tril_(diagonal?: number): this;
  /** Zeroes what lies below a diagonal of the last two dims. */
  triu(diagonal?: number): Tensor;
  /** `triu` in place. */
  triu_(diagonal?: number): this;
  /** Repeats each slice of a dim in place, by one count or by a vector of them. With no dim, it flattens first. */
  repeatInterleave(repeats: TensorLike | Scalar, dim?: number | null): Tensor;
  /** NumPy's `x[...]`. A part is text, an integer, null, an integer tensor or a mask. With no tensor or array among them, it is the view that `slice` gives. */
  index(...parts: readonly TensorIndexPart[]): Tensor;
  /** NumPy's `x[...] = value`, or with `accumulate`, `np.add.at`. `parts` is an array of the parts that `index` takes. `value` is broadcast and cast. */
  indexPut(parts: readonly TensorIndexPart[], value: TensorLike | Scalar, options?: { accumulate?: boolean | undefined }): Tensor;
  /** `indexPut` in place. */
  indexPut_(parts: readonly TensorIndexPart[], value: TensorLike | Scalar, options?: { accumulate?: boolean | undefined }): this;
  /** For each element of `index`, the one that it names along `dim`: `out[i][j] = x[i][index[i][j]]` for dim 1. */
  gather(dim: number, index: TensorLike): Tensor;
  /** The inverse of `gather`: `x[i][index[i][j]] = source[i][j]` for dim 1. `source` is a number, or a tensor of the same dtype. */
  scatter(dim: number, index: TensorLike, source: TensorLike | Scalar): Tensor;
  /** `scatter` in place. */
  scatter_(dim: number, index: TensorLike, source: TensorLike | Scalar): this;
  /** As `scatter`, but it adds. */
  scatterAdd(dim: number, index: TensorLike, source: TensorLike | Scalar): Tensor;
  /** `scatterAdd` in place. */
  scatterAdd_(dim: number, index: TensorLike, source: TensorLike | Scalar): this;
  /** The slices of a dim that a vector of integers names. */
  indexSelect(dim: number, index: TensorLike): Tensor;
  /** Replaces those slices with the slices of `source`. */
  indexCopy(dim: number, index: TensorLike, source: TensorLike): Tensor;
  /** `indexCopy` in place. */
  indexCopy_(dim: number, index: TensorLike, source: TensorLike): this;
  /** Adds the slices of `source` to them. */
  indexAdd(dim: number, index: TensorLike, source: TensorLike): Tensor;
  /** `indexAdd` in place. */
  indexAdd_(dim: number, index: TensorLike, source: TensorLike): this;
  /** Fills them with a number, or a tensor of rank 0. */
  indexFill(dim: number, index: TensorLike, value: TensorLike | Scalar): Tensor;
  /** `indexFill` in place. */
  indexFill_(dim: number, index: TensorLike, value: TensorLike | Scalar): this;
  /** The elements where `mask` holds, as a vector in logical order. */
  maskedSelect(mask: TensorLike): Tensor;
  /** The same in a copy. */
  maskedFill(mask: TensorLike, value: TensorLike | Scalar): Tensor;
}

export interface WriteOps {
  /** Broadcasts and casts a tensor or a number into this one. */
  copy_(source: TensorLike | Scalar): this;
  /** The same, into `slice(index)`. */
  set(index: Index, value: TensorLike | Scalar): this;
  /** `value` is a number or of rank 0. */
  fill_(value: TensorLike | Scalar): this;
  /** Fills with 0. */
  zero_(): this;
  /** Reports a write made through `dataPtr()`. */
  bumpVersion(): this;
  /** Makes this handle what `other` is. It is no write. */
  inplaceAssign(other: TensorLike): this;
  /** Sets whether ops on this tensor are recorded for backward. */
  requiresGrad_(on?: boolean): this;
  /** Fills where `mask` holds. `value` is a number or of rank 0. */
  maskedFill_(mask: TensorLike, value: TensorLike | Scalar): this;
}

export interface ArithmeticOps {
  /** Draws `count` indices, as `int64`, from a vector of weights or from each row of a matrix. Weights are finite and not negative, and a weight of 0 is never drawn. */
  multinomial(count: number, options?: { replacement?: boolean | undefined }): Tensor;
  /** 1 with the probability that each element gives, else 0, in the same dtype. */
  bernoulli(): Tensor;
  /** Reduces over the axes that are only on the left of an einops pattern, and rearranges the rest. */
  reduce(pattern: string, reduction: "sum" | "mean" | "max" | "min" | "prod" | "any" | "all", sizes?: Readonly<Record<string, number>> | null): Tensor;
  /** The position of each element that is not 0, as int64 of shape `[count, ndim]`. */
  nonzero(): Tensor;
  /** The negative. */
  neg(): Tensor;
  /** `neg` in place. */
  neg_(): this;
  /** The magnitude, which is real for a complex tensor. */
  abs(): Tensor;
  /** `abs` in place. */
  abs_(): this;
  /** -1, 0 or 1. */
  sign(): Tensor;
  /** `sign` in place. */
  sign_(): this;
  /** Negative values become 0. */
  relu(): Tensor;
  /** `relu` in place. */
  relu_(): this;
  /** Rounds down. */
  floor(): Tensor;
  /** `floor` in place. */
  floor_(): this;
  /** Rounds up. */
  ceil(): Tensor;
  /** `ceil` in place. */
  ceil_(): this;
  /** Rounds to the nearest integer, and ties to even. */
  round(): Tensor;
  /** `round` in place. */
  round_(): this;
  /** Rounds towards 0. */
  trunc(): Tensor;
  /** `trunc` in place. */
  trunc_(): this;
  /** Each element times itself. */
  square(): Tensor;
  /** `square` in place. */
  square_(): this;
  /** `1 / x`. */
  reciprocal(): Tensor;
  /** `reciprocal` in place. */
  reciprocal_(): this;
  /** The complex conjugate. */
  conj(): Tensor;
  /** `conj` in place. */
  conj_(): this;
  /** e to the power of each element. */
  exp(): Tensor;
  /** `exp` in place. */
  exp_(): this;
  /** The natural logarithm. */
  log(): Tensor;
  /** `log` in place. */
  log_(): this;
  /** `exp(x) - 1`, accurate near 0. */
  expm1(): Tensor;
  /** `expm1` in place. */
  expm1_(): this;
  /** `log(1 + x)`, accurate near 0. */
  log1p(): Tensor;
  /** `log1p` in place. */
  log1p_(): this;
  /** The logarithm to base 2. That of a power of 2 is exact. */
  log2(): Tensor;
  /** `log2` in place. */
  log2_(): this;
  /** The logarithm to base 10. That of a power of 10 is exact. */
  log10(): Tensor;
  /** `log10` in place. */
  log10_(): this;
  /** `1 / sqrt(x)`. */
  rsqrt(): Tensor;
  /** `rsqrt` in place. */
  rsqrt_(): this;
  /** The square root. */
  sqrt(): Tensor;
  /** `sqrt` in place. */
  sqrt_(): this;
  /** The sine. */
  sin(): Tensor;
  /** `sin` in place. */
  sin_(): this;
  /** The cosine. */
  cos(): Tensor;
  /** `cos` in place. */
  cos_(): this;
  /** The tangent. */
  tan(): Tensor;
  /** `tan` in place. */
  tan_(): this;
  /** The inverse sine. */
  asin(): Tensor;
  /** `asin` in place. */
  asin_(): this;
  /** The inverse cosine. */
  acos(): Tensor;
  /** `acos` in place. */
  acos_(): this;
  /** The inverse tangent. */
  atan(): Tensor;
  /** `atan` in place. */
  atan_(): this;
  /** The angle of the point whose x is `other` and whose y is this element, from -π to π. */
  atan2(other: TensorLike | Scalar): Tensor;
  /** `atan2` in place. */
  atan2_(other: TensorLike | Scalar): this;
  /** The hyperbolic sine. */
  sinh(): Tensor;
  /** `sinh` in place. */
  sinh_(): this;
  /** The hyperbolic cosine. */
  cosh(): Tensor;
  /** `cosh` in place. */
  cosh_(): this;
  /** The hyperbolic tangent. */
  tanh(): Tensor;
  /** `tanh` in place. */
  tanh_(): this;
  /** `1 / (1 + exp(-x))`. */
  sigmoid(): Tensor;
  /** `sigmoid` in place. */
  sigmoid_(): this;
  /** The error function. */
  erf(): Tensor;
  /** `erf` in place. */
  erf_(): this;
  /** `x` times the normal distribution function of `x`, within 32 ulp. `"tanh"` picks GPT-2's approximation. */
  gelu(options?: { approximate?: "none" | "tanh" | undefined }): Tensor;
  /** `gelu` in place. */
  gelu_(options?: { approximate?: "none" | "tanh" | undefined }): this;
  /** `x * sigmoid(x)`. */
  silu(): Tensor;
  /** `silu` in place. */
  silu_(): this;
  /** The sum. */
  add(other: TensorLike | Scalar): Tensor;
  /** `add` in place. */
  add_(other: TensorLike | Scalar): this;
  /** The difference. */
  sub(other: TensorLike | Scalar): Tensor;
  /** `sub` in place. */
  sub_(other: TensorLike | Scalar): this;
  /** The product. */
  mul(other: TensorLike | Scalar): Tensor;
  /** `mul` in place. */
  mul_(other: TensorLike | Scalar): this;
  /** The quotient. It always divides as floats. */
  div(other: TensorLike | Scalar): Tensor;
  /** `div` in place. */
  div_(other: TensorLike | Scalar): this;
  /** Rounds towards minus infinity. An integer divisor of 0 is `ARGUMENT`. */
  floorDivide(other: TensorLike | Scalar): Tensor;
  /** `floorDivide` in place. */
  floorDivide_(other: TensorLike | Scalar): this;
  /** Has the sign of the divisor. An integer divisor of 0 is `ARGUMENT`. */
  remainder(other: TensorLike | Scalar): Tensor;
  /** `remainder` in place. */
  remainder_(other: TensorLike | Scalar): this;
  /** Each element to the power `other`. */
  pow(other: TensorLike | Scalar): Tensor;
  /** `pow` in place. */
  pow_(other: TensorLike | Scalar): this;
  /** The larger of the two. NaN propagates. */
  maximum(other: TensorLike | Scalar): Tensor;
  /** `maximum` in place. */
  maximum_(other: TensorLike | Scalar): this;
  /** The smaller of the two. NaN propagates. */
  minimum(other: TensorLike | Scalar): Tensor;
  /** `minimum` in place. */
  minimum_(other: TensorLike | Scalar): this;
  /** Whether each element is NaN. */
  isnan(): Tensor;
  /** Whether each element is infinite. */
  isinf(): Tensor;
  /** Whether each element is neither NaN nor infinite. */
  isfinite(): Tensor;
  /** Whether both are nonzero. The logical ops take any dtype, and give `bool`. */
  logicalAnd(other: TensorLike | Scalar): Tensor;
  /** `logicalAnd` in place. */
  logicalAnd_(other: TensorLike | Scalar): this;
  /** Whether either is nonzero. */
  logicalOr(other: TensorLike | Scalar): Tensor;
  /** `logicalOr` in place. */
  logicalOr_(other: TensorLike | Scalar): this;
  /** Whether exactly one is nonzero. */
  logicalXor(other: TensorLike | Scalar): Tensor;
  /** `logicalXor` in place. */
  logicalXor_(other: TensorLike | Scalar): this;
  /** Whether each element is 0. */
  logicalNot(): Tensor;
  /** `logicalNot` in place. */
  logicalNot_(): this;
  /** The bits that both have. The bitwise ops take integers and `bool`. */
  bitwiseAnd(other: TensorLike | Scalar): Tensor;
  /** `bitwiseAnd` in place. */
  bitwiseAnd_(other: TensorLike | Scalar): this;
  /** The bits that either has. */
  bitwiseOr(other: TensorLike | Scalar): Tensor;
  /** `bitwiseOr` in place. */
  bitwiseOr_(other: TensorLike | Scalar): this;
  /** The bits that exactly one has. */
  bitwiseXor(other: TensorLike | Scalar): Tensor;
  /** `bitwiseXor` in place. */
  bitwiseXor_(other: TensorLike | Scalar): this;
  /** Flips every bit, or negates a `bool`. */
  bitwiseNot(): Tensor;
  /** `bitwiseNot` in place. */
  bitwiseNot_(): this;
  /** Shifts left by `other` bits. A count that is negative, or the width or more, shifts every bit out. */
  bitwiseLeftShift(other: TensorLike | Scalar): Tensor;
  /** `bitwiseLeftShift` in place. */
  bitwiseLeftShift_(other: TensorLike | Scalar): this;
  /** Shifts right in the same way, and keeps the sign. */
  bitwiseRightShift(other: TensorLike | Scalar): Tensor;
  /** `bitwiseRightShift` in place. */
  bitwiseRightShift_(other: TensorLike | Scalar): this;
  /** Holds values between two bounds, of which one may be null. NaN propagates. */
  clamp(min?: TensorLike | Scalar | null, max?: TensorLike | Scalar | null): Tensor;
  /** `clamp` in place. */
  clamp_(min?: TensorLike | Scalar | null, max?: TensorLike | Scalar | null): this;
  /** Whether equal, as `bool`. */
  eq(other: TensorLike | Scalar): Tensor;
  /** `eq` in place. */
  eq_(other: TensorLike | Scalar): this;
  /** Whether not equal. */
  ne(other: TensorLike | Scalar): Tensor;
  /** `ne` in place. */
  ne_(other: TensorLike | Scalar): this;
  /** Whether less. */
  lt(other: TensorLike | Scalar): Tensor;
  /** `lt` in place. */
  lt_(other: TensorLike | Scalar): this;
  /** Whether less or equal. */
  le(other: TensorLike | Scalar): Tensor;
  /** `le` in place. */
  le_(other: TensorLike | Scalar): this;
  /** Whether greater. */
  gt(other: TensorLike | Scalar): Tensor;
  /** `gt` in place. */
  gt_(other: TensorLike | Scalar): this;
  /** Whether greater or equal. */
  ge(other: TensorLike | Scalar): Tensor;
  /** `ge` in place. */
  ge_(other: TensorLike | Scalar): this;
  /** Bool and integers sum in 64 bits. */
  sum(dims?: number | Ints | null, options?: { keepDim?: boolean | undefined }): Tensor;
  sum(options: { keepDim?: boolean | undefined }): Tensor;
  /** The average. */
  mean(dims?: number | Ints | null, options?: { keepDim?: boolean | undefined }): Tensor;
  mean(options: { keepDim?: boolean | undefined }): Tensor;
  /** Bool and integers multiply in 64 bits. */
  prod(dims?: number | Ints | null, options?: { keepDim?: boolean | undefined }): Tensor;
  prod(options: { keepDim?: boolean | undefined }): Tensor;
  /** The largest value. */
  amax(dims?: number | Ints | null, options?: { keepDim?: boolean | undefined }): Tensor;
  amax(options: { keepDim?: boolean | undefined }): Tensor;
  /** The smallest value. */
  amin(dims?: number | Ints | null, options?: { keepDim?: boolean | undefined }): Tensor;
  amin(options: { keepDim?: boolean | undefined }): Tensor;
  /** The index of the first NaN, else of the first largest value in logical order. */
  argmax(dims?: number | Ints | null, options?: { keepDim?: boolean | undefined }): Tensor;
  argmax(options: { keepDim?: boolean | undefined }): Tensor;
  /** The same for the smallest. */
  argmin(dims?: number | Ints | null, options?: { keepDim?: boolean | undefined }): Tensor;
  argmin(options: { keepDim?: boolean | undefined }): Tensor;
  /** Whether any element is not 0. */
  any(dims?: number | Ints | null, options?: { keepDim?: boolean | undefined }): Tensor;
  any(options: { keepDim?: boolean | undefined }): Tensor;
  /** Whether no element is 0. */
  all(dims?: number | Ints | null, options?: { keepDim?: boolean | undefined }): Tensor;
  all(options: { keepDim?: boolean | undefined }): Tensor;
  /** Running sums along a dim. */
  cumsum(dim: number): Tensor;
  /** Running products along a dim. */
  cumprod(dim: number): Tensor;
  /** Exponentials along a dim, scaled to sum to 1. */
  softmax(dim: number): Tensor;
  /** The logarithm of `softmax`, without its underflow. */
  logSoftmax(dim: number): Tensor;
  /** The product of vectors, matrices or broadcast batches of them, of one dtype. */
  matmul(other: TensorLike): Tensor;
  /** The variance: the sum of squared distances from the mean, over `count - correction`. NumPy's default is a correction of 0. */
  var(dims?: number | Ints | null, options?: { correction?: number | undefined; keepDim?: boolean | undefined }): Tensor;
  var(options: { correction?: number | undefined; keepDim?: boolean | undefined }): Tensor;
  /** The standard deviation, which is the square root of `var`. */
  std(dims?: number | Ints | null, options?: { correction?: number | undefined; keepDim?: boolean | undefined }): Tensor;
  std(options: { correction?: number | undefined; keepDim?: boolean | undefined }): Tensor;
  /** The `p`th root of the sum of the magnitudes to the power `p`. A `p` of 0 counts what is not 0, and `Infinity` gives the largest magnitude. */
  norm(dims?: number | Ints | null, options?: { p?: number | undefined; keepDim?: boolean | undefined }): Tensor;
  norm(options: { p?: number | undefined; keepDim?: boolean | undefined }): Tensor;
  /** `log(sum(exp(x)))`. */
  logsumexp(dims?: number | Ints | null, options?: { keepDim?: boolean | undefined }): Tensor;
  logsumexp(options: { keepDim?: boolean | undefined }): Tensor;
  /** The value below which the share `q` of the elements lie, along a dim or over all. 0.5 gives the median, and a vector of shares adds a first dim. A NaN among the elements gives NaN. */
  quantile(q: TensorLike | Scalar, dim?: number | null, options?: { keepDim?: boolean | undefined; interpolation?: "linear" | "lower" | "higher" | "midpoint" | "nearest" | undefined }): Tensor;
  quantile(q: TensorLike | Scalar, options: { keepDim?: boolean | undefined; interpolation?: "linear" | "lower" | "higher" | "midpoint" | "nearest" | undefined }): Tensor;
  /** Whether each element is within `atol + rtol * abs(other)` of the other. */
  isclose(other: TensorLike | Scalar, options?: { rtol?: number | undefined; atol?: number | undefined; equalNan?: boolean | undefined }): Tensor;
  /** Sorts along a dim. */
  sort(dim?: number, options?: { descending?: boolean | undefined }): { values: Tensor; indices: Tensor };
  sort(options: { descending?: boolean | undefined }): { values: Tensor; indices: Tensor };
  /** The indices of `sort` alone. */
  argsort(dim?: number, options?: { descending?: boolean | undefined }): Tensor;
  argsort(options: { descending?: boolean | undefined }): Tensor;
  /** The first `k` of a sort, found without sorting the rest. */
  topk(k: number, dim?: number, options?: { largest?: boolean | undefined }): { values: Tensor; indices: Tensor };
  topk(k: number, options: { largest?: boolean | undefined }): { values: Tensor; indices: Tensor };
  /** The distinct values in rising order, where each element stands among them, and how often each occurs. Each NaN is distinct. `NO_DATA` on meta tensors and in a trace. */
  unique(): { values: Tensor; inverse: Tensor; counts: Tensor };
  /** How often each of 0, 1, 2 and so on occurs in a vector of integers, or the sum of its weights. `NO_DATA` on meta tensors and in a trace. */
  bincount(options?: { weights?: TensorLike | null | undefined; minLength?: number | undefined }): Tensor;
}

/** Joins tensors along a dim. Their dtypes promote. */
export function cat(tensors: readonly TensorLike[], dim?: number): Tensor;
/** Joins tensors of one shape along a new dim. */
export function stack(tensors: readonly TensorLike[], dim?: number): Tensor;
/** Multiplies tensors, and sums over the letters that the result lacks, as in `"ij,jk->ik"`. */
export function einsum(spec: string, ...tensors: readonly TensorLike[]): Tensor;
/** `a` where the bool `condition` holds, else `b`. */
export function where(condition: TensorLike, a: TensorLike | Scalar, b: TensorLike | Scalar): Tensor;
/** For each value, how many elements of the rising last dim of `sorted` are less than it, or with `right`, less or equal. `sorted` is a vector, or has the other dims of `values`. */
export function searchsorted(sorted: TensorLike, values: TensorLike | Scalar, options?: { right?: boolean | undefined }): Tensor;
