import { PyIterator } from "../containers.ts";
import { valueError } from "../errors.ts";
import { derived, zipped } from "../iteration.ts";
import { checkLength, spendOperations } from "../limits.ts";
import { call, functions, Module } from "../natives.ts";
import { binary, same } from "../operators.ts";
import { PyType } from "../types.ts";
import { int, intOr, iterate, listOf, Tuple, truth, type Value } from "../values.ts";

/** Each way to pick one item from each pool in turn, of those that `allows` lets through. */
function selections(
  name: string,
  pools: Value[][],
  allows: (earlier: number[], at: number) => boolean,
): PyIterator {
  function* extend(earlier: number[]): Iterable<Value> {
    const pool = pools[earlier.length];
    if (!pool) yield new Tuple(earlier.map((at, place) => pools[place][at]));
    for (const at of pool?.keys() ?? []) {
      spendOperations();
      if (allows(earlier, at)) yield* extend([...earlier, at]);
    }
  }
  return new PyIterator(`itertools.${name}`, extend([]), pools);
}

function copies(pool: Value[], count: Value): Value[][] {
  checkLength(intOr(count, 0));
  if (intOr(count, 0) < 0) throw valueError("r must be non-negative");
  return Array(intOr(count, pool.length)).fill(pool);
}

/** An iterator over one source, which may keep items in `held` between two of its own. */
const over = (
  name: string,
  source: Value,
  make: (items: Iterable<Value>, held: Value[]) => Iterable<Value>,
  fn: Value = null,
) => derived(`itertools.${name}`, [source], ([items], held) => make(items.iterate(), held), fn);

const chain = (sources: Value) =>
  over("chain", sources, function* (all, held) {
    for (held[0] of all) yield* iterate(held[0]);
  });

const chains = functions({ "chain(*iterables)": chain, "from_iterable(iterables)": chain });

const table = functions({
  "count(start=0, step=1)": (start, step) =>
    over("count", [], function* () {
      for (let next = start; ; next = binary("+", next, step)) yield next;
    }),
  "repeat(object, times?)": (value, times) =>
    over(
      "repeat",
      [],
      function* () {
        for (let left = intOr(times, Infinity); left > 0; left--) yield value;
      },
      value,
    ),
  "cycle(iterable)": (source) =>
    over("cycle", source, function* (items, held) {
      for (const item of items) yield held[held.push(item) - 1];
      while (held.length > 0) yield* held;
    }),
  "accumulate(iterable, func?, *, initial?)": (source, fn, initial) =>
    over(
      "accumulate",
      initial === null ? source : chain([[initial], source]),
      function* (items, held) {
        for (const item of items) {
          held[0] =
            held.length === 0
              ? item
              : fn === null
                ? binary("+", held[0], item)
                : call(fn, [held[0], item]);
          yield held[0];
        }
      },
      fn,
    ),
  "islice(iterable, *bounds)": (source, bounds) => {
    const given = listOf(bounds);
    const [start, stop, step = null] = given.length === 1 ? [null, ...given] : given;
    return derived("itertools.islice", [source], function* ([items]) {
      for (let at = 0; at < intOr(stop, Infinity); at++) {
        const item = items.next();
        if (item === undefined) return;
        const past = at - intOr(start, 0);
        if (past >= 0 && past % intOr(step, 1) === 0) yield item;
      }
    });
  },
  "pairwise(iterable)": (source) =>
    over("pairwise", source, function* (items, held) {
      for (const item of items)
        if (held.push(item) > 1) yield new Tuple([held.shift() ?? null, item]);
    }),
  "batched(iterable, n)": (source, size) =>
    over("batched", source, function* (items, held) {
      for (const item of items) if (held.push(item) === int(size)) yield new Tuple(held.splice(0));
      if (held.length > 0) yield new Tuple(held.splice(0));
    }),
  "groupby(iterable, key?)": (source, fn) =>
    over(
      "groupby",
      source,
      function* (items, held) {
        let current: Value = null;
        const group = (members: Value[]) =>
          new Tuple([current, new PyIterator("itertools._grouper", members, members)]);
        for (const item of items) {
          const key = fn === null ? item : call(fn, [item]);
          if (held.push(item) > 1 && !same(key, current))
            yield group(held.splice(0, held.length - 1));
          current = key;
        }
        if (held.length > 0) yield group(held.splice(0));
      },
      fn,
    ),
  "starmap(function, iterable)": (fn, source) =>
    over(
      "starmap",
      source,
      function* (items) {
        for (const args of items) yield call(fn, listOf(args));
      },
      fn,
    ),
  "takewhile(predicate, iterable)": (fn, source) =>
    over(
      "takewhile",
      source,
      function* (items) {
        for (const item of items) {
          if (!truth(call(fn, [item]))) return;
          yield item;
        }
      },
      fn,
    ),
  "dropwhile(predicate, iterable)": (fn, source) =>
    over(
      "dropwhile",
      source,
      function* (items) {
        let started = false;
        for (const item of items) {
          started ||= !truth(call(fn, [item]));
          if (started) yield item;
        }
      },
      fn,
    ),
  "compress(data, selectors)": (...sources) =>
    derived("itertools.compress", sources, function* (both) {
      for (const { items } of zipped(both)) if (truth(items[1])) yield items[0];
    }),
  "zip_longest(*iterables, fillvalue?)": (sources, fill) =>
    derived(
      "itertools.zip_longest",
      listOf(sources),
      function* (all) {
        for (;;) {
          const row = all.map((source) => source.next());
          if (row.every((item) => item === undefined)) return;
          yield new Tuple(row.map((item) => (item === undefined ? fill : item)));
        }
      },
      fill,
    ),
  "product(*iterables, repeat=1)": (sources, repeat) =>
    selections(
      "product",
      copies(listOf(sources).map(listOf), repeat).flat() as Value[][],
      () => true,
    ),
  "permutations(iterable, r?)": (source, count) =>
    selections(
      "permutations",
      copies(listOf(source), count),
      (earlier, at) => !earlier.includes(at),
    ),
  "combinations(iterable, r)": (source, count) =>
    selections(
      "combinations",
      copies(listOf(source), count),
      (earlier, at) => at > (earlier.at(-1) ?? -1),
    ),
  "combinations_with_replacement(iterable, r)": (source, count) =>
    selections(
      "combinations_with_replacement",
      copies(listOf(source), count),
      (earlier, at) => at >= (earlier.at(-1) ?? 0),
    ),
});

export const itertools = new Module("itertools", {
  ...table,
  chain: new PyType("itertools.chain", chains.chain, {
    members: { from_iterable: chains.from_iterable },
  }),
});
