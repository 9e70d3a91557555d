// `nn.MultiheadAttention`.

import { nativeClass } from "../../../../python/classes.ts";
import { PyError, runtimeError } from "../../../../python/errors.ts";
import { call } from "../../../../python/natives.ts";
import { float, int, truth, type Value } from "../../../../python/values.ts";
import { handleOf, own, perform, tuple } from "../../../common/call.ts";
import * as sw from "../../../common/core.ts";
import { refuseIf, reworded } from "../../../common/errors.ts";
import { arranged, sameInts, shapeText } from "../../../formulas/layout.ts";
import { matmul } from "../../../formulas/products.ts";
import { torch } from "../../library.ts";
import { type TorchTensor, torchTensorOf } from "../../tensor.ts";
import { dropped } from "../functional/activations.ts";
import { attention, attentionWeights, linear } from "../functional/linear.ts";
import { askedFor } from "../functional/non-tensors.ts";
import type { TorchModule } from "../module.ts";
import { LINEAR } from "./basic.ts";
import { type Arguments, addParameters, fill, layer, PLACE } from "./define.ts";

type Tensor = sw.Tensor;

const OUTPUT_LINEAR = nativeClass("torch.nn.modules.linear.NonDynamicallyQuantizableLinear", {
  bases: [LINEAR],
});

const assertion = (text: string) => reworded(new PyError("AssertionError", text));
const optional = (value: Value) => (value === null ? null : handleOf(torchTensorOf(value)));

function build(self: TorchModule, args: Arguments): void {
  const { embed_dim, num_heads, dropout, batch_first, bias } = args;
  refuseIf(truth(args.add_bias_kv) || truth(args.add_zero_attn), "add_bias_kv or add_zero_attn");
  const width = int(embed_dim);
  if (width % int(num_heads) !== 0) throw assertion("embed_dim must be divisible by num_heads");
  const [kdim, vdim] = [args.kdim ?? embed_dim, args.vdim ?? embed_dim];
  self.assign({
    embed_dim,
    kdim,
    vdim,
    num_heads,
    dropout,
    batch_first,
    head_dim: BigInt(width / int(num_heads)),
  });
  const isPacked = kdim === embed_dim && vdim === embed_dim;
  self.assign({ _qkv_same_embed_dim: isPacked });
  addParameters(self, args, {
    q_proj_weight: !isPacked && [embed_dim, embed_dim],
    k_proj_weight: !isPacked && [embed_dim, kdim],
    v_proj_weight: !isPacked && [embed_dim, vdim],
    in_proj_weight: isPacked && [BigInt(3 * width), embed_dim],
    in_proj_bias: truth(bias) && [BigInt(3 * width)],
  });
  const output = call(OUTPUT_LINEAR, [
    embed_dim,
    embed_dim,
    bias,
    args.device,
    args.dtype,
  ]) as TorchModule;
  self.assign({ out_proj: output });
  fill(self, "q_proj_weight k_proj_weight v_proj_weight in_proj_weight", "xavier_uniform_");
  fill(output, "bias", "zeros_");
}

/** Queries, keys and values as [batch, heads, length, features], from [length, batch, width]. */
function projected(self: TorchModule, inputs: Tensor[]): Tensor[] {
  const weights =
    optional(self.get("in_proj_weight"))?.chunk(3) ??
    ["q", "k", "v"].map((name) => handleOf(torchTensorOf(self.get(`${name}_proj_weight`))));
  const biases = optional(self.get("in_proj_bias"))?.chunk(3);
  return inputs.map((x, at) =>
    linear(x, weights[at], biases?.[at] ?? null)
      .unflatten(-1, [int(self.get("num_heads")), -1])
      .permute([1, 2, 0, 3]),
  );
}

/** The two masks as one to add to the scores. In each, True hides a key. */
function joinedMask(
  q: Tensor,
  k: Tensor,
  padding: Tensor | null,
  mask: Tensor | null,
): Tensor | null {
  const [[batch, heads, queries], keys] = [q.shape, k.shape[2]];
  const wanted = mask?.ndim === 3 ? [batch * heads, queries, keys] : [queries, keys];
  if (mask && !sameInts(mask.shape, wanted)) {
    throw runtimeError(
      `The shape of the ${mask.ndim}D attn_mask is torch.Size([${mask.shape.join(", ")}]), but should be ${shapeText(wanted)}.`,
    );
  }
  if (padding && !sameInts(padding.shape, [batch, keys])) {
    throw assertion(
      `Expected key_padding_mask of shape ${shapeText([batch, keys])}, but got ${shapeText(padding.shape)}`,
    );
  }
  const parts = [
    padding?.reshape([batch, 1, 1, keys]),
    mask?.ndim === 3 ? mask.unflatten(0, [batch, heads]) : mask,
  ];
  const additive = parts.flatMap((part) => {
    if (!part || part.dtype.includes("float")) return part ?? [];
    if (part.dtype === "bool") return sw.where(part, -Infinity, 0).to(q.dtype);
    throw assertion("only bool and floating types of masks are supported");
  });
  return additive.length > 0 ? additive.reduce((sum, part) => sum.add(part)) : null;
}

/** Whether PyTorch would take its fused kernel, whose result is row-major with the batch first too. */
function isFused(
  self: TorchModule,
  inputs: Value[],
  masks: (Tensor | null)[],
  result: Tensor,
): boolean {
  return (
    !truth(self.get("training")) &&
    !result.requiresGrad &&
    inputs.every((input) => input === inputs[0]) &&
    int(self.get("num_heads")) % 2 === 0 &&
    self.get("in_proj_bias") !== null &&
    masks.every((mask) => !mask || mask.dtype === "bool")
  );
}

function attend(
  self: TorchModule,
  [query, key, value, padding, needsWeights, mask, averages, isCausal]: Value[],
): Value {
  const given = [query, key, value].map((each) => handleOf(askedFor("dim", each)));
  const [{ ndim, shape }] = given;
  if (ndim < 2 || ndim > 3 || given.some((x) => x.ndim !== ndim)) {
    throw assertion("query, key and value must all be unbatched 2-D or batched 3-D tensors");
  }
  if (shape.at(-1) !== int(self.get("embed_dim"))) {
    throw assertion(
      `was expecting embedding dimension of ${self.get("embed_dim")}, but got ${shape.at(-1)}`,
    );
  }
  if (truth(isCausal) && mask === null)
    throw reworded(runtimeError("Need attn_mask if specifying the is_causal hint."));
  const isBatchFirst = ndim === 3 && truth(self.get("batch_first"));
  const [q, k, v] = projected(
    self,
    given.map((x) => (ndim === 2 ? x.unsqueeze(1) : isBatchFirst ? x.transpose(0, 1) : x)),
  );
  if (k.shape[0] !== q.shape[0])
    throw reworded(runtimeError("query and key must have the same batch size"));
  const masks = [
    ndim === 2 ? (optional(padding)?.unsqueeze(0) ?? null) : optional(padding),
    optional(mask),
  ];
  const joined = joinedMask(q, k, masks[0], masks[1]);
  const chance = truth(self.get("training")) ? float(self.get("dropout")) : 0;
  const weights = truth(needsWeights)
    ? dropped(attentionWeights(q, k, joined, null), chance)
    : null;
  const mixed = weights ? matmul(weights, v) : attention(q, k, v, joined, chance);

  const output = self.get("out_proj") as TorchModule;
  const y = linear(
    mixed.rearrange("n h l d -> l n (h d)"),
    handleOf(torchTensorOf(output.get("weight"))),
    optional(output.get("bias")),
  );
  const ordered = ndim === 2 ? y.select(1, 0) : isBatchFirst ? y.transpose(0, 1) : y;
  const named = (handle: Tensor, node: string) =>
    Object.assign(own(handle) as TorchTensor, { madeBy: ndim === 2 ? "SqueezeBackward1" : node });
  const shares = weights && (truth(averages) ? weights.mean(1) : weights);
  return tuple([
    named(
      isBatchFirst && isFused(self, [query, key, value], masks, y) ? arranged(ordered) : ordered,
      isBatchFirst ? "TransposeBackward0" : "ViewBackward0",
    ),
    shares &&
      named(
        ndim === 2 ? shares.select(0, 0) : shares,
        truth(averages) ? "MeanBackward1" : "ViewBackward0",
      ),
  ]);
}

export const ATTENTION = layer(
  `activation.MultiheadAttention(embed_dim, num_heads, dropout=0.0, bias=True, add_bias_kv=False, add_zero_attn=False, kdim?, vdim?, batch_first=False, ${PLACE})`,
  {
    build,
    fixed: { add_zero_attn: false, bias_k: null, bias_v: null },
    absent: "_reset_parameters merge_masks",
    methods: {
      "forward(query, key, value, key_padding_mask?, need_weights=True, attn_mask?, average_attn_weights=True, is_causal=False)":
        (self, ...given) =>
          perform(torch, "MultiheadAttention", "plain", () => attend(self, given)),
    },
  },
);
