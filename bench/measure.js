// Times contenders in turns, so that a slow spell of the machine falls on all of them.
/** @import { AnyLibrary, Contender, Times } from "./types.js" */
import { geometricMean } from "./figures.js";

const TURNS = 3;
/**
 * The first three places decide a row: as a rule memcpy, stridewise and the best peer. They take
 * more turns together, and so does any contender within a factor of the third.
 */
const FINAL = { turns: 10, places: 3, factor: 1.5 };
/** Long enough for a browser's clock, and short enough that most samples run uninterrupted. */
const SAMPLE_MS = 0.15;
const TURN_MS = 6;
/** The last-level cache can take a dozen runs to let go of another contender's data. */
const SETTLING = { runs: 16, milliseconds: 25 };
const WARM_UP_MS = 12;
/** Work this short can stay on a plateau for many rounds, before the engine optimises its wasm. */
const TINY = { milliseconds: 0.02, rounds: 20 };
/** A library's way is dropped after the warm-up if it has another this many times as fast. */
const HOPELESS = 2;
/** A contender whose one run takes longer than this gets only one round of warm-up. */
const SLOW_MS = 20;

/** @param {number[]} values */
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** @type {(contender: Contender, times: number) => Promise<number>} */
async function millisecondsOf(contender, times) {
  const start = performance.now();
  const pending = contender.run(times);
  const reported = pending && (await pending);
  return reported ?? performance.now() - start;
}

/**
 * Runs a contender until it stops getting faster, and finds how many runs make a sample.
 * @param {Contender} contender
 */
async function warmUp(contender) {
  let times = 1;
  let best = Infinity;
  for (let round = 1; ; round++) {
    const before = best;
    for (let spent = 0; spent < WARM_UP_MS; ) {
      const elapsed = await millisecondsOf(contender, times);
      if (elapsed > 0) best = Math.min(best, elapsed / times);
      const uninterrupted = Math.min(elapsed, best * times);
      spent += uninterrupted;
      if (uninterrupted < SAMPLE_MS) times *= 2;
    }
    const improves = best < 0.9 * before && best < SLOW_MS;
    if (!improves && (best > TINY.milliseconds || round >= TINY.rounds)) break;
  }
  return { contender, times, best, medians: /** @type {number[]} */ ([]) };
}

/**
 * Adds the median of each turn to its entry, in nanoseconds.
 * @param {Awaited<ReturnType<typeof warmUp>>[]} entries
 * @param {number} turns
 */
async function takeTurns(entries, turns) {
  for (let turn = 0; turn < turns; turn++) {
    for (const { contender, times, best, medians } of entries) {
      await millisecondsOf(
        contender,
        Math.min(SETTLING.runs, Math.floor(SETTLING.milliseconds / best)),
      );
      const samples = [];
      for (let spent = 0; spent < TURN_MS; spent += best * times) {
        const elapsed = await millisecondsOf(contender, times);
        samples.push((elapsed * 1e6) / times);
      }
      medians.push(median(samples));
    }
  }
}

/**
 * The nanoseconds of each contender. Of those that share a name, the fastest counts.
 * Turns are averaged: on a machine that switches between two speeds, one median over all of them
 * could land on the fast speed for one contender and the slow one for the next.
 * @param {Contender[]} contenders
 * @returns {Promise<Times>}
 */
export async function race(contenders) {
  /** @type {Awaited<ReturnType<typeof warmUp>>[]} */
  const warmed = [];
  for (const contender of contenders) warmed.push(await warmUp(contender));
  const entries = warmed.filter(({ contender, best }) =>
    warmed.every(
      (other) => other.contender.name !== contender.name || best <= other.best * HOPELESS,
    ),
  );
  await takeTurns(entries, TURNS);
  const ranking = Object.values(fastestByName(entries)).sort((a, b) => a - b);
  const bar = FINAL.factor * ranking[Math.min(FINAL.places, ranking.length) - 1];
  await takeTurns(
    entries.filter(({ medians }) => geometricMean(medians) <= bar),
    FINAL.turns,
  );
  return fastestByName(entries);
}

/** @param {Awaited<ReturnType<typeof warmUp>>[]} entries */
function fastestByName(entries) {
  /** @type {Times} */
  const result = {};
  for (const { contender, medians } of entries) {
    result[contender.name] = Math.min(result[contender.name] ?? Infinity, geometricMean(medians));
  }
  return result;
}

/**
 * A contender that makes an array and releases it, once `verify` has accepted its values.
 * @param {AnyLibrary} library
 * @param {() => unknown} make
 * @param {(values: ArrayLike<number>) => void} verify
 * @returns {Promise<Contender>}
 */
export async function maker(library, make, verify) {
  const { name, release, finish } = library;
  const first = make();
  await finish?.(first);
  verify(library.read(first));
  release(first);
  if (!finish) return repeating(name, () => release(make()));
  return {
    name,
    async run(times) {
      for (let i = 0; i < times; i++) {
        const array = make();
        await finish(array);
        release(array);
      }
    },
  };
}

/** @type {(name: string, work: () => unknown) => Contender} */
export const repeating = (name, work) => ({
  name,
  run(times) {
    for (let i = 0; i < times; i++) work();
  },
});

let scratch = new Uint8Array(0);

/**
 * The yardstick: a plain copy between two blocks of memory that are already mapped.
 * @param {number} bytes
 */
export function memcpy(bytes) {
  const second = Math.ceil(bytes / 64) * 64;
  if (scratch.length < 2 * second) scratch = new Uint8Array(2 * second).fill(1);
  return repeating("memcpy", () => scratch.copyWithin(second, 0, bytes));
}
