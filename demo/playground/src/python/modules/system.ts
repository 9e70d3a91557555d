// The modules through which a script meets its surroundings: time, io, os, sys, warnings and the like.
import { builtinTypes } from "../builtin-types.ts";
import { builtins } from "../builtins.ts";
import { Dict, PyIterator } from "../containers.ts";
import type { Environment } from "../environment.ts";
import { str } from "../format.ts";
import { bytesOf, encode } from "../methods/bytes.ts";
import { boundMethod, call, functions, Module, methodsOf } from "../natives.ts";
import { BytesIO, contentsOf, StringIO } from "../streams.ts";
import { PyType } from "../types.ts";
import { float, iterate, lengthOf, listOf, text, type Value } from "../values.ts";
import { Manager } from "./contextlib.ts";

const nothing = () => null;

export function timeModule({ note }: Environment): Module {
  let slept = 0;
  const since = (origin: number) => () => {
    note(
      "Times here include the recording of each step, so they say little about the real library's speed.",
    );
    return (origin + performance.now()) / 1000 + slept;
  };
  return new Module(
    "time",
    functions({
      "time()": since(performance.timeOrigin),
      "perf_counter|monotonic|process_time()": since(0),
      // The clock jumps ahead, and nobody waits.
      "sleep(seconds)": (seconds) => {
        slept += float(seconds);
        return null;
      },
    }),
  );
}

const streams = functions({
  "BytesIO(initial_bytes?)": (data) =>
    new BytesIO(data === null ? undefined : bytesOf(data).slice()),
  "StringIO(initial_value='')": (content) => new StringIO(encode(text(content), "utf-8").data),
});

export const io = new Module("io", {
  BytesIO: new PyType("_io.BytesIO", streams.BytesIO),
  StringIO: new PyType("_io.StringIO", streams.StringIO),
});

export function osModule({ files }: Environment): Module {
  const path = functions({
    "join(*paths)": (parts) =>
      listOf(parts)
        .map(text)
        .reduce((whole, part) =>
          part.startsWith("/") || !whole ? part : whole.replace(/\/?$/, "/") + part,
        ),
    "basename(path)": (name) => text(name).replace(/.*\//, ""),
    "exists|isfile(path)": (name) => files.has(text(name)),
    "getsize(path)": (name) => BigInt(contentsOf(files, text(name)).length),
  });
  const members = functions({
    "remove|unlink(path)": (name) =>
      void (contentsOf(files, text(name)) && files.delete(text(name))),
    "listdir()": () => [...files.keys()],
    // A file's name may hold slashes, and there are no folders to make.
    "makedirs|mkdir(name, mode?, exist_ok?)": nothing,
  });
  return new Module("os", {
    ...members,
    path: new Module("os.path", path),
    environ: new Dict(),
    sep: "/",
  });
}

export function sysModule(environment: Environment): Module {
  const write = (content: Value) => {
    environment.print([content], text(content));
    return BigInt(lengthOf(content));
  };
  const stream = new Module("sys.stdout", functions({ "write(text)": write, "flush()": nothing }));
  return new Module("sys", {
    stdout: stream,
    stderr: stream,
    exit: builtins(environment).exit,
    argv: [""],
    path: [],
    byteorder: "little",
    maxsize: 2n ** 63n - 1n,
  });
}

export const warningsModule = ({ note }: Environment) =>
  new Module(
    "warnings",
    functions({
      "warn(message, category?, stacklevel?)": (message) => void note(`Warning: ${str(message)}`),
      "filterwarnings|simplefilter(action, *filters, **options)": nothing,
      "catch_warnings(*, action?, category?)": () => new Manager(nothing),
    }),
  );

/** A progress bar draws on stderr, so its loop prints the same without one. */
class ProgressBar extends PyIterator {
  constructor(items: Value) {
    super("tqdm", iterate(items ?? []), [items]);
  }
  override attribute = (name: string): Value | undefined =>
    boundMethod(barMethods, this as Value, name);
  override enter = () => this;
}

const barMethods = methodsOf<Value>({
  "set_description|set_postfix|update|close(*args, **options)": nothing,
});

const bars = functions({
  "tqdm(iterable?, desc?, **options)": (items) => new ProgressBar(items),
  "trange(*bounds, **options)": (bounds) =>
    new ProgressBar(call(builtinTypes.range, listOf(bounds))),
});

export const tqdm = new Module("tqdm", {
  ...bars,
  auto: new Module("tqdm.auto", bars),
  notebook: new Module("tqdm.notebook", bars),
});
