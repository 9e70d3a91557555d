import { PyError, unsupported } from "./errors.ts";
import { limits } from "./limits.ts";
import { bind, type Parameter } from "./natives.ts";
import { Scope } from "./scope.ts";
import { type Syntax, splitAt } from "./syntax.ts";
import { type Keywords, listOf, PyObject, Tuple, type Value } from "./values.ts";

let callDepth = 0;

/** A `def` or a `lambda`. */
export class PyFunction extends PyObject {
  readonly typeName = "function";
  private readonly parameters: Parameter[];

  constructor(
    readonly name: string,
    parameterList: Syntax[],
    private readonly closure: Scope,
    evaluateDefault: (node: Syntax) => Value,
    private readonly body: (scope: Scope) => Value,
  ) {
    super();
    this.parameters = splitAt(parameterList, ",")
      .filter((group) => group.some(({ type }) => type === "VariableName"))
      .map((group) => {
        if (group[0].type === "**") throw unsupported("**keyword parameters");
        const rest = group[0].type === "*";
        const given = splitAt(group, "AssignOp")[1]?.[0];
        const fallback = rest ? [] : given && evaluateDefault(given);
        return { names: [group[rest ? 1 : 0].text], fallback, rest };
      });
  }

  override call(args: Value[], keywords: Keywords): Value {
    if (callDepth >= limits.callDepth) {
      throw new PyError("RecursionError", `calls are nested more than ${limits.callDepth} deep`);
    }
    const scope = new Scope(this.closure.host, this.closure);
    bind(this.name, this.parameters, args, keywords).forEach((value, at) => {
      const { names, rest } = this.parameters[at];
      scope.set(names[0], rest ? new Tuple(listOf(value)) : value);
    });
    callDepth++;
    try {
      return this.body(scope);
    } finally {
      callDepth--;
    }
  }

  override children = () => [this.closure, ...this.parameters.map((p) => p.fallback ?? null)];
  override attribute = (name: string) => (name === "__name__" ? this.name : undefined);
  override repr = () => `<function ${this.name}>`;
}
