// functools and operator.
import { Dict, keywordsOf } from "../containers.ts";
import { typeError } from "../errors.ts";
import { PyFunction } from "../functions.ts";
import { ARITHMETIC, COMPARISONS, Instance, UNARY } from "../instance.ts";
import { attribute, item, optionalAttribute, setItem } from "../members.ts";
import { call, functions, Module, Native } from "../natives.ts";
import { binary, contains, unary, update } from "../operators.ts";
import { PyType } from "../types.ts";
import {
  bigint,
  itemsOf,
  type Keywords,
  listOf,
  PyObject,
  Tuple,
  text,
  truth,
  type Value,
} from "../values.ts";

class Partial extends PyObject {
  readonly typeName = "functools.partial";
  constructor(
    private readonly func: Value,
    private readonly args: Tuple,
    private readonly keywords: Value,
  ) {
    super();
  }
  override call = (args: Value[], keywords: Keywords) =>
    call(
      this.func,
      [...this.args.items, ...args],
      new Map([...keywordsOf(this.keywords), ...keywords]),
    );
  override attribute = (name: string) =>
    name === "func" || name === "args" || name === "keywords" ? this[name] : undefined;
  override children = () => [this.func, this.args, this.keywords];
}

/** A function that remembers its results. It forgets none, whatever `maxsize` says. */
class Cached extends Native {
  constructor(
    fn: Value,
    private readonly results = new Dict(),
  ) {
    const run = (args: Value[], keywords: Keywords) => {
      const key = new Tuple([...args, ...[...keywords].flat()]);
      if (!results.has(key)) results.set(key, call(fn, args, keywords));
      return item(results, key);
    };
    super(text(optionalAttribute(fn, "__name__") ?? "cached"), run, fn);
  }
  override attribute = (name: string) =>
    name === "cache_clear"
      ? new Native(name, () => this.results.clear() ?? null)
      : super.attribute(name);
  override children = () => [...super.children(), this.results];
}

class CachedProperty extends PyObject {
  readonly typeName = "functools.cached_property";
  constructor(private readonly getter: Value) {
    super();
  }
  override readThrough(receiver: Value | undefined): Value {
    if (!(receiver instanceof Instance)) return this;
    const value = call(this.getter, [receiver]);
    receiver.fields.set(text(attribute(this.getter, "__name__")), value);
    return value;
  }
  override children = () => [this.getter];
}

function copyNames(wrapper: Value, wrapped: Value): Value {
  if (!(wrapper instanceof PyFunction || wrapper instanceof Instance)) return wrapper;
  for (const name of ["__name__", "__qualname__", "__doc__"]) {
    const value = optionalAttribute(wrapped, name);
    if (value !== undefined) wrapper.fields.set(name, value);
  }
  wrapper.fields.set("__wrapped__", wrapped);
  return wrapper;
}

const { partial, ...tools } = functions({
  "partial(func, /, *args, **keywords)": (fn, args, keywords) =>
    new Partial(fn, new Tuple(listOf(args)), keywords),
  "reduce(function, iterable, *initial)": (fn, items, initial) => {
    let result: Value | undefined = listOf(initial)[0];
    for (const each of itemsOf(items))
      result = result === undefined ? each : call(fn, [result, each]);
    if (result === undefined) throw typeError("reduce() of empty iterable with no initial value");
    return result;
  },
  "wraps(wrapped)": (wrapped) =>
    new Native("wraps", ([wrapper]) => copyNames(wrapper, wrapped), [wrapped]),
  "update_wrapper(wrapper, wrapped)": copyNames,
  "cache(function)": (fn) => new Cached(fn),
  "lru_cache(maxsize=128, typed=False)": (fn) =>
    fn instanceof PyObject
      ? new Cached(fn)
      : new Native("lru_cache", ([later]) => new Cached(later)),
  "cached_property(function)": (getter) => new CachedProperty(getter),
});

export const functools = new Module("functools", {
  ...tools,
  partial: new PyType("functools.partial", partial),
});

function getter(name: string, keys: Value, read: (value: Value, key: Value) => Value): Native {
  return new Native(
    name,
    ([value]) => {
      const parts = listOf(keys).map((key) => read(value, key));
      return parts.length === 1 ? parts[0] : new Tuple(parts);
    },
    keys,
  );
}

const operators: Parameters<typeof functions>[0] = {
  "not_(a)": (a) => !truth(a),
  "is_(a, b)": (a, b) => binary("is", a, b),
  "contains(a, b)": contains,
  "getitem(a, b)": item,
  "setitem(a, b, c)": (a, b, c) => void setItem(a, b, c),
  "index(a)": bigint,
  "itemgetter(*items)": (keys) => getter("itemgetter", keys, item),
  "attrgetter(*attributes)": (paths) =>
    getter("attrgetter", paths, (value, path) => text(path).split(".").reduce(attribute, value)),
};
for (const [symbol, name] of Object.entries(ARITHMETIC)) {
  operators[`${name.replace(/^(and|or)$/, "$1_")}(a, b)`] = (a, b) => binary(symbol, a, b);
  operators[`i${name}(a, b)`] = (a, b) => update(symbol, a, b);
}
for (const [symbol, [name]] of Object.entries(COMPARISONS))
  operators[`${name}(a, b)`] = (a, b) => binary(symbol, a, b);
for (const [symbol, name] of Object.entries(UNARY))
  operators[`${name}(a)`] = (a) => unary(symbol, a);

export const operator = new Module("operator", functions(operators));
