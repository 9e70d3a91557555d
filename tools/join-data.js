// Binaryen cuts a module's data at every run of zeros. Once compressed, the zeros cost less than
// the headers of the pieces, so this puts them back.
import { HEADER_BYTES, readerOf, SECTION, sectionsOf } from "./wasm-sections.js";

const [I32_CONST, END] = [0x41, 0x0b];

/**
 * A number that is not negative, as LEB128 that reads the same signed and unsigned.
 * @type {(number: number) => number[]}
 */
const leb = (number) => (number < 64 ? [number] : [(number & 127) | 128, ...leb(number >>> 7)]);

/** @param {Uint8Array} section */
function joinSegments(section) {
  const { number, block } = readerOf(section);
  const segments = Array.from({ length: number() }, () => {
    const [kind, opcode, address, end] = [number(), number(), number(), number()];
    if (kind !== 0 || opcode !== I32_CONST || end !== END) {
      throw new Error("a data segment of the core has no fixed address");
    }
    return { address, bytes: block() };
  });
  const start = Math.min(...segments.map(({ address }) => address));
  const stop = Math.max(...segments.map(({ address, bytes }) => address + bytes.length));
  const data = Buffer.alloc(stop - start);
  for (const { address, bytes } of segments) data.set(bytes, address - start);
  const header = [1, 0, I32_CONST, ...leb(start), END, ...leb(data.length)];
  return Buffer.concat([Buffer.from(header), data]);
}

/**
 * The same module with its data in one segment.
 * @param {Uint8Array} wasm
 */
export function joinData(wasm) {
  const parts = [wasm.subarray(0, HEADER_BYTES)];
  for (const [id, content] of sectionsOf(wasm)) {
    const section = id === SECTION.data ? joinSegments(content) : content;
    if (id !== SECTION.dataCount) parts.push(Buffer.from([id, ...leb(section.length)]), section);
  }
  return Buffer.concat(parts);
}
