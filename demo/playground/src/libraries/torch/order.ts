// The dim order that PyTorch gives the result of an elementwise op, an index or a join.
import type { Layout } from "stridewise";
import { range } from "../formulas/layout.ts";

/**
 * Whether PyTorch takes a tensor for channels-last, gaps or not: its strides rise from the channels
 * through the last dims to the batch. One that could be either counts as row-major.
 */
export function looksChannelsLast({ shape, strides }: Layout): boolean {
  if ((shape.length !== 4 && shape.length !== 5) || strides[1] === 0 || shape.includes(0))
    return false;
  let least = 0;
  for (const dim of [1, ...range(shape.length - 2, 2).reverse(), 0]) {
    if (strides[dim] < least || (dim === 0 && least === strides[1])) return false;
    least = strides[dim] * shape[dim];
  }
  return true;
}

export const channelsLast = (rank: number) => [0, ...range(rank - 2, 2), 1];

/**
 * Each operand's strides have 0 where it is broadcast. The first operand that tells two dims apart
 * decides which is the faster.
 */
export function iterationOrder(shape: number[], operands: number[][]): number[] {
  const compare = (a: number, b: number) => {
    for (const strides of operands) {
      if (strides[a] === 0 || strides[b] === 0) continue;
      if (strides[a] !== strides[b]) return strides[a] - strides[b];
      if (shape[a] > shape[b]) return 1;
    }
    return 0;
  };
  const fastestFirst = range(shape.length).reverse();
  for (let next = 1; next < shape.length; next++) {
    for (let moving = next, other = next - 1; other >= 0; other--) {
      const comparison = compare(fastestFirst[other], fastestFirst[moving]);
      if (comparison < 0) break;
      if (comparison === 0) continue;
      [fastestFirst[other], fastestFirst[moving]] = [fastestFirst[moving], fastestFirst[other]];
      moving = other;
    }
  }
  return fastestFirst.reverse();
}
