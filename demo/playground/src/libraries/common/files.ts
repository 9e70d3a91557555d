// The argument of `save` and `load`: the name of a file of the page, or an open file.
import { str } from "../../python/format.ts";
import { BytesIO, contentsOf, openFile } from "../../python/streams.ts";
import type { Value } from "../../python/values.ts";
import { session } from "./session.ts";

export const readFile = (file: Value) =>
  file instanceof BytesIO ? file.read() : contentsOf(session.files, str(file));

export function writeFile(file: Value, bytes: Uint8Array): void {
  (file instanceof BytesIO ? file : openFile(session.files, str(file), "wb")).write(bytes);
}

/** JavaScript that reads the file. */
export const sourceOf = (file: Value) =>
  `readFileSync(${JSON.stringify(file instanceof BytesIO ? "buffer" : str(file))})`;
