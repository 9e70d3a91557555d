// Random numbers. They come from the core's one stream, so they are not the real library's.

import { typeError } from "../../python/errors.ts";
import { PyObject, typeName, type Value } from "../../python/values.ts";
import { device } from "../common/call.ts";
import { asTensor, isHandle, type Operand } from "../common/convert.ts";
import * as sw from "../common/core.ts";
import { integerRange, Kind, kindOf } from "../common/dtypes.ts";
import { rejectIf, rejectWhere } from "../common/errors.ts";
import { notes } from "../common/notes.ts";
import { session } from "../common/session.ts";

/** A generator of a script's own. Two with one seed give the same numbers, however they take turns. */
export abstract class Stream extends PyObject {
  private draws = 0n;

  constructor(public seed: bigint) {
    super();
  }

  restart(seed: bigint): void {
    this.seed = seed;
    this.draws = 0n;
  }

  /** Sets the core's stream to where this one's next draw starts. */
  select(): void {
    sw.manualSeed(BigInt.asUintN(63, (this.seed << 24n) + this.draws++));
  }
}

class Unseeded {
  count = 0n;
}

/** A seed that no other generator of this run has. */
export const freshSeed = () => 2n ** 32n + session.state(Unseeded).count++;

/** Readies the next draw: from a generator, or with None from the library's own stream. */
export function drawFrom(generator: Value): void {
  if (generator instanceof Stream) generator.select();
  else if (generator !== null)
    throw typeError(`expected a generator, not '${typeName(generator)}'`);
}

/** Gives a distribution's parameter, unless it is negative or above `most`. */
export function bounded<Given extends Operand>(
  parameter: Given,
  what: string,
  most = Infinity,
): Given {
  const text = most === Infinity ? `${what} < 0` : `${what} must be from 0 to ${most}`;
  if (isHandle(parameter)) {
    const values = asTensor(parameter, "float64");
    rejectWhere(values.lt(0).logicalOr(values.gt(most)), text);
  } else rejectIf(Number(parameter) < 0 || Number(parameter) > most, text);
  return parameter;
}

/** Throws unless `dtype` holds each integer from `low` up to, but without, `high`. */
export function checkDrawsFit(low: number, high: number, dtype: sw.DType | null): void {
  if (dtype === null || kindOf(dtype) !== Kind.Integer) return;
  const [least, most] = integerRange(dtype).map(Number);
  rejectIf(
    low < least || high - 1 > most,
    `${low < least ? "low" : "high"} is out of bounds for ${dtype}`,
  );
}

/** The options of a draw, which the page notes as differing from the real library's. */
function drawing(dtype: sw.DType) {
  session.note(notes.random);
  return { dtype, device: device() };
}

export const uniform = (shape: number[], dtype: sw.DType) => sw.rand(shape, drawing(dtype));
export const normal = (shape: number[], dtype: sw.DType) => sw.randn(shape, drawing(dtype));
export const permutation = (count: number) => sw.randperm(count, drawing("int64"));

export const integers = (low: number, high: number, shape: number[]) =>
  sw.randint(low, high, shape, drawing("int64"));

export const exponential = (shape: number[], dtype: sw.DType) =>
  uniform(shape, dtype).neg().log1p().neg();

/** Draws from the gamma distributions of the shapes `alpha`, by Marsaglia and Tsang's method. */
export function gamma(alpha: sw.Tensor): sw.Tensor {
  // The method needs a shape of 1 or more, so it draws for `alpha + 1` and scales that back.
  const mode = alpha.add(2 / 3);
  let draws = sw.fullLike(alpha, NaN);
  while (draws.isnan().logicalAnd(alpha.isfinite()).any().item()) {
    const x = normal(alpha.shape, "float64");
    const cube = x.div(mode.mul(9).sqrt()).add(1).pow(3);
    const bound = x
      .square()
      .div(2)
      .add(mode.mul(cube.log().sub(cube).add(1)));
    const accepted = uniform(alpha.shape, "float64").log().lt(bound);
    draws = sw.where(accepted.logicalAnd(draws.isnan()), mode.mul(cube), draws);
  }
  return draws.mul(uniform(alpha.shape, "float64").pow(alpha.reciprocal()));
}

/** Counts the arrivals within each `rate`, whose gaps are exponential. */
export function poisson(rate: sw.Tensor): sw.Tensor {
  const most = rate.numel > 0 ? rate.amax().item() : 0;
  const enough = Math.ceil(most + 10 * Math.sqrt(most) + 20);
  return exponential([...rate.shape, enough], "float64")
    .cumsum(-1)
    .lt(rate.unsqueeze(-1))
    .sum(-1);
}

export function multinomial(weights: sw.Tensor, count: number, replacement: boolean): sw.Tensor {
  session.note(notes.random);
  return weights.multinomial(count, { replacement });
}
