// Reads a statement's syntax for the names of the tensors that have none.
import type { Action, Expression, Site } from "../python/syntax/tree.ts";
import type { Value } from "../python/values.ts";
import { type Named, namedIn } from "./snapshot.ts";

/** What is recorded only when it fails, such as the first line of a loop. */
export type Header = Site & { kind: "header" };

/** The tensors that a statement shows without naming them: its value, or what it printed. */
export function resultsOf(statement: Action | Header, value: Value, printed: Value[]): Named[] {
  if (statement.kind === "return" || statement.kind === "yield")
    return namedIn(statement.kind, value, "result");
  if (statement.kind !== "expression") return [];
  const expression = statement.value;
  if (expression.kind !== "call" || expression.callee.text !== "print") {
    return namedIn(oneLine(statement.text), value, "result");
  }
  const args = expression.args.some(({ kind }) => kind === "starred") ? [] : expression.args;
  const named = args.flatMap((arg, at) =>
    namedIn(oneLine(arg.text), printed[at] ?? null, "result"),
  );
  const grids = named.filter(({ tensor }) => tensor.handle.ndim > 0);
  return [...new Map(grids.map((entry) => [entry.name, entry])).values()];
}

const oneLine = (text: string) => text.replace(/\s+/g, " ");

/** The `x.T` of `y = x.T.view(-1)`. */
export function receiverOf(statement: Action | Header): string {
  const search = (node: Expression | null): string | undefined => {
    if (node?.kind === "call") return [node.callee, ...node.args].map(search).find(Boolean);
    if (node?.kind !== "attribute") return undefined;
    return /^(view|view_as|reshape|as_strided)$/.test(node.name)
      ? node.object.text
      : search(node.object);
  };
  return oneLine(search("value" in statement ? statement.value : null) ?? "input");
}

/** The `y` of `y = x.as_strided(...)`. */
export function targetOf(statement: Action | Header): string {
  const [target] = statement.kind === "assign" ? statement.targets : [];
  return target?.kind === "name" ? target.name : "result";
}
