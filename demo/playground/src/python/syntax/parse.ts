import { Halt, PyError } from "../errors.ts";
import { limits, overLimit } from "../limits.ts";
import { Context } from "./context.ts";
import { readNodes } from "./lezer.ts";
import { lowerBlock } from "./lower-statements.ts";
import { chunksOf, lineFinder } from "./scan.ts";
import type { Expression, Statement } from "./tree.ts";

/** One outermost statement, or several joined by `;`. */
export interface Input {
  statements: Statement[];
  /** The names that it assigns. */
  assigned: Set<string>;
}

/** Reads the text that `eval` is given. */
export function parseExpression(source: string): Expression {
  const [only, ...more] = parse(source.trim()).flatMap(({ statements }) => statements);
  if (only?.kind === "expression" && more.length === 0) return only.value;
  if (only?.kind === "broken" && !only.error.type.endsWith("Error")) throw only.error;
  throw new PyError("SyntaxError", "invalid syntax (<string>, line 1)");
}

/**
 * A statement that cannot be read fails only when its turn comes, so the lines above one that is
 * still being typed keep their picture.
 */
export function parse(source: string): Input[] {
  const broken = (error: Halt, line: number, blockEnd: number): Input => {
    const text = source.split("\n", line)[line - 1] ?? "";
    // The host gives an error its line when it is raised.
    error.line = 0;
    const site = { line, lastLine: line, text: text.slice(0, 200), blockEnd, topLevel: false };
    return { statements: [{ ...site, kind: "broken", error }], assigned: new Set() };
  };
  if (source.length > limits.sourceLength) {
    return [
      broken(overLimit(limits.sourceLength, "characters of script", "Paste a shorter part."), 1, 1),
    ];
  }
  const lineAt = lineFinder(source);
  return chunksOf(source, lineAt).map(({ from, to, error }) => {
    const context = new Context(source, lineAt(to));
    try {
      if (error) throw error;
      const statements = lowerBlock(readNodes(source, from, to, lineAt), context, true);
      return { statements, assigned: context.names.assigned };
    } catch (thrown) {
      if (!(thrown instanceof Halt)) throw thrown;
      return broken(thrown, thrown.line || lineAt(from), context.blockEnd);
    }
  });
}
