// Keeps what each op does while a function runs.
/** @import { OpEvent, Placement } from "../../index.js" */
/** @import { Backward } from "./gradients.js" */
/** @import { Sighting } from "./sightings.js" */
import { memory } from "../../index.js";
import { listen } from "../../observe.js";
import { Numbering } from "../snapshot.js";
import { Archive, Originals } from "./archive.js";
import { refusedBackward } from "./gradients.js";
import { sightingOf } from "./sightings.js";

export const MOST_STEPS = 5000;

/**
 * One op: its operands before it, and the tensors that it made or wrote to.
 * @typedef {{event: OpEvent, operands: (Sighting | null)[], results: Sighting[], written: Sighting[], liveBytes: number}} Take
 */

export class Watch {
  numbers = new Numbering(1);
  archive = new Archive();
  originals = new Originals();
  /** @type {Take[]} */
  takes = [];
  /** @type {Backward | null} */
  backward = null;
  overflowed = false;
  #bytesBefore = memory().bytes;

  stop = listen((event, insights) => {
    this.overflowed = this.takes.length === MOST_STEPS;
    if (this.overflowed) return;
    /** @param {Placement} placement */
    const sight = (placement) => sightingOf(placement, insights, this.numbers, this.archive);
    const written = event.writes.map(({ destination }) => destination);
    // An operand that was written is seen as it is now. A rebound one may have lost its bytes.
    const operands = event.operands.map((operand) => {
      if (!operand) return null;
      const { version } =
        written.findLast(({ storageId }) => storageId === operand.storageId) ?? operand;
      if (
        event.kind === "rebind" &&
        !event.results.some(({ storageId }) => storageId === operand.storageId)
      ) {
        return sightingOf(operand, new Map(), this.numbers, this.archive);
      }
      const now = { ...operand, version };
      const insight = insights.get(operand);
      return sightingOf(now, new Map(insight && [[now, insight]]), this.numbers, this.archive);
    });
    const liveBytes = memory().bytes - this.#bytesBefore;
    this.takes.push({
      event,
      operands,
      results: event.results.map(sight),
      written: written.map(sight),
      liveBytes,
    });
    this.originals.keepSavedBy(event, insights);
    if (!event.error) return;
    this.dropBackward();
    this.backward = refusedBackward(event, insights);
  });

  dropBackward() {
    this.backward?.root.dispose();
    this.backward?.gradient?.dispose();
  }
}
