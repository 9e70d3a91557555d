// Python's rules for matching arguments to parameters, for scripts' functions and natives alike.
import { Dict } from "./containers.ts";
import { PyError, typeError, unsupported } from "./errors.ts";
import type { Keywords, Value } from "./values.ts";

/** `rest` is `*args`, and `options` is `**kwargs`. */
export type ParameterKind = "positional" | "either" | "rest" | "keyword" | "options";

export interface Parameter {
  /** Its name, then any other that a keyword may use. */
  names: string[];
  kind: ParameterKind;
  /** Undefined if the argument is required. */
  fallback: Value | undefined;
}

export interface Signature {
  name: string;
  parameters: Parameter[];
  /** It stands for a real function, which may take more than these parameters. */
  native: boolean;
  /** Of a native, the real function's other parameters, if they are known. */
  absent?: string[];
}

/** Gives each parameter's value: an array for `*rest`, and a Dict for `**options`. */
export function bind(signature: Signature, args: Value[], keywords: Keywords): Value[] {
  const { name, parameters, native } = signature;
  let next = 0;
  let options: Dict | undefined;
  const bound = parameters.map(({ kind }): Value | undefined => {
    if (kind === "keyword") return undefined;
    if (kind === "options") {
      options = new Dict();
      return options;
    }
    const first = next;
    next = kind === "rest" ? Math.max(next, args.length) : next + 1;
    if (kind !== "rest") return args[first];
    return first < args.length ? args.slice(first) : undefined;
  });
  if (next < args.length) throw surplus(signature, next, args.length);

  for (const [keyword, value] of keywords) {
    // A native's `*size` may be given as `size=`.
    const at = parameters.findIndex(
      ({ names, kind }) =>
        (kind === "either" || kind === "keyword" || (native && kind === "rest")) &&
        names.includes(keyword),
    );
    if (at < 0 && !options) throw unknown(signature, keyword);
    if (at < 0) options?.set(keyword, value);
    else if (bound[at] === undefined) bound[at] = value;
    else throw typeError(`${name}() got multiple values for argument '${keyword}'`);
  }

  return parameters.map(({ kind, fallback }, at) => {
    const value = bound[at] === undefined ? (kind === "rest" ? [] : fallback) : bound[at];
    if (value === undefined) throw missing(signature, bound, kind === "keyword");
    return value;
  });
}

const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;

function surplus(signature: Signature, most: number, given: number): PyError {
  const { name, parameters, native, absent } = signature;
  if (absent?.length === 0) {
    const takes =
      most === 0 ? "no positional arguments" : `at most ${counted(most, "positional argument")}`;
    return typeError(`${name}() takes ${takes}, and was given ${given}`);
  }
  if (native) {
    const arguments_ = counted(given, "positional argument");
    return unsupported(`${name}() with ${arguments_}`, `It takes at most ${most} here.`);
  }
  const least = parameters.slice(0, most).filter(({ fallback }) => fallback === undefined).length;
  const takes =
    least === most
      ? counted(most, "positional argument")
      : `from ${least} to ${most} positional arguments`;
  return typeError(`${name}() takes ${takes} but ${given} ${given === 1 ? "was" : "were"} given`);
}

function unknown({ name, parameters, native, absent }: Signature, keyword: string): PyError {
  const message = `${name}() got an unexpected keyword argument '${keyword}'`;
  if (!native) return typeError(message);
  const known = parameters.map(({ names }) => names[0]).join(", ") || "none";
  if (absent && !absent.includes(keyword))
    return new PyError("TypeError", message, `It takes ${known}.`);
  return unsupported(`${name}() with the argument '${keyword}'`, `It takes ${known}.`);
}

function missing(signature: Signature, bound: (Value | undefined)[], byKeyword: boolean): PyError {
  const names = signature.parameters
    .filter(({ fallback }, at) => bound[at] === undefined && fallback === undefined)
    .filter(({ kind }) => kind !== "rest" && (kind === "keyword") === byKeyword)
    .map(({ names }) => `'${names[0]}'`);
  const what = counted(
    names.length,
    `required ${byKeyword ? "keyword-only" : "positional"} argument`,
  );
  return typeError(
    `${signature.name}() missing ${what}: ${new Intl.ListFormat("en-US").format(names)}`,
  );
}

const CONSTANTS: Record<string, Value> = { True: true, False: false, None: null };

function literal(source: string): Value {
  if (source in CONSTANTS) return CONSTANTS[source];
  if (source.startsWith("'")) return source.slice(1, -1);
  return /^-?\d+$/.test(source) ? BigInt(source) : Number(source.replace("inf", "Infinity"));
}

/** Reads a native's parameters, as in `a, /, dim|axis?, *, eps=1e-5, **options`. */
export function parseParameters(list: string): Parameter[] {
  const pieces: string[] = list.match(/(?:'[^']*'|[^\s,])+/g) ?? [];
  const slash = pieces.indexOf("/");
  const star = pieces.findIndex((piece) => piece.startsWith("*"));
  return pieces.flatMap((piece, at): Parameter[] => {
    const [, stars, names, optional, given] = piece.match(/^(\**)([\w|]+)(\?)?(?:=(.*))?$/s) ?? [];
    if (!names) return [];
    const plain = at < slash ? "positional" : star >= 0 && at > star ? "keyword" : "either";
    return [
      {
        names: names.split("|"),
        kind: stars === "**" ? "options" : stars ? "rest" : plain,
        fallback: optional ? null : given === undefined ? undefined : literal(given),
      },
    ];
  });
}
