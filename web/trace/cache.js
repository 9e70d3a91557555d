// The programs of one traced function, and which calls each one serves.
//
// Besides its signature, which the core checks, a function can tell which of its inputs are one
// object, and what its `this` is. So it is recorded again for each new combination of those. Most
// functions record the same steps whatever they are, and then the one program serves both.
/** @import { Tensor } from "../index.js" */
/** @import { Program, Call } from "./program.js" */
import { StridewiseError } from "../core/error.js";

/** Stands for a `this` that is no object. */
const NO_RECEIVER = {};

/**
 * For each input, the position at which it first appears; or null if no input appears twice.
 * @param {Tensor[]} inputs
 */
export function repeatsIn(inputs) {
  if (inputs.length < 2 || (inputs.length === 2 && inputs[0] !== inputs[1])) return null;
  if (new Set(inputs).size === inputs.length) return null;
  /** @type {Map<Tensor, number>} */
  const firsts = new Map();
  return inputs.map((input, i) => {
    if (!firsts.has(input)) firsts.set(input, i);
    return /** @type {number} */ (firsts.get(input));
  });
}

/** @typedef {{program: Program, repeatsServed: WeakMap<object, Set<string>>}} Entry */

/** @param {Entry} entry */
const isStale = ({ program }) => program.captured.some((tensor) => tensor.disposed);

export class ProgramCache {
  /** @type {Entry[]} the one used last comes first */
  #entries = [];
  #record;
  #limit;

  /**
   * @param {(call: Call) => Program} record
   * @param {number} limit
   */
  constructor(record, limit) {
    this.#record = record;
    this.#limit = limit;
  }

  get programs() {
    return this.#entries.map(({ program }) => program);
  }

  clear() {
    this.#evict(() => true);
  }

  /** @param {Call} call */
  programFor(call) {
    if (this.#entries.some(isStale)) this.#evict(isStale);
    const receiver = call.receiver ?? NO_RECEIVER;
    const repeats = call.repeats ? call.repeats.join() : "";
    const entry =
      this.#entries.find(
        ({ program, repeatsServed }) =>
          repeatsServed.get(receiver)?.has(repeats) && program.matches(call),
      ) ?? this.#learn(call, receiver, repeats);
    if (this.#entries[0] !== entry) {
      this.#entries = [entry, ...this.#entries.filter((other) => other !== entry)];
      this.#evict((_, index) => index >= this.#limit);
    }
    return entry.program;
  }

  /**
   * @param {Call} call
   * @param {object} receiver
   * @param {string} repeats
   * @returns {Entry}
   */
  #learn(call, receiver, repeats) {
    if (call.repeats) this.#tryWithInputsApart(call);
    const fresh = this.#record(call);
    let entry;
    try {
      entry = this.#entries.find(
        ({ program }) => program.matches(call) && program.agreesWith(fresh),
      );
    } catch (error) {
      fresh.dispose();
      throw error;
    }
    if (entry) fresh.dispose();
    else entry = { program: fresh, repeatsServed: new WeakMap() };
    const served = entry.repeatsServed.get(receiver) ?? new Set();
    entry.repeatsServed.set(receiver, served.add(repeats));
    return entry;
  }

  /**
   * Caches the program that names every input by its position, which is the one to list and save.
   * @param {Call} call
   */
  #tryWithInputsApart(call) {
    try {
      this.programFor({ ...call, repeats: null });
    } catch (error) {
      // A function may work only on inputs that are one tensor. These two would come either way.
      const code = error instanceof StridewiseError ? error.code : "";
      if (code === "NO_DATA" || code === "OUT_OF_MEMORY") throw error;
    }
  }

  /** @param {(entry: Entry, index: number) => boolean} isUnwanted */
  #evict(isUnwanted) {
    const unwanted = new Set(this.#entries.filter(isUnwanted));
    this.#entries = this.#entries.filter((entry) => !unwanted.has(entry));
    for (const { program } of unwanted) program.dispose();
  }
}
