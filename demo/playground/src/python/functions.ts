import { Dict, PyIterator } from "./containers.ts";
import {
  attributeError,
  isCatchable,
  PyError,
  runtimeError,
  typeError,
  valueError,
} from "./errors.ts";
import { errorOf, exceptionClasses, raised } from "./exceptions.ts";
import { limits, overLimit, spendOperations } from "./limits.ts";
import { BoundMethod, boundMethod, methodsOf } from "./natives.ts";
import { bind, type Signature } from "./parameters.ts";
import { Scope } from "./scope.ts";
import type { Code, Expression } from "./syntax/tree.ts";
import { identityOf, type Keywords, PyObject, Tuple, type Value } from "./values.ts";

let depth = 0;

function nested<T>({ host }: Scope, run: () => T): T {
  if (depth >= limits.callDepth) {
    throw overLimit(limits.callDepth, "nested calls", "Does a recursion never end?");
  }
  spendOperations(5);
  depth++;
  try {
    return host.activation(run);
  } finally {
    depth--;
  }
}

/** A `def` or a `lambda`. */
export class PyFunction extends PyObject {
  readonly typeName = "function";
  readonly fields: Map<string, Value>;
  private readonly signature: Signature;

  constructor(
    private readonly code: Code,
    private readonly closure: Scope,
    evaluate: (fallback: Expression, scope: Scope) => Value,
    private readonly body: (scope: Scope) => Value,
  ) {
    super();
    const parameters = code.parameters.map(({ name, kind, fallback }) => ({
      names: [name],
      kind,
      fallback: fallback ? evaluate(fallback, closure) : undefined,
    }));
    this.signature = { name: code.qualifiedName, parameters, native: false };
    const fields = {
      __name__: code.name,
      __qualname__: code.qualifiedName,
      __module__: "__main__",
      __doc__: null,
    };
    this.fields = new Map(Object.entries(fields));
  }

  override call(args: Value[], keywords: Keywords): Value {
    const { closure, code } = this;
    const scope = new Scope(closure.host, "function", closure, code.names);
    for (const [at, value] of bind(this.signature, args, keywords).entries()) {
      const { name, kind } = code.parameters[at];
      scope.variables.set(name, kind === "rest" ? new Tuple(value as Value[]) : value);
    }
    return nested(scope, () => this.body(scope));
  }

  override readThrough(receiver: Value | undefined): Value {
    return receiver === undefined ? this : new BoundMethod(this, receiver);
  }
  override attribute(name: string): Value | undefined {
    const field =
      name === "__dict__" ? new Dict() : name === "__call__" ? this : this.fields.get(name);
    if (field !== undefined || name.startsWith("__")) return field;
    throw attributeError(`'function' object has no attribute '${name}'`);
  }
  override setAttribute(name: string, value: Value): void {
    this.fields.set(name, value);
  }
  override children(): Iterable<Value> {
    const fallbacks = this.signature.parameters.map(({ fallback }) => fallback ?? null);
    return [this.closure, ...this.fields.values(), ...fallbacks];
  }
  override repr(): string {
    return `<function ${this.fields.get("__qualname__")} at 0x${identityOf(this).toString(16)}>`;
  }
}

/** Code that can be suspended: it yields items, is sent values, and ends with a `Result`. */
export type Suspendable<Result> = Generator<Value, Result, Value>;

export class PyGenerator extends PyIterator {
  private state: "new" | "running" | "suspended" = "new";
  /** What its `return` gave. */
  result: Value = null;

  constructor(
    private readonly name: string,
    private readonly scope: Scope,
    private readonly body: Suspendable<Value | undefined>,
  ) {
    super("generator", [], [scope]);
  }

  /** Runs on to the next item, with `sent` as the value of the `yield`, or raised from it. */
  resume(sent: Value | PyError): Value | undefined {
    if (this.state === "running") throw valueError("generator already executing");
    if (this.state === "new" && sent !== null && !(sent instanceof PyError)) {
      throw typeError("can't send non-None value to a just-started generator");
    }
    this.state = "running";
    try {
      const { done, value } = nested(this.scope, () =>
        sent instanceof PyError ? this.body.throw(sent) : this.body.next(sent),
      );
      if (!done) return value;
      this.result = value ?? null;
      return undefined;
    } catch (error) {
      const leaked = isCatchable(error) && error.type === "StopIteration" && error !== sent;
      throw leaked ? runtimeError("generator raised StopIteration") : error;
    } finally {
      this.state = "suspended";
    }
  }

  /** As `resume`, and raises StopIteration at the end. */
  send(sent: Value | PyError): Value {
    const item = this.resume(sent);
    if (item !== undefined) return item;
    throw errorOf(exceptionClasses.StopIteration, ...(this.result === null ? [] : [this.result]));
  }

  override next(): Value | undefined {
    return this.resume(null);
  }
  override attribute(name: string): Value | undefined {
    return boundMethod(generatorMethods, this as PyGenerator, name);
  }
  override repr(): string {
    return `<generator object ${this.name} at 0x${identityOf(this).toString(16)}>`;
  }
}

const generatorMethods = methodsOf<PyGenerator>({
  "send(value)": (generator, value) => generator.send(value),
  "throw(exception)": (generator, exception) => generator.send(raised(exception)),
  "close()": (generator) => {
    // It has a line already, since closing a generator is no failure to show.
    const exit = Object.assign(new PyError("GeneratorExit", ""), { line: -1 });
    try {
      if (generator.resume(exit) === undefined) return null;
    } catch (error) {
      if (error === exit) return null;
      throw error;
    }
    throw runtimeError("generator ignored GeneratorExit");
  },
});
