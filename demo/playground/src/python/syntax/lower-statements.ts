// Lezer's statements as the interpreter's.
import { unsupported } from "../errors.ts";
import type { Context } from "./context.ts";
import { has, type Node, splitAt } from "./lezer.ts";
import {
  lower,
  lowerArguments,
  lowerCode,
  lowerItems,
  lowerList,
  lowerOptional,
  lowerTarget,
} from "./lower-expressions.ts";
import { lowerPatterns } from "./lower-patterns.ts";
import { syntaxError } from "./scan.ts";
import type { ActionForm, Expression, OtherForm, Site, Statement } from "./tree.ts";

type Form = ActionForm | OtherForm;

/** The statements that have no body. */
const SIMPLE: Record<string, (node: Node, context: Context) => Form | Form[]> = {
  ExpressionStatement: ({ children }, context) => evaluating([], lowerList(children, context)),
  YieldStatement: (node, context) => evaluating([], lower(node, context)),
  AssignStatement: assignment,
  UpdateStatement: ({ children }, context) => {
    const at = children.findIndex(({ type }) => type === "UpdateOp");
    const target = lowerTarget(children.slice(0, at), context);
    if ("items" in target)
      throw syntaxError(
        `cannot assign to ${target.text} with ${children[at].text}`,
        children[at].line,
      );
    const operator = children[at].text.slice(0, -1);
    return { kind: "update", target, operator, value: lowerList(children.slice(at + 1), context) };
  },
  DeleteStatement: ({ children }, context) => ({
    kind: "delete",
    targets: [lowerTarget(children.slice(1), context)],
  }),
  ReturnStatement: ({ children: [, ...value], line }, context) => {
    if (context.kind !== "function") throw syntaxError("'return' outside function", line);
    return { kind: "return", value: value.length > 0 ? lowerList(value, context) : null };
  },
  AssertStatement: ({ children }, context) => {
    const [test, message = null] = lowerItems(children.slice(1), context);
    return { kind: "assert", test, message };
  },
  RaiseStatement: ({ children: [, exception, link, cause], line }, context) => {
    if (link?.type === ",")
      throw syntaxError('raise needs parentheses, as in raise ValueError("why")', line);
    return {
      kind: "raise",
      exception: lowerOptional(exception, context),
      cause: lowerOptional(cause, context),
    };
  },
  PassStatement: () => ({ kind: "pass" }),
  TypeDefinition: () => ({ kind: "broken", error: unsupported("type statements") }),
  BreakStatement: (node, context) => jump("break", node, context),
  ContinueStatement: (node, context) => jump("continue", node, context),
  ScopeStatement: ({ children: [keyword, ...names], line }, context) => {
    if (keyword.type === "nonlocal" && context.kind === "script") {
      throw syntaxError("nonlocal declaration not allowed at module level", line);
    }
    const declared = keyword.type === "global" ? context.names.global : context.names.nonlocal;
    for (const [name] of splitAt(names, ",")) declared.add(name.text);
    return [];
  },
  ImportStatement: importStatement,
  PrintStatement: ({ line }) => {
    throw syntaxError("print needs parentheses, as in print(x)", line);
  },
};

function evaluating(targets: Expression[], value: Expression): Form {
  if (value.kind === "yield")
    return { kind: "yield", targets, value: value.value, delegates: value.delegates };
  return targets.length > 0 ? { kind: "assign", targets, value } : { kind: "expression", value };
}

function assignment({ children }: Node, context: Context): Form[] {
  const groups = splitAt(
    children.filter(({ type }) => type !== "TypeDef"),
    "AssignOp",
  );
  const type = children.find(({ type }) => type === "TypeDef")?.children[1].text;
  const forms: Form[] = type ? [{ kind: "annotation", name: children[0].text, type }] : [];
  if (groups.length === 1) return forms;
  const targets = groups.slice(0, -1).map((target) => lowerTarget(target, context));
  return [...forms, evaluating(targets, lowerList(groups[groups.length - 1], context))];
}

function jump(kind: "break" | "continue", { line }: Node, context: Context): Form {
  if (context.loops === 0) throw syntaxError(`'${kind}' outside loop`, line);
  return { kind };
}

function importStatement({ children }: Node, context: Context): Form {
  const words = children.filter(({ type }) => type !== "(" && type !== ")");
  const keyword = words.findIndex(({ type }) => type === "import");
  const pathOf = (nodes: Node[]) =>
    nodes
      .map(({ text }) => text)
      .join("")
      .split(".");
  const imports = splitAt(words.slice(keyword + 1), ",").map((group) => {
    const [path, alias] = splitAt(group, "as");
    context.bind((alias ?? path)[0].text);
    return { path: pathOf(path), alias: alias?.[0].text ?? null };
  });
  return { kind: "import", from: keyword > 0 ? pathOf(words.slice(1, keyword)) : null, imports };
}

/** One part of a statement that has bodies, such as an `elif`. */
interface Clause {
  keyword: string;
  header: Node[];
  site: Site;
  body: Node[];
}

function clausesOf({ children }: Node, { source, blockEnd }: Context): Clause[] {
  const bodies = children.filter(({ type }) => type === "Body");
  return splitAt(children, "Body").map(([keyword, ...header], at) => {
    const [colon, ...body] = bodies[at].children;
    const text = source.slice(keyword.from, colon.from + 1);
    const site = { line: keyword.line, lastLine: colon.line, text, blockEnd, topLevel: false };
    return { keyword: keyword.type, header, site, body };
  });
}

const bodyOf = (clauses: Clause[], keyword: string, context: Context) =>
  lowerBlock(clauses.find((clause) => clause.keyword === keyword)?.body ?? [], context);

function loopBodies(clauses: Clause[], context: Context) {
  context.loops++;
  const body = lowerBlock(clauses[0].body, context);
  context.loops--;
  return { body, otherwise: bodyOf(clauses, "else", context) };
}

function branches([first, ...others]: Clause[], context: Context): Statement[] {
  if (!first) return [];
  if (first.keyword === "else") return lowerBlock(first.body, context);
  if (first.header.length === 0) throw syntaxError("elif needs a condition", first.site.line);
  const test = lower(first.header[0], context);
  const body = lowerBlock(first.body, context);
  return [{ ...first.site, kind: "if", test, body, otherwise: branches(others, context) }];
}

/** The statements that have a body. Each takes the site of its first clause. */
const COMPOUND: Record<
  string,
  (clauses: Clause[], context: Context, decorators: Expression[]) => Form
> = {
  IfStatement: (clauses, context) => branches(clauses, context)[0],
  WhileStatement: (clauses, context) => ({
    kind: "while",
    test: lower(clauses[0].header[0], context),
    ...loopBodies(clauses, context),
  }),
  ForStatement: (clauses, context) => {
    const [target, source] = splitAt(clauses[0].header, "in");
    const header = { target: lowerTarget(target, context), source: lowerList(source, context) };
    return { kind: "for", ...header, ...loopBodies(clauses, context) };
  },
  WithStatement: ([{ header, site, body }], context) =>
    splitAt(header, ",").reduceRight(
      (inner, [manager, , name]): Statement[] => {
        const target = name ? lowerTarget([name], context) : null;
        return [{ ...site, kind: "with", manager: lower(manager, context), target, body: inner }];
      },
      lowerBlock(body, context),
    )[0],
  TryStatement: (clauses, context) => {
    if (clauses.length === 1)
      throw syntaxError("expected 'except' or 'finally' block", clauses[0].site.line);
    if (clauses.some(({ header }) => has(header, "*")))
      return { kind: "broken", error: unsupported("except*") };
    const optional = clauses.some(({ header: [types] }) =>
      /\b(Import|ModuleNotFound)Error\b/.test(types?.text ?? ""),
    );
    return {
      kind: "try",
      body: bodyOf(clauses, "try", context).map((statement) =>
        statement.kind === "import" ? { ...statement, optional } : statement,
      ),
      handlers: clauses
        .filter(({ keyword }) => keyword === "except")
        .map(({ site, header: [types, link, name], body }) => {
          if (link?.type === ",")
            throw syntaxError("multiple exception types must be parenthesized", site.line);
          const header = {
            types: lowerOptional(types, context),
            name: name ? context.bind(name.text) : null,
          };
          return { ...site, ...header, body: lowerBlock(body, context) };
        }),
      otherwise: bodyOf(clauses, "else", context),
      cleanup: bodyOf(clauses, "finally", context),
    };
  },
  FunctionDefinition: ([{ header, body: nodes }], context, decorators) => {
    const list = header.find(({ type }) => type === "ParamList")?.children.slice(1, -1) ?? [];
    const { code, inner } = lowerCode(context.bind(header[0].text), list, context);
    const body = lowerBlock(nodes, inner);
    return { kind: "def", code, body, isGenerator: inner.yields, decorators };
  },
  ClassDefinition: ([{ header, body }], context, decorators) => {
    const { args: bases, keywords } = lowerArguments(
      header.find(({ type }) => type === "ArgList"),
      context,
    );
    const name = context.bind(header[0].text);
    const inner = context.inner("class", name);
    return {
      kind: "class",
      name,
      bases,
      keywords,
      names: inner.names,
      body: lowerBlock(body, inner),
      decorators,
    };
  },
};

function decorator({ children: [, first, ...rest], text }: Node, context: Context): Expression {
  return rest.reduce(
    (callee: Expression, part): Expression => {
      if (part.type === "ArgList")
        return { kind: "call", callee, ...lowerArguments(part, context), text };
      return part.type === "."
        ? callee
        : { kind: "attribute", object: callee, name: part.text, text };
    },
    lower(first, context),
  );
}

function matchStatement({ children, line, text }: Node, context: Context): Statement {
  const clauses = children[children.length - 1].children.slice(1);
  const cases = clauses.map((clause) => {
    const [{ site, header, body }] = clausesOf(clause, context);
    const pattern = lowerPatterns(
      header.filter(({ type }) => type !== "Guard"),
      context,
    );
    const guard = lowerOptional(header.find(({ type }) => type === "Guard")?.children[1], context);
    return { ...site, pattern, guard, body: lowerBlock(body, context) };
  });
  const site = {
    line,
    lastLine: line,
    text: text.split("\n")[0],
    blockEnd: context.blockEnd,
    topLevel: false,
  };
  return { ...site, kind: "match", subject: lowerList(children.slice(1, -1), context), cases };
}

function lowerStatement(node: Node, context: Context, topLevel: boolean): Statement[] {
  const { type, line, lastLine, children } = node;
  if (type === "StatementGroup")
    return lowerBlock(
      children.filter((child) => child.type !== ";"),
      context,
    );
  if (type === "MatchStatement") return [matchStatement(node, context)];
  if (type in SIMPLE) {
    const site = { line, lastLine, text: node.text, blockEnd: context.blockEnd, topLevel };
    return [SIMPLE[type](node, context)].flat().map((form) => ({ ...site, ...form }));
  }
  const decorators = children.filter((child) => child.type === "Decorator");
  const compound = decorators.length > 0 ? children[children.length - 1] : node;
  const clauses = clausesOf(compound, context);
  const [{ site, keyword }] = clauses;
  if (keyword === "async") return [{ ...site, kind: "broken", error: unsupported("async code") }];
  const lowered = decorators.map((each) => decorator(each, context));
  return [{ ...site, ...COMPOUND[compound.type](clauses, context, lowered) }];
}

export function lowerBlock(nodes: Node[], context: Context, topLevel = false): Statement[] {
  return nodes.flatMap((node) => lowerStatement(node, context, topLevel));
}
