import { PyError, suggestion, unsupported } from "./errors.ts";
import { Module } from "./natives.ts";
import type { Action, Names, Site } from "./syntax/tree.ts";
import { PyObject, type Value } from "./values.ts";

/** Builtins that Python has and the playground lacks, so that a use is no NameError. */
const ABSENT =
  /^(aiter|anext|breakpoint|compile|dir|exec|help|input|memoryview|get_ipython|__file__|__doc__|__import__|[A-Z]\w+(Error|Warning))$/;

/** What the interpreter needs from the program around it. */
export interface Host {
  module(name: string): Value | undefined;
  /** Runs a statement that is a step on the timeline. `run` gives the value that it computed, if any. */
  step(action: Action, scope: Scope, run: () => Value): Value;
  /** Runs something that earns a place on the timeline only by failing, such as a loop's header. */
  quietly<T>(site: Site, scope: Scope, run: () => T): T;
  /** Runs a function's body, or a generator up to its next item. Its caller's values must outlive it. */
  activation<T>(run: () => T): T;
}

/** A builtin that looks at the variables of its caller, as `locals()` does. */
export class ScopeReader extends PyObject {
  readonly typeName = "builtin_function_or_method";
  constructor(readonly read: (scope: Scope, args: Value[]) => Value) {
    super();
  }
  override call(): Value {
    throw unsupported("eval, globals or locals when another function calls it");
  }
}

export type ScopeKind = "builtins" | "script" | "function" | "class" | "comprehension";

/** The variables of the script, of a class body, or of one call of a function. */
export class Scope extends PyObject {
  readonly typeName = "scope";
  readonly variables = new Map<string, Value>();
  /** Values that have no name and are still needed, such as what a loop goes through. */
  readonly held: Value[] = [];
  /** The loops that are running, outermost first. */
  readonly loops: { line: number; turns: number }[] = [];
  /** The errors whose `except` clauses are running, innermost last. */
  readonly handling: PyError[] = [];
  /** Of a class body: the text of each annotation, by name, and then the class that it made. */
  annotations?: Map<string, string>;
  madeClass?: Value;

  constructor(
    readonly host: Host,
    readonly kind: ScopeKind,
    readonly parent: Scope | null = null,
    private readonly names?: Names,
  ) {
    super();
  }

  /** The scopes whose names this one sees, outermost first. Methods do not see their class's. */
  get chain(): Scope[] {
    return [...(this.parent?.chain.filter(({ kind }) => kind !== "class") ?? []), this];
  }

  override children(): Iterable<Value> {
    return [...this.variables.values(), this.held, this.parent, this.madeClass ?? null];
  }

  /** The scope that an assignment to `name` changes. */
  private ownerOf(name: string): Scope {
    if (this.names?.global.has(name)) return this.chain[1];
    if (!this.names?.nonlocal.has(name)) return this;
    const owner = this.chain.findLast((scope) => scope.isLocal(name));
    if (!owner) throw new PyError("SyntaxError", `no binding for nonlocal '${name}' found`);
    return owner;
  }

  private isLocal(name: string): boolean {
    const { names, kind } = this;
    if (kind !== "function" || !names?.assigned.has(name)) return false;
    return !names.global.has(name) && !names.nonlocal.has(name);
  }

  get(name: string): Value {
    for (let scope: Scope | null = this; scope; scope = scope.parent) {
      if (scope.kind === "class" && scope !== this) continue;
      if (scope.names?.global.has(name)) return scope.chain[1].get(name);
      const value = scope.variables.get(name);
      if (value !== undefined) return value;
      if (!scope.isLocal(name)) continue;
      const message = `cannot access local variable '${name}' where it is not associated with a value`;
      throw new PyError("UnboundLocalError", message);
    }
    if (ABSENT.test(name)) throw unsupported(`Python's ${name}`);
    throw new PyError("NameError", `name '${name}' is not defined`, this.adviceOn(name));
  }

  /** What a name that is not defined may have meant. */
  private adviceOn(name: string): string {
    if (name === "self") return "These lines belong in a method. Paste its class too.";
    if (this.host.module(name) !== undefined) return `Did you forget to import ${name}?`;
    const variables = new Map(this.chain.flatMap((scope) => [...scope.variables]));
    const ownNames = this.chain.slice(1).flatMap((scope) => [...scope.variables.keys()]);
    // A module with two names is offered under the first.
    const qualified = [...variables]
      .filter(([, value]) => name.length > 1 && value instanceof Module && value.members.has(name))
      .filter(([, module], at, all) => all.findIndex(([, other]) => other === module) === at)
      .map(([alias]) => `${alias}.${name}`)
      .join(" or ");
    return (
      suggestion(name, ownNames) ||
      (qualified ? `Did you mean ${qualified}?` : suggestion(name, variables.keys()))
    );
  }

  set(name: string, value: Value): void {
    this.ownerOf(name).variables.set(name, value);
  }

  /** Whether the name had a value. */
  remove(name: string): boolean {
    return this.ownerOf(name).variables.delete(name);
  }
}
