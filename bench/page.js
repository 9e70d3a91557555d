// The copy benchmark as it runs in a browser.
import { setWasmPaths } from "@tensorflow/tfjs-backend-wasm";
import { timeCopies } from "./copies.js";
import { CORE } from "./layouts.js";
import { library as product } from "./libraries/stridewise.js";
import { loadPeers } from "./peers.js";

export async function run() {
  setWasmPaths("/");
  // Without workers jax-js keeps to one thread, as the others do.
  Reflect.deleteProperty(globalThis, "Worker");
  const { peers } = await loadPeers(Infinity);
  return timeCopies(CORE, [product, ...peers]);
}
