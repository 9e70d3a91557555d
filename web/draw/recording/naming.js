// Names for the tensors of a recorded function. A tensor is known by its place in memory.
/** @import { StorageState, TensorState } from "../index.js" */
/** @import { Sighting } from "./sightings.js" */
/** @import { Take } from "./watch.js" */
import { Numbering } from "../snapshot.js";
import { callTextOf } from "./calls.js";
import { keyOf, placeKey } from "./places.js";

/** An operand whose expression is longer is written as "…". */
const LONGEST_OPERAND = 32;

/**
 * Where each returned name first stood, by following its rebinds backwards.
 * @param {TensorState[]} finals
 * @param {Take[]} takes
 */
export function firstPlaces(finals, takes) {
  return finals.map(({ name, ...final }) => {
    let key = keyOf(final, final.storage);
    for (const { event, operands, results } of takes.toReversed()) {
      const at = event.op === "inplaceAssign" ? 0 : 1;
      const isOwn = event.kind === "rebind" && placeKey(results[at].tensor) === key;
      // After inplaceAssign both operands have this place, and a name is taken to be the one that moved.
      const before = operands[at];
      if (isOwn && before) key = placeKey(before.tensor);
    }
    return { name, key };
  });
}

/** The tensors that have names at the step that is being put together. */
export class Names {
  /** @type {Map<string, TensorState>} */
  named = new Map();
  /** @type {Map<number, StorageState>} */
  storages = new Map();
  /** @type {Map<string, string>} how each tensor without a name was made */
  expressions = new Map();
  /** @type {Map<number, TensorState>} the latest target of a write, by its storage's number */
  targets = new Map();
  #hues = new Numbering(0);
  #awaited;

  /** @param {{name: string, key: string}[]} awaited the names that have not yet appeared */
  constructor(awaited) {
    this.#awaited = awaited;
  }

  /** @type {(name: string, tensor: TensorState) => void} */
  bind(name, tensor) {
    this.named.set(name, { ...tensor, name, role: "variable", hue: this.#hues.of(name) });
  }

  /**
   * Notes a tensor, and gives it the next name that waits for its place.
   * @param {Sighting} sighting
   * @returns {string[]} that name, if any
   */
  meet({ tensor, storage }) {
    this.storages.set(storage.number, storage);
    const at = this.#awaited.findIndex(({ key }) => key === placeKey(tensor));
    if (at < 0) return [];
    const [{ name }] = this.#awaited.splice(at, 1);
    this.bind(name, tensor);
    return [name];
  }

  /**
   * Notes the target of a write, which may have a new place in the graph.
   * @type {(target: TensorState, call: string) => void}
   */
  overwrite(target, call) {
    this.targets.set(target.storage, target);
    const self = this.find(target);
    if (self) this.bind(self.name, target);
    // What made it no longer gives its values, but the write returns it.
    if (this.expressions.has(placeKey(target))) this.expressions.set(placeKey(target), call);
  }

  /** @param {TensorState} tensor */
  find(tensor) {
    return [...this.named.values()].find((other) => placeKey(other) === placeKey(tensor));
  }

  /** @param {TensorState} tensor */
  expressionOf(tensor) {
    const text = this.find(tensor)?.name ?? this.expressions.get(placeKey(tensor)) ?? "tensor";
    return text.length > LONGEST_OPERAND ? "…" : text;
  }

  /**
   * The call as JavaScript, with its operands named.
   * @param {Take} take
   */
  callOf({ event, operands }) {
    return callTextOf(event).replace(/%(\d+)/g, (_, at) => {
      const operand = operands[Number(at)];
      return operand ? this.expressionOf(operand.tensor) : "…";
    });
  }
}

/**
 * Moves the names on past one op.
 * @param {Take} take
 * @param {Names} names
 * @param {Numbering} numbers of storages
 * @returns {{text: string, made: string[], passing: TensorState[]}} `passing` show for this step only
 */
export function nameTake(take, names, numbers) {
  const { event, results, written } = take;
  const operands = take.operands.flatMap((operand) => operand ?? []);
  for (const operand of operands) {
    if (names.find(operand.tensor)) names.storages.set(operand.storage.number, operand.storage);
    else names.meet(operand);
  }
  const call = names.callOf(take);
  for (const { storage } of written) names.storages.set(storage.number, storage);
  const target = operands.at(0)?.tensor;
  if (target && written.some(({ storage }) => storage.number === target.storage))
    names.overwrite(target, call);
  /** @type {(tensor: TensorState) => TensorState[]} */
  const ifUnnamed = (tensor) =>
    names.find(tensor) ? [] : [{ ...tensor, name: names.expressionOf(tensor) }];

  if (event.kind === "rebind") {
    const at = event.op === "inplaceAssign" ? 0 : 1;
    const moved = names.find(operands[at].tensor);
    if (moved) names.bind(moved.name, results[at].tensor);
    return { text: call, made: moved ? [moved.name] : [], passing: [] };
  }
  if (event.kind === "other" && operands[0]) {
    const self = names.find(operands[0].tensor);
    if (self && event.op === "requiresGrad_")
      names.bind(self.name, { ...self, requiresGrad: !event.text.includes("false") });
  }
  if (results.length === 0) {
    const { modifiedBy, storageId } = event.error ?? {};
    const overwritten = modifiedBy && names.targets.get(numbers.ifKnown(storageId));
    const subjects = [overwritten, target].flatMap((tensor) => tensor || []);
    const distinct = new Map(subjects.map((tensor) => [placeKey(tensor), tensor]));
    return { text: call, made: [], passing: [...distinct.values()].flatMap(ifUnnamed) };
  }

  const given = results.map((result) => names.meet(result));
  const passing = results.flatMap(({ tensor }, at) => {
    const name = results.length > 1 ? `${call}[${at}]` : call;
    if (!names.find(tensor)) names.expressions.set(placeKey(tensor), name);
    return given[at].length > 0 ? [] : [{ ...tensor, name }];
  });
  const assigned = given.flat();
  return {
    text: assigned.length > 0 ? `${assigned.join(", ")} = ${call}` : call,
    made: [...assigned, ...passing.map(({ name }) => name)],
    passing,
  };
}
