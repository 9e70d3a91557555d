/** @import { Outgoing } from "../outgoing.js" */
import { optionsOf } from "../../core/arguments.js";
import { StridewiseError } from "../../core/error.js";
import { MOST_HEADER_BYTES } from "../limits.js";
import { entriesOf, outgoingMembers, unicodeText } from "../outgoing.js";
import { collect, joined, literal } from "../sink.js";
import { viewOf } from "../source.js";
import { FILE_DTYPES, METADATA_KEY, PREFIX_BYTES } from "./format.js";

const ALIGNMENT = 8;
const SPACE = 0x20;

/**
 * @param {string} op
 * @param {unknown} metadata
 */
function checkMetadata(op, metadata) {
  const pairs = entriesOf(op, "the metadata", "strings", metadata).map(({ name, value }) => [
    name,
    unicodeText(op, `the metadata's ${JSON.stringify(name)}`, value),
  ]);
  return Object.fromEntries(pairs);
}

/**
 * @param {string} op
 * @param {string} name
 * @param {Outgoing} array
 */
function describe(op, name, { like }) {
  if (name === METADATA_KEY) {
    const message = `${op}: the format reserves the name ${METADATA_KEY}; rename the member`;
    throw new StridewiseError("ARGUMENT", message);
  }
  const dtype = FILE_DTYPES.get(like.dtype);
  if (dtype) return { dtype, shape: like.shape, data_offsets: [0, 0] };
  const message = `${op}: member ${JSON.stringify(name)} is ${like.dtype}, which safetensors lacks; use viewAsReal(), to("complex64") or a .npz file`;
  throw new StridewiseError("DTYPE", message);
}

/**
 * The header with its size in front, padded so that the elements start on a multiple of 8.
 * @param {string} op
 * @param {Map<string, object>} fields
 */
function encodeHeader(op, fields) {
  const pairs = Array.from(
    fields,
    ([key, value]) => `${JSON.stringify(key)}:${JSON.stringify(value)}`,
  );
  const json = new TextEncoder().encode(`{${pairs.join(",")}}`);
  const size = Math.ceil(json.length / ALIGNMENT) * ALIGNMENT;
  if (size > MOST_HEADER_BYTES) {
    const message = `${op}: a header of ${size} bytes is over the format's limit of ${MOST_HEADER_BYTES}; use less metadata, or several files`;
    throw new StridewiseError("ARGUMENT", message);
  }
  const bytes = new Uint8Array(PREFIX_BYTES + size).fill(SPACE);
  viewOf(bytes).setBigUint64(0, BigInt(size), true);
  bytes.set(json, PREFIX_BYTES);
  return literal(bytes);
}

/**
 * @param {string} op
 * @param {Map<string, Outgoing>} arrays
 * @param {unknown} options
 */
export function encodeSafetensors(op, arrays, options) {
  const { metadata = {} } = optionsOf(op, options, ["metadata"]);
  const checked = checkMetadata(op, metadata);
  /** @type {Map<string, object>} */
  const fields = new Map(Object.keys(checked).length > 0 ? [[METADATA_KEY, checked]] : []);
  const members = Array.from(arrays, ([name, array]) => {
    const entry = describe(op, name, array);
    fields.set(name, entry);
    return { entry, elements: array.elements, itemSize: array.like.itemSize };
  });
  // The format allows no padding, so the widest go first: that aligns every member.
  members.sort((a, b) => b.itemSize - a.itemSize);
  let end = 0;
  for (const { entry, elements } of members) {
    entry.data_offsets = [end, end + elements.size];
    end += elements.size;
  }
  return joined([encodeHeader(op, fields), ...members.map(({ elements }) => elements)]);
}

/**
 * @param {unknown} record
 * @param {unknown} [options]
 */
export function writeSafetensors(record, options) {
  const op = "writeSafetensors";
  return collect(op, encodeSafetensors(op, outgoingMembers(op, record), options));
}
