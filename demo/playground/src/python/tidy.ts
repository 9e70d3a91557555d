const PROMPT = /^\s*(?:>>>|In \[\d*\]:)(?: |$)/;
const CONTINUATION = /^\s*\.\.\.:?(?: |$)/;
const NOT_PYTHON = /^\s*(?:```|[%!][a-z%])/;

/**
 * Turns what people paste into plain Python, line for line: a console transcript, a notebook cell,
 * a fenced or indented block, or text that a word processor has been through.
 */
export function tidy(source: string): string {
  let lines = source
    .replace(/[\u200b\u2060\ufeff]/g, "")
    .replace(/[\u00a0\u2002-\u200a\u202f\u3000]/g, " ")
    .split(/\r\n?|[\n\u2028\u2029]/)
    .map(plainPunctuation);
  if (lines.some((line) => PROMPT.test(line))) lines = lines.map(withoutPrompt);
  return dedent(lines.map((line) => (NOT_PYTHON.test(line) ? `# ${line.trim()}` : line))).join(
    "\n",
  );
}

const PLAIN: Record<string, string> = { "“": '"', "”": '"', "‘": "'", "’": "'", "…": "..." };

/** Strings in straight quotes, and comments, keep their typography. */
function plainPunctuation(line: string): string {
  return line.replace(/"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|#.*|([“”‘’…−–])/g, (match, mark) =>
    mark ? (PLAIN[mark] ?? "-") : match,
  );
}

function withoutPrompt(line: string): string {
  if (PROMPT.test(line)) return line.replace(PROMPT, "");
  if (CONTINUATION.test(line)) return line.replace(CONTINUATION, "");
  return /^\s*(#|$)/.test(line) ? line.trim() : `# ${line}`;
}

function dedent(lines: string[]): string[] {
  const margin = lines.find((line) => /^\s*[^\s#]/.test(line))?.match(/^\s*/)?.[0] ?? "";
  return lines.map((line) => (line.startsWith(margin) ? line.slice(margin.length) : line));
}
