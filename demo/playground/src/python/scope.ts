import { PyError, suggestion, unsupported } from "./errors.ts";
import type { Syntax } from "./syntax.ts";
import { PyObject, type Value } from "./values.ts";

/** Builtins that Python has and the playground lacks, so that a use is no NameError. */
const ABSENT =
  /^(staticmethod|classmethod|property|(get|set|has)attr|dict|set|bytes|filter|iter|next|pow|bin|dir|open|input)$/;

/** What the interpreter needs from the program around it. */
export interface Host {
  module(name: string): Value | undefined;
  /** Runs one statement that has no body. `run` gives the value that it computed, if any. */
  step(statement: Syntax, scope: Scope, run: () => Value): Value;
  /** Runs something that earns a place on the timeline only by failing. */
  quietly<T>(statement: Syntax, scope: Scope, run: () => T): T;
  /** Keeps a value that has no name alive during `run`. */
  holding<T>(value: Value, run: () => T): T;
}

/** The variables of the script, or of one call of a function. */
export class Scope extends PyObject {
  readonly typeName = "scope";
  readonly variables = new Map<string, Value>();
  /** The names that a `global` statement has sent to the script's scope. */
  readonly globalNames = new Set<string>();

  constructor(
    readonly host: Host,
    readonly parent: Scope | null = null,
  ) {
    super();
  }

  /** This scope and those around it, outermost first. The builtins come first, then the script's. */
  get chain(): Scope[] {
    return [...(this.parent?.chain ?? []), this];
  }

  override children = (): Value[] => [...this.variables.values(), this.parent];

  get(name: string): Value {
    for (let scope: Scope | null = this; scope; scope = scope.parent) {
      const value = scope.variables.get(name);
      if (value !== undefined) return value;
    }
    if (ABSENT.test(name)) throw unsupported(`Python's ${name}`);
    const known = this.chain.flatMap((scope) => [...scope.variables.keys()]);
    throw new PyError(
      "NameError",
      `name '${name}' is not defined. ${suggestion(name, known)}`.trim(),
    );
  }

  set(name: string, value: Value): void {
    (this.globalNames.has(name) ? this.chain[1] : this).variables.set(name, value);
  }
}
