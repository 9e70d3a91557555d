// Finds the tensors in a checkpoint's nested value, and names each by its path.
/** @import { Interpreter } from "./interpreter.js" */
import { show } from "../../core/error.js";
import { MOST_HEADER_BYTES, MOST_MEMBERS, MOST_NESTING } from "../limits.js";
import { Global, Instance, nameOf } from "../pickle/values.js";
import { broken } from "../source.js";
import { findAttributes, MODULE_DICTS } from "./attributes.js";
import { LONGEST_TEXT, stepTo, textOf } from "./paths.js";
import { Compound, SavedTensor } from "./saved.js";

/**
 * `isListed` for the tensors of the saved value itself, and not for NumPy's arrays or a tensor's parts.
 * `isAttribute` for those that a module holds outside its `state_dict`.
 * @typedef {{name: string, saved: SavedTensor | Compound, isListed: boolean, isAttribute: boolean}} Member
 */

const MOST_METADATA = 1000;
/** What `torch.compile` gives. It is saved as a call on the module that it wraps. */
const COMPILED_MODULE = "torch._dynamo.eval_frame.OptimizedModule";

/**
 * @param {string} op
 * @param {number} depth
 */
export function checkNesting(op, depth) {
  if (depth <= MOST_NESTING) return;
  throw broken(op, `the pickle's values nest deeper than the limit of ${MOST_NESTING}`);
}

/** @typedef {string | null} Path null for the saved value itself */

class Walk {
  /** @type {Member[]} */
  members = [];
  /** @type {Map<string, string>} */
  metadata = new Map();
  /** Each with its first path. @type {Map<Instance, Path>} */
  modules = new Map();
  nameLength = 0;
  /** The containers on the path, each with the `objectDepth` at which it was entered. */
  open = new Map();
  /** Objects link to each other freely, so each is entered once. */
  seenObjects = new Set();
  /** How many inert objects the path goes through. */
  objectDepth = 0;
  compoundDepth = 0;

  /** @param {Interpreter} reader */
  constructor(reader) {
    this.reader = reader;
  }

  /**
   * @param {SavedTensor | Compound} saved
   * @param {string} name
   */
  add(saved, name, isAttribute = false) {
    this.nameLength += name.length;
    if (this.members.length === MOST_MEMBERS || this.nameLength > MOST_HEADER_BYTES) {
      const limits = `${MOST_MEMBERS} members and ${MOST_HEADER_BYTES} characters of names`;
      throw broken(this.reader.op, `the pickle expands until it is over the limits of ${limits}`);
    }
    const isOwn = this.compoundDepth === 0 && !isAttribute;
    const isListed = isOwn && (saved instanceof Compound || saved.isTensor);
    this.members.push({ name, saved, isListed, isAttribute });
  }

  /** They come last, so that they take no other member's name. */
  addAttributes() {
    const modules = Array.from(this.modules, ([value, path]) => ({ value, path }));
    const known = this.members.map(({ saved }) => saved);
    for (const { saved, name } of findAttributes(this.reader, modules, known)) {
      this.add(saved, name, true);
    }
  }

  /**
   * @param {Map<unknown, unknown> | readonly unknown[]} container
   * @param {Path} path
   * @param {boolean} hasMetadata
   */
  visitEntries(container, path, hasMetadata) {
    const { meaningOf, spend } = this.reader;
    let position = -1;
    for (const [key, raw] of container.entries()) {
      position++;
      spend(1);
      const value = meaningOf(raw);
      const isPlain = typeof value !== "object" || value === null || value instanceof Global;
      if (isPlain && (!hasMetadata || this.metadata.size === MOST_METADATA)) continue;
      const name = stepTo(this.reader, path, container, key, position);
      if (!isPlain) this.visit(value, name);
      const text = isPlain && name.length <= LONGEST_TEXT ? textOf(value) : undefined;
      if (text !== undefined) this.metadata.set(name, text);
    }
  }

  /**
   * What a module's `state_dict` would hold, or undefined if the object is no module.
   * @param {Instance} object
   */
  moduleEntries({ callee, args, state }) {
    if (nameOf(callee) === COMPILED_MODULE && args.length > 0) {
      return new Map([["_orig_mod", args[0]]]);
    }
    const { meaningOf, spend } = this.reader;
    const attributes = meaningOf(state);
    if (!(attributes instanceof Map)) return undefined;
    const [parameters, buffers, modules, fleeting] = [
      ...MODULE_DICTS,
      "_non_persistent_buffers_set",
    ].map((name) => meaningOf(attributes.get(name)));
    if (!(parameters instanceof Map && buffers instanceof Map && modules instanceof Map)) {
      return undefined;
    }
    const leftOut = Array.isArray(fleeting) ? fleeting : [];
    spend(leftOut.length + buffers.size);
    const skipped = new Set(leftOut);
    const kept = [...buffers].filter(([name]) => !skipped.has(name));
    return new Map([...parameters, ...kept, ...modules]);
  }

  /**
   * An object's arguments go by position, as a named tuple's do, and its attributes by name.
   * @param {Instance} object
   * @param {Path} path
   */
  visitObject(object, path) {
    if (this.seenObjects.has(object)) return;
    this.seenObjects.add(object);
    this.objectDepth++;
    this.visitEntries(object.args, path, false);
    const state = this.reader.meaningOf(object.state);
    const hasSlots = Array.isArray(state) && state.length === 2 && state[1] instanceof Map;
    for (const part of hasSlots ? state : [state]) this.visit(this.reader.meaningOf(part), path);
    this.objectDepth--;
  }

  /**
   * @param {unknown} value a meaning
   * @param {Path} path
   */
  visit(value, path) {
    if (value instanceof SavedTensor) return this.add(value, path ?? "");
    if (this.open.has(value)) {
      // An object may well point back to its owner. Names without end come only from containers.
      if (this.open.get(value) < this.objectDepth || this.seenObjects.has(value)) return;
      throw broken(this.reader.op, `the pickle holds a cycle: ${show(path)} contains itself`);
    }
    this.open.set(value, this.objectDepth);
    checkNesting(this.reader.op, this.open.size);
    if (value instanceof Map || Array.isArray(value)) {
      this.visitEntries(value, path, value instanceof Map);
    } else if (value instanceof Compound) {
      this.add(value, path ?? "");
      this.compoundDepth++;
      this.visitEntries(value.parts, path, false);
      this.compoundDepth--;
    } else if (value instanceof Instance) {
      const entries = this.moduleEntries(value);
      if (entries && !this.modules.has(value)) this.modules.set(value, path);
      if (entries) this.visitEntries(entries, path, false);
      else this.visitObject(value, path);
    }
    this.open.delete(value);
  }
}

/**
 * The members by name, and the plain values that dicts and objects hold, as text.
 * Where paths join to one name, as {"a.b": x, "a": {"b": y}} does, the later get "#2" and so on.
 * @param {Interpreter} reader
 * @param {unknown} root
 */
export function findMembers(reader, root) {
  const walk = new Walk(reader);
  walk.visit(reader.meaningOf(root), null);
  walk.addAttributes();
  /** @type {Map<string, Member>} */
  const members = new Map();
  /** @type {Map<string, number>} */
  const repeats = new Map();
  for (const member of walk.members) {
    let { name } = member;
    while (members.has(name)) {
      repeats.set(member.name, (repeats.get(member.name) ?? 1) + 1);
      name = `${member.name}#${repeats.get(member.name)}`;
    }
    members.set(name, member);
  }
  return { members, metadata: Object.fromEntries(walk.metadata) };
}
