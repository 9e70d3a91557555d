// Beneath the picture: the address of the chosen element, and its aliases.
/** @import { Step } from "../index.js" */
/** @import { Focus } from "../facts/spans.js" */
import { arithmeticOf, reachedBy } from "../facts/captions.js";
import { html, phraseNodes } from "./html.js";

/**
 * @param {Step} step
 * @param {Focus | null} focus
 */
export function readingOf(step, focus) {
  if (!focus) {
    return [
      html(
        "p",
        { class: "muted" },
        "Choose a cell to see its address, or a slot to see what reaches it.",
      ),
    ];
  }
  const terms = arithmeticOf(step, focus).flatMap(({ joint, value, label }, at, all) => {
    const term = html(
      "span",
      { class: "term" },
      ...phraseNodes([value]),
      " ",
      html("small", {}, label),
    );
    return [joint, at === all.length - 1 ? html("mark", {}, term) : term];
  });
  return [
    html("p", { class: "arithmetic" }, ...terms),
    html("p", { class: "aliases" }, ...phraseNodes(reachedBy(step, focus))),
  ];
}
