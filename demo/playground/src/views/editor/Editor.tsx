import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { pythonLanguage } from "@codemirror/lang-python";
import {
  bracketMatching,
  indentOnInput,
  indentUnit,
  syntaxHighlighting,
} from "@codemirror/language";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { effect, untracked } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { tidy } from "../../python/tidy.ts";
import {
  colours,
  edit,
  goToLine,
  goToStep,
  run,
  source,
  step,
  stepIndex,
} from "../../state/workbench.ts";
import { annotate, annotations } from "./annotations.ts";

/** The pause in typing after which the script runs again. */
const PAUSE_MILLISECONDS = 120;

const stepBy = (change: number) => () => {
  goToStep(stepIndex.value + change);
  return true;
};

function createView(parent: HTMLElement, onType: (text: string) => void): EditorView {
  return new EditorView({
    parent,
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
        ...defaultKeymap,
        ...historyKeymap,
      ]),
      annotations,
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Python script", tabindex: "0" }),
      EditorView.clipboardInputFilter.of((text, { doc, selection: { main } }) =>
        // A piece that goes inside an indented block keeps its own indentation.
        main.to - main.from === doc.length || !/^\s/.test(text) ? tidy(text) : text,
      ),
      EditorView.updateListener.of(
        ({ docChanged, state }) => docChanged && onType(state.doc.toString()),
      ),
    ],
  });
}

/** Replaces only what differs, which keeps the cursor and the scroll position. */
function showText(view: EditorView, text: string): void {
  const old = view.state.doc.toString();
  if (old === text) return;
  const shortest = Math.min(old.length, text.length);
  let [from, tail] = [0, 0];
  while (from < shortest && old[from] === text[from]) from++;
  while (tail < shortest - from && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
  view.dispatch({
    changes: { from, to: old.length - tail, insert: text.slice(from, text.length - tail) },
  });
}

/** Scrolls the editor alone: on a phone the page must stay where it is. */
function revealLine(view: EditorView, number: number): void {
  view.requestMeasure({
    read: () => view.lineBlockAt(view.state.doc.line(Math.min(number, view.state.doc.lines)).from),
    write: ({ top, bottom }) => {
      const { scrollTop, clientHeight } = view.scrollDOM;
      view.scrollDOM.scrollTop = Math.min(top, Math.max(scrollTop, bottom + 24 - clientHeight));
    },
  });
}

export function Editor({ hidden }: { hidden: boolean }) {
  const parent = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (!parent.current) return;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const view = createView(parent.current, (text) => {
      clearTimeout(timer);
      if (text !== source.peek()) timer = setTimeout(() => edit(text), PAUSE_MILLISECONDS);
    });
    let shownSource: string | undefined;
    const stop = effect(() => {
      const shown = { steps: run.value.steps, current: stepIndex.value, colours: colours.value };
      const [text, line] = [source.value, step.value?.line];
      untracked(() => {
        if (text !== shownSource) showText(view, text);
        shownSource = text;
        view.dispatch({ effects: annotate.of(shown) });
        if (line && !view.hasFocus) revealLine(view, line);
      });
    });
    return () => {
      stop();
      clearTimeout(timer);
      view.destroy();
    };
  }, []);
  return <div class="editor" ref={parent} hidden={hidden} />;
}
