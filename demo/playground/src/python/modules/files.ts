// io, os, pathlib and tempfile, over the run's files. A name may hold slashes, and there are no folders.
import { Dict } from "../containers.ts";
import type { Environment } from "../environment.ts";
import { repr, str } from "../format.ts";
import { callMethod } from "../members.ts";
import { bytesOf, encode } from "../methods/bytes.ts";
import { boundMethod, functions, Module, methodsOf } from "../natives.ts";
import { BytesIO, contentsOf, openFile, StringIO } from "../streams.ts";
import { PyType } from "../types.ts";
import { listOf, PyObject, Tuple, text, truth, type Value } from "../values.ts";
import { Manager } from "./contextlib.ts";

type Files = Environment["files"];

const streams = functions({
  "BytesIO(initial_bytes?)": (data) =>
    new BytesIO(data === null ? undefined : bytesOf(data).slice()),
  "StringIO(initial_value='')": (content) => new StringIO(encode(text(content), "utf-8").data),
});

export const io = new Module("io", {
  BytesIO: new PyType("_io.BytesIO", streams.BytesIO),
  StringIO: new PyType("_io.StringIO", streams.StringIO),
});

const join = (parts: Value[]) =>
  parts
    .map(str)
    .reduce(
      (whole, part) => (part.startsWith("/") || !whole ? part : whole.replace(/\/?$/, "/") + part),
      "",
    );

const baseName = (path: string) => path.replace(/.*\//, "");
const folderName = (path: string) => path.replace(/(?<=.)\/[^/]*$|[^/]*$/, "");
const suffixOf = (path: string) => path.match(/(?<=[^/.])\.[^./]*$/)?.[0] ?? "";
const withoutSuffix = (path: string) => path.slice(0, path.length - suffixOf(path).length);

const sizeOf = (files: Files, path: string) => BigInt(contentsOf(files, path).length);
const statusOf = (files: Files, path: string) =>
  new Module("os.stat_result", { st_size: sizeOf(files, path) });
const remove = (files: Files, path: string) => void (contentsOf(files, path) && files.delete(path));

export function osModule({ files }: Environment): Module {
  const path = functions({
    "join(*paths)": (parts) => join(listOf(parts)),
    "basename(path)": (name) => baseName(str(name)),
    "dirname(path)": (name) => folderName(str(name)),
    "splitext(path)": (name) => new Tuple([withoutSuffix(str(name)), suffixOf(str(name))]),
    "exists|isfile(path)": (name) => files.has(str(name)),
    "getsize(path)": (name) => sizeOf(files, str(name)),
  });
  const members = functions({
    "remove|unlink(path)": (name) => remove(files, str(name)),
    "stat(path)": (name) => statusOf(files, str(name)),
    "listdir()": () => [...files.keys()],
    "makedirs|mkdir(name, mode?, exist_ok?)": () => null,
  });
  return new Module("os", {
    ...members,
    path: new Module("os.path", path),
    environ: new Dict(),
    sep: "/",
  });
}

const PATH = "pathlib.PosixPath";

class Path extends PyObject {
  readonly typeName = PATH;
  readonly path: string;

  constructor(
    readonly files: Files,
    parts: Value[],
  ) {
    super();
    this.path = join(parts).replace(/(?<=^|\/)\.\/|(?<=.)\/$/g, "") || ".";
  }

  override attribute(name: string): Value | undefined {
    const { files, path } = this;
    if (name === "name") return baseName(path);
    if (name === "stem") return baseName(withoutSuffix(path));
    if (name === "suffix") return suffixOf(path);
    if (name === "parent") return new Path(files, [folderName(path)]);
    return boundMethod(pathMethods, this as Path, name);
  }
  override binary(operator: string, other: Value, reflected: boolean): Value | undefined {
    if (operator === "/") return new Path(this.files, reflected ? [other, this] : [this, other]);
    if (!(other instanceof Path) || !/^[=!]=$/.test(operator)) return undefined;
    return (this.path === other.path) === (operator === "==");
  }
  override hashKey = () => `path ${this.path}`;
  override str = () => this.path;
  override repr = () => `PosixPath(${repr(this.path)})`;
}

const pathMethods = methodsOf<Path>({
  "exists|is_file()": ({ files, path }) => files.has(path),
  "stat()": ({ files, path }) => statusOf(files, path),
  "mkdir(mode?, parents?, exist_ok?)": () => null,
  "unlink(missing_ok=False)": ({ files, path }, missingIsFine) =>
    truth(missingIsFine) ? void files.delete(path) : remove(files, path),
  "with_suffix(suffix)": ({ files, path }, suffix) =>
    new Path(files, [withoutSuffix(path) + text(suffix)]),
  "open(mode='r', *, encoding?)": ({ files, path }, mode) => openFile(files, path, text(mode)),
  "read_bytes()": ({ files, path }) => callMethod(openFile(files, path, "rb"), "read"),
  "read_text(encoding?)": ({ files, path }) => callMethod(openFile(files, path, "r"), "read"),
  "write_bytes(data)": ({ files, path }, data) =>
    callMethod(openFile(files, path, "wb"), "write", [data]),
  "write_text(data, encoding?)": ({ files, path }, data) =>
    callMethod(openFile(files, path, "w"), "write", [data]),
});

export function pathlibModule({ files }: Environment): Module {
  const { make } = functions({ "make(*parts)": (parts) => new Path(files, listOf(parts)) });
  return new Module("pathlib", { Path: new PyType(PATH, make) });
}

export function tempfileModule({ files }: Environment): Module {
  let count = 0;
  const fresh = () => `/tmp/tmp${++count}`;
  return new Module(
    "tempfile",
    functions({
      "gettempdir()": () => "/tmp",
      "mkdtemp()": fresh,
      "TemporaryDirectory()": () => new Manager(fresh),
      "NamedTemporaryFile|TemporaryFile(mode='w+b', *, suffix='', delete?)": (mode, suffix) =>
        openFile(files, fresh() + text(suffix), text(mode)),
    }),
  );
}
