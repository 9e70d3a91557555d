// PyTorch's first form, which early torchvision weights have: a tar file with the members
// "storages", "tensors" and "pickle". The last refers to the others' items by key.
/** @import { Source } from "../source.js" */
/** @import { Unpickled } from "./containers.js" */
import { Cursor } from "../pickle/cursor.js";
import { readPickle } from "../pickle/read.js";
import { broken, latin1, partOf, viewOf } from "../source.js";
import { takeStorage } from "./containers.js";
import { damaged, layoutIn, MOST_DIMS, StorageRef, sizeIn, storageDtype, viewOn } from "./saved.js";

const BLOCK = 512;
/** There are four files, and each may have a pax header before it. */
const MOST_HEADERS = 16;

/**
 * @param {string} op
 * @param {Source} source
 */
function membersOf(op, source) {
  /** @type {Map<string, Source>} */
  const members = new Map();
  for (let at = 0, count = 0; at + BLOCK <= source.size && count < MOST_HEADERS; count++) {
    const header = latin1(source.read(at, BLOCK));
    const [name] = header.slice(0, 100).split("\0");
    if (name === "") break;
    const size = Number.parseInt(header.slice(124, 136), 8);
    if (!(size >= 0 && at + BLOCK + size <= source.size)) {
      throw broken(op, `its part ${JSON.stringify(name)} is cut short or damaged`);
    }
    members.set(name, partOf(source, at + BLOCK, size));
    at += BLOCK * (1 + Math.ceil(size / BLOCK));
  }
  return members;
}

/** @param {Cursor} cursor */
function readList(cursor) {
  const value = readPickle(cursor);
  if (!Array.isArray(value)) throw cursor.damaged("it needs a tuple or a list");
  return value;
}

/**
 * @param {Cursor} cursor
 * @param {Map<string, unknown>} saved gets them, by key
 */
function readStorages(cursor, saved) {
  const { op } = cursor;
  for (let left = sizeIn(op, "a count", readPickle(cursor)); left > 0; left--) {
    const [key, , type] = readList(cursor);
    const dtype = storageDtype(op, type);
    const source = takeStorage(cursor, dtype);
    const storage = { nbytes: source.size, bigEndian: false, open: () => source };
    saved.set(keyIn(op, key), new StorageRef(storage, dtype));
  }
  for (const view of readList(cursor)) {
    const [key, rootKey, offset, count] = Array.isArray(view) ? view : [];
    const root = saved.get(keyIn(op, rootKey));
    if (!(root instanceof StorageRef)) throw damaged(op, "a part of a storage has no whole");
    saved.set(keyIn(op, key), root.range(op, offset, count));
  }
}

/**
 * @param {Cursor} cursor
 * @param {Map<string, unknown>} saved gets them, by key
 */
function readTensors(cursor, saved) {
  const { op } = cursor;
  const long = () => viewOf(cursor.bytes(8)).getBigInt64(0, true);
  for (let left = sizeIn(op, "a count", readPickle(cursor)); left > 0; left--) {
    const [key, storageKey] = readList(cursor);
    const length = Number(BigInt.asUintN(32, long()));
    if (length > MOST_DIMS) throw damaged(op, `a tensor has ${length} dims`);
    const longs = () => Array.from({ length }, long);
    const layout = layoutIn(op, longs(), longs(), long());
    saved.set(keyIn(op, key), viewOn(op, saved.get(keyIn(op, storageKey)), layout));
  }
}

/**
 * @param {string} op
 * @param {unknown} key
 */
function keyIn(op, key) {
  if (typeof key === "bigint" || typeof key === "string") return String(key);
  throw damaged(op, "a storage or a tensor has no key");
}

/**
 * @param {string} op
 * @param {Source} source
 * @returns {Unpickled}
 */
export function unpickleTar(op, source) {
  const members = membersOf(op, source);
  const [storages, tensors, pickle] = ["storages", "tensors", "pickle"].map((name) => {
    const member = members.get(name);
    if (!member)
      throw broken(op, `its part "${name}" is missing: the file is cut short or damaged`);
    return new Cursor(op, member);
  });
  /** @type {Map<string, unknown>} */
  const saved = new Map();
  readStorages(storages, saved);
  readTensors(tensors, saved);
  const root = readPickle(pickle, (id) => {
    // A module's class comes with its source code.
    const value = Array.isArray(id) ? id[0] : saved.get(keyIn(op, id));
    if (value === undefined) throw damaged(op, "a tensor is missing");
    return value;
  });
  return { root, opcodes: pickle.used.opcodes };
}
