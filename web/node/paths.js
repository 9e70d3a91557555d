// Paths, which only the operating system may resolve. `path.resolve`, `path.join` and the plain
// `realpathSync` drop "link/.." as text, and so name another file than the one it would open.
// Resolved paths are bytes, since the name of a folder or a link's target need not be UTF-8.
import { lstatSync, readlinkSync, realpathSync } from "node:fs";
import { dirname, isAbsolute, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { badArgument } from "../core/error.js";

/**
 * @param {string} op
 * @param {unknown} path
 */
export function pathOf(op, path) {
  // By its fields, since a URL may come from another realm, as jsdom's does.
  const { href } = Object(path);
  if (typeof href === "string" && href.startsWith("file:")) return fileURLToPath(href);
  if (typeof path === "string" && path !== "" && !path.includes("\0")) return path;
  throw badArgument(op, "the path", "a file's path or a file: URL", path);
}

/**
 * A path to an existing file that a later chdir() does not affect.
 * @param {string | Buffer} path
 */
export function anchored(path) {
  return isAbsolute(String(path)) ? path : realpathSync.native(path, "buffer");
}

/**
 * The path `relative`, taken from the folder that `path` is in.
 * @param {string | Buffer} path
 * @param {string | Buffer} relative
 */
export function beside(path, relative) {
  const folder = dirname(Buffer.from(path).toString("latin1"));
  const prefix = folder.endsWith(sep) ? folder : folder + sep;
  return Buffer.concat([Buffer.from(prefix, "latin1"), Buffer.from(relative)]);
}

/**
 * Where the links at `path` lead, even if nothing is there yet. They must not form a loop.
 * @param {Buffer} path
 * @returns {Buffer}
 */
export function followLinks(path) {
  if (!lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return path;
  const target = readlinkSync(path, "buffer");
  return followLinks(isAbsolute(String(target)) ? target : beside(path, target));
}
