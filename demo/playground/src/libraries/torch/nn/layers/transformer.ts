// The transformer's layers and stacks, which are made of other modules.

import { repr } from "../../../../python/format.ts";
import { item } from "../../../../python/items.ts";
import { deepCopy } from "../../../../python/modules/copy.ts";
import { call, functions } from "../../../../python/natives.ts";
import { binary } from "../../../../python/operators.ts";
import { isInstance } from "../../../../python/types.ts";
import { int, listOf, truth, type Value } from "../../../../python/values.ts";
import { ask, handleOf, perform } from "../../../common/call.ts";
import * as sw from "../../../common/core.ts";
import { Kind } from "../../../common/dtypes.ts";
import { choice } from "../../../common/errors.ts";
import { session } from "../../../common/session.ts";
import { range } from "../../../formulas/layout.ts";
import { make } from "../../creation.ts";
import { torch } from "../../library.ts";
import { torchTensorOf } from "../../tensor.ts";
import { containers } from "../containers.ts";
import { functional } from "../functional/index.ts";
import { init } from "../init.ts";
import type { TorchModule } from "../module.ts";
import { ATTENTION } from "./attention.ts";
import { DROPOUT, LINEAR } from "./basic.ts";
import { type Arguments, layer, PLACE } from "./define.ts";
import { LAYER_NORM } from "./norms.ts";

const keywords = (values: Arguments) => new Map(Object.entries(values));

const normFor = ({ d_model, layer_norm_eps, bias, device, dtype }: Arguments) =>
  call(LAYER_NORM, [d_model, layer_norm_eps, true, bias, device, dtype]);

function buildLayer(self: TorchModule, args: Arguments, attentions: string[]): void {
  const { d_model, dim_feedforward, dropout, bias, device, dtype, activation } = args;
  const options = keywords({ batch_first: args.batch_first, device, dtype });
  for (const name of attentions)
    self.setAttribute(name, call(ATTENTION, [d_model, args.nhead, dropout, bias], options));
  self.assign({
    linear1: call(LINEAR, [d_model, dim_feedforward, bias, device, dtype]),
    dropout: call(DROPOUT, [dropout]),
    linear2: call(LINEAR, [dim_feedforward, d_model, bias, device, dtype]),
    norm_first: args.norm_first,
  });
  const blocks = range(attentions.length + 1, 1);
  for (const at of blocks) self.setAttribute(`norm${at}`, normFor(args));
  for (const at of blocks) self.setAttribute(`dropout${at}`, call(DROPOUT, [dropout]));
  const named =
    typeof activation === "string" && choice("activation", activation, ["relu", "gelu"]);
  self.assign({ activation: named ? functional.functions()[named] : activation });
}

type Block = (x: Value) => Value;

const through = (self: TorchModule, x: Value, ...names: string[]) =>
  names.reduce((value, name) => call(self.get(name), [value]), x);

/** Attends to `memory`, or with None to the input itself. */
const attending =
  (attention: Value, memory: Value, mask: Value, padding: Value, isCausal: Value): Block =>
  (x) => {
    const options = {
      attn_mask: mask,
      key_padding_mask: padding,
      need_weights: false,
      is_causal: isCausal,
    };
    return item(call(attention, [x, memory ?? x, memory ?? x], keywords(options)), 0n);
  };

/** Each block, and then the feed-forward one, adds to its input, with a norm before or after. */
function runBlocks(self: TorchModule, input: Value, ...blocks: Block[]): Value {
  const feedForward: Block = (x) => through(self, x, "linear1", "activation", "dropout", "linear2");
  return [...blocks, feedForward].reduce((x: Value, block, at) => {
    const norm: Block = (y) => through(self, y, `norm${at + 1}`);
    const added = (source: Value) =>
      binary("+", x, through(self, block(source), `dropout${at + 1}`));
    return truth(self.get("norm_first")) ? added(norm(x)) : norm(added(x));
  }, input);
}

const SETTINGS = "dim_feedforward=2048, dropout=0.1, activation='relu'";
const FLAGS = `layer_norm_eps=1e-5, batch_first=False, norm_first=False, bias=True, ${PLACE}`;
const MASKS = "tgt_mask?, memory_mask?, tgt_key_padding_mask?, memory_key_padding_mask?";

const encoderLayer = layer(
  `transformer.TransformerEncoderLayer(d_model, nhead, ${SETTINGS}, ${FLAGS})`,
  {
    build: (self, args) => buildLayer(self, args, ["self_attn"]),
    absent: "_sa_block _ff_block activation_relu_or_gelu",
    methods: {
      "forward(src, src_mask?, src_key_padding_mask?, is_causal=False)": (
        self,
        x,
        mask,
        padding,
        isCausal,
      ) => runBlocks(self, x, attending(self.get("self_attn"), null, mask, padding, isCausal)),
    },
  },
);

const decoderLayer = layer(
  `transformer.TransformerDecoderLayer(d_model, nhead, ${SETTINGS}, ${FLAGS})`,
  {
    build: (self, args) => buildLayer(self, args, ["self_attn", "multihead_attn"]),
    absent: "_sa_block _mha_block _ff_block",
    methods: {
      [`forward(tgt, memory, ${MASKS}, tgt_is_causal=False)`]: (
        self,
        x,
        memory,
        mask,
        memoryMask,
        padding,
        memoryPadding,
        isCausal,
      ) =>
        runBlocks(
          self,
          x,
          attending(self.get("self_attn"), null, mask, padding, isCausal),
          attending(self.get("multihead_attn"), memory, memoryMask, memoryPadding, false),
        ),
    },
  },
);

function buildStack(self: TorchModule, first: Value, { num_layers, norm }: Arguments): void {
  const copies = range(int(num_layers)).map(() => deepCopy(first));
  self.assign({ layers: call(containers.ModuleList, [copies]), num_layers, norm });
}

const runLayers = (self: TorchModule, input: Value, rest: Value[]) =>
  listOf(self.get("layers")).reduce((x: Value, each) => call(each, [x, ...rest]), input);

const normed = (self: TorchModule, y: Value) =>
  self.get("norm") === null ? y : through(self, y, "norm");

/** Whether PyTorch's encoder would take its fast path, which gives zeros at the padded positions. */
function dropsPadding(self: TorchModule, input: Value, padding: Value): boolean {
  const first = listOf(self.get("layers"))[0] as TorchModule;
  if (!truth(self.get("enable_nested_tensor")) || !isInstance(first, encoderLayer)) return false;
  const [attention, x] = [first.get("self_attn") as TorchModule, torchTensorOf(input)];
  const tensors = [x, ...first.tensors("_parameters").map(([, tensor]) => tensor)];
  const isFast =
    !truth(first.get("training")) &&
    !truth(first.get("norm_first")) &&
    /<built-in function (relu|gelu)>|^(ReLU|GELU)\(/.test(repr(first.get("activation"))) &&
    truth(attention.get("batch_first")) &&
    attention.get("in_proj_bias") !== null &&
    int(attention.get("num_heads")) % 2 === 0 &&
    x.handle.ndim === 3 &&
    !(session.gradEnabled && tensors.some(({ handle }) => handle.requiresGrad));
  // The padding must all be at the end of its sequence.
  if (!truth(self.get("mask_check"))) return isFast;
  const flags = () => handleOf(torchTensorOf(padding)).ne(0);
  return isFast && ask(torch, () => Boolean(flags().cumsum(1).gt(0).eq(flags()).all().item()));
}

const encoder = layer(
  "transformer.TransformerEncoder(encoder_layer, num_layers, norm?, enable_nested_tensor=True, mask_check=True)",
  {
    absent: "use_nested_tensor",
    build(self, args) {
      buildStack(self, args.encoder_layer, args);
      self.assign({ enable_nested_tensor: args.enable_nested_tensor, mask_check: args.mask_check });
    },
    methods: {
      "forward(src, mask?, src_key_padding_mask?, is_causal?)": (
        self,
        x,
        mask,
        padding,
        isCausal,
      ) => {
        const y = runLayers(self, x, [mask, padding, truth(isCausal)]);
        if (mask !== null || padding === null || !dropsPadding(self, x, padding))
          return normed(self, y);
        const isPadding = torchTensorOf(torchTensorOf(padding).do("bool")).do("unsqueeze", -1n);
        return normed(self, torchTensorOf(y).do("masked_fill", isPadding, 0));
      },
    },
  },
);

const decoder = layer("transformer.TransformerDecoder(decoder_layer, num_layers, norm?)", {
  build: (self, args) => buildStack(self, args.decoder_layer, args),
  methods: {
    [`forward(tgt, memory, ${MASKS}, tgt_is_causal?)`]: (self, x, ...rest) =>
      normed(self, runLayers(self, x, rest)),
  },
});

const transformer = layer(
  `transformer.Transformer(d_model=512, nhead=8, num_encoder_layers=6, num_decoder_layers=6, ${SETTINGS}, *, ${FLAGS})`,
  {
    absent: "_reset_parameters",
    absentArguments: "custom_encoder custom_decoder",
    build(self, { num_encoder_layers, num_decoder_layers, ...args }) {
      self.assign({
        encoder: call(encoder, [
          call(encoderLayer, [], keywords(args)),
          num_encoder_layers,
          normFor(args),
        ]),
        decoder: call(decoder, [
          call(decoderLayer, [], keywords(args)),
          num_decoder_layers,
          normFor(args),
        ]),
        d_model: args.d_model,
        nhead: args.nhead,
        batch_first: args.batch_first,
      });
      for (const [, tensor] of self.tensors("_parameters"))
        if (tensor.handle.ndim > 1) init("xavier_uniform_", [tensor]);
    },
    methods: {
      "forward(src, tgt, src_mask?, tgt_mask?, memory_mask?, src_key_padding_mask?, tgt_key_padding_mask?, memory_key_padding_mask?, src_is_causal?, tgt_is_causal?)":
        (self, source, target, sourceMask, mask, memoryMask, sourcePadding, ...rest) => {
          const [padding, memoryPadding, isSourceCausal, isCausal] = rest;
          const memory = call(self.get("encoder"), [
            source,
            sourceMask,
            sourcePadding,
            isSourceCausal,
          ]);
          return call(self.get("decoder"), [
            target,
            memory,
            mask,
            memoryMask,
            padding,
            memoryPadding,
            isCausal,
          ]);
        },
    },
  },
);

for (const [name, method] of Object.entries(
  functions({
    "generate_square_subsequent_mask(sz, device?)": (size, device) =>
      perform(torch, "triu", "plain", () =>
        make(Kind.Float, [null, device, false, null], (made) =>
          sw.full([int(size), int(size)], -Infinity, made).triu(1),
        ),
      ),
  }),
)) {
  transformer.members.set(name, method);
}

export const transformerLayers = [encoderLayer, decoderLayer, encoder, decoder, transformer];
