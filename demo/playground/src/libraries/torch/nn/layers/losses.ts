// The losses as modules.

import { truth } from "../../../../python/values.ts";
import { TorchTensor } from "../../tensor.ts";
import { registerChecked, type TorchModule } from "../module.ts";
import { type Arguments, forwardTo, layer } from "./define.ts";

const REDUCING = "size_average?, reduce?, reduction='mean'";
const CLASSES = "weight?, size_average?, ignore_index=-100, reduce?, reduction='mean'";

/** A loss keeps its weights as buffers, so that they follow it to another dtype. */
function build(self: TorchModule, args: Arguments): void {
  // A script that gives its tensors to the class, and not to an instance, fails here.
  truth(args.size_average ?? null);
  for (const [key, value] of Object.entries(args)) {
    const isBuffer = value instanceof TorchTensor || key.endsWith("weight");
    if (isBuffer) registerChecked(self, "_buffers", key, value);
    else self.setAttribute(key, value);
  }
}

const LOSS = layer(`loss._Loss(${REDUCING})`, { build });

/** The classes from which scripts derive losses of their own. */
export const lossBases = [
  LOSS,
  layer(`loss._WeightedLoss(weight?, ${REDUCING})`, { base: LOSS, build }),
];

function loss(signature: string, name: string, inputs = "input, target") {
  const attributes = signature.match(/\w+(?=[?=])/g) ?? [];
  return layer(`loss.${signature}`, {
    base: LOSS,
    build,
    methods: {
      [`forward(${inputs})`]: (self, ...given) =>
        forwardTo(self, name, given, attributes.join(" ")),
    },
  });
}

export const lossLayers = [
  loss(`MSELoss(${REDUCING})`, "mse_loss"),
  loss(`L1Loss(${REDUCING})`, "l1_loss"),
  loss(`SmoothL1Loss(${REDUCING}, beta=1.0)`, "smooth_l1_loss"),
  loss("HuberLoss(reduction='mean', delta=1.0)", "huber_loss"),
  loss(`NLLLoss(${CLASSES})`, "nll_loss"),
  loss(`CrossEntropyLoss(${CLASSES}, label_smoothing=0.0)`, "cross_entropy"),
  loss(`BCELoss(weight?, ${REDUCING})`, "binary_cross_entropy"),
  loss(`BCEWithLogitsLoss(weight?, ${REDUCING}, pos_weight?)`, "binary_cross_entropy_with_logits"),
  loss(`SoftMarginLoss(${REDUCING})`, "soft_margin_loss"),
  loss(`MultiLabelSoftMarginLoss(weight?, ${REDUCING})`, "multilabel_soft_margin_loss"),
  loss(`HingeEmbeddingLoss(margin=1.0, ${REDUCING})`, "hinge_embedding_loss"),
  loss(`KLDivLoss(${REDUCING}, log_target=False)`, "kl_div"),
  loss(
    `MarginRankingLoss(margin=0.0, ${REDUCING})`,
    "margin_ranking_loss",
    "input1, input2, target",
  ),
  loss(
    `CosineEmbeddingLoss(margin=0.0, ${REDUCING})`,
    "cosine_embedding_loss",
    "input1, input2, target",
  ),
  loss(
    `TripletMarginLoss(margin=1.0, p=2.0, eps=1e-6, swap=False, ${REDUCING})`,
    "triplet_margin_loss",
    "anchor, positive, negative",
  ),
];
