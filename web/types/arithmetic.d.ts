import type { Operand, Tensor } from "./tensor.js";
import type { Ints } from "./values.js";

/** Operands broadcast and promote as in PyTorch. A name that ends in `_` writes in place. */
export interface ElementwiseMethods {
  neg(): Tensor;
  neg_(): this;
  /** Real for a complex tensor. */
  abs(): Tensor;
  abs_(): this;
  sign(): Tensor;
  sign_(): this;
  exp(): Tensor;
  exp_(): this;
  log(): Tensor;
  log_(): this;
  sqrt(): Tensor;
  sqrt_(): this;
  sin(): Tensor;
  sin_(): this;
  cos(): Tensor;
  cos_(): this;
  tanh(): Tensor;
  tanh_(): this;
  sigmoid(): Tensor;
  sigmoid_(): this;
  relu(): Tensor;
  relu_(): this;
  floor(): Tensor;
  floor_(): this;
  ceil(): Tensor;
  ceil_(): this;
  /** Ties go to even. */
  round(): Tensor;
  round_(): this;
  conj(): Tensor;
  conj_(): this;
  add(other: Operand): Tensor;
  add_(other: Operand): this;
  sub(other: Operand): Tensor;
  sub_(other: Operand): this;
  mul(other: Operand): Tensor;
  mul_(other: Operand): this;
  /** Always divides as floats. */
  div(other: Operand): Tensor;
  div_(other: Operand): this;
  /** Rounds towards minus infinity. An integer divisor of 0 is `ARGUMENT`. */
  floorDivide(other: Operand): Tensor;
  floorDivide_(other: Operand): this;
  /** Has the sign of the divisor. An integer divisor of 0 is `ARGUMENT`. */
  remainder(other: Operand): Tensor;
  remainder_(other: Operand): this;
  pow(other: Operand): Tensor;
  pow_(other: Operand): this;
  /** NaN propagates. */
  maximum(other: Operand): Tensor;
  maximum_(other: Operand): this;
  /** NaN propagates. */
  minimum(other: Operand): Tensor;
  minimum_(other: Operand): this;
  eq(other: Operand): Tensor;
  eq_(other: Operand): this;
  ne(other: Operand): Tensor;
  ne_(other: Operand): this;
  lt(other: Operand): Tensor;
  lt_(other: Operand): this;
  le(other: Operand): Tensor;
  le_(other: Operand): this;
  gt(other: Operand): Tensor;
  gt_(other: Operand): this;
  ge(other: Operand): Tensor;
  ge_(other: Operand): this;
  /** Either bound may be null. NaN propagates. */
  clamp(min?: Operand | null, max?: Operand | null): Tensor;
  clamp_(min?: Operand | null, max?: Operand | null): this;
}

export interface ReduceOptions {
  /** Keep each reduced dim, with size 1. */
  keepDim?: boolean | undefined;
}

/** Reduces over `dims`, or over all of them, into a row-major result. */
export interface Reduction {
  (dims?: number | Ints | null, options?: ReduceOptions): Tensor;
  (options: ReduceOptions): Tensor;
}

export interface ArithmeticMethods extends ElementwiseMethods {
  /** Bool and integers sum in int64, but uint64 in its own dtype. */
  sum: Reduction;
  mean: Reduction;
  prod: Reduction;
  amax: Reduction;
  amin: Reduction;
  /** The index of the first NaN, else of the first largest value in logical order. */
  argmax: Reduction;
  argmin: Reduction;
  any: Reduction;
  all: Reduction;
  /** Takes vectors, matrices and batches of them, which broadcast. */
  matmul(other: Tensor): Tensor;
  softmax(dim: number): Tensor;
  logSoftmax(dim: number): Tensor;
  cumsum(dim: number): Tensor;
}
