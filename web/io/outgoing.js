// Tensors on their way into a file, whatever the format.
/** @import { Tensor } from "../index.js" */
/** @import { Content, Sink } from "./sink.js" */
import { isMap, isPlainObject } from "../core/arguments.js";
import { badArgument, StridewiseError } from "../core/error.js";
import { handleOf, isTensor } from "../core/handle.js";
import { check, core, dtypes, heap, INTS } from "../core/wasm.js";
import { inPieces } from "./layouts.js";
import { MOST_MEMBERS, PIECE_BYTES } from "./limits.js";

/**
 * An array to write.
 * @typedef {object} Outgoing
 * @property {Tensor} like has its shape and dtype, and may be meta
 * @property {Content} elements in logical order
 */

/**
 * Writes the elements in logical order, a piece at a time.
 * @param {string} op
 * @param {Tensor} tensor
 * @param {Sink} sink
 */
export function writeElements(op, tensor, sink) {
  inPieces(tensor, PIECE_BYTES, (piece) => {
    const block = check(core.read(handleOf(op, piece), dtypes.indexOf(piece.dtype)), op);
    const address = heap.f64[INTS];
    try {
      sink.write(heap.u8.subarray(address, address + piece.nbytes));
    } finally {
      core.free_block(block);
    }
  });
}

/**
 * @param {string} op
 * @param {unknown} value
 * @returns {Outgoing}
 */
export function outgoing(op, value) {
  if (!isTensor(value)) throw badArgument(op, "the value", "a tensor", value);
  // This refuses a meta tensor before anything is written.
  check(core.data(handleOf(op, value)), op);
  return {
    like: value,
    elements: { size: value.nbytes, writeTo: (sink) => writeElements(op, value, sink) },
  };
}

/**
 * The entries of a plain object or a Map, whose keys UTF-8 can hold.
 * @param {string} op
 * @param {string} what
 * @param {string} values what the values should be
 * @param {unknown} record
 */
export function entriesOf(op, what, values, record) {
  if (!isMap(record) && !isPlainObject(record)) {
    throw badArgument(op, what, `an object or a Map of ${values} by name`, record);
  }
  /** @type {[unknown, unknown][]} */
  const entries = isMap(record) ? [...record] : Object.entries(record);
  return entries.map(([name, value]) => ({ name: unicodeText(op, "a name", name), value }));
}

/**
 * @param {string} op
 * @param {string} what
 * @param {unknown} value
 */
export function unicodeText(op, what, value) {
  if (typeof value !== "string") throw badArgument(op, what, "a string", value);
  if (/\p{Surrogate}/u.test(value)) throw badArgument(op, what, "well-formed Unicode", value);
  return value;
}

/**
 * @param {string} op
 * @param {unknown} record
 */
export function refuseArchive(op, record) {
  if (isPlainObject(record) && Array.isArray(record.names) && typeof record.get === "function") {
    const message = `${op}: this is an archive, not its tensors; pass new Map(archive.names.map((name) => [name, archive.get(name)]))`;
    throw new StridewiseError("ARGUMENT", message);
  }
}

/**
 * @param {string} op
 * @param {unknown} record
 * @returns {Map<string, Outgoing>}
 */
export function outgoingMembers(op, record) {
  refuseArchive(op, record);
  const entries = entriesOf(op, "the record", "tensors", record);
  if (entries.length > MOST_MEMBERS) {
    const message = `${op}: ${entries.length} members are over the limit of ${MOST_MEMBERS}; stack them, or write several files`;
    throw new StridewiseError("ARGUMENT", message);
  }
  return new Map(
    entries.map(({ name, value }) => [
      name,
      outgoing(`${op}: member ${JSON.stringify(name)}`, value),
    ]),
  );
}
