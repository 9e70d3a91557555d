// Functions and modules written in TypeScript, called with Python's rules for arguments.
import { suggestion, typeError, unsupported } from "./errors.ts";
import { bind, parseParameters, type Signature } from "./parameters.ts";
import { identityOf, type Keywords, PyObject, typeName, type Value } from "./values.ts";

export function call(callee: Value, args: Value[], keywords: Keywords = new Map()): Value {
  if (callee instanceof PyObject && callee.call) return callee.call(args, keywords);
  throw typeError(`'${typeName(callee)}' object is not callable`);
}

export class Native extends PyObject {
  readonly typeName = "builtin_function_or_method";

  /** @param held what it is a method of, or the function that it wraps */
  constructor(
    readonly name: string,
    override readonly call: (args: Value[], keywords: Keywords) => Value,
    private readonly held: Value = null,
    readonly signature = `${name}(...)`,
  ) {
    super();
  }

  /** In a class it becomes a method only if it wraps one, as a decorator's result does. */
  override readThrough(receiver: Value | undefined): Value {
    const wrapsFunction = typeName(this.held) === "function";
    return wrapsFunction && receiver !== undefined ? new BoundMethod(this, receiver) : this;
  }
  override children(): Iterable<Value> {
    return [this.held];
  }
  override attribute(name: string): Value | undefined {
    return name === "__name__" || name === "__qualname__" ? this.name : undefined;
  }
  override repr() {
    return `<built-in function ${this.name}>`;
  }
}

/** A native in a class, whose first argument is the object that it was read through. */
export class NativeMethod extends Native {
  override readThrough(receiver: Value | undefined): Value {
    return receiver === undefined ? this : new BoundMethod(this, receiver);
  }
}

export class BoundMethod extends PyObject {
  readonly typeName = "method";
  constructor(
    readonly method: PyObject,
    readonly receiver: Value,
  ) {
    super();
  }
  override call(args: Value[], keywords: Keywords): Value {
    return call(this.method, [this.receiver, ...args], keywords);
  }
  override attribute(name: string): Value | undefined {
    if (name === "__self__") return this.receiver;
    return name === "__func__" ? this.method : this.method.attribute?.(name);
  }
  override children(): Iterable<Value> {
    return [this.method, this.receiver];
  }
  override hashKey(): string {
    return `method ${identityOf(this.method)} ${identityOf(Object(this.receiver))}`;
  }
}

/**
 * Bodies by signature, as in `"cat|concat(tensors, dim|axis=0, *, out?)"` or `"view(*shape)"`. A bar
 * gives another name, and an argument marked `?` is None when left out. `*rest` arrives as a list
 * and `**options` as a Dict. Undefined is returned as None.
 */
export type Table<Self> = Record<string, (self: Self, ...args: Value[]) => Value | undefined>;

export interface Method<Self> {
  (self: Self, args: Value[], keywords: Keywords): Value;
  signature?: string;
}

export const methodsOf = <Self>(...tables: Table<Self>[]) =>
  signedMethods(tables, (name) => ({ name }));

/** @param sign gives what the errors of a call say about the method of this name */
export function signedMethods<Self>(
  tables: Table<Self>[],
  sign: (name: string) => Pick<Signature, "name" | "absent">,
): Map<string, Method<Self>> {
  const methods = new Map<string, Method<Self>>();
  for (const [written, body] of tables.flatMap(Object.entries)) {
    const opening = written.indexOf("(");
    const parameters = parseParameters(written.slice(opening + 1, -1));
    for (const name of written.slice(0, opening).split("|")) {
      const signature = { ...sign(name), parameters, native: true };
      const method: Method<Self> = (self, args, keywords) =>
        body(self, ...bind(signature, args, keywords)) ?? null;
      method.signature = name + written.slice(opening);
      methods.set(name, method);
    }
  }
  return methods;
}

export function boundMethod<Self extends Value>(
  methods: Map<string, Method<Self>>,
  self: Self,
  name: string,
): Native | undefined {
  const method = methods.get(name);
  return method && new Native(name, (...given) => method(self, ...given), self, method.signature);
}

/** Each method as a plain function, with `self` filled in. */
export function functionsOf<Self>(methods: Map<string, Method<Self>>, self: Self) {
  const entries = [...methods].map(([name, method]): [string, Native] => [
    name,
    new Native(name, (...given) => method(self, ...given), null, method.signature),
  ]);
  return Object.fromEntries(entries);
}

/** Each method as a class holds it, with `self` as its first argument. */
export function unboundMethods<Self extends Value>(
  methods: Map<string, Method<Self>>,
  isSelf: (value: Value) => boolean,
): Record<string, NativeMethod> {
  const entries = [...methods].map(([name, method]) => {
    const run = ([self = null, ...args]: Value[], keywords: Keywords) => {
      if (isSelf(self)) return method(self as Self, args, keywords);
      throw typeError(`descriptor '${name}' doesn't apply to a '${typeName(self)}' object`);
    };
    return [name, new NativeMethod(name, run, null, method.signature)];
  });
  return Object.fromEntries(entries);
}

/** Plain functions by signature, which need no `self`. */
export function functions(table: Record<string, (...args: Value[]) => Value | undefined>) {
  const entries = Object.entries(table).map(([signature, body]) => [
    signature,
    (_: null, ...args: Value[]) => body(...args),
  ]);
  return functionsOf(methodsOf<null>(Object.fromEntries(entries)), null);
}

class Lazy extends PyObject {
  readonly typeName = "lazy";
  constructor(readonly make: () => Value) {
    super();
  }
}

/** A member of a module that is made when a script first reads it. */
export const lazy = (make: () => Value): Value => new Lazy(make);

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
    if (member instanceof Lazy) {
      this.members.set(name, member.make());
      return this.attribute(name);
    }
    if (member !== undefined) return member;
    if (name === "__name__") return this.name;
    throw unsupported(`${this.name}.${name}`, suggestion(name, this.members.keys()));
  }
  override repr() {
    return `<module '${this.name}'>`;
  }
}
