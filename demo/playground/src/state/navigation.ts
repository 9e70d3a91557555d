// Which page is open. The address holds it, so reload and the back button keep the script.
import { batch, effect, signal } from "@preact/signals";
import { openPictureLab } from "../labs/picture.ts";
import { lessons } from "../lessons/catalog.ts";
import { openLesson } from "../lessons/progress.ts";
import { welcome } from "./examples.ts";
import { type Link, LinkError, readLink, writeLink } from "./links.ts";
import { chosenStep, open, selection, source } from "./workbench.ts";

export type Page = "playground" | "lessons" | "lesson" | "picture" | "race";

export const page = signal<Page>("playground");
export const embedded = signal(false);
/** A message about a link or a file, shown until it is dismissed. */
export const notice = signal<string | null>(null);

/** The playground's script, kept while a lesson or a lab uses the editor. */
let scratch: Omit<Link, "embed"> = welcome;

export const currentLink = (embed: boolean): Link => ({
  code: source.value,
  step: chosenStep.value,
  selection: selection.value,
  embed,
});

export const addressOf = (link: Link) => location.href.split("#")[0] + writeLink(link);

function follow(fragment: string): void {
  const [, name, id] = fragment.match(/^#(lessons|picture|race|lesson)(?:=(.*))?$/) ?? [];
  const lesson = lessons.find((each) => each.id === id);
  notice.value =
    name === "lesson" && !lesson
      ? "There is no lesson at this address. Here are all of them."
      : null;
  page.value =
    name === "lesson" && !lesson ? "lessons" : ((name as Page | undefined) ?? "playground");
  embedded.value = false;
  if (lesson) openLesson(lesson);
  if (name === "picture") openPictureLab();
  if (name) return;
  try {
    const link = readLink(fragment);
    embedded.value = link?.embed ?? false;
    open(link ?? scratch);
  } catch (error) {
    if (!(error instanceof LinkError)) throw error;
    notice.value = error.message;
    open(scratch);
  }
}

export function startNavigation(): void {
  const followAddress = () => batch(() => follow(location.hash));
  addEventListener("hashchange", followAddress);
  followAddress();

  let opened = source.value;
  effect(() => {
    if (page.value !== "playground" || embedded.value) return;
    const link = currentLink(false);
    scratch = link;
    if (link.code === opened) return;
    opened = "";
    // Browsers refuse to rewrite the address many times a second.
    const timer = setTimeout(() => history.replaceState(null, "", addressOf(link)), 400);
    return () => clearTimeout(timer);
  });
}
