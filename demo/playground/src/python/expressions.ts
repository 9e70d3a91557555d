// Evaluates expressions, and assigns to the ones that can be targets.
import { Halt, unsupported, valueError } from "./errors.ts";
import { format, joined, repr, str } from "./format.ts";
import { PyFunction } from "./functions.ts";
import { checkLength, spendOperations } from "./limits.ts";
import { numberLiteral, stringLiteral } from "./literals.ts";
import { attribute, item, setAttribute, setItem } from "./members.ts";
import { call } from "./natives.ts";
import { binary, extend, isComparison, unary } from "./operators.ts";
import { Scope } from "./scope.ts";
import { inside, type Syntax, splitAt } from "./syntax.ts";
import {
  Dict,
  ELLIPSIS,
  iterate,
  type Keywords,
  listOf,
  Slice,
  Tuple,
  text,
  truth,
  type Value,
} from "./values.ts";

const EXPRESSIONS: Record<string, (node: Syntax, scope: Scope) => Value> = {
  Number: (node) => numberLiteral(node.text),
  Boolean: (node) => node.text === "True",
  None: () => null,
  Ellipsis: () => ELLIPSIS,
  String: stringValue,
  FormatString: stringValue,
  ContinuedString: (node, scope) => joined(node.children, (part) => stringValue(part, scope), ""),
  VariableName: (node, scope) => scope.get(node.text),
  ParenthesizedExpression: (node, scope) => evaluateList(inside(node), scope),
  TupleExpression: (node, scope) => new Tuple(evaluateItems(inside(node), scope)),
  ArrayExpression: (node, scope) => evaluateItems(inside(node), scope),
  ArrayComprehensionExpression: (node, scope) => comprehension(inside(node), scope),
  ComprehensionExpression: (node, scope) => comprehension(inside(node), scope),
  DictionaryExpression: (node, scope) => {
    const dict = new Dict();
    for (const [key, , value] of splitAt(inside(node), ",")) {
      setItem(dict, evaluate(key, scope), evaluate(value, scope));
    }
    return dict;
  },
  Slice: (node, scope) => {
    const bounds: Value[] = [null, null, null];
    let at = 0;
    for (const child of node.children) {
      if (child.type === ":") at++;
      else bounds[at] = evaluate(child, scope);
    }
    return new Slice(bounds);
  },
  MemberExpression: (node, scope) => placeOf(node, scope).get(),
  CallExpression: ({ children: [callee, list] }, scope) =>
    callWith(evaluate(callee, scope), list, scope),
  UnaryExpression: ({ children: [operator, operand] }, scope) =>
    unary(operator.text, evaluate(operand, scope)),
  BinaryExpression: (node, scope) => evaluateBinary(node, scope).result,
  ConditionalExpression: ({ children: [yes, , test, , no] }, scope) =>
    evaluate(truth(evaluate(test, scope)) ? yes : no, scope),
  LambdaExpression: ({ children }, scope) =>
    new PyFunction(
      "<lambda>",
      children[1].children,
      scope,
      (node) => evaluate(node, scope),
      (inner) => evaluate(children[children.length - 1], inner),
    ),
};

export function evaluate(node: Syntax, scope: Scope): Value {
  spendOperations();
  if (!Object.hasOwn(EXPRESSIONS, node.type)) throw unsupportedSyntax(node);
  return EXPRESSIONS[node.type](node, scope);
}

export function unsupportedSyntax(node: Syntax): Halt {
  const kind = node.type.replace(/(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase();
  return unsupported(/^[A-Z]/.test(node.type) ? `this ${kind}` : `'${node.text}' in this place`);
}

function evaluateItems(nodes: Syntax[], scope: Scope): Value[] {
  const items: Value[] = [];
  for (const [first, starred] of splitAt(nodes, ",")) {
    if (first.type === "*" && starred) extend(items, evaluate(starred, scope));
    else items.push(evaluate(first, scope));
  }
  return items;
}

const hasComma = (nodes: Syntax[]) => nodes.some(({ type }) => type === ",");

/** One expression, or a tuple if there is a comma. */
export function evaluateList(nodes: Syntax[], scope: Scope): Value {
  const items = evaluateItems(nodes, scope);
  return hasComma(nodes) ? new Tuple(items) : (items[0] ?? null);
}

function operatorOf({ children }: Syntax): string {
  return children
    .slice(1, -1)
    .map((part) => part.text)
    .join(" ");
}

/** Also gives the right operand, which `a < b < c` needs again. */
function evaluateBinary(node: Syntax, scope: Scope): { result: Value; right: Value } {
  const operator = operatorOf(node);
  const [first] = node.children;
  const last = node.children[node.children.length - 1];
  const chained =
    isComparison(operator) && first.type === "BinaryExpression" && isComparison(operatorOf(first));
  const before = chained ? evaluateBinary(first, scope) : null;
  if (before && !truth(before.result)) return before;
  const left = before ? before.right : evaluate(first, scope);
  if (operator === "and" || operator === "or") {
    return {
      result: truth(left) === (operator === "or") ? left : evaluate(last, scope),
      right: null,
    };
  }
  const right = evaluate(last, scope);
  return { result: binary(operator, left, right), right };
}

export function callWith(callee: Value, list: Syntax, scope: Scope): Value {
  const nodes = inside(list);
  if (nodes.some(({ type }) => type === "for")) return call(callee, [comprehension(nodes, scope)]);
  const args: Value[] = [];
  const keywords: Keywords = new Map();
  for (const group of splitAt(nodes, ",")) {
    if (group[1]?.type === "AssignOp") keywords.set(group[0].text, evaluate(group[2], scope));
    else if (group[0].type === "**") {
      const dict = evaluate(group[1], scope);
      for (const key of iterate(dict)) keywords.set(text(key), item(dict, key));
    } else extend(args, evaluateItems(group, scope));
  }
  return call(callee, args, keywords);
}

function comprehension(nodes: Syntax[], outer: Scope): Value[] {
  const scope = new Scope(outer.host, outer);
  const starts = nodes.flatMap(({ type }, at) => (type === "for" || type === "if" ? [at] : []));
  const results: Value[] = [];
  const run = (clause: number): void => {
    if (clause === starts.length) {
      checkLength(results.push(evaluateList(nodes.slice(0, starts[0]), scope)));
      return;
    }
    const [keyword, ...rest] = nodes.slice(starts[clause], starts[clause + 1]);
    if (keyword.type === "if") {
      if (truth(evaluateList(rest, scope))) run(clause + 1);
      return;
    }
    const [targets, source] = splitAt(rest, "in");
    for (const value of iterate(evaluateList(source, scope))) {
      spendOperations();
      assign(targets, value, scope);
      run(clause + 1);
    }
  };
  run(0);
  return results;
}

function stringValue(node: Syntax, scope: Scope): string {
  const { start, end, closed, read } = stringLiteral(node.text);
  if (!closed) throw new Halt("SyntaxError", "this string has no closing quote");
  if (node.type === "String") return read(node.text.slice(start, end));
  return interpolate(node, start, end, scope, (piece) => read(piece).replace(/([{}])\1/g, "$1"));
}

/** The text of `node` from `start` to `end`, with each `{field}` filled in. */
function interpolate(
  node: Syntax,
  start: number,
  end: number,
  scope: Scope,
  read = String as (piece: string) => string,
) {
  let result = "";
  let at = start;
  for (const field of node.children.filter(({ type }) => type === "FormatReplacement")) {
    result += read(node.text.slice(at, field.from - node.from)) + fieldValue(field, scope);
    checkLength(result.length);
    at = field.from - node.from + field.text.length;
  }
  return result + read(node.text.slice(at, end));
}

function fieldValue(field: Syntax, scope: Scope): string {
  const extras = ["FormatSelfDoc", "FormatConversion", "FormatSpec"];
  const [label, conversion, spec] = extras.map((type) =>
    field.children.find((c) => c.type === type),
  );
  const expression = inside(field).filter(({ type }) => !extras.includes(type));
  let value = evaluateList(expression, scope);
  if (conversion || (label && !spec)) value = conversion?.text === "!s" ? str(value) : repr(value);
  const labelEnd = (conversion ?? spec ?? field.children[field.children.length - 1]).from;
  const prefix = label ? field.text.slice(1, labelEnd - field.from) : "";
  return prefix + format(value, spec ? interpolate(spec, 1, spec.text.length, scope) : "");
}

export interface Place {
  get(): Value;
  set(value: Value): void;
}

/** A variable, attribute or item, with its object and index evaluated once. */
export function placeOf(node: Syntax, scope: Scope): Place {
  if (node.type === "VariableName") {
    return { get: () => scope.get(node.text), set: (value) => scope.set(node.text, value) };
  }
  if (node.type !== "MemberExpression") {
    throw new Halt("SyntaxError", `cannot assign to ${node.text}`);
  }
  const [first, subscript, property] = node.children;
  const object = evaluate(first, scope);
  if (subscript.type === "Subscript") {
    const key = evaluateList(inside(subscript), scope);
    return { get: () => item(object, key), set: (value) => setItem(object, key, value) };
  }
  return {
    get: () => attribute(object, property.text),
    set: (value) => setAttribute(object, property.text, value),
  };
}

export function assign(targets: Syntax[], value: Value, scope: Scope): void {
  const [target] = targets;
  if (hasComma(targets)) unpack(targets, value, scope);
  else if (target.type === "ParenthesizedExpression") assign(inside(target), value, scope);
  else if (/^(Tuple|Array)Expression$/.test(target.type)) unpack(inside(target), value, scope);
  else placeOf(target, scope).set(value);
}

function unpack(targets: Syntax[], value: Value, scope: Scope): void {
  const groups = splitAt(targets, ",");
  const items = listOf(value);
  const star = groups.findIndex(([first]) => first.type === "*");
  if (star >= 0 && items.length >= groups.length - 1) {
    items.splice(star, 0, items.splice(star, items.length - groups.length + 1));
  }
  if (items.length !== groups.length) {
    throw valueError(`cannot unpack ${items.length} values into ${groups.length} names`);
  }
  for (const [at, group] of groups.entries()) assign(group.slice(-1), items[at], scope);
}
