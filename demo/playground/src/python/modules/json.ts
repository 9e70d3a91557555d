import { Dict } from "../containers.ts";
import { typeError, unsupported, valueError } from "../errors.ts";
import { floatRepr, joined } from "../format.ts";
import { sorted } from "../iteration.ts";
import { callMethod } from "../members.ts";
import { call, functions, Module, Native } from "../natives.ts";
import { typeOf } from "../types.ts";
import {
  builtinOf,
  float,
  int,
  listOf,
  sequenceOf,
  text,
  truth,
  typeName,
  type Value,
} from "../values.ts";

interface Style {
  indent: string | null;
  sortsKeys: boolean;
  /** The function that stands in for a value that JSON has no form for. */
  convert: Value;
}

const quoted = (content: string) =>
  JSON.stringify(content).replace(
    /[^ -~]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

function encoded(given: Value, style: Style, margin = "\n"): string {
  const value = builtinOf(given);
  if (typeof value === "string") return quoted(value);
  if (/^(numpy\.float64|float)$/.test(typeName(value)))
    return Number.isFinite(float(value)) ? floatRepr(float(value)) : String(float(value));
  if (!(value instanceof Object)) return String(value);

  const inner = margin + (style.indent ?? "");
  const bracketed = ([open, close]: string, items: Value[], show: (item: Value) => string) =>
    style.indent === null || items.length === 0
      ? open + joined(items, show, ", ") + close
      : open + inner + joined(items, show, `,${inner}`) + margin + close;
  if (value instanceof Dict) {
    const keys = style.sortsKeys ? sorted(value, null, false) : listOf(value);
    return bracketed("{}", keys, (key) => {
      if (key instanceof Object)
        throw typeError(`keys must be str, int, float, bool or None, not ${typeName(key)}`);
      const name = typeof key === "string" ? key : encoded(key, style);
      return `${quoted(name)}: ${encoded(value.get(key) ?? null, style, inner)}`;
    });
  }
  const items = sequenceOf(value);
  if (items) return bracketed("[]", items, (item) => encoded(item, style, inner));
  if (style.convert !== null) return encoded(call(style.convert, [value]), style, margin);
  throw typeError(`Object of type ${typeOf(value).shortName} is not JSON serializable`);
}

const STRING_OR_NUMBER = /"(?:\\.|[^"\\])*"|NaN|-?(?:Infinity|\d+(?:\.\d+)?(?:[eE][+-]?\d+)?)/g;

/** `JSON.parse` would read 2.0 as 2 and sort numeric keys, so each token goes through it as marked text. */
function decoded(source: Value): Value {
  if (typeof source !== "string") throw unsupported(`json.loads of ${typeName(source)}`);
  const marked = source.replace(STRING_OR_NUMBER, (token) =>
    token.startsWith('"') ? `"s${token.slice(1)}` : `"n${token}"`,
  );
  const unmarked = (token: string): Value => {
    const body = token.slice(1);
    return token.startsWith("s") ? body : /^-?\d+$/.test(body) ? BigInt(body) : Number(body);
  };
  try {
    return JSON.parse(marked, (_, value: Value | Record<string, Value>) => {
      if (typeof value === "string") return unmarked(value);
      if (!(value instanceof Object) || Array.isArray(value)) return value;
      return new Dict(Object.entries(value).map(([key, item]) => [unmarked(key), item]));
    });
  } catch (error) {
    throw error instanceof SyntaxError ? valueError("this text is not JSON") : error;
  }
}

const members = functions({
  "dumps(obj, *, indent?, sort_keys=False, default?)": (value, indent, sortsKeys, convert) =>
    encoded(value, {
      indent: indent === null || typeof indent === "string" ? indent : " ".repeat(int(indent)),
      sortsKeys: truth(sortsKeys),
      convert,
    }),
  "loads(s)": decoded,
  "load(fp)": (file) => decoded(callMethod(file, "read")),
});

export const json = new Module("json", {
  ...members,
  dump: new Native("dump", ([value = null, file = null], options) => {
    callMethod(file, "write", [text(members.dumps.call([value], options))]);
    return null;
  }),
});
