// Tells the code in a pasted console session from what the console printed, which becomes comments.
import { COMMENT_OR_STRING, startsInString } from "./syntax/scan.ts";

const PROMPT = /^\s*(?:>>>|>>(?= |$)|In ?\[[\d *]*\]:|\(Pdb\)|i?pdb>) ?/;
const CONTINUATION = /^\s*\.\.\.(?:\.*: ?| |$)/;

const KEYWORD =
  "(?:and|as|assert|async|await|case|class|def|del|elif|else|except|finally|for|from|global|if|import|in|is|lambda|match|nonlocal|not|or|print|raise|return|try|type|while|with|yield)\\b";
const WORD = `(?!${KEYWORD})[A-Za-z][\\w']*`;
/** A console's banner, a shell's line, a heading, or a sentence: Python never has two names in a row. */
export const PROSE = new RegExp(
  `^(?:\\$ |\\[(?:GCC|Clang)|${WORD}:+\\s*$|(?=${WORD})(?:[\\w']+,? )*?${WORD} (?!${KEYWORD})["'\\w])`,
);

/** How a printed value or an error begins. */
export const PRINTED =
  /^(?:(?:tensor|array|torch\.Size)\(|\w+Error\b|(?:True|False|None|torch\.\w+\d)\s*$|[-\d[(][-\d\s.,()[\]e]*$)/;

export const comment = (line: string) => (/^\s*(#|$)/.test(line) ? line.trim() : `# ${line}`);

function promptedLines(lines: string[]): number[] {
  const inString = startsInString(lines);
  return lines.flatMap((line, at) => (!inString[at] && PROMPT.test(line) ? [at] : []));
}

export const hasPrompts = (lines: string[]) => promptedLines(lines).length > 0;

/** Whether an input needs more lines: a bracket or a long string is open, or it ends in a backslash. */
export function isUnfinished(input: string): boolean {
  const bare = input.replace(new RegExp(COMMENT_OR_STRING, "g"), (_, long, end) =>
    long && !end ? "(" : "",
  );
  return bare.endsWith("\\") || bare.split(/[([{]/).length > bare.split(/[)\]}]/).length;
}

/**
 * On forums a script's output often follows its `print`, marked with `>`. Some use `>>` or `>>>`,
 * which are taken so if all that they mark looks printed.
 */
export function withoutMarkedOutput(lines: string[]): string[] {
  const prompted = promptedLines(lines);
  const areOutput =
    prompted[0] > 0 && prompted.every((at) => PRINTED.test(lines[at].replace(PROMPT, "")));
  if (prompted.length > 0 && !areOutput) return lines;
  const marked = (line: string) => /^\s*>+ /.test(line);
  if (!lines.some(marked)) return lines;
  /** The lines so far of the statement, or of the printed value, that is not yet whole. */
  let open = "";
  return lines.map((line) => {
    const whole = open + line;
    const isOutput = marked(whole);
    open = isUnfinished(whole) && (!isOutput || /[,([]\s*$/.test(whole)) ? `${whole}\n` : "";
    return isOutput ? comment(line) : line;
  });
}

/** The code in a line that goes on with `input`, or null if the line is output. */
function furtherLine(input: string, line: string, margin: string | null): string | null {
  if (/^\s*Out ?\[\d*\]/.test(line)) return null;
  if (CONTINUATION.test(line)) return line.replace(CONTINUATION, "");
  if (margin !== null && line.startsWith(margin)) return line.slice(margin.length);
  // IDLE shows the further lines of a block with no prompt.
  const inBlock =
    /:\s*(#.*)?$/m.test(input) &&
    !/\n\s*$/.test(input) &&
    /^(\s+\S|(elif|else|except|finally)\b)/.test(line);
  return inBlock || isUnfinished(input) ? line : null;
}

export function withoutPrompts(lines: string[]): string[] {
  const inString = startsInString(lines);
  const [first] = promptedLines(lines);
  /** The input so far, or null once its output has begun. */
  let input: string | null = null;
  /** In a notebook's cell: the blanks that go before each further line of it. */
  let margin: string | null = null;
  return lines.map((line, at) => {
    if (at < first) {
      const isProse =
        !inString[at] && PROSE.test(line) && !isUnfinished(lines.slice(0, at).join("\n"));
      return isProse ? comment(line) : line;
    }
    const [prompt] = line.match(PROMPT) ?? [];
    if (prompt !== undefined) {
      input = line.slice(prompt.length);
      margin = !prompt.includes("In") ? null : input.trim() ? " ".repeat(prompt.length) : "";
      return input;
    }
    const code = input === null ? null : furtherLine(input, line, margin);
    input = code === null ? null : `${input}\n${code}`;
    return code ?? comment(line);
  });
}
