/** @import { Tensor } from "../index.js" */
import { decodeNpy, dtypeOption, encodeNpy, npyStream } from "./npy.js";
import { collect } from "./sink.js";
import { memorySource } from "./source.js";

/**
 * @param {unknown} bytes
 * @param {unknown} [options]
 */
export function readNpy(bytes, options) {
  const dtype = dtypeOption("readNpy", options);
  return decodeNpy("readNpy", npyStream("readNpy", memorySource("readNpy", bytes)), dtype);
}

/** @param {Tensor} tensor */
export function writeNpy(tensor) {
  return collect("writeNpy", encodeNpy("writeNpy", tensor));
}
