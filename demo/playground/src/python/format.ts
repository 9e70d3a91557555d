// Values as text: repr, str, and the format specs of f-strings.
import { valueError } from "./errors.ts";
import { checkLength, spendOperations } from "./limits.ts";
import { Dict, float, isReal, PyObject, scalarOf, Tuple, type Value } from "./values.ts";

const twoDigitExponent = (text: string) => text.replace(/e([+-])(\d)$/, "e$10$2");

export const scientific = (value: number, digits?: number) =>
  twoDigitExponent(value.toExponential(digits));

export function floatRepr(value: number): string {
  if (Number.isNaN(value)) return "nan";
  if (!Number.isFinite(value)) return value > 0 ? "inf" : "-inf";
  const size = Math.abs(value);
  if (size >= 1e16 || (size < 1e-4 && size > 0)) return scientific(value);
  if (Object.is(value, -0)) return "-0.0";
  return Number.isInteger(value) ? `${value}.0` : String(value);
}

/** As `toFixed`, but an exact tie goes to the even digit, as in Python. */
export function fixed(value: number, digits: number): string {
  const tie = value.toFixed(Math.min(100, digits + 30)).match(/^(.*[02468])\.?50{29}$/);
  return tie ? tie[1] : value.toFixed(Math.min(100, digits));
}

export function repr(value: Value, parents: Value[] = []): string {
  spendOperations();
  if (value === null) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value === "bigint") return String(value);
  if (typeof value === "number") return floatRepr(value);
  if (typeof value === "string") {
    const body = JSON.stringify(value).slice(1, -1).replaceAll('\\"', '"');
    return value.includes("'") ? `"${body}"` : `'${body}'`;
  }
  if (parents.includes(value)) return "[...]";
  const show = (item: Value) => repr(item, [...parents, value]);
  if (Array.isArray(value)) return `[${joined(value, show, ", ")}]`;
  if (value instanceof Tuple) {
    const items = joined(value.items, show, ", ");
    if (value.typeName !== "tuple") return `${value.typeName}([${items}])`;
    return `(${items}${value.items.length === 1 ? "," : ""})`;
  }
  if (value instanceof Dict) {
    return `{${joined([...value.entries.values()], (entry) => entry.map(show).join(": "), ", ")}}`;
  }
  return value.repr?.() ?? `<${value.typeName}>`;
}

/** Joins the items' texts, and stops as soon as they pass the length limit. */
export function joined<T>(items: T[], show: (item: T) => string, separator: string): string {
  let length = 0;
  const texts = items.map((item) => {
    const text = show(item);
    length += text.length + separator.length;
    checkLength(length);
    return text;
  });
  return texts.join(separator);
}

export function str(value: Value): string {
  if (typeof value === "string") return value;
  return value instanceof PyObject && value.str ? value.str() : repr(value);
}

const SPEC = /^(?:(.)?([<>^]))?([+ -])?(0)?(\d+)?([,_])?(?:\.(\d+))?([bdefgsx%])?$/s;

export function format(value: Value, spec: string): string {
  if (spec === "") return str(value instanceof PyObject && value.field ? value.field() : value);
  const match = spec.match(SPEC);
  if (!match) throw valueError(`invalid format specifier '${spec}'`);
  const [, fill = " ", align, sign, zero, width = "0", grouping, precision, type] = match;
  const scalar = type === "s" ? value : scalarOf(value);
  let body = digitsOf(scalar, type, precision === undefined ? undefined : Number(precision));
  if (grouping) body = body.replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, grouping));
  if (sign && sign !== "-" && !body.startsWith("-")) body = sign + body;
  checkLength(Number(width));
  const room = Math.max(0, Number(width) - body.length);
  if (zero && !align) return body.replace(/^[+ -]?/, (mark) => mark + "0".repeat(room));
  const side = align ?? (isReal(scalar) ? ">" : "<");
  const before = side === ">" ? room : side === "^" ? room >> 1 : 0;
  return fill.repeat(before) + body + fill.repeat(room - before);
}

function digitsOf(value: Value, type: string | undefined, precision: number | undefined): string {
  if (type === "s" || (!type && (precision === undefined || !isReal(value)))) {
    return str(value).slice(0, precision);
  }
  if (type === "d" || type === "x" || type === "b") {
    if (typeof value !== "bigint") throw valueError(`format code '${type}' needs an integer`);
    return value.toString({ d: 10, x: 16, b: 2 }[type]);
  }
  const number = float(value);
  const digits = Math.min(precision ?? 6, 60);
  if (!Number.isFinite(number)) return floatRepr(number);
  if (type === "f") return fixed(number, digits);
  if (type === "%") return `${fixed(number * 100, digits)}%`;
  if (type === "e") return scientific(number, digits);
  const rounded = Number(number.toPrecision(digits || 1));
  return Math.abs(rounded) >= 10 ** digits
    ? scientific(rounded)
    : floatRepr(rounded).replace(/\.0$/, "");
}

/** `"%d of %.2f" % values` */
export function percentFormat(template: string, values: Value[]): string {
  let next = 0;
  const result = template.replace(/%(-?)([\d.+]*)([difegsrx%])/g, (_, left, size, type) => {
    if (type === "%") return "%";
    if (next >= values.length) throw valueError("not enough arguments for the format string");
    const value = values[next++];
    const align = left ? "<" : "";
    if (type === "s" || type === "r") {
      return format(type === "s" ? str(value) : repr(value), (align || ">") + size);
    }
    const whole = type === "d" || type === "i";
    return whole ? format(float(value), `${align}${size}.0f`) : format(value, align + size + type);
  });
  checkLength(result.length);
  return result;
}
