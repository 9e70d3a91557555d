import type { Value } from "./values.ts";

/** What a script's builtins and standard modules reach outside the interpreter. */
export interface Environment {
  /** `text` is what `values` look like. */
  print(values: Value[], text: string): void;
  /** Says, beside the current line, how the playground differs from Python there. */
  note(text: string): void;
  /** The files that the script can open, by name. */
  files: Map<string, Uint8Array>;
}
