// Linear layers, embeddings, activations, dropout, and the layers that only reshape.

import { PyError } from "../../../../python/errors.ts";
import { call } from "../../../../python/natives.ts";
import { float, int, truth, type Value } from "../../../../python/values.ts";
import { refuseIf } from "../../../common/errors.ts";
import { withoutGrad } from "../../autograd/modes.ts";
import { torchTensorOf } from "../../tensor.ts";
import { checkChance } from "../functional/activations.ts";
import { askedFor } from "../functional/non-tensors.ts";
import type { TorchModule } from "../module.ts";
import { parameterOf } from "../parameter.ts";
import {
  addParameters,
  fill,
  fillByFan,
  forwardTo,
  layer,
  PLACE,
  shown,
  wrapper,
} from "./define.ts";

export const hasBias = (self: TorchModule) =>
  `bias=${self.get("bias") === null ? "False" : "True"}`;

export const LINEAR = layer(`linear.Linear(in_features, out_features, bias=True, ${PLACE})`, {
  build(self, args) {
    const { in_features, out_features, bias } = args;
    self.assign({ in_features, out_features });
    addParameters(self, args, {
      weight: [out_features, in_features],
      bias: truth(bias) && [out_features],
    });
  },
  reset: (self) => fillByFan(self, "weight bias", int(self.get("in_features"))),
  shows: (self) => `${shown(self, "in_features out_features")}, ${hasBias(self)}`,
  methods: { "forward(input)": (self, input) => forwardTo(self, "linear", [input], "weight bias") },
});

function paddingRow(given: Value, count: Value): Value {
  if (given === null) return null;
  if (int(given) >= -int(count) && int(given) < int(count))
    return BigInt((int(given) + int(count)) % int(count));
  throw new PyError("AssertionError", "Padding_idx must be within num_embeddings");
}

const DENSE = { norm_type: 2, scale_grad_by_freq: false, sparse: false };

const embedding = layer(
  `sparse.Embedding(num_embeddings, embedding_dim, padding_idx?, max_norm?, *, sparse=False, ${PLACE})`,
  {
    build(self, args) {
      refuseIf(truth(args.sparse), "sparse gradients");
      const { num_embeddings, embedding_dim, max_norm } = args;
      self.assign({
        num_embeddings,
        embedding_dim,
        max_norm,
        padding_idx: paddingRow(args.padding_idx, num_embeddings),
      });
      addParameters(self, args, { weight: [num_embeddings, embedding_dim] });
    },
    reset(self) {
      fill(self, "weight", "normal_");
      const row = self.get("padding_idx");
      if (row !== null) withoutGrad(() => torchTensorOf(self.get("weight")).setItem(row, 0n));
    },
    fixed: DENSE,
    absentArguments: "norm_type scale_grad_by_freq _weight _freeze",
    absent: "_fill_padding_idx_with_zero",
    shows: ":num_embeddings :embedding_dim padding_idx? max_norm?",
    methods: {
      "forward(input)": (self, input) =>
        forwardTo(self, "embedding", [input], "weight padding_idx max_norm"),
    },
    classMethods: {
      "from_pretrained(embeddings, freeze=True, padding_idx?)": (type, table, freezes, padding) => {
        const made = call(type, [
          ...torchTensorOf(table).handle.shape.map(BigInt),
          padding,
        ]) as TorchModule;
        made.assign({ weight: parameterOf(table, !truth(freezes)) });
        return made;
      },
    },
  },
);

const bilinear = layer(
  `linear.Bilinear(in1_features, in2_features, out_features, bias=True, ${PLACE})`,
  {
    build(self, args) {
      const { in1_features, in2_features, out_features } = args;
      self.assign({ in1_features, in2_features, out_features });
      addParameters(self, args, {
        weight: [out_features, in1_features, in2_features],
        bias: truth(args.bias) && [out_features],
      });
    },
    reset: (self) => fillByFan(self, "weight bias", int(self.get("in1_features"))),
    shows: (self) => `${shown(self, "in1_features in2_features out_features")}, ${hasBias(self)}`,
    methods: {
      "forward(input1, input2)": (self, ...given) =>
        forwardTo(self, "bilinear", given, "weight bias"),
    },
  },
);

const embeddingBag = layer(
  `sparse.EmbeddingBag(num_embeddings, embedding_dim, *, mode='mean', sparse=False, ${PLACE})`,
  {
    absentArguments:
      "max_norm norm_type scale_grad_by_freq _weight include_last_offset padding_idx",
    build(self, args) {
      refuseIf(truth(args.sparse), "sparse gradients");
      const { num_embeddings, embedding_dim, mode } = args;
      self.assign({ num_embeddings, embedding_dim, mode });
      addParameters(self, args, { weight: [num_embeddings, embedding_dim] });
    },
    fixed: { ...DENSE, max_norm: null, padding_idx: null, include_last_offset: false },
    absent: "from_pretrained",
    reset: (self) => fill(self, "weight", "normal_"),
    shows: (self) => `${shown(self, ":num_embeddings :embedding_dim")}, mode='${self.get("mode")}'`,
    methods: {
      "forward(input, offsets?)": (self, input, offsets) =>
        forwardTo(self, "embedding_bag", [input, self.get("weight"), offsets], "mode"),
    },
  },
);

const prelu = layer(`activation.PReLU(num_parameters=1, init=0.25, ${PLACE})`, {
  build(self, args) {
    self.assign({ num_parameters: args.num_parameters, init: args.init });
    addParameters(self, args, { weight: [args.num_parameters] });
  },
  reset: (self) => fill(self, "weight", "constant_", self.get("init")),
  shows: "num_parameters",
  methods: { "forward(input)": (self, input) => forwardTo(self, "prelu", [input], "weight") },
});

const dropouts = ["", "1d", "2d", "3d"].map((dims) =>
  layer(`dropout.Dropout${dims}(p=0.5, inplace=False)`, {
    build(self, args) {
      checkChance(float(args.p));
      self.assign(args);
    },
    shows: "p inplace",
    methods: {
      "forward(input)": (self, input) =>
        forwardTo(self, `dropout${dims}`, [input], "p training inplace"),
    },
  }),
);

/** A layer that calls a method of its input with its own attributes. */
const reshaping = (signature: string, method: string, attributes: string) =>
  layer(signature, {
    shows: attributes,
    methods: {
      "forward(input)": (self, input) =>
        askedFor(method, input).do(method, ...attributes.split(" ").map((name) => self.get(name))),
    },
  });

export const [DROPOUT] = dropouts;

export const basicLayers = [
  LINEAR,
  bilinear,
  embedding,
  embeddingBag,
  prelu,
  ...dropouts,
  layer("linear.Identity(*args, **kwargs)", {
    build() {},
    methods: { "forward(input)": (_, input) => input },
  }),
  reshaping("flatten.Flatten(start_dim=1, end_dim=-1)", "flatten", "start_dim end_dim"),
  reshaping("flatten.Unflatten(dim, unflattened_size)", "unflatten", "dim unflattened_size"),
  wrapper("activation.ReLU(inplace=False)", "relu", "inplace?"),
  wrapper("activation.ReLU6(inplace=False)", "relu6", "inplace?"),
  wrapper(
    "activation.LeakyReLU(negative_slope=0.01, inplace=False)",
    "leaky_relu",
    "negative_slope inplace?",
  ),
  wrapper("activation.ELU(alpha=1.0, inplace=False)", "elu", "alpha inplace?"),
  wrapper("activation.CELU(alpha=1.0, inplace=False)", "celu", "alpha inplace?"),
  wrapper("activation.SELU(inplace=False)", "selu", "inplace?"),
  wrapper("activation.SiLU(inplace=False)", "silu", "inplace?"),
  wrapper("activation.Mish(inplace=False)", "mish", "inplace?"),
  wrapper(
    "activation.Hardtanh(min_val=-1.0, max_val=1.0, inplace=False)",
    "hardtanh",
    "min_val max_val inplace?",
    "input",
    "min_value max_value",
  ),
  wrapper("activation.Hardsigmoid(inplace=False)", "hardsigmoid"),
  wrapper("activation.Hardswish(inplace=False)", "hardswish"),
  wrapper(
    "activation.Threshold(threshold, value, inplace=False)",
    "threshold",
    "threshold value inplace?",
  ),
  layer("activation.GELU(approximate='none')", {
    shows: (self) => `approximate='${self.get("approximate")}'`,
    methods: { "forward(input)": (self, input) => forwardTo(self, "gelu", [input], "approximate") },
  }),
  wrapper("activation.GLU(dim=-1)", "glu", "dim"),
  wrapper("activation.Sigmoid()", "sigmoid"),
  wrapper("activation.LogSigmoid()", "logsigmoid"),
  wrapper("activation.Tanh()", "tanh"),
  wrapper("activation.Tanhshrink()", "tanhshrink"),
  wrapper("activation.Hardshrink(lambd=0.5)", "hardshrink", ":lambd"),
  wrapper("activation.Softshrink(lambd=0.5)", "softshrink", ":lambd"),
  wrapper("activation.Softsign()", "softsign"),
  wrapper("activation.Softplus(beta=1.0, threshold=20.0)", "softplus", "beta threshold"),
  wrapper("activation.Softmax(dim?)", "softmax", "dim"),
  wrapper("activation.Softmin(dim?)", "softmin", "dim"),
  wrapper("activation.LogSoftmax(dim?)", "log_softmax", "dim"),
  wrapper("distance.CosineSimilarity(dim=1, eps=1e-8)", "cosine_similarity", "", "x1, x2"),
  wrapper(
    "distance.PairwiseDistance(p=2.0, eps=1e-6, keepdim=False)",
    "pairwise_distance",
    "",
    "x1, x2",
  ),
];
