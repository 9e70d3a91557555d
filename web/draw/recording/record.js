// Records a JavaScript function, with a step for each op. Its tensors' names are known only once it
// has returned, so it is first watched, and its steps are put together afterwards.
/** @import { Tensor } from "../../index.js" */
/** @import { Failure, NamedTensors, Run, Shown } from "../index.js" */
import { synchronousFunction, synchronousResult } from "../../core/arguments.js";
import { isTensor } from "../../core/handle.js";
import { StridewiseError } from "../../index.js";
import { MOST_TENSORS, shownOf, snapshot } from "../snapshot.js";
import { spoiltGradients } from "./gradients.js";
import { firstPlaces, Names, nameTake } from "./naming.js";
import { keyOf, placeKey } from "./places.js";
import { Story } from "./story.js";
import { MOST_STEPS, Watch } from "./watch.js";

/**
 * @param {Watch} watch
 * @param {import("../index.js").Step} start the inputs, before the function ran
 * @param {Shown[]} shown the inputs and what was returned, as they are now
 * @param {StridewiseError | null} thrown
 */
function stepsOf(watch, start, shown, thrown) {
  const { numbers, archive, takes } = watch;
  const end = snapshot("record", shown, numbers);
  const live = end.storages;
  end.storages = live.map((storage) => archive.keep(storage));
  for (const storage of live) archive.complete(storage);
  const returned = end.tensors.filter(
    ({ name }) => !start.tensors.some((input) => input.name === name),
  );
  const names = new Names(firstPlaces(returned, takes));
  for (const tensor of start.tensors) names.bind(tensor.name, tensor);
  for (const storage of start.storages) names.storages.set(storage.number, storage);
  const story = new Story(numbers);
  story.lastStorage = Math.max(
    -1,
    ...start.storages.map(({ number }) => Number(numbers.keyOf(number))),
  );

  for (const take of takes) {
    const { event } = take;
    const { text, made, passing } = nameTake(take, names, numbers);
    const isLast = take === takes.at(-1);
    // Some of what is returned may be a second name, or a tensor that no op has touched.
    if (isLast) {
      for (const tensor of end.tensors) names.bind(tensor.name, tensor);
      for (const storage of end.storages) names.storages.set(storage.number, storage);
    }
    const all = [...passing, ...names.named.values()].slice(0, MOST_TENSORS);
    const tensors = [...all.slice(passing.length), ...all.slice(0, passing.length)];
    const storages = [...new Set(tensors.map(({ storage }) => storage))].flatMap(
      (number) => names.storages.get(number) ?? [],
    );
    const moment = { line: 0, text, step: null };
    const lastOldStorage = Math.max(
      story.lastStorage,
      ...event.operands.map((operand) => operand?.storageId ?? -1),
    );
    /** @type {Failure | null} */
    const failure = event.error && {
      type: event.error.code,
      message: event.error.message,
      caught: !(thrown && isLast),
    };
    story.note(event, moment);
    story.add(
      { ...snapshot("record", []), tensors, storages, liveBytes: take.liveBytes },
      { moment, events: [event], lastOldStorage },
      {
        made,
        failure,
        wantedName: "result",
        stateOf: (placement) =>
          tensors.find(
            (tensor) => placeKey(tensor) === keyOf(placement, numbers.of(placement.storageId)),
          ) ?? tensors[0],
        gradients: () =>
          watch.backward && isLast
            ? spoiltGradients(watch.backward, shown, tensors, watch.originals)
            : [],
      },
    );
  }
  return takes.length > 0 ? story.steps : [end];
}

/**
 * A tensor that is returned alone is called "result", unless it is one of the inputs.
 * @type {(returned: unknown, given: Shown[]) => Shown[]}
 */
function resultsOf(returned, given) {
  if (!isTensor(returned)) return shownOf("record", returned ?? {});
  return given.some(({ tensor }) => tensor === returned)
    ? []
    : [{ name: "result", tensor: returned }];
}

/**
 * @param {(inputs: NamedTensors) => NamedTensors | Tensor | undefined} fn
 * @param {NamedTensors} inputs
 * @returns {Run}
 */
export function record(fn, inputs = {}) {
  synchronousFunction("record", "the first argument", fn);
  const given = shownOf("record", inputs);
  const watch = new Watch();
  try {
    const start = snapshot("record", given, watch.numbers);
    start.storages = start.storages.map((storage) => watch.archive.keep(storage));
    let returned;
    let thrown = null;
    try {
      returned = synchronousResult("record", fn(inputs));
    } catch (error) {
      // Only a refusal that a step explains ends the run quietly.
      if (
        !(error instanceof StridewiseError) ||
        watch.takes.at(-1)?.event.error?.code !== error.code
      )
        throw error;
      thrown = error;
    }
    watch.stop();
    if (watch.overflowed) {
      throw new StridewiseError(
        "ARGUMENT",
        `record: the function ran over ${MOST_STEPS} ops; record a part of it, or group ops into steps with a Recorder`,
      );
    }
    const named = new Map(
      [...given, ...resultsOf(returned, given)].map((entry) => [entry.name, entry]),
    );
    const shown = [...named.values()].filter(({ tensor }) => !tensor.disposed);
    return { steps: stepsOf(watch, start, shown, thrown) };
  } finally {
    watch.stop();
    watch.dropBackward();
  }
}
