// Evaluates expressions, and assigns to the ones that can be targets.
import { Super } from "./classes.ts";
import { Dict, iteratorOf, keywordsOf, type PyIterator, PySet } from "./containers.ts";
import { runtimeError, typeError, unsupported, valueError } from "./errors.ts";
import { converted, format, joined } from "./format.ts";
import { PyFunction, PyGenerator } from "./functions.ts";
import { checkLength, spendOperations } from "./limits.ts";
import { attribute, deleteAttribute, deleteItem, item, setAttribute, setItem } from "./members.ts";
import { pairsOf } from "./methods/dicts.ts";
import { call } from "./natives.ts";
import { binary, extend, unary } from "./operators.ts";
import { Scope, ScopeReader } from "./scope.ts";
import type { Expression, Keyword, Loop, TemplatePart } from "./syntax/tree.ts";
import {
  type Keywords,
  listOf,
  PyObject,
  Slice,
  Tuple,
  truth,
  typeName,
  type Value,
} from "./values.ts";

export function evaluate(node: Expression, scope: Scope): Value {
  spendOperations();
  switch (node.kind) {
    case "constant":
      return node.value;
    case "name":
      return scope.get(node.name);
    case "template":
      return filledIn(node.parts, scope);
    case "tuple":
      return new Tuple(evaluateItems(node.items, scope));
    case "list":
      return evaluateItems(node.items, scope);
    case "set":
      return new PySet(evaluateItems(node.items, scope));
    case "dict":
      return new Dict(
        node.entries.flatMap(({ key, value }) =>
          key ? [[evaluate(key, scope), evaluate(value, scope)]] : pairsOf(evaluate(value, scope)),
        ),
      );
    case "comprehension":
      return comprehension(node, scope);
    case "slice":
      return new Slice(node.bounds.map((bound) => evaluateOptional(bound, scope)));
    case "attribute":
      return attribute(evaluate(node.object, scope), node.name);
    case "item":
      return item(evaluate(node.object, scope), evaluate(node.key, scope));
    case "call": {
      const callee = evaluate(node.callee, scope);
      const args = evaluateItems(node.args, scope);
      if (callee instanceof ScopeReader) return callee.read(scope, args);
      if (node.callee.text === "super" && args.length === 0) return implicitSuper(scope);
      return call(callee, args, evaluateKeywords(node.keywords, scope));
    }
    case "unary":
      return unary(node.operator, evaluate(node.operand, scope));
    case "binary":
      return binary(node.operator, evaluate(node.left, scope), evaluate(node.right, scope));
    case "logical": {
      const left = evaluate(node.left, scope);
      return truth(left) === (node.operator === "or") ? left : evaluate(node.right, scope);
    }
    case "comparison":
      return comparison(node, scope);
    case "conditional":
      return evaluate(truth(evaluate(node.test, scope)) ? node.yes : node.no, scope);
    case "named": {
      const value = evaluate(node.value, scope);
      scope.chain.findLast(({ kind }) => kind !== "comprehension")?.set(node.name, value);
      return value;
    }
    case "lambda":
      return new PyFunction(node.code, scope, evaluate, (inner) => evaluate(node.result, inner));
    case "starred":
      throw unsupported(`${node.text} in this place`);
    case "yield":
      throw unsupported(
        "a yield inside an expression",
        "Give it a line of its own, as in: x = yield y",
      );
    case "unsupported":
      throw unsupported(node.what);
  }
}

export const evaluateOptional = (node: Expression | null, scope: Scope) =>
  node && evaluate(node, scope);

export function evaluateItems(nodes: Expression[], scope: Scope): Value[] {
  const items: Value[] = [];
  for (const node of nodes) {
    if (node.kind === "starred") extend(items, evaluate(node.value, scope));
    else items.push(evaluate(node, scope));
  }
  return items;
}

export function evaluateKeywords(nodes: Keyword[], scope: Scope): Keywords {
  const keywords: Keywords = new Map();
  for (const { name, value } of nodes) {
    const given = evaluate(value, scope);
    for (const [key, each] of name ? [[name, given] as const] : keywordsOf(given)) {
      if (keywords.has(key)) throw typeError(`got multiple values for keyword argument '${key}'`);
      keywords.set(key, each);
    }
  }
  return keywords;
}

/** `super()` means the class that the method was written in, and the method's first argument. */
function implicitSuper(scope: Scope): Value {
  let method = scope;
  while (method.parent && method.parent.kind !== "class") method = method.parent;
  const [receiver] = method.variables.values();
  const owner = method.parent?.madeClass;
  if (owner === undefined || receiver === undefined) throw runtimeError("super(): no arguments");
  return new Super(owner, receiver);
}

function comparison({ first, rest }: Expression & { kind: "comparison" }, scope: Scope): Value {
  let left = evaluate(first, scope);
  let result: Value = null;
  for (const [at, { operator, operand }] of rest.entries()) {
    if (at > 0 && !truth(result)) break;
    const right = evaluate(operand, scope);
    result = binary(operator, left, right);
    left = right;
  }
  return result;
}

function comprehension(
  { into, element, loops }: Expression & { kind: "comprehension" },
  outer: Scope,
): Value {
  const scope = new Scope(outer.host, "comprehension", outer);
  function* run(
    [{ target, conditions }, ...inner]: Loop[],
    items: PyIterator,
  ): Generator<Value, undefined> {
    scope.held.push(items);
    for (let next = items.next(); next !== undefined; next = items.next()) {
      assign(target, next, scope);
      if (!conditions.every((condition) => truth(evaluate(condition, scope)))) continue;
      if (inner.length === 0) yield evaluate(element, scope);
      else yield* run(inner, iteratorOf(evaluate(inner[0].source, scope)));
    }
    scope.held.pop();
  }
  // The first source is evaluated at once, even for a generator.
  const first = iteratorOf(evaluate(loops[0].source, outer));
  scope.held.push(first);
  const elements = run(loops, first);
  if (into === "generator") return new PyGenerator("<genexpr>", scope, elements);
  const items: Value[] = [];
  for (const each of elements) checkLength(items.push(each));
  return into === "list" ? items : into === "set" ? new PySet(items) : new Dict(pairsOf(items));
}

function filledIn(parts: TemplatePart[], scope: Scope): string {
  const show = (part: TemplatePart) =>
    typeof part === "string"
      ? part
      : format(converted(evaluate(part.value, scope), part.conversion), filledIn(part.spec, scope));
  return joined(parts, show, "");
}

export interface Place {
  get(): Value;
  set(value: Value): void;
  remove(): void;
}

/** A variable, attribute or item, with its object and index evaluated once. */
export function placeOf(node: Expression, scope: Scope): Place {
  if (node.kind === "name") {
    const get = () => scope.get(node.name);
    return {
      get,
      set: (value) => scope.set(node.name, value),
      remove: () => scope.remove(node.name) || get(),
    };
  }
  if (node.kind !== "attribute" && node.kind !== "item")
    throw unsupported(`assignment to ${node.text}`);
  const object = evaluate(node.object, scope);
  if (node.kind === "attribute") {
    return {
      get: () => attribute(object, node.name),
      set: (value) => setAttribute(object, node.name, value),
      remove: () => deleteAttribute(object, node.name),
    };
  }
  const key = evaluate(node.key, scope);
  return {
    get: () => item(object, key),
    set: (value) => setItem(object, key, value),
    remove: () => deleteItem(object, key),
  };
}

export function assign(target: Expression, value: Value, scope: Scope): void {
  if (target.kind === "name") scope.set(target.name, value);
  else if (target.kind === "starred") assign(target.value, value, scope);
  else if ("items" in target) unpack(target.items, value, scope);
  else placeOf(target, scope).set(value);
}

export function remove(target: Expression, scope: Scope): void {
  if (!("items" in target)) placeOf(target, scope).remove();
  else for (const each of target.items) remove(each, scope);
}

function unpack(targets: Expression[], value: Value, scope: Scope): void {
  if (
    !(
      Array.isArray(value) ||
      typeof value === "string" ||
      (value instanceof PyObject && value.iterate)
    )
  ) {
    throw typeError(`cannot unpack non-iterable ${typeName(value)} object`);
  }
  const items = listOf(value);
  const star = targets.findIndex(({ kind }) => kind === "starred");
  const least = targets.length - Number(star >= 0);
  if (items.length < least) {
    const expected = star >= 0 ? `at least ${least}` : least;
    throw valueError(`not enough values to unpack (expected ${expected}, got ${items.length})`);
  }
  if (star >= 0) items.splice(star, 0, items.splice(star, items.length - least));
  else if (items.length > least) throw valueError(`too many values to unpack (expected ${least})`);
  for (const [at, target] of targets.entries()) assign(target, items[at], scope);
}
