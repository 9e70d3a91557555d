import { unsupported } from "../../python/errors.ts";
import { PyObject, type Value } from "../../python/values.ts";

/** An object that only answers questions, such as `finfo` gives. */
export class Facts extends PyObject {
  constructor(
    readonly typeName: string,
    private readonly facts: Record<string, Value>,
    private readonly text?: string,
    /** What it prints, if that is not its repr. Null if the playground lacks that text. */
    private readonly printed: string | null | undefined = text,
  ) {
    super();
  }
  override attribute = (name: string) =>
    Object.hasOwn(this.facts, name) ? this.facts[name] : undefined;
  override repr = () => this.known(this.text);
  override str = () => this.known(this.printed);

  private known(text?: string | null): string {
    if (text) return text;
    throw unsupported(`the text of a ${this.typeName}`);
  }
}
