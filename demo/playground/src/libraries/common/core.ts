// The package as the libraries see it. For the JavaScript view, a watcher can hear each call of its
// functions.
import * as stridewise from "stridewise";
import { Halt } from "../../python/errors.ts";

export * from "stridewise";

/** Makes a call by `run`, and gives its result. `callee` is its JavaScript, as in `sw.zeros`. */
export type Watcher = (callee: string, args: unknown[] | null, run: () => unknown) => unknown;

export const watching: { watcher: Watcher | null } = { watcher: null };

/** Gives what `run` makes, which the JavaScript view writes as `callee(...args)`, or `callee` alone. */
export const calling = <Result>(callee: string, args: unknown[] | null, run: () => Result) =>
  (watching.watcher ? watching.watcher(callee, args, run) : run()) as Result;

/** Ends the JavaScript view, if one is being written, at what it cannot show as plain calls. */
export function endListing(reason: string): void {
  if (watching.watcher) throw new Halt("Unlisted", reason);
}

/** The functions of one of the package's entries, which JavaScript imports as `name`. */
export function watched<Entry extends object>(name: string, entry: Entry): Entry {
  const members = Object.entries(entry).map(([key, member]) => [
    key,
    (...args: unknown[]) => calling(`${name}.${key}`, args, () => member(...args)),
  ]);
  return Object.fromEntries(members);
}

const core = watched("sw", stridewise);

export const { arange, empty, emptyLike, eye, fromBytes, full, fullLike, linspace } = core;
export const { ones, onesLike, tensor, zeros, zerosLike } = core;
export const { manualSeed, rand, randint, randn, randperm } = core;
export const { cat, einsum, meshgrid, noGrad, searchsorted, stack, where } = core;
