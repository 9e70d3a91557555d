// What the builtins and itertools share: stepping, zipping, reversing and sorting.
import { Dict, DictView, iteratorOf, PyIterator, PySet } from "./containers.ts";
import { PyError, typeError, valueError } from "./errors.ts";
import { Instance } from "./instance.ts";
import { item } from "./items.ts";
import { spendOperations } from "./limits.ts";
import { call } from "./natives.ts";
import { binary } from "./operators.ts";
import { lengthOf, listOf, PyObject, Tuple, truth, typeName, type Value } from "./values.ts";

/** `next(iterator)`, which gives `otherwise` after the last item if there is one. */
export function nextOf(iterator: Value, otherwise?: Value): Value {
  if (!(iterator instanceof PyIterator || iterator instanceof Instance)) {
    throw typeError(`'${typeName(iterator)}' object is not an iterator`);
  }
  const next = iterator.next();
  if (next !== undefined) return next;
  if (otherwise !== undefined) return otherwise;
  throw new PyError("StopIteration", "");
}

/** An iterator whose items `make` works out from those of `sources`, as they are asked for. */
export function derived(
  name: string,
  sources: Value[],
  make: (iterators: PyIterator[], held: Value[]) => Iterable<Value>,
  ...alsoHeld: Value[]
): PyIterator {
  const iterators = sources.map(iteratorOf);
  const held: Value[] = [];
  return new PyIterator(name, make(iterators, held), [iterators, held, alsoHeld]);
}

export function* zipped(iterators: PyIterator[], strict = false): Iterable<Tuple> {
  while (iterators.length > 0) {
    const row: Value[] = [];
    for (const iterator of iterators) {
      const next = iterator.next();
      if (next === undefined) break;
      row.push(next);
    }
    if (row.length === iterators.length) yield new Tuple(row);
    else if (!strict) return;
    else {
      const longer = row.length > 0 ? -1 : iterators.findIndex((each) => each.next() !== undefined);
      if (row.length === 0 && longer < 0) return;
      const [at, how] = longer < 0 ? [row.length, "shorter"] : [longer, "longer"];
      throw valueError(
        `zip() argument ${at + 1} is ${how} than argument${at > 1 ? `s 1-${at}` : " 1"}`,
      );
    }
  }
}

export function reversed(sequence: Value): Value {
  const own = sequence instanceof Instance && sequence.special("__reversed__");
  if (own) return call(own, []);
  if (sequence instanceof PyObject && sequence.reversed) return sequence.reversed();
  if (sequence instanceof PyIterator || sequence instanceof PySet) {
    throw typeError(`'${typeName(sequence)}' object is not reversible`);
  }
  const items =
    sequence instanceof Dict || sequence instanceof DictView ? listOf(sequence) : sequence;
  const length = lengthOf(items);
  function* backwards() {
    for (let at = length - 1; at >= 0; at--) yield item(items, BigInt(at));
  }
  return new PyIterator("reversed", backwards(), [items]);
}

export function sorted(items: Value, key: Value, reverse: Value): Value[] {
  const keyed = listOf(items).map((each) => [key === null ? each : call(key, [each]), each]);
  const less = (a: Value, b: Value) => {
    spendOperations();
    return Number(truth(binary("<", a, b)));
  };
  const sign = truth(reverse) ? -1 : 1;
  return keyed.sort(([a], [b]) => sign * (-less(a, b) || less(b, a))).map(([, each]) => each);
}
