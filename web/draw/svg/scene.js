// The whole picture of one step.
/** @import { DType } from "../../index.js" */
/** @import { Detail, Selection, Step, StorageState, Theme } from "../index.js" */
/** @import { Focus } from "../facts/spans.js" */
/** @import { Scale } from "../facts/values.js" */
/** @import { Block, Shape } from "./nodes.js" */
/** @import { Palette } from "./palette.js" */
import { addressOf, captionOf, reachedBy } from "../facts/captions.js";
import { explanationsOf } from "../facts/explanations.js";
import { focusOf, Written } from "../facts/spans.js";
import { scaleOf } from "../facts/values.js";
import { clipped, code, plural, say } from "../facts/words.js";
import { drawExplanation } from "./explanation.js";
import { group, MONO, moved, rect, SMALL, shape, stacked } from "./nodes.js";
import { PALETTES } from "./palette.js";
import { drawPanels } from "./panels.js";
import { paragraph } from "./prose.js";

const GAP = 8;
const MARGIN = 10;
const LONGEST_STATEMENT = 200;

/**
 * @typedef {object} Settings
 * @property {Theme} theme
 * @property {number} width
 * @property {Detail} detail
 * @property {Selection | null} selection
 * @property {number} [progress] of a copy that is being played, from 0 to 1
 *
 * What all parts of a picture share.
 * @typedef {object} View
 * @property {Step} step
 * @property {Palette} palette
 * @property {Detail} detail
 * @property {Focus | null} focus
 * @property {boolean} live whether the picture answers to clicks
 * @property {number} progress
 * @property {(storage: number) => Written} writtenTo
 * @property {(storage: StorageState, dtype: DType) => Scale} scaleOf
 */

/**
 * @template Value
 * @param {Map<unknown, Value>} cache
 * @param {unknown} key
 * @param {() => Value} make
 */
function once(cache, key, make) {
  const value = cache.get(key) ?? make();
  cache.set(key, value);
  return value;
}

/** @type {(step: Step, settings: Settings, live: boolean) => View} */
function viewOf(step, { theme, detail, selection, progress = 1 }, live) {
  /** @type {Map<number, Written>} */
  const written = new Map();
  /** @type {Map<string, Scale>} */
  const scales = new Map();
  return {
    step,
    palette: PALETTES[theme],
    detail,
    focus: focusOf(step, selection),
    live,
    progress,
    writtenTo: (number) =>
      once(
        written,
        number,
        () => new Written(step.writes.filter(({ storage }) => storage === number)),
      ),
    scaleOf: (storage, dtype) =>
      once(scales, `${storage.number} ${dtype}`, () => scaleOf(storage, dtype)),
  };
}

/** @type {(width: number, view: View) => Block} */
function bodyOf(width, view) {
  const { step, palette } = view;
  const explanations = explanationsOf(step, view.live && step.line > 0).map((story) =>
    drawExplanation(story, width, view),
  );
  const note =
    step.omitted > 0
      ? `And ${plural(step.omitted, "more tensor")}.`
      : step.tensors.length === 0 && "No tensors.";
  const { height, shapes } = stacked(explanations, GAP);
  const panels = drawPanels(width, view);
  // The panels keep their place in the tree, and so their focus, when an explanation comes or goes.
  const body = {
    height: panels.height + (height && height + GAP),
    shapes: [group({}, shapes), moved(0, height && height + GAP, panels.shapes)],
  };
  return stacked(
    [
      body,
      note !== false &&
        paragraph(say`${note}`, width, palette, { class: "empty", fill: palette.muted }),
    ],
    GAP,
  );
}

/** @type {(width: number, height: number, palette: Palette) => import("./nodes.js").Attributes} */
const rootAttributes = (width, height, { ink }) => ({
  class: "picture",
  viewBox: `0 0 ${width} ${Math.ceil(height)}`,
  fill: ink,
  "font-family": MONO,
  "font-size": SMALL,
});

/**
 * The picture for a page, which puts the caption and the chosen address around it.
 * @type {(step: Step, settings: Settings) => Shape}
 */
export function liveScene(step, settings) {
  const view = viewOf(step, settings, true);
  const { height, shapes } = bodyOf(settings.width, view);
  const attributes = rootAttributes(settings.width, height, view.palette);
  return shape(
    "svg",
    { ...attributes, role: "group", "aria-label": "Tensors and their storages" },
    shapes,
  );
}

/**
 * The picture as a document of its own.
 * @type {(step: Step, settings: Settings, title: string) => Shape}
 */
export function standaloneScene(step, settings, title) {
  const view = viewOf(step, settings, false);
  const { palette, focus } = view;
  const { width } = settings;
  const inner = width - 2 * MARGIN;
  const statement = code(clipped(step.text.replace(/\s+/g, " "), LONGEST_STATEMENT));
  const above = step.text ? [say`${statement}`, captionOf(step)] : [];
  const below = focus ? [addressOf(step, focus), reachedBy(step, focus)] : [];
  const [caption, address] = [above, below].map(
    (phrases) =>
      phrases.length > 0 &&
      stacked(
        phrases.map((phrase) => paragraph(phrase, inner, palette)),
        0,
      ),
  );
  const content = stacked([caption, bodyOf(inner, view), address], GAP);
  const height = Math.ceil(content.height + 2 * MARGIN);
  return shape(
    "svg",
    {
      xmlns: "http://www.w3.org/2000/svg",
      width,
      height,
      ...rootAttributes(width, height, palette),
      role: "img",
    },
    shape("title", {}, title),
    rect({ x: 0, y: 0, width, height }, { fill: palette.paper }),
    moved(MARGIN, MARGIN, content.shapes),
  );
}
