/**
 * Unpacks the core's wasm. src/wasm/boot/unpack.c says how it is packed, and why.
 * @param {{unpacker: string, packed: string, size: number}} generated
 */
export function unpack({ unpacker, packed, size }) {
  const bytes = Uint8Array.from(atob(unpacker), (character) => character.charCodeAt(0));
  const { exports } = new WebAssembly.Instance(new WebAssembly.Module(bytes));
  const { input, unpack: run } = /** @type {Record<string, (size?: number) => number>} */ (exports);
  const { buffer } = /** @type {WebAssembly.Memory} */ (exports.memory);
  new TextEncoder().encodeInto(packed, new Uint8Array(buffer, input()));
  return new Uint8Array(buffer, run(size), size);
}
