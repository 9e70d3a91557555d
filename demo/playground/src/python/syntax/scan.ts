// Finds a script's outermost statements, and the mistakes in quotes, brackets and indentation that
// Lezer's forgiving parser passes over or reports far from their cause.
import { Halt } from "../errors.ts";
import { limits, overLimit } from "../limits.ts";

/** One outermost statement, with all the lines of its blocks. */
export interface Chunk {
  from: number;
  to: number;
  error: Halt | null;
}

/** A comment or a string literal. One that is not closed runs to the end of its line or script. */
export const COMMENT_OR_STRING =
  /#.*|("""|''')(?:\\[\s\S]|(?!\1)[\s\S])*(\1)?|(["'])(?:\\[\s\S]|(?!\3).)*(\3)?/;

/** For each line, whether it begins inside a string in triple quotes. */
export function startsInString(lines: string[]): boolean[] {
  const marked = lines
    .join("\n")
    .replace(new RegExp(COMMENT_OR_STRING, "g"), (token) => token.replaceAll("\n", "\n\0"));
  return marked.split("\n").map((line) => line.startsWith("\0"));
}

const TOKEN = new RegExp(`${COMMENT_OR_STRING.source}|\\\\\\n|\\n|\\w+|\\S`, "g");
const CLOSING: Record<string, string> = { "(": ")", "[": "]", "{": "}" };
const CONTINUES_STATEMENT = /^(elif|else|except|finally)$/;
const OPENS_BLOCK = /^(if|elif|else|for|while|def|class|with|try|except|finally)$/;

/** A line as Python counts them: brackets and backslashes join the script's lines. */
interface LogicalLine {
  from: number;
  to: number;
  /** The first token and the last. */
  head: string;
  tail: string;
  hasColon: boolean;
  error: Halt | null;
}

export type LineFinder = (at: number) => number;

export function lineFinder(source: string): LineFinder {
  const lines = new Uint32Array(source.length + 2);
  for (let at = 0, line = 1; at < lines.length; at++) {
    lines[at] = line;
    if (source[at] === "\n") line++;
  }
  return (at) => lines[at];
}

export const syntaxError = (message: string, line: number, type = "SyntaxError") =>
  Object.assign(new Halt(type, message), { line });

function* logicalLines(source: string, lineAt: LineFinder): Generator<LogicalLine> {
  let line: LogicalLine | null = null;
  let open: RegExpExecArray[] = [];
  for (const match of source.matchAll(TOKEN)) {
    const [token, long, longEnd, short, shortEnd] = match;
    if (token === "\n" && line && (open.length === 0 || line.error)) {
      yield line;
      [line, open] = [null, []];
    }
    if (/^(#|\\?\n)/.test(token)) continue;
    line ??= { from: match.index, to: 0, head: token, tail: "", hasColon: false, error: null };
    line.to = match.index + token.length;
    line.tail = token;
    line.hasColon ||= token === ":" && open.length === 0;

    const here = lineAt(match.index);
    if ((long && !longEnd) || (short && !shortEnd)) {
      line.error ??= syntaxError("this string has no closing quote", here);
    } else if (Object.hasOwn(CLOSING, token) && open.push(match) > limits.nesting) {
      const error = overLimit(limits.nesting, "levels of nesting", "Split the line.");
      line.error ??= Object.assign(error, { line: here });
    } else if (/^[)\]}]$/.test(token)) {
      const [opening] = open.pop() ?? [];
      const complaint = opening ? `does not match the '${opening}' before it` : "closes nothing";
      if (CLOSING[opening ?? ""] !== token)
        line.error ??= syntaxError(`this '${token}' ${complaint}`, here);
    }
  }
  const unclosed = open.at(-1);
  if (line && unclosed)
    line.error ??= syntaxError(`this '${unclosed[0]}' is never closed`, lineAt(unclosed.index));
  if (line) yield line;
}

/** A tab goes on to the next multiple of 8, as in Python. */
const widthOf = (margin: string) =>
  [...margin].reduce((width, blank) => (blank === "\t" ? width + 8 - (width % 8) : width + 1), 0);

export function chunksOf(source: string, lineAt: LineFinder): Chunk[] {
  const chunks: Chunk[] = [];
  let indents = [0];
  let previous: LogicalLine | undefined;
  const misindented = (message: string, at: number) => {
    const mixed = /^ +\S/m.test(source) && /^ *\t/m.test(source);
    return syntaxError(
      message + (mixed ? "; the script mixes tabs and spaces" : ""),
      lineAt(at),
      "IndentationError",
    );
  };
  const lacksBody = (header: LogicalLine, at: number) =>
    misindented(`expected an indented block after line ${lineAt(header.from)}`, at);

  for (const line of logicalLines(source, lineAt)) {
    const from = source.lastIndexOf("\n", line.from - 1) + 1;
    const indent = widthOf(source.slice(from, line.from));
    const current = indents[indents.length - 1];
    const opened = previous?.tail === ":";
    let { error } = line;
    if (previous && opened && indent <= current) error = lacksBody(previous, line.from);
    else if (opened) indents.push(indent);
    else if (indent > current) error = misindented("unexpected indent", line.from);
    else if (indents.includes(indent)) indents = indents.filter((outer) => outer <= indent);
    else error = misindented("this line's indentation matches no block around it", line.from);
    if (OPENS_BLOCK.test(line.head) && !line.hasColon) {
      error ??= syntaxError("this line is unfinished; it must end in ':'", lineAt(line.to));
    }

    const last = chunks.at(-1);
    const continues =
      opened || indents.length > 1 || previous?.head === "@" || CONTINUES_STATEMENT.test(line.head);
    if (last && continues) Object.assign(last, { to: line.to, error: last.error ?? error });
    else chunks.push({ from, to: line.to, error });
    previous = line;
  }
  if (previous?.tail === ":")
    chunks[chunks.length - 1].error ??= lacksBody(previous, previous.from);
  return chunks;
}
