// The steps of a run as a row of ticks, above a sentence on the current one.
/** @import { Step } from "../index.js" */
import { captionOf } from "../facts/captions.js";
import { byteSize, clipped } from "../facts/words.js";
import { fill, html, phraseNodes } from "./html.js";

const MOST_TICKS = 60;
const LONGEST_STATEMENT = 60;

/** @type {Record<string, number>} */
const DIRECTIONS = { ArrowLeft: -1, ArrowRight: 1 };

export class Timeline {
  #at = 0;
  #back = html("button", { type: "button", "aria-label": "Previous step" }, "‹");
  #forward = html("button", { type: "button", "aria-label": "Next step" }, "›");
  #ticks = html("div", { class: "ticks", "aria-hidden": "true" });
  #slider = html("input", { type: "range", min: "0", "aria-label": "Step" });
  #track = html("div", { class: "track" }, this.#ticks, this.#slider);
  #tally = html("p", { class: "tally" });
  #caption = html("p", { class: "caption", "aria-live": "polite" });
  element = html(
    "div",
    { class: "head", part: "timeline" },
    html("div", { class: "timeline" }, this.#back, this.#forward, this.#track, this.#tally),
    this.#caption,
  );

  /** @param {(step: number) => void} goTo */
  constructor(goTo) {
    this.#slider.addEventListener("input", () => goTo(this.#slider.valueAsNumber));
    for (const [button, direction] of /** @type {const} */ ([
      [this.#back, -1],
      [this.#forward, 1],
    ])) {
      button.addEventListener("click", () => goTo(this.#at + direction));
      button.addEventListener("keydown", (event) => {
        if (!Object.hasOwn(DIRECTIONS, event.key) || event.altKey || event.metaKey) return;
        event.preventDefault();
        goTo(this.#at + DIRECTIONS[event.key]);
      });
    }
  }

  /**
   * @param {Step[]} steps
   * @param {number} at
   */
  show(steps, at) {
    this.#at = at;
    const step = steps.at(at);
    const ticked = steps.length <= MOST_TICKS ? steps : [];
    this.#back.ariaDisabled = String(at <= 0);
    this.#forward.ariaDisabled = String(at >= steps.length - 1);
    this.#track.classList.toggle("ticked", ticked.length > 0);
    this.#track.style.setProperty("--ticks", String(ticked.length));
    const ticks = ticked.map(({ tag, line }, index) => {
      const when = index === at ? "now" : index > at ? "later" : "";
      return html(
        "span",
        { class: `tag-${tag} ${when}` },
        tag ?? (line ? `line ${line}` : "other"),
      );
    });
    fill(this.#ticks, ticks);
    this.#slider.max = String(Math.max(0, steps.length - 1));
    this.#slider.value = String(at);
    this.#slider.ariaValueText = `Step ${at + 1} of ${steps.length}${step?.line ? `, line ${step.line}` : ""}`;
    fill(this.#tally, [
      html("b", {}, `${at + 1}/${steps.length}`),
      " ",
      html("span", {}, `${byteSize(step?.liveBytes ?? 0)} in use`),
    ]);
    if (!step) return fill(this.#caption, ["Nothing has run yet."]);
    const where = step.line
      ? `Line ${step.line}`
      : html("code", {}, clipped(step.text, LONGEST_STATEMENT));
    fill(this.#caption, [html("b", {}, where), " ", ...phraseNodes(captionOf(step))]);
  }
}
