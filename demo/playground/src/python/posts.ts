// Mends what comes along when code is copied from a post or a page. The same text, typed, is a
// mistake that Python would report, so this is done only at a paste, where the result can be seen.
import { comment, isUnfinished, PRINTED, PROSE } from "./prompts.ts";
import { startsInString } from "./syntax/scan.ts";

const isBlank = (line: string) => /^\s*(#|$)/.test(line);
const marginOf = (line: string) => line.length - line.trimStart().length;

/** Numbers that count up at the start of every line came from the page's gutter. */
export function withoutLineNumbers(lines: string[]): string[] {
  const first = Number.parseInt(lines[0], 10);
  const numbered = lines.filter((line) => line.trim() !== "");
  const countUp = numbered.every(
    (line, at) => line.match(/^ *(\d+)[.:]?(\s|$)/)?.[1] === String(first + at),
  );
  if (!countUp || numbered.length < 3) return lines;
  const isAligned = lines[0].startsWith(" ");
  const width = lines[0].match(/^ *\d+[.:]?/)?.[0].length;
  return lines.map((line) => (isAligned ? line.slice(width) : line.replace(/^\d+[.:]?/, "")));
}

/** A selection that starts at the first word of an indented block leaves that line's margin behind. */
export function withFirstMargin([first, ...rest]: string[]): string[] {
  const inString = startsInString(rest);
  const margins = rest.filter((line, at) => !isBlank(line) && !inString[at]).map(marginOf);
  const least = Math.min(...margins);
  const isLevel = /:\s*(#.*)?$/.test(first) ? margins[0] > least : margins[0] === least;
  if (!isLevel || isBlank(first) || marginOf(first) > 0 || isUnfinished(first))
    return [first, ...rest];
  const sample = rest.find((line) => !isBlank(line)) ?? "";
  return [sample.slice(0, least) + first, ...rest];
}

/** The label of a code block in a chat, or a shell's line. */
const LABEL = /^(python3?|Copy( code)?)\s*$|^(pip3?|conda) /;
const TRACEBACK = /^Traceback \(most/;
/** With such an import, a line that looks like a printed tensor may be code. */
const IMPORTS_CONSTRUCTOR = /^from .* import .*(\*|\btensor\b|\barray\b)/m;

type Kind = "code" | "prose" | "output" | "traceback";

function kindOf(line: string, expectsOutput: boolean): Kind {
  if (TRACEBACK.test(line)) return "traceback";
  if (expectsOutput && PRINTED.test(line) && !/\)\.\w/.test(line)) return "output";
  return LABEL.test(line) || PROSE.test(line) ? "prose" : "code";
}

/** Sentences, tracebacks and what a `print` printed become comments. */
export function withoutProse(lines: string[]): string[] {
  const mayHoldOutput = !IMPORTS_CONSTRUCTOR.test(lines.join("\n"));
  /** The lines so far of the statement, or of the printed value, that is not yet whole. */
  let open = "";
  let kind: Kind = "code";
  let expectsOutput = false;
  return lines.map((line) => {
    if (open === "" && isBlank(line)) return line;
    if (kind === "traceback") kind = marginOf(line) > 0 ? kind : "prose";
    else if (open === "") kind = kindOf(line, expectsOutput);
    const whole = open + line;
    open = (kind === "code" || kind === "output") && isUnfinished(whole) ? `${whole}\n` : "";
    expectsOutput = mayHoldOutput && (kind !== "code" || /^\s*print\(/.test(whole));
    return kind === "code" ? line : comment(line);
  });
}
