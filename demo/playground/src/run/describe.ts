// Reads a statement's syntax and effects to say what it did.
import type { Action, Expression, Site } from "../python/syntax/tree.ts";
import type { Value } from "../python/values.ts";
import type { Effects, Trouble } from "../tensors/session.ts";
import type { Refusal, Tag, TensorState } from "./model.ts";
import { type Named, namedIn, tensorState } from "./snapshot.ts";

/** What is recorded only when it fails, such as the first line of a loop. */
export type Header = Site & { kind: "header" };

/** The tensors that a statement shows without naming them: its value, or what it printed. */
export function resultsOf(
  statement: Action | Header,
  value: Value,
  effects: Effects,
  printed: Value[],
): Named[] {
  if (statement.kind === "return" || statement.kind === "yield")
    return namedIn(statement.kind, value, "result");
  if (statement.kind !== "expression") return [];
  const expression = statement.value;
  if (expression.kind !== "call" || expression.callee.text !== "print") {
    return effects.writes.length > 0 ? [] : namedIn(oneLine(statement.text), value, "result");
  }
  const args = expression.args.some(({ kind }) => kind === "starred") ? [] : expression.args;
  const named = args.flatMap((arg, at) =>
    namedIn(oneLine(arg.text), printed[at] ?? null, "result"),
  );
  const grids = named.filter(({ tensor }) => tensor.handle.ndim > 0);
  return [...new Map(grids.map((entry) => [entry.name, entry])).values()];
}

/** Describes the refusal behind an error, and adds the tensor that it is about to `shown`. */
export function layoutRefusal(
  statement: Action | Header,
  trouble: Exclude<Trouble, { kind: "version" }>,
  shown: Named[],
): Refusal | null {
  const { tensor } = trouble;
  let source = shown.find((entry) => entry.tensor === tensor);
  const drawn = shown.some((entry) => entry.tensor.handle.sharesStorage(tensor.handle));
  if (!source && (trouble.kind === "view" || !drawn)) {
    source = { name: receiverOf(statement), tensor, role: "result" };
    shown.push(source);
  }
  if (trouble.kind === "view")
    return source
      ? { kind: "view", source: tensorState(source), explanation: trouble.explanation }
      : null;
  const [target] = statement.kind === "assign" ? statement.targets : [];
  const name = target?.kind === "name" ? target.name : "result";
  const wanted: TensorState = {
    ...tensorState({ name, tensor, role: "refused" }),
    ...trouble.layout,
  };
  return {
    kind: "bounds",
    wanted,
    slots: Math.floor(tensor.handle.storage.nbytes / tensor.handle.itemSize),
  };
}

const oneLine = (text: string) => text.replace(/\s+/g, " ");

/** The `x.T` of `y = x.T.view(-1)`. */
function receiverOf(statement: Action | Header): string {
  const search = (node: Expression | null): string | undefined => {
    if (node?.kind === "call") return [node.callee, ...node.args].map(search).find(Boolean);
    if (node?.kind !== "attribute") return undefined;
    return /^(view|view_as|reshape|as_strided)$/.test(node.name)
      ? node.object.text
      : search(node.object);
  };
  return oneLine(search("value" in statement ? statement.value : null) ?? "input");
}

export function tagOf(
  statement: Action | Header,
  effects: Effects,

  made: Named[],
  before: Map<string, unknown>,
): Tag | null {
  if (effects.writes.length > 0) return "write";
  if (effects.ranBackward) return "backward";
  if (effects.rebound) return "rebind";
  if (effects.copy) return "copy";
  if (made.length === 0) return null;
  if (made.some(({ tensor }) => effects.madeStorageOf(tensor.handle))) {
    return made.some(({ name, role }) => role !== "result" && before.has(name)) ? "rebind" : "new";
  }
  const isNames = (node: Expression): boolean =>
    node.kind === "name" || (node.kind === "tuple" && node.items.every(isNames));
  const onlyNames = statement.kind === "assign" && isNames(statement.value);
  return onlyNames ? "rebind" : "view";
}
