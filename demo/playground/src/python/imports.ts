import { Halt, unsupported } from "./errors.ts";
import { attribute } from "./members.ts";
import { Module } from "./natives.ts";
import type { Scope } from "./scope.ts";
import { type Syntax, splitAt } from "./syntax.ts";
import { PyObject, type Value } from "./values.ts";

/** An import that the playground lacks. Pasted code rarely uses all of its imports, so only a use fails. */
class Missing extends PyObject {
  readonly typeName = "module";
  constructor(private readonly reason: string) {
    super();
  }
  override attribute = (): never => {
    throw new Halt("Unsupported", this.reason);
  };
  override call = this.attribute;
  override item = this.attribute;
}

function lazily(load: () => Value): Value {
  try {
    return load();
  } catch (error) {
    if (error instanceof Halt && error.type === "Unsupported") return new Missing(error.message);
    throw error;
  }
}

export function importNames(nodes: Syntax[], scope: Scope): void {
  const load = (path: Syntax[]) => {
    const [root, ...members] = path.filter(({ type }) => type !== ".").map(({ text }) => text);
    const module = scope.host.module(root);
    if (module === undefined) {
      throw unsupported(`the module ${root ?? "."}`, "It has torch, numpy, math and stridewise.");
    }
    return members.reduce(attribute, module);
  };
  const words = nodes.filter(({ type }) => type !== "(" && type !== ")");
  const keyword = words.findIndex(({ type }) => type === "import");
  const source = keyword > 0 ? lazily(() => load(words.slice(1, keyword))) : null;
  for (const group of splitAt(words.slice(keyword + 1), ",")) {
    const [path, alias] = splitAt(group, "as");
    const first = path[0].text;
    if (first === "*" && source instanceof Module) {
      for (const [name, member] of source.members) scope.set(name, member);
      continue;
    }
    const value = lazily(() => (source === null ? load(path) : attribute(source, first)));
    scope.set(
      alias?.[0].text ?? first,
      alias || source !== null ? value : lazily(() => load(path.slice(0, 1))),
    );
  }
}
