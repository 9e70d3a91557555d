import { Halt, PyError, unsupported } from "./errors.ts";
import { attribute } from "./members.ts";
import { Module } from "./natives.ts";
import type { Scope } from "./scope.ts";
import type { Statement } from "./syntax/tree.ts";
import { PyObject, type Value } from "./values.ts";

/** A name whose value the playground could not make. Pasted code rarely uses all of its imports, so only a use fails. */
export class Missing extends PyObject {
  readonly typeName = "module";
  constructor(private readonly reason: string) {
    super();
  }
  private readonly refuse = (): never => {
    throw new Halt("Unsupported", this.reason);
  };
  override attribute = this.refuse;
  override setAttribute = this.refuse;
  override call = this.refuse;
  override item = this.refuse;
  override setItem = this.refuse;
  override iterate = this.refuse;
  override length = this.refuse;
  override scalar = this.refuse;
  override unary = this.refuse;
  override binary = this.refuse;
  override enter = this.refuse;
  override repr = this.refuse;
}

export function importNames(statement: Statement & { kind: "import" }, scope: Scope): void {
  const { from, imports, optional } = statement;
  const load = (path: string[]): Value => {
    try {
      const module = scope.host.module(path[0]);
      if (module === undefined && optional) {
        const advice = "The playground does not have it.";
        throw new PyError("ModuleNotFoundError", `No module named '${path[0]}'`, advice);
      }
      if (module === undefined) throw unsupported(`the module ${path[0] || "."}`);
      return path.slice(1).reduce(attribute, module);
    } catch (error) {
      if (error instanceof Halt && error.type === "Unsupported") return new Missing(error.message);
      throw error;
    }
  };
  for (const { path, alias } of imports) {
    const [name] = path;
    if (!from) scope.set(alias ?? name, load(alias ? path : [name]));
    else if (name !== "*") scope.set(alias ?? name, load([...from, name]));
    else {
      const module = load(from);
      if (!(module instanceof Module)) throw unsupported(`the module ${from.join(".")}`);
      for (const member of module.members.keys()) {
        if (!member.startsWith("_")) scope.set(member, module.attribute(member));
      }
    }
  }
}
