// Special methods called by name, as in `x.__add__(1)`, on tensors and arrays.
import { protocolMethod } from "../../python/methods/protocols.ts";
import { Native } from "../../python/natives.ts";
import { NOT_IMPLEMENTED, type PyObject, type Value } from "../../python/values.ts";

const BINARY: Record<string, string> = {
  ...{ add: "+", sub: "-", mul: "*", truediv: "/", floordiv: "//", mod: "%", pow: "**" },
  ...{ matmul: "@", and: "&", or: "|", xor: "^", lshift: "<<", rshift: ">>" },
  ...{ eq: "==", ne: "!=", lt: "<", le: "<=", gt: ">", ge: ">=" },
};

const UNARY: Record<string, string> = { pos: "+", neg: "-", invert: "~", abs: "abs" };

export function specialMethod(self: PyObject, name: string): Value | undefined {
  const stem = name.match(/^__([a-z]+)__$/)?.[1];
  if (!stem) return undefined;
  if (Object.hasOwn(UNARY, stem))
    return new Native(name, () => self.unary?.(UNARY[stem]) ?? null, self);
  const [form, op] = Object.hasOwn(BINARY, stem) ? ["", stem] : [stem[0], stem.slice(1)];
  if (!Object.hasOwn(BINARY, op) || !"ri".includes(form)) return protocolMethod(self, name);
  return new Native(
    name,
    ([other = null]) => {
      const result =
        form === "i"
          ? self.update?.(BINARY[op], other)
          : self.binary?.(BINARY[op], other, form === "r");
      return result ?? NOT_IMPLEMENTED;
    },
    self,
  );
}
