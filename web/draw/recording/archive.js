// Copies of storages' bytes as they were at each step, and when backward's tensors were saved.
/** @import { OpEvent, Placement } from "../../index.js" */
/** @import { Insight } from "../../observe.js" */
/** @import { StorageState } from "../index.js" */
import { heap } from "../../core/wasm.js";

const MIB = 2 ** 20;
/** Once the steps hold this much, only small storages are kept, and up to twice as much. */
const STEP_BUDGET = 48 * MIB;
const SMALL = 16 * 1024;
/** Of saved tensors, the latest are kept. */
const SAVED_BUDGET = 16 * MIB;
const LARGEST_SAVED = 4 * MIB;

/**
 * The bytes of a storage, which are good only until the next call of the core.
 * @param {Placement} placement
 * @param {Map<Placement, Insight>} insights
 */
export function bytesUnder(placement, insights) {
  const address = insights.get(placement)?.address;
  if (placement.device === "meta" || address === undefined) return null;
  return heap.u8.subarray(address, address + placement.storageBytes);
}

export class Archive {
  #spent = 0;
  /** @type {Map<number, StorageState>} by the storage's number */
  #latest = new Map();

  /**
   * A state that outlives its storage. Steps share one for as long as nothing is written.
   * @param {StorageState} live
   * @returns {StorageState}
   */
  keep(live) {
    const known = this.#latest.get(live.number);
    if (known?.version === live.version) return known;
    const fits = this.#spent + live.nbytes <= (live.nbytes <= SMALL ? 2 : 1) * STEP_BUDGET;
    const { number, nbytes, version, meta } = live;
    const kept = {
      number,
      nbytes,
      version,
      meta,
      bytes: fits ? (live.bytes?.slice() ?? null) : null,
    };
    this.#spent += kept.bytes?.length ?? 0;
    this.#latest.set(number, kept);
    return kept;
  }

  /**
   * Keeps the values of the last step, whatever the budget.
   * @param {StorageState} live
   */
  complete(live) {
    const known = this.#latest.get(live.number);
    if (known?.version === live.version && !known.bytes)
      Object.assign(known, { bytes: live.bytes?.slice() ?? null });
  }
}

/** The bytes that backward's tensors had when they were saved. */
export class Originals {
  #spent = 0;
  /** @type {Map<string, Uint8Array>} oldest first */
  #kept = new Map();

  /**
   * @param {OpEvent} event
   * @param {Map<Placement, Insight>} insights
   */
  keepSavedBy({ saved, operands, results, writes }, insights) {
    const written = writes.map(({ destination }) => destination);
    for (const { storageId, version } of saved) {
      const key = `${storageId} ${version}`;
      const now = [...written, ...results, ...operands].find(
        (placement) => placement?.storageId === storageId,
      );
      if (now?.version !== version || now.storageBytes > LARGEST_SAVED || this.#kept.has(key))
        continue;
      const bytes = bytesUnder(now, insights)?.slice();
      if (bytes) this.#kept.set(key, bytes);
      this.#spent += bytes?.length ?? 0;
    }
    for (const [key, { length }] of this.#kept) {
      if (this.#spent <= SAVED_BUDGET) break;
      this.#kept.delete(key);
      this.#spent -= length;
    }
  }

  /** @type {(storageId: number, version: number) => Uint8Array | undefined} */
  at(storageId, version) {
    return this.#kept.get(`${storageId} ${version}`);
  }
}
