import { type DType, itemSizes, scope, tensor } from "stridewise";
import { typeError } from "../python/errors.ts";
import { repr } from "../python/format.ts";
import { PyType } from "../python/types.ts";
import { float, PyObject, type Value } from "../python/values.ts";

export type LibraryName = "torch" | "numpy";

/** Bool, integer, float and complex, in the order in which they absorb each other. */
export enum Kind {
  Bool,
  Integer,
  Float,
  Complex,
}

export function kindOf(dtype: DType): Kind {
  if (dtype === "bool") return Kind.Bool;
  if (dtype.includes("int")) return Kind.Integer;
  return dtype.includes("float") ? Kind.Float : Kind.Complex;
}

/** The dtype that each library gives a Python value of each kind. */
export const DEFAULTS: Record<LibraryName, DType[]> = {
  torch: ["bool", "int64", "float32", "complex64"],
  numpy: ["bool", "int64", "float64", "complex128"],
};

export class PyDType extends PyObject {
  readonly typeName = "dtype";
  constructor(
    readonly dtype: DType,
    private readonly library: LibraryName,
  ) {
    super();
  }
  override attribute(name: string) {
    if (name === "itemsize") return BigInt(itemSizes[this.dtype]);
    if (name === "is_floating_point") return kindOf(this.dtype) === Kind.Float;
    return name === "name" ? this.dtype : undefined;
  }
  override binary(operator: string, other: Value) {
    if (operator !== "==" && operator !== "!=") return undefined;
    return (findDType(other) === this.dtype) === (operator === "==");
  }
  /** `np.float32(1.5)`: NumPy's scalars are plain numbers here. */
  override call([value = 0n]: Value[]): Value {
    const kind = kindOf(this.dtype);
    if (this.library === "torch" || kind === Kind.Complex)
      throw typeError(`${this.repr()} is not callable`);
    const cast = scope(() => tensor(float(value), { dtype: "float64" }).to(this.dtype).item());
    return kind === Kind.Integer ? BigInt(cast) : cast;
  }
  override str = () => (this.library === "torch" ? `torch.${this.dtype}` : this.dtype);
  override repr = () => (this.library === "torch" ? this.str() : `dtype('${this.dtype}')`);
}

const ALL = Object.keys(itemSizes) as DType[];

export const TORCH_SHORTHANDS: Record<string, DType> = {
  float: "float32",
  double: "float64",
  half: "float16",
  long: "int64",
  int: "int32",
  short: "int16",
  cfloat: "complex64",
  cdouble: "complex128",
};

const NUMPY_SHORTHANDS: Record<string, DType> = { bool_: "bool", double: "float64", intp: "int64" };

function dtypeObjects(library: LibraryName, shorthands: Record<string, DType>) {
  const objects = Object.fromEntries(ALL.map((dtype) => [dtype, new PyDType(dtype, library)]));
  for (const [name, dtype] of Object.entries(shorthands)) objects[name] = objects[dtype];
  return objects;
}

export const DTYPES = {
  torch: dtypeObjects("torch", TORCH_SHORTHANDS),
  numpy: dtypeObjects("numpy", NUMPY_SHORTHANDS),
};

/** Reads a dtype object, a Python type such as `float`, or a NumPy name such as `"int32"` or `"<f4"`. */
export function findDType(value: Value): DType | undefined {
  if (value instanceof PyDType) return value.dtype;
  const name = value instanceof PyType ? value.name : value;
  if (typeof name !== "string") return undefined;
  const code = name.replace(/^[<=|]/, "");
  return (
    DEFAULTS.numpy[["bool", "int", "float", "complex"].indexOf(name)] ??
    ALL.find((dtype) => dtype === name || dtype[0] + itemSizes[dtype] === code)
  );
}

export function dtypeOf(value: Value): DType {
  const dtype = findDType(value);
  if (!dtype) throw typeError(`${repr(value)} is not a dtype that the playground knows`);
  return dtype;
}

export const optionalDType = (value: Value) => (value === null ? undefined : dtypeOf(value));

/** The bytes of the narrowest float that NumPy thinks fit to hold `dtype`. */
export function floatBytes(dtype: DType): number {
  const scale = [1, 2, 1, 0.5][kindOf(dtype)];
  return Math.max(2, Math.min(8, itemSizes[dtype] * scale));
}

/** NumPy widens a float to hold the integers that it meets; PyTorch and the core do not. */
export function numpyWidening(a: DType, b: DType): DType | undefined {
  const kinds = [kindOf(a), kindOf(b)];
  if (!kinds.includes(Kind.Integer) || Math.max(...kinds) < Kind.Float) return undefined;
  const bits = 8 * Math.max(floatBytes(a), floatBytes(b));
  return (kinds.includes(Kind.Complex) ? `complex${2 * bits}` : `float${bits}`) as DType;
}
