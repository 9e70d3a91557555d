// Writes zip files, with sizes in the local headers too, and zip64 only where a value needs it.
/** @import { Content, Sink } from "../sink.js" */
/** @import { Entry } from "./format.js" */
import { Deflate } from "fflate";
import { viewOf } from "../source.js";
import { crc32 } from "./crc32.js";
import {
  CENTRAL,
  DEFLATED,
  END,
  END64,
  FULL_16,
  FULL_32,
  LOCAL,
  LOCATOR64,
  STORED,
  UTF8_FLAG,
  ZIP64_EXTRA_ID,
} from "./format.js";

/** @typedef {[width: 2 | 4 | 8, value: number]} Field */
/**
 * `wide` if its sizes go in zip64 fields. Its content starts on a multiple of `alignment`.
 * @typedef {Entry & {wide: boolean, alignment?: number}} Written
 */

const BASE_VERSION = 20;
const ZIP64_VERSION = 45;
const MADE_ON_UNIX = 3 << 8;
const FILE_MODE = 0o100644 * 2 ** 16;
/** Midnight on 1 January 1980, so that the same tensors always give the same file. */
const TIMESTAMP = 0x21 << 16;
/** Deflate can add a little to data that it cannot shrink; this allows for far more. */
const WORST_GROWTH = 1.01;

/** The extra field that PyTorch pads with: "FB". */
const PADDING_EXTRA_ID = 0x4246;

const encoder = new TextEncoder();

/**
 * A value that is too large fills its field, which sends a reader to the zip64 record.
 * @param {(Field | Uint8Array)[]} parts
 */
function pack(...parts) {
  const widthOf = (/** @type {Field | Uint8Array} */ part) =>
    Array.isArray(part) ? part[0] : part.length;
  const bytes = new Uint8Array(parts.reduce((sum, part) => sum + widthOf(part), 0));
  const view = viewOf(bytes);
  let at = 0;
  for (const part of parts) {
    if (!Array.isArray(part)) bytes.set(part, at);
    else if (part[0] === 2) view.setUint16(at, Math.min(part[1], FULL_16), true);
    else if (part[0] === 4) view.setUint32(at, Math.min(part[1], FULL_32), true);
    else view.setBigUint64(at, BigInt(part[1]), true);
    at += widthOf(part);
  }
  return bytes;
}

/**
 * What the local and the central header have in common.
 * @param {Written} entry
 * @param {number[]} wideOffset the offset, if it goes in a zip64 field
 * @param {Uint8Array} [padding] another extra field
 */
function describe(entry, wideOffset, padding = pack()) {
  const { wide, size, packedSize } = entry;
  const name = encoder.encode(entry.name);
  const values = [...(wide ? [size, packedSize] : []), ...wideOffset];
  const wideFields = values.map((value) => /** @type {Field} */ ([8, value]));
  const extra =
    values.length > 0
      ? pack([2, ZIP64_EXTRA_ID], [2, 8 * values.length], ...wideFields, padding)
      : padding;
  const version = wide || entry.offset >= FULL_32 ? ZIP64_VERSION : BASE_VERSION;
  const fields = pack(
    [2, version],
    [2, entry.flags],
    [2, entry.method],
    [4, TIMESTAMP],
    [4, entry.crc],
    [4, wide ? FULL_32 : packedSize],
    [4, wide ? FULL_32 : size],
    [2, name.length],
    [2, extra.length],
  );
  return { version, fields, name, extra };
}

/**
 * @param {Written} entry
 * @param {Uint8Array} [padding]
 * @returns {Uint8Array}
 */
function localHeader(entry, padding) {
  const { fields, name, extra } = describe(entry, [], padding);
  const header = pack([4, LOCAL.signature], fields, name, extra);
  const { offset, alignment } = entry;
  if (!alignment || padding) return header;
  const size = alignment - ((offset + header.length + 4) % alignment);
  return localHeader(entry, pack([2, PADDING_EXTRA_ID], [2, size], new Uint8Array(size)));
}

/** @param {Written} entry */
function centralHeader(entry) {
  const { offset } = entry;
  const { version, fields, name, extra } = describe(entry, offset >= FULL_32 ? [offset] : []);
  const noCommentDiskOrFlags = new Uint8Array(6);
  const start = pack([4, CENTRAL.signature], [2, MADE_ON_UNIX | version], fields);
  return pack(start, noCommentDiskOrFlags, [4, FILE_MODE], [4, offset], name, extra);
}

/**
 * The central directory, and the records that end the file.
 * @param {Written[]} entries
 * @param {number} offset where it starts
 */
export function directoryOf(entries, offset) {
  const headers = entries.map(centralHeader);
  const size = headers.reduce((sum, header) => sum + header.length, 0);
  const count = entries.length;
  const end = pack(
    [4, END.signature],
    [4, 0],
    [2, count],
    [2, count],
    [4, size],
    [4, offset],
    [2, 0],
  );
  if (count < FULL_16 && size < FULL_32 && offset < FULL_32) return [...headers, end];
  const start64 = pack(
    [4, END64.signature],
    [8, END64.size - 12],
    [2, ZIP64_VERSION],
    [2, ZIP64_VERSION],
  );
  const end64 = pack(start64, [8, 0], [8, count], [8, count], [8, size], [8, offset]);
  const locator = pack([4, LOCATOR64.signature], [4, 0], [8, offset + size], [4, 1]);
  return [...headers, end64, locator, end];
}

/**
 * Writes a member at `offset`, and returns how many bytes that took.
 * @param {Written} entry gets its checksum and packed size
 * @param {Content} content
 * @param {Sink} sink
 */
function writeMember(entry, content, sink) {
  /** @param {Uint8Array} piece */
  const put = (piece) => {
    entry.packedSize += piece.length;
    sink.write(piece);
  };
  const deflate = entry.method === DEFLATED ? new Deflate(put) : null;
  sink.write(localHeader(entry));
  content.writeTo({
    ...sink,
    write(piece) {
      entry.crc = crc32(piece, entry.crc);
      if (deflate) deflate.push(piece);
      else put(piece);
    },
  });
  deflate?.push(new Uint8Array(), true);
  const header = localHeader(entry);
  sink.rewrite(entry.offset, header);
  return header.length + entry.packedSize;
}

/**
 * @param {{name: string, content: Content}[]} members
 * @param {{compress?: boolean, alignment?: number}} options
 * @returns {Content}
 */
export function encodeZip(members, { compress = false, alignment = 0 }) {
  let size = END.size;
  for (const { name, content } of members) {
    size += alignment + LOCAL.size + CENTRAL.size + 2 * encoder.encode(name).length + content.size;
  }
  return {
    size,
    writeTo(sink) {
      let offset = 0;
      const entries = members.map(({ name, content }) => {
        /** @type {Written} */
        const entry = {
          name,
          flags: /^[ -~]*$/.test(name) ? 0 : UTF8_FLAG,
          method: compress ? DEFLATED : STORED,
          crc: 0,
          size: content.size,
          packedSize: 0,
          offset,
          alignment,
          wide: content.size * WORST_GROWTH >= FULL_32,
        };
        offset += writeMember(entry, content, sink);
        return entry;
      });
      for (const record of directoryOf(entries, offset)) sink.write(record);
    },
  };
}
