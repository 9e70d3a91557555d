// Follows some live tensors, and remembers the latest writes to their storages.
/** @import { WriteReport } from "../../index.js" */
/** @import { Shown, Step } from "../index.js" */
import { observe } from "../../index.js";
import { writeOf } from "../recording/places.js";
import { Numbering, snapshot } from "../snapshot.js";

/** A hidden tab draws nothing, so its writes would pile up. */
const MOST_PENDING = 100_000;

export class Follower {
  #shown;
  #numbers = new Numbering(1);
  /** @type {WriteReport[]} */
  #marked = [];
  /** @type {WriteReport[]} */
  #pending = [];
  /** @type {(() => void) | undefined} */
  #stop;

  /** @param {Shown[]} shown */
  constructor(shown) {
    this.#shown = shown;
    this.step();
  }

  /** @param {() => void} onChange is called in the middle of the op that made the change */
  start(onChange) {
    this.stop();
    this.#stop = observe(({ op, kind, writes }) => {
      const own = writes.filter(({ destination }) => this.#numbers.ifKnown(destination.storageId));
      if (this.#pending.length > MOST_PENDING) this.#pending = [];
      for (const write of own) this.#pending.push(write);
      if (own.length > 0 || kind === "rebind" || op === "requiresGrad_") onChange();
    });
  }

  stop() {
    this.#stop?.();
  }

  /**
   * The tensors as they are now, without those that have been disposed. The writes since the last
   * call are marked; if there were none, the earlier marks stay.
   * @returns {Step}
   */
  step() {
    if (this.#pending.length > 0) [this.#marked, this.#pending] = [this.#pending, []];
    this.#numbers = new Numbering(1);
    const alive = this.#shown.filter(({ tensor }) => !tensor.disposed);
    const step = snapshot("stridewise-view", alive, this.#numbers);
    return { ...step, writes: this.#marked.map((write) => writeOf(write, this.#numbers)) };
  }
}
