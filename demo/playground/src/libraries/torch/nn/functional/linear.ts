// Linear maps, embeddings and attention.

import { indexError, runtimeError, valueError } from "../../../../python/errors.ts";
import { current, spendProducts } from "../../../common/call.ts";
import * as sw from "../../../common/core.ts";
import { choice, refuseIf, reworded } from "../../../common/errors.ts";
import { computes, maps, type Row } from "../../../common/table.ts";
import { write } from "../../../common/write.ts";
import {
  arranged,
  orderOf,
  positions,
  product,
  sameInts,
  sliceAlong,
} from "../../../formulas/layout.ts";
import { matmul } from "../../../formulas/products.ts";
import { scalarTypeName } from "../../dtypes.ts";
import { objectOf } from "../../tensor.ts";
import { checkChance, dropped } from "./activations.ts";
import { checkSameDType, nn, recordedAs } from "./shared.ts";

type Tensor = sw.Tensor;

export function linear(x: Tensor, weight: Tensor, bias: Tensor | null): Tensor {
  const [outputs, inputs] = weight.shape;
  if (x.ndim > 0 && weight.ndim === 2 && x.shape.at(-1) !== inputs) {
    const sizes = `${product(x.shape.slice(0, -1))}x${x.shape.at(-1)} and ${inputs}x${outputs}`;
    throw runtimeError(`mat1 and mat2 shapes cannot be multiplied (${sizes})`);
  }
  checkSameDType(x, weight, bias);
  spendProducts(x.numel * outputs, x);
  // PyTorch copies an input whose leading dims do not fold into one, and saves that copy.
  return nn
    .linear(x.ndim > 2 ? x.flatten(0, -2) : x, weight, bias)
    .view([...x.shape.slice(0, -1), ...weight.shape.slice(0, -1)]);
}

function linearNode(x: Tensor, bias: Tensor | null): string {
  if (x.ndim === 2) return bias ? "Addmm" : "Mm";
  if (bias) return x.isContiguous() ? "View" : "Add";
  return x.ndim === 1 ? "Squeeze4" : "UnsafeView";
}

function checkRange(indices: Tensor, count: number): boolean {
  if (indices.device === "meta" || indices.numel === 0) return true;
  return Number(indices.amin().item()) >= 0 && Number(indices.amax().item()) < count;
}

/** Scales the rows that are looked up down to a length, in the table itself. */
function shorten(weight: Tensor, indices: Tensor, most: number, p: number): void {
  refuseIf(current.lacksValues, "an embedding with max_norm at this size");
  const [table, places] = [weight.detach(), indices.flatten()];
  const rows = table.indexSelect(0, places);
  const lengths = rows.norm(1, { p, keepDim: true });
  const shortened = sw.where(lengths.gt(most), rows.mul(most).div(lengths.add(1e-7)), rows);
  write(objectOf(weight), () => table.indexPut_([places], shortened));
}

function embedding(
  indices: Tensor,
  weight: Tensor,
  padding: number | null,
  maxNorm: number | null,
  normType = 2,
  scalesByCount = false,
  isSparse = false,
): Tensor {
  refuseIf(scalesByCount || isSparse, "an embedding with scale_grad_by_freq or sparse");
  if (indices.dtype !== "int64" && indices.dtype !== "int32") {
    throw runtimeError(
      `Expected tensor for argument #1 'indices' to have one of the following scalar types: Long, Int; but got torch.${scalarTypeName(indices.dtype)}Tensor instead (while checking arguments for embedding)`,
    );
  }
  if (!checkRange(indices, weight.shape[0])) throw indexError("index out of range in self");
  if (maxNorm !== null) shorten(weight, indices, maxNorm, normType);
  const rows = nn.embedding(indices, weight);
  if (padding === null || !rows.requiresGrad) return rows;
  const isPadding = indices.eq(padding < 0 ? padding + weight.shape[0] : padding);
  return sw.where(isPadding.unsqueeze(-1), rows.detach(), rows);
}

/** Reduces the rows of each bag: a row of `indices`, or the run that starts at an offset. */
function embeddingBag(indices: Tensor, weight: Tensor, offsets: Tensor | null, given: string) {
  const mode = choice("mode", given, ["sum", "mean", "max"]);
  if (indices.ndim !== (offsets ? 1 : 2)) {
    throw reworded(valueError("input has to be 1D with offsets, or 2D without"));
  }
  const rows = embedding(indices, weight, null, null);
  const starts = ((offsets?.toArray() ?? []) as bigint[]).map(Number);
  const bags = offsets
    ? starts.map((start, at) => sliceAlong(rows, 0, start, starts[at + 1] ?? null, null))
    : rows.unbind();
  const reduced = (bag: Tensor) =>
    mode === "sum" || bag.shape[0] === 0
      ? bag.sum(0)
      : mode === "max"
        ? bag.max(0).values
        : bag.mean(0);
  return sw.stack(bags.map(reduced));
}

function bilinear(a: Tensor, b: Tensor, weight: Tensor, bias: Tensor | null): Tensor {
  const halves = linear(b, weight.flatten(0, 1), null).unflatten(-1, weight.shape.slice(0, 2));
  const y = halves.mul(a.unsqueeze(-2)).sum(-1);
  return bias ? recordedAs("Add", y.add(bias)) : recordedAs("View", y);
}

function oneHot(labels: Tensor, given: number): Tensor {
  if (labels.dtype !== "int64")
    throw runtimeError("one_hot is only applicable to index tensor of type LongTensor.");
  const count = given < 0 ? Number(labels.amax().item()) + 1 : given;
  if (checkRange(labels, count)) return labels.unsqueeze(-1).eq(positions(count)).to("int64");
  const isNegative = Number(labels.amin().item()) < 0;
  throw runtimeError(
    `Class values must be ${isNegative ? "non-negative" : "smaller than num_classes"}.`,
  );
}

/** The share that each query gives each key. `mask` is added to the scores. */
export function attentionWeights(
  q: Tensor,
  k: Tensor,
  mask: Tensor | null,
  scale: number | null,
): Tensor {
  const scores = matmul(q.mul(scale ?? q.shape[q.ndim - 1] ** -0.5), k.transpose(-2, -1));
  return (mask ? scores.add(mask) : scores).softmax(-1);
}

export function attention(
  q: Tensor,
  keys: Tensor,
  values: Tensor,
  mask: Tensor | null,
  chance: number,
  isCausal = false,
  scale: number | null = null,
  sharesHeads = false,
): Tensor {
  checkSameDType(q, keys, values);
  checkChance(chance);
  const [k, v] = [keys, values].map((x) =>
    sharesHeads ? x.repeatInterleave(q.shape[q.ndim - 3] / x.shape[x.ndim - 3], -3) : x,
  );
  spendProducts(2 * q.numel * (k.shape.at(-2) ?? 0), q);
  const options = { mask, isCausal, scale };
  if (chance > 0) {
    // With the identity for its values, attention gives its weights.
    const identity = sw.eye(k.shape[k.ndim - 2], { dtype: q.dtype });
    const weights = nn.scaledDotProductAttention(q, k, identity, options);
    return recordedAs("UnsafeView", matmul(dropped(weights, chance), v));
  }
  const y = nn.scaledDotProductAttention(q, k, v, options);
  const frame = ({ shape }: Tensor) => shape.toSpliced(2, 1);
  const isFused = [q, k, v].every(
    (x) => x.ndim === 4 && x.strides[3] === 1 && sameInts(frame(x), frame(q)),
  );
  if (!isFused || mask?.requiresGrad) return recordedAs(y.ndim === 2 ? "Mm" : "UnsafeView", y);
  return recordedAs("ScaledDotProductFlashAttentionForCpu", arranged(y, orderOf(q)));
}

export const linearRows: Row[] = [
  ...computes({
    "linear(input: Tensor, weight: Tensor, bias: Tensor=None)": (x, weight, bias) =>
      recordedAs(linearNode(x, bias), linear(x, weight, bias)),
    "embedding(input: Tensor, weight: Tensor, padding_idx: int=None, max_norm: float=None, norm_type: float=2, scale_grad_by_freq: bool=False, sparse: bool=False)":
      embedding,
    "embedding_bag(input: Tensor, weight: Tensor, offsets: Tensor=None, *, mode: str='mean')":
      embeddingBag,
    "bilinear(input1: Tensor, input2: Tensor, weight: Tensor, bias: Tensor=None)": bilinear,
    "one_hot(tensor: Tensor, num_classes: int=-1)": oneHot,
  }),
  ...maps({
    "scaled_dot_product_attention(query: Tensor, key: Tensor, value: Tensor, attn_mask: Tensor=None, dropout_p: float=0, is_causal: bool=False, *, scale: float=None, enable_gqa: bool=False)":
      attention,
  }),
];
