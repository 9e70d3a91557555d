// .npy files, whose header the core parses and formats. This module imports no package, so a page
// with no bundler or import map can load it by its path.
/** @import { Incoming } from "./incoming.js" */
/** @import { Outgoing } from "./outgoing.js" */
/** @import { Stream } from "./source.js" */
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
import { dtypeOption, toTensor } from "./incoming.js";
import { formatOf, wrongKind } from "./kinds.js";
import { outgoing } from "./outgoing.js";
import { collect, joined, literal } from "./sink.js";
import { gather, memorySource, streamOf } from "./source.js";

const PREFIX_BYTES = 12;

/**
 * @param {string} op
 * @param {Stream} stream
 * @returns {Incoming}
 */
export function openNpy(op, stream) {
  const prefix = gather(stream, Math.min(PREFIX_BYTES, stream.size));
  withBytes(op, prefix, (address, size) => check(core.npy_header_size(address, size), op));
  const headerSize = Math.min(heap.f64[INTS], stream.size);
  const header = gather(stream, Math.max(0, headerSize - PREFIX_BYTES), prefix);
  withBytes(op, header, (address, size) => check(core.npy_parse(address, size, stream.size), op));
  const [[descr, code, shape, fortran, bigEndian]] =
    /** @type {[number, number, number[], number, number][]} */ (takeRecords());
  const dtype = dtypes.at(code) ?? null;
  const nbytes = dtype
    ? shape.reduce((product, size) => product * size, itemSizes[dtype])
    : stream.size - headerSize;
  return {
    info: { dtype, fileDtype: stringAt(descr), shape, order: fortran ? "F" : "C", nbytes },
    stream,
    bigEndian: bigEndian === 1,
    allocate: (raw) =>
      check(core.npy_allocate(stream.size, raw ? dtypes.indexOf(raw) : dtypes.length), op),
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
  const dtype = dtypeOption(op, options);
  const source = memorySource(op, bytes);
  if (formatOf(source) !== "npy") throw wrongKind(op, source, "a .npy file");
  return toTensor(openNpy(op, streamOf(source)), dtype);
}

/** @param {unknown} tensor */
export function writeNpy(tensor) {
  return collect("writeNpy", encodeNpy("writeNpy", outgoing("writeNpy", tensor)));
}
