// The names that PyTorch prints for `grad_fn`. Most are the op's own, as in `ExpBackward0`.
import type { Call } from "../common/call.ts";

/** Ops by the name of their node, where that is another. A trailing digit is the overload's. */
const RENAMED: Record<string, string> = {
  View: "reshape reshape_as flatten view_as unflatten ravel einsum tensordot inner repeat_interleave",
  Permute: "T movedim",
  Transpose: "mT swapaxes",
  Flip: "fliplr flipud",
  Sum1: "sum_to_size",
  Unsqueeze: "atleast_2d atleast_3d",
  Slice: "narrow tensor_split hsplit vsplit dsplit",
  Split: "chunk",
  Expand: "expand_as broadcast_to broadcast_tensors meshgrid",
  Clone: "contiguous",
  ToCopy: "to type type_as float double half bfloat16",
  Pow: "square",
  LinalgDet: "det",
  LinalgInvEx: "inv inverse",
  LinalgSolveEx: "solve",
  Mm: "matmul matrix_power",
  Sub: "diff",
  Gather: "take_along_dim",
  LinalgCross: "cross",
  UnsafeView: "kron",
  Log1P: "log1p",
  Squeeze4: "quantile nanquantile",
  Squeeze: "cov",
  Sort: "msort",
  Div1: "trapezoid cumulative_trapezoid",
  Deg2Rad: "deg2rad",
  Rad2Deg: "rad2deg",
  Pow1: "float_power",
  Rsub1: "rsub",
  LinalgCholeskyEx: "cholesky",
  Cat: "hstack vstack dstack column_stack gradient",
  Repeat: "tile",
  Mul: "outer",
  Div: "normalize nanmean true_divide",
  Clamp1: "clamp corrcoef",
  LinalgVectorNorm: "norm vector_norm matrix_norm",
  NativeBatchNorm: "batch_norm",
  NativeLayerNorm: "layer_norm",
  NativeGroupNorm: "group_norm",
};

const NODES = new Map(
  Object.entries(RENAMED).flatMap(([node, ops]) => ops.split(" ").map((op) => [op, node])),
);

const WHOLE_NAMES: Record<string, string> = {
  copy: "CopyBackwards",
  diag: "DiagonalBackward0_copy",
  floor_divide: "NotImplemented",
  setitem: "CopySlices",
  fill_diagonal: "CopySlices",
  fill: "FillBackward2",
};

/** The ops whose node has the digit 1 once the call has this many tensors, given or made. */
const TENSOR_OVERLOADS: Record<string, number> = {
  remainder: 3,
  fmod: 3,
  lerp: 4,
  median: 3,
  nanmedian: 3,
};

/** The name for the results of a call. */
export function backwardNameOf({ name, inputs, results }: Call): string {
  const tensors = inputs.length + results.length;
  if (name === "clamp" && inputs.length > 1) return "ClampBackward0";
  if (name === "diag" && inputs[0].handle.ndim === 1) return "DiagEmbedBackward0";
  if (/^(pow|remainder|fmod)_$/.test(name) && inputs.length > 1)
    return backwardName(name).replace(/0$/, "1");
  if (name === "fill_" && inputs.length > 1) return "FillBackward3";
  if (/^scatter_?$/.test(name) && inputs.length === 2) return "ScatterBackward1";
  if (/^(t|transpose|unsqueeze|asinh|acosh|atanh)_$/.test(name))
    return backwardName(name).replace(/0$/, "1");
  const isOverload = Object.hasOwn(TENSOR_OVERLOADS, name) && tensors >= TENSOR_OVERLOADS[name];
  return isOverload ? backwardName(name).replace(/0$/, "1") : backwardName(name);
}

export function backwardName(name: string): string {
  const op = name.replace(/_$/, "");
  if (Object.hasOwn(WHOLE_NAMES, op)) return WHOLE_NAMES[op];
  const node = NODES.get(op) ?? op.replace(/(?:^|_)(.)/g, (_, first) => first.toUpperCase());
  const [, stem, overload] =
    (NODES.has(op) || /^[A-Z]/.test(op) ? node.match(/^(.*)(\d)$/) : null) ?? [];
  return `${stem ?? node}Backward${overload ?? 0}`;
}
