// .npy files, whose header the core parses and formats. This module imports no package, so a page
// with no bundler or import map can load it by its path.
/** @import { Incoming } from "./incoming.js" */
/** @import { Outgoing } from "./outgoing.js" */
/** @import { Source } from "./source.js" */
import { noOptions } from "../core/arguments.js";
import { copyOut } from "../core/elements.js";
import { handleOf } from "../core/handle.js";
import { withBytes } from "../core/marshal.js";
import {
  check,
  core,
  dtypes,
  heap,
  INTS,
  itemSizes,
  scratch,
  stringAt,
  takeRecords,
} from "../core/wasm.js";
import { readMember, readOptions } from "./archive.js";
import { expectFormat } from "./kinds.js";
import { countOf, denseLayout } from "./layouts.js";
import { outgoing } from "./outgoing.js";
import { collect, joined, literal } from "./sink.js";
import { memorySource, partOf } from "./source.js";

const PREFIX_BYTES = 12;

/**
 * The core keeps the header too, until it parses another.
 * @param {string} op
 * @param {Source} source
 */
function parseHeader(op, source) {
  const prefix = source.read(0, Math.min(PREFIX_BYTES, source.size));
  withBytes(op, prefix, (address, size) => check(core.npy_header_size(address, size), op));
  const header = source.read(0, Math.min(heap.f64[INTS], source.size));
  withBytes(op, header, (address, size) => check(core.npy_parse(address, size, source.size), op));
  const [[descr, code, shape, fortran, bigEndian]] =
    /** @type {[number, number, number[], number, number][]} */ (takeRecords());
  const dtype = dtypes.at(code) ?? null;
  /** @type {Incoming["info"]} */
  const info = {
    dtype,
    fileDtype: stringAt(descr),
    shape,
    order: fortran ? "F" : "C",
    nbytes: dtype ? countOf(shape) * itemSizes[dtype] : source.size - header.length,
  };
  return { info, bigEndian: bigEndian === 1, size: header.length };
}

/**
 * @param {string} op
 * @param {Source} source
 * @returns {Incoming}
 */
export function openNpy(op, source) {
  const { info, bigEndian, size } = parseHeader(op, source);
  return {
    op,
    info,
    layout: denseLayout(info.shape, info.order),
    source: partOf(source, size),
    bigEndian,
    decodingFor(asked) {
      if (info.dtype && (asked ?? info.dtype) === info.dtype) return { dtype: info.dtype };
      // The core keeps only the latest header, which may be another file's by now.
      parseHeader(op, source);
      check(core.npy_choose_dtype(source.size, asked ? dtypes.indexOf(asked) : dtypes.length), op);
      return { dtype: dtypes[heap.f64[INTS]] };
    },
  };
}

/**
 * @param {string} op
 * @param {Outgoing} array
 */
export function encodeNpy(op, { like, elements }) {
  const header = copyOut(op, scratch.bytes, core.npy_format_header(handleOf(op, like)));
  return joined([literal(header), elements]);
}

/**
 * @param {unknown} bytes
 * @param {unknown} [options]
 */
export function readNpy(bytes, options) {
  const op = "readNpy";
  const wanted = readOptions(op, options);
  const source = memorySource(op, bytes);
  expectFormat(op, source, "npy");
  return readMember(openNpy(op, source), wanted);
}

/**
 * @param {unknown} tensor
 * @param {unknown} [options]
 */
export function writeNpy(tensor, options) {
  noOptions("writeNpy", options);
  return collect("writeNpy", encodeNpy("writeNpy", outgoing("writeNpy", tensor)));
}
