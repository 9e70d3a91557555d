// Classes as values: what `type()` gives, and `isinstance()` and `except` take.
import { typeError, unsupported } from "./errors.ts";
import { call } from "./natives.ts";
import { identityOf, type Keywords, PyObject, Tuple, typeName, type Value } from "./values.ts";

export interface TypeOptions {
  bases?: PyType[];
  members?: Record<string, Value>;
  /** Whether a value of another class counts as an instance. */
  accepts?: (value: Value) => boolean;
  /** The class that takes its place among the bases of a script's class. */
  asBase?: PyType;
}

/** What a `class` statement hands over. */
export interface ClassDefinition {
  name: string;
  bases: Value[];
  members: Map<string, Value>;
}

export class PyType extends PyObject {
  readonly typeName = "type";
  readonly bases: PyType[];
  readonly members: Map<string, Value>;
  /** The classes in which a member is looked for, in order, from this one. */
  readonly mro: PyType[];
  /** Whether a script defined it. Native classes of the same name are the same class. */
  scripted = false;
  readonly accepts: TypeOptions["accepts"];
  readonly asBase: TypeOptions["asBase"];

  /** @param name with its module, as in `torch.Tensor` */
  constructor(
    readonly name: string,
    private readonly construct: Value = null,
    { bases = [], members = {}, accepts, asBase }: TypeOptions = {},
  ) {
    super();
    this.bases = bases;
    this.members = new Map(Object.entries(members));
    this.mro = [this, ...linearize(bases)];
    this.accepts = accepts;
    this.asBase = asBase;
  }

  get shortName(): string {
    return this.name.slice(this.name.lastIndexOf(".") + 1);
  }

  /** Makes a script's class that has this one as a base, if that takes more than inheriting. */
  derive?(definition: ClassDefinition): Value;

  is(other: Value): boolean {
    if (!(other instanceof PyType) || this.scripted || other.scripted) return other === this;
    return other.name === this.name;
  }

  /** A member as it is stored, from the nearest class that has it. */
  lookup(name: string, classes = this.mro): Value | undefined {
    for (const { members } of classes) {
      const member = members.get(name);
      if (member !== undefined) return member;
    }
    return undefined;
  }

  /** A member as `receiver` sees it: a method is bound, and a property read. */
  memberFor(receiver: Value | undefined, name: string, classes = this.mro): Value | undefined {
    const member = this.lookup(name, classes);
    if (!(member instanceof PyObject && member.readThrough)) return member;
    return member.readThrough(receiver, this);
  }

  override call(args: Value[], keywords: Keywords): Value {
    if (this.construct === null) throw unsupported(`a call of ${this.name}`);
    return call(this.construct, args, keywords);
  }

  override attribute(name: string): Value | undefined {
    if (name === "__name__" || name === "__qualname__") return this.shortName;
    if (name === "__module__") return this.name.slice(0, -this.shortName.length - 1) || "builtins";
    if (name === "__mro__") return new Tuple(this.mro);
    if (name === "__bases__") return new Tuple(this.bases);
    return this.memberFor(undefined, name);
  }

  /** `list[int]` and `int | None` mean nothing more when the script runs. */
  override item(_key: Value): Value {
    return this;
  }
  override binary(operator: string, other: Value): Value | undefined {
    if (operator === "|") return new Tuple([this, other === null ? typeOf(null) : other]);
    if (!(other instanceof PyType)) return undefined;
    return operator === "==" ? this.is(other) : operator === "!=" ? !this.is(other) : undefined;
  }
  override hashKey(): string {
    return `class ${this.scripted ? identityOf(this) : this.name}`;
  }
  override children(): Iterable<Value> {
    return this.scripted ? [...this.bases, ...this.members.values()] : [];
  }
  override repr(): string {
    return `<class '${this.name}'>`;
  }
}

/** Python's C3 order: each class before its bases, and bases in the order written. */
function linearize(bases: PyType[]): PyType[] {
  let lists = [...bases.map(({ mro }) => mro), bases];
  const order: PyType[] = [];
  while (lists.some((list) => list.length > 0)) {
    const next = lists
      .map(([head]) => head)
      .find((head) => head && lists.every((list) => !list.includes(head, 1)));
    if (!next) throw typeError("Cannot create a consistent method resolution order (MRO)");
    order.push(next);
    lists = lists.map((list) => list.filter((type) => type !== next));
  }
  return order;
}

const builtinTypes = new Map<string, PyType>();

/** Makes `type(value)` give this class, so that it can be called, for each value of its name. */
export function registered(type: PyType): PyType {
  builtinTypes.set(type.name, type);
  return type;
}

export function typeOf(value: Value): PyType {
  const own = value instanceof PyObject ? value.type : undefined;
  return own ?? builtinTypes.get(typeName(value)) ?? new PyType(typeName(value));
}

function eachType(types: Value, test: (type: PyType) => boolean): boolean {
  if (types instanceof Tuple) return types.items.some((each) => eachType(each, test));
  if (types instanceof PyType) return test(types);
  // A native function may stand for what is really a class, and an absent module's name for anything.
  if (types instanceof PyObject && types.call && types.typeName !== "function") {
    throw unsupported(`a test of class against ${types.attribute?.("__name__") ?? "this value"}`);
  }
  throw typeError("isinstance() arg 2 must be a type, a tuple of types, or a union");
}

export function isSubclass(type: PyType, types: Value): boolean {
  return eachType(
    types,
    (base) => base.name === "object" || type.mro.some((each) => each.is(base)),
  );
}

export function isInstance(value: Value, types: Value): boolean {
  const own = typeOf(value);
  return eachType(types, (type) => isSubclass(own, type) || Boolean(type.accepts?.(value)));
}
