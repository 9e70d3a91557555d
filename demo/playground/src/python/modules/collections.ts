import { dictMembers } from "../builtin-types.ts";
import { Dict, PyIterator, PySet } from "../containers.ts";
import { containerBase } from "../derivable.ts";
import { indexError } from "../errors.ts";
import { dictRepr, repr } from "../format.ts";
import { Instance } from "../instance.ts";
import { item, setItem } from "../items.ts";
import { sorted } from "../iteration.ts";
import { checkLength } from "../limits.ts";
import { filled } from "../methods/dicts.ts";
import { sequenceMethods } from "../methods/lists.ts";
import { boundMethod, call, functions, Module, methodsOf, Native } from "../natives.ts";
import { binary } from "../operators.ts";
import { PyType, registered } from "../types.ts";
import {
  builtinOf,
  int,
  intOr,
  itemsOf,
  listOf,
  PyObject,
  Range,
  sequenceOf,
  Tuple,
  text,
  truth,
  type Value,
} from "../values.ts";
import { NamedTupleType } from "./records.ts";

class DefaultDict extends Dict {
  constructor(private readonly factory: Value) {
    super([], "collections.defaultdict");
  }
  override missing(key: Value): Value | undefined {
    if (this.factory !== null) this.set(key, call(this.factory, []));
    return this.get(key);
  }
  override emptied = () => new DefaultDict(this.factory);
  override children = () => [...super.children(), this.factory];
  override repr = () => `defaultdict(${repr(this.factory)}, ${dictRepr(this.pairs())})`;
}

class Counter extends Dict {
  constructor() {
    super([], "collections.Counter");
  }
  count(source: Value, operator = "+"): this {
    const counts =
      source instanceof Dict ? source.pairs() : listOf(source ?? []).map((key) => [key, 1n]);
    for (const [key, times] of counts) this.set(key, binary(operator, item(this, key), times));
    return this;
  }
  mostCommon(): Value[] {
    const countOf = new Native("count", ([pair]) => item(pair, 1n));
    return sorted(
      this.pairs().map((pair) => new Tuple([...pair])),
      countOf,
      true,
    );
  }
  override missing = () => 0n;
  override emptied = () => new Counter();
  override attribute = (name: string): Value | undefined =>
    boundMethod(counterMethods, this as Counter, name);
  override binary(operator: string, other: Value, reflected: boolean): Value | undefined {
    if (reflected || !(other instanceof Counter) || !/^[+-]$/.test(operator)) return undefined;
    const counts = new Counter().count(this).count(other, operator).pairs();
    return filled(
      new Counter(),
      counts.filter(([, times]) => truth(binary(">", times, 0n))),
    );
  }
  override repr = () =>
    `Counter(${this.length() > 0 ? dictRepr(this.mostCommon().map(listOf)) : ""})`;
}

const counterMethods = methodsOf<Counter>({
  "most_common(n?)": (counter, n) => counter.mostCommon().slice(0, intOr(n, Infinity)),
  "update(iterable?)": (counter, source) => void counter.count(source),
  "subtract(iterable?)": (counter, source) => void counter.count(source, "-"),
  "total()": (counter) =>
    counter.pairs().reduce((sum: Value, [, times]) => binary("+", sum, times), 0n),
});

class Deque extends PyObject {
  readonly typeName = "collections.deque";
  readonly items: Value[] = [];
  constructor(private readonly longest: Value) {
    super();
  }
  add(items: Value, end: "left" | "right"): this {
    for (const each of itemsOf(items)) {
      checkLength(end === "left" ? this.items.unshift(each) : this.items.push(each));
      if (this.items.length > intOr(this.longest, Infinity))
        this.take(end === "left" ? "right" : "left");
    }
    return this;
  }
  take(end: "left" | "right"): Value {
    if (this.items.length === 0) throw indexError("pop from an empty deque");
    return this.items.splice(end === "left" ? 0 : -1, 1)[0];
  }
  override attribute = (name: string): Value | undefined =>
    name === "maxlen"
      ? this.longest
      : (boundMethod(dequeMethods, this as Deque, name) ??
        boundMethod(sequenceMethods, this.items, name));
  override item = (key: Value) => item(this.items, key);
  override setItem = (key: Value, value: Value) => setItem(this.items, key, value);
  override iterate = () => this.items;
  override children = () => this.items;
  override length = () => this.items.length;
  override copy = (deep: ((part: Value) => Value) | null) =>
    new Deque(this.longest).add(deep ? this.items.map(deep) : this.items, "right");
  override binary = (operator: string, other: Value) =>
    other instanceof Deque && /^[=!]=$/.test(operator)
      ? binary(operator, this.items, other.items)
      : undefined;
  override repr = () =>
    `deque(${repr(this.items)}${this.longest === null ? "" : `, maxlen=${this.longest}`})`;
}

const dequeMethods = methodsOf<Deque>({
  "append(x)": (deque, value) => void deque.add([value], "right"),
  "appendleft(x)": (deque, value) => void deque.add([value], "left"),
  "extend(iterable)": (deque, items) => void deque.add(listOf(items), "right"),
  "extendleft(iterable)": (deque, items) => void deque.add(listOf(items), "left"),
  "pop()": (deque) => deque.take("right"),
  "popleft()": (deque) => deque.take("left"),
  "clear()": ({ items }) => void items.splice(0),
  "rotate(n=1)": (deque, n) =>
    void deque.add(
      deque.items.splice(0, (deque.length() - (int(n) % deque.length())) % deque.length()),
      "right",
    ),
});

const ORDERED = "collections.OrderedDict";

const { namedtuple, OrderedDict, ...constructors } = functions({
  "OrderedDict(mapping?, /, **entries)": (...sources) => filled(new Dict([], ORDERED), ...sources),
  "defaultdict(default_factory?, mapping?, /, **entries)": (factory, ...sources) =>
    filled(new DefaultDict(factory), ...sources),
  "Counter(iterable?, /, **counts)": (source, counts) => new Counter().count(source).count(counts),
  "deque(iterable?, maxlen?)": (items, longest) => new Deque(longest).add(items ?? [], "right"),
  "namedtuple(typename, field_names, *, defaults?)": (name, names, defaults) => {
    const fields =
      typeof names === "string" ? names.split(/[\s,]+/).filter(Boolean) : listOf(names).map(text);
    const values = listOf(defaults ?? []);
    return new NamedTupleType(
      text(name),
      fields,
      new Map(values.map((value, at) => [fields[fields.length - values.length + at], value])),
    );
  },
});

/** Whether a value has a protocol: a special method of its class, or a native's hook. */
const offers = (method: string, hook: "iterate" | "length" | "call") => (value: Value) =>
  value instanceof Instance
    ? value.type.lookup(method) !== undefined
    : value instanceof PyObject
      ? hook in value
      : hook !== "call" && (Array.isArray(value) || typeof value === "string");

const ABSTRACT: Record<string, (value: Value) => boolean> = {
  Iterable: offers("__iter__", "iterate"),
  Sized: offers("__len__", "length"),
  Callable: offers("__call__", "call"),
  Iterator: (value) =>
    value instanceof PyIterator ||
    (value instanceof Instance && offers("__next__", "iterate")(value)),
  Generator: (value) => value instanceof PyIterator && value.typeName === "generator",
  Sequence: (value) =>
    sequenceOf(value) !== undefined || typeof value === "string" || value instanceof Range,
  Mapping: (value) => builtinOf(value) instanceof Dict,
  MutableMapping: (value) => builtinOf(value) instanceof Dict,
  Set: (value) => value instanceof PySet,
};

export const abstractTypes = Object.fromEntries(
  Object.entries(ABSTRACT).map(([name, accepts]) => [
    name,
    new PyType(`collections.abc.${name}`, null, { accepts }),
  ]),
);

export const collections = new Module("collections", {
  ...Object.fromEntries(
    Object.entries(constructors).map(([name, make]) => [
      name,
      registered(new PyType(`collections.${name}`, make)),
    ]),
  ),
  OrderedDict: registered(
    new PyType(ORDERED, OrderedDict, {
      members: dictMembers,
      asBase: containerBase(ORDERED, dictMembers, () => new Dict([], ORDERED)),
    }),
  ),
  namedtuple,
  abc: new Module("collections.abc", abstractTypes),
});
