// An object of a script's class, or of a native one: each of Python's protocols calls a special method.
import type { PyClass } from "./classes.ts";
import { Dict, unhashable } from "./containers.ts";
import { Property } from "./descriptors.ts";
import { isCatchable, type PyError, typeError, unsupported } from "./errors.ts";
import { spendOperations } from "./limits.ts";
import { call } from "./natives.ts";
import { binary, includes } from "./operators.ts";
import {
  bigint,
  int,
  iterate,
  type Keywords,
  NOT_IMPLEMENTED,
  PyObject,
  text,
  truth,
  typeName,
  type Value,
} from "./values.ts";

/** Each operator by the name of its special method, and of its function in `operator`. */
export const ARITHMETIC: Record<string, string> = {
  "+": "add",
  "-": "sub",
  "*": "mul",
  "/": "truediv",
  "//": "floordiv",
  "%": "mod",
  "**": "pow",
  "@": "matmul",
  "&": "and",
  "|": "or",
  "^": "xor",
  "<<": "lshift",
  ">>": "rshift",
};

/** The name of each comparison, and of the one that swaps its operands. */
export const COMPARISONS: Record<string, [string, string]> = {
  "==": ["eq", "eq"],
  "!=": ["ne", "ne"],
  "<": ["lt", "gt"],
  "<=": ["le", "ge"],
  ">": ["gt", "lt"],
  ">=": ["ge", "le"],
};

export const UNARY: Record<string, string> = { "-": "neg", "+": "pos", "~": "invert", abs: "abs" };

/** Gives undefined if `run` raises an error of this built-in class. */
export function unless(type: string, run: () => Value | undefined): Value | undefined {
  try {
    return run();
  } catch (error) {
    if (isCatchable(error) && error.type === type) return undefined;
    throw error;
  }
}

/** For each hash of each class, the first of each group of instances that are equal. */
const keysInUse = new WeakMap<PyClass, Map<bigint, Instance[]>>();

export class Instance extends PyObject {
  readonly typeName: string;
  readonly fields = new Map<string, Value>();

  constructor(override readonly type: PyClass) {
    super();
    this.typeName = type.shortName;
  }

  /** A special method, bound. As in Python, only the class is searched. */
  special(name: string): Value | undefined {
    return this.type.memberFor(this, name);
  }

  /** Calls a special method. Undefined if there is none. */
  private invoke(name: string, ...args: Value[]): Value | undefined {
    const method = this.special(name);
    return method === undefined ? undefined : call(method, args);
  }

  private demand(name: string, complaint: string, ...args: Value[]): Value {
    const result = this.invoke(name, ...args);
    if (result === undefined) throw typeError(`'${this.typeName}' object ${complaint}`);
    return result;
  }

  override attribute(name: string): Value {
    const isProperty = this.type.lookup(name) instanceof Property;
    let found = isProperty ? undefined : this.fields.get(name);
    if (found === undefined) {
      const read = () => this.special(name);
      found = this.type.lookup("__getattr__") ? unless("AttributeError", read) : read();
    }
    if (found === undefined && name === "__class__") found = this.type;
    if (found === undefined && name === "__dict__") found = new Fields(this.fields);
    if (found === undefined) found = this.invoke("__getattr__", name);
    if (found !== undefined) return found;
    throw this.type.lacking(name, `'${this.typeName}' object`, this.fields.keys());
  }

  /** `object.__setattr__` */
  store(name: string, value: Value): void {
    if (name === "__dict__" || name === "__class__") throw unsupported(`assignment to ${name}`);
    const member = this.type.lookup(name);
    if (member instanceof Property) member.change(this, name, value);
    else if (!(member instanceof Instance && member.invoke("__set__", this, value) !== undefined)) {
      if (!this.type.hasRoomFor(name))
        throw this.type.lacking(name, `'${this.typeName}' object`, []);
      this.fields.set(name, value);
    }
  }

  /** `object.__delattr__` */
  erase(name: string): void {
    const member = this.type.lookup(name);
    if (member instanceof Property) member.change(this, name);
    else if (!this.fields.delete(name))
      throw this.type.lacking(name, `'${this.typeName}' object`, []);
  }

  override setAttribute(name: string, value: Value): void {
    this.invoke("__setattr__", name, value);
  }
  override deleteAttribute(name: string): void {
    this.invoke("__delattr__", name);
  }
  override readThrough(receiver: Value | undefined, owner: Value): Value {
    const value = this.invoke("__get__", receiver ?? null, owner);
    return value === undefined ? this : value;
  }

  override call(args: Value[], keywords: Keywords): Value {
    const method = this.special("__call__");
    if (method === undefined) throw typeError(`'${this.typeName}' object is not callable`);
    return call(method, args, keywords);
  }
  override item(key: Value): Value {
    return this.demand("__getitem__", "is not subscriptable", key);
  }
  override setItem(key: Value, value: Value): void {
    this.demand("__setitem__", "does not support item assignment", key, value);
  }
  override deleteItem(key: Value): void {
    this.demand("__delitem__", "doesn't support item deletion", key);
  }

  override iterate(): Iterable<Value> {
    if (!this.type.lookup("__iter__") && this.type.lookup("__getitem__")) return this.byIndex();
    const iterator = this.demand("__iter__", "is not iterable");
    return iterator instanceof Instance ? iterator.byNext() : iterate(iterator);
  }
  private *byIndex(): Iterable<Value> {
    for (let at = 0n; ; at++) {
      const item = unless("IndexError", () => this.item(at));
      if (item === undefined) return;
      yield item;
    }
  }
  private *byNext(): Iterable<Value> {
    for (let item = this.next(); item !== undefined; item = this.next()) yield item;
  }
  /** `next(self)`, and undefined after the last item. */
  next(): Value | undefined {
    spendOperations();
    return unless("StopIteration", () => this.demand("__next__", "is not an iterator"));
  }

  override length(): number {
    const length = this.invoke("__len__");
    if (length === undefined) throw typeError(`object of type '${this.typeName}' has no len()`);
    return int(length);
  }
  override contains(item: Value): boolean {
    const found = this.invoke("__contains__", item);
    return found === undefined ? includes(this.iterate(), item) : truth(found);
  }
  override truth(): boolean {
    return truth(this.invoke("__bool__") ?? this.invoke("__len__") ?? true);
  }
  override scalar(): Value {
    return this.invoke("__float__") ?? this.index();
  }
  override index(): Value {
    return this.invoke("__index__") ?? this;
  }
  override round(digits: Value): Value {
    const args = digits === null ? [] : [digits];
    return this.demand("__round__", "doesn't define __round__ method", ...args);
  }

  override unary(operator: string): Value {
    const result = this.invoke(`__${UNARY[operator]}__`);
    if (result !== undefined) return result;
    throw typeError(`bad operand type for unary ${operator}: '${this.typeName}'`);
  }
  private attempt(name: string, other: Value): Value | undefined {
    const result = this.invoke(`__${name}__`, other);
    return result === NOT_IMPLEMENTED ? undefined : result;
  }
  override binary(operator: string, other: Value, reflected: boolean): Value | undefined {
    if (operator in ARITHMETIC)
      return this.attempt((reflected ? "r" : "") + ARITHMETIC[operator], other);
    if (operator !== "!=" || this.type.lookup("__ne__")) {
      return this.attempt(COMPARISONS[operator][Number(reflected)], other);
    }
    const equal = this.attempt("eq", other);
    return equal === undefined ? undefined : !truth(equal);
  }
  override update(operator: string, other: Value): Value | undefined {
    return this.attempt(`i${ARITHMETIC[operator]}`, other);
  }

  override enter(): Value {
    return this.demand("__enter__", "does not support the context manager protocol");
  }
  /** A `with` statement has put the exception's object on the error. */
  override exit(error: PyError | null): boolean {
    const exception = error?.exception ?? null;
    return truth(this.invoke("__exit__", exception?.type ?? null, exception, null) ?? null);
  }

  override hashKey(): string {
    if (this.type.lookup("__hash__") === null) throw unhashable(this);
    const hash = bigint(this.invoke("__hash__") ?? null);
    if (!this.type.mro.some((type) => type.scripted && type.members.has("__hash__")))
      return `@${hash}`;
    const byHash = keysInUse.get(this.type) ?? new Map<bigint, Instance[]>();
    const keys = byHash.get(hash) ?? [];
    keysInUse.set(this.type, byHash.set(hash, keys));
    const at = keys.findIndex((key) => key === this || truth(binary("==", key, this)));
    return `${this.type.hashKey()} ${hash} ${at < 0 ? keys.push(this) - 1 : at}`;
  }

  override children(): Iterable<Value> {
    return [this.type, ...this.fields.values()];
  }
  private textFrom(name: string, ...args: Value[]): string {
    const result = this.invoke(name, ...args) ?? null;
    if (typeof result === "string") return result;
    throw typeError(`${name} returned non-string (type ${typeName(result)})`);
  }
  override repr(): string {
    return this.textFrom("__repr__");
  }
  override str(): string {
    return this.textFrom("__str__");
  }
  override format(spec: string): string {
    if (this.type.lookup("__format__")) return this.textFrom("__format__", spec);
    if (spec === "") return this.str();
    throw typeError(`unsupported format string passed to ${this.typeName}.__format__`);
  }
}

/** An object's `__dict__`, or `globals()`. A change to it changes the object. */
export class Fields extends Dict {
  constructor(private readonly fields: Map<string, Value>) {
    super();
    for (const [name, value] of fields) super.set(name, value);
  }
  override set(key: Value, value: Value): void {
    this.fields.set(text(key), value);
    super.set(key, value);
  }
  override remove(key: Value): boolean {
    this.fields.delete(text(key));
    return super.remove(key);
  }
}
