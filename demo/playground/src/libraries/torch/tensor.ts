// A `torch.Tensor`: what it remembers beside its handle, and Python's protocols on it.

import type * as sw from "stridewise";
import { nodeId } from "stridewise/graph";
import { attributeError, runtimeError, typeError, valueError } from "../../python/errors.ts";
import { format } from "../../python/format.ts";
import type { PyType } from "../../python/types.ts";
import { truth, typeName, type Value } from "../../python/values.ts";
import { ask, type Call, current, perform, type Result } from "../common/call.ts";
import { isNumber, itemOf, TypedNumber } from "../common/convert.ts";
import { isInexact } from "../common/dtypes.ts";
import { reworded } from "../common/errors.ts";
import { notes } from "../common/notes.ts";
import { session } from "../common/session.ts";
import { specialMethod } from "../common/special-methods.ts";
import type { Table } from "../common/table.ts";
import { PyTensor } from "../common/tensor.ts";
import { samePlace } from "../common/write.ts";
import { isDense, orderOf } from "../formulas/layout.ts";
import { Modes } from "./autograd/modes.ts";
import { backwardNameOf } from "./backward-names.ts";
import { aliasOf } from "./bridge.ts";
import { torch } from "./library.ts";
import { printTensor } from "./print.ts";

/** The members of the class, which are written in terms of it and so are given to it later. */
export interface Members {
  methods: Table;
  properties: Record<string, (tensor: TorchTensor) => Result>;
  setters: Record<string, (tensor: TorchTensor, value: Value) => void>;
  types: { tensor: PyType; parameter: PyType };
  item(tensor: TorchTensor, key: Value): Value;
  setItem(tensor: TorchTensor, key: Value, value: Value): void;
  /** Applies the method of a binary operator. Either operand may be a number. */
  operate(name: string, a: Value, b: Value): Value;
  deepCopy(tensor: TorchTensor, deep: (part: Value) => Value): Value;
}

const OPERATORS: Record<string, string> = {
  "+": "add",
  "-": "sub",
  "*": "mul",
  "/": "div",
  "//": "floor_divide",
  "%": "remainder",
  "**": "pow",
  "@": "matmul",
  "&": "bitwise_and",
  "|": "bitwise_or",
  "^": "bitwise_xor",
  "<<": "bitwise_left_shift",
  ">>": "bitwise_right_shift",
  "==": "eq",
  "!=": "ne",
  "<": "lt",
  "<=": "le",
  ">": "gt",
  ">=": "ge",
};

const UNARY: Record<string, string> = {
  "+": "positive",
  "-": "neg",
  "~": "bitwise_not",
  abs: "abs",
};

const FROM_NUMPY: Record<string, string> = {
  strides: "strides is NumPy's name; a PyTorch tensor has stride()",
  astype: "astype is NumPy's name; a PyTorch tensor has to()",
  copy: "copy is NumPy's name; a PyTorch tensor has clone()",
};

const isPacked = (x: sw.Tensor) => isDense(x, orderOf(x));

export class TorchTensor extends PyTensor {
  static members: Members;

  readonly library = "torch";
  override type = TorchTensor.members.types.tensor;
  /** Whether it is, or is a view of, one of the several views that one op made. */
  isPiece = false;
  /** Which result of its op it is. */
  outputNumber = 0;
  /** PyTorch's name for its `grad_fn`. */
  madeBy: string | null = null;
  /** The object that `grad` last gave. For a tensor that is no leaf, it is what was retained. */
  grad: TorchTensor | null = null;
  retainsGrad = false;
  isInference = session.state(Modes).inference;
  /** What a script has attached to it. */
  readonly attached = new Map<unknown, Value>();

  get typeName(): string {
    return this.type.name;
  }

  /** The Python object alone: the elements belong to the storage. */
  override ownBytes(): number {
    return 72;
  }

  /** Whether a module that holds it lists it in `parameters()`. */
  get isParameter(): boolean {
    return this.type === TorchTensor.members.types.parameter;
  }
  set isParameter(on: boolean) {
    this.type = TorchTensor.members.types[on ? "parameter" : "tensor"];
  }

  override becomeViewOf(source: PyTensor): void {
    super.becomeViewOf(source);
    this.isPiece = source instanceof TorchTensor && source.isPiece;
    this.isInference = source instanceof TorchTensor && source.isInference;
  }

  /** Takes note of its part in a call that autograd recorded. */
  follow(call: Call, role: "input" | "result" | "written"): void {
    if (role === "input") {
      if (this.isInference) this.checkUnsaved(call);
    } else if (role === "result") {
      if (!this.handle.isLeaf) this.madeBy ??= backwardNameOf(call);
      this.enterGraph();
    } else {
      const base = this.base instanceof TorchTensor ? this.base : this;
      base.madeBy = base === this ? backwardNameOf(call) : "CopySlices";
      for (const view of session.live) {
        if (!(view instanceof TorchTensor) || view.base !== base) continue;
        view.madeBy = "AsStridedBackward0";
        view.enterGraph();
      }
    }
  }

  private checkUnsaved({ results, written }: Call): void {
    const saves = [...results, ...written].flatMap(({ handle }) => handle.savedTensors());
    if (!saves.some(({ storageId }) => storageId === this.handle.storage.id)) return;
    throw runtimeError(
      "Inference tensors cannot be saved for backward. Please do not use Tensors created in inference mode in computation tracked by autograd. To work around this, you can make a clone to get a normal tensor and use it in autograd, or use `torch.no_grad()` instead of `torch.inference_mode()`.",
    );
  }

  /** A view needs a node before it is used, in case its own gradient is asked for later. */
  private enterGraph(): void {
    if (this.handle.requiresGrad) nodeId(this.handle);
  }

  override checkWrite(part: sw.Tensor, sources: sw.Tensor[]): void {
    if (this.isInference && !session.state(Modes).inference) {
      throw reworded(
        runtimeError("Inplace update to inference tensor outside InferenceMode is not allowed."),
      );
    }
    const tracked = [this.handle, ...sources].some(({ requiresGrad }) => requiresGrad);
    if (this.isPiece && tracked && session.gradEnabled) {
      const node = this.madeBy ?? "an op";
      // Only the node of a Function has no digit after its name.
      const reason = node.endsWith("Backward")
        ? "This view was created inside a custom Function (or because an input was returned as-is) and the autograd logic to handle view+inplace would override the custom backward associated with the custom Function, leading to incorrect gradients. This behavior is forbidden. You can fix this by cloning the output of the custom Function."
        : "This view is the output of a function that returns multiple views. Such functions do not allow the output views to be modified inplace. You should replace the inplace operation by an out-of-place one.";
      const view = `Output ${this.outputNumber} of ${node.replace(/Backward\d?$/, "")}`;
      throw reworded(runtimeError(`${view} is a view and is being modified inplace. ${reason}`));
    }
    for (const source of sources) {
      // `fill_` reads its value before it writes.
      if (current.name === "fill_" || !source.overlaps(part) || samePlace(source, part)) continue;
      // PyTorch can tell that two tensors overlap only if neither has gaps.
      if (!isPacked(source) || !isPacked(part)) session.note(notes.overlap);
      else {
        throw runtimeError(
          "unsupported operation: some elements of the input tensor and the written-to tensor refer to a single memory location. Please clone() the tensor before performing the operation.",
        );
      }
    }
  }

  /** Calls one of its methods. */
  do(name: string, ...args: Value[]): Value {
    return TorchTensor.members.methods.call(name, [this, ...args]);
  }

  override attribute(name: string): Value {
    const { properties, methods } = TorchTensor.members;
    if (Object.hasOwn(properties, name))
      return perform(torch, name, "plain", () => properties[name](this));
    const member = this.attached.has(name) ? this.attached.get(name) : methods.method(this, name);
    if (member !== undefined) return member;
    const special = specialMethod(this, name);
    if (special) return special;
    throw methods.missing(
      name,
      Object.keys(properties),
      Object.hasOwn(FROM_NUMPY, name) ? FROM_NUMPY[name] : undefined,
    );
  }

  override setAttribute(name: string, value: Value): void {
    const { setters, properties } = TorchTensor.members;
    if (Object.hasOwn(setters, name)) ask(torch, () => setters[name](this, value));
    else if (!Object.hasOwn(properties, name)) this.attached.set(name, value);
    else
      throw attributeError(`attribute '${name}' of 'torch._C.TensorBase' objects is not writable`);
  }

  override item(key: Value): Value {
    return TorchTensor.members.item(this, key);
  }

  override setItem(key: Value, value: Value): void {
    TorchTensor.members.setItem(this, key, value);
  }

  override *iterate(): Iterable<Value> {
    if (this.handle.ndim === 0) throw typeError("iteration over a 0-d tensor");
    for (let at = 0; at < this.length(); at++) {
      const row = this.do("select", 0n, BigInt(at)) as TorchTensor;
      yield Object.assign(row, { isPiece: true, outputNumber: at, madeBy: "UnbindBackward0" });
    }
  }

  override reversed(): Value {
    return this.handle.ndim === 0 ? this : this.do("flip", 0n);
  }

  override contains(item: Value): boolean {
    return truth((this.do("eq", item) as TorchTensor).do("any"));
  }

  override unary(operator: string): Value {
    if (operator === "~" && isInexact(this.handle.dtype)) {
      throw typeError(
        "~ (operator.invert) is only implemented on integer and Boolean-type tensors",
      );
    }
    return this.do(UNARY[operator]);
  }

  override binary(operator: string, other: Value, reflected: boolean): Value | undefined {
    if (other instanceof PyTensor && other.library === "numpy") {
      // PyTorch leaves other operators to the array. It computes `other / x` as `(1 / x) * other`.
      if (operator === "==") return this.do("eq", aliasOf(other, "torch"));
      return reflected && operator === "/"
        ? other.binary?.("*", this.do("reciprocal"), true)
        : undefined;
    }
    const usable = isNumber(other) || other instanceof TypedNumber || other instanceof TorchTensor;
    if (!usable || !Object.hasOwn(OPERATORS, operator)) return undefined;
    const [a, b] = reflected ? [other, this] : [this, other];
    return TorchTensor.members.operate(OPERATORS[operator], a, b);
  }

  override update(operator: string, other: Value): Value | undefined {
    const usable = isNumber(other) || other instanceof TypedNumber || other instanceof TorchTensor;
    return usable && operator !== "@" ? this.do(`${OPERATORS[operator]}_`, other) : undefined;
  }

  override scalar(): Value {
    if (this.handle.numel === 1) return this.do("item");
    throw valueError("only one element tensors can be converted to Python scalars");
  }

  override index(): Value {
    if (this.handle.numel === 1 && !isInexact(this.handle.dtype)) return this.do("item");
    throw typeError("only integer tensors of a single element can be converted to an index");
  }

  override truth(): boolean {
    const { numel } = this.handle;
    if (numel === 1) return truth(this.do("item"));
    const count = numel === 0 ? "no values" : "more than one value";
    throw runtimeError(`Boolean value of Tensor with ${count} is ambiguous`);
  }

  override copy(deep: ((part: Value) => Value) | null): Value {
    return deep ? TorchTensor.members.deepCopy(this, deep) : this.do("detach");
  }

  override shownGradient(): PyTensor | null {
    const { handle } = this;
    const shows = !handle.disposed && handle.requiresGrad && (handle.isLeaf || this.retainsGrad);
    return shows ? (this.attribute("grad") as PyTensor | null) : null;
  }

  override children(): Value[] {
    return [this.base, this.grad, ...this.attached.values()];
  }

  override repr(): string {
    const text = ask(torch, () => printTensor(this));
    return this.isParameter ? `Parameter containing:\n${text}` : text;
  }

  override format(spec: string): string {
    const { handle } = this;
    if (handle.ndim === 0 && handle.device !== "meta" && !this.isParameter) {
      return format(itemOf(handle), spec);
    }
    if (spec === "") return this.repr();
    if (this.standsIn) this.do("item");
    throw typeError("unsupported format string passed to Tensor.__format__");
  }
}

/** The Python object of a handle that a call was given. */
export const objectOf = (handle: sw.Tensor) => session.adopt(handle, "torch") as TorchTensor;

export function torchTensorOf(value: Value): TorchTensor {
  if (value instanceof TorchTensor) return value;
  throw typeError(`expected a torch.Tensor, not '${typeName(value)}'`);
}
