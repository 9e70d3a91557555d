// Reads the outline of a wasm module.
export const HEADER_BYTES = 8;
export const SECTION = { type: 1, function: 3, code: 10, data: 11, dataCount: 12 };

/**
 * Reads in turn: a LEB128 number that is not negative, or a block of bytes after its length.
 * @param {Uint8Array} bytes
 */
export function readerOf(bytes) {
  let at = 0;
  /** @type {() => number} */
  const number = () => (bytes[at] < 128 ? bytes[at++] : (bytes[at++] & 127) + 128 * number());
  const block = () => {
    const length = number();
    at += length;
    return bytes.subarray(at - length, at);
  };
  return { number, block, isDone: () => at === bytes.length };
}

/**
 * The id and the content of each section, in order.
 * @param {Uint8Array} wasm
 */
export function sectionsOf(wasm) {
  const { number, block, isDone } = readerOf(wasm.subarray(HEADER_BYTES));
  /** @type {[number, Uint8Array][]} */
  const sections = [];
  while (!isDone()) sections.push([number(), block()]);
  return sections;
}
