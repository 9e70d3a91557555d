// `torch.save` and `torch.load`, on the files of the page.
import { readTorch, type TorchValue, writeTorch } from "stridewise/io";
import { Bytes, Dict } from "../../python/containers.ts";
import { unsupported } from "../../python/errors.ts";
import { Missing } from "../../python/imports.ts";
import { spendOperations } from "../../python/limits.ts";
import { isReal, Tuple, typeName, type Value } from "../../python/values.ts";
import { handleOf, own } from "../common/call.ts";
import { isHandle } from "../common/convert.ts";
import { calling } from "../common/core.ts";
import { readFile, sourceOf, writeFile } from "../common/files.ts";
import { notes } from "../common/notes.ts";
import { session } from "../common/session.ts";
import { plain } from "../common/table.ts";
import { TorchTensor } from "./tensor.ts";

function toSaved(value: Value): TorchValue {
  spendOperations();
  if (value === null || isReal(value) || typeof value === "string") return value;
  if (value instanceof TorchTensor) return handleOf(value);
  if (value instanceof Bytes) return value.data;
  if (Array.isArray(value)) return value.map(toSaved);
  if (value instanceof Tuple) return Object.freeze(value.items.map(toSaved));
  if (value instanceof Dict)
    return new Map(value.pairs().map(([key, item]) => [toSaved(key), toSaved(item)]));
  throw unsupported(
    `torch.save of a '${typeName(value)}'`,
    "It saves tensors and plain values, as in a state_dict().",
  );
}

/** `path` and `source` say, for the JavaScript view, where the value lies and in what file. */
function fromSaved(value: TorchValue, path: string[], source: string): Value {
  spendOperations();
  if (value === null || typeof value !== "object") return value;
  if (isHandle(value)) {
    const handle = calling(`readTorch(${source}).get`, [path.join(".")], () => value);
    // Tensors that share a storage are no views of each other once they are loaded.
    return Object.assign(own(handle), { base: null });
  }
  if (value instanceof Uint8Array) return new Bytes(value);
  const part = (item: TorchValue, key: unknown) => fromSaved(item, [...path, String(key)], source);
  if (value instanceof Map)
    return new Dict([...value].map(([key, item]) => [part(key, ""), part(item, key)]));
  if (Array.isArray(value))
    return Object.isFrozen(value) ? new Tuple(value.map(part)) : value.map(part);
  // The tensors beside it, such as those of a trainer's checkpoint, are still worth having.
  session.note(notes.foreignObjects);
  return new Missing(
    `The playground does not load ${path.join(".") || "this"}, which is no tensor or plain value.`,
  );
}

export const files = plain({
  "save(obj, f)": (value, file) => {
    writeFile(file, writeTorch(toSaved(value), { bigints: true }));
    session.note(notes.fileBytes);
  },
  "load(f, map_location=None, *, weights_only: bool=None, mmap: bool=None)": (file) =>
    fromSaved(readTorch(readFile(file)).tree({ bigints: true }), [], sourceOf(file)),
});
