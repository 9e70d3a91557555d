// In Python a line's margin has a meaning, so the rest of a wrapped line goes in further than its start.
import { countColumn } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";

const FURTHER_COLUMNS = 2;
/** Deeper than this would leave a phone no room for the text. */
const MAX_COLUMNS = 18;

export const hangingIndent = EditorView.decorations.compute(["doc"], ({ doc, tabSize }) => {
  const lines = Array.from({ length: doc.lines }, (_, at) => {
    const { text, from } = doc.line(at + 1);
    const margin = countColumn(text, tabSize, text.length - text.trimStart().length);
    const style = `--hang: ${Math.min(margin + FURTHER_COLUMNS, MAX_COLUMNS)}ch`;
    return Decoration.line({ attributes: { style } }).range(from);
  });
  return Decoration.set(lines);
});
