// `dict` and `list` as the bases of a script's classes. An instance holds a plain one, to which
// the inherited methods go.
import { nativeClass, type PyClass } from "./classes.ts";
import { Dict } from "./containers.ts";
import { repr } from "./format.ts";
import { ARITHMETIC, COMPARISONS, Instance } from "./instance.ts";
import { deleteItem, item } from "./items.ts";
import { callMethod } from "./members.ts";
import { call, NativeMethod } from "./natives.ts";
import { binary, update } from "./operators.ts";
import { builtinOf, type Keywords, type Value } from "./values.ts";

class Derived extends Instance {
  constructor(
    type: PyClass,
    override readonly builtin: Dict | Value[],
  ) {
    super(type);
  }

  /** After `self.__dict__ = self`, its entries are its attributes. */
  private get attributes(): Dict | null {
    return this.fields.get("__dict__") === this && this.builtin instanceof Dict
      ? this.builtin
      : null;
  }
  override attribute(name: string): Value {
    return this.attributes?.has(name) ? item(this.builtin, name) : super.attribute(name);
  }
  override store(name: string, value: Value): void {
    if (this.attributes) this.attributes.set(name, value);
    else if (name === "__dict__" && value === this) this.fields.set(name, value);
    else super.store(name, value);
  }
  override children = () => [...super.children(), this.builtin];
}

type Inherited = (self: Value, args: Value[], keywords: Keywords) => Value;

const PROTOCOLS = ["__len__", "__setitem__", "__contains__", "__iter__"];

/** The methods of a container, which also take an instance of a derived class as `self`. */
export function inheritable(names: Iterable<string>, operators: string[]) {
  const methods: Record<string, Inherited> = {
    __init__: (self, args, keywords) => {
      const plain = builtinOf(self);
      if (plain instanceof Dict) return callMethod(plain, "update", args, keywords);
      return callMethod(plain, "extend", [args[0] ?? []]);
    },
    __getitem__: (self, [key = null]) => {
      const plain = builtinOf(self);
      const isMissing = plain instanceof Dict && !plain.has(key);
      const onMissing = isMissing && self instanceof Instance && self.special("__missing__");
      return onMissing ? call(onMissing, [key]) : item(plain, key);
    },
    __delitem__: (self, [key = null]) => deleteItem(builtinOf(self), key) ?? null,
    __repr__: (self) => {
      const text = repr(builtinOf(self));
      return self instanceof Instance ? text.replace(/^OrderedDict/, self.typeName) : text;
    },
  };
  for (const name of [...names, ...PROTOCOLS])
    methods[name] = (self, ...given) => callMethod(builtinOf(self), name, ...given);
  for (const operator of operators) {
    const name = ARITHMETIC[operator] ?? COMPARISONS[operator][0];
    const on = (a: Value, b: Value) => binary(operator, builtinOf(a), builtinOf(b));
    methods[`__${name}__`] = (self, [other = null]) => on(self, other);
    if (operator in COMPARISONS) continue;
    methods[`__r${name}__`] = (self, [other = null]) => on(other, self);
    methods[`__i${name}__`] = (self, [other = null]) => {
      update(operator, builtinOf(self), builtinOf(other));
      return self;
    };
  }
  return Object.fromEntries(
    Object.entries(methods).map(([name, method]) => [
      name,
      new NativeMethod(name, ([self = null, ...args], keywords) => method(self, args, keywords)),
    ]),
  );
}

export const containerBase = (
  name: string,
  members: Record<string, Value>,
  empty: () => Dict | Value[],
) =>
  nativeClass(name, {
    allocate: (type) => new Derived(type, empty()),
    members: { ...members, __hash__: null },
    absent: "fromkeys",
  });
