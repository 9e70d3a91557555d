// The box above the panels that explains a refusal, a copy or a rearrangement.
/** @import { Explanation, Milestone } from "../facts/explanations.js" */
/** @import { Block } from "./nodes.js" */
/** @import { View } from "./scene.js" */
import { clipped, say } from "../facts/words.js";
import { drawCacheLines } from "./cache-lines.js";
import { drawDiagram } from "./diagram.js";
import { button, columnsIn, group, inset, moved, NORMAL, rect, stacked, text } from "./nodes.js";
import { paragraph } from "./prose.js";

const PADDING = 11;
const GAP = 6;
const DIAGRAM_WIDTH = 330;
const LEAST_PROSE = 280;
const LEAST_MILESTONE = 200;

/**
 * The steps that led to an error, each a button that goes there.
 * @type {(milestones: Milestone[], width: number, view: View) => Block}
 */
function drawMilestones(milestones, width, { palette }) {
  const beside = width >= milestones.length * (LEAST_MILESTONE + GAP);
  const outer = beside ? (width + GAP) / milestones.length - GAP : width;
  const inner = outer - 16;
  const headings = milestones.map(
    ({ title, line }, at) => `${"ABC"[at]}. ${title}${line ? `, line ${line}` : ""}`,
  );
  const contents = milestones.map(({ text: source, detail }, at) =>
    stacked(
      [
        paragraph(say`${headings[at]}`, inner, palette, {
          "font-size": NORMAL,
          "font-weight": 700,
        }),
        {
          height: 16,
          shapes: text(0, 12, clipped(source.replace(/\s+/g, " "), columnsIn(inner, NORMAL)), {
            "font-size": NORMAL,
          }),
        },
        paragraph(say`${detail}`, inner, palette, { "font-size": NORMAL, fill: palette.muted }),
      ],
      1,
    ),
  );
  const height = Math.max(...contents.map((content) => content.height)) + 10;
  const blocks = milestones.map(({ step }, at) => {
    const frame = rect(
      { x: 0, y: 0, width: outer, height },
      { class: "frame", rx: 7, fill: palette.surface, stroke: palette.line },
    );
    const card = group({ class: "milestone" }, frame, moved(8, 5, contents[at].shapes));
    return { height, shapes: step === null ? card : button(card, null, { goTo: step }) };
  });
  if (!beside) return stacked(blocks, GAP);
  return { height, shapes: blocks.map(({ shapes }, at) => moved(at * (outer + GAP), 0, shapes)) };
}

/**
 * @param {Explanation} explanation
 * @param {number} width
 * @param {View} view
 * @returns {Block}
 */
export function drawExplanation(
  { refused, title, milestones, paragraphs, diagram, copy },
  width,
  view,
) {
  const { palette } = view;
  const inner = width - 2 * PADDING;
  const beside = diagram && inner >= DIAGRAM_WIDTH + LEAST_PROSE;
  const proseWidth = beside ? inner - DIAGRAM_WIDTH - 2 * PADDING : inner;
  const axes = diagram && drawDiagram(diagram, beside ? DIAGRAM_WIDTH : inner, palette);
  const content = stacked(
    [
      paragraph(title, proseWidth, palette, {
        class: "heading",
        "font-size": 14,
        "font-weight": 700,
      }),
      milestones && drawMilestones(milestones, inner, view),
      ...paragraphs.map((phrase) => paragraph(phrase, proseWidth, palette)),
      !beside && axes,
      copy && drawCacheLines(copy, inner, view),
    ],
    GAP - 2,
  );
  const height = Math.max(content.height, beside && axes ? axes.height + 4 : 0) + 2 * PADDING - 4;
  const tone = refused ? palette.bad : palette.warn;
  const box = inset({ x: 0, y: 0, width, height }, 0.5);
  return {
    height,
    shapes: group(
      { class: refused ? "explanation refused" : "explanation" },
      rect(box, { rx: 12, fill: palette.surface }),
      rect(box, { rx: 12, fill: tone, "fill-opacity": 0.04, stroke: tone, "stroke-opacity": 0.5 }),
      moved(PADDING, PADDING - 3, content.shapes),
      beside && axes && moved(width - PADDING - DIAGRAM_WIDTH, PADDING, axes.shapes),
    ),
  };
}
