// The two forms of a `torch.save` file that hold the pickle first and its storages by key: a zip
// file, and before PyTorch 1.6 five pickles in a row with the storages after them.
/** @import { Source } from "../source.js" */
/** @import { Entry } from "../zip/format.js" */
/** @import { SavedStorage } from "./saved.js" */
import { TORCH_PICKLE } from "../kinds.js";
import { Cursor } from "../pickle/cursor.js";
import { readPickle } from "../pickle/read.js";
import { broken, latin1, partOf } from "../source.js";
import { extract } from "../zip/extract.js";
import { storedWidth } from "./dtypes.js";
import { damaged, StorageRef, sizeIn, storageDtype } from "./saved.js";

/**
 * A checkpoint's pickle, in which each storage is a StorageRef.
 * @typedef {{root: unknown, opcodes: number}} Unpickled
 */

const LEGACY_VERSION = 1001n;

/**
 * Reads the pickle that holds the saved value.
 * @param {Cursor} cursor
 * @param {(key: string, nbytes: number) => SavedStorage} locate
 */
function readSavedValue(cursor, locate) {
  const { op } = cursor;
  /** The first mention of each. @type {Map<unknown, StorageRef>} */
  const storages = new Map();
  const root = readPickle(cursor, (id) => {
    // The device is passed over: a tensor from a GPU has the same bytes.
    const [kind, type, key, , count, range] = Array.isArray(id) ? id : [];
    if (kind === "module") return type;
    if (kind !== "storage" || typeof key !== "string") throw damaged(op, "a storage has no key");
    const dtype = storageDtype(op, type);
    const nbytes = sizeIn(op, "a storage's size", count) * storedWidth(dtype);
    const ref = new StorageRef(storages.get(key)?.storage ?? locate(key, nbytes), dtype);
    if (!storages.has(key)) storages.set(key, ref);
    return Array.isArray(range) ? ref.range(op, range[1], range[2]) : ref;
  });
  return { root, storages };
}

/**
 * PyTorch can be told to compute no checksums, and then writes 0.
 * @param {string} op
 * @param {Source} source
 * @param {Entry} entry
 * @returns {Source}
 */
function openEntry(op, source, entry) {
  const { size, read, verify } = extract(op, source, entry);
  return verify && entry.crc !== 0 ? { size, read, verify } : { size, read };
}

/**
 * @param {string} op
 * @param {Source} source
 * @param {Entry[]} entries among which is the pickle
 * @returns {Unpickled}
 */
export function unpickleZip(op, source, entries) {
  const [pickle] = entries.filter(({ name }) => TORCH_PICKLE.test(name));
  const folder = pickle.name.replace(/[^/]*$/, "");
  const byName = new Map(entries.map((entry) => [entry.name, entry]));

  const orderEntry = byName.get(`${folder}byteorder`);
  const orderFile = orderEntry && openEntry(`${op}: byteorder`, source, orderEntry);
  const order = orderFile ? latin1(orderFile.read(0, Math.min(orderFile.size, 8))) : "little";
  if (order !== "little" && order !== "big") throw damaged(op, "its byte order is unknown");

  const cursor = new Cursor(op, openEntry(`${op}: data.pkl`, source, pickle));
  const { root } = readSavedValue(cursor, (key, nbytes) => {
    const entry = byName.get(`${folder}data/${key}`);
    if (!entry || entry.size < nbytes) {
      const found = entry ? `has ${entry.size} bytes of ${nbytes}` : "is missing";
      throw damaged(op, `storage ${JSON.stringify(key)} ${found}`);
    }
    /** @param {string} op */
    const open = (op) => partOf(openEntry(op, source, entry), 0, nbytes);
    return { nbytes, bigEndian: order === "big", open };
  });
  cursor.source.verify?.();
  return { root, opcodes: cursor.used.opcodes };
}

/**
 * Passes over a storage as the older forms have it: the count of its elements, then those, which
 * are little-endian from any machine.
 * @param {Cursor} cursor
 * @param {string} fileDtype
 */
export function takeStorage(cursor, fileDtype) {
  const nbytes = cursor.unsigned(8) * storedWidth(fileDtype);
  return partOf(cursor.source, cursor.skip(nbytes), nbytes);
}

/**
 * @param {string} op
 * @param {Source} source
 * @returns {Unpickled}
 */
export function unpickleLegacy(op, source) {
  const cursor = new Cursor(op, source);
  const [_magic, version, _machine] = [readPickle(cursor), readPickle(cursor), readPickle(cursor)];
  if (version !== LEGACY_VERSION) throw broken(op, `its version is not ${LEGACY_VERSION}`);

  /** @type {Map<unknown, Source>} */
  const found = new Map();
  const { root, storages } = readSavedValue(cursor, (key, nbytes) => ({
    nbytes,
    bigEndian: false,
    open: () => /** @type {Source} */ (found.get(key)),
  }));
  const keys = readPickle(cursor);
  for (const key of Array.isArray(keys) ? keys : []) {
    const ref = storages.get(key);
    if (!ref) throw damaged(op, "it holds a storage that no tensor names");
    found.set(key, takeStorage(cursor, ref.fileDtype));
  }
  for (const [key, { storage }] of storages) {
    if (found.get(key)?.size === storage.nbytes) continue;
    throw damaged(op, `storage ${JSON.stringify(key)} does not have its ${storage.nbytes} bytes`);
  }
  return { root, opcodes: cursor.used.opcodes };
}
