/** @import { AnyLibrary } from "./types.js" */

/** @type {[name: string, leastNode: number, load: () => Promise<{ library: AnyLibrary }>][]} */
const PEERS = [
  ["numpy-ts", 22, () => import("./libraries/numpy-ts.js")],
  ["ndarray", 20, () => import("./libraries/ndarray.js")],
  ["TensorFlow.js", 20, () => import("./libraries/tfjs.js")],
  ["jax-js", 24, () => import("./libraries/jax-js.js")],
];

/**
 * The peers that run here, and a sentence on each that does not.
 * @param {number} nodeVersion the major version, or Infinity in a browser
 */
export async function loadPeers(nodeVersion) {
  const peers = [];
  const skipped = [];
  for (const [name, leastNode, load] of PEERS) {
    if (nodeVersion >= leastNode) peers.push((await load()).library);
    else
      skipped.push(`${name} is skipped: it needs Node ${leastNode}, and this is ${nodeVersion}.`);
  }
  return { peers, skipped };
}
