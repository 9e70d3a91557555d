// Operators, elementwise methods and reductions, with each library's rules for result dtypes.
import type { DType, Operand, Tensor } from "stridewise";
import { typeError, unsupported } from "../python/errors.ts";
import type { Table } from "../python/natives.ts";
import { ints, sequenceOf, truth, type Value } from "../python/values.ts";
import { isHandle, isScalar, result, scalarKind, toHandle, toOperand } from "./convert.ts";
import { DEFAULTS, floatBytes, Kind, kindOf, numpyWidening, optionalDType } from "./dtypes.ts";
import { write } from "./moves.ts";
import { PyTensor } from "./tensor.ts";

const FLOAT_UNARY = ["exp", "log", "sqrt", "sin", "cos", "tanh", "sigmoid"] as const;
const UNARY = [...FLOAT_UNARY, "neg", "abs", "sign", "relu", "floor", "ceil", "round"] as const;

/** The core's binary ops, with their Python names. */
const BINARY = {
  add: "add",
  sub: "sub|subtract",
  mul: "mul|multiply",
  div: "div|divide|true_divide",
  floorDivide: "floor_divide",
  remainder: "remainder|mod",
  pow: "pow|power",
  maximum: "maximum",
  minimum: "minimum",
  eq: "eq",
  ne: "ne",
  lt: "lt",
  le: "le",
  gt: "gt",
  ge: "ge",
};
type BinaryOp = keyof typeof BINARY;

/** On bools, `&`, `|` and `^` are the minimum, the maximum and inequality. */
const OPERATORS: Record<string, BinaryOp> = {
  "+": "add",
  "-": "sub",
  "*": "mul",
  "/": "div",
  "//": "floorDivide",
  "%": "remainder",
  "**": "pow",
  "==": "eq",
  "!=": "ne",
  "<": "lt",
  "<=": "le",
  ">": "gt",
  ">=": "ge",
  "&": "minimum",
  "|": "maximum",
  "^": "ne",
};

function opOf(tensor: PyTensor, operator: string): BinaryOp {
  const bitwise = "&|^".includes(operator) && tensor.handle.dtype !== "bool";
  if (bitwise || !(operator in OPERATORS))
    throw unsupported(`${operator} on ${tensor.handle.dtype} tensors`);
  return OPERATORS[operator];
}

/** Casts the tensor where the core would promote otherwise: it takes 2.0 for an integer. */
function promoted(tensor: PyTensor, other: Value, operand: Operand, divides = false): Tensor {
  const { handle, library } = tensor;
  const kind = kindOf(handle.dtype);
  let dtype: DType | undefined;
  if (isHandle(operand))
    dtype = tensor.isTorch ? undefined : numpyWidening(handle.dtype, operand.dtype);
  else if (kind < Kind.Float && scalarKind(other) >= Kind.Float)
    dtype = DEFAULTS[library.name][Kind.Float];
  const integers = kind < Kind.Float && !(isHandle(operand) && kindOf(operand.dtype) >= Kind.Float);
  if (divides && integers && !tensor.isTorch) dtype = "float64";
  return dtype && dtype !== handle.dtype ? handle.to(dtype) : handle;
}

function combine(tensor: PyTensor, op: BinaryOp, other: Value, reflected = false): Value {
  const operand = toOperand(tensor, other);
  const self = promoted(tensor, other, operand, op === "div");
  const commutes = ["add", "mul", "eq", "ne"].includes(op) && !isHandle(operand);
  let made: Tensor;
  if (!reflected || commutes) made = self[op](operand);
  else if (isHandle(operand)) made = operand[op](self);
  else {
    const wider = scalarKind(other) > kindOf(self.dtype);
    const dtype = wider ? DEFAULTS[tensor.library.name][scalarKind(other)] : self.dtype;
    made = tensor.session.sw.tensor(operand, { dtype })[op](self);
  }
  tensor.session.visit(made);
  return result(tensor, made);
}

function combineInPlace(tensor: PyTensor, op: BinaryOp, other: Value): PyTensor {
  const { handle, session, library } = tensor;
  // As a tensor, a whole float stays a float, and the core refuses to store it in integers.
  const narrows = typeof other === "number" && kindOf(handle.dtype) < Kind.Float;
  const operand = narrows ? toHandle(session, library.name, other) : toOperand(tensor, other);
  return write(tensor, handle, [operand], () => handle[`${op}_`](operand));
}

export function matmul(tensor: PyTensor, other: Value, reflected = false): Value {
  const operand = toHandle(tensor.session, tensor.library.name, other);
  const self = promoted(tensor, other, operand);
  const [a, b] = reflected ? [operand, self] : [self, operand];
  const inner = a.shape.at(-1) || 1;
  // Multiplying and adding in registers is several times cheaper than a pass over memory.
  if (a.device !== "meta")
    tensor.session.spend((a.numel * (b.numel / inner)) / 8 / batchOverlap(a, b));
  return result(tensor, a.matmul(tensor.isTorch ? b : b.to(a.dtype)));
}

/** The batch size that both operands count. */
function batchOverlap(a: Tensor, b: Tensor): number {
  const [x, y] = [a, b].map(({ shape }) => shape.slice(0, -2).reverse());
  return x.reduce((count, size, dim) => count * (Math.min(size, y[dim] ?? 1) || 1), 1);
}

export function binary(tensor: PyTensor, operator: string, other: Value, reflected: boolean) {
  const usable =
    isScalar(other) || other instanceof PyTensor || (!tensor.isTorch && sequenceOf(other));
  if (!usable) return undefined;
  if (operator === "@") return matmul(tensor, other, reflected);
  return combine(tensor, opOf(tensor, operator), other, reflected);
}

export function update(tensor: PyTensor, operator: string, other: Value): void {
  combineInPlace(tensor, opOf(tensor, operator), other);
}

function map(tensor: PyTensor, op: (typeof UNARY)[number]): Value {
  let { handle } = tensor;
  tensor.session.visit(handle);
  const widens = !tensor.isTorch && kindOf(handle.dtype) < Kind.Float;
  if (widens && FLOAT_UNARY.some((name) => name === op)) {
    handle = handle.to(`float${8 * floatBytes(handle.dtype)}` as DType);
  }
  return result(tensor, handle[op]());
}

export function unary(tensor: PyTensor, operator: string): Value {
  if (operator === "+") return tensor;
  if (operator !== "~") return map(tensor, operator === "-" ? "neg" : "abs");
  const kind = kindOf(tensor.handle.dtype);
  if (kind > Kind.Integer) throw typeError("~ needs bools or integers");
  return result(tensor, kind === Kind.Bool ? tensor.handle.eq(false) : tensor.handle.neg().sub(1));
}

type Reduction = "sum" | "mean" | "prod" | "amax" | "amin" | "argmax" | "argmin" | "any" | "all";

export function reduce(
  tensor: PyTensor,
  op: Reduction,
  dims: Value,
  keep: Value,
  dtype: Value = null,
) {
  let { handle } = tensor;
  tensor.session.visit(handle);
  const averagesIntegers = op === "mean" && !tensor.isTorch && kindOf(handle.dtype) < Kind.Float;
  const wanted = optionalDType(dtype) ?? (averagesIntegers ? "float64" : undefined);
  if (wanted) handle = handle.to(wanted);
  if (dims === null && !truth(keep)) return result(tensor, handle[op]());
  const over = dims === null ? null : ints(dims);
  return result(tensor, truth(keep) ? handle[op](over, { keepDim: true }) : handle[op](over));
}

/** PyTorch divides by one less than the count, and NumPy by the count. */
function variance({ handle, session, isTorch }: PyTensor, dims: Value, keep: Value): Tensor {
  session.visit(handle, handle, handle);
  const values = isTorch || kindOf(handle.dtype) >= Kind.Float ? handle : handle.to("float64");
  const over = dims === null ? null : ints(dims);
  const squares = values
    .sub(values.mean(over, { keepDim: true }))
    .abs()
    .pow(2)
    .sum(over, { keepDim: truth(keep) });
  return squares.div(handle.numel / (squares.numel || 1) - Number(isTorch));
}

/** The function of `torch.where` and `np.where`. */
export function where(condition: PyTensor, a: Value, b: Value): PyTensor {
  const { session, library, handle } = condition;
  const first = isScalar(a) && isScalar(b) && scalarKind(a) >= scalarKind(b);
  const second = isScalar(a) && isScalar(b) && !first;
  const operand = (value: Value, asTensor: boolean) =>
    asTensor ? toHandle(session, library.name, value) : toOperand(condition, value);
  const made = session.sw.where(handle.to("bool"), operand(a, first), operand(b, second));
  session.visit(made);
  return condition.derive(made);
}

const bounds = (tensor: PyTensor, ...ends: Value[]) =>
  ends.map((end) => (end === null ? null : toOperand(tensor, end)));

const scaled = (tensor: PyTensor, other: Value, alpha: Value) => {
  if (alpha === null) return other;
  return combine(tensor.derive(toHandle(tensor.session, tensor.library.name, other)), "mul", alpha);
};

export const arithmeticMethods: Table<PyTensor> = {
  "matmul|dot|mm|bmm|mv(other)": (t, other) => matmul(t, other),
  "var(dim|axis?, keepdim|keepdims?)": (t, dims, keep) => result(t, variance(t, dims, keep)),
  "std(dim|axis?, keepdim|keepdims?)": (t, dims, keep) => result(t, variance(t, dims, keep).sqrt()),
  "square()": (t) => combine(t, "pow", 2n),
  "clamp|clip(min|a_min?, max|a_max?)": (t, low, high) => {
    t.session.visit(t.handle);
    return result(t, t.handle.clamp(...bounds(t, low, high)));
  },
};

export const inPlaceMethods: Table<PyTensor> = {
  "clamp_|clip_(min?, max?)": (t, low, high) =>
    write(t, t.handle, [], () => t.handle.clamp_(...bounds(t, low, high))),
};

for (const op of UNARY) {
  arithmeticMethods[`${op}()`] = (t) => map(t, op);
  inPlaceMethods[`${op}_()`] = (t) => write(t, t.handle, [], () => t.handle[`${op}_`]());
}

for (const [op, names] of Object.entries(BINARY) as [BinaryOp, string][]) {
  const parameters = op === "add" || op === "sub" ? "(other, alpha?)" : "(other)";
  arithmeticMethods[names + parameters] = (t, other, alpha = null) =>
    combine(t, op, scaled(t, other, alpha));
  inPlaceMethods[`${names.split("|")[0]}_${parameters}`] = (t, other, alpha = null) =>
    combineInPlace(t, op, scaled(t, other, alpha));
}

for (const op of [
  "sum",
  "mean",
  "prod",
  "amax",
  "amin",
  "argmax",
  "argmin",
  "any",
  "all",
] as const) {
  arithmeticMethods[`${op}(dim|axis?, keepdim|keepdims?, dtype?)`] = (t, dims, keep, dtype) =>
    reduce(t, op, dims, keep, dtype);
}
