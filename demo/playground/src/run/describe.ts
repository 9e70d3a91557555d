// Reads a statement's syntax and effects to say what it did.
import { inside, type Syntax, splitAt } from "../python/syntax.ts";
import type { Value } from "../python/values.ts";
import type { Effects, Trouble } from "../tensors/session.ts";
import type { Refusal, Tag, TensorState } from "./model.ts";
import { type Named, namedIn, tensorState } from "./snapshot.ts";

/** The tensors that a statement shows without naming them: its value, or what it printed. */
export function resultsOf(
  { type, children: [first], text }: Syntax,
  value: Value,
  effects: Effects,
  printed: Value[],
): Named[] {
  if (type === "ReturnStatement") return namedIn("return", value, "result");
  if (type !== "ExpressionStatement") return [];
  if (first.type !== "CallExpression" || first.children[0].text !== "print") {
    return effects.writes.length > 0 ? [] : namedIn(oneLine(text), value, "result");
  }
  const args = splitAt(inside(first.children[1]), ",");
  const named = args.flatMap(([arg, more], at) =>
    more ? [] : namedIn(oneLine(arg.text), printed[at] ?? null, "result"),
  );
  const grids = named.filter(({ tensor }) => tensor.handle.ndim > 0);
  return [...new Map(grids.map((entry) => [entry.name, entry])).values()];
}

/** Describes the refusal behind an error, and adds the tensor that it is about to `shown`. */
export function layoutRefusal(
  statement: Syntax,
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
  const [target, operator] = statement.children;
  const name =
    target.type === "VariableName" && operator?.type === "AssignOp" ? target.text : "result";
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
function receiverOf(statement: Syntax): string {
  const search = (node: Syntax): string | undefined =>
    node.type === "MemberExpression" &&
    /^(view|view_as|reshape|as_strided)$/.test(node.children[2]?.text)
      ? node.children[0].text
      : node.children.map(search).find(Boolean);
  return oneLine(search(statement) ?? "input");
}

export function tagOf(
  statement: Syntax,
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
  const onlyNames = statement.children.every(({ type }) =>
    /^(VariableName|AssignOp|,)$/.test(type),
  );
  return onlyNames ? "rebind" : "view";
}
