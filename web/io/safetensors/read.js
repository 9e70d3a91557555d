/** @import { DType } from "../../index.js" */
/** @import { Contents } from "../archive.js" */
/** @import { Incoming } from "../incoming.js" */
/** @import { Source } from "../source.js" */
import { isPlainObject, noOptions } from "../../core/arguments.js";
import { itemSizes } from "../../core/wasm.js";
import { archiveOf } from "../archive.js";
import { decodingOf, isFloat8 } from "../decoding.js";
import { expectFormat } from "../kinds.js";
import { countOf, denseLayout } from "../layouts.js";
import { MOST_HEADER_BYTES, MOST_MEMBERS } from "../limits.js";
import { broken, memorySource, partOf, viewOf } from "../source.js";
import { FILE_DTYPES, METADATA_KEY, PREFIX_BYTES } from "./format.js";

/**
 * @typedef {object} Entry
 * @property {string} name
 * @property {string} fileDtype
 * @property {DType | null} dtype
 * @property {number[]} shape
 * @property {number} start from the end of the header
 * @property {number} nbytes
 */

const DTYPES = new Map(Array.from(FILE_DTYPES, ([dtype, name]) => [name, dtype]));

/**
 * @param {string} op
 * @param {Source} source
 * @returns {{header: Record<string, unknown>, dataOffset: number}}
 */
function readHeader(op, source) {
  const size = Number(viewOf(source.read(0, PREFIX_BYTES)).getBigUint64(0, true));
  const dataOffset = PREFIX_BYTES + size;
  if (size > MOST_HEADER_BYTES) {
    throw broken(op, `a header of ${size} bytes is over the limit of ${MOST_HEADER_BYTES}`);
  }
  if (dataOffset > source.size) {
    throw broken(
      op,
      `the header takes ${dataOffset} bytes, but the file is cut short at ${source.size}`,
    );
  }
  // A copy, since TextDecoder refuses shared memory.
  const bytes = source.read(PREFIX_BYTES, size).slice();
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    return { header: JSON.parse(text), dataOffset };
  } catch (cause) {
    throw broken(op, "the header is not JSON in UTF-8: the file is damaged", { cause });
  }
}

/**
 * @param {unknown} value
 * @returns {value is number[]}
 */
function isSizes(value) {
  return Array.isArray(value) && value.every((size) => Number.isSafeInteger(size) && size >= 0);
}

/**
 * @param {string} op
 * @param {string} name
 * @param {unknown} value
 * @returns {Entry}
 */
function parseEntry(op, name, value) {
  /** @param {string} problem */
  const wrong = (problem) => broken(op, `member ${JSON.stringify(name)} ${problem}`);
  const { dtype: fileDtype, shape, data_offsets: range } = isPlainObject(value) ? value : {};
  if (typeof fileDtype !== "string") throw wrong("has no dtype");
  if (!isSizes(shape)) throw wrong("has no shape of whole sizes");
  if (!isSizes(range) || range.length !== 2 || range[0] > range[1]) {
    throw wrong("has no data_offsets of a start and an end");
  }
  const dtype = DTYPES.get(fileDtype) ?? null;
  const count = countOf(shape);
  const nbytes = range[1] - range[0];
  if (dtype && count * itemSizes[dtype] !== nbytes) {
    throw wrong(
      `has ${nbytes} bytes, but ${count} elements of ${fileDtype} take ${count * itemSizes[dtype]}`,
    );
  }
  return { name, fileDtype, dtype, shape, start: range[0], nbytes };
}

/**
 * The format has the members fill the rest of the file, with no gap and no overlap.
 * @param {string} op
 * @param {Entry[]} entries
 * @param {number} present
 */
function checkCoverage(op, entries, present) {
  const inOrder = [...entries].sort((a, b) => a.start - b.start || a.nbytes - b.nbytes);
  let end = 0;
  for (const { name, start, nbytes } of inOrder) {
    if (start !== end) {
      throw broken(
        op,
        `member ${JSON.stringify(name)} starts at ${start}, but the one before ends at ${end}`,
      );
    }
    end += nbytes;
  }
  if (end === present) return;
  const verdict = end > present ? "is cut short" : "has bytes left over";
  throw broken(
    op,
    `the members take ${end} bytes, but ${present} follow the header: the file ${verdict}`,
  );
}

/**
 * @param {string} op
 * @param {unknown} value
 */
function parseMetadata(op, value) {
  if (value === undefined || value === null) return {};
  if (isPlainObject(value) && Object.values(value).every((text) => typeof text === "string")) {
    return /** @type {Record<string, string>} */ (value);
  }
  throw broken(op, `${METADATA_KEY} is not an object of strings`);
}

/**
 * @param {string} op
 * @param {Source} source
 * @param {number} dataOffset
 * @param {Entry} entry
 * @returns {Incoming}
 */
function openEntry(op, source, dataOffset, entry) {
  const { dtype, fileDtype, shape, start, nbytes } = entry;
  /** @type {Incoming["info"]} */
  const info = { dtype, fileDtype, shape: [...shape], order: "C", nbytes };
  return {
    op,
    info,
    layout: denseLayout(shape, "C"),
    source: partOf(source, dataOffset + start, nbytes),
    bigEndian: false,
    widens: isFloat8(info),
    decodingFor: (asked) => decodingOf(op, info, asked),
  };
}

/**
 * @param {string} op
 * @param {Source} source of this format, by `identify`
 * @returns {Contents}
 */
export function openSafetensors(op, source) {
  const { header, dataOffset } = readHeader(op, source);
  const names = Object.keys(header).filter((name) => name !== METADATA_KEY);
  if (names.length > MOST_MEMBERS) {
    throw broken(op, `${names.length} members are over the limit of ${MOST_MEMBERS}`);
  }
  const entries = names.map((name) => parseEntry(op, name, header[name]));
  checkCoverage(op, entries, source.size - dataOffset);
  return {
    members: new Map(
      entries.map((entry) => [entry.name, (op) => openEntry(op, source, dataOffset, entry)]),
    ),
    metadata: parseMetadata(op, header[METADATA_KEY]),
  };
}

/**
 * @param {unknown} bytes
 * @param {unknown} [options]
 */
export function readSafetensors(bytes, options) {
  const op = "readSafetensors";
  noOptions(op, options, "pass them to get()");
  const source = memorySource(op, bytes);
  expectFormat(op, source, "safetensors");
  return archiveOf(openSafetensors(op, source));
}
