// Values as text: repr, str, and the format specs of f-strings.
import { Bytes, Dict, DictView, NamedTuple, PyIterator, PySet } from "./containers.ts";
import { typeError, valueError } from "./errors.ts";
import { fixed, floatRepr, general, scientific, withoutTrailingZeros } from "./floats.ts";
import { checkLength, spendOperations } from "./limits.ts";
import { BoundMethod, call } from "./natives.ts";
import {
  Complex,
  characters,
  identityOf,
  isReal,
  listOf,
  PyObject,
  Slice,
  Tuple,
  text,
  typeName,
  type Value,
} from "./values.ts";

export { fixed, floatRepr, scientific };

const ESCAPES: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t", "\\": "\\\\" };

export function escaped(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  const [mark, width] = code < 0x100 ? ["x", 2] : code < 0x10000 ? ["u", 4] : ["U", 8];
  return ESCAPES[character] ?? `\\${mark}${code.toString(16).padStart(width, "0")}`;
}

function quoted(content: string, unprintable: RegExp): string {
  const body = content.replace(unprintable, escaped);
  return body.includes("'") && !body.includes('"')
    ? `"${body}"`
    : `'${body.replaceAll("'", "\\'")}'`;
}

/** The containers whose text is being made, so that one that holds itself ends in `[...]`. */
const inProgress = new Set<Value>();

export function repr(value: Value): string {
  spendOperations();
  if (value === null) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value === "bigint") return String(value);
  if (typeof value === "number") return floatRepr(value);
  if (typeof value === "string") return quoted(value, /[\\\p{C}]|(?! )\p{Z}/gu);
  if (!Array.isArray(value) && value.repr) return value.repr();
  if (inProgress.has(value)) return value instanceof Dict ? "{...}" : "[...]";
  inProgress.add(value);
  try {
    return Array.isArray(value) ? `[${listed(value)}]` : objectRepr(value);
  } finally {
    inProgress.delete(value);
  }
}

const listed = (items: Value[]) => joined(items, repr, ", ");

export const dictRepr = (pairs: Value[][]) =>
  `{${joined(pairs, (pair) => pair.map(repr).join(": "), ", ")}}`;

function objectRepr(value: PyObject): string {
  const { typeName: kind } = value;
  if (value instanceof NamedTuple) {
    const own = value.type?.memberFor(value, "__repr__");
    if (own) return text(call(own, []));
    return `${kind}(${value.fields.map((name, at) => `${name}=${repr(value.items[at])}`).join(", ")})`;
  }
  if (value instanceof Tuple && kind === "tuple") {
    return `(${listed(value.items)}${value.items.length === 1 ? "," : ""})`;
  }
  if (value instanceof Tuple || value instanceof DictView)
    return `${kind}([${listed(listOf(value))}])`;
  if (value instanceof Dict) {
    if (kind === "dict") return dictRepr(value.pairs());
    return `${kind.split(".").at(-1)}(${value.length() > 0 ? dictRepr(value.pairs()) : ""})`;
  }
  if (value instanceof PySet) {
    const items = value.length() > 0 ? `{${listed(value.iterate())}}` : "";
    return kind === "set" && items ? items : `${kind}(${items})`;
  }
  if (value instanceof Bytes) {
    checkLength(value.data.length);
    const body = `b${quoted(latin1(value.data), /[^ -[\]-~]/g)}`;
    return kind === "bytes" ? body : `${kind}(${body})`;
  }
  if (value instanceof Slice) return `slice(${listed(value.bounds)})`;
  if (value instanceof Complex)
    return complexText(value, (part) => floatRepr(part).replace(/\.0$/, ""));
  if (value instanceof BoundMethod) {
    const name = value.attribute("__qualname__") ?? "?";
    return `<bound method ${name} of ${repr(value.receiver)}>`;
  }
  const address =
    value instanceof PyIterator ? ` object at 0x${identityOf(value).toString(16)}` : "";
  return `<${kind}${address}>`;
}

export const latin1 = (data: Uint8Array) =>
  Array.from(data, (byte) => String.fromCharCode(byte)).join("");

function complexText({ re, im }: Complex, show: (part: number) => string): string {
  if (Object.is(re, 0)) return `${show(im)}j`;
  return `(${show(re)}${show(im).replace(/^(?!-)/, "+")}j)`;
}

/** Joins the items' texts, and stops as soon as they pass the length limit. */
export function joined<T>(items: T[], show: (item: T) => string, separator: string): string {
  let length = 0;
  const texts = items.map((item) => {
    const shown = show(item);
    length += shown.length + separator.length;
    checkLength(length);
    return shown;
  });
  return texts.join(separator);
}

export function str(value: Value): string {
  if (typeof value === "string") return value;
  return value instanceof PyObject && value.str ? value.str() : repr(value);
}

/** The `!r`, `!s` or `!a` of a field. */
export function converted(value: Value, conversion: string): Value {
  if (conversion === "") return value;
  if (conversion === "s") return str(value);
  return conversion === "r" ? repr(value) : repr(value).replace(/[^ -~\n]/gu, escaped);
}

const SPEC = /^(?:(.)?([<>=^]))?([+ -])?(z)?(#)?(0)?(\d+)?([,_])?(?:\.(\d+))?([a-zA-Z%])?$/su;

export function format(value: Value, spec: string): string {
  if (value instanceof PyObject && value.format) return value.format(spec);
  if (spec === "") return str(value);
  if (value instanceof Complex && /^\.\d+[efg]$/.test(spec)) {
    return `${format(value.re, spec)}${format(value.im, `+${spec}`)}j`;
  }
  if (typeof value !== "string" && !isReal(value)) {
    throw typeError(`unsupported format string passed to ${typeName(value)}.__format__`);
  }
  const match = spec.match(SPEC);
  if (!match)
    throw valueError(`Invalid format specifier '${spec}' for object of type '${typeName(value)}'`);
  const [
    ,
    fill,
    align,
    sign = "-",
    plainZero,
    alternate,
    zero,
    width = "0",
    grouping,
    digits,
    code = "",
  ] = match;
  const precision = digits === undefined ? undefined : Number(digits);
  checkLength(Number(width));
  const padded = (head: string, body: string, side: string) => {
    const room = Math.max(0, Number(width) - head.length - characters(body).length);
    const padding = (count: number) => (fill ?? zero ?? " ").repeat(count);
    if (side === "=") return head + padding(room) + body;
    const before = side === ">" ? room : side === "^" ? room >> 1 : 0;
    return padding(before) + head + body + padding(room - before);
  };

  if (typeof value === "string") {
    if (code !== "" && code !== "s") throw unknownCode(code, value);
    return padded("", [...value].slice(0, precision).join(""), align ?? "<");
  }
  let body = magnitude(value, code, precision, Boolean(alternate));
  const isNegative =
    (Number(value) < 0 || Object.is(value, -0)) && !(plainZero && Number(body) === 0);
  const prefix = alternate && /[boxX]/.test(code) ? `0${code}` : "";
  if (grouping) {
    const [whole, group] = /[boxX]/.test(code)
      ? [/\w+/, /\B(?=(\w{4})+$)/g]
      : [/^\d+/, /\B(?=(\d{3})+$)/g];
    body = body.replace(whole, (run) => run.replace(group, grouping));
  }
  const head = (isNegative ? "-" : sign.replace("-", "")) + prefix;
  return padded(head, /[XEFG]/.test(code) ? body.toUpperCase() : body, align ?? (zero ? "=" : ">"));
}

const unknownCode = (code: string, value: Value) =>
  valueError(`Unknown format code '${code}' for object of type '${typeName(value)}'`);

const BASES: Record<string, number> = { "": 10, d: 10, n: 10, b: 2, o: 8, x: 16, X: 16 };

/** The digits of a number, without its sign. */
function magnitude(
  value: boolean | bigint | number,
  code: string,
  precision: number | undefined,
  keepZeros: boolean,
): string {
  if (typeof value !== "number" && code === "c") return String.fromCodePoint(Number(value));
  if (typeof value !== "number" && code in BASES) {
    if (precision !== undefined)
      throw valueError("Precision not allowed in integer format specifier");
    return BigInt(value).toString(BASES[code]).replace("-", "");
  }
  if (!/^[eEfFgGn%]?$/.test(code)) throw unknownCode(code, value);
  const size = Math.abs(Number(value));
  const digits = precision ?? 6;
  if (!Number.isFinite(size) || (code === "" && precision === undefined)) {
    return floatRepr(size) + (code === "%" ? "%" : "");
  }
  if (code === "%") return `${fixed(size * 100, digits)}%`;
  if (/f/i.test(code)) return fixed(size, digits);
  if (/e/i.test(code)) return scientific(size, digits);
  const significant = digits || 1;
  if (code === "") {
    return withoutTrailingZeros(general(size, significant, significant - 1)).replace(
      /^\d+$/,
      "$&.0",
    );
  }
  return keepZeros ? general(size, significant) : withoutTrailingZeros(general(size, significant));
}
