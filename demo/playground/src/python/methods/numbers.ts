import { Bytes } from "../containers.ts";
import { PyError } from "../errors.ts";
import { checkLength } from "../limits.ts";
import { boundMethod, methodsOf } from "../natives.ts";
import { bitLength } from "../numbers.ts";
import { Complex, int, isReal, truth, type Value } from "../values.ts";

const intMethods = methodsOf<bigint>({
  "bit_length()": (value) => BigInt(bitLength(value)),
  "bit_count()": (value) => BigInt(value.toString(2).split("1").length - 1),
  "to_bytes(length=1, byteorder='big', *, signed=False)": (value, length, order, signed) => {
    checkLength(int(length));
    const wrap = truth(signed) ? BigInt.asIntN : BigInt.asUintN;
    if (wrap(8 * int(length), value) !== value)
      throw new PyError("OverflowError", "int too big to convert");
    const data = new Uint8Array(int(length)).map((_, at) =>
      Number((value >> BigInt(8 * at)) & 255n),
    );
    return new Bytes(order === "big" ? data.reverse() : data);
  },
});

const realMethods = methodsOf<boolean | bigint | number>({
  "is_integer()": (value) => typeof value !== "number" || Number.isInteger(value),
  "conjugate()": (value) => value,
  // The old libraries give NumPy's scalars as plain numbers, and scripts call item() on them.
  "item()": (value) => value,
});

const complexMethods = methodsOf<Complex>({ "conjugate()": ({ re, im }) => new Complex(re, -im) });

export function numberMember(value: Value, name: string): Value | undefined {
  if (value instanceof Complex) return boundMethod(complexMethods, value, name);
  if (!isReal(value)) return undefined;
  const isFloat = typeof value === "number";
  if (name === "real") return isFloat ? value : BigInt(value);
  if (name === "imag") return isFloat ? 0 : 0n;
  const own = isFloat ? undefined : boundMethod(intMethods, BigInt(value), name);
  return own ?? boundMethod(realMethods, value, name);
}
