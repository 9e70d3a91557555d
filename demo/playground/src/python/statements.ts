import { isInstance } from "./builtins.ts";
import { classOf } from "./classes.ts";
import { Halt, PyError, typeError, unsupported } from "./errors.ts";
import {
  assign,
  callWith,
  evaluate,
  evaluateList,
  placeOf,
  unsupportedSyntax,
} from "./expressions.ts";
import { str } from "./format.ts";
import { PyFunction } from "./functions.ts";
import { importNames } from "./imports.ts";
import { spendOperations } from "./limits.ts";
import { attribute } from "./members.ts";
import { call } from "./natives.ts";
import { update } from "./operators.ts";
import { Scope } from "./scope.ts";
import { inside, type Syntax, splitAt } from "./syntax.ts";
import { Exception, iterate, PyObject, truth, typeName, type Value } from "./values.ts";

/** How a statement leaves its block early. */
type Jump = { kind: "break" | "continue" | "return"; value: Value } | undefined;

/** The statements that are steps on the timeline. Each gives the value that it computed. */
const STEPS: Record<string, (nodes: Syntax[], scope: Scope) => Value> = {
  ExpressionStatement: evaluateList,
  ReturnStatement: (nodes, scope) => evaluateList(nodes.slice(1), scope),
  AssignStatement: (nodes, scope) => {
    const groups = splitAt(
      nodes.filter(({ type }) => type !== "TypeDef"),
      "AssignOp",
    );
    const value = groups.length > 1 ? evaluateList(groups[groups.length - 1], scope) : null;
    for (const targets of groups.slice(0, -1)) assign(targets, value, scope);
    return value;
  },
  UpdateStatement: ([target, operator, ...rest], scope) => {
    const place = placeOf(target, scope);
    const value = update(operator.text.slice(0, -1), place.get(), evaluateList(rest, scope));
    place.set(value);
    return value;
  },
  DeleteStatement: (nodes, scope) => {
    for (const [target] of splitAt(nodes.slice(1), ",")) {
      if (target.type !== "VariableName") throw unsupported("del of anything but a name");
      scope.get(target.text);
      scope.variables.delete(target.text);
    }
    return null;
  },
  AssertStatement: ([, test, , message], scope) => {
    if (truth(evaluate(test, scope))) return null;
    throw new PyError("AssertionError", message ? str(evaluate(message, scope)) : test.text);
  },
  RaiseStatement: ([, raised], scope) => {
    if (!raised) throw unsupported("a bare raise", "Name the error, as in: raise e");
    const value = evaluate(raised, scope);
    const exception = value instanceof Exception ? value : call(value, []);
    throw exception instanceof Exception ? exception.error : typeError("only errors can be raised");
  },
};

const OTHERS: Record<string, (node: Syntax, scope: Scope) => Jump> = {
  PassStatement: () => undefined,
  BreakStatement: () => ({ kind: "break", value: null }),
  ContinueStatement: () => ({ kind: "continue", value: null }),
  StatementGroup: (node, scope) => executeAll(node.children, scope),
  ImportStatement: (node, scope) => void importNames(node.children, scope),
  FunctionDefinition: (node, scope) => void scope.set(node.children[1].text, define(node, scope)),
  DecoratedStatement: decorated,
  IfStatement: (node, scope) => {
    const chosen = clausesOf(node).find(
      ({ keyword, header }) => keyword === "else" || truth(evaluateList(header, scope)),
    );
    return chosen && executeAll(chosen.body, scope);
  },
  ForStatement: (node, scope) => {
    const [targets, source] = splitAt(clausesOf(node)[0].header, "in");
    const items = evaluateList(source, scope);
    const iterator = iterate(items)[Symbol.iterator]();
    const advance = () => {
      const { done, value } = iterator.next();
      if (!done) assign(targets, value, scope);
      return !done;
    };
    return scope.host.holding(items, () => loop(node, scope, advance));
  },
  WhileStatement: (node, scope) =>
    loop(node, scope, () => truth(evaluate(node.children[1], scope))),
  WithStatement: (node, scope) => {
    const [{ header, body }] = clausesOf(node);
    const enter = ([first, ...others]: Syntax[][]): Jump => {
      if (!first) return executeAll(body, scope);
      const manager = evaluate(first[0], scope);
      if (!(manager instanceof PyObject && manager.within)) {
        throw typeError(`'${typeName(manager)}' object cannot open a with block`);
      }
      return manager.within(() => enter(others));
    };
    return enter(splitAt(header, ","));
  },
  TryStatement: tryStatement,
  ScopeStatement: ({ children: [keyword, ...names] }, scope) => {
    if (keyword.type !== "global") throw unsupported(keyword.text);
    for (const [name] of splitAt(names, ",")) scope.globalNames.add(name.text);
    return undefined;
  },
  PrintStatement: () => {
    throw new Halt("SyntaxError", "print needs parentheses, as in print(x)");
  },
  ClassDefinition: (node, scope) => {
    const [{ header, body }] = clausesOf(node);
    const [name, list] = header;
    const bases = splitAt(list ? inside(list) : [], ",").map((base) => evaluateList(base, scope));
    const members = new Scope(scope.host, scope);
    executeAll(body, members);
    return void scope.set(name.text, classOf(name.text, bases, members));
  },
};

export function executeAll(statements: Syntax[], scope: Scope): Jump {
  for (const statement of statements) {
    const jump = statement.children.length > 0 ? execute(statement, scope) : undefined;
    if (jump) return jump;
  }
  return undefined;
}

function execute(node: Syntax, scope: Scope): Jump {
  if (Object.hasOwn(STEPS, node.type)) {
    const value = scope.host.step(node, scope, () => STEPS[node.type](node.children, scope));
    return node.type === "ReturnStatement" ? { kind: "return", value } : undefined;
  }
  return scope.host.quietly(node, scope, () => {
    if (!Object.hasOwn(OTHERS, node.type)) throw unsupportedSyntax(node);
    return OTHERS[node.type](node, scope);
  });
}

/** The parts of a compound statement, each a keyword, a header and a body. */
function clausesOf({ children }: Syntax) {
  const bodies = children.filter(({ type }) => type === "Body");
  return splitAt(children, "Body").map(([keyword, ...header], at) => {
    if (keyword.type === "async") throw unsupported("async code");
    return { keyword: keyword.type, header, body: bodies[at].children };
  });
}

function loop(node: Syntax, scope: Scope, advance: () => boolean): Jump {
  const [{ body }, otherwise] = clausesOf(node);
  while (advance()) {
    spendOperations(10);
    const jump = executeAll(body, scope);
    if (jump?.kind === "break") return undefined;
    if (jump?.kind === "return") return jump;
  }
  return otherwise && executeAll(otherwise.body, scope);
}

function tryStatement(node: Syntax, scope: Scope): Jump {
  const clauses = clausesOf(node);
  const run = (keyword: string) =>
    executeAll(clauses.find((clause) => clause.keyword === keyword)?.body ?? [], scope);
  const catchable = (error: unknown) => error instanceof PyError && !(error instanceof Halt);

  const attempt = (): Jump => {
    try {
      const jump = run("try");
      if (jump) return jump;
    } catch (error) {
      if (!catchable(error)) throw error;
      const exception = new Exception(error as PyError);
      const handler = clauses.find(
        ({ keyword, header: [types] }) =>
          keyword === "except" && (!types || isInstance(exception, evaluate(types, scope))),
      );
      if (!handler) throw error;
      if (handler.header[2]) scope.set(handler.header[2].text, exception);
      return executeAll(handler.body, scope);
    }
    return run("else");
  };

  let jump: Jump;
  try {
    jump = attempt();
  } catch (error) {
    const instead = catchable(error) ? run("finally") : undefined;
    if (instead) return instead;
    throw error;
  }
  return scope.host.holding(jump?.value ?? null, () => run("finally")) ?? jump;
}

function define(node: Syntax, scope: Scope): PyFunction {
  if (node.type !== "FunctionDefinition") throw unsupportedSyntax(node);
  const [
    {
      header: [name, parameters],
      body,
    },
  ] = clausesOf(node);
  return new PyFunction(
    name.text,
    inside(parameters),
    scope,
    (fallback) => evaluate(fallback, scope),
    (inner) => executeAll(body, inner)?.value ?? null,
  );
}

function decorated({ children }: Syntax, scope: Scope): Jump {
  const plain = define(children[children.length - 1], scope);
  const wrap = (inner: Value, { children: [, first, ...rest] }: Syntax) => {
    let decorator = scope.get(first.text);
    for (const part of rest) {
      if (part.type === "ArgList") decorator = callWith(decorator, part, scope);
      else if (part.type !== ".") decorator = attribute(decorator, part.text);
    }
    return call(decorator, [inner]);
  };
  scope.set(plain.name, children.slice(0, -1).reduceRight(wrap, plain));
  return undefined;
}
