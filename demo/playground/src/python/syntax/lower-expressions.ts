// Lezer's expressions as the interpreter's.
import { Bytes } from "../containers.ts";
import type { ParameterKind } from "../parameters.ts";
import { ELLIPSIS } from "../values.ts";
import type { Context } from "./context.ts";
import { has, inside, type Node, readNodes, splitAt } from "./lezer.ts";
import { numberLiteral, stringLiteral } from "./literals.ts";
import { syntaxError } from "./scan.ts";
import type {
  Code,
  Collection,
  Expression,
  ExpressionForm,
  Keyword,
  Loop,
  TemplatePart,
} from "./tree.ts";

const FORMS: Record<string, (node: Node, context: Context) => ExpressionForm> = {
  Number: ({ text }) => ({ kind: "constant", value: numberLiteral(text) }),
  Boolean: ({ text }) => ({ kind: "constant", value: text === "True" }),
  None: () => ({ kind: "constant", value: null }),
  Ellipsis: () => ({ kind: "constant", value: ELLIPSIS }),
  String: (node, context) => strings([node], context),
  FormatString: (node, context) => strings([node], context),
  ContinuedString: ({ children }, context) => strings(children, context),
  VariableName: variable,
  ParenthesizedExpression: (node, context) => lowerList(inside(node), context),
  TupleExpression: (node, context) => ({ kind: "tuple", items: lowerItems(inside(node), context) }),
  ArrayExpression: (node, context) => ({ kind: "list", items: lowerItems(inside(node), context) }),
  SetExpression: (node, context) => ({ kind: "set", items: lowerItems(inside(node), context) }),
  DictionaryExpression: (node, context) => ({
    kind: "dict",
    entries: splitAt(inside(node), ",").map((entry) => ({
      key: entry[0].type === "**" ? null : lower(entry[0], context),
      value: lower(entry[entry.length - 1], context),
    })),
  }),
  ComprehensionExpression: (node, context) => comprehension("generator", inside(node), context),
  ArrayComprehensionExpression: (node, context) => comprehension("list", inside(node), context),
  SetComprehensionExpression: (node, context) => comprehension("set", inside(node), context),
  DictionaryComprehensionExpression: (node, context) =>
    comprehension("dict", inside(node), context),
  Slice: ({ children }, context) => {
    const bounds: (Expression | null)[] = [null, null, null];
    let at = 0;
    for (const child of children) {
      if (child.type === ":") at++;
      else bounds[at] = lower(child, context);
    }
    return { kind: "slice", bounds };
  },
  MemberExpression: ({ children: [first, subscript, property] }, context) => {
    const object = lower(first, context);
    if (property) return { kind: "attribute", object, name: context.mangled(property.text) };
    return { kind: "item", object, key: lowerList(inside(subscript), context) };
  },
  CallExpression: ({ children: [callee, list] }, context) => ({
    kind: "call",
    callee: lower(callee, context),
    ...lowerArguments(list, context),
  }),
  UnaryExpression: unary,
  BinaryExpression: binary,
  ConditionalExpression: ({ children: [yes, , test, , no] }, context) => ({
    kind: "conditional",
    test: lower(test, context),
    yes: lower(yes, context),
    no: lower(no, context),
  }),
  NamedExpression: ({ children }, context) => named(children, context),
  LambdaExpression: ({ children }, context) => {
    const { code, inner } = lowerCode("<lambda>", children[1].children, context);
    return { kind: "lambda", code, result: lower(children[children.length - 1], inner) };
  },
  YieldExpression: lowerYield,
  YieldStatement: lowerYield,
  AwaitExpression: () => ({ kind: "unsupported", what: "async code" }),
};

export function lower(node: Node, context: Context): Expression {
  const form = FORMS[node.type];
  if (!form) throw syntaxError(`Python cannot read this line from '${node.text}' on`, node.line);
  return { ...form(node, context), text: node.text };
}

export const lowerOptional = (node: Node | undefined, context: Context) =>
  node ? lower(node, context) : null;

/** Lezer also takes the stand-ins of lezer.ts for names. */
function variable(node: Node, context: Context): ExpressionForm {
  const { text, line } = node;
  if (text === "yield") return lowerYield(node, context);
  if (text.startsWith("*"))
    return { kind: "starred", value: lower({ ...node, text: text.slice(1) }, context) };
  if (/^[(\w].*[.)]/.test(text))
    return lowerList(readNodes(text, 0, text.length, () => line)[0].children, context);
  const [odd] = text.match(/\P{XID_Continue}/u) ?? [];
  if (odd) throw syntaxError(`invalid character '${odd}'`, line);
  return { kind: "name", name: context.mangled(text) };
}

function textOf(nodes: Node[], { source }: Context): string {
  const last = nodes[nodes.length - 1];
  return source.slice(nodes[0].from, last.from + last.text.length);
}

function lowerItem(nodes: Node[], context: Context): Expression {
  if (nodes.length === 1) return lower(nodes[0], context);
  return { kind: "starred", value: lower(nodes[1], context), text: textOf(nodes, context) };
}

export const lowerItems = (nodes: Node[], context: Context) =>
  splitAt(nodes, ",").map((item) => lowerItem(item, context));

/** One expression, or a tuple if there is a comma. */
export function lowerList(nodes: Node[], context: Context): Expression {
  const items = lowerItems(nodes, context);
  if (!has(nodes, ",") && items[0].kind !== "starred") return items[0];
  return { kind: "tuple", items, text: textOf(nodes, context) };
}

/** What can stand left of `=`. Its names become those of the code around it. */
export function lowerTarget(nodes: Node[], context: Context): Expression {
  const check = (target: Expression): void => {
    if (target.kind === "name") context.bind(target.name);
    else if (target.kind === "starred") check(target.value);
    else if (target.kind === "tuple" || target.kind === "list") target.items.forEach(check);
    else if (target.kind !== "attribute" && target.kind !== "item") {
      throw syntaxError(`cannot assign to ${target.text}`, nodes[0].line);
    }
  };
  const target = lowerList(nodes, context);
  check(target);
  return target;
}

const named = ([name, , value]: Node[], context: Context): ExpressionForm => ({
  kind: "named",
  name: context.bind(name.text),
  value: lower(value, context),
});

function lowerYield({ children, line }: Node, context: Context): ExpressionForm {
  if (context.kind !== "function") throw syntaxError("'yield' outside function", line);
  context.yields = true;
  const delegates = has(children, "from");
  const nodes = children.slice(delegates ? 2 : 1);
  return { kind: "yield", value: nodes.length > 0 ? lowerList(nodes, context) : null, delegates };
}

export function lowerArguments(list: Node | undefined, context: Context) {
  const nodes = list ? inside(list) : [];
  const args: Expression[] = [];
  const keywords: Keyword[] = [];
  if (has(nodes, "for")) {
    const bare = nodes.slice(0, nodes.at(-1)?.type === "," ? -1 : undefined);
    return {
      args: [{ ...comprehension("generator", bare, context), text: textOf(bare, context) }],
      keywords,
    };
  }
  for (const group of splitAt(nodes, ",")) {
    const [first, second, third] = group;
    if (first.type === "**") keywords.push({ name: null, value: lower(second, context) });
    else if (second?.text === "=") {
      if (keywords.some(({ name }) => name === first.text))
        throw syntaxError(`keyword argument repeated: ${first.text}`, first.line);
      keywords.push({ name: first.text, value: lower(third, context) });
    } else if (keywords.length > 0 && first.type !== "*") {
      throw syntaxError("positional argument follows keyword argument", first.line);
    } else
      args.push(
        third
          ? { ...named(group, context), text: textOf(group, context) }
          : lowerItem(group, context),
      );
  }
  return { args, keywords };
}

function comprehension(into: Collection, nodes: Node[], context: Context): ExpressionForm {
  if (has(nodes, "async")) return { kind: "unsupported", what: "async code" };
  const [head, ...clauses] = splitAt(nodes, "for");
  const loops = clauses.map((clause): Loop => {
    const [loop, ...conditions] = splitAt(clause, "if");
    const [target, source] = splitAt(loop, "in");
    return {
      // Its variables are its own, and not those of the function around it.
      target: lowerTarget(target, context.inner("function", "<comprehension>")),
      source: lowerList(source, context),
      conditions: conditions.map(([condition]) => lower(condition, context)),
    };
  });
  const parts = head.filter(({ type }) => type !== ":").map((part) => lower(part, context));
  const element: Expression =
    into === "dict" ? { kind: "tuple", items: parts, text: textOf(head, context) } : parts[0];
  if (into !== "dict" && parts.length > 1)
    throw syntaxError("a tuple before 'for' needs parentheses", head[0].line);
  return { kind: "comprehension", into, element, loops };
}

const operatorOf = ({ children }: Node) =>
  children
    .slice(1, -1)
    .map(({ text }) => text)
    .join(" ");

const isLogical = (node: Node) =>
  node.type === "BinaryExpression" && /^(and|or)$/.test(operatorOf(node));
const isComparison = (node: Node) =>
  node.type === "BinaryExpression" && /^([<>]=?|[=!]=|is|is not|in|not in)$/.test(operatorOf(node));

/** Lezer lets `not` take all that follows it: `a and not b or c` comes as `a and not (b or c)`. */
function logicalChain(node: Node): Node[] {
  if (isLogical(node)) return node.children.flatMap(logicalChain);
  const [operator, operand] = node.children;
  if (node.type !== "UnaryExpression" || operator.type !== "not") return [node];
  const [first, ...rest] = logicalChain(operand);
  const text = node.text.slice(0, first.from + first.text.length - node.from);
  return [{ ...node, text, children: [operator, first] }, ...rest];
}

function logical(chain: Node[], context: Context, operator: "or" | "and" = "or"): Expression {
  return splitAt(chain, operator)
    .map((part) => (operator === "or" ? logical(part, context, "and") : lower(part[0], context)))
    .reduce((left, right) => ({
      kind: "logical",
      operator,
      left,
      right,
      text: textOf(chain, context),
    }));
}

function unary(node: Node, context: Context): ExpressionForm {
  const chain = logicalChain(node);
  if (chain.length > 1) return logical(chain, context);
  const [operator, operand] = node.children;
  // These two are stand-ins of lezer.ts: after `with`, and in an index.
  if (operator.text === " ") return lower(operand, context);
  if (operator.text === "*") return { kind: "starred", value: lower(operand, context) };
  return { kind: "unary", operator: operator.text, operand: lower(operand, context) };
}

function binary(node: Node, context: Context): ExpressionForm {
  if (isLogical(node)) return logical(logicalChain(node), context);
  const operator = operatorOf(node);
  if (operator === "<>") throw syntaxError("Python writes '<>' as '!='", node.line);
  const [first] = node.children;
  const left = lower(first, context);
  const right = lower(node.children[node.children.length - 1], context);
  // The star of `x[*a * 2]` spreads the whole product.
  if (left.kind === "starred") {
    const text = node.text.slice(1);
    return { kind: "starred", value: { kind: "binary", operator, left: left.value, right, text } };
  }
  if (!isComparison(node)) return { kind: "binary", operator, left, right };
  const link = { operator, operand: right };
  if (isComparison(first) && left.kind === "comparison")
    return { ...left, rest: [...left.rest, link] };
  return { kind: "comparison", first: left, rest: [link] };
}

function strings(nodes: Node[], context: Context): ExpressionForm {
  const parts = nodes.flatMap((node) => {
    const { start, end, read } = stringLiteral(node.text);
    if (node.type === "String") return read(node.text.slice(start, end));
    return template(node, start, end, (piece) => read(piece.replace(/([{}])\1/g, "$1")), context);
  });
  if (!parts.every((part) => typeof part === "string")) return { kind: "template", parts };
  const value = parts.join("");
  if (!stringLiteral(nodes[0].text).isBytes) return { kind: "constant", value };
  return {
    kind: "constant",
    value: new Bytes(Uint8Array.from(value, (byte) => byte.charCodeAt(0))),
  };
}

/** The text of `node` from `start` to `end`, cut at each `{field}`. */
function template(
  node: Node,
  start: number,
  end: number,
  read: (piece: string) => string,
  context: Context,
): TemplatePart[] {
  const parts: TemplatePart[] = [];
  let at = start;
  for (const field of node.children.filter(({ type }) => type === "FormatReplacement")) {
    const extras = ["FormatSelfDoc", "FormatConversion", "FormatSpec"];
    const [label, conversion, spec] = extras.map((type) =>
      field.children.find((child) => child.type === type),
    );
    const labelEnd = (conversion ?? spec ?? field.children[field.children.length - 1]).from;
    parts.push(
      read(node.text.slice(at, field.from - node.from)),
      label ? field.text.slice(1, labelEnd - field.from) : "",
      {
        value: lowerList(
          inside(field).filter(({ type }) => !extras.includes(type)),
          context,
        ),
        conversion: conversion?.text[1] ?? (label && !spec ? "r" : ""),
        spec: spec ? template(spec, 1, spec.text.length, read, context) : [],
      },
    );
    at = field.from - node.from + field.text.length;
  }
  return [...parts, read(node.text.slice(at, end))];
}

/** A function's parameters, and the context for its body. */
export function lowerCode(name: string, list: Node[], context: Context) {
  const inner = context.inner("function", name);
  const parameters: Code["parameters"] = [];
  let plain: ParameterKind = "either";
  for (const group of splitAt(list, ",")) {
    const [{ text: mark, line }] = group;
    const variable = group.find(({ type }) => type === "VariableName");
    const kind = mark === "*" ? "rest" : mark === "**" ? "options" : plain;
    if (mark === "*") plain = "keyword";
    if (!variable) continue;
    const fallback = lowerOptional(splitAt(group, "AssignOp")[1]?.[0], context);
    if (kind === "either" && !fallback && parameters.at(-1)?.fallback) {
      throw syntaxError("parameter without a default follows parameter with a default", line);
    }
    parameters.push({ name: inner.bind(variable.text), kind, fallback });
    // Lezer has no node for the slash.
    const last = group[group.length - 1];
    if (/^\s*,\s*\//.test(context.source.slice(last.from + last.text.length)))
      for (const parameter of parameters) parameter.kind = "positional";
  }
  const qualifiedName = context.path + name;
  const code: Code = { name, qualifiedName, parameters, names: inner.names };
  return { code, inner };
}
