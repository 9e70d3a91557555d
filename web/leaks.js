// The leak finder.
/** @import { LiveTensor, Tensor } from "./index.js" */
import { flag } from "./core/arguments.js";
import { hooks, peek } from "./core/handle.js";
import { core, dtypes } from "./core/wasm.js";
import { perDim } from "./methods/properties.js";

const FRAMES_WANTED = 30;

/** @type {{tensor: WeakRef<Tensor>, site: string}[]} */
let tracked = [];
let pruneAt = 0;

/** The `file:line:column` of each frame on the stack, innermost first. */
function stackSites() {
  const limit = Reflect.get(Error, "stackTraceLimit");
  Reflect.set(Error, "stackTraceLimit", FRAMES_WANTED);
  const { stack = "" } = new Error();
  Reflect.set(Error, "stackTraceLimit", limit);
  return stack
    .split("\n")
    .flatMap((line) => /(?:\(|@|at (?!.*\())(.+:\d+:\d+)\)?$/.exec(line)?.[1] ?? []);
}

/** The first frame outside this folder. A bundle has no such frame, and gives its whole stack. */
function callSite() {
  const sites = stackSites();
  const folder = /^(.*[/\\])leaks\.js/.exec(sites[0] ?? "")?.[1];
  if (!folder) return sites.slice(3).join(" < ");
  return sites.find((site) => !site.startsWith(folder) && !site.startsWith("wasm:")) ?? "unknown";
}

function prune() {
  tracked = tracked.filter(({ tensor }) => tensor.deref()?.disposed === false);
  pruneAt = 1024 + 2 * tracked.length;
}

/** @param {Tensor} tensor */
function track(tensor) {
  if (tracked.push({ tensor: new WeakRef(tensor), site: callSite() }) > pruneAt) prune();
}

/** @param {boolean} [on] */
export function trackTensors(on) {
  hooks.onCreate = flag("trackTensors", "the argument", on, true) ? track : null;
  if (!hooks.onCreate) tracked = [];
}

/** @returns {LiveTensor[]} */
export function liveTensors() {
  prune();
  return tracked.map(({ tensor, site }) => {
    // Asking the tensor itself would capture it in a trace that is recording.
    const handle = peek(tensor.deref());
    return {
      site,
      shape: perDim(handle, core.size),
      dtype: dtypes[core.dtype(handle)],
      storageId: core.storage_id(handle),
      storageBytes: core.storage_nbytes(handle),
    };
  });
}
