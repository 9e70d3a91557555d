// Dicts, sets, bytes and iterators. Their Python methods are in methods/.
import { runtimeError, typeError } from "./errors.ts";
import { inTableOrder } from "./hashing.ts";
import { checkLength, spendOperations } from "./limits.ts";
import type { PyType } from "./types.ts";
import {
  builtinOf,
  Complex,
  identityOf,
  iterate,
  type Keywords,
  PyObject,
  Slice,
  Tuple,
  typeName,
  type Value,
} from "./values.ts";

export const unhashable = (value: Value) => typeError(`unhashable type: '${typeName(value)}'`);

/** Equal for values that are the same key, as 1, 1.0 and True are. */
export function hashKey(value: Value): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "boolean") return value ? "1" : "0";
  if (typeof value === "number" && Number.isInteger(value)) return String(BigInt(value));
  if (Array.isArray(value)) throw unhashable(value);
  if (!(value instanceof PyObject)) return String(value);
  spendOperations();
  if (value instanceof Tuple) return `(${value.items.map(hashKey)})`;
  if (value instanceof Slice) return `slice(${value.bounds.map(hashKey)})`;
  if (value instanceof Complex) return hashKey(value.re) + (value.im ? `+${value.im}j` : "");
  return value.hashKey?.() ?? `@${identityOf(value)}`;
}

export class Dict extends PyObject {
  private readonly entries = new Map<string, [Value, Value]>();

  constructor(
    pairs: Iterable<readonly [Value, Value]> = [],
    readonly typeName = "dict",
  ) {
    super();
    for (const [key, value] of pairs) this.set(key, value);
  }

  get(key: Value): Value | undefined {
    return this.entries.get(hashKey(key))?.[1];
  }
  has(key: Value): boolean {
    return this.entries.has(hashKey(key));
  }
  set(key: Value, value: Value): void {
    const hash = hashKey(key);
    this.entries.set(hash, [this.entries.get(hash)?.[0] ?? key, value]);
    checkLength(this.entries.size);
  }
  remove(key: Value): boolean {
    return this.entries.delete(hashKey(key));
  }
  clear(): void {
    this.entries.clear();
  }
  pairs(): [Value, Value][] {
    spendOperations(this.entries.size);
    return [...this.entries.values()];
  }
  /** The pairs as a loop sees them, while its body may change the dict. */
  *livePairs(): Iterable<[Value, Value]> {
    const { size } = this.entries;
    for (const pair of this.entries.values()) {
      yield pair;
      if (this.entries.size !== size)
        throw runtimeError("dictionary changed size during iteration");
    }
  }
  /** What reading a key that is not there gives, in a dict that does not raise. */
  missing?(key: Value): Value | undefined;
  /** An empty dict of the same kind. */
  emptied(): Dict {
    return new Dict([], this.typeName);
  }

  override *iterate(): Iterable<Value> {
    for (const [key] of this.livePairs()) yield key;
  }
  override *children(): Iterable<Value> {
    for (const pair of this.entries.values()) yield* pair;
  }
  override length(): number {
    return this.entries.size;
  }
  override contains(key: Value): boolean {
    return this.has(key);
  }
  override hashKey(): string {
    throw unhashable(this);
  }
}

export function keywordsOf(mapping: Value): Keywords {
  const dict = builtinOf(mapping);
  if (!(dict instanceof Dict)) {
    throw typeError(`argument after ** must be a mapping, not ${typeName(dict)}`);
  }
  const keywords: Keywords = new Map();
  for (const [key, value] of dict.pairs()) {
    if (typeof key !== "string") throw typeError("keywords must be strings");
    keywords.set(key, value);
  }
  return keywords;
}

/** What `keys()`, `values()` and `items()` give. */
export class DictView extends PyObject {
  readonly typeName: string;
  constructor(
    readonly dict: Dict,
    readonly part: "keys" | "values" | "items",
  ) {
    super();
    this.typeName = `${dict.typeName.endsWith("OrderedDict") ? "o" : ""}dict_${part}`;
  }
  override *iterate() {
    for (const [key, value] of this.dict.livePairs()) {
      yield this.part === "keys" ? key : this.part === "values" ? value : new Tuple([key, value]);
    }
  }
  override length = () => this.dict.length();
  override children = () => [this.dict];
}

export class PySet extends PyObject {
  private readonly members = new Map<string, Value>();

  constructor(
    items: Iterable<Value> = [],
    readonly typeName: "set" | "frozenset" = "set",
  ) {
    super();
    for (const item of items) this.add(item);
  }

  add(item: Value): void {
    spendOperations();
    const hash = hashKey(item);
    if (!this.members.has(hash)) checkLength(this.members.set(hash, item).size);
  }
  remove = (item: Value) => this.members.delete(hashKey(item));
  clear = () => this.members.clear();

  override contains = (item: Value) => this.members.has(hashKey(item));
  override length = () => this.members.size;
  override children = () => this.members.values();
  override iterate(): Value[] {
    const items = [...this.members.values()];
    spendOperations(items.length);
    return inTableOrder(items);
  }
  override hashKey(): string {
    if (this.typeName === "set") throw unhashable(this);
    return `{${[...this.members.keys()].sort()}}`;
  }
}

export class Bytes extends PyObject {
  constructor(
    readonly data: Uint8Array,
    readonly typeName: "bytes" | "bytearray" = "bytes",
  ) {
    super();
  }
  override *iterate() {
    for (const byte of this.data) yield BigInt(byte);
  }
  override length = () => this.data.length;
  override bytes = () => this.data;
  override hashKey(): string {
    if (this.typeName === "bytearray") throw unhashable(this);
    return `b[${this.data}]`;
  }
}

/** Gives each item once, when it is asked for. */
export class PyIterator extends PyObject {
  private readonly source: Iterator<Value>;

  /** @param held the values that the items to come are made of */
  constructor(
    readonly typeName: string,
    items: Iterable<Value>,
    private readonly held: Value[] = [],
  ) {
    super();
    this.source = items[Symbol.iterator]();
  }

  /** Undefined after the last item. */
  next(): Value | undefined {
    spendOperations();
    const { done, value } = this.source.next();
    return done ? undefined : value;
  }
  override *iterate(): Iterable<Value> {
    for (let item = this.next(); item !== undefined; item = this.next()) yield item;
  }
  override children(): Iterable<Value> {
    return this.held;
  }
}

/** `iter(value)` */
export function iteratorOf(value: Value): PyIterator {
  if (value instanceof PyIterator) return value;
  return new PyIterator(`${typeName(value)}_iterator`, iterate(value), [value]);
}

/** A tuple whose items also have names. */
export class NamedTuple extends Tuple {
  constructor(
    typeName: string,
    readonly fields: readonly string[],
    items: Value[],
    override readonly type?: PyType,
  ) {
    super(items, typeName);
  }
  override attribute(name: string): Value | undefined {
    const at = this.fields.indexOf(name);
    return at >= 0 ? this.items[at] : this.type?.memberFor(this, name);
  }
}
