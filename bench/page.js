// The copy benchmark as it runs in a browser.
import { setWasmPaths } from "@tensorflow/tfjs-backend-wasm";
import { timeCopies } from "./copies.js";
import { CORE } from "./layouts.js";
import { library as product } from "./libraries/stridewise.js";
import { loadPeers } from "./peers.js";
import { timeSweep } from "./sweep.js";

/** @param {import("./types.js").Choices} choices */
export async function run({ seed, pattern, withPeers }) {
  setWasmPaths("/");
  // Without workers jax-js keeps to one thread, as the others do.
  Reflect.deleteProperty(globalThis, "Worker");
  const peers = withPeers ? (await loadPeers(Infinity)).peers : [];
  const filter = new RegExp(pattern);
  const layouts = CORE.filter(({ name }) => filter.test(name));
  return {
    version: navigator.userAgent.match(/(?:Chrome|Firefox)\/(\d+)/)?.[1],
    core: await timeCopies(layouts, [product, ...peers]),
    generated: await timeSweep(seed, filter),
  };
}
