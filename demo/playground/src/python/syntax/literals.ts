import { unsupported } from "../errors.ts";
import { Complex, type Value } from "../values.ts";

export function numberLiteral(source: string): Value {
  const digits = source.replaceAll("_", "").toLowerCase();
  if (/^(\d+|0x[\da-f]+|0o[0-7]+|0b[01]+)$/.test(digits)) return BigInt(digits);
  const value = Number(digits.replace(/j$/, ""));
  return digits.endsWith("j") ? new Complex(0, value) : value;
}

const ESCAPES: Record<string, string> = {
  a: "\x07",
  b: "\b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
  "\n": "",
  "\\": "\\",
  "'": "'",
  '"': '"',
};

const ESCAPE =
  /\\(?:([0-7]{1,3})|(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4})|(.))/gs;

const unescaped = (piece: string) =>
  piece.replace(ESCAPE, (match, octal, hexadecimal, letter) => {
    if (letter === "N") throw unsupported("\\N{…} in a string", "Write the character itself.");
    if (letter) return ESCAPES[letter] ?? match;
    return String.fromCodePoint(
      octal ? Number.parseInt(octal, 8) : Number.parseInt(hexadecimal.slice(1), 16),
    );
  });

/** Where a string literal's contents lie, and how to read a piece of them. */
export function stringLiteral(source: string) {
  const [opening, prefix, quote] = source.match(/^(\w*)("""|'''|"|')/) ?? ["", "", ""];
  return {
    start: opening.length,
    end: source.length - quote.length,
    isBytes: /b/i.test(prefix),
    read: /r/i.test(prefix) ? String : unescaped,
  };
}
