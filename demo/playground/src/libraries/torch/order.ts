// The dim order that PyTorch gives the result of an elementwise op or an index.
import { range } from "../formulas/layout.ts";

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
