// Lezer's Python tree as plain nodes, which are quicker to walk again and again.
import type { SyntaxNode } from "@lezer/common";
import { parser } from "@lezer/python";
import { Halt } from "./errors.ts";
import { limits, overLimit } from "./limits.ts";

export interface Syntax {
  type: string;
  text: string;
  from: number;
  line: number;
  lastLine: number;
  children: Syntax[];
}

export interface Script {
  /** The statements before the first broken one. */
  statements: Syntax[];
  error: Halt | null;
}

/** Lezer reads `1.` as the start of an attribute, so it is shown `10`, which is as long. */
const BARE_POINT = /(?<![\w.])(\d+)\.(?![\d.]|[a-df-ik-zA-Z_])/g;

export function parse(source: string): Script {
  if (source.length > limits.sourceLength) {
    const error = overLimit(limits.sourceLength, "characters of script", "Paste a shorter part.");
    return { statements: [], error: Object.assign(error, { line: 1 }) };
  }
  const lineAt = lineFinder(source);

  function lower(node: SyntaxNode, depth: number): Syntax {
    const line = lineAt(node.from);
    if (depth > limits.nesting) {
      const error = overLimit(limits.nesting, "levels of nesting", "Split the line.");
      throw Object.assign(error, { line });
    }
    if (node.type.isError) throw syntaxError(source, node, lineAt);
    const children = childrenOf(node).map((child) => lower(child, depth + 1));
    const text = source.slice(node.from, node.to);
    const lastLine = children.at(-1)?.lastLine ?? lineAt(node.from + text.trimEnd().length);
    return bindNotTightly({ type: node.name, text, from: node.from, line, lastLine, children });
  }

  const statements: Syntax[] = [];
  const tree = parser.parse(`${source.replace(BARE_POINT, (_, digits) => `${digits}0`)}\n`);
  try {
    for (const node of childrenOf(tree.topNode)) {
      const next = node.nextSibling;
      const sameLine = next && !source.slice(node.to - 1, next.from).includes("\n");
      if (next?.type.isError && sameLine) throw syntaxError(source, next, lineAt);
      statements.push(lower(node, 0));
    }
  } catch (error) {
    if (error instanceof Halt) return { statements, error };
    throw error;
  }
  return { statements, error: null };
}

function childrenOf(node: SyntaxNode): SyntaxNode[] {
  const children = [];
  for (let child = node.firstChild; child; child = child.nextSibling) {
    if (child.name !== "Comment") children.push(child);
  }
  return children;
}

/** Lezer reads `not a and b` as `not (a and b)`; Python means `(not a) and b`. */
function bindNotTightly(node: Syntax): Syntax {
  const [operator, operand] = node.children;
  if (node.type !== "UnaryExpression" || operator.type !== "not") return node;
  const [left, ...rest] = operand.children;
  if (operand.type !== "BinaryExpression" || !["and", "or"].includes(rest[0].type)) return node;
  return {
    ...operand,
    children: [bindNotTightly({ ...node, children: [operator, left] }), ...rest],
  };
}

const BLOCK_WITHOUT_COLON = /^\s*(if|elif|else|for|while|def|class|with|try|except)\b.*(?<!:)$/;

function syntaxError(source: string, node: SyntaxNode, lineAt: (at: number) => number): Halt {
  const open = openBracket(node);
  const found = source.slice(node.from).match(/^[^\S\n]*(\S{1,12})/)?.[1];
  const startsLine = /(^|\n)[^\S\n]*$/.test(source.slice(Math.max(0, node.from - 80), node.from));
  const message = open
    ? `this '${open.name}' is never closed, or a comma or value is missing inside it`
    : found
      ? `Python cannot read this line from '${found}' on${startsLine ? "; check its indentation" : ""}`
      : BLOCK_WITHOUT_COLON.test(source.slice(0, node.from).trimEnd().split("\n").at(-1) ?? "")
        ? "this line is unfinished; it must end in ':'"
        : "this line is unfinished";
  const at = open?.from ?? (found ? node.from : source.slice(0, node.from).trimEnd().length);
  return Object.assign(new Halt("SyntaxError", message), { line: lineAt(at) });
}

function openBracket(error: SyntaxNode): SyntaxNode | null {
  const first = error.parent?.firstChild;
  return first && /^[([{]$/.test(first.name) && !error.nextSibling ? first : null;
}

function lineFinder(source: string): (at: number) => number {
  const lines = new Uint32Array(source.length + 2);
  for (let at = 0, line = 1; at < lines.length; at++) {
    lines[at] = line;
    if (source[at] === "\n") line++;
  }
  return (at) => lines[at];
}

/** Cuts a run of nodes at each one of a type. A trailing separator adds no group. */
export function splitAt(nodes: Syntax[], type: string): Syntax[][] {
  const groups: Syntax[][] = [[]];
  for (const node of nodes) {
    if (node.type === type) groups.push([]);
    else groups[groups.length - 1].push(node);
  }
  return groups.filter((group) => group.length > 0);
}

/** The children between a node's brackets. */
export const inside = (node: Syntax) => node.children.slice(1, -1);
