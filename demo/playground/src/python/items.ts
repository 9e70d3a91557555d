// Items: `a[b]`, `a[b] = c` and `del a[b]`.
import { Bytes, Dict } from "./containers.ts";
import { indexError, typeError, unsupported, valueError } from "./errors.ts";
import { keyError } from "./exceptions.ts";
import { replaceItems, sameKind } from "./operators.ts";
import {
  characters,
  int,
  listOf,
  PyObject,
  Range,
  Slice,
  sequenceOf,
  typeName,
  type Value,
} from "./values.ts";

/** Where `key` points in a sequence, counting a negative one from the end. */
export function position(key: Value, length: number, sequence: string): number {
  if (
    !(
      typeof key === "bigint" ||
      typeof key === "boolean" ||
      (key instanceof PyObject && key.scalar)
    )
  ) {
    throw typeError(`${sequence} indices must be integers or slices, not ${typeName(key)}`);
  }
  const index = int(key);
  if (index < -length || index >= length) throw indexError(`${sequence} index out of range`);
  return index < 0 ? index + length : index;
}

const picked = (slice: Slice, length: number) => listOf(slice.positions(length)).map(Number);

export function item(container: Value, key: Value): Value {
  if (container instanceof PyObject && container.item) return container.item(key);
  if (container instanceof Dict) {
    const value = container.has(key) ? container.get(key) : container.missing?.(key);
    if (value === undefined) throw keyError(key);
    return value;
  }
  if (container instanceof Range) {
    const { at, length, step } = container;
    if (!(key instanceof Slice)) return BigInt(at(position(key, length(), "range object")));
    const part = key.positions(length());
    return new Range(at(part.start), at(part.stop), step * part.step);
  }
  const isText = typeof container === "string";
  const items = isText
    ? characters(container)
    : container instanceof Bytes
      ? container.data
      : sequenceOf(container);
  if (items === undefined) throw typeError(`'${typeName(container)}' object is not subscriptable`);
  const read = (at: number) => (items instanceof Uint8Array ? BigInt(items[at]) : items[at]);
  if (key instanceof Slice) return sameKind(container, picked(key, items.length).map(read));
  return read(
    position(key, items.length, isText ? "string" : Array.isArray(container) ? "list" : "tuple"),
  );
}

export function byte(value: Value): number {
  if (int(value) < 0 || int(value) > 255) throw valueError("byte must be in range(0, 256)");
  return int(value);
}

export function setItem(container: Value, key: Value, value: Value): void {
  if (container instanceof PyObject && container.setItem) container.setItem(key, value);
  else if (container instanceof Dict) container.set(key, value);
  else if (container instanceof Bytes && container.typeName === "bytearray") {
    if (key instanceof Slice) throw unsupported("assignment to a slice of a bytearray");
    container.data[position(key, container.length(), "bytearray")] = byte(value);
  } else if (!Array.isArray(container)) {
    throw typeError(`'${typeName(container)}' object does not support item assignment`);
  } else if (key instanceof Slice)
    setSlice(container, key.positions(container.length), listOf(value));
  else container[position(key, container.length, "list assignment")] = value;
}

function setSlice(list: Value[], range: Range, items: Value[]): void {
  const count = range.length();
  if (range.step === 1) replaceItems(list, range.start, count, items);
  else if (items.length === count) {
    for (const [at, each] of items.entries()) list[range.at(at)] = each;
  } else {
    throw valueError(
      `attempt to assign sequence of size ${items.length} to extended slice of size ${count}`,
    );
  }
}

export function deleteItem(container: Value, key: Value): void {
  if (container instanceof PyObject && container.deleteItem) container.deleteItem(key);
  else if (container instanceof Dict) {
    if (!container.remove(key)) throw keyError(key);
  } else if (Array.isArray(container)) {
    const { length } = container;
    const gone = new Set(
      key instanceof Slice ? picked(key, length) : [position(key, length, "list assignment")],
    );
    replaceItems(
      container,
      0,
      length,
      container.filter((_, at) => !gone.has(at)),
    );
  } else throw typeError(`'${typeName(container)}' object doesn't support item deletion`);
}
