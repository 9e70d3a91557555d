import { PySet } from "../containers.ts";
import { keyError } from "../exceptions.ts";
import { methodsOf, type Table } from "../natives.ts";
import { binary, update } from "../operators.ts";
import { iterate, listOf, truth, type Value } from "../values.ts";

const setOf = (items: Value) => new PySet(iterate(items));
const copied = (set: PySet) => new PySet(set.iterate(), set.typeName);

const folding = (apply: typeof binary, operator: string, start: Value, others: Value) =>
  listOf(others).reduce((result, other) => apply(operator, result, setOf(other)), start);

const reading: Table<PySet> = {
  "issubset(other)": (set, other) => binary("<=", set, setOf(other)),
  "issuperset(other)": (set, other) => binary(">=", set, setOf(other)),
  "isdisjoint(other)": (set, other) => !truth(binary("&", set, setOf(other))),
  "copy()": copied,
};

const changing: Table<PySet> = {
  "add(item)": (set, item) => void set.add(item),
  "discard(item)": (set, item) => void set.remove(item),
  "remove(item)": (set, item) => {
    if (!set.remove(item)) throw keyError(item);
    return null;
  },
  "pop()": (set) => {
    const [first] = set.iterate();
    if (first === undefined) throw keyError("pop from an empty set");
    set.remove(first);
    return first;
  },
  "clear()": (set) => void set.clear(),
};

const OPERATORS = { union: "|", intersection: "&", difference: "-", symmetric_difference: "^" };

for (const [name, operator] of Object.entries(OPERATORS)) {
  reading[`${name}(*others)`] = (set, others) => folding(binary, operator, copied(set), others);
  changing[`${name}_update(*others)`.replace("union_", "")] = (set, others) =>
    void folding(update, operator, set, others);
}

export const frozenSetMethods = methodsOf(reading);
export const setMethods = methodsOf(reading, changing);
