// What NumPy's functions do with a PyTorch tensor. Most read it as an array. Some call the tensor's
// own method of the same name, and some hand their result back to PyTorch.
import { PyError } from "../../python/errors.ts";
import { attribute, callMethod } from "../../python/members.ts";
import { type Keywords, Slice, Tuple, type Value } from "../../python/values.ts";
import { perform } from "../common/call.ts";
import { TypedNumber } from "../common/convert.ts";
import { refuseIf, reworded } from "../common/errors.ts";
import { Table } from "../common/table.ts";
import { PyTensor } from "../common/tensor.ts";
import { fromNumpy } from "../torch/bridge.ts";
import { torch } from "../torch/library.ts";
import { DEFINITIONS } from "./ufuncs.ts";

const isTensor = (value: Value | undefined): value is PyTensor =>
  value instanceof PyTensor && value.library === "torch";

const namesIn = (text: string) => new Set(text.split(" "));

/** Any of their operands may be the tensor, and their result is one. */
const UFUNCS = new Set([...DEFINITIONS.flatMap(({ names }) => names), "matmul", "vecdot", "ldexp"]);

/** Their result is a tensor if their first argument is. */
const WRAPPING = namesIn(
  "argmax argmin argpartition argsort around choose clip cumprod cumsum delete fix insert " +
    "permute_dims repeat reshape round searchsorted squeeze swapaxes take transpose",
);

/** They call the tensor's method with arguments that it does not take. */
const FAILING = namesIn("all amax amin any max mean min moveaxis prod rollaxis std sum var");

const ATTRIBUTES = namesIn("imag real shape");

/** They mix the tensor's methods with NumPy's own. */
const MIXED = namesIn(
  "apply_along_axis argwhere array_split diagflat divmod dsplit hsplit isneginf isposinf modf ptp size split vsplit",
);

/** NumPy's table of functions. */
export class Functions extends Table {
  override call(name: string, args: Value[], keywords: Keywords = new Map()): Value {
    if (!args.some(isTensor)) return super.call(name, args, keywords);
    refuseIf(MIXED.has(name), `np.${name}() of a PyTorch tensor`);
    const first = isTensor(args[0]) ? args[0] : null;
    if (first && FAILING.has(name)) {
      const text = `${name}() received an invalid combination of arguments`;
      const advice = `np.${name}() calls a method of the tensor with NumPy's arguments. Call numpy() on the tensor first.`;
      throw reworded(new PyError("TypeError", text, advice));
    }
    if (first && ATTRIBUTES.has(name)) return attribute(first, name);
    if (first && name === "nonzero") return callMethod(first, name);
    if (first && name === "flip") return first.item?.(new Slice([null, null, -1n])) ?? null;
    const result = super.call(name, args, keywords);
    const isOut = [...args, ...keywords.values()].includes(result);
    return (UFUNCS.has(name) || (first && WRAPPING.has(name))) && !isOut
      ? this.wrapped(result)
      : result;
  }

  /** PyTorch takes NumPy's bools back as bytes. */
  private wrapped(result: Value): Value {
    if (result instanceof Tuple) return new Tuple(result.items.map((item) => this.wrapped(item)));
    if (!(result instanceof PyTensor || result instanceof TypedNumber)) return result;
    const { dtype } = result instanceof PyTensor ? result.handle : result;
    const array = super.call("asarray", [result, dtype === "bool" ? "uint8" : null]);
    return perform(torch, "from_numpy", "plain", () => fromNumpy(array));
  }
}
