// A file on disk as a source. It is open only during a read, so there is nothing to close.
/** @import { Stats } from "node:fs" */
/** @import { Source } from "../io/source.js" */
import { closeSync, fstatSync, openSync, readFileSync, readSync } from "node:fs";
import { StridewiseError } from "../core/error.js";
import { broken, memorySource } from "../io/source.js";
import { anchored } from "./paths.js";

/**
 * @typedef {object} FileSource
 * @property {Source} source
 * @property {<T>(read: () => T) => T} withSource keeps the file open for a run of reads
 */

/**
 * @template T
 * @param {string | Buffer} path
 * @param {(descriptor: number, stats: Stats) => T} fn
 */
function withOpenFile(path, fn) {
  const descriptor = openSync(path, "r");
  try {
    return fn(descriptor, fstatSync(descriptor));
  } finally {
    closeSync(descriptor);
  }
}

/**
 * @param {string} op
 * @param {string | Buffer} path
 * @param {Stats} first what the file was when it was loaded
 * @returns {FileSource}
 */
function seekable(op, path, first) {
  const changed = () => broken(op, "the file has changed since it was opened; load it again");
  /** @type {number | undefined} */
  let open;
  /**
   * @template T
   * @param {(descriptor: number) => T} use
   */
  const withDescriptor = (use) =>
    open !== undefined
      ? use(open)
      : withOpenFile(path, (descriptor, { ino, size, mtimeMs }) => {
          if (ino !== first.ino || size !== first.size || mtimeMs !== first.mtimeMs)
            throw changed();
          open = descriptor;
          try {
            return use(descriptor);
          } finally {
            open = undefined;
          }
        });
  /** @type {Source["read"]} */
  const read = (offset, length) =>
    withDescriptor((descriptor) => {
      const bytes = new Uint8Array(length);
      for (let done = 0; done < length; ) {
        const count = readSync(descriptor, bytes, done, length - done, offset + done);
        if (count === 0) throw changed();
        done += count;
      }
      return bytes;
    });
  return { source: { size: first.size, read }, withSource: (run) => withDescriptor(() => run()) };
}

/**
 * @param {string} op
 * @param {string | Buffer} path
 * @returns {FileSource}
 */
export function fileSource(op, path) {
  return withOpenFile(path, (descriptor, stats) => {
    if (stats.isFile()) return seekable(op, anchored(path), stats);
    if (stats.isDirectory()) {
      throw new StridewiseError("ARGUMENT", `${op}: give a file, not a folder`);
    }
    // A pipe can be read only once, and in order.
    return { source: memorySource(op, readFileSync(descriptor)), withSource: (read) => read() };
  });
}
