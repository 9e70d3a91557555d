// `"%d of %.2f" % values`
import { Dict } from "./containers.ts";
import { PyError, typeError, valueError } from "./errors.ts";
import { converted, format, repr } from "./format.ts";
import { checkLength } from "./limits.ts";
import { toInt } from "./numbers.ts";
import { bigint, float, int, isReal, scalarOf, Tuple, typeName, type Value } from "./values.ts";

const FIELD = /%(?:\(([^)]*)\))?([-+ #0]*)(\*|\d*)(?:\.(\*|\d*))?l?(.?)/gs;

export function percentFormat(template: string, operand: Value): string {
  const values = operand instanceof Tuple ? [...operand.items] : [operand];
  const take = (key?: string): Value => {
    const value = key !== undefined && operand instanceof Dict ? operand.get(key) : values.shift();
    if (value !== undefined) return value;
    if (key !== undefined) throw new PyError("KeyError", repr(key));
    throw typeError("not enough arguments for format string");
  };
  const size = (written?: string) => (written === "*" ? String(int(take())) : written);

  const result = template.replace(FIELD, (_, key, flags: string, wide, digits, code: string) => {
    if (code === "%") return "%";
    const [width, precision] = [size(wide), size(digits)];
    const value = take(key);
    const tail = width + (precision === undefined ? "" : `.${Number(precision)}`);
    const has = (flag: string) => (flags.includes(flag) ? flag : "");
    if (/[sra]/.test(code)) return format(converted(value, code), (has("-") ? "<" : ">") + tail);
    const head = (has("-") && "<") + (has("+") || has(" ")) + has("#") + (has("-") ? "" : has("0"));
    if (/[eEfFgG]/.test(code)) return format(float(value), head + tail + code);
    if (/[oxX]/.test(code)) return format(bigint(value), head + width + code);
    if (code === "c") return typeof value === "string" ? value : String.fromCodePoint(int(value));
    if (!/[diu]/.test(code)) {
      throw valueError(code ? `unsupported format character '${code}'` : "incomplete format");
    }
    const number = scalarOf(value);
    if (!isReal(number)) {
      throw typeError(`%${code} format: a real number is required, not ${typeName(value)}`);
    }
    const whole = toInt(number);
    if (precision === undefined) return format(whole, `${head}${width}d`);
    return format(format(whole, `0${Number(precision) + Number(whole < 0n)}d`), `>${width}`);
  });
  if (values.length > 0 && !(operand instanceof Dict)) {
    throw typeError("not all arguments converted during string formatting");
  }
  checkLength(result.length);
  return result;
}
