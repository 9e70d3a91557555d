// Turns the events of each statement into a step, and remembers where tensors were saved and
// written, so that a VERSION error can be traced back.
/** @import { CopyPlan, CopyReport, OpEvent, Placement } from "../../index.js" */
/** @import { Failure, Moment, Step, Tag, TensorState, VersionConflict, Write } from "../index.js" */
/** @import { Numbering } from "../snapshot.js" */
import { unobserved } from "../../observe.js";
import { layoutRefusalOf, readersOf, rearrangementOf } from "./layouts.js";
import { keyOf, placeKey, placeOf, writeOf } from "./places.js";

/**
 * A statement, and the ops that ran in it.
 * @typedef {object} Scene
 * @property {Moment} moment
 * @property {OpEvent[]} events
 * @property {number} lastOldStorage the highest storage id that was known before it
 *
 * How the statement ended.
 * @typedef {object} Ending
 * @property {string[]} made
 * @property {Failure | null} failure
 * @property {(placement: Placement) => TensorState} stateOf a tensor that a refusal is about
 * @property {() => VersionConflict["gradients"]} gradients
 * @property {string} wantedName for a layout that was refused
 */

/** A smaller write is better told by its marks than by its kernel. */
const LARGE_WRITE_BYTES = 1024;

/** @param {CopyPlan | null} plan */
const isDense = (plan) => plan?.kernel === "dense";

/** @param {CopyReport} copy */
const isLargeAndStrided = ({ plan }) =>
  plan !== null && plan.shape.length > 0 && !isDense(plan) && plan.bytes > LARGE_WRITE_BYTES;

export class Story {
  /** @type {Step[]} */
  steps = [];
  /** The highest storage id so far. */
  lastStorage = -1;
  #numbers;
  /** @type {Map<number, Moment>} by node id */
  #saves = new Map();
  /** @type {Map<string, {moment: Moment, op: string}>} by storage id and version */
  #writes = new Map();

  /** @param {Numbering} numbers of storages */
  constructor(numbers) {
    this.#numbers = numbers;
  }

  /**
   * @param {OpEvent} event
   * @param {Moment} moment
   */
  note({ op, operands, results, saved, writes }, moment) {
    for (const placement of [...operands, ...results]) {
      this.lastStorage = Math.max(this.lastStorage, placement?.storageId ?? -1);
    }
    for (const { nodeId } of saved) this.#saves.set(nodeId, moment);
    for (const { destination } of writes) {
      this.#writes.set(`${destination.storageId} ${destination.version}`, { moment, op });
    }
  }

  /**
   * Fills in what happened in a step that so far only shows its tensors, and adds it.
   * @param {Step} step
   * @param {Scene} scene
   * @param {Ending} ending
   */
  add(step, scene, ending) {
    const { moment, events } = scene;
    const numbers = this.#numbers;
    moment.step = this.steps.length;
    Object.assign(step, {
      line: moment.line,
      text: moment.text,
      made: ending.made,
      failure: ending.failure,
    });
    unobserved(() => {
      const refused = events.findLast(({ error }) => (ending.failure ? error : error?.modifiedBy));
      if (refused) this.#explain(step, refused, moment, ending);
      const rearrange = events.findLast(({ op, error }) => op === "rearrange" && !error);
      step.rearrangement = rearrange && step.made.length > 0 ? rearrangementOf(rearrange) : null;
      step.writes = events.flatMap(({ writes }) => writes.map((write) => writeOf(write, numbers)));
      step.writes.push(...this.#unheardWrites(step));
      step.seenBy = readersOf(step);
    });
    const strided = events.flatMap(({ copies }) => copies.filter(({ plan }) => !isDense(plan)));
    const copiedOn = new Set(strided.map(({ source }) => source.storageId));
    step.copies = events
      .flatMap(({ op, kind, copies }) =>
        copies
          .filter((copy) =>
            kind === "copy"
              ? this.#matters(copy, step, copiedOn, scene)
              : op === "copy_" && isLargeAndStrided(copy),
          )
          .map((copy) => ({ op, ...copy })),
      )
      .map((copy) => ({
        ...copy,
        source: placeOf(copy.source, numbers),
        destination: placeOf(copy.destination, numbers),
      }));
    step.allocated = this.#allocatedBy(step, scene);
    step.tag = this.#tagOf(step, scene);
    this.steps.push(step);
    return step;
  }

  /**
   * A storage may have been written since the last step by a statement that got none.
   * @param {Step} step
   * @returns {Write[]}
   */
  #unheardWrites({ storages, writes }) {
    const before = this.steps.at(-1)?.storages ?? [];
    return storages
      .filter((now) => before.some((old) => old.number === now.number && old.version < now.version))
      .filter(({ number }) => !writes.some(({ storage }) => storage === number))
      .map(({ number, nbytes }) => ({
        storage: number,
        dtype: "uint8",
        shape: [nbytes],
        strides: [1],
        offset: 0,
        slots: null,
        exact: false,
      }));
  }

  /**
   * Whether a copy is worth telling of. Not so a cast on the way to a sum, or a dense copy of what
   * the statement itself has just created.
   * @param {CopyReport} copy
   * @param {Step} step
   * @param {Set<number>} copiedOn the storages that a strided copy reads
   * @param {Scene} scene
   */
  #matters({ source, destination, plan }, { tensors, made }, copiedOn, { lastOldStorage }) {
    if (made.length === 0) return false;
    if (plan && !isDense(plan)) return true;
    if (source.storageId > lastOldStorage) return false;
    const number = this.#numbers.ifKnown(destination.storageId);
    return copiedOn.has(destination.storageId) || tensors.some(({ storage }) => storage === number);
  }

  /** @type {(step: Step, scene: Scene) => Step["storages"]} */
  #newStorages({ storages }, { lastOldStorage }) {
    return storages.filter(({ number }) => Number(this.#numbers.keyOf(number)) > lastOldStorage);
  }

  /** @type {(step: Step, scene: Scene) => number} */
  #allocatedBy(step, scene) {
    return this.#newStorages(step, scene).reduce(
      (sum, { nbytes, meta }) => sum + (meta ? 0 : nbytes),
      0,
    );
  }

  /** @type {(step: Step, scene: Scene) => Tag | null} */
  #tagOf(step, scene) {
    const { events, lastOldStorage } = scene;
    const made = step.tensors.filter(({ name }) => step.made.includes(name));
    const written = events.flatMap(({ writes }) =>
      writes.map(({ destination }) => destination.storageId),
    );
    const fresh = this.#newStorages(step, scene).map(({ number }) => number);
    if (step.failure) return "error";
    if (events.some(({ op, kind }) => op === "backward" && kind !== "refused")) return "backward";
    const rebinds = events.some(({ kind }) => kind === "rebind");
    // A change of layout in place may move the counter, and still writes nothing.
    if (rebinds && events.every(({ op, writes }) => writes.length === 0 || op === "bumpVersion"))
      return "rebind";
    // Filling what the statement has just made, as a layer does with its weights, is part of making it.
    const isOld = written.length === 0 || written.some((id) => id <= lastOldStorage);
    if (step.writes.length > 0 && (isOld || fresh.length === 0)) return "write";
    if (rebinds) return "rebind";
    if (step.copies.length > 0) return "copy";
    if (made.length === 0) return null;
    if (made.some(({ storage }) => fresh.includes(storage))) {
      const before = this.steps.at(-1)?.tensors.filter(({ role }) => role !== "result") ?? [];
      const replaces = made.some((tensor) =>
        before.some(({ name, storage }) => name === tensor.name && !fresh.includes(storage)),
      );
      return replaces ? "rebind" : "new";
    }
    const views = events
      .filter(({ kind }) => kind === "view")
      .flatMap(({ results }) =>
        results.map((result) => keyOf(result, this.#numbers.ifKnown(result.storageId))),
      );
    if (made.some((tensor) => views.includes(placeKey(tensor)))) return "view";
    return made.some(({ role }) => role !== "result") ? "rebind" : null;
  }

  /** @type {(step: Step, refused: OpEvent, moment: Moment, ending: Ending) => void} */
  #explain(step, refused, moment, { stateOf, gradients, wantedName }) {
    const {
      savedBy = "",
      modifiedBy,
      savedVersion = 0,
      storageId = -1,
      nodeId = -1,
    } = refused.error ?? {};
    if (modifiedBy) {
      const spoilt = gradients();
      const ignored = step.failure === null;
      if (ignored && spoilt.length === 0) return;
      const elsewhere = { line: 0, text: "", step: null };
      const write = this.#writes.get(`${storageId} ${savedVersion + 1}`);
      step.refusal = {
        kind: "version",
        storage: this.#numbers.ifKnown(storageId),
        saved: { ...(this.#saves.get(nodeId) ?? elsewhere), op: savedBy, version: savedVersion },
        overwritten: write
          ? { ...write.moment, op: write.op, version: savedVersion + 1 }
          : { ...elsewhere, op: modifiedBy, version: refused.error?.currentVersion ?? 0 },
        needed: { ...moment },
        gradients: spoilt,
        ignored,
      };
      return;
    }
    step.refusal = layoutRefusalOf(refused, stateOf, wantedName);
    if (step.refusal?.kind !== "bounds") return;
    step.tensors = [...step.tensors.filter(({ name }) => name !== wantedName), step.refusal.wanted];
  }
}
