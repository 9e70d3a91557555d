// The wasm travels as ASCII text: one character for a common byte, two for a rare one. Unlike
// base64, this writes a repeated run of bytes the same way each time, so it gzips a fifth smaller.

/** The printable characters that need no escape in any string literal or inline script. */
export const ALPHABET = Array.from({ length: 95 }, (_, i) => String.fromCharCode(32 + i))
  .filter((character) => !"\"'`\\<$".includes(character))
  .join("");

/** The first characters stand for a byte each; each of the others starts a pair. */
export const SHORT_CODES = ALPHABET.length - 2;

/**
 * @param {string} text
 * @param {number[]} byFrequency the 256 bytes, from the most common down
 */
export function unpack(text, byFrequency) {
  const digits = new Uint8Array(128);
  for (let i = 0; i < ALPHABET.length; i++) digits[ALPHABET.charCodeAt(i)] = i;
  const bytes = new Uint8Array(text.length);
  let length = 0;
  for (let i = 0; i < text.length; i++) {
    let rank = digits[text.charCodeAt(i)];
    if (rank >= SHORT_CODES) {
      rank = SHORT_CODES + (rank - SHORT_CODES) * ALPHABET.length + digits[text.charCodeAt(++i)];
    }
    bytes[length++] = byFrequency[rank];
  }
  return bytes.subarray(0, length);
}
