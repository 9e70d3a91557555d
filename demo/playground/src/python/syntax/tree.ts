// The syntax tree that the interpreter runs.
import type { Halt } from "../errors.ts";
import type { ParameterKind } from "../parameters.ts";
import type { Value } from "../values.ts";

export type Expression = { text: string } & ExpressionForm;

export type ExpressionForm =
  | { kind: "constant"; value: Value }
  | { kind: "name"; name: string }
  | { kind: "template"; parts: TemplatePart[] }
  | { kind: "tuple" | "list" | "set"; items: Expression[] }
  | { kind: "starred"; value: Expression }
  /** A null key is `**value`. */
  | { kind: "dict"; entries: { key: Expression | null; value: Expression }[] }
  /** The element of a dict's comprehension is a tuple of key and value. */
  | { kind: "comprehension"; into: Collection; element: Expression; loops: Loop[] }
  | { kind: "slice"; bounds: (Expression | null)[] }
  | { kind: "attribute"; object: Expression; name: string }
  | { kind: "item"; object: Expression; key: Expression }
  | { kind: "call"; callee: Expression; args: Expression[]; keywords: Keyword[] }
  | { kind: "unary"; operator: string; operand: Expression }
  | { kind: "binary"; operator: string; left: Expression; right: Expression }
  | { kind: "logical"; operator: "and" | "or"; left: Expression; right: Expression }
  | { kind: "comparison"; first: Expression; rest: { operator: string; operand: Expression }[] }
  | { kind: "conditional"; test: Expression; yes: Expression; no: Expression }
  | { kind: "named"; name: string; value: Expression }
  | { kind: "lambda"; code: Code; result: Expression }
  /** Only a whole statement, or the whole right side of `=`, can be suspended. */
  | { kind: "yield"; value: Expression | null; delegates: boolean }
  | { kind: "unsupported"; what: string };

export type Collection = "list" | "set" | "dict" | "generator";

/** Text, or a `{value!conversion:spec}` field of an f-string. */
export type TemplatePart = string | { value: Expression; conversion: string; spec: TemplatePart[] };

/** A null name is `**value`. */
export interface Keyword {
  name: string | null;
  value: Expression;
}

export interface Loop {
  target: Expression;
  source: Expression;
  conditions: Expression[];
}

/** How the names of one function, class body or script are bound. */
export interface Names {
  assigned: Set<string>;
  global: Set<string>;
  nonlocal: Set<string>;
}

/** What a `def` and a `lambda` have in common. */
export interface Code {
  name: string;
  /** With the class that it is in, as in `Net.forward`. */
  qualifiedName: string;
  parameters: { name: string; kind: ParameterKind; fallback: Expression | null }[];
  names: Names;
}

/** Where a statement, or the first line of a block, stands in the script. */
export interface Site {
  line: number;
  lastLine: number;
  text: string;
  /** The last line of the outermost statement around it. */
  blockEnd: number;
  /** Whether it stands alone on its lines, in no loop, branch or function. */
  topLevel: boolean;
}

/** A statement that is a step on the timeline. */
export type Action = Site & ActionForm;

export type ActionForm =
  | { kind: "expression"; value: Expression }
  | { kind: "assign"; targets: Expression[]; value: Expression }
  | { kind: "update"; target: Expression; operator: string; value: Expression }
  | { kind: "delete"; targets: Expression[] }
  | { kind: "return"; value: Expression | null }
  | { kind: "assert"; test: Expression; message: Expression | null }
  | { kind: "raise"; exception: Expression | null; cause: Expression | null }
  | { kind: "yield"; targets: Expression[]; value: Expression | null; delegates: boolean };

export type Statement = Action | (Site & OtherForm);

/** The site of a statement that has a body is its header. */
export type OtherForm =
  | { kind: "pass" | "break" | "continue" }
  /** `x: int`, which gives a dataclass a field. */
  | { kind: "annotation"; name: string; type: string }
  | {
      kind: "import";
      from: string[] | null;
      imports: { path: string[]; alias: string | null }[];
      /** Whether the script catches an ImportError from it, and so can do without the module. */
      optional?: boolean;
    }
  | { kind: "def"; code: Code; body: Statement[]; isGenerator: boolean; decorators: Expression[] }
  | {
      kind: "class";
      name: string;
      bases: Expression[];
      keywords: Keyword[];
      names: Names;
      body: Statement[];
      decorators: Expression[];
    }
  /** An `elif` is an `if` inside `otherwise`. */
  | { kind: "if" | "while"; test: Expression; body: Statement[]; otherwise: Statement[] }
  | {
      kind: "for";
      target: Expression;
      source: Expression;
      body: Statement[];
      otherwise: Statement[];
    }
  /** Each further manager is a `with` inside `body`. */
  | { kind: "with"; manager: Expression; target: Expression | null; body: Statement[] }
  | {
      kind: "try";
      body: Statement[];
      handlers: Handler[];
      otherwise: Statement[];
      cleanup: Statement[];
    }
  | { kind: "match"; subject: Expression; cases: Case[] }
  /** It cannot be read, or uses what the playground lacks. */
  | { kind: "broken"; error: Halt };

export interface Handler extends Site {
  types: Expression | null;
  name: string | null;
  body: Statement[];
}

export interface Case extends Site {
  pattern: Pattern;
  guard: Expression | null;
  body: Statement[];
}

export type Pattern =
  | { kind: "value"; value: Expression }
  /** The name `_` binds nothing. */
  | { kind: "capture"; name: string; inner: Pattern | null }
  | { kind: "either"; choices: Pattern[] }
  /** `star` is the position of the item that takes the rest, or -1. */
  | { kind: "sequence"; items: Pattern[]; star: number }
  | { kind: "mapping"; entries: [Expression, Pattern][]; rest: Pattern | null }
  | { kind: "class"; type: Expression; args: Pattern[]; keywords: [string, Pattern][] };
