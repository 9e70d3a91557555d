// A model in several files. Its index is JSON whose "weight_map" gives each member's file.
/** @import { Source } from "../io/source.js" */
/** @import { Opened } from "./load.js" */
import { existsSync } from "node:fs";
import { isPlainObject } from "../core/arguments.js";
import { MOST_HEADER_BYTES } from "../io/limits.js";
import { someOf } from "../io/names.js";
import { broken, latin1 } from "../io/source.js";
import { fileSource } from "./file-source.js";
import { beside } from "./paths.js";

/** @typedef {Record<string, unknown>} Index the weight map */

/** A JSON object's first bytes. A safetensors file may start with a brace, but a NUL follows. */
const JSON_OBJECT = /^(\xef\xbb\xbf)?\s*\{\s*"[^\0]*$/;
/** An index may come from a stranger, so it gets no say over files outside its folder. */
const LEAVES_FOLDER = /^$|^([/\\]|[a-z]:)|(^|[/\\])\.\.([/\\]|$)|\0/i;

/**
 * Undefined if the file is no index.
 * @param {string} op
 * @param {Source} source
 * @returns {Index | undefined}
 */
export function readIndex(op, source) {
  const opening = latin1(source.read(0, Math.min(source.size, 256)));
  if (!JSON_OBJECT.test(opening) || source.size > MOST_HEADER_BYTES) return undefined;
  const text = new TextDecoder().decode(source.read(0, source.size));
  let json;
  try {
    json = JSON.parse(text);
  } catch (cause) {
    throw broken(op, `this is JSON that is cut short or damaged: ${String(cause)}`, { cause });
  }
  if (isPlainObject(json.weight_map)) return json.weight_map;
  throw broken(op, 'this is JSON text with no "weight_map", so it is no index of shards');
}

/**
 * The shards lie beside the index as it was named: in a model cache, all are links to elsewhere.
 * @param {string} op
 * @param {string} path
 * @param {Index} index
 */
function shardFiles(op, path, index) {
  const files = [...new Set(Object.values(index))].map((file) => {
    if (typeof file === "string" && !LEAVES_FOLDER.test(file)) return file;
    throw broken(op, `the shard ${JSON.stringify(file)} is not a file in the index's folder`);
  });
  const missing = files.filter((file) => !existsSync(beside(path, file)));
  if (missing.length === 0) return files;
  throw broken(op, `shards are missing: ${someOf(missing)}; fetch them into the index's folder`);
}

/**
 * @param {string} op
 * @param {string} path of the index
 * @param {Index} index
 * @param {(op: string, path: string, source: Source) => Opened} openFile
 * @returns {Opened}
 */
export function openShards(op, path, index, openFile) {
  /** @type {Opened & {storages: number}} */
  const whole = { format: "safetensors", size: 0, members: new Map(), metadata: {}, storages: 0 };
  /** @type {Map<unknown, Opened["members"]>} */
  const shards = new Map();
  for (const file of shardFiles(op, path, index)) {
    const shardOp = `${op}: shard ${JSON.stringify(file)}`;
    const { source, withSource } = fileSource(shardOp, beside(path, file));
    const shard = withSource(() => openFile(shardOp, file, source));
    if (shard.format === "npy")
      throw broken(shardOp, "a .npy file has no names, so it is no shard");
    shards.set(file, renumbered(shard.members, whole.storages));
    whole.format = shard.format;
    whole.size += shard.size;
    whole.storages += shard.storages ?? 0;
    whole.metadata = { ...whole.metadata, ...shard.metadata };
  }
  for (const [name, file] of Object.entries(index)) {
    const open = shards.get(file)?.get(name);
    if (!open) {
      const problem = `the shard ${JSON.stringify(file)} lacks its member ${JSON.stringify(name)}`;
      throw broken(op, `${problem}; check that it and the index are of one version`);
    }
    whole.members.set(name, open);
  }
  // What the index forgot is still part of the model.
  for (const [name, open] of [...shards.values()].flatMap((members) => [...members])) {
    if (!whole.members.has(name)) whole.members.set(name, open);
  }
  return whole;
}

/**
 * Each shard counts its storages from 0.
 * @param {Opened["members"]} members
 * @param {number} first
 * @returns {Opened["members"]}
 */
function renumbered(members, first) {
  return new Map(
    Array.from(members, ([name, open]) => [
      name,
      (op) => {
        const incoming = open(op);
        if (typeof incoming.info.storage === "number") incoming.info.storage += first;
        return incoming;
      },
    ]),
  );
}
