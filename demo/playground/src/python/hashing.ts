// The order in which CPython lists a set. Nothing promises it, but it is the same on every run for
// numbers and tuples of them, and so it is what people see.
import { Tuple, type Value } from "./values.ts";

const MODULUS = 2n ** 61n - 1n;
const unsigned = (bits: bigint) => BigInt.asUintN(64, bits);

/** A float is `whole / 2 ** halvings`, and 2 ** 61 is 1 under the modulus. */
function numberHash(value: bigint | number): bigint {
  let [whole, halvings] = [value, 0];
  for (; typeof whole === "number" && !Number.isInteger(whole); halvings++) whole *= 2;
  const hash = (BigInt(whole) << BigInt((61 - (halvings % 61)) % 61)) % MODULUS;
  return hash === -1n ? -2n : hash;
}

const PRIMES = [11400714785074694791n, 14029467366897019727n, 2870177450012600261n];

/** One round of xxHash for each item. */
function tupleHash(hashes: bigint[]): bigint {
  const mixed = hashes.reduce((state, hash) => {
    const sum = unsigned(state + hash * PRIMES[1]);
    return unsigned(((sum << 31n) | (sum >> 33n)) * PRIMES[0]);
  }, PRIMES[2]);
  return BigInt.asIntN(64, mixed + (BigInt(hashes.length) ^ PRIMES[2] ^ 3527539n));
}

/** Undefined for a value whose hash changes from run to run, such as a string. */
export function stableHash(value: Value): bigint | undefined {
  if (typeof value === "boolean" || typeof value === "bigint") return numberHash(BigInt(value));
  if (typeof value === "number") return Number.isFinite(value) ? numberHash(value) : undefined;
  if (!(value instanceof Tuple)) return undefined;
  const hashes = value.items.map(stableHash);
  return hashes.every((hash) => hash !== undefined) ? tupleHash(hashes) : undefined;
}

interface Entry {
  item: Value;
  hash: bigint;
}

const NEIGHBOURS_TRIED = 9;

/** Tries the hash's own slot and the next few, then jumps by more of its bits. */
function insert(table: (Entry | undefined)[], entry: Entry): void {
  const mask = BigInt(table.length - 1);
  let rest = unsigned(entry.hash);
  for (let start = rest & mask; ; start = (start * 5n + 1n + rest) & mask) {
    const first = Number(start);
    const last = first + NEIGHBOURS_TRIED < table.length ? first + NEIGHBOURS_TRIED : first;
    for (let slot = first; slot <= last; slot++) {
      table[slot] ??= entry;
      if (table[slot] === entry) return;
    }
    rest >>= 5n;
  }
}

/** The table starts with 8 slots, and grows when it is three fifths full. */
export function inTableOrder(items: Value[]): Value[] {
  let table = new Array<Entry | undefined>(8);
  for (const [at, item] of items.entries()) {
    const hash = stableHash(item);
    if (hash === undefined) return items;
    insert(table, { item, hash });
    const count = at + 1;
    if (count * 5 < (table.length - 1) * 3) continue;
    const entries = table.filter((entry) => entry !== undefined);
    table = new Array(2 ** Math.ceil(Math.log2(count * 4 + 1)));
    for (const entry of entries) insert(table, entry);
  }
  return table.flatMap((entry) => (entry ? [entry.item] : []));
}
