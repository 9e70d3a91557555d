// Records statements as steps. All that it knows of them comes from the core's observer.
/** @import { OpEvent, Placement } from "../../index.js" */
/** @import { Insight } from "../../observe.js" */
/** @import { NamedTensors, Outcome, Run, Shown, Statement, Step, TensorState } from "../index.js" */
/** @import { Backward } from "./gradients.js" */
/** @import { Scene } from "./story.js" */
import { memory, StridewiseError } from "../../index.js";
import { listen } from "../../observe.js";
import { Numbering, shownOf, snapshot } from "../snapshot.js";
import { Archive, Originals } from "./archive.js";
import { refusedBackward, spoiltGradients } from "./gradients.js";
import { keyOf, placeKey } from "./places.js";
import { sightingOf } from "./sightings.js";
import { Story } from "./story.js";

export class Recorder {
  #numbers = new Numbering(1);
  #hues = new Numbering(0);
  #story = new Story(this.#numbers);
  #archive = new Archive();
  #originals = new Originals();
  #bytesBefore = memory().bytes;
  /** @type {Scene[]} the statements that are running, outermost first */
  #running = [];
  /** @type {Shown[]} */
  #lastShown = [];
  /** @type {Backward | null} */
  #backward = null;
  /** @type {import("./sightings.js").Sighting | null} the operand of the latest refused op */
  #refused = null;
  #stop = listen((event, insights) => this.#hear(event, insights));

  get steps() {
    return this.#story.steps;
  }

  /** @type {(event: OpEvent, insights: Map<Placement, Insight>) => void} */
  #hear(event, insights) {
    const scene = this.#running.at(-1);
    scene?.events.push(event);
    this.#story.note(event, scene?.moment ?? { line: 0, text: "", step: null });
    this.#originals.keepSavedBy(event, insights);
    if (!event.error) return;
    this.#dropBackward();
    this.#backward = refusedBackward(event, insights);
    const [operand] = event.operands;
    const isAboutLayout =
      event.error.code === "NOT_VIEWABLE" || event.error.code === "OUT_OF_BOUNDS";
    this.#refused =
      operand && isAboutLayout ? sightingOf(operand, insights, this.#numbers, this.#archive) : null;
  }

  #dropBackward() {
    this.#backward?.root.dispose();
    this.#backward?.gradient?.dispose();
    this.#backward = null;
  }

  /** @param {Partial<Statement>} statement */
  begin({ line = 0, text = "" } = {}) {
    this.#running.push({
      moment: { line, text, step: null },
      events: [],
      lastOldStorage: this.#story.lastStorage,
    });
  }

  /** @param {string} op */
  #leave(op) {
    const scene = this.#running.pop();
    if (!scene)
      throw new StridewiseError("ARGUMENT", `${op}: no statement is running; call begin() first`);
    const outer = this.#running.at(-1);
    for (const event of outer ? scene.events : []) outer?.events.push(event);
    return scene;
  }

  skip() {
    this.#leave("skip");
  }

  /**
   * @param {NamedTensors | Shown[]} tensors
   * @param {Outcome} outcome
   */
  end(tensors, { made, failure = null, operandName = "input", resultName = "result" } = {}) {
    const shown = Array.isArray(tensors) ? tensors : shownOf("end", tensors);
    const step = snapshot("end", shown, this.#numbers, this.#hues);
    const scene = this.#leave("end");
    step.storages = step.storages.map((storage) => this.#archive.keep(storage));
    step.liveBytes = memory().bytes - this.#bytesBefore;
    for (const { tensor } of shown)
      this.#story.lastStorage = Math.max(this.#story.lastStorage, tensor.storage.id);
    this.#lastShown = shown;
    const backward = this.#backward;
    this.#story.add(step, scene, {
      made: made ?? this.#changedIn(step),
      failure,
      wantedName: resultName,
      stateOf: (placement) => this.#showOperand(step, placement, operandName),
      gradients: () =>
        backward ? spoiltGradients(backward, shown, step.tensors, this.#originals) : [],
    });
    this.#dropBackward();
    return step;
  }

  /**
   * The names that are new in a step, or that stand for another tensor than before.
   * @param {Step} step
   */
  #changedIn({ tensors }) {
    /** @param {TensorState} tensor */
    const identity = (tensor) => `${tensor.name} ${placeKey(tensor)}`;
    const before = new Set(this.steps.at(-1)?.tensors.map(identity));
    return tensors.filter((tensor) => !before.has(identity(tensor))).map(({ name }) => name);
  }

  /**
   * The operand of a refused op, which is added to the step if no name shows it.
   * @type {(step: Step, placement: Placement, name: string) => TensorState}
   */
  #showOperand(step, placement, name) {
    const key = keyOf(placement, this.#numbers.of(placement.storageId));
    const named = step.tensors.findLast((tensor) => placeKey(tensor) === key);
    if (named || !this.#refused) return named ?? step.tensors[0];
    const { tensor, storage } = this.#refused;
    const byteStrides = step.tensors.some(
      (other) => other.storage === tensor.storage && other.byteStrides,
    );
    const added = { ...tensor, name, byteStrides };
    step.tensors.push(added);
    if (!step.storages.some(({ number }) => number === storage.number)) step.storages.push(storage);
    return added;
  }

  /** @returns {Run} */
  finish() {
    this.#stop();
    this.#dropBackward();
    const alive = this.#lastShown.filter(({ tensor }) => !tensor.disposed);
    for (const storage of snapshot("finish", alive, this.#numbers).storages)
      this.#archive.complete(storage);
    this.#lastShown = [];
    return { steps: this.steps };
  }
}
