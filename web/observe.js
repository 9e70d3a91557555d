// Gathers the core's reports on each op into one event.
/** @import { CopyPlan, OpEvent, Placement, SaveReport } from "./index.js" */
import { synchronousFunction } from "./core/arguments.js";
import { core, heap, host, lastError, stringAt, takeRecords } from "./core/wasm.js";

/**
 * What else is known of a placement, for the package's own use. The handle and the address of the
 * storage's bytes are good only while the listener runs.
 * @typedef {{handle: number, address: number, contiguous: boolean, requiresGrad: boolean, gradFn: string | null}} Insight
 * @typedef {(event: OpEvent, insights: Map<Placement, Insight>) => void} Listener
 * @typedef {[address: number, count: number]} List
 */

/** As in sw_op_kind and sw_write_extent. @type {OpEvent["kind"][]} */
const KINDS = ["new", "view", "copy", "write", "rebind", "other", "refused"];
const [WROTE_SLOTS, WROTE_UNKNOWN] = [1, 2];

/** @type {Set<Listener>} */
const listeners = new Set();
/** @type {{event: OpEvent, insights: Map<Placement, Insight>} | null} */
let running = null;

/** @param {number} handle */
function placementOf(handle) {
  core.describe_placement(handle);
  const [[placement, address, contiguous, tracked, maker]] =
    /** @type {[Placement, ...number[]][]} */ (takeRecords());
  const gradFn = maker ? stringAt(maker) : null;
  running?.insights.set(placement, {
    handle,
    address,
    contiguous: contiguous > 0,
    requiresGrad: tracked > 0,
    gradFn,
  });
  return placement;
}

/** @param {List} list */
const slotsAt = ([address, count]) =>
  Float64Array.from(heap.i64.subarray(address / 8, address / 8 + count), Number);

/** @type {(op: number, text: number, operands: number, count: number, ...given: [string, string, number[]][]) => void} */
function began(op, text, operands, count, ...given) {
  const values = given
    .filter(([, form, ints]) => form !== "one" || ints.length > 0)
    .map(([name, form, ints]) => {
      if (form === "text") return [name, new TextDecoder().decode(Uint8Array.from(ints))];
      return [name, form === "list" ? ints : ints[0]];
    });
  /** @type {OpEvent} */
  const event = {
    op: stringAt(op),
    kind: "other",
    text: stringAt(text),
    operands: [],
    arguments: Object.fromEntries(values),
    results: [],
    writes: [],
    copies: [],
    saved: [],
    error: null,
  };
  running = { event, insights: new Map() };
  event.operands = Array.from({ length: count }, (_, at) => {
    const handle = core.operand_tensor(operands, at);
    return handle ? placementOf(handle) : null;
  });
}

/** @type {(op: number, save: Omit<SaveReport, "op">) => void} */
function saved(op, save) {
  running?.event.saved.push({ op: stringAt(op), ...save });
}

/** @type {(destination: number, extent: number, slots: List) => void} */
function wrote(destination, extent, slots) {
  running?.event.writes.push({
    destination: placementOf(destination),
    slots: extent === WROTE_SLOTS ? slotsAt(slots) : null,
    exact: extent !== WROTE_UNKNOWN,
  });
}

/** @type {(source: number, destination: number, reads: List, writes: List, plan: CopyPlan | null) => void} */
function copied(source, destination, reads, writes, plan) {
  running?.event.copies.push({
    source: placementOf(source),
    destination: placementOf(destination),
    plan,
    order: { source: slotsAt(reads), destination: slotsAt(writes) },
  });
}

/** @type {(kind: number, ...results: number[]) => void} */
function ended(kind, ...results) {
  if (!running) return;
  const { event, insights } = running;
  event.kind = KINDS[kind];
  const operands = event.operands.flatMap(
    (operand) => (operand && insights.get(operand)?.handle) ?? [],
  );
  event.results = (event.kind === "rebind" ? operands : results).map(placementOf);
  const [target] = event.operands;
  if (event.kind === "write" && target) {
    // A write gives its target a new place in the graph, once the write itself has been reported.
    insights.set(target, /** @type {Insight} */ (insights.get(placementOf(operands[0]))));
  }
  if (event.kind === "refused") {
    const error = lastError();
    event.error = { ...error, message: error.message };
  }
  running = null;
  for (const listener of [...listeners]) surviving(() => listener(event, insights));
}

/**
 * No exception may pass through the core.
 * @param {() => void} run
 */
function surviving(run) {
  try {
    run();
  } catch (error) {
    Promise.resolve().then(() => {
      throw error;
    });
  }
}

const REPORTS = { began, saved, wrote, copied, ended };

host.report = (json) =>
  surviving(() => {
    const [name, ...values] = JSON.parse(stringAt(json));
    Reflect.apply(Reflect.get(REPORTS, name), null, values);
  });

/** @param {Listener} listener */
export function listen(listener) {
  listeners.add(listener);
  core.observe(true);
  return () => {
    listeners.delete(listener);
    core.observe(listeners.size > 0);
  };
}

/**
 * Runs ops that no listener should hear of.
 * @template T
 * @param {() => T} run
 */
export function unobserved(run) {
  core.observe(false);
  try {
    return run();
  } finally {
    core.observe(listeners.size > 0);
  }
}

/** @param {(event: OpEvent) => void} listener */
export function observe(listener) {
  synchronousFunction("observe", "the listener", listener);
  return listen((event) => listener(event));
}
