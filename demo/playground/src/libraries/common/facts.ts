import { unsupported } from "../../python/errors.ts";
import { PyObject, type Value } from "../../python/values.ts";

/** An object that only answers questions, such as `finfo` gives. */
export class Facts extends PyObject {
  constructor(
    readonly typeName: string,
    private readonly facts: Record<string, Value>,
    private readonly text?: string,
    /** What it prints, if that is not its repr. */
    private readonly printed = text,
  ) {
    super();
  }
  override attribute = (name: string) =>
    Object.hasOwn(this.facts, name) ? this.facts[name] : undefined;
  override repr = () => this.known(this.text);
  override str = () => this.known(this.printed);

  private known(text?: string): string {
    if (text !== undefined) return text;
    throw unsupported(`the text of a ${this.typeName}`);
  }
}
