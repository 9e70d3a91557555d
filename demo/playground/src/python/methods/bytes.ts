import { Bytes } from "../containers.ts";
import { PyError, typeError, unsupported } from "../errors.ts";
import { latin1 } from "../format.ts";
import { methodsOf } from "../natives.ts";
import { PyObject, text, typeName, type Value } from "../values.ts";

export function bytesOf(value: Value): Uint8Array {
  if (value instanceof PyObject && value.bytes) return value.bytes();
  throw typeError(`a bytes-like object is required, not '${typeName(value)}'`);
}

/** The first character that an encoding cannot hold. */
function ceilingOf(encoding: Value): number {
  const name = text(encoding).toLowerCase().replace(/[-_]/g, "");
  const ceiling = { utf8: Infinity, ascii: 128, latin1: 256 }[name];
  if (ceiling === undefined) throw unsupported(`the encoding ${encoding}`);
  return ceiling;
}

export function encode(content: string, encoding: Value): Bytes {
  const ceiling = ceilingOf(encoding);
  if (ceiling === Infinity) return new Bytes(new TextEncoder().encode(content));
  const codes = Array.from(content, (character) => character.charCodeAt(0));
  if (codes.every((code) => code < ceiling)) return new Bytes(Uint8Array.from(codes));
  throw new PyError("UnicodeEncodeError", `'${encoding}' codec can't encode this text`);
}

export function decode(data: Uint8Array, encoding: Value): string {
  const ceiling = ceilingOf(encoding);
  const error = new PyError("UnicodeDecodeError", `'${encoding}' codec can't decode these bytes`);
  if (data.some((byte) => byte >= ceiling)) throw error;
  try {
    return ceiling < Infinity
      ? latin1(data)
      : new TextDecoder("utf-8", { fatal: true }).decode(data);
  } catch {
    throw error;
  }
}

export const bytesMethods = methodsOf<Bytes>({
  "decode(encoding='utf-8')": ({ data }, encoding) => decode(data, encoding),
  "hex(sep='')": ({ data }, separator) =>
    Array.from(data, (byte) => byte.toString(16).padStart(2, "0")).join(text(separator)),
  "startswith(prefix)": ({ data }, prefix) =>
    bytesOf(prefix).every((byte, at) => data[at] === byte),
});
