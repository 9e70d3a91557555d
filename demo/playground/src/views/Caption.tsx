import { bytes } from "../picture/words.ts";
import type { Step } from "../run/model.ts";
import { step, tensorsOn } from "../state/workbench.ts";
import { Names } from "./Name.tsx";

/** What the step did to memory, in one sentence. */
function Sentence({ now }: { now: Step }) {
  const { tag, made, allocated, failure, writes } = now;
  const names = <Names of={made} />;
  const verb = (singular: string, several: string) => (made.length === 1 ? singular : several);
  const storage = now.tensors.find(({ name }) => name === made[0])?.storage;
  switch (tag) {
    case "new":
      return (
        <>
          {names} {verb("gets a new storage", "get new storage")}
          {allocated > 0 ? `: ${bytes(allocated)} allocated.` : ", with no bytes."}
        </>
      );
    case "view":
      return (
        <>
          {names} {verb("looks", "look")} at storage {storage}. Nothing is copied.
        </>
      );
    case "copy":
      return (
        <>
          The elements are copied{made.length > 0 && <> for {names}</>}: {bytes(allocated)}{" "}
          allocated.
        </>
      );
    case "write": {
      const written = now.storages.find(
        ({ number }) => number === writes[writes.length - 1].storage,
      );
      if (!written) return <>The write goes to a temporary tensor, which no name reaches.</>;
      const sharers = tensorsOn(written.number).map(({ name }) => name);
      return (
        <>
          A write, seen by <Names of={sharers} />. Storage {written.number} is now at version{" "}
          {written.version}.
        </>
      );
    }
    case "rebind":
      if (made.length === 0)
        return <>A tensor takes another place in memory. Nothing is written.</>;
      return (
        <>
          {names} now {verb("stands", "stand")} for{" "}
          {allocated > 0 ? "a new tensor" : "another tensor"}. Nothing is overwritten.
        </>
      );
    case "backward":
      return <>Every saved version still matches, so the gradients reach the leaves.</>;
    case "error":
      return (
        <>
          {failure?.type}
          {failure?.caught ? ", which the script catches." : ". The script stops here."}
        </>
      );
    default:
      return (
        <>
          {now.text.startsWith("print")
            ? "It prints. Memory stays as it is."
            : "No tensor is made or written."}
        </>
      );
  }
}

export function Caption() {
  const now = step.value;
  return (
    <p class="caption" aria-live="polite">
      {now ? (
        <>
          <b>Line {now.line}</b> <Sentence now={now} />
        </>
      ) : (
        "Nothing has run yet."
      )}
    </p>
  );
}
