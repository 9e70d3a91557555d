// Python's values. An int is a bigint and a float a number, so 2 and 2.0 stay apart.
import { type PyError, typeError, valueError } from "./errors.ts";
import { checkLength, spendOperations } from "./limits.ts";
import type { PyType } from "./types.ts";

export type Value = null | boolean | bigint | number | string | Value[] | PyObject;
export type Keywords = Map<string, Value>;

/**
 * Every value that is no JavaScript primitive or array. Each hook is one of Python's protocols, and
 * an object that lacks the hook gives the TypeError that Python would.
 */
export abstract class PyObject {
  abstract readonly typeName: string;
  /** Its class. Without one, it is an instance of the native class that is named `typeName`. */
  declare readonly type?: PyType;
  /** Of an instance of a class derived from `dict` or `list`: the plain one that holds its items. */
  declare readonly builtin?: Value;
  /** Undefined is refused as a feature that the playground lacks. */
  attribute?(name: string): Value | undefined;
  setAttribute?(name: string, value: Value): void;
  deleteAttribute?(name: string): void;
  /** What a member of the class `owner` gives when read through `receiver`, or through the class. */
  readThrough?(receiver: Value | undefined, owner: PyType): Value;
  call?(args: Value[], keywords: Keywords): Value;
  item?(key: Value): Value;
  setItem?(key: Value, value: Value): void;
  deleteItem?(key: Value): void;
  iterate?(): Iterable<Value>;
  /** What `reversed` gives, if that is no iterator over its items. */
  reversed?(): Value;
  length?(): number;
  contains?(item: Value): boolean;
  truth?(): boolean;
  /** The Python number that it stands for. */
  scalar?(): Value;
  /** The integer that it stands for as an index or a size, if that is not `scalar()`. */
  index?(): Value;
  /** The operator is "+", "-", "~" or "abs". */
  unary?(operator: string): Value;
  /** Undefined leaves the operation to the other operand. */
  binary?(operator: string, other: Value, reflected: boolean): Value | undefined;
  /** The result of `this op= other`. Undefined leaves it to `binary`. */
  update?(operator: string, other: Value): Value | undefined;
  round?(digits: Value): Value;
  /** Opens a `with` block, and gives what `as` names. */
  enter?(): Value;
  /** Closes a `with` block. True swallows the error. */
  exit?(error: PyError | null): boolean;
  /** Equal for objects that are the same key of a dict. Without it, an object equals only itself. */
  hashKey?(): string;
  /** `copy.copy`, or `copy.deepcopy` if given the function that copies a part. */
  copy?(deep: ((part: Value) => Value) | null): Value;
  bytes?(): Uint8Array;
  /** `sys.getsizeof` */
  ownBytes?(): number;
  /** The values that it keeps alive. A tensor that no name leads to through these is freed. */
  children?(): Iterable<Value>;
  repr?(): string;
  str?(): string;
  format?(spec: string): string;
}

export class Tuple extends PyObject {
  constructor(
    readonly items: Value[],
    readonly typeName = "tuple",
  ) {
    super();
  }
  override iterate(): Iterable<Value> {
    return this.items;
  }
  override children(): Iterable<Value> {
    return this.items;
  }
  override length(): number {
    return this.items.length;
  }
}

export class Range extends PyObject {
  readonly typeName = "range";
  constructor(
    readonly start: number,
    readonly stop: number,
    readonly step: number,
  ) {
    super();
  }
  at = (position: number) => this.start + position * this.step;
  override length = () => Math.max(0, Math.ceil((this.stop - this.start) / this.step));
  override *iterate() {
    for (let i = 0, length = this.length(); i < length; i++) yield BigInt(this.at(i));
  }
  override attribute = (name: string) =>
    name === "start" || name === "stop" || name === "step" ? BigInt(this[name]) : undefined;
  override hashKey() {
    const length = this.length();
    return `range ${length} ${length > 0 && this.start} ${length > 1 && this.step}`;
  }
  override repr = () =>
    `range(${this.start}, ${this.stop}${this.step === 1 ? "" : `, ${this.step}`})`;
}

export class Slice extends PyObject {
  readonly typeName = "slice";
  /** @param bounds the start, the stop and the step, each None if left out */
  constructor(readonly bounds: Value[]) {
    super();
  }
  override children = () => this.bounds;
  override attribute = (name: string) => this.bounds[["start", "stop", "step"].indexOf(name)];

  /** The positions that it picks from a sequence of `length` items. */
  positions(length: number): Range {
    const [start, stop, stride] = this.bounds;
    const step = intOr(stride, 1);
    if (step === 0) throw valueError("slice step cannot be zero");
    const [low, high] = step > 0 ? [0, length] : [-1, length - 1];
    const clamped = (bound: Value, otherwise: number) => {
      if (bound === null) return otherwise;
      return Math.max(low, Math.min(high, int(bound) + (int(bound) < 0 ? length : 0)));
    };
    const [first, last] = step > 0 ? [low, high] : [high, low];
    return new Range(clamped(start, first), clamped(stop, last), step);
  }
}

export class Complex extends PyObject {
  readonly typeName = "complex";
  constructor(
    readonly re: number,
    readonly im: number,
  ) {
    super();
  }
  override attribute = (name: string) =>
    name === "real" ? this.re : name === "imag" ? this.im : undefined;
  override truth = () => this.re !== 0 || this.im !== 0;
}

/** A constant that is known only by its name, such as `Ellipsis` or `torch.channels_last`. */
export class Token extends PyObject {
  constructor(
    readonly typeName: string,
    readonly name: string,
  ) {
    super();
  }
  override repr() {
    return this.name;
  }
}

export const ELLIPSIS = new Token("ellipsis", "Ellipsis");
export const NOT_IMPLEMENTED = new Token("NotImplementedType", "NotImplemented");

const PRIMITIVE_NAMES: Record<string, string> = {
  boolean: "bool",
  bigint: "int",
  number: "float",
  string: "str",
};

export function typeName(value: Value): string {
  if (value instanceof PyObject) return value.typeName;
  if (value === null) return "NoneType";
  return Array.isArray(value) ? "list" : PRIMITIVE_NAMES[typeof value];
}

export function isReal(value: Value): value is boolean | bigint | number {
  return typeof value === "bigint" || typeof value === "number" || typeof value === "boolean";
}

export const builtinOf = (value: Value): Value =>
  (value instanceof PyObject && value.builtin) || value;

/** The items of a list or tuple. */
export function sequenceOf(value: Value): Value[] | undefined {
  const plain = builtinOf(value);
  return Array.isArray(plain) ? plain : plain instanceof Tuple ? plain.items : undefined;
}

/** A string by Python's characters, of which an emoji is one. */
export const characters = (whole: string): string | string[] =>
  /[\ud800-\udfff]/.test(whole) ? [...whole] : whole;

export function iterate(value: Value): Iterable<Value> {
  if (Array.isArray(value) || typeof value === "string") return value;
  if (value instanceof PyObject && value.iterate) return value.iterate();
  throw typeError(`'${typeName(value)}' object is not iterable`);
}

/** As `iterate`, and charges for each item, since there may be no end to them. */
export function* itemsOf(value: Value): Generator<Value, void> {
  for (const item of iterate(value)) {
    spendOperations();
    yield item;
  }
}

export function listOf(value: Value): Value[] {
  const items: Value[] = [];
  for (const item of iterate(value)) checkLength(items.push(item));
  spendOperations(items.length);
  return items;
}

export function lengthOf(value: Value): number {
  if (Array.isArray(value)) return value.length;
  if (typeof value === "string") return characters(value).length;
  if (value instanceof PyObject && value.length) return value.length();
  throw typeError(`object of type '${typeName(value)}' has no len()`);
}

/** A tensor of one element as a number; any other value as it is. */
export function scalarOf(value: Value): Value {
  return value instanceof PyObject && value.scalar ? value.scalar() : value;
}

export function truth(value: Value): boolean {
  if (Array.isArray(value)) return value.length > 0;
  if (!(value instanceof PyObject)) return Number.isNaN(value) || Boolean(value);
  if (value.truth) return value.truth();
  return value.scalar ? truth(value.scalar()) : value.length?.() !== 0;
}

export function bigint(value: Value): bigint {
  const whole = value instanceof PyObject && value.index ? value.index() : scalarOf(value);
  if (typeof whole === "bigint" || typeof whole === "boolean") return BigInt(whole);
  throw typeError(`'${typeName(whole)}' object cannot be interpreted as an integer`);
}

export const int = (value: Value): number => Number(bigint(value));

export function float(value: Value): number {
  const scalar = scalarOf(value);
  if (isReal(scalar)) return Number(scalar);
  throw typeError(`must be real number, not ${typeName(scalar)}`);
}

export function text(value: Value): string {
  if (typeof value === "string") return value;
  throw typeError(`must be str, not ${typeName(value)}`);
}

export const intOr = (value: Value, otherwise: number) => (value === null ? otherwise : int(value));

/** Reads `2`, `(2, 3)`, `[2, 3]`, or the rest arguments of `f(2, 3)` and `f((2, 3))`. */
export function ints(value: Value): number[] {
  const items = value instanceof Range ? listOf(value) : sequenceOf(value);
  if (!items) return [int(value)];
  const only = items.length === 1 ? sequenceOf(items[0]) : undefined;
  return (only ?? items).map(int);
}

export const intTuple = (numbers: readonly number[], name?: string) =>
  new Tuple(numbers.map(BigInt), name);

const identities = new WeakMap<object, number>();
let lastIdentity = 0;

/** What `id()` gives: a made-up address that no other object has. */
export function identityOf(object: object): number {
  if (!identities.has(object)) identities.set(object, 0x7f0000000000 + 64 * ++lastIdentity);
  return identities.get(object) ?? 0;
}
