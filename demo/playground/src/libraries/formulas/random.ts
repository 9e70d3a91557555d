// Random numbers. They come from the core's one stream, so they are not the real library's.

import { typeError } from "../../python/errors.ts";
import { PyObject, typeName, type Value } from "../../python/values.ts";
import { device } from "../common/call.ts";
import * as sw from "../common/core.ts";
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

export function multinomial(weights: sw.Tensor, count: number, replacement: boolean): sw.Tensor {
  session.note(notes.random);
  return weights.multinomial(count, { replacement });
}
