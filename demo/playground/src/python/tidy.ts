// Turns what people paste into plain Python, line for line: a console session, a notebook cell, an
// answer with code fences, an indented block, or text that a word processor has been through.
import { withFirstMargin, withoutLineNumbers, withoutProse } from "./posts.ts";
import { comment, hasPrompts, withoutMarkedOutput, withoutPrompts } from "./prompts.ts";
import { COMMENT_OR_STRING, startsInString } from "./syntax/scan.ts";

const FENCE = /^\s*(?:```|~~~)/;
const MAGIC = /^\s*(?:%%?|!)[a-z]|^[\w.]+\?\??$/;

const SESSION_HEADING = "# A console session: it goes on after an error.";

export function tidy(source: string): string {
  let lines = plainLines(source);
  if (hasPrompts(lines)) lines = withoutPrompts(lines);
  const inString = startsInString(lines);
  const code = lines.map((line, at) => {
    const untimed = line.replace(/^(\s*)%time /, "$1");
    return inString[at] ? line : MAGIC.test(untimed) ? `# ${line.trim()}` : untimed;
  });
  return dedent(code).join("\n");
}

/** As `tidy`, for text that is to stay in the editor. A heading stands in for the prompts. */
export function tidyForEditor(source: string): string {
  const isSession = hasPrompts(plainLines(source)) && source.trim().includes("\n");
  return (
    (isSession && !source.includes(SESSION_HEADING) ? `${SESSION_HEADING}\n` : "") + tidy(source)
  );
}

/** As `tidyForEditor`, for text from the clipboard, which may hold more than its code. */
export function tidyPaste(pasted: string): string {
  const lines = withoutLineNumbers(plainLines(pasted));
  const isPost = !hasPrompts(lines) && pasted.trim().includes("\n");
  return tidyForEditor((isPost ? withoutProse(withFirstMargin(lines)) : lines).join("\n"));
}

/** The code cells of a Jupyter notebook, which go on after an error as a session does. */
export function scriptOfNotebook(file: string): string {
  const { cells }: { cells?: { cell_type: string; source: string | string[] }[] } =
    JSON.parse(file);
  const code = cells?.filter((cell) => cell.cell_type === "code");
  if (!code?.length) throw new Error("it has no code cells");
  return [SESSION_HEADING, ...code.map(({ source }) => [source].flat().join(""))].join("\n\n");
}

/** Whether each statement is an input of its own, so that an error ends only that one. */
export function isConsoleSession(source: string): boolean {
  const lines = plainLines(source);
  return (
    hasPrompts(lines) ||
    lines.some((line) => line === SESSION_HEADING || line.startsWith("# Traceback (most"))
  );
}

function plainLines(source: string): string[] {
  const text = source
    // Colour codes, whose escape character is often lost or spelt out on the way.
    // biome-ignore lint/suspicious/noControlCharactersInRegex: that is how they begin
    .replace(/(?:\x1b|\u241b|\ufffd|\^\[)\[[\d;?]*[a-zA-Z]/g, "")
    .replace(/[\u200b\u2060\ufeff]/g, "")
    .replace(/[\u00a0\u2002-\u200a\u202f\u3000]/g, " ")
    .replace(/\r\n?|[\u2028\u2029]/g, "\n");
  const lines = text.split("\n");
  const isQuoted = lines.every((line) => /^(>( |$)|\s*$)/.test(line));
  const code = insideFences(isQuoted ? lines.map((line) => line.slice(2)) : lines);
  return withoutMarkedOutput(code.join("\n").replace(TYPOGRAPHY, plainPunctuation).split("\n"));
}

/** Strings in straight quotes, and comments, keep their typography. */
const TYPOGRAPHY = new RegExp(
  `${COMMENT_OR_STRING.source}|[“”].*?[“”]|[‘’].*?[‘’]|[…−–\\uff01-\\uff5e]`,
  "g",
);
const PLAIN: Record<string, string> = {
  "“": '"',
  "”": '"',
  "‘": "'",
  "’": "'",
  "…": "...",
  "−": "-",
  "–": "-",
};

function plainPunctuation(match: string): string {
  const mark = PLAIN[match[0]];
  // A full-width bracket or comma, from a Chinese or Japanese keyboard, normalizes to the plain one.
  if (match.length === 1) return mark ?? match.normalize("NFKC");
  return mark ? mark + match.slice(1, -1) + mark : match;
}

/** Where there are code fences, the text around them is prose. A lone fence is only dropped. */
function insideFences(lines: string[]): string[] {
  const inString = startsInString(lines);
  const isFence = lines.map((line, at) => !inString[at] && FENCE.test(line));
  const arePaired = isFence.filter(Boolean).length % 2 === 0;
  let isCode = !arePaired || !isFence.includes(true);
  return lines.map((line, at) => {
    if (isFence[at] && arePaired)
      isCode =
        !isCode &&
        !/(bash|sh|shell|text|output)$/.test(line.trim()) &&
        isFence.slice(0, at).filter(Boolean).length % 2 === 0;
    return isCode && !isFence[at] ? line : comment(line);
  });
}

function dedent(lines: string[]): string[] {
  const margin = lines.find((line) => /^\s*[^\s#]/.test(line))?.match(/^\s*/)?.[0] ?? "";
  return lines.map((line) => (line.startsWith(margin) ? line.slice(margin.length) : line));
}
