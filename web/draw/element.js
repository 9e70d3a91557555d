// <stridewise-view>: the live picture. It imports only relative paths, so it needs no build step.
/** @import { Detail, NamedTensors, Refusal, Run, Selection, Step, Theme } from "./index.js" */
/** @import { Action } from "./svg/nodes.js" */
import { integer } from "../core/arguments.js";
import { badArgument } from "../core/error.js";
import { clamp } from "./facts/addresses.js";
import { focusOf } from "./facts/spans.js";
import { Follower } from "./live/follower.js";
import { fill, html } from "./live/html.js";
import { readingOf } from "./live/inspector.js";
import { actionOfClick, actionOfKey, showShapes } from "./live/patch.js";
import { STYLES } from "./live/styles.js";
import { Timeline } from "./live/timeline.js";
import { DETAILS, isRun, selectionOf, WIDTHS } from "./options.js";
import { shownOf, snapshot } from "./snapshot.js";
import { labelOf } from "./svg/card.js";
import { liveScene } from "./svg/scene.js";

export { record } from "./recording/record.js";

const TAG = "stridewise-view";
/** At this font size, one unit of the picture is a pixel. A larger font magnifies it. */
const BASE_FONT_SIZE = 14;
const PLAY_MILLISECONDS = 5000;
const REVEAL_MARGIN = 7;
/** While it follows writes, it rests this many times as long as drawing took. */
const REST = 6;
const PREFERS_DARK = "(prefers-color-scheme: dark)";

// A server that renders a page imports its modules too, and has no DOM.
const Base = globalThis.HTMLElement ?? class {};

export class StridewiseView extends Base {
  static observedAttributes = ["theme", "detail"];

  /** @type {NamedTensors | null} */
  #tensors = null;
  /** @type {Follower | null} */
  #follower = null;
  /** @type {Run | null} */
  #run = null;
  /** @type {number | null} null follows the last */
  #step = null;
  /** @type {Selection | null} */
  #selection = null;
  /** @type {Refusal | null} stays in view while the steps that led to it are visited */
  #keptRefusal = null;
  /** @type {number | null} */
  #playingSince = null;
  /** @type {Step | undefined} */
  #revealed;
  #drawnWidth = 0;
  #frame = 0;
  #isDetailToggled = false;
  #isQueued = false;
  #isResting = false;
  #restedAt = 0;
  #lastDrawTook = 0;

  #timeline = new Timeline((step) => this.#goTo(step, null));
  #canvas = html("div");
  #stage = html("div", { class: "stage", part: "picture", tabindex: "0" }, this.#canvas);
  #reading = html("div", { class: "reading", part: "reading", "aria-live": "polite" });
  #layoutButton = html(
    "button",
    {
      type: "button",
      class: "detail",
      part: "button",
      title: "Show each tensor's axes in memory order",
    },
    "Layout",
  );
  #inspector = html(
    "div",
    { class: "inspector", part: "inspector" },
    this.#reading,
    this.#layoutButton,
    html("slot"),
  );
  #view = html("div", {}, this.#timeline.element, this.#stage, this.#inspector);
  #darkness = matchMedia(PREFERS_DARK);
  #resizes = new ResizeObserver(() => {
    if (this.#canvas.clientWidth !== this.#drawnWidth) this.#drawNextFrame();
  });

  constructor() {
    super();
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(STYLES);
    const root = this.attachShadow({ mode: "open" });
    root.adoptedStyleSheets = [sheet];
    root.append(this.#view);
    this.#canvas.addEventListener("click", (event) => this.#act(actionOfClick(event), event));
    this.#canvas.addEventListener("keydown", (event) => {
      const action = actionOfKey(event);
      this.#act(action, event);
      if (action && "select" in action) this.#followChoice(event);
    });
    this.#layoutButton.addEventListener("click", () => {
      this.#isDetailToggled = !this.#isDetailToggled;
      this.#drawSoon();
    });
    // What was assigned before this class was defined would hide its setters.
    for (const name of ["tensors", "run", "step", "selection"].filter((key) =>
      Object.hasOwn(this, key),
    )) {
      const value = Reflect.get(this, name);
      Reflect.deleteProperty(this, name);
      Reflect.set(this, name, value);
    }
  }

  get tensors() {
    return this.#tensors;
  }

  set tensors(tensors) {
    const follower = tensors === null ? null : new Follower(shownOf(TAG, tensors));
    this.#follower?.stop();
    [this.#tensors, this.#follower] = [tensors, follower];
    if (follower) this.#run = null;
    if (this.isConnected) follower?.start(this.#drawRested);
    this.#drawSoon();
  }

  get run() {
    return this.#run;
  }

  set run(run) {
    if (run === this.#run) return;
    if (run !== null && !isRun(run)) throw badArgument(TAG, "run", "what record() returns", run);
    if (run) this.tensors = null;
    [this.#run, this.#step, this.#keptRefusal] = [run, null, null];
    this.#drawSoon();
  }

  get step() {
    return Math.min(this.#step ?? Infinity, (this.#run?.steps.length ?? 0) - 1);
  }

  set step(step) {
    const wanted = Math.max(0, integer(TAG, "step", step));
    if (wanted === this.step) return;
    [this.#step, this.#keptRefusal] = [wanted, null];
    this.#drawSoon();
  }

  get selection() {
    return this.#selection;
  }

  set selection(selection) {
    this.#selection = selectionOf(TAG, selection);
    this.#drawSoon();
  }

  /** @param {string} name */
  reveal(name) {
    this.#draw();
    const card = this.#canvas.querySelector(`[data-tensor="${CSS.escape(labelOf(name))}"]`);
    if (!card) return;
    card.scrollIntoView({ block: "center" });
    // A page may make the timeline and the inspector stick to the edges of its window.
    const { top, bottom } = card.getBoundingClientRect();
    const covered = bottom + REVEAL_MARGIN - this.#inspector.getBoundingClientRect().top;
    const above = top - this.#timeline.element.getBoundingClientRect().bottom;
    if (covered > 0 && above > 0) scrollBy(0, Math.min(covered, above));
  }

  connectedCallback() {
    this.#follower?.start(this.#drawRested);
    this.#resizes.observe(this.#canvas);
    this.#darkness.addEventListener("change", this.#drawSoon);
    this.#drawSoon();
  }

  disconnectedCallback() {
    this.#follower?.stop();
    this.#resizes.disconnect();
    this.#darkness.removeEventListener("change", this.#drawSoon);
  }

  attributeChangedCallback() {
    this.#drawSoon();
  }

  /** @returns {Detail} */
  get #detail() {
    const given = DETAILS.find((detail) => detail === this.getAttribute("detail")) ?? "auto";
    if (!this.#isDetailToggled) return given;
    return given === "layout" ? "auto" : "layout";
  }

  /**
   * The attribute decides, or else the page's `color-scheme`.
   * @returns {Theme}
   */
  get #theme() {
    const allowed = this.getAttribute("theme") ?? getComputedStyle(this).colorScheme;
    const isDark =
      allowed.includes("dark") && (this.#darkness.matches || !allowed.includes("light"));
    return isDark ? "dark" : "light";
  }

  /** @type {(action: Action | undefined, event: Event) => void} */
  #act(action, event) {
    if (!action) return;
    event.preventDefault();
    if ("goTo" in action) {
      this.#goTo(action.goTo, this.#keptRefusal ?? this.#run?.steps[this.step].refusal ?? null);
    } else if ("select" in action) {
      this.selection = action.select;
      this.#announce();
    } else {
      this.#playingSince = performance.now();
      this.#drawSoon();
    }
  }

  /** @type {(step: number, keptRefusal: Refusal | null) => void} */
  #goTo(step, keptRefusal) {
    this.step = clamp(step, 0, (this.#run?.steps.length ?? 0) - 1);
    this.#keptRefusal = keptRefusal;
    this.#announce();
  }

  #announce() {
    this.dispatchEvent(new Event("change", { bubbles: true }));
  }

  #drawSoon = () => {
    if (this.#isQueued) return;
    this.#isQueued = true;
    queueMicrotask(() => {
      this.#isQueued = false;
      this.#draw();
    });
  };

  #drawNextFrame = () => {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      const start = performance.now();
      this.#draw();
      const took = performance.now() - start;
      // One slow drawing, as the first always is, must not freeze the picture.
      this.#restedAt = performance.now() + REST * Math.min(took, this.#lastDrawTook);
      this.#lastDrawTook = took;
    });
  };

  #drawRested = () => {
    if (this.#isResting) return;
    this.#isResting = true;
    setTimeout(() => {
      this.#isResting = false;
      this.#drawNextFrame();
    }, this.#restedAt - performance.now());
  };

  #draw() {
    if (!this.isConnected) return;
    const recorded = this.#run?.steps.at(this.step);
    const current = recorded ?? this.#follower?.step() ?? snapshot(TAG, []);
    const step = this.#keptRefusal ? { ...current, refusal: this.#keptRefusal } : current;
    const isNews = recorded !== this.#revealed;
    if (isNews) this.#playingSince = null;
    const played = performance.now() - (this.#playingSince ?? -Infinity);
    const [theme, detail, selection] = [this.#theme, this.#detail, this.#selection];

    this.#view.className = `view ${theme}`;
    this.#timeline.element.hidden = !this.#run;
    if (this.#run) this.#timeline.show(this.#run.steps, this.step);
    this.#layoutButton.ariaPressed = String(detail === "layout");
    fill(this.#reading, readingOf(step, focusOf(step, selection)));

    const zoom = Math.max(1, Number.parseFloat(getComputedStyle(this).fontSize) / BASE_FONT_SIZE);
    this.#drawnWidth = this.#canvas.clientWidth;
    const width = clamp(Math.floor(this.#drawnWidth / zoom), WIDTHS.least, WIDTHS.most);
    const progress = Math.min(1, played / PLAY_MILLISECONDS);
    showShapes(this.#canvas, [liveScene(step, { theme, width, detail, selection, progress })]);

    if (progress < 1) this.#drawNextFrame();
    if (isNews) this.#revealNews(step);
    this.#revealed = recorded;
  }

  /**
   * Keeps in view what the keys have chosen on a card or a strip.
   * @param {Event} event
   */
  #followChoice({ target }) {
    this.#draw();
    const chosen = target instanceof Element && target.querySelector(".chosen, .pin, .slot.lit");
    if (chosen) chosen.scrollIntoView({ block: "nearest" });
  }

  /**
   * Scrolls to what a new step wrote, explains or made.
   * @param {Step} step
   */
  #revealNews({ tag }) {
    const news = [tag === "write" ? ".written" : ".explanation", ".explanation", ".made"]
      .map((kind) => this.#canvas.querySelector(kind))
      .find(Boolean);
    if (!news) return;
    const room = this.#stage.getBoundingClientRect();
    const wholes = [news.closest(".panel"), news.closest(".card, .strip"), news];
    const boxes = wholes.flatMap((whole) => whole?.getBoundingClientRect() ?? []);
    const box =
      boxes.find(({ height }) => height + REVEAL_MARGIN <= room.height) ?? boxes[boxes.length - 1];
    if (box.top < room.top || box.bottom > room.bottom) {
      this.#stage.scrollTop += box.top - room.top - REVEAL_MARGIN;
    }
  }
}

if (globalThis.customElements && !customElements.get(TAG))
  customElements.define(TAG, StridewiseView);
