// PyTorch's dtypes, devices and memory formats, and its rule for the dtype of a result.

import { type DType, itemSizes } from "stridewise";
import { runtimeError, typeError } from "../../python/errors.ts";
import { Native } from "../../python/natives.ts";
import { PyType } from "../../python/types.ts";
import { PyObject, Token, typeName, type Value } from "../../python/values.ts";
import { isHandle, kindOfOperand, type Operand } from "../common/convert.ts";
import { ALL_DTYPES, complexOf, isUnsigned, Kind, kindOf, promote } from "../common/dtypes.ts";
import { reworded } from "../common/errors.ts";
import { notes } from "../common/notes.ts";
import { session } from "../common/session.ts";

/** What `set_default_dtype` and `set_default_device` change. */
export class Defaults {
  float: DType = "float32";
  device = new Device("cpu");
}

export function defaultDType(kind: Kind): DType {
  const { float } = session.state(Defaults);
  return (["bool", "int64", float, complexOf(float)] as const)[kind];
}

export class TorchDType extends PyObject {
  readonly typeName = "torch.dtype";
  constructor(readonly dtype: DType) {
    super();
  }
  override attribute(name: string): Value | undefined {
    const kind = kindOf(this.dtype);
    const facts: Record<string, Value> = {
      itemsize: BigInt(itemSizes[this.dtype]),
      is_floating_point: kind === Kind.Float,
      is_complex: kind === Kind.Complex,
      is_signed: kind !== Kind.Bool && !isUnsigned(this.dtype),
    };
    return Object.hasOwn(facts, name) ? facts[name] : undefined;
  }
  override repr = () => `torch.${this.dtype}`;
}

/** The names of the casting methods, and of the classes such as `torch.LongTensor`. */
export const SHORT_NAMES: Record<string, DType> = {
  float: "float32",
  double: "float64",
  half: "float16",
  bfloat16: "bfloat16",
  long: "int64",
  int: "int32",
  short: "int16",
  char: "int8",
  byte: "uint8",
  bool: "bool",
  cfloat: "complex64",
  cdouble: "complex128",
};

export const DTYPES = Object.fromEntries(ALL_DTYPES.map((dtype) => [dtype, new TorchDType(dtype)]));

/** As in `Float`, which error messages and `FloatTensor` use. */
export function scalarTypeName(dtype: DType): string {
  const name = Object.keys(SHORT_NAMES).find((key) => SHORT_NAMES[key] === dtype) ?? dtype;
  const capital = name[0].toUpperCase() + name.slice(1);
  return capital
    .replace("Bf", "BF")
    .replace("Uint", "UInt")
    .replace("Cfloat", "ComplexFloat")
    .replace("Cdouble", "ComplexDouble");
}

/** The C++ types that some error messages name. */
export const C_NAMES: Record<string, string> = {
  ...{ float16: "c10::Half", bfloat16: "c10::BFloat16", float32: "float", float64: "double" },
  ...{ int32: "int", int64: "long int", uint8: "unsigned char" },
};

/** A tensor with dims outranks one without, and that a number, unless the lower is of a higher kind. */
export function resultType(...operands: Operand[]): DType {
  const rankOf = (operand: Operand) => (isHandle(operand) ? Math.min(1, operand.ndim) : -1);
  const dtypeOf = (operand: Operand) =>
    isHandle(operand) ? operand.dtype : defaultDType(kindOfOperand(operand));
  return [1, 0, -1]
    .map((rank) => operands.filter((operand) => rankOf(operand) === rank).map(dtypeOf))
    .filter((dtypes) => dtypes.length > 0)
    .map((dtypes) => dtypes.reduce(promote))
    .reduce((high, low) => {
      if (kindOf(low) <= kindOf(high)) return high;
      return kindOf(high) === Kind.Float ? complexOf(high) : low;
    });
}

/** The dtype of a function that gives floats for integers too. */
export const floating = (dtype: DType) =>
  kindOf(dtype) < Kind.Float ? defaultDType(Kind.Float) : dtype;

export class Device extends PyObject {
  readonly typeName = "torch.device";
  readonly kind: string;
  private readonly number: string | undefined;
  /** The default devices outside the `with` blocks that it has opened. */
  private readonly outer: Device[] = [];

  constructor(private readonly name: string) {
    super();
    [this.kind, this.number] = name.split(":");
    if (!/^(cpu|meta|cuda|mps|xpu)(:\d+)?$/.test(name)) {
      throw runtimeError(
        `Expected one of cpu, cuda, mps, xpu, meta at start of device string: ${name}`,
      );
    }
  }
  override attribute(name: string): Value | undefined {
    if (name === "index") return this.number === undefined ? null : BigInt(this.number);
    return name === "type" ? this.kind : undefined;
  }
  override binary(operator: string, other: Value) {
    if (!(other instanceof Device && ["==", "!="].includes(operator))) return undefined;
    return (other.name === this.name) === (operator === "==");
  }
  override enter(): Value {
    const defaults = session.state(Defaults);
    this.outer.push(defaults.device);
    defaults.device = this;
    return this;
  }
  override exit(): boolean {
    session.state(Defaults).device = this.outer.pop() ?? this;
    return false;
  }
  override hashKey = () => `device ${this.name}`;
  override str = () => this.name;
  override repr = () => `device(type='${this.kind}'${this.number ? `, index=${this.number}` : ""})`;
}

export function deviceOf(value: Value): Device {
  if (value instanceof Device) return value;
  if (typeof value === "string") return new Device(value);
  if (typeof value === "bigint") return new Device(`cuda:${value}`);
  throw reworded(typeError(`expected a torch.dtype or a device, not '${typeName(value)}'`));
}

export const DEVICE = new PyType(
  "torch.device",
  new Native("device", (args, keywords) => {
    const parts = [...args, ...keywords.values()];
    return parts.length === 1 ? deviceOf(parts[0]) : new Device(parts.join(":"));
  }),
);

/** Whether a `device` argument asks for a tensor without values. A GPU is taken for the CPU. */
export function isMeta(value: Value): boolean {
  const { kind } = deviceOf(value ?? session.state(Defaults).device);
  if (kind !== "cpu" && kind !== "meta") session.note(notes.device);
  return kind === "meta";
}

const format = (name: string) => new Token("torch.memory_format", `torch.${name}`);

export const FORMATS = {
  contiguous_format: format("contiguous_format"),
  channels_last: format("channels_last"),
  channels_last_3d: format("channels_last_3d"),
  preserve_format: format("preserve_format"),
};

export const STRIDED = new Token("torch.layout", "torch.strided");

/** The dim order of a memory format; undefined for the order that a tensor has. */
export function formatOrder(value: Value, rank: number): number[] | undefined {
  if (value === null || value === FORMATS.preserve_format) return undefined;
  const dims = [...Array(rank).keys()];
  if (value === FORMATS.contiguous_format) return dims;
  const wanted = value === FORMATS.channels_last ? 4 : 5;
  if (rank === wanted) return [0, ...dims.slice(2), 1];
  const name = wanted === 4 ? "channels_last" : "channels_last_3d";
  throw runtimeError(`required rank ${wanted} tensor to use ${name} format`);
}
