// Counting and limiting memory.
/** @import { MemoryUsage } from "./index.js" */
import { badArgument } from "./core/error.js";
import { core, heap, INTS } from "./core/wasm.js";

function counts() {
  core.count_memory();
  const [tensors, storages, bytes, peak] = heap.f64.subarray(INTS, INTS + 4);
  return { tensors, storages, bytes, peak };
}

/** @returns {MemoryUsage} */
export function memory() {
  const { tensors, storages, bytes } = counts();
  return { tensors, storages, bytes, heapBytes: heap.u8.length };
}

export function peakBytes() {
  return counts().peak;
}

export function resetPeakBytes() {
  core.reset_peak_bytes();
}

/** @param {number} bytes */
export function setMemoryLimit(bytes) {
  if (!(Number.isInteger(bytes) || bytes === Number.POSITIVE_INFINITY) || bytes < 0) {
    throw badArgument("setMemoryLimit", "the limit", "a count of bytes, or Infinity", bytes);
  }
  core.set_memory_limit(bytes);
}
