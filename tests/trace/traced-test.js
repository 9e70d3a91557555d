// Tests in which every program is disposed of, so that the heap can be checked for leaks.
import * as sw from "stridewise";
import { leakFreeTest } from "../support/observe.js";

const live = [];

function disposedLater(program) {
  live.push(program);
  return program;
}

export const trace = (...args) => disposedLater(sw.trace(...args));
export const load = (bytes) => disposedLater(sw.loadProgram(bytes));

export function tracedTest(name, fn) {
  leakFreeTest(name, () => {
    try {
      fn();
    } finally {
      for (const program of live.splice(0)) program.dispose();
    }
  });
}
