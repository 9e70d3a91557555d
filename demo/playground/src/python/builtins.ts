// The functions that need no import.
import { builtinTypes } from "./builtin-types.ts";
import { Dict, hashKey, iteratorOf, PyIterator } from "./containers.ts";
import type { Environment } from "./environment.ts";
import { typeError, unsupported, valueError } from "./errors.ts";
import { errorOf, exceptionClasses } from "./exceptions.ts";
import { evaluate } from "./expressions.ts";
import { converted, format, joined, repr, str } from "./format.ts";
import { stableHash } from "./hashing.ts";
import { Fields, Instance } from "./instance.ts";
import { derived, nextOf, reversed, sorted, zipped } from "./iteration.ts";
import {
  attribute,
  callMethod,
  deleteAttribute,
  optionalAttribute,
  setAttribute,
} from "./members.ts";
import { call, functions, functionsOf, methodsOf } from "./natives.ts";
import { round } from "./numbers.ts";
import { binary, same, unary } from "./operators.ts";
import { ScopeReader } from "./scope.ts";
import { openFile } from "./streams.ts";
import { parseExpression } from "./syntax/parse.ts";
import { isInstance, isSubclass, PyType } from "./types.ts";
import {
  bigint,
  ELLIPSIS,
  identityOf,
  int,
  isReal,
  itemsOf,
  lengthOf,
  listOf,
  NOT_IMPLEMENTED,
  PyObject,
  Tuple,
  text,
  truth,
  typeName,
  type Value,
} from "./values.ts";

function extreme(name: "min" | "max", args: Value, key: Value, options: Value): Value {
  let best: [Value, Value] | undefined;
  for (const item of itemsOf(lengthOf(args) === 1 ? listOf(args)[0] : args)) {
    const size = key === null ? item : call(key, [item]);
    if (!best || truth(binary(name === "min" ? "<" : ">", size, best[1]))) best = [item, size];
  }
  if (best) return best[0];
  if (truth(options)) return callMethod(options, "pop", ["default"]);
  throw valueError(`${name}() iterable argument is empty`);
}

/** Python keeps what the additions of floats round away, and adds it at the end. */
export function sum(items: Value, start: Value): Value {
  let total = start;
  let lost = 0;
  const settled = () => (typeof total === "number" && Number.isFinite(lost) ? total + lost : total);
  for (const item of itemsOf(items)) {
    if (typeof total === "number" && typeof item === "number") {
      const next: number = total + item;
      lost += Math.abs(total) >= Math.abs(item) ? total - next + item : item - next + total;
      total = next;
    } else [total, lost] = [binary("+", settled(), item), 0];
  }
  return settled();
}

/** Whether any item has this truth. It reads no further than the first. */
function some(items: Value, wanted: boolean): boolean {
  for (const item of itemsOf(items)) if (truth(item) === wanted) return true;
  return false;
}

function modularPower(base: bigint, exponent: bigint, modulus: bigint): Value {
  if (exponent < 0n) throw unsupported("pow() with a negative exponent and a modulus");
  const bits = [...exponent.toString(2)];
  return bits.reduce(
    (power: Value, bit) => binary("%", bigint(power) ** 2n * (bit === "1" ? base : 1n), modulus),
    1n,
  );
}

const ids = new Map<string, object>();

/** Equal numbers and strings count as one object, as small ones are in Python. */
function id(value: Value): bigint {
  if (value instanceof Object) return BigInt(identityOf(value));
  if (!ids.has(repr(value))) ids.set(repr(value), {});
  return BigInt(identityOf(ids.get(repr(value)) ?? ids));
}

export function hash(value: Value): Value {
  const key = hashKey(value);
  if (value instanceof Instance) return callMethod(value, "__hash__");
  return (
    stableHash(/^-?\d+$/.test(key) ? BigInt(key) : value) ??
    [...key].reduce(
      (sum, letter) => BigInt.asIntN(64, sum * 1_000_003n + BigInt(letter.charCodeAt(0))),
      0n,
    )
  );
}

const plain = functions({
  "len(object)": (value) => BigInt(lengthOf(value)),
  "iter(object, *sentinel)": (source, sentinel) => {
    if (!truth(sentinel))
      return source instanceof Instance && source.special("__iter__")
        ? callMethod(source, "__iter__")
        : iteratorOf(source);
    function* results() {
      for (let next = call(source, []); !same(next, listOf(sentinel)[0]); next = call(source, []))
        yield next;
    }
    return new PyIterator("callable_iterator", results(), [source]);
  },
  "next(iterator, *default)": (iterator, otherwise) => nextOf(iterator, listOf(otherwise)[0]),
  "enumerate(iterable, start=0)": (items, start) =>
    derived("enumerate", [items], function* ([source]) {
      let count = bigint(start);
      for (const item of source.iterate()) yield new Tuple([count++, item]);
    }),
  "zip(*iterables, strict=False)": (sources, strict) =>
    derived("zip", listOf(sources), (all) => zipped(all, truth(strict))),
  "map(function, *iterables)": (fn, sources) =>
    derived(
      "map",
      listOf(sources),
      function* (all) {
        for (const { items } of zipped(all)) yield call(fn, items);
      },
      fn,
    ),
  "filter(function, iterable)": (fn, items) =>
    derived(
      "filter",
      [items],
      function* ([source]) {
        for (const item of source.iterate())
          if (truth(fn === null ? item : call(fn, [item]))) yield item;
      },
      fn,
    ),
  "reversed(sequence)": reversed,
  "sorted(iterable, *, key?, reverse=False)": sorted,
  "sum(iterable, start=0)": sum,
  "min(*values, key?, **default)": (args, key, options) => extreme("min", args, key, options),
  "max(*values, key?, **default)": (args, key, options) => extreme("max", args, key, options),
  "any(iterable)": (items) => some(items, true),
  "all(iterable)": (items) => !some(items, false),
  "abs(x)": (value) => unary("abs", value),
  "round(number, ndigits?)": (value, digits) => {
    if (isReal(value)) return round(value, digits === null ? null : int(digits));
    if (value instanceof PyObject && value.round) return value.round(digits);
    throw typeError(`type ${typeName(value)} doesn't define __round__ method`);
  },
  "divmod(a, b)": (a, b) => new Tuple([binary("//", a, b), binary("%", a, b)]),
  "pow(base, exp, mod?)": (base, exponent, modulus) =>
    modulus === null
      ? binary("**", base, exponent)
      : modularPower(bigint(base), bigint(exponent), bigint(modulus)),
  "bin(x)": (value) => format(bigint(value), "#b"),
  "oct(x)": (value) => format(bigint(value), "#o"),
  "hex(x)": (value) => format(bigint(value), "#x"),
  "chr(i)": (code) => {
    if (int(code) < 0 || int(code) > 0x10ffff) throw valueError("chr() arg not in range(0x110000)");
    return String.fromCodePoint(int(code));
  },
  "ord(c)": (letter) => {
    if (lengthOf(letter) !== 1)
      throw typeError(`ord() expected a character, but string of length ${lengthOf(letter)} found`);
    return typeof letter === "string" ? BigInt(letter.codePointAt(0) ?? 0) : listOf(letter)[0];
  },
  "repr(object)": repr,
  "ascii(object)": (value) => converted(value, "a"),
  "format(value, format_spec='')": (value, spec) => format(value, text(spec)),
  "isinstance(object, classinfo)": isInstance,
  "issubclass(class, classinfo)": (type, types) => {
    if (!(type instanceof PyType)) throw typeError("issubclass() arg 1 must be a class");
    return isSubclass(type, types);
  },
  "callable(object)": (value) =>
    Boolean(
      value instanceof Instance
        ? value.special("__call__")
        : value instanceof PyObject && value.call,
    ),
  "id(object)": id,
  "hash(object)": hash,
  "getattr(object, name, *default)": (value, name, otherwise) => {
    const member = truth(otherwise)
      ? optionalAttribute(value, text(name))
      : attribute(value, text(name));
    return member === undefined ? listOf(otherwise)[0] : member;
  },
  "setattr(object, name, value)": (target, name, value) =>
    void setAttribute(target, text(name), value),
  "delattr(object, name)": (target, name) => void deleteAttribute(target, text(name)),
  "vars(object)": (value) => attribute(value, "__dict__"),
  "exit|quit(code?)": (code) => {
    throw errorOf(exceptionClasses.SystemExit, ...(code === null ? [] : [code]));
  },
});

const scopeReaders = {
  globals: new ScopeReader(({ chain: [, script] }) => new Fields(script.variables)),
  locals: new ScopeReader(({ variables }) => new Dict(variables)),
  eval: new ScopeReader((scope, [source = null, ...namespaces]) => {
    if (namespaces.length > 0) throw unsupported("eval with variables of its own");
    return evaluate(parseExpression(text(source)), scope);
  }),
};

const withEnvironment = methodsOf<Environment>({
  "print(*values, sep?, end?, file?, flush?)": ({ print }, values, sep, end, file) => {
    const line = joined(listOf(values), str, text(sep ?? " ")) + text(end ?? "\n");
    return void (file === null ? print(listOf(values), line) : callMethod(file, "write", [line]));
  },
  "hasattr(object, name)": ({ note }, value, name) => {
    const onLacked = () => note(`The playground lacks ${repr(name)} here. Python may have it.`);
    return optionalAttribute(value, text(name), onLacked) !== undefined;
  },
  // A notebook has this without an import.
  "display(*values)": ({ print }, values) =>
    void print(
      listOf(values),
      joined(listOf(values), (value) => `${repr(value)}\n`, ""),
    ),
  "open(file, mode='r', buffering?, encoding?, newline?)": ({ files }, name, mode) =>
    openFile(files, str(name), text(mode)),
});

export function builtins(environment: Environment): Record<string, Value> {
  return {
    ...plain,
    ...scopeReaders,
    ...functionsOf(withEnvironment, environment),
    ...builtinTypes,
    ...exceptionClasses,
    Ellipsis: ELLIPSIS,
    NotImplemented: NOT_IMPLEMENTED,
    __name__: "__main__",
    __debug__: true,
  };
}
