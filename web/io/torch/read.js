// Files of `torch.save`. The pickle in one is read as data: nothing in it is imported or called.
/** @import { Contents } from "../archive.js" */
/** @import { LiveStorages } from "../incoming.js" */
/** @import { Identity } from "../kinds.js" */
/** @import { Source } from "../source.js" */
/** @import { Member } from "./members.js" */
import { flag, noOptions, optionsOf } from "../../core/arguments.js";
import { archiveOf } from "../archive.js";
import { expectFormat, isTorchTar } from "../kinds.js";
import { someOf } from "../names.js";
import { memorySource } from "../source.js";
import { unpickleLegacy, unpickleZip } from "./containers.js";
import { openSaved } from "./incoming.js";
import { interpreterFor } from "./interpreter.js";
import { findMembers } from "./members.js";
import { SavedTensor } from "./saved.js";
import { unpickleTar } from "./tar.js";
import { buildTree } from "./tree.js";

/**
 * Numbers the storages in the order of their first members.
 * @param {Map<string, Member>} members
 */
function openersOf(members) {
  /** @type {Map<unknown, {number: number, shared?: LiveStorages}>} */
  const places = new Map();
  /** @type {Contents["members"]} */
  const openers = new Map(
    Array.from(members, ([name, { saved }]) => {
      const storage = saved instanceof SavedTensor ? saved.storage : null;
      const place = places.get(storage);
      if (place) place.shared ??= new Map();
      else if (storage) places.set(storage, { number: places.size });
      return [name, (op) => openSaved(op, saved, places.get(storage))];
    }),
  );
  return { members: openers, storages: places.size };
}

/**
 * @param {string} op
 * @param {Source} source
 * @param {Identity} identity
 * @returns {Contents}
 */
export function openTorch(op, source, { entries }) {
  const unpickleOlder = isTorchTar(source) ? unpickleTar : unpickleLegacy;
  const { root, opcodes } =
    entries.length > 0 ? unpickleZip(op, source, entries) : unpickleOlder(op, source);
  const { members, metadata } = findMembers(interpreterFor(op, opcodes), root);
  /** @param {(member: Member) => boolean} test */
  const namesWhere = (test) => [...members].flatMap(([name, member]) => (test(member) ? name : []));
  const attributes = namesWhere(({ isAttribute }) => isAttribute);
  const note = `outside the module's state_dict, so left out unless --name picks them: ${someOf(attributes)}`;
  return {
    ...openersOf(members),
    others: new Set(namesWhere(({ isListed }) => !isListed)),
    onRequest: new Set(attributes),
    notes: attributes.length > 0 ? [note] : [],
    metadata,
    tree(options) {
      const bigints = flag("tree", "bigints", optionsOf("tree", options, ["bigints"]).bigints);
      return buildTree(interpreterFor("tree", opcodes), root, bigints);
    },
  };
}

/**
 * @param {unknown} bytes
 * @param {unknown} [options]
 */
export function readTorch(bytes, options) {
  const op = "readTorch";
  noOptions(op, options, "pass them to get() or tree()");
  const source = memorySource(op, bytes);
  return archiveOf(openTorch(op, source, expectFormat(op, source, "torch")));
}
