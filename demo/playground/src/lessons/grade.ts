// An exercise is graded on where `answer` lies, not on how it was written.
import { addresses, indexAt, readerOf } from "../picture/elements.ts";
import { elementName, tuple } from "../picture/words.ts";
import type { Run } from "../run/model.ts";

export interface Verdict {
  right: boolean;
  message: string;
}

function outcome(run: Run) {
  const tensors = run.steps.at(-1)?.tensors.filter(({ role }) => role === "variable") ?? [];
  const find = (wanted: string) => tensors.find(({ name }) => name === wanted);
  return { tensors, find, answer: find("answer") };
}

/** Compares the last step of an attempt with the last step of the solution. */
export function grade(attempt: Run, solution: Run, givenNames: string[]): Verdict {
  const wrong = (message: string) => ({ right: false, message });
  const [mine, goal] = [outcome(attempt), outcome(solution)];
  if (!goal.answer) throw new Error("the lesson's solution makes no tensor named answer");
  if (attempt.failure)
    return wrong(`Line ${attempt.failure.line} stops with ${attempt.failure.type}.`);
  const { answer } = mine;
  if (!answer) return wrong("Name your tensor `answer`.");

  for (const name of givenNames.filter((given) => given !== "answer" && goal.find(given))) {
    const shared = goal.find(name)?.storage === goal.answer.storage;
    if (!mine.find(name)) return wrong(`Keep \`${name}\`: the answer is checked against it.`);
    if (shared !== (mine.find(name)?.storage === answer.storage)) {
      return wrong(
        `\`answer\` ${shared ? "must share" : "must not share"} the storage of \`${name}\`.`,
      );
    }
  }
  if (answer.dtype !== goal.answer.dtype)
    return wrong(`\`answer\` is ${answer.dtype}, and should be ${goal.answer.dtype}.`);
  if (String(answer.shape) !== String(goal.answer.shape)) {
    return wrong(
      `\`answer\` has shape ${tuple(answer.shape)}, and should have ${tuple(goal.answer.shape)}.`,
    );
  }

  const [slots, wanted] = [answer, goal.answer].map(
    (tensor) => addresses(tensor) ?? new Float64Array(),
  );
  const nameAt = (at: number) => `\`${elementName("answer", indexAt(answer.shape, at))}\``;
  const misplaced = wanted.findIndex((slot, at) => slot !== slots[at]);
  if (misplaced >= 0)
    return wrong(
      `${nameAt(misplaced)} is in slot ${slots[misplaced]}, and should be in slot ${wanted[misplaced]}.`,
    );

  const values = readerOf(attempt.contents, answer.storage, answer.dtype);
  const expected = readerOf(solution.contents, goal.answer.storage, answer.dtype);
  const differing = wanted.findIndex((slot) => values.text(slot, 5) !== expected.text(slot, 5));
  if (differing >= 0) {
    const [has, should] = [values, expected].map((reader) => reader.text(wanted[differing], 5));
    return wrong(`${nameAt(differing)} is ${has}, and should be ${should}.`);
  }
  return { right: true, message: "Every element is in the right slot." };
}

/** The variables that an exercise hands to the learner. */
export const namesIn = (given: Run) => outcome(given).tensors.map(({ name }) => name);
