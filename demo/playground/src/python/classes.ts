// Classes that scripts can define or derive from, and the making of their instances.
import { Dict } from "./containers.ts";
import { ClassMethod, Property, StaticMethod } from "./descriptors.ts";
import { attributeError, suggestion, typeError, unsupported } from "./errors.ts";
import { repr } from "./format.ts";
import { Instance } from "./instance.ts";
import { call, Native, signedMethods, type Table, unboundMethods } from "./natives.ts";
import { type ClassDefinition, isInstance, PyType, type TypeOptions } from "./types.ts";
import {
  identityOf,
  type Keywords,
  listOf,
  NOT_IMPLEMENTED,
  PyObject,
  text,
  truth,
  type Value,
} from "./values.ts";

export { Instance };

type Allocator = (type: PyClass) => Instance;

export class PyClass extends PyType {
  constructor(
    name: string,
    options: TypeOptions,
    private readonly allocator?: Allocator,
    readonly absent: readonly string[] = [],
  ) {
    super(name, null, options);
  }

  /** An instance on which no `__init__` has run. */
  allocate(): Instance {
    for (const type of this.mro) {
      if (type instanceof PyClass && type.allocator) return type.allocator(this);
    }
    return new Instance(this);
  }

  /** Whether an instance can have this field, which only `__slots__` in every class rules out. */
  hasRoomFor(name: string): boolean {
    return this.mro.slice(0, -1).some(({ members }) => {
      const slots = members.get("__slots__");
      return slots === undefined || slots === name || listOf(slots).includes(name);
    });
  }

  /** Whether it has a native base, of which the playground may lack some members. */
  get partlyNative(): boolean {
    return this.mro.some((type) => !type.scripted && type.name.includes("."));
  }

  override call(args: Value[], keywords: Keywords): Value {
    const self = call(this.attribute("__new__"), [this, ...args], keywords);
    if (!(self instanceof Instance && isInstance(self, this))) return self;
    const ignoresArguments = this.lookup("__init__") === OBJECT.lookup("__init__");
    if (!ignoresArguments) call(self.special("__init__") ?? null, args, keywords);
    else if (args.length + keywords.size > 0 && this.lookup("__new__") === OBJECT.lookup("__new__"))
      throw typeError(`${this.shortName}() takes no arguments`);
    return self;
  }

  override attribute(name: string): Value {
    const member = name === "__dict__" ? new Dict(this.members) : super.attribute(name);
    if (member !== undefined) return member;
    throw this.lacking(name, `type object '${this.shortName}'`, []);
  }

  /** The error for a member that neither the class nor an instance's `fields` has. */
  lacking(name: string, subject: string, fields: Iterable<string>) {
    const advice = suggestion(name, [...fields, ...this.mro.flatMap((t) => [...t.members.keys()])]);
    if (!this.scripted && this.partlyNative) return unsupported(`${this.name}.${name}`, advice);
    const owner = this.mro.find((type) => type instanceof PyClass && type.absent.includes(name));
    if (owner) return unsupported(`${owner.name}.${name}`);
    return attributeError(`${subject} has no attribute '${name}'`, advice);
  }

  override setAttribute(name: string, value: Value): void {
    if (!this.scripted) throw unsupported(`a change to the class ${this.name}`);
    this.members.set(name, value);
  }
}

export interface NativeClassOptions<Self> {
  bases?: PyClass[];
  /** Makes the object behind an instance, of this class and of those derived from it. */
  allocate?: (type: PyClass) => Self;
  methods?: Table<Self>;
  properties?: Record<string, (self: Self) => Value>;
  classMethods?: Table<PyClass>;
  members?: Record<string, Value>;
  /** The real class's members that are not here, with spaces between. In a script's subclass they are refused, where any other name is the script's mistake. */
  absent?: string;
  /** The real constructor's parameters that are not here, likewise. Without it, any argument may be one. */
  absentArguments?: string;
}

/** A class written in TypeScript that scripts can derive from. `name` includes its module. */
export function nativeClass<Self extends Instance = Instance>(
  name: string,
  options: NativeClassOptions<Self>,
): PyClass {
  const { bases = [OBJECT], methods = {}, properties = {}, classMethods = {} } = options;
  const sign = (method: string) => ({
    name: `${name.split(".").at(-1)}.${method}`,
    absent: method === "__init__" ? options.absentArguments?.split(" ").filter(Boolean) : undefined,
  });
  const members: Record<string, Value> = {
    ...unboundMethods(signedMethods([methods], sign), (self) => isInstance(self, made)),
    ...options.members,
  };
  for (const [key, read] of Object.entries(properties)) {
    members[key] = new Property(new Native(key, ([self]) => read(self as Self)));
  }
  const onClass = unboundMethods(
    signedMethods([classMethods], sign),
    (self) => self instanceof PyClass,
  );
  for (const [key, method] of Object.entries(onClass)) members[key] = new ClassMethod(method);
  const made = new PyClass(name, { bases, members }, options.allocate, options.absent?.split(" "));
  return made;
}

function allocate([type]: Value[]): Instance {
  if (!(type instanceof PyClass)) throw typeError("object.__new__(X): X is not a type object");
  const names = new Set(
    type.mro.flatMap((each) => (each.scripted ? [...each.members.keys()] : [])),
  );
  const abstract = type.mro.some(({ name }) => name === "abc.ABC")
    ? [...names].filter((name) => abstractMethods.has(Object(type.lookup(name))))
    : [];
  if (abstract.length === 0) return type.allocate();
  throw typeError(
    `Can't instantiate abstract class ${type.shortName} without an implementation for abstract ` +
      `method${abstract.length > 1 ? "s" : ""} ${abstract
        .sort()
        .map((name) => `'${name}'`)
        .join(", ")}`,
  );
}

/** The functions that `@abstractmethod` has marked. */
export const abstractMethods = new WeakSet<object>();

export const OBJECT: PyClass = nativeClass("object", {
  bases: [],
  methods: {
    "__init__(*args, **options)": (_, args, options) => {
      if (!truth(args) && !truth(options)) return null;
      throw typeError("object.__init__() takes exactly one argument (the instance to initialize)");
    },
    "__setattr__(name, value)": (self, name, value) => void self.store(text(name), value),
    "__delattr__(name)": (self, name) => void self.erase(text(name)),
    "__eq__(other)": (self, other) => self === other || NOT_IMPLEMENTED,
    "__hash__()": (self) => BigInt(identityOf(self)),
    "__str__()": (self) => repr(self),
    "__repr__()": (self) => `<${self.type.name} object at 0x${identityOf(self).toString(16)}>`,
  },
  absent:
    "__subclasses__ __base__ __getattribute__ __getstate__ __reduce__ __reduce_ex__ __dir__ " +
    "__sizeof__ __format__ __ne__ __weakref__",
  classMethods: { "__init_subclass__()": () => null },
  members: { __new__: new StaticMethod(new Native("__new__", allocate)), __doc__: null },
});

export const ABC = nativeClass("abc.ABC", {});
export const ABC_META = new PyType("abc.ABCMeta");

/** Special methods that Python calls at moments that the playground does not follow. */
const UNSUPPORTED_METHODS = ["__del__", "__getattribute__", "__class_getitem__"];

/** Carries out a `class` statement, once its body has run. */
export function defineClass(definition: ClassDefinition, keywords: Keywords): Value {
  const { name, members } = definition;
  const bases = definition.bases.map((base) => (base instanceof PyType && base.asBase) || base);
  const special = UNSUPPORTED_METHODS.find((method) => members.has(method));
  if (special) throw unsupported(`a class with ${special}`);
  if (keywords.get("metaclass") === ABC_META) bases.push(ABC);
  else if (keywords.has("metaclass")) throw unsupported("metaclasses");
  keywords.delete("metaclass");
  for (const base of bases) {
    if (base instanceof PyType && base.derive) return base.derive(definition);
    if (base instanceof PyClass) continue;
    const baseName = base instanceof PyObject && base.attribute?.("__name__");
    throw unsupported(`a class derived from ${baseName || repr(base)}`);
  }

  if (members.has("__eq__") && !members.has("__hash__")) members.set("__hash__", null);
  const onSubclass = members.get("__init_subclass__");
  if (onSubclass && !(onSubclass instanceof ClassMethod))
    members.set("__init_subclass__", new ClassMethod(onSubclass));
  const made = new PyClass(`__main__.${name}`, {
    bases: bases.length > 0 ? (bases as PyClass[]) : [OBJECT],
    members: { __module__: "__main__", ...Object.fromEntries(members) },
  });
  made.scripted = true;
  for (const [key, member] of members) {
    const setName = member instanceof Instance && member.special("__set_name__");
    if (setName) call(setName, [made, key]);
  }
  call(made.memberFor(undefined, "__init_subclass__", made.mro.slice(1)) ?? null, [], keywords);
  return made;
}

/** `super(type, receiver)`: the members of the classes that come after `type`. */
export class Super extends PyObject {
  readonly typeName = "super";
  private readonly owner: PyType;

  constructor(
    private readonly after: Value,
    private readonly receiver: Value,
  ) {
    super();
    const owner = receiver instanceof PyType ? receiver : (receiver as PyObject | null)?.type;
    if (!owner?.mro.some((type) => type === after)) {
      throw typeError("super(type, obj): obj must be an instance or subtype of type");
    }
    this.owner = owner;
  }

  override attribute(name: string): Value {
    const { owner, receiver, after } = this;
    const classes = owner.mro.slice(owner.mro.indexOf(after as PyType) + 1);
    const member = owner.memberFor(receiver === owner ? undefined : receiver, name, classes);
    if (member !== undefined) return member;
    const native = classes.find((type) => !type.scripted && type.name.includes("."));
    if (native) throw unsupported(`${native.name}.${name}`);
    throw attributeError(`'super' object has no attribute '${name}'`);
  }
  override children = () => [this.receiver];
}
