// struct, with which scripts look at the bytes of a number. The machine is little-endian, with 64-bit longs.
import { Bytes } from "../containers.ts";
import { unsupported } from "../errors.ts";
import { errorOf, exceptionClass } from "../exceptions.ts";
import { checkLength } from "../limits.ts";
import { bytesOf } from "../methods/bytes.ts";
import { functions, Module } from "../natives.ts";
import { bigint, float, listOf, Tuple, text, type Value } from "../values.ts";

const ERROR = exceptionClass("struct.error", "Exception");
const SIZES: Record<string, number> = { b: 1, h: 2, i: 4, l: 4, q: 8, f: 4, d: 8 };

interface Field {
  code: string;
  at: number;
  size: number;
}

function layoutOf(format: Value) {
  const [, order, codes] = text(format).match(/^([@=<>!]?)((?: *\d*[bBhHiIlLqQfd])*)$/) ?? [];
  if (codes === undefined) throw unsupported(`the struct format '${format}'`);
  const isNative = order === "" || order === "@";
  const fields: Field[] = [];
  let length = 0;
  for (const [, count, code] of codes.matchAll(/(\d*)([a-z])/gi)) {
    const size = isNative && /l/i.test(code) ? 8 : SIZES[code.toLowerCase()];
    if (isNative) length = Math.ceil(length / size) * size;
    for (let left = Number(count || 1); left > 0; left--, length += size)
      checkLength(fields.push({ code, at: length, size }));
  }
  return { fields, length, isLittle: order !== ">" && order !== "!" };
}

const wrapped = ({ code, size }: Field, value: bigint) =>
  (/[a-z]/.test(code) ? BigInt.asIntN : BigInt.asUintN)(8 * size, value);

function pack(format: Value, given: Value): Bytes {
  const { fields, length, isLittle } = layoutOf(format);
  const values = listOf(given);
  if (values.length !== fields.length)
    throw errorOf(ERROR, `pack expected ${fields.length} items for packing (got ${values.length})`);
  const data = new Uint8Array(length);
  const word = new DataView(new ArrayBuffer(8));
  for (const [index, field] of fields.entries()) {
    const value = values[index];
    if (field.code === "f") word.setFloat32(0, float(value), true);
    else if (field.code === "d") word.setFloat64(0, float(value), true);
    else if (wrapped(field, bigint(value)) === bigint(value))
      word.setBigInt64(0, bigint(value), true);
    else throw errorOf(ERROR, `${value} is out of range for the '${field.code}' format`);
    const bytes = new Uint8Array(word.buffer, 0, field.size);
    data.set(isLittle ? bytes : bytes.toReversed(), field.at);
  }
  return new Bytes(data);
}

function unpack(format: Value, buffer: Value): Tuple {
  const { fields, length, isLittle } = layoutOf(format);
  const data = bytesOf(buffer);
  if (data.length !== length) throw errorOf(ERROR, `unpack requires a buffer of ${length} bytes`);
  const word = new DataView(new ArrayBuffer(8));
  return new Tuple(
    fields.map((field) => {
      const bytes = data.subarray(field.at, field.at + field.size);
      new Uint8Array(word.buffer).set(isLittle ? bytes : bytes.toReversed());
      if (field.code === "f") return word.getFloat32(0, true);
      return field.code === "d"
        ? word.getFloat64(0, true)
        : wrapped(field, word.getBigInt64(0, true));
    }),
  );
}

export const struct = new Module("struct", {
  ...functions({
    "pack(format, *values)": pack,
    "unpack(format, buffer)": unpack,
    "calcsize(format)": (format) => BigInt(layoutOf(format).length),
  }),
  error: ERROR,
});
