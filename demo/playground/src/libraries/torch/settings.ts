// PyTorch's calls that take no tensor, or only ask about one: dtypes, defaults and print options.

import { typeError } from "../../python/errors.ts";
import { format } from "../../python/format.ts";
import {
  bitsOf,
  floatLimits,
  integerRange,
  isInexact,
  Kind,
  kindOf,
  promote,
  realOf,
} from "../common/dtypes.ts";
import { choice, reworded } from "../common/errors.ts";
import { Facts } from "../common/facts.ts";
import { session } from "../common/session.ts";
import { plain } from "../common/table.ts";
import { dtypeOfClass } from "./copies.ts";
import { Defaults, DTYPES, defaultDType, deviceOf, resultType } from "./dtypes.ts";
import { PrintOptions } from "./print.ts";
import { Storage } from "./storage.ts";
import { TorchTensor } from "./tensor.ts";

const PROFILES = {
  default: {},
  short: { precision: 2, edgeItems: 2 },
  full: { threshold: Infinity },
};

export const settings = plain({
  "is_tensor(obj)": (value) => value instanceof TorchTensor,
  "is_storage(obj)": (value) => value instanceof Storage,
  "result_type(tensor1: Operand, tensor2: Operand)": (a, b) => DTYPES[resultType(a, b)],
  "promote_types(type1: dtype, type2: dtype)": (a, b) => DTYPES[promote(a, b)],
  "can_cast(from_: dtype, to: dtype)": (from, to) => kindOf(from) <= kindOf(to),
  "get_default_dtype()": () => DTYPES[defaultDType(Kind.Float)],
  "set_default_dtype(d: dtype)": (dtype) => {
    if (kindOf(dtype) !== Kind.Float)
      throw typeError("only floating-point types are supported as the default type");
    session.state(Defaults).float = dtype;
  },
  "set_default_tensor_type(t)": (type) => {
    session.state(Defaults).float = dtypeOfClass(type);
  },
  "get_default_device()": () => session.state(Defaults).device,
  "set_default_device(device)": (device) => {
    session.state(Defaults).device = deviceOf(device ?? "cpu");
  },
  "finfo(type: dtype=None)": (given) => {
    const dtype = realOf(given ?? defaultDType(Kind.Float));
    if (!isInexact(dtype))
      throw reworded(
        typeError(
          "torch.finfo() requires a floating point input type. Use torch.iinfo to handle integers",
        ),
      );
    const limits = floatLimits(dtype);
    const facts = { ...limits, smallest_normal: limits.tiny };
    const shown = (["resolution", "min", "max", "eps", "smallest_normal", "tiny"] as const).map(
      (name) => `${name}=${format(facts[name], "g")}`,
    );
    return new Facts(
      "torch.finfo",
      { ...facts, bits: BigInt(bitsOf(dtype)), dtype },
      `finfo(${shown.join(", ")}, dtype=${dtype})`,
    );
  },
  "iinfo(type: dtype)": (dtype) => {
    if (kindOf(dtype) !== Kind.Integer)
      throw reworded(
        typeError("torch.iinfo() requires an integer input type. Use torch.finfo to handle floats"),
      );
    const [min, max] = integerRange(dtype);
    return new Facts(
      "torch.iinfo",
      { min, max, bits: BigInt(bitsOf(dtype)), dtype },
      `iinfo(min=${min}, max=${max}, dtype=${dtype})`,
    );
  },
  "set_printoptions(precision: int=None, threshold: float=None, edgeitems: int=None, linewidth: int=None, profile: str=None, sci_mode: bool=None)":
    (precision, threshold, edgeItems, lineWidth, profile, scientific) => {
      const options = session.state(PrintOptions);
      if (profile !== null)
        Object.assign(
          options,
          new PrintOptions(),
          PROFILES[choice("profile", profile, ["default", "short", "full"])],
        );
      const given = Object.entries({ precision, threshold, edgeItems, lineWidth }).filter(
        ([, value]) => value !== null,
      );
      Object.assign(options, Object.fromEntries(given), { scientific });
    },
  // The core has one thread, and always gives the same result.
  "set_num_threads(num: int)": () => null,
  "set_float32_matmul_precision(precision: str)": () => null,
  "use_deterministic_algorithms(mode: bool, *, warn_only: bool=False)": () => null,
});
