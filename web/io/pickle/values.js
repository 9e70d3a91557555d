// What a pickle holds, as data. None is null, an int a bigint, a float a number, bytes a Uint8Array,
// a list an array, a tuple a frozen array and a dict a Map. The rest is described, and never run.

/** A class, a function or a constant, by its module and name. */
export class Global {
  /** @param {string} name as in "torch.float32" */
  constructor(name) {
    this.name = name;
  }
}

/** What Python would get by calling `callee`, and then filling the result. */
export class Instance {
  /** What `__setstate__` would be given. @type {unknown} */
  state = undefined;
  /** What was appended. @type {unknown[] | undefined} */
  items = undefined;
  /** What was set by key. @type {Map<unknown, unknown> | undefined} */
  entries = undefined;

  /**
   * @param {unknown} callee
   * @param {readonly unknown[]} args
   */
  constructor(callee, args) {
    this.callee = callee;
    this.args = args;
  }
}

/** A reference to something that is stored outside the pickle, for writing. */
export class Persistent {
  /** @param {unknown} id */
  constructor(id) {
    this.id = id;
  }
}

/** @param {unknown[]} items */
export const tuple = (...items) => Object.freeze(items);

/** The name of a global, or "" for any other value. @param {unknown} value */
export const nameOf = (value) => (value instanceof Global ? value.name : "");
