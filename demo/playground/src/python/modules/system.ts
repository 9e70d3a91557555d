// The modules through which a script meets its surroundings: time, sys, warnings and the like.
import { builtinTypes } from "../builtin-types.ts";
import { builtins } from "../builtins.ts";
import { NamedTuple, PyIterator } from "../containers.ts";
import type { Environment } from "../environment.ts";
import { unsupported } from "../errors.ts";
import { str } from "../format.ts";
import { spendOperations } from "../limits.ts";
import { boundMethod, call, functions, Module, methodsOf } from "../natives.ts";
import { percentFormat } from "../percent.ts";
import {
  float,
  int,
  iterate,
  lengthOf,
  listOf,
  Tuple,
  text,
  truth,
  type Value,
} from "../values.ts";
import { Manager } from "./contextlib.ts";
import { sizeOf } from "./sizes.ts";

const nothing = () => null;

export function timeModules({ note }: Environment): Module[] {
  let slept = 0;
  const since = (origin: number) => () => {
    note(
      "Times here include the recording of each step, so they say little about the real library's speed.",
    );
    return (origin + performance.now()) / 1000 + slept;
  };
  const now = since(0);
  const time = new Module(
    "time",
    functions({
      "time()": since(performance.timeOrigin),
      "perf_counter|monotonic|process_time()": now,
      // The clock jumps ahead, and nobody waits.
      "sleep(seconds)": (seconds) => {
        slept += float(seconds);
        return null;
      },
    }),
  );
  const timeit = new Module(
    "timeit",
    functions({
      "default_timer()": now,
      "timeit(stmt, *, number=1000000, globals?)": (statement, times) => {
        if (typeof statement === "string")
          throw unsupported("timeit of a string", "Give it a lambda.");
        const start = now();
        for (let turn = 0; turn < int(times); turn++) {
          spendOperations();
          call(statement, []);
        }
        return now() - start;
      },
    }),
  );
  return [time, timeit];
}

export function sysModule(environment: Environment): Module {
  const write = (content: Value) => {
    environment.print([content], text(content));
    return BigInt(lengthOf(content));
  };
  const stream = new Module("sys.stdout", functions({ "write(text)": write, "flush()": nothing }));
  return new Module("sys", {
    ...functions({ "getsizeof(object)": (value) => BigInt(sizeOf(value, environment.note)) }),
    stdout: stream,
    stderr: stream,
    exit: builtins(environment).exit,
    argv: [""],
    path: [],
    byteorder: "little",
    version: "3.12 (a subset, in the stridewise playground)",
    version_info: new NamedTuple("sys.version_info", ["major", "minor", "micro"], [3n, 12n, 0n]),
    float_info: new Module("sys.float_info", {
      epsilon: Number.EPSILON,
      max: Number.MAX_VALUE,
      min: 2 ** -1022,
    }),
    maxsize: 2n ** 63n - 1n,
  });
}

export const warningsModule = ({ note }: Environment) =>
  new Module(
    "warnings",
    functions({
      "warn(message, category?, stacklevel?)": (message) => void note(`Warning: ${str(message)}`),
      "filterwarnings|simplefilter(action, *filters, **options)": (action) => {
        // The libraries give no warnings here, so none could become an error.
        if (action === "error") throw unsupported("warnings as errors");
        return null;
      },
      "catch_warnings(*, action?, category?)": () => new Manager(nothing),
    }),
  );

/** A step that raised already shows its error, so there is nothing more to print. */
export const traceback = new Module("traceback", functions({ "print_exc(limit?)": nothing }));

const LEVELS = { DEBUG: 10n, INFO: 20n, WARNING: 30n, ERROR: 40n };

/** Every logger is the root logger. Its messages are notes, since Python keeps them out of the output. */
export function loggingModule({ note }: Environment): Module {
  let threshold = int(LEVELS.WARNING);
  const setLevel = (level: Value) => {
    threshold = int(LEVELS[level as keyof typeof LEVELS] ?? level ?? BigInt(threshold));
    return null;
  };
  const writers = Object.entries(LEVELS).map(([name, level]) => [
    `${name.toLowerCase()}(msg, *args)`,
    (message: Value, args: Value) => {
      if (level < threshold) return;
      note(
        `${name}: ${truth(args) ? percentFormat(str(message), new Tuple(listOf(args))) : str(message)}`,
      );
    },
  ]);
  const logging: Module = new Module("logging", {
    ...LEVELS,
    ...functions({
      ...Object.fromEntries(writers),
      "basicConfig(*, level?, format?, datefmt?)": setLevel,
      "setLevel(level)": setLevel,
      "getLogger(name?)": () => logging,
    }),
  });
  return logging;
}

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
