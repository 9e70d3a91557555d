// What `sys.getsizeof` answers on a 64-bit machine: an object's own bytes, without those of its items.
import { Bytes } from "../containers.ts";
import type { Environment } from "../environment.ts";
import { unsupported } from "../errors.ts";
import { PyObject, Range, Tuple, typeName, type Value } from "../values.ts";

const POINTER_BYTES = 8;
const BITS_IN_A_DIGIT = 30;

export function sizeOf(value: Value, note: Environment["note"]): number {
  if (value === null) return 16;
  if (typeof value === "number") return 24;
  if (typeof value === "bigint" || typeof value === "boolean") {
    const bits = BigInt(value).toString(2).replace("-", "").length;
    return 24 + 4 * Math.ceil(bits / BITS_IN_A_DIGIT);
  }
  if (typeof value === "string" && /^\p{ASCII}*$/u.test(value)) return 41 + value.length;
  if (Array.isArray(value)) {
    note("Python may also count spare room at the end of a list.");
    return 56 + POINTER_BYTES * value.length;
  }
  if (value instanceof Tuple) return 40 + POINTER_BYTES * value.length();
  if (value instanceof Range) return 48;
  if (value instanceof Bytes && value.typeName === "bytes") return 33 + value.length();
  if (value instanceof PyObject && value.ownBytes) return value.ownBytes();
  throw unsupported(`sys.getsizeof of this ${typeName(value)}`);
}
