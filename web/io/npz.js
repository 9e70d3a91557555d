// .npz files: zip files of .npy members.
/** @import { Contents } from "./archive.js" */
/** @import { Identity } from "./kinds.js" */
/** @import { Outgoing } from "./outgoing.js" */
/** @import { Source } from "./source.js" */
/** @import { Entry } from "./zip/format.js" */
import { flag, noOptions, optionsOf } from "../core/arguments.js";
import { badArgument, StridewiseError } from "../core/error.js";
import { archiveOf } from "./archive.js";
import { expectFormat, namesArray, startsAsNpy } from "./kinds.js";
import { someOf } from "./names.js";
import { encodeNpy, openNpy } from "./npy.js";
import { outgoingMembers } from "./outgoing.js";
import { collect } from "./sink.js";
import { broken, memorySource } from "./source.js";
import { extract } from "./zip/extract.js";
import { FULL_16 } from "./zip/format.js";
import { encodeZip } from "./zip/write.js";

const SUFFIX = ".npy";
const MOST_NAME_BYTES = FULL_16 - SUFFIX.length;

/**
 * Whether a member holds an array. One that is named as an array counts even if it is damaged.
 * @param {Source} source
 * @param {Entry} entry
 */
function isArray(source, entry) {
  if (namesArray(entry.name)) return true;
  try {
    return startsAsNpy(extract("", source, entry));
  } catch (error) {
    if (error instanceof StridewiseError) return false;
    throw error;
  }
}

/**
 * @param {string} op
 * @param {Source} source
 * @param {Identity} identity
 * @returns {Contents}
 */
export function openNpz(op, source, { entries, description }) {
  /** @type {Contents["members"]} */
  const members = new Map();
  const leftOut = [];
  for (const entry of entries) {
    const name = entry.name.endsWith(SUFFIX) ? entry.name.slice(0, -SUFFIX.length) : entry.name;
    // Of two members with one name the later wins, as it does in NumPy.
    if (isArray(source, entry)) members.set(name, (op) => openNpy(op, extract(op, source, entry)));
    else leftOut.push(entry.name);
  }
  if (members.size === 0 && leftOut.length > 0) throw broken(op, `this is ${description}`);
  const notes = leftOut.length > 0 ? [`not arrays, so left out: ${someOf(leftOut)}`] : [];
  return { members, metadata: {}, notes };
}

/**
 * @param {string} op
 * @param {Map<string, Outgoing>} arrays
 * @param {unknown} options
 */
export function encodeNpz(op, arrays, options) {
  const compress = flag(op, "compress", optionsOf(op, options, ["compress"]).compress);
  const encoder = new TextEncoder();
  const members = Array.from(arrays, ([name, array]) => {
    if (name.includes("\0") || encoder.encode(name).length > MOST_NAME_BYTES) {
      throw badArgument(op, "a name", `at most ${MOST_NAME_BYTES} bytes, with no NUL`, name);
    }
    return { name: name + SUFFIX, content: encodeNpy(op, array) };
  });
  return encodeZip(members, { compress });
}

/**
 * @param {unknown} bytes
 * @param {unknown} [options]
 */
export function readNpz(bytes, options) {
  const op = "readNpz";
  noOptions(op, options, "pass them to get()");
  const source = memorySource(op, bytes);
  return archiveOf(openNpz(op, source, expectFormat(op, source, "npz")));
}

/**
 * @param {unknown} record
 * @param {unknown} [options]
 */
export function writeNpz(record, options) {
  const op = "writeNpz";
  return collect(op, encodeNpz(op, outgoingMembers(op, record), options));
}
