// Runs statements. Those with a body are JavaScript generators, so that a `yield` can suspend them.
import { defineClass } from "./classes.ts";
import { Dict, iteratorOf } from "./containers.ts";
import { isCatchable, PyError, runtimeError, typeError } from "./errors.ts";
import { errorOf, exceptionClasses, exceptionOf, raised } from "./exceptions.ts";
import {
  assign,
  evaluate,
  evaluateItems,
  evaluateKeywords,
  evaluateOptional,
  placeOf,
  remove,
} from "./expressions.ts";
import { PyFunction, PyGenerator, type Suspendable } from "./functions.ts";
import { importNames } from "./imports.ts";
import { spendOperations } from "./limits.ts";
import { call } from "./natives.ts";
import { update } from "./operators.ts";
import { matches } from "./patterns.ts";
import { Scope } from "./scope.ts";
import type { Action, Expression, Site, Statement } from "./syntax/tree.ts";
import { isInstance } from "./types.ts";
import { PyObject, truth, typeName, type Value } from "./values.ts";

/** How a statement leaves its block early. */
type Jump = { kind: "break" | "continue" | "return"; value: Value } | undefined;
type Running = Suspendable<Jump>;
type Of<Kind> = Statement & { kind: Kind };

/** Runs statements that hold no `yield`, and gives what a `return` among them gave. */
export function runBlock(statements: Statement[], scope: Scope): Value {
  return (block(statements, scope).next().value as Jump)?.value ?? null;
}

function* block(statements: Statement[], scope: Scope): Running {
  for (const statement of statements) {
    const started = start(statement, scope);
    const jump = started && "next" in started ? yield* started : started;
    if (jump) return jump;
  }
  return undefined;
}

/** Runs a statement, or gives the generator that will. */
function start(statement: Statement, scope: Scope): Running | Jump {
  const { host } = scope;
  switch (statement.kind) {
    case "pass":
      return undefined;
    case "break":
    case "continue":
      return { kind: statement.kind, value: null };
    case "annotation":
      return void scope.annotations?.set(statement.name, statement.type);
    case "broken":
      return host.quietly(statement, scope, () => {
        throw statement.error;
      });
    case "import":
      return void host.quietly(statement, scope, () => importNames(statement, scope));
    case "def":
    case "class":
      return void host.quietly(statement, scope, () => define(statement, scope));
    case "if":
      return block(
        holds(statement.test, statement, scope) ? statement.body : statement.otherwise,
        scope,
      );
    case "while":
      return loop(statement, scope, () => truth(evaluate(statement.test, scope)));
    case "for":
      return forLoop(statement, scope);
    case "with":
      return withBlock(statement, scope);
    case "try":
      return tryBlock(statement, scope);
    case "match":
      return block(chosenCase(statement, scope), scope);
    case "yield":
      return suspend(statement, scope);
    default: {
      const value = host.step(statement, scope, () => act(statement, scope));
      return statement.kind === "return" ? { kind: "return", value } : undefined;
    }
  }
}

/** Gives the value that the statement computed. */
function act(action: Action, scope: Scope): Value {
  switch (action.kind) {
    case "expression":
    case "return":
    case "yield":
      return evaluateOptional(action.value, scope);
    case "assign": {
      const value = evaluate(action.value, scope);
      for (const target of action.targets) assign(target, value, scope);
      return value;
    }
    case "update": {
      const place = placeOf(action.target, scope);
      const value = update(action.operator, place.get(), evaluate(action.value, scope));
      place.set(value);
      return value;
    }
    case "delete":
      for (const target of action.targets) remove(target, scope);
      return null;
    case "assert":
      if (truth(evaluate(action.test, scope))) return null;
      if (action.message)
        throw errorOf(exceptionClasses.AssertionError, evaluate(action.message, scope));
      throw new PyError("AssertionError", "", `${action.test.text} is false`);
    case "raise": {
      if (!action.exception)
        throw scope.handling.at(-1) ?? runtimeError("No active exception to reraise");
      const error = raised(evaluate(action.exception, scope));
      if (action.cause) exceptionOf(error).fields.set("__cause__", evaluate(action.cause, scope));
      throw error;
    }
  }
}

const holds = (test: Expression, site: Site, scope: Scope) =>
  scope.host.quietly(site, scope, () => truth(evaluate(test, scope)));

/** Keeps a value that has no name alive while `body` runs. */
function* holding<Result>(
  value: Value,
  scope: Scope,
  body: Suspendable<Result>,
): Suspendable<Result> {
  scope.held.push(value);
  try {
    return yield* body;
  } finally {
    scope.held.pop();
  }
}

function* loop(
  statement: Of<"if" | "while" | "for">,
  scope: Scope,
  advance: () => boolean,
): Running {
  const count = { line: statement.line, turns: 0 };
  const turn = () => {
    spendOperations(10);
    return advance();
  };
  scope.loops.push(count);
  try {
    for (; scope.host.quietly(statement, scope, turn); count.turns++) {
      const jump = yield* block(statement.body, scope);
      if (jump?.kind === "break") return undefined;
      if (jump?.kind === "return") return jump;
    }
  } finally {
    scope.loops.pop();
  }
  return yield* block(statement.otherwise, scope);
}

function forLoop(statement: Of<"for">, scope: Scope): Running {
  const items = scope.host.quietly(statement, scope, () =>
    iteratorOf(evaluate(statement.source, scope)),
  );
  const advance = () => {
    const next = items.next();
    if (next !== undefined) assign(statement.target, next, scope);
    return next !== undefined;
  };
  return holding(items, scope, loop(statement, scope, advance));
}

function* withBlock(statement: Of<"with">, scope: Scope): Running {
  const inHeader = <T>(run: () => T) => scope.host.quietly(statement, scope, run);
  const manager = inHeader(() => {
    const value = evaluate(statement.manager, scope);
    if (!(value instanceof PyObject && value.enter)) {
      throw typeError(`'${typeName(value)}' object does not support the context manager protocol`);
    }
    const entered = value.enter();
    if (statement.target) assign(statement.target, entered, scope);
    return value;
  });
  let jump: Jump;
  try {
    jump = yield* holding(manager, scope, block(statement.body, scope));
  } catch (error) {
    if (isCatchable(error) && exceptionOf(error) && inHeader(() => manager.exit?.(error)))
      return undefined;
    // A console session goes on after a refusal, and must not stay inside `no_grad`.
    if (!isCatchable(error) && !manager.type?.scripted) manager.exit?.(null);
    throw error;
  }
  inHeader(() => manager.exit?.(null));
  return jump;
}

function* tryBlock(statement: Of<"try">, scope: Scope): Running {
  let jump: Jump;
  let pending: PyError | undefined;
  try {
    jump = yield* attempt(statement, scope);
  } catch (error) {
    if (!isCatchable(error)) throw error;
    pending = error;
  }
  const instead = yield* holding(jump?.value ?? null, scope, block(statement.cleanup, scope));
  if (pending && !instead) throw pending;
  return instead ?? jump;
}

function* attempt({ body, handlers, otherwise }: Of<"try">, scope: Scope): Running {
  try {
    const jump = yield* block(body, scope);
    if (jump) return jump;
  } catch (error) {
    if (!isCatchable(error)) throw error;
    const exception = exceptionOf(error);
    const handler = handlers.find(({ types, ...site }) =>
      scope.host.quietly(
        site,
        scope,
        () => !types || isInstance(exception, evaluate(types, scope)),
      ),
    );
    if (!handler) throw error;
    if (handler.name) scope.set(handler.name, exception);
    scope.handling.push(error);
    try {
      return yield* block(handler.body, scope);
    } catch (later) {
      if (isCatchable(later) && later !== error)
        exceptionOf(later).fields.set("__context__", exception);
      throw later;
    } finally {
      scope.handling.pop();
      if (handler.name) scope.remove(handler.name);
    }
  }
  return yield* block(otherwise, scope);
}

function chosenCase(statement: Of<"match">, scope: Scope): Statement[] {
  const { host } = scope;
  const subject = host.quietly(statement, scope, () => evaluate(statement.subject, scope));
  const chosen = statement.cases.find(
    (each) =>
      host.quietly(each, scope, () => matches(each.pattern, subject, scope)) &&
      (!each.guard || holds(each.guard, each, scope)),
  );
  return chosen?.body ?? [];
}

function* suspend(statement: Of<"yield">, scope: Scope): Running {
  const here = <T>(run: () => T) => scope.host.quietly(statement, scope, run);
  const value = scope.host.step(statement, scope, () => act(statement, scope));
  const received = statement.delegates
    ? yield* holding(value, scope, delegate(value, here))
    : yield value;
  for (const target of statement.targets) here(() => assign(target, received, scope));
  return undefined;
}

/** `yield from source`. What is sent or thrown goes on to a generator. */
function* delegate(source: Value, here: <T>(run: () => T) => T): Suspendable<Value> {
  if (!(source instanceof PyGenerator)) {
    const items = here(() => iteratorOf(source));
    const next = () => here(() => items.next());
    for (let item = next(); item !== undefined; item = next()) yield item;
    return null;
  }
  let sent: Value | PyError = null;
  for (;;) {
    const item: Value | undefined = here(() => source.resume(sent));
    if (item === undefined) return source.result;
    try {
      sent = yield item;
    } catch (error) {
      if (!isCatchable(error)) throw error;
      sent = error;
    }
  }
}

function docstringOf([first]: Statement[]): Value {
  const isText =
    first?.kind === "expression" &&
    first.value.kind === "constant" &&
    typeof first.value.value === "string";
  return isText && first.value.kind === "constant" ? first.value.value : null;
}

function define(statement: Of<"def" | "class">, scope: Scope): void {
  const decorators = evaluateItems(statement.decorators, scope);
  const doc = docstringOf(statement.body);
  // The docstring stays in the body, and so is a step: stored links count steps that way.
  const [name, made] =
    statement.kind === "def"
      ? [statement.code.name, makeFunction(statement, doc, scope)]
      : [statement.name, makeClass(statement, doc, scope)];
  scope.set(
    name,
    decorators.reduceRight((inner, decorator) => call(decorator, [inner]), made),
  );
}

function makeFunction({ code, body, isGenerator }: Of<"def">, doc: Value, closure: Scope): Value {
  function* generate(scope: Scope) {
    return (yield* block(body, scope))?.value;
  }
  const made = new PyFunction(code, closure, evaluate, (scope) =>
    isGenerator
      ? new PyGenerator(code.qualifiedName, scope, generate(scope))
      : runBlock(body, scope),
  );
  made.fields.set("__doc__", doc);
  return made;
}

function makeClass(statement: Of<"class">, doc: Value, outer: Scope): Value {
  const bases = evaluateItems(statement.bases, outer);
  const keywords = evaluateKeywords(statement.keywords, outer);
  const scope = new Scope(outer.host, "class", outer, statement.names);
  scope.annotations = new Map();
  outer.host.activation(() => runBlock(statement.body, scope));
  const members = new Map(scope.variables)
    .set("__doc__", doc)
    .set("__annotations__", new Dict(scope.annotations));
  scope.variables.clear();
  scope.madeClass = defineClass({ name: statement.name, bases, members }, keywords);
  return scope.madeClass;
}
