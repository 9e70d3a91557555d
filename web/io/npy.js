// .npy files. The core parses and formats the header.
/** @import { DType, Tensor } from "../index.js" */
/** @import { MemberInfo } from "./index.js" */
/** @import { Source, Stream } from "./source.js" */
import { dtypeCode, optionsOf } from "../core/arguments.js";
import { copyOut } from "../core/elements.js";
import { handleOf } from "../core/handle.js";
import { withBytes } from "../core/marshal.js";
import { check, core, dtypes, heap, INTS, scratch, stringAt, takeRecords } from "../core/wasm.js";
import { elementsOf, fillFrom } from "./elements.js";
import { formatOf, wrongKind } from "./kinds.js";
import { joined, literal } from "./sink.js";
import { gather, streamOf } from "./source.js";

const PREFIX_BYTES = 12;

/**
 * Takes the header off a stream. The core keeps it until the next one.
 * @param {string} op
 * @param {Stream} stream
 * @returns {{info: MemberInfo, bigEndian: boolean}}
 */
export function parseHeader(op, stream) {
  const prefix = gather(stream, Math.min(PREFIX_BYTES, stream.size));
  withBytes(op, prefix, (address, size) => check(core.npy_header_size(address, size), op));
  const headerSize = Math.min(heap.f64[INTS], stream.size);
  const header = gather(stream, Math.max(0, headerSize - PREFIX_BYTES), prefix);
  withBytes(op, header, (address, size) => check(core.npy_parse(address, size), op));
  const [[descr, code, shape, fortran, bigEndian]] =
    /** @type {[number, number, number[], number, number][]} */ (takeRecords());
  return {
    info: {
      dtype: dtypes[code] ?? null,
      fileDtype: stringAt(descr),
      shape,
      order: fortran ? "F" : "C",
      nbytes: stream.size - headerSize,
    },
    bigEndian: bigEndian === 1,
  };
}

/**
 * The `dtype` of the options of a read, if it has one.
 * @param {string} op
 * @param {unknown} options
 */
export function dtypeOption(op, options) {
  const { dtype } = optionsOf(op, options, ["dtype"]);
  return dtype === undefined ? undefined : dtypes[dtypeCode(op, dtype)];
}

/**
 * @param {string} op
 * @param {Stream} stream
 * @param {DType} [dtype]
 */
export function decodeNpy(op, stream, dtype) {
  const { bigEndian } = parseHeader(op, stream);
  const code = dtype ? dtypes.indexOf(dtype) : dtypes.length;
  return fillFrom(check(core.npy_allocate(stream.size, code), op), stream, bigEndian);
}

/**
 * @param {string} op
 * @param {Source} source
 */
export function npyStream(op, source) {
  if (formatOf(source) !== "npy") throw wrongKind(op, source, "a .npy file");
  return streamOf(source);
}

/**
 * @param {string} op
 * @param {Tensor} tensor
 */
export function encodeNpy(op, tensor) {
  const elements = elementsOf(op, tensor);
  const header = copyOut(op, scratch.bytes, core.npy_format_header(handleOf(op, tensor)));
  return joined([literal(header), elements]);
}
