// Python's values. An int is a bigint and a float a number, so 2 and 2.0 stay apart.
import { type PyError, typeError } from "./errors.ts";
import { checkLength, spendOperations } from "./limits.ts";

export type Value = null | boolean | bigint | number | string | Value[] | PyObject;
export type Keywords = Map<string, Value>;

/** Every value that is no JavaScript primitive or array. A missing hook is a TypeError. */
export abstract class PyObject {
  abstract readonly typeName: string;
  attribute?(name: string): Value | undefined;
  setAttribute?(name: string, value: Value): void;
  call?(args: Value[], keywords: Keywords): Value;
  item?(key: Value): Value;
  setItem?(key: Value, value: Value): void;
  iterate?(): Iterable<Value>;
  length?(): number;
  /** The Python number that it stands for. */
  scalar?(): Value;
  unary?(operator: string): Value;
  binary?(operator: string, other: Value, reflected: boolean): Value | undefined;
  update?(operator: string, other: Value): void;
  /** Runs the body of a `with` statement. */
  within?<T>(body: () => T): T;
  /** Whether its class is `type`, or derives from it. */
  inherits?(type: PyObject): boolean;
  /** The values that it keeps alive. */
  children?(): Iterable<Value>;
  repr?(): string;
  str?(): string;
  /** What an f-string shows for it, if not itself. */
  field?(): Value;
}

export class Tuple extends PyObject {
  constructor(
    readonly items: Value[],
    readonly typeName = "tuple",
  ) {
    super();
  }
  override iterate = () => this.items;
  override children = () => this.items;
  override length = () => this.items.length;
}

export class Dict extends PyObject {
  readonly typeName = "dict";
  /** Key and value, by the key's repr. */
  readonly entries = new Map<string, [Value, Value]>();
  override iterate = () => [...this.entries.values()].map(([key]) => key);
  override children = () => [...this.entries.values()].flat();
  override length = () => this.entries.size;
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
  override length = () => Math.max(0, Math.ceil((this.stop - this.start) / this.step));
  override *iterate() {
    for (let i = 0; i < this.length(); i++) yield BigInt(this.start + i * this.step);
  }
  override repr = () =>
    `range(${this.start}, ${this.stop}${this.step === 1 ? "" : `, ${this.step}`})`;
}

export class Slice extends PyObject {
  readonly typeName = "slice";
  constructor(readonly bounds: Value[]) {
    super();
  }
  override children = () => this.bounds;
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
  override repr() {
    const imaginary = `${this.im}j`;
    return this.re === 0 ? imaginary : `(${this.re}${this.im < 0 ? "" : "+"}${imaginary})`;
  }
}

/** A constant that is known only by its name, such as `Ellipsis` or `torch.channels_last`. */
export class Token extends PyObject {
  constructor(
    readonly typeName: string,
    readonly name: string,
  ) {
    super();
  }
  override repr = () => this.name;
}

export const ELLIPSIS = new Token("ellipsis", "Ellipsis");

export class Exception extends PyObject {
  readonly typeName: string;
  constructor(readonly error: PyError) {
    super();
    this.typeName = error.type;
  }
  override str = () => this.error.message;
  override repr = () => `${this.typeName}(${JSON.stringify(this.error.message)})`;
}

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
  return ["boolean", "bigint", "number"].includes(typeof value);
}

/** The items of a list or tuple. */
export function sequenceOf(value: Value): Value[] | undefined {
  return Array.isArray(value) ? value : value instanceof Tuple ? value.items : undefined;
}

export function iterate(value: Value): Iterable<Value> {
  if (Array.isArray(value) || typeof value === "string") return value;
  if (value instanceof PyObject && value.iterate) return value.iterate();
  throw typeError(`'${typeName(value)}' object is not iterable`);
}

export function listOf(value: Value): Value[] {
  const items: Value[] = [];
  for (const item of iterate(value)) checkLength(items.push(item));
  spendOperations(items.length);
  return items;
}

export function lengthOf(value: Value): number {
  if (Array.isArray(value) || typeof value === "string") return value.length;
  if (value instanceof PyObject && value.length) return value.length();
  throw typeError(`object of type '${typeName(value)}' has no len()`);
}

/** A tensor of one element as a number; any other value as it is. */
export function scalarOf(value: Value): Value {
  return value instanceof PyObject && value.scalar ? value.scalar() : value;
}

export function truth(value: Value): boolean {
  if (Array.isArray(value)) return value.length > 0;
  if (value instanceof Complex) return value.re !== 0 || value.im !== 0;
  if (!(value instanceof PyObject)) return Number.isNaN(value) || Boolean(value);
  return value.scalar ? truth(value.scalar()) : value.length?.() !== 0;
}

export function int(value: Value): number {
  const scalar = scalarOf(value);
  if (typeof scalar === "bigint" || typeof scalar === "boolean") return Number(scalar);
  throw typeError(`expected an integer, not '${typeName(scalar)}'`);
}

export function float(value: Value): number {
  const scalar = scalarOf(value);
  if (isReal(scalar)) return Number(scalar);
  throw typeError(`expected a number, not '${typeName(scalar)}'`);
}

export function text(value: Value): string {
  if (typeof value === "string") return value;
  throw typeError(`expected a string, not '${typeName(value)}'`);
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
