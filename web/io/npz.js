// .npz files: zip files of .npy members.
/** @import { Contents } from "./incoming.js" */
/** @import { Outgoing } from "./outgoing.js" */
/** @import { Source } from "./source.js" */
import { flag, optionsOf } from "../core/arguments.js";
import { badArgument } from "../core/error.js";
import { archiveOf } from "./incoming.js";
import { formatOf, wrongKind } from "./kinds.js";
import { encodeNpy, openNpy } from "./npy.js";
import { outgoingMembers } from "./outgoing.js";
import { collect } from "./sink.js";
import { broken, memorySource } from "./source.js";
import { readDirectory } from "./zip/directory.js";
import { extract } from "./zip/extract.js";
import { FULL_16 } from "./zip/format.js";
import { encodeZip } from "./zip/write.js";

const SUFFIX = ".npy";
const MOST_NAME_BYTES = FULL_16 - SUFFIX.length;

/**
 * @param {string} op
 * @param {Source} source
 * @returns {Contents}
 */
export function openNpz(op, source) {
  const entries = readDirectory(op, source).filter(({ name }) => !name.endsWith("/"));
  if (entries.some(({ name }) => /(^|\/)data\.pkl$/.test(name))) {
    throw broken(
      op,
      "this is not a .npz file but a PyTorch checkpoint, which is a zipped pickle; save it from Python with safetensors",
    );
  }
  // Of two members with one name the later wins, as it does in NumPy.
  /** @type {Contents["members"]} */
  const members = new Map();
  for (const entry of entries) {
    const name = entry.name.endsWith(SUFFIX) ? entry.name.slice(0, -SUFFIX.length) : entry.name;
    members.set(name, (op) => openNpy(op, extract(op, source, entry)));
  }
  return { members, metadata: {} };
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
  return encodeZip(members, compress);
}

/** @param {unknown} bytes */
export function readNpz(bytes) {
  const op = "readNpz";
  const source = memorySource(op, bytes);
  if (formatOf(source) !== "npz") throw wrongKind(op, source, "a .npz file");
  return archiveOf(openNpz(op, source));
}

/**
 * @param {unknown} record
 * @param {unknown} [options]
 */
export function writeNpz(record, options) {
  const op = "writeNpz";
  return collect(op, encodeNpz(op, outgoingMembers(op, record), options));
}
