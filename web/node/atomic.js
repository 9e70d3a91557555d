// Replacing a file all at once: a reader sees the old one or the new one, never a part.
/** @import { Content, Sink } from "../io/sink.js" */
import { randomUUID } from "node:crypto";
import {
  accessSync,
  closeSync,
  constants,
  fchmodSync,
  fchownSync,
  fsyncSync,
  openSync,
  renameSync,
  rmSync,
  statSync,
  writeSync,
} from "node:fs";
import { badArgument } from "../core/error.js";
import { beside, followLinks } from "./paths.js";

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
 * @param {Buffer} draft
 * @param {string} path
 * @param {number} [mode]
 */
function create(draft, path, mode) {
  try {
    return openSync(draft, "wx", mode);
  } catch (error) {
    const { message, stack } = /** @type {Error} */ (error);
    const renamed = (text = "") => text.replace(String(draft), () => path);
    throw Object.assign(/** @type {Error} */ (error), {
      path,
      message: renamed(message),
      stack: renamed(stack),
    });
  }
}

/**
 * Whether the system let the file have this owner and group. -1 leaves one as it is.
 * @param {number} descriptor
 * @param {number} uid
 * @param {number} gid
 */
function tryChown(descriptor, uid, gid) {
  try {
    fchownSync(descriptor, uid, gid);
    return true;
  } catch {
    return false;
  }
}

/**
 * Only root may give a file away, but any member of its group can keep that.
 * @param {number} descriptor
 * @param {import("node:fs").Stats} old
 */
function inheritAccess(descriptor, { uid, gid, mode }) {
  if (!tryChown(descriptor, uid, gid)) tryChown(descriptor, -1, gid);
  fchmodSync(descriptor, mode & 0o777);
}

/**
 * Writes a draft beside the file, syncs it to disk and renames it. A file that is replaced keeps
 * its owner, group and permissions, and a link to it stays a link.
 * @param {string} op
 * @param {string} path
 * @param {Content} content
 * @param {(draft: Buffer) => void} [onDraft] hears its path before it is made
 */
export function writeAtomically(op, path, content, onDraft) {
  const old = statSync(path, { throwIfNoEntry: false });
  if (old && !old.isFile()) throw badArgument(op, "the path", "a regular file", path);
  // A rename would get past a file's own write protection.
  if (old) accessSync(path, constants.W_OK);
  const target = followLinks(Buffer.from(path));
  const draft = beside(target, `.stridewise-${randomUUID()}.tmp`);
  onDraft?.(draft);
  const descriptor = create(draft, path, old && 0o600);
  try {
    try {
      if (old) inheritAccess(descriptor, old);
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
