// Classes with one base, fields and plain methods: enough for an `nn.Module` of one's own.
import { PyType } from "./builtins.ts";
import { PyError, suggestion, typeError, unsupported } from "./errors.ts";
import { PyFunction } from "./functions.ts";
import { call, Module, Native } from "./natives.ts";
import type { Scope } from "./scope.ts";
import { type Keywords, PyObject, type Value } from "./values.ts";

export class PyClass extends PyType {
  /** The objects whose methods of this class are running. `super()` means the last. */
  private readonly receivers: Instance[] = [];

  constructor(
    name: string,
    readonly base: PyClass | null,
    readonly members: Map<string, Value>,
  ) {
    super(name);
  }

  /** This class and those that it inherits from, nearest first. */
  get lineage(): PyClass[] {
    return [this, ...(this.base?.lineage ?? [])];
  }

  /** The members as `self` sees them, with methods bound to it. */
  boundTo(self: Instance): Map<string, Value> {
    const bound = this.base?.boundTo(self) ?? new Map<string, Value>();
    for (const [name, member] of this.members) {
      const run = (args: Value[], keywords: Keywords) => {
        this.receivers.push(self);
        try {
          return call(member, [self, ...args], keywords);
        } finally {
          this.receivers.pop();
        }
      };
      const isMethod = member instanceof PyFunction || member instanceof Native;
      bound.set(name, isMethod ? new Native(name, run, self) : member);
    }
    return bound;
  }

  /** `super()` or `super(Net, self)`, in one of this class's methods. */
  readonly superFunction = new Native("super", () => {
    const self = this.receivers.at(-1);
    if (!self || !this.base) throw typeError("super() works only inside a method");
    return new Module("super()", Object.fromEntries(this.base.boundTo(self)));
  });

  override call = (args: Value[], keywords: Keywords): Value => {
    const self = new Instance(this);
    call(self.attribute("__init__"), args, keywords);
    return self;
  };
  override children = (): Value[] => [this.base, ...this.members.values()];
}

export class Instance extends PyObject {
  readonly typeName: string;
  readonly fields = new Map<string, Value>();

  constructor(private readonly type: PyClass) {
    super();
    this.typeName = type.name;
  }

  override attribute(name: string): Value {
    const members = new Map([...this.type.boundTo(this), ...this.fields]);
    const member = members.get(name);
    if (member !== undefined) return member;
    const advice = suggestion(name, members.keys());
    throw new PyError(
      "AttributeError",
      `'${this.typeName}' object has no attribute '${name}' here. ${advice}`.trim(),
    );
  }

  override setAttribute = (name: string, value: Value) => void this.fields.set(name, value);
  override call = (args: Value[], keywords: Keywords) =>
    call(this.attribute("__call__"), args, keywords);
  override inherits = (type: PyObject) => this.type.lineage.some((each) => each === type);
  override children = () => [this.type, ...this.fields.values()];
  override repr = () => `<${this.typeName} object>`;
}

const initialize = new Native("__init__", (args, keywords) => {
  if (args.length + keywords.size > 1) throw typeError("this __init__() takes no arguments");
  return null;
});

export const OBJECT = new PyClass("object", null, new Map([["__init__", initialize]]));

/** Makes a class of the names in `body`, whose methods then see no name of it but `super`. */
export function classOf(name: string, bases: Value[], body: Scope): PyClass {
  const [base = OBJECT, ...others] = bases;
  if (!(base instanceof PyClass) || others.length > 0)
    throw unsupported("this class", "Its one base can be nn.Module or a class of your own.");
  const members = new Map(body.variables);
  const special = [...members.keys()].find((key) => /^__(?!init__|call__)\w+__$/.test(key));
  if (special) throw unsupported(`a class with ${special}`);
  const made = new PyClass(name, base, members);
  body.variables.clear();
  body.set("super", made.superFunction);
  return made;
}
