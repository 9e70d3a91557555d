import type { Tensor } from "stridewise";
import { PyError, suggestion, typeError, unsupported, valueError } from "../python/errors.ts";
import { format } from "../python/format.ts";
import { type Method, Native } from "../python/natives.ts";
import { PyObject, typeName, type Value } from "../python/values.ts";
import type { LibraryName } from "./dtypes.ts";
import type { Placement, Session } from "./session.ts";

/** What makes a tensor behave as PyTorch's or as NumPy's. */
export interface Library {
  name: LibraryName;
  typeName: string;
  properties: Record<string, (tensor: PyTensor) => Value>;
  setters: Record<string, (tensor: PyTensor, value: Value) => void>;
  methods: Map<string, Method<PyTensor>>;
  item(tensor: PyTensor, key: Value): Value;
  setItem(tensor: PyTensor, key: Value, value: Value): void;
  unary(tensor: PyTensor, operator: string): Value;
  binary(tensor: PyTensor, operator: string, other: Value, reflected: boolean): Value | undefined;
  update(tensor: PyTensor, operator: string, other: Value): void;
  scalar(tensor: PyTensor): Value;
  print(tensor: PyTensor, form: "repr" | "str"): string;
}

/** A `torch.Tensor` or a `numpy.ndarray`: a handle from the core, as the script sees it. */
export class PyTensor extends PyObject {
  readonly typeName: string;
  readonly serial: number;
  /** The tensor that owns the storage, if this one is a view. */
  base: PyTensor | null = null;
  writeable = true;
  /** Whether a module that holds it lists it in `parameters()`. */
  isParameter = false;
  /** Whether it is, or is a view of, one of the several views that one op made. */
  isPiece = false;

  constructor(
    readonly session: Session,
    readonly library: Library,
    readonly handle: Tensor,
  ) {
    super();
    this.typeName = library.typeName;
    this.serial = session.tensorsMade++;
  }

  get isTorch(): boolean {
    return this.library.name === "torch";
  }

  get placement(): Placement {
    return this.session.place(this.handle, this.library.name);
  }

  /** Wraps the result of an op on this tensor. */
  derive(handle: Tensor): PyTensor {
    const result = this.session.adopt(handle, this.library.name);
    if (handle.storage.id === this.handle.storage.id) {
      result.base = this.base ?? this;
      result.writeable = this.writeable;
      result.isPiece = this.isPiece;
    }
    return result;
  }

  guard<T>(run: () => T): T {
    return this.session.guard(this.library.name, run);
  }

  override attribute(name: string): Value {
    const { properties, methods } = this.library;
    if (Object.hasOwn(properties, name)) return this.guard(() => properties[name](this));
    const method = methods.get(name);
    if (method) return new Native(name, (...args) => this.guard(() => method(this, ...args)), this);
    const known = [...Object.keys(properties), ...methods.keys()];
    throw unsupported(`${this.typeName}.${name}`, suggestion(name, known));
  }

  override setAttribute(name: string, value: Value): void {
    if (!Object.hasOwn(this.library.setters, name)) {
      throw new PyError("AttributeError", `${this.typeName}.${name} cannot be assigned here`);
    }
    this.guard(() => this.library.setters[name](this, value));
  }

  override item = (key: Value) => this.guard(() => this.library.item(this, key));
  override setItem = (key: Value, value: Value) =>
    this.guard(() => this.library.setItem(this, key, value));
  override unary = (operator: string) => this.guard(() => this.library.unary(this, operator));
  override binary = (operator: string, other: Value, reflected: boolean) =>
    this.guard(() => this.library.binary(this, operator, other, reflected));
  override update(operator: string, other: Value): Value {
    this.guard(() => this.library.update(this, operator, other));
    return this;
  }
  override repr = () => this.guard(() => this.library.print(this, "repr"));
  override str = () => this.guard(() => this.library.print(this, "str"));
  override children = () => [this.base];
  override format = (spec: string) =>
    this.handle.ndim === 0 || spec ? format(this.scalar(), spec) : this.str();

  override scalar(): Value {
    const { numel } = this.handle;
    if (numel === 1) return this.guard(() => this.library.scalar(this));
    const message = `${numel} elements are not one value; use any(), all() or an index`;
    throw this.isTorch ? new PyError("RuntimeError", message) : valueError(message);
  }

  override length(): number {
    if (this.handle.ndim === 0) throw typeError("a 0-d tensor has no len() and no items");
    return this.handle.shape[0];
  }

  override *iterate(): Iterable<Value> {
    for (let i = 0; i < this.length(); i++) {
      const item = this.item(BigInt(i));
      if (item instanceof PyTensor) item.isPiece = true;
      yield item;
    }
  }
}

export function tensorOf(value: Value): PyTensor {
  if (value instanceof PyTensor) return value;
  throw typeError(`expected a tensor, not '${typeName(value)}'`);
}
