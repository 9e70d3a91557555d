// Replacing a file all at once: a reader sees the old one or the new one, never a part.
/** @import { Content, Sink } from "../io/sink.js" */
import { randomUUID } from "node:crypto";
import {
  accessSync,
  closeSync,
  constants,
  fchmodSync,
  fsyncSync,
  lstatSync,
  openSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import { badArgument } from "../core/error.js";

/**
 * Where the links at `path` lead, even if nothing is there yet. They must not form a loop.
 * @param {string} path
 * @returns {string}
 */
function followLinks(path) {
  if (!lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return path;
  return followLinks(resolve(realpathSync(dirname(path)), readlinkSync(path)));
}

/**
 * @param {number} descriptor
 * @returns {Sink}
 */
function sinkOf(descriptor) {
  let end = 0;
  /** @type {Sink["rewrite"]} */
  const rewrite = (position, piece) => {
    for (let done = 0; done < piece.length; ) {
      done += writeSync(descriptor, piece, done, piece.length - done, position + done);
    }
  };
  return {
    rewrite,
    write(piece) {
      rewrite(end, piece);
      end += piece.length;
    },
  };
}

/**
 * Opens a new file, and names `path` in its place if that fails.
 * @param {string} draft
 * @param {string} path
 * @param {number} [mode]
 */
function create(draft, path, mode) {
  try {
    return openSync(draft, "wx", mode);
  } catch (error) {
    const { message, stack } = /** @type {Error} */ (error);
    const renamed = (text = "") => text.replace(draft, () => path);
    throw Object.assign(/** @type {Error} */ (error), {
      path,
      message: renamed(message),
      stack: renamed(stack),
    });
  }
}

/**
 * Writes a draft beside the file, syncs it to disk and renames it. A file that is replaced keeps
 * its permissions, and a link to it stays a link.
 * @param {string} op
 * @param {string} path
 * @param {Content} content
 * @param {(draft: string) => void} [onDraft] hears its path before it is made
 */
export function writeAtomically(op, path, content, onDraft) {
  const old = statSync(path, { throwIfNoEntry: false });
  if (old && !old.isFile()) throw badArgument(op, "the path", "a regular file", path);
  // A rename would get past a file's own write protection.
  if (old) accessSync(path, constants.W_OK);
  const mode = old && old.mode & 0o777;
  const target = followLinks(path);
  const draft = join(dirname(target), `.stridewise-${randomUUID()}.tmp`);
  onDraft?.(draft);
  const descriptor = create(draft, path, mode);
  try {
    try {
      if (mode !== undefined) fchmodSync(descriptor, mode);
      content.writeTo(sinkOf(descriptor));
      fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
    renameSync(draft, target);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}
