// The patterns of a `match` statement.
import type { Context } from "./context.ts";
import { has, inside, type Node, readNodes, splitAt } from "./lezer.ts";
import { lower } from "./lower-expressions.ts";
import type { Expression, Pattern } from "./tree.ts";

/** Lezer has nodes of its own for the literals and dotted names in a pattern. */
function expressionIn({ text, line }: Node, context: Context): Expression {
  return lower(readNodes(text, 0, text.length, () => line)[0].children[0], context);
}

/** One pattern, or a sequence if there is a comma. */
export function lowerPatterns(
  nodes: Node[],
  context: Context,
  isSequence = has(nodes, ","),
): Pattern {
  const items = nodes.filter(({ type }) => type !== ",");
  if (!isSequence && items.length === 1) return lowerPattern(items[0], context);
  const star = items.findIndex(({ type }) => type === "StarPattern");
  return { kind: "sequence", items: items.map((item) => lowerPattern(item, context)), star };
}

function lowerPattern(node: Node, context: Context): Pattern {
  const { children } = node;
  const each = (child: Node) => lowerPattern(child, context);
  if (/^[\w.]+\(\)$/.test(node.text)) {
    const type = expressionIn({ ...node, text: node.text.slice(0, -2) }, context);
    return { kind: "class", type, args: [], keywords: [] };
  }
  switch (node.type) {
    case "CapturePattern":
      return { kind: "capture", name: context.bind(node.text), inner: null };
    case "AsPattern":
      return { kind: "capture", name: context.bind(children[2].text), inner: each(children[0]) };
    case "StarPattern":
      return each(children[1]);
    case "OrPattern": {
      const choices = children.filter(({ text }) => text !== "|").map(each);
      const last = choices[choices.length - 1];
      // Lezer binds the `as` of `1 | 2 as n` to the last choice alone.
      if (last.kind !== "capture" || !last.inner) return { kind: "either", choices };
      return { ...last, inner: { kind: "either", choices: choices.with(-1, last.inner) } };
    }
    case "SequencePattern":
      return lowerPatterns(inside(node), context, node.text[0] === "[" || has(children, ","));
    case "MappingPattern": {
      const groups = splitAt(inside(node), ",");
      const [, rest] = groups.find(([first]) => first.type === "**") ?? [];
      const pairs = groups.filter(([first]) => first.type !== "**");
      return {
        kind: "mapping",
        entries: pairs.map(([key, , value]) => [expressionIn(key, context), each(value)]),
        rest: rest ? each(rest) : null,
      };
    }
    case "ClassPattern": {
      const args = inside(children[1]).filter(({ type }) => type !== ",");
      const isKeyword = ({ type }: Node) => type === "KeywordPattern";
      return {
        kind: "class",
        type: expressionIn(children[0], context),
        args: args.filter((arg) => !isKeyword(arg)).map(each),
        keywords: args
          .filter(isKeyword)
          .map(({ children: [name, value] }) => [name.text, each(value)]),
      };
    }
    default:
      return { kind: "value", value: expressionIn(node, context) };
  }
}
