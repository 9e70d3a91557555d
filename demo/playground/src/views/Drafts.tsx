import { useSignal } from "@preact/signals";
import { lessons } from "../lessons/catalog.ts";
import { type Draft, drafts, forget } from "../state/drafts.ts";
import { visitScript } from "../state/navigation.ts";
import { Dialog } from "./Dialog.tsx";

const TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

function placeName(place: string): string {
  const at = lessons.findIndex(({ id }) => place.split("&")[0] === `lesson=${id}`);
  return at >= 0 ? `lesson ${at + 1}` : place === "picture" ? "the picture lab" : "the playground";
}

function Row({ draft, close }: { draft: Draft; close(): void }) {
  const { code, place, savedAt } = draft;
  const isConfirming = useSignal(false);
  const lines = code.trimEnd().split("\n");
  // The imports at the top are alike in every script, and the last lines tell them apart.
  const preview = lines.filter((line) => line.trim()).slice(-3);
  const choose = () => {
    close();
    // A script of a lesson or of the lab opens as a copy, so that it stays where it was.
    visitScript(place === "playground" ? draft : { code });
  };
  return (
    <li>
      <button type="button" onClick={choose}>
        <span class="muted">
          {TIME.format(savedAt)}, in {placeName(place)}, {lines.length}{" "}
          {lines.length === 1 ? "line" : "lines"}
        </span>
        <code>{preview.join("\n")}</code>
      </button>
      <button
        type="button"
        onClick={() => {
          if (isConfirming.value) forget(draft);
          else isConfirming.value = true;
        }}
        onBlur={() => (isConfirming.value = false)}
      >
        {isConfirming.value ? "For good?" : "Delete"}
      </button>
    </li>
  );
}

function List({ close }: { close(): void }) {
  const seen = new Set<string>();
  const distinct = drafts.value.filter(
    ({ place, code }) => !seen.has(place + code) && seen.add(place + code),
  );
  return (
    <>
      <p class="muted">
        {distinct.length === 0 && "There are none yet. "}What you type is saved in this browser, and
        nowhere else.
      </p>
      <ul class="drafts">
        {distinct.map((draft) => (
          <Row key={draft.id} draft={draft} close={close} />
        ))}
      </ul>
    </>
  );
}

export const Drafts = () => (
  <Dialog label="My scripts" title="My scripts">
    {(close) => <List close={close} />}
  </Dialog>
);
