// An attempt is graded by its lesson's check: Python that runs after it, and asserts what the task asks.
import { tidy } from "../python/tidy.ts";
import type { Run } from "../run/model.ts";
import { runScript } from "../run/run.ts";

export interface Verdict {
  right: boolean;
  message: string;
}

/** `run` is the run of `attempt` by itself. */
export function grade(attempt: string, run: Run, check: string): Verdict {
  const wrong = (message: string) => ({ right: false, message });
  const stopped = run.steps.find(({ failure }) => failure && !failure.caught)?.failure;
  if (stopped) return wrong(`Line ${stopped.line} stops with ${stopped.type}.`);

  const { steps } = runScript(`${tidy(attempt)}\n${check}`);
  const failure = steps.find((step) => step.failure && !step.failure.caught)?.failure;
  if (!failure) return { right: true, message: "That does what the task asks." };
  if (failure.type === "AssertionError") return wrong(failure.message);
  const [, missing] = failure.message.match(/^name '(\w+)' is not defined/) ?? [];
  if (missing === "answer") return wrong("Name your result `answer`.");
  if (missing) return wrong(`Keep \`${missing}\`: the answer is checked against it.`);
  return wrong("`answer` should be a tensor of the same library as the lines above it.");
}
