import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { pythonLanguage } from "@codemirror/lang-python";
import {
  bracketMatching,
  indentOnInput,
  indentUnit,
  syntaxHighlighting,
} from "@codemirror/language";
import { EditorState, StateField } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { effect, untracked } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { tidyForEditor, tidyPaste } from "../../python/tidy.ts";
import { commonEnds } from "../../state/drafts.ts";
import { outcome } from "../../state/outcome.ts";
import { edit, opened, source } from "../../state/script.ts";
import { colours, goToLine, goToStep, run, step, stepIndex } from "../../state/workbench.ts";
import { annotate, annotations } from "./annotations.ts";
import { hangingIndent } from "./hanging-indent.ts";

const stepBy = (change: number) => () => {
  goToStep(stepIndex.value + change);
  return true;
};

/** A piece that goes inside a line or an indented block keeps its own indentation. */
function tidied(pasted: string, { doc, selection: { main } }: EditorState): string {
  if (main.to - main.from === doc.length) return tidyPaste(pasted);
  if (!/^(\S|\s*(>>|In ?\[))/.test(pasted)) return pasted;
  return doc.lineAt(main.from).from === main.from ? tidyPaste(pasted) : tidyForEditor(pasted);
}

const HOUR_IN_MILLISECONDS = 3_600_000;

/** Tab indents only after a click or another key, so the keyboard can pass through the editor. */
const tabPassesThrough = EditorView.domEventObservers({
  focus: (_, view) => view.setTabFocusMode(HOUR_IN_MILLISECONDS),
  click: (_, view) => view.setTabFocusMode(false),
});

/** A state with nothing to undo. */
function stateOf(doc: string): EditorState {
  return EditorState.create({
    doc,
    extensions: [
      lineNumbers({
        domEventHandlers: {
          click: (view, { from }) => {
            goToLine(view.state.doc.lineAt(from).number);
            return true;
          },
        },
      }),
      history(),
      pythonLanguage,
      indentUnit.of("    "),
      indentOnInput(),
      bracketMatching(),
      syntaxHighlighting(classHighlighter),
      placeholder("Paste PyTorch or NumPy code here"),
      keymap.of([
        { key: "Shift-F8", run: stepBy(-1) },
        { key: "F8", run: stepBy(1) },
        indentWithTab,
        ...defaultKeymap,
        ...historyKeymap,
      ]),
      tabPassesThrough,
      hangingIndent,
      annotations,
      justPasted,
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Python script", tabindex: "0" }),
      EditorView.clipboardInputFilter.of(tidied),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (docChanged && state.doc.toString() !== source.peek()) edit(state.doc.toString());
      }),
    ],
  });
}

/** Replaces only what differs, which keeps the cursor and the scroll position. */
function showText(view: EditorView, text: string): void {
  const old = view.state.doc.toString();
  if (old === text) return;
  const [from, tail] = commonEnds(old, text);
  view.dispatch({
    changes: { from, to: old.length - tail, insert: text.slice(from, text.length - tail) },
  });
}

/** Scrolls the editor alone: on a phone the page must stay where it is. */
function revealLines(
  view: EditorView,
  { line, lastLine }: { line: number; lastLine: number },
): void {
  const blockOf = (number: number) =>
    view.lineBlockAt(view.state.doc.line(Math.min(number, view.state.doc.lines)).from);
  const scroll = () => {
    const { scrollTop, clientHeight } = view.scrollDOM;
    view.scrollDOM.scrollTop = Math.min(
      blockOf(line).top,
      Math.max(scrollTop, blockOf(lastLine).bottom + 24 - clientHeight),
    );
  };
  // The heights of lines that are out of sight are estimates, until a first scroll has them drawn.
  requestAnimationFrame(() => {
    scroll();
    requestAnimationFrame(() => requestAnimationFrame(scroll));
  });
}

/** Whether the last change was a paste, after which the cursor says nothing about where to look. */
const justPasted = StateField.define<boolean>({
  create: () => false,
  update: (pasted, change) =>
    change.docChanged || change.selection ? change.isUserEvent("input.paste") : pasted,
});

export function Editor({ hidden }: { hidden: boolean }) {
  const parent = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (!parent.current) return;
    const view = new EditorView({ parent: parent.current });
    let shownOpening: unknown;
    const stopText = effect(() => {
      if (opened.value === shownOpening) showText(view, source.value);
      else view.setState(stateOf(source.value));
      shownOpening = opened.value;
    });
    // Until a changed script has run, the marks of the last run move along with the text.
    const stopMarks = effect(() => {
      const shown = { steps: run.value.steps, current: stepIndex.value, colours: colours.value };
      const [ran, now] = [outcome.value.source, step.value];
      untracked(() => {
        if (ran !== source.value) return;
        view.dispatch({ effects: annotate.of(shown) });
        if (now && (!view.hasFocus || (now.failure && view.state.field(justPasted))))
          revealLines(view, now);
      });
    });
    return () => {
      stopText();
      stopMarks();
      view.destroy();
    };
  }, []);
  return <div class="editor" ref={parent} hidden={hidden} />;
}
