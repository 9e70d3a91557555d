// Telling the garbage collector how much the tensors that no scope owns weigh.
//
// It sees only their handles, a few bytes each, so by itself it would let the heap fill. It does
// count ArrayBuffers. So when the heap has grown by a step, one is made as ballast, which is never
// touched and so takes no real memory.
import { core } from "./wasm.js";

const BALLAST_BYTES = 2 ** 26;
/** More at once would start no more collections. */
const MOST_BALLAST = 8;
/** The steps are shorter when little room is left, so that this many fit. */
const STEPS_BEFORE_FULL = 32;

/** Watched as the tensors are, the ballast lasts until a collection that could free those too. */
const registry = new FinalizationRegistry(() => {});

/** The least that the heap has held since the last ballast. */
let baseline = 0;

/** Call it when tensors have been left to their finalizers. */
export function reportPressure() {
  const inUse = core.heap_in_use();
  baseline = Math.min(baseline, inUse);
  const room = Math.max(core.heap_limit() - baseline, 0);
  const step = Math.min(BALLAST_BYTES, room / STEPS_BEFORE_FULL);
  if (inUse - baseline <= step) return;
  const count = Math.min(Math.floor((inUse - baseline) / step), MOST_BALLAST);
  baseline = inUse;
  try {
    for (let i = 0; i < count; i++) registry.register(new ArrayBuffer(BALLAST_BYTES), null);
  } catch {
    // An engine with no room for it has collected already.
  }
}
