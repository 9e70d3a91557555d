// Functions and modules written in TypeScript, called with Python's rules for arguments.
import { suggestion, typeError, unsupported } from "./errors.ts";
import { type Keywords, PyObject, typeName, type Value } from "./values.ts";

export interface Parameter {
  /** Its name, then any other that a keyword may use. */
  names: string[];
  /** Undefined if the argument is required. */
  fallback: Value | undefined;
  /** It takes the remaining positional arguments, as a list. */
  rest: boolean;
}

/** Matches arguments to parameters. */
export function bind(name: string, parameters: Parameter[], args: Value[], keywords: Keywords) {
  const bound: (Value | undefined)[] = [];
  let next = 0;
  for (const { rest } of parameters) {
    bound.push(rest && next < args.length ? args.slice(next) : args[next]);
    next = rest ? args.length : next + 1;
  }
  if (next < args.length) {
    throw typeError(`${name}() takes at most ${next} arguments, but was given ${args.length}`);
  }
  for (const [keyword, value] of keywords) {
    const at = parameters.findIndex(({ names }) => names.includes(keyword));
    if (at < 0) {
      const known = parameters.map(({ names }) => names[0]).join(", ") || "none";
      throw typeError(`${name}() has no argument '${keyword}' here; it takes ${known}`);
    }
    if (bound[at] !== undefined) throw typeError(`${name}() was given '${keyword}' twice`);
    bound[at] = value;
  }
  return parameters.map(({ names, fallback }, at) => {
    const value = bound[at] === undefined ? fallback : bound[at];
    if (value === undefined) throw typeError(`${name}() is missing its argument '${names[0]}'`);
    return value;
  });
}

export class Native extends PyObject {
  readonly typeName = "builtin_function";
  constructor(
    readonly name: string,
    override readonly call: (args: Value[], keywords: Keywords) => Value,
    private readonly held: Value = null,
  ) {
    super();
  }
  override children = () => [this.held];
  override attribute = (name: string) => (name === "__name__" ? this.name : undefined);
  override repr = () => `<function ${this.name}>`;
}

/**
 * Bodies by signature, as in `"cat|concat(tensors, dim|axis?)"` or `"view(*shape)"`. A bar gives
 * another name, and an argument marked `?` is None when left out. Undefined is returned as None.
 */
export type Table<Self> = Record<string, (self: Self, ...args: Value[]) => Value | undefined>;

export type Method<Self> = (self: Self, args: Value[], keywords: Keywords) => Value;

export function methodsOf<Self>(...tables: Table<Self>[]): Map<string, Method<Self>> {
  const methods = new Map<string, Method<Self>>();
  for (const [signature, body] of tables.flatMap(Object.entries)) {
    const [names, list] = signature.slice(0, -1).split("(");
    const parameters = list.split(", ").filter(Boolean).map(parameterOf);
    for (const name of names.split("|")) {
      methods.set(name, (self, args, keywords) => {
        return body(self, ...bind(name, parameters, args, keywords)) ?? null;
      });
    }
  }
  return methods;
}

function parameterOf(text: string): Parameter {
  const rest = text.startsWith("*");
  const fallback = rest ? [] : text.endsWith("?") ? null : undefined;
  return { names: text.replace(/[*?]/g, "").split("|"), fallback, rest };
}

export function boundMethod<Self extends Value>(
  methods: Map<string, Method<Self>>,
  self: Self,
  name: string,
): Native | undefined {
  const method = methods.get(name);
  return method && new Native(name, (args, keywords) => method(self, args, keywords), self);
}

/** Each method as a plain function, with `self` filled in. */
export function functionsOf<Self>(methods: Map<string, Method<Self>>, self: Self) {
  const entries = [...methods].map(([name, method]): [string, Native] => [
    name,
    new Native(name, (args, keywords) => method(self, args, keywords)),
  ]);
  return Object.fromEntries(entries);
}

export class Module extends PyObject {
  readonly typeName = "module";
  readonly members: Map<string, Value>;
  constructor(
    readonly name: string,
    members: Record<string, Value>,
  ) {
    super();
    this.members = new Map(Object.entries(members));
  }
  override attribute(name: string): Value {
    const member = this.members.get(name);
    if (member !== undefined) return member;
    throw unsupported(`${this.name}.${name}`, suggestion(name, this.members.keys()));
  }
  override repr = () => `<module '${this.name}'>`;
}

export function call(callee: Value, args: Value[], keywords: Keywords = new Map()): Value {
  if (callee instanceof PyObject && callee.call) return callee.call(args, keywords);
  throw typeError(`'${typeName(callee)}' object is not callable`);
}
