// How a call is made in PyTorch.

import { NamedTuple } from "../../python/containers.ts";
import { runtimeError, typeError } from "../../python/errors.ts";
import { repr } from "../../python/format.ts";
import { PyType } from "../../python/types.ts";
import { sequenceOf, Tuple, type Value } from "../../python/values.ts";
import { type Call, current, type Library, own, type Result, toValue } from "../common/call.ts";
import { isHandle } from "../common/convert.ts";
import * as sw from "../common/core.ts";
import { kindOf } from "../common/dtypes.ts";
import { refuseIf, rejectIf, reworded } from "../common/errors.ts";
import { session } from "../common/session.ts";
import { parseSignature } from "../common/signature.ts";
import type { Row } from "../common/table.ts";
import { PyTensor } from "../common/tensor.ts";
import { maybeSaved, rebind, write } from "../common/write.ts";
import { sameInts } from "../formulas/layout.ts";
import { linkNodes } from "./autograd/grad-fn.ts";
import { saveAsPyTorch } from "./autograd/saves.ts";
import { defaultDType, scalarTypeName, TorchDType } from "./dtypes.ts";
import { dimError, translate } from "./errors.ts";

const PYTHON_DTYPES: Record<string, sw.DType> = {
  bool: "bool",
  int: "int64",
  float: "float64",
  complex: "complex128",
};

export function checkCast(from: sw.DType, to: sw.DType): void {
  if (kindOf(from) <= kindOf(to)) return;
  const [result, wanted] = [from, to].map(scalarTypeName);
  throw runtimeError(`result type ${result} can't be cast to the desired output type ${wanted}`);
}

/** For the calls that do not promote. */
export function checkOneDType(...tensors: sw.Tensor[]): void {
  const found = [...new Set(tensors.map(({ dtype }) => scalarTypeName(dtype)))];
  const text = `${current.name} expects all tensors to have the same dtype, but found ${found.join(" and ")}`;
  rejectIf(found.length > 1, text);
}

/** These make their result in the dtype of `out`. */
const MAKES = /^(zeros|ones|empty|full|eye|arange|linspace|randint|randperm)$/;
const ACCUMULATES =
  /^(sum|nansum|prod|mean|cumsum|cumprod|stack|norm|var|std|logsumexp|outer|any|all)\d?$/i;

/** An elementwise call casts its result for `out`. Most others want the very dtype. */
function checkOutDType(from: sw.DType, to: sw.DType): void {
  const { name, effect } = current;
  if (from === to || MAKES.test(name)) return;
  if (ACCUMULATES.test(name))
    refuseIf(kindOf(from) > kindOf(to), `an out of ${to} for a result of ${from}`);
  else if (effect !== "computes") checkCast(from, to);
  else
    throw reworded(
      runtimeError(`Expected out tensor to have dtype ${from}, but got ${to} instead`),
    );
}

function writeOut(out: Value, result: Result): Value {
  if (result instanceof Tuple) {
    const outs = sequenceOf(out) ?? [];
    const items = result.items.map((item, at) => writeOut(outs[at] ?? null, item));
    return result instanceof Several
      ? new Several(`${result.op}_out`, result.fields, items)
      : new Tuple(items);
  }
  const made = result instanceof PyTensor ? result.handle : result;
  if (!(out instanceof PyTensor && isHandle(made))) throw typeError("out= must be a tensor");
  const { handle } = out;
  if (session.gradEnabled && (made.requiresGrad || handle.requiresGrad)) {
    const text = "functions with out=... arguments don't support automatic differentiation";
    throw reworded(runtimeError(`${text}, but one of the arguments requires grad.`));
  }
  checkOutDType(made.dtype, handle.dtype);
  if (/cat|stack/.test(current.name) && current.inputs.some((x) => x.handle.overlaps(handle))) {
    const text = "some elements of the input tensor and the written-to tensor";
    throw reworded(
      runtimeError(`unsupported operation: ${text} refer to a single memory location.`),
    );
  }
  if (!sameInts(handle.shape, made.shape)) {
    const fits = made.numel <= handle.numel && handle.isContiguous();
    const room = fits ? handle.view([-1]).narrow(0, 0, made.numel) : null;
    rebind(out, room?.view(made.shape) ?? sw.emptyLike(made, { dtype: handle.dtype }));
  }
  write(out, () => handle.copy_(made));
  return out;
}

/** What a call leaves for autograd to know later. Each tensor keeps its own part. */
export interface Followed extends PyTensor {
  follow(call: Call, role: "input" | "result" | "written"): void;
}

function finish(call: Call): void {
  const { inputs, results, written } = call;
  if (!session.gradEnabled || session.tracing) return;
  if (![...results, ...written].some(({ handle }) => handle.requiresGrad)) return;
  const parts = [
    ["input", inputs],
    ["result", results],
    ["written", written],
  ] as const;
  for (const [role, tensors] of parts) {
    for (const tensor of tensors.filter(({ library }) => library === "torch")) {
      maybeSaved(tensor);
      (tensor as Followed).follow(call, role);
    }
  }
  saveAsPyTorch(call);
  linkNodes(call);
}

export const torch: Library = {
  name: "torch",
  aliases: { axis: "dim", keepdims: "keepdim", x: "input", a: "input", x1: "input", x2: "other" },
  foreignKeywords: { shape: "size", axes: "dims" },
  defaultDType,
  readTensor: () => undefined,
  readDType(value) {
    if (value instanceof TorchDType) return value.dtype;
    return value instanceof PyType ? PYTHON_DTYPES[value.name] : undefined;
  },
  present: own,
  writeOut,
  afterWrite: (target) => target,
  finish,
  translate,
  dimError,
};

const [OUT] = parseSignature("(*, out)").parameters;

/** The same rows, which also take `out=`. */
export const withOut = (rows: Row[]) =>
  rows.map((row) => ({ ...row, parameters: [...row.parameters, OUT] }));

/** A result with named parts, such as that of `max(dim)`. */
class Several extends NamedTuple {
  constructor(
    readonly op: string,
    fields: readonly string[],
    items: Value[],
  ) {
    super(`torch.return_types.${op}`, fields, items);
  }
  override repr() {
    const parts = this.fields.map((field, at) => `\n${field}=${repr(this.items[at])}`);
    return `${this.typeName}(${parts.join(",")})`;
  }
}

export const several = (call: string, parts: Record<string, sw.Tensor>) =>
  new Several(call, Object.keys(parts), Object.values(parts).map(toValue));
