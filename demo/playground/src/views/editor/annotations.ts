// What the editor shows beside the script: tags, errors, notes, and each tensor's colour.
import { ensureSyntaxTree } from "@codemirror/language";
import { type EditorState, type Range, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, WidgetType } from "@codemirror/view";
import { byteSize } from "stridewise/draw";
import type { Step } from "../../run/model.ts";
import { goToLine } from "../../state/workbench.ts";

interface Shown {
  steps: Step[];
  current: number;
  colours: Map<string, string>;
}

class Label extends WidgetType {
  constructor(
    readonly className: string,
    readonly heading: string,
    readonly body: string,
    readonly line: number,
  ) {
    super();
  }

  override eq = (other: Label) => JSON.stringify(other) === JSON.stringify(this);

  toDOM(): HTMLElement {
    const element = Object.assign(document.createElement("span"), { className: this.className });
    element.append(
      Object.assign(document.createElement("b"), { textContent: this.heading }),
      this.heading ? ` ${this.body}` : this.body,
    );
    element.addEventListener("click", () => goToLine(this.line));
    return element;
  }
}

/** A line in a loop shows its first values and its last. */
const MOST_VALUES = 6;

/** The widgets of one line, from each time that it ran. */
function lineWidgets(
  state: EditorState,
  visits: Step[],
  now: Step | undefined,
): Range<Decoration>[] {
  const { line, lastLine } = visits[0];
  const { from } = state.doc.line(line);
  const { to } = state.doc.line(Math.min(lastLine, state.doc.lines));
  const below = (className: string, heading: string, body: string) =>
    Decoration.widget({
      widget: new Label(`remark ${className}`, heading, body, line),
      block: true,
      side: 1,
    }).range(to);
  const widgets = [...new Set(visits.flatMap(({ notes }) => notes))].map((note) =>
    below("note", "Note", note),
  );
  const explanation = visits.findLast((visit) => visit.explanation)?.explanation;
  if (explanation) widgets.unshift(below("shape", "Shape", explanation));
  const values = visits.flatMap(({ value }) => value ?? []);
  if (values.length > MOST_VALUES) values.splice(MOST_VALUES - 1, values.length - MOST_VALUES, "…");
  if (values.length > 0) widgets.unshift(below("value", "", values.join("\n")));
  const failure = visits.findLast((visit) => visit.failure)?.failure;
  if (failure)
    widgets.unshift(
      below(
        `failure ${/\n *\^/.test(failure.message) ? "aligned" : ""}`,
        failure.type + (failure.caught ? " (caught)" : ""),
        failure.message,
      ),
    );

  const { tag, allocated } =
    (now && visits.includes(now) && now.tag ? now : visits.findLast((visit) => visit.tag)) ??
    visits[0];
  if (!tag || tag === "error") return widgets;
  const label = new Label(
    `tag tag-${tag}`,
    tag,
    allocated > 0 ? `+${byteSize(allocated)}` : "0 B",
    line,
  );
  return [Decoration.widget({ widget: label, side: -1 }).range(from), ...widgets];
}

function decorate(state: EditorState, { steps, current, colours }: Shown): DecorationSet {
  const now: Step | undefined = steps[current];
  const byLine = new Map<number, Step[]>();
  for (const step of steps.filter(({ line }) => line <= state.doc.lines)) {
    if (!byLine.get(step.line)?.push(step)) byLine.set(step.line, [step]);
  }
  const ranges = [...byLine.values()].flatMap((visits) => lineWidgets(state, visits, now));

  const markLine = (line: number | undefined, className: string) => {
    if (line && line <= state.doc.lines)
      ranges.push(Decoration.line({ class: className }).range(state.doc.line(line).from));
  };
  for (let line = now?.line ?? 1; now && line <= now.lastLine; line++)
    markLine(line, "current-line");
  if (now?.refusal?.kind === "version") {
    const { saved, overwritten, needed } = now.refusal;
    for (const [order, { line }] of [saved, overwritten, needed].entries())
      markLine(line, `conflict-line conflict-${order + 1}`);
  }

  ensureSyntaxTree(state, state.doc.length)?.iterate({
    enter: ({ name, from, to, node }) => {
      const isKeyword = node.parent?.name === "ArgList" && node.nextSibling?.name === "AssignOp";
      const colour = name === "VariableName" && !isKeyword && colours.get(state.sliceDoc(from, to));
      if (colour) ranges.push(Decoration.mark({ class: `tensor-name ${colour}` }).range(from, to));
    },
  });
  return Decoration.set(ranges, true);
}

export const annotate = StateEffect.define<Shown>();

export const annotations = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(decorations, { effects, changes, state }) {
    const shown = effects.find((effect) => effect.is(annotate));
    return shown ? decorate(state, shown.value) : decorations.map(changes);
  },
  provide: (field) => EditorView.decorations.from(field),
});
