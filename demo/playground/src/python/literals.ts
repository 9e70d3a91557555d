import { unsupported } from "./errors.ts";
import { Complex, type Value } from "./values.ts";

export function numberLiteral(source: string): Value {
  const digits = source.replaceAll("_", "").toLowerCase();
  if (/^(\d+|0x[\da-f]+|0o[0-7]+|0b[01]+)$/.test(digits)) return BigInt(digits);
  const value = Number(digits.replace(/j$/, ""));
  if (Number.isNaN(value)) throw unsupported(`the number ${source}`);
  return digits.endsWith("j") ? new Complex(0, value) : value;
}

const ESCAPES: Record<string, string> = {
  n: "\n",
  t: "\t",
  r: "\r",
  "\n": "",
  "\\": "\\",
  "'": "'",
  '"': '"',
};

/** Where a string literal's contents lie, and how to read a piece of them. */
export function stringLiteral(source: string) {
  const [opening, prefix, quote] = source.match(/^(\w*)("""|'''|"|')/) ?? ["", "", ""];
  const read = (piece: string) =>
    /r/i.test(prefix)
      ? piece
      : piece.replace(/\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|.)/gs, (match, code: string) =>
          code.length > 1
            ? String.fromCharCode(Number.parseInt(code.slice(1), 16))
            : (ESCAPES[code] ?? match),
        );
  const closed = source.length > opening.length && source.endsWith(quote);
  return { start: opening.length, end: source.length - quote.length, closed, read };
}
