import { unsupported } from "../../python/errors.ts";
import { PyObject, type Value } from "../../python/values.ts";

/** An object that only answers questions, such as `finfo` gives. */
export class Facts extends PyObject {
  constructor(
    readonly typeName: string,
    private readonly facts: Record<string, Value>,
    private readonly text?: string,
  ) {
    super();
  }
  override attribute = (name: string) =>
    Object.hasOwn(this.facts, name) ? this.facts[name] : undefined;
  override repr(): string {
    if (this.text === undefined) throw unsupported(`the text of a ${this.typeName}`);
    return this.text;
  }
}
