// Which page is open. The address holds it, and each entry of the history names the draft that it shows.
import { batch, effect, signal } from "@preact/signals";
import { openPictureLab } from "../labs/picture.ts";
import { lessons } from "../lessons/catalog.ts";
import { openLesson } from "../lessons/progress.ts";
import { latestDraft, readDraft } from "./drafts.ts";
import { examples, welcome } from "./examples.ts";
import { type Link, LinkError, readLink, writeLink } from "./links.ts";
import { complain, notice } from "./notice.ts";
import { check } from "./outcome.ts";
import {
  chosenStep,
  draftId,
  type Opening,
  open,
  opened,
  resume,
  selection,
  source,
} from "./script.ts";

export type Page = "playground" | "lessons" | "lesson" | "picture" | "race";

/** Browsers refuse to rewrite the address many times a second. */
const ADDRESS_PAUSE_MILLISECONDS = 400;

export const page = signal<Page>("playground");
export const embedded = signal(false);

export const currentLink = (embed: boolean): Link => ({
  code: source.value,
  step: chosenStep.value,
  selection: selection.value,
  embed,
});

export const pageAddress = () => location.href.split("#")[0];
export const addressOf = (link: Link) => pageAddress() + writeLink(link);

/** What an entry of the history holds, once the page has shown it. */
interface Entry {
  draft: string | null;
}

/** A sandboxed frame may not change its history, and gets by without. */
function record(how: "pushState" | "replaceState", entry: Entry, fragment = location.hash): void {
  try {
    history[how](entry, "", pageAddress() + fragment);
  } catch {}
}

/** Goes to a page or a script, so that Back returns. */
export function visit(fragment: string, show: () => void): void {
  record("pushState", { draft: null }, fragment);
  batch(() => {
    enter(fragment === "#picture" ? "picture" : "playground");
    show();
  });
}

export const visitScript = (opening: Opening) =>
  visit(writeLink({ code: opening.code, step: null, selection: null, embed: false }), () =>
    open("playground", opening),
  );

function enter(next: Page): void {
  page.value = next;
  notice.value = null;
  embedded.value = false;
  check.value = null;
}

function followLink(fragment: string, entry: Entry | null): void {
  const link = readLink(fragment);
  const draft = entry?.draft ? readDraft(entry.draft) : null;
  const own = latestDraft("playground");
  embedded.value = link?.embed ?? false;
  // The address trails the typing by a moment, and the draft does not.
  if (draft) open("playground", link?.code === draft.code ? { ...link, ...draft } : draft);
  else if (link) open("playground", link.code === own?.code ? { ...link, ...own } : link);
  else resume("playground", welcome);

  const isNews = link && !entry && !link.embed && !Object.values(examples).includes(link.code);
  if (!isNews || !own || own.code === link.code) return;
  notice.value = {
    text: "This script came with the link. The one that you were writing is kept.",
    isProblem: false,
    action: { label: "Back to mine", run: () => visitScript(own) },
  };
}

function follow(fragment: string, entry: Entry | null): void {
  const [, name = "playground", id, stage] =
    fragment.match(/^#(lessons|picture|race|lesson)(?:=([^&]*)(?:&stage=(.*))?)?$/) ?? [];
  const lesson = lessons.find((each) => each.id === id);
  enter(name === "lesson" && !lesson ? "lessons" : (name as Page));
  if (name === "lesson" && lesson) openLesson(lesson, stage);
  else if (name === "lesson") complain("There is no lesson at this address. Here are all of them.");
  else if (name === "picture") openPictureLab();
  if (name !== "playground") return;
  try {
    followLink(fragment, entry);
  } catch (error) {
    if (!(error instanceof LinkError)) throw error;
    complain(error.message);
    resume("playground", welcome);
  }
}

/** Keeps the history's entry, and then the address, on the script in the editor. */
function keepAddress(): (() => void) | undefined {
  const entry = { draft: draftId.value };
  const lessonAddress = `#${opened.value.place}`;
  if (page.value === "lesson" && location.hash !== lessonAddress)
    record("replaceState", entry, lessonAddress);
  if (page.value !== "playground") return undefined;
  if (history.state?.draft !== entry.draft) record("replaceState", entry);
  const link = currentLink(embedded.value);
  // The first screen keeps its plain address, and a link its own, until the script is edited.
  if (entry.draft === null && link.code !== "") return undefined;
  const timer = setTimeout(
    () => record("replaceState", entry, writeLink(link)),
    ADDRESS_PAUSE_MILLISECONDS,
  );
  return () => clearTimeout(timer);
}

export function startNavigation(): void {
  const followAddress = () => batch(() => follow(location.hash, history.state));
  addEventListener("popstate", followAddress);
  followAddress();
  effect(keepAddress);
}
