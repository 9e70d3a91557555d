// Python's `random`, which gives the same numbers for a seed: the Mersenne Twister, drawn from in the same way.
import { indexError, unsupported, valueError } from "../errors.ts";
import { item, setItem } from "../items.ts";
import { checkLength } from "../limits.ts";
import { functionsOf, Module, methodsOf } from "../natives.ts";
import { bitLength, checkBits } from "../numbers.ts";
import { bigint, float, int, lengthOf, listOf, Range, type Value } from "../values.ts";

const WORDS = 624;

class Twister {
  private readonly state = new Uint32Array(WORDS);
  private at = WORDS;
  /** Gaussians come in pairs. */
  spare: number | null = null;

  seed(seed: bigint): this {
    const { state } = this;
    const size = seed < 0n ? -seed : seed;
    const key = Array.from({ length: Math.ceil(bitLength(size) / 32) || 1 }, (_, i) =>
      Number((size >> BigInt(32 * i)) & 0xffffffffn),
    );
    const spread = (i: number, factor: number) =>
      Math.imul(state[i - 1] ^ (state[i - 1] >>> 30), factor);
    state[0] = 19650218;
    for (let i = 1; i < WORDS; i++) state[i] = spread(i, 1812433253) + i;
    let i = 1;
    const mix = (factor: number, addend: number) => {
      state[i] = (state[i] ^ spread(i, factor)) + addend;
      if (++i === WORDS) [state[0], i] = [state[WORDS - 1], 1];
    };
    for (let k = 0; k < Math.max(WORDS, key.length); k++)
      mix(1664525, key[k % key.length] + (k % key.length));
    for (let k = 1; k < WORDS; k++) mix(1566083941, -i);
    state[0] = 0x80000000;
    return Object.assign(this, { at: WORDS, spare: null });
  }

  private word(): number {
    const { state } = this;
    const i = this.at % WORDS;
    const joined = (state[i] & 0x80000000) | (state[(i + 1) % WORDS] & 0x7fffffff);
    state[i] = state[(i + 397) % WORDS] ^ (joined >>> 1) ^ (joined & 1 ? 0x9908b0df : 0);
    this.at = i + 1;
    let y = state[i] ^ (state[i] >>> 11);
    y ^= (y << 7) & 0x9d2c5680;
    y ^= (y << 15) & 0xefc60000;
    return (y ^ (y >>> 18)) >>> 0;
  }

  fraction = () => ((this.word() >>> 5) * 2 ** 26 + (this.word() >>> 6)) / 2 ** 53;

  bits(count: number): bigint {
    checkBits(count);
    let bits = 0n;
    for (let done = 0; done < count; done += 32)
      bits |= BigInt(this.word() >>> Math.max(0, done + 32 - count)) << BigInt(done);
    return bits;
  }

  below(limit: number): number {
    for (;;) {
      const drawn = Number(this.bits(bitLength(BigInt(limit))));
      if (drawn < limit) return drawn;
    }
  }

  from(range: Range): bigint {
    if (!(range.length() > 0 && range.step)) throw valueError("empty range for randrange()");
    return BigInt(range.at(this.below(range.length())));
  }
}

function sample(twister: Twister, population: Value, count: Value): Value[] {
  const [n, k] = [lengthOf(population), int(count)];
  if (k < 0 || k > n) throw valueError("Sample larger than population or is negative");
  checkLength(k);
  // A small population is drawn from without replacement, and a large one until the picks differ.
  if (n <= 21 + (k > 5 ? 4 ** Math.ceil(Math.log(3 * k) / Math.log(4)) : 0)) {
    const pool = listOf(population);
    return Array.from(
      { length: k },
      (_, i) => pool.splice(twister.below(n - i), 1, pool[n - i - 1])[0],
    );
  }
  const picks = new Set<number>();
  while (picks.size < k) picks.add(twister.below(n));
  return [...picks].map((at) => item(population, BigInt(at)));
}

const methods = methodsOf<Twister>({
  "seed(a?)": (twister, seed) => {
    if (typeof seed === "string" || typeof seed === "number")
      throw unsupported("a seed that is no integer");
    return void twister.seed(bigint(seed ?? 0n));
  },
  "random()": (twister) => twister.fraction(),
  "uniform(a, b)": (twister, a, b) => float(a) + (float(b) - float(a)) * twister.fraction(),
  "getrandbits(k)": (twister, count) => twister.bits(int(count)),
  "randint(a, b)": (twister, a, b) => twister.from(new Range(int(a), int(b) + 1, 1)),
  "randrange(start, stop?, step=1)": (twister, start, stop, step) =>
    twister.from(
      stop === null ? new Range(0, int(start), 1) : new Range(int(start), int(stop), int(step)),
    ),
  "choice(seq)": (twister, items) => {
    if (lengthOf(items) === 0) throw indexError("Cannot choose from an empty sequence");
    return item(items, BigInt(twister.below(lengthOf(items))));
  },
  "choices(population, weights?, *, k=1)": (twister, population, weights, count) => {
    checkLength(int(count));
    const items = listOf(population);
    let total = 0;
    const ends = (weights === null ? items.map(() => 1) : listOf(weights).map(float)).map(
      (weight) => {
        total += weight;
        return total;
      },
    );
    return Array.from({ length: int(count) }, () => {
      const drawn = twister.fraction() * total;
      return items.at(ends.findIndex((end) => drawn < end));
    }).map((each) => each ?? null);
  },
  "sample(population, k)": sample,
  "shuffle(x)": (twister, items) => {
    for (let i = lengthOf(items) - 1; i > 0; i--) {
      const places = [BigInt(i), BigInt(twister.below(i + 1))];
      const swapped = places.toReversed().map((place) => item(items, place));
      for (const [at, place] of places.entries()) setItem(items, place, swapped[at]);
    }
    return null;
  },
  "gauss(mu=0.0, sigma=1.0)": (twister, mean, deviation) => {
    let z = twister.spare;
    twister.spare = null;
    if (z === null) {
      const angle = twister.fraction() * 2 * Math.PI;
      const radius = Math.sqrt(-2 * Math.log(1 - twister.fraction()));
      [z, twister.spare] = [Math.cos(angle) * radius, Math.sin(angle) * radius];
    }
    return float(mean) + z * float(deviation);
  },
});

/** It starts from seed 0, so that a script gives the same run each time. */
export const randomModule = () =>
  new Module("random", functionsOf(methods, new Twister().seed(0n)));
