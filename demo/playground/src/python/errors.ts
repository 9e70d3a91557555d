import type { PyObject } from "./values.ts";

/** An exception that the script can catch. */
export class PyError extends Error {
  /** The line of the innermost statement that it passed through. */
  line = 0;
  /** The object that the script sees, once it has made or caught one. */
  exception: PyObject | null = null;
  /** Called when the script reads its text, as `print(error)` does. */
  onRead?: () => void;

  /**
   * @param type the nearest built-in class, such as "ValueError"
   * @param text what `str(error)` gives
   * @param advice shown after the text, and hidden from the script
   */
  constructor(
    readonly type: string,
    readonly text: string,
    advice = "",
  ) {
    super(advice ? `${text.replace(/\.$/, "")}. ${advice}`.replace(/^\. /, "") : text);
  }
}

/** Ends the script whatever it catches: a limit, or Python that the playground lacks. */
export class Halt extends PyError {}

export const isCatchable = (thrown: unknown): thrown is PyError =>
  thrown instanceof PyError && !(thrown instanceof Halt);

export const typeError = (message: string) => new PyError("TypeError", message);
export const valueError = (message: string) => new PyError("ValueError", message);
export const indexError = (message: string) => new PyError("IndexError", message);
export const runtimeError = (message: string) => new PyError("RuntimeError", message);
export const attributeError = (message: string, advice = "") =>
  new PyError("AttributeError", message, advice);

export function unsupported(what: string, advice = ""): Halt {
  return new Halt("Unsupported", `The playground does not run ${what}. ${advice}`.trim());
}

/** Offers the known name that is closest to a mistyped one, as the end of a message. */
export function suggestion(name: string, known: Iterable<string>): string {
  const plain = (text: string) => text.toLowerCase().replaceAll("_", "");
  const wanted = plain(name);
  const names = [...known];
  const match =
    names.find((other) => plain(other) === wanted) ??
    names.find((other) => wanted.length > 3 && withinOneEdit(wanted, plain(other)));
  return match ? `Did you mean ${match}?` : "";
}

function withinOneEdit(a: string, b: string): boolean {
  let same = 0;
  while (same < a.length && a[same] === b[same]) same++;
  const [x, y] = [a.slice(same), b.slice(same)];
  const swapped = x[0] === y[1] && x[1] === y[0] && x.slice(2) === y.slice(2);
  return swapped || x.slice(1) === y.slice(1) || x.slice(1) === y || x === y.slice(1);
}
