// The names that PyTorch prints for `grad_fn`. Most are the op's own, as in `ExpBackward0`.

/** Ops by the name of their node, where that is another. A trailing digit is the overload's. */
const RENAMED: Record<string, string> = {
  View: "reshape reshape_as flatten view_as unflatten ravel einsum",
  Permute: "T movedim",
  Transpose: "mT swapaxes",
  Slice: "narrow",
  Split: "chunk",
  Expand: "expand_as broadcast_to",
  Clone: "contiguous",
  ToCopy: "to type type_as float double half bfloat16",
  Pow: "square",
  Mm: "matmul",
  Cat: "hstack vstack dstack column_stack",
  Repeat: "tile",
  Mul: "outer",
  Div: "normalize",
  Clamp1: "clamp",
  LinalgVectorNorm: "norm vector_norm",
  NativeBatchNorm: "batch_norm",
  NativeLayerNorm: "layer_norm",
  NativeGroupNorm: "group_norm",
};

const NODES = new Map(
  Object.entries(RENAMED).flatMap(([node, ops]) => ops.split(" ").map((op) => [op, node])),
);

const WHOLE_NAMES: Record<string, string> = {
  copy: "CopyBackwards",
  setitem: "CopySlices",
  fill: "FillBackward2",
};

export function backwardName(name: string): string {
  const op = name.replace(/_$/, "");
  if (Object.hasOwn(WHOLE_NAMES, op)) return WHOLE_NAMES[op];
  const node = NODES.get(op) ?? op.replace(/(?:^|_)(.)/g, (_, first) => first.toUpperCase());
  const [, stem, overload] =
    (NODES.has(op) || /^[A-Z]/.test(op) ? node.match(/^(.*)(\d)$/) : null) ?? [];
  return `${stem ?? node}Backward${overload ?? 0}`;
}
