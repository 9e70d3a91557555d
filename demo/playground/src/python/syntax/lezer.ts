// Lezer's Python tree as plain nodes, with the gaps in its grammar bridged.
import type { SyntaxNode } from "@lezer/common";
import { parser } from "@lezer/python";
import { limits, overLimit } from "../limits.ts";
import { COMMENT_OR_STRING, type LineFinder, syntaxError } from "./scan.ts";

export interface Node {
  type: string;
  /** As the script has it. */
  text: string;
  from: number;
  line: number;
  lastLine: number;
  children: Node[];
}

const blank = (match: string) => "_".repeat(match.length);
const spaces = (match: string) => " ".repeat(match.length);

/** Valid Python that Lezer rejects. It is shown a stand-in of the same length, which is read as written. */
const STAND_INS: [RegExp, (match: string) => string][] = [
  // `1.`, also in `1..real`
  [/(?<![\w.])\d[\d_]*\.(?!\d|[a-df-ik-zA-Z_])/g, (match) => `${match.slice(0, -1)}0`],
  // `yield` with no value
  [/\byield(?=[ \t]*(?:[)\n;#]|$))/g, blank],
  // `with f() as (a, b):` and `as self.a:`
  [/(?<=\bas )(?:\([\w ,]*\)|\w+(?:\.\w+)+)(?= *[:,])/g, blank],
  // `[a for a, *rest in rows]`
  [/\*(?=\w[\w ,]* in\b)(?<=\bfor [\w ,]*\*)/g, blank],
  // `x[0, *index]`
  [/\*(?<=[\w\])]\[(?:(?:[^[\]()\n]|\([^()\n]*\)|\[[^[\]\n]*\])*, *)?\*)/g, () => "+"],
  // `for x in *a, *b:`
  [/\*(?=\w+ *[,:])(?<=^ *for [\w ,]* in [\w ,*]*\*)/gm, blank],
  // `print = f`, which it takes for Python 2's statement
  [/\bprint(?= *[=.])/g, blank],
  // `lambda a, /, b:`
  [/, *\/(?= *[,:])(?<=\blambda [^:\n]*)/g, spaces],
  // `f"{title:=^20}"`
  [/=(?=[^{}\n]*\})(?<=\{[^{}\n]*\S:=)/g, blank],
  // `case str():`, which lower-patterns.ts knows by its text
  [/\(\)(?<=^ *case (?:(?!\bif\b)[^:\n])*\w\(\))/gm, blank],
];

const BRACKET = new RegExp(`${COMMENT_OR_STRING.source}|[()]`, "g");

/** Lezer loses the end of the block after `with (a, b):`, so it is shown the header as one bare line. */
function withBareManagers(source: string): string {
  let text = source;
  for (const { 0: head, index } of source.matchAll(/^[ \t]*with *(?=\()/gm)) {
    const from = index + head.length;
    let depth = 0;
    for (const { 0: token, index: length } of source.slice(from).matchAll(BRACKET)) {
      depth += token === "(" ? 1 : token === ")" ? -1 : 0;
      if (depth > 0) continue;
      const to = from + length + 1;
      const managers = source
        .slice(from + 1, to - 1)
        .replace(BRACKET, (each) => (each.startsWith("#") ? spaces(each) : each))
        .replace(/,\s*$|\n/g, spaces);
      // In `with (a / b).open():` the brackets belong to the manager, and a unary plus says so.
      text = /^ *:/.test(source.slice(to))
        ? `${text.slice(0, from)} ${managers} ${text.slice(to)}`
        : text.slice(0, from).replace(/ $/, "+") + text.slice(from);
      break;
    }
  }
  return text;
}

/** The statements in `source` from `from` to `to`. */
export function readNodes(source: string, from: number, to: number, lineAt: LineFinder): Node[] {
  const written = source.slice(from, to);
  const shown = STAND_INS.reduce(
    (text, [pattern, standIn]) => text.replace(pattern, standIn),
    withBareManagers(written),
  );

  function plain(node: SyntaxNode, depth: number): Node {
    const line = lineAt(from + node.from);
    if (depth > 2 * limits.nesting) {
      throw Object.assign(overLimit(limits.nesting, "levels of nesting", "Split the line."), {
        line,
      });
    }
    if (node.type.isError) {
      const found = written.slice(node.from).match(/^[^\S\n]*([^\s#]\S{0,11})/)?.[1];
      if (found) throw syntaxError(`Python cannot read this line from '${found}' on`, line);
      throw syntaxError(
        "this line is unfinished",
        lineAt(from + written.slice(0, node.from).trimEnd().length),
      );
    }
    const children: Node[] = [];
    for (let child = node.firstChild; child; child = child.nextSibling) {
      if (child.name !== "Comment") children.push(plain(child, depth + 1));
    }
    const text = written.slice(node.from, node.to);
    const lastLine = lineAt(from + node.from + text.trimEnd().length);
    return { type: node.name, text, from: from + node.from, line, lastLine, children };
  }

  return plain(parser.parse(`${shown}\n`).topNode, 0).children;
}

/** Cuts a run of nodes at each one of a type. A trailing separator adds no group. */
export function splitAt(nodes: Node[], type: string): Node[][] {
  const groups: Node[][] = [[]];
  for (const node of nodes) {
    if (node.type === type) groups.push([]);
    else groups[groups.length - 1].push(node);
  }
  return groups.filter((group) => group.length > 0);
}

/** The children between a node's brackets. */
export const inside = (node: Node) => node.children.slice(1, -1);

export const has = (nodes: Node[], type: string) => nodes.some((node) => node.type === type);
