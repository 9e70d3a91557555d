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

const MOST_OF_AN_OBJECT = 16;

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

/** An object of a class that the page cannot make, such as a whole model. Its tensors are still drawn. */
export class UnreadObject extends Missing {
  /** @param tensors by their paths inside it, as in ".fc.weight" */
  constructor(
    name: string,
    readonly tensors: Map<string, Value>,
  ) {
    super(`The playground does not load ${name || "this"}, which is no tensor or plain value.`);
  }
  override children = () => this.tensors.values();
}

/** A file, and how the JavaScript view names its bytes. */
interface Source {
  archive: ReturnType<typeof readTorch>;
  code: string;
}

function unread(name: string, source: Source): UnreadObject {
  const start = name && `${name}.`;
  const members = source.archive.names.filter((member) => member.startsWith(start));
  const tensors = members
    .slice(0, MOST_OF_AN_OBJECT)
    .map((member): [string, Value] => [
      `.${member.slice(start.length)}`,
      fromSaved(source.archive.get(member), [member], source),
    ]);
  session.note(notes.foreignObjects);
  return new UnreadObject(name, new Map(tensors));
}

/** `path` and `source` say, for the JavaScript view, where the value lies and in what file. */
function fromSaved(value: TorchValue, path: string[], source: Source): Value {
  spendOperations();
  if (value === null || typeof value !== "object") return value;
  if (isHandle(value)) {
    const handle = calling(`readTorch(${source.code}).get`, [path.join(".")], () => value);
    // Tensors that share a storage are no views of each other once they are loaded.
    return Object.assign(own(handle), { base: null });
  }
  if (value instanceof Uint8Array) return new Bytes(value);
  const part = (item: TorchValue, key: unknown) => fromSaved(item, [...path, String(key)], source);
  if (value instanceof Map)
    return new Dict([...value].map(([key, item]) => [part(key, ""), part(item, key)]));
  if (Array.isArray(value))
    return Object.isFrozen(value) ? new Tuple(value.map(part)) : value.map(part);
  return unread(path.join("."), source);
}

export const files = plain({
  "save(obj, f)": (value, file) => {
    writeFile(file, writeTorch(toSaved(value), { bigints: true }));
    session.note(notes.fileBytes);
  },
  "load(f, map_location=None, *, weights_only: bool=None, mmap: bool=None)": (file) => {
    const archive = readTorch(readFile(file));
    return fromSaved(archive.tree({ bigints: true }), [], { archive, code: sourceOf(file) });
  },
});
