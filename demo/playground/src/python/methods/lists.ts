import { indexError, valueError } from "../errors.ts";
import { repr } from "../format.ts";
import { position } from "../items.ts";
import { sorted } from "../iteration.ts";
import { checkLength } from "../limits.ts";
import { methodsOf, type Table } from "../natives.ts";
import { binary, extend, replaceItems, same } from "../operators.ts";
import { int, intTuple, listOf, Slice, typeName, type Value } from "../values.ts";

function find(sequence: Value, wanted: Value, method: string, bounds: Value[] = [null, null]) {
  const items = listOf(sequence);
  const { start, stop } = new Slice([...bounds, null]).positions(items.length);
  const at = items.findIndex((item, i) => i >= start && i < stop && same(item, wanted));
  const kind = typeName(sequence);
  if (at < 0 && kind === "list" && method === "index")
    throw valueError(`${repr(wanted)} is not in list`);
  if (at < 0) throw valueError(`${kind}.${method}(x): x not in ${kind}`);
  return at;
}

const searches: Table<Value> = {
  "index(value, start?, stop?)": (items, wanted, ...bounds) =>
    BigInt(find(items, wanted, "index", bounds)),
  "count(value)": (items, wanted) =>
    BigInt(listOf(items).filter((item) => same(item, wanted)).length),
};

export const sequenceMethods = methodsOf(searches);

export const sizeMethods = methodsOf(searches, {
  "numel()": (size) => listOf(size).reduce((a, b) => binary("*", a, b), 1n),
});

export const listMethods = methodsOf<Value[]>(searches, {
  "append(object)": (list, item) => void checkLength(list.push(item)),
  "extend(iterable)": (list, items) => void extend(list, items),
  "insert(index, object)": (list, at, item) => {
    list.splice(int(at), 0, item);
    return void checkLength(list.length);
  },
  "pop(index=-1)": (list, at) => {
    if (list.length === 0) throw indexError("pop from empty list");
    return list.splice(position(at, list.length, "pop"), 1)[0];
  },
  "remove(value)": (list, wanted) => void list.splice(find(list, wanted, "remove"), 1),
  "clear()": (list) => void list.splice(0),
  "copy()": listOf,
  "reverse()": (list) => void list.reverse(),
  "sort(*, key?, reverse=False)": (list, key, reverse) =>
    void replaceItems(list, 0, list.length, sorted(list, key, reverse)),
});

export const sliceMethods = methodsOf<Slice>({
  "indices(length)": (slice, length) => {
    const { start, stop, step } = slice.positions(int(length));
    return intTuple([start, stop, step]);
  },
});
