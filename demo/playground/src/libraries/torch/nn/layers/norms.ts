// The normalising layers.

import { valueError } from "../../../../python/errors.ts";
import { callMethod } from "../../../../python/members.ts";
import { float, int, truth, type Value } from "../../../../python/values.ts";
import { afterCheckpoint, graph } from "../../autograd/graph.ts";
import { withoutGrad } from "../../autograd/modes.ts";
import { DTYPES } from "../../dtypes.ts";
import { torchTensorOf } from "../../tensor.ts";
import { functional } from "../functional/index.ts";
import { askedFor } from "../functional/non-tensors.ts";
import type { TorchModule } from "../module.ts";
import { hasBias } from "./basic.ts";
import {
  type Arguments,
  addParameters,
  family,
  fill,
  forwardTo,
  layer,
  PLACE,
  shown,
  tupleOf,
  wrapper,
  zerosFor,
} from "./define.ts";

export const BATCH_NORM = family("batchnorm._BatchNorm", "");

/** Stores the settings, and makes a weight and a bias of these sizes if `isAffine`. */
function buildAffine(self: TorchModule, args: Arguments, isAffine: Value, sizes: Value[]): void {
  const { bias, device, dtype, ...settings } = args;
  self.assign(settings);
  addParameters(self, args, { weight: truth(isAffine) && sizes });
  if ("bias" in args) addParameters(self, args, { bias: truth(isAffine) && truth(bias) && sizes });
}

function resetAffine(self: TorchModule): void {
  fill(self, "weight", "ones_");
  fill(self, "bias", "zeros_");
}

function buildByChannel(self: TorchModule, args: Arguments): void {
  const sizes = [args.num_features];
  buildAffine(self, args, args.affine, sizes);
  const tracks = truth(args.track_running_stats);
  self.register("_buffers", "running_mean", tracks ? zerosFor(args, sizes) : null);
  self.register("_buffers", "running_var", tracks ? zerosFor(args, sizes) : null);
  self.register(
    "_buffers",
    "num_batches_tracked",
    tracks ? zerosFor({ ...args, dtype: DTYPES.int64 }, []) : null,
  );
}

function resetStatistics(self: TorchModule): undefined {
  fill(self, "running_mean num_batches_tracked", "zeros_");
  fill(self, "running_var", "ones_");
}

function rankOf(input: Value, ranks: number[]): number {
  const { ndim } = askedFor("dim", input).handle;
  if (ranks.includes(ndim)) return ndim;
  throw valueError(
    `expected ${ranks.map((rank) => `${rank}D`).join(" or ")} input (got ${ndim}D input)`,
  );
}

function batchNorm(self: TorchModule, input: Value): Value {
  const [training, tracks] = ["training", "track_running_stats"].map((name) =>
    truth(self.get(name)),
  );
  const [weight, bias, eps] = ["weight", "bias", "eps"].map((name) => self.get(name));
  const running = ["running_mean", "running_var"].map((name) => self.get(name));
  const normalize = (statistics: Value[], usesBatch: boolean, momentum: Value = 0) =>
    functional.call("batch_norm", [input, ...statistics, weight, bias, usesBatch, momentum, eps]);
  if (!training) return normalize(running, running[0] === null);
  if (!tracks || running[0] === null) return normalize([null, null], true);
  const update = () => {
    const count = torchTensorOf(self.get("num_batches_tracked")).do("add_", 1n);
    // With no momentum, each batch has an equal share in the running statistics.
    return normalize(running, true, self.get("momentum") ?? 1 / float(count));
  };
  if (!graph().waiting) return update();
  afterCheckpoint([self, input], () => withoutGrad(update));
  return normalize([null, null], true);
}

function instanceNorm(self: TorchModule, input: Value, isBatch: boolean): Value {
  const x = torchTensorOf(isBatch ? input : torchTensorOf(input).do("unsqueeze", 0n));
  const [wanted, given] = [int(self.get("num_features")), x.handle.shape[1]];
  if (truth(self.get("affine")) && wanted !== given) {
    throw valueError(
      `expected input's size at dim=${Number(isBatch)} to match num_features (${wanted}), but got: ${given}.`,
    );
  }
  const tensors = ["running_mean", "running_var", "weight", "bias"].map((name) => self.get(name));
  const usesInput = truth(self.get("training")) || !truth(self.get("track_running_stats"));
  const y = forwardTo(
    self,
    "instance_norm",
    [x, ...tensors, usesInput, self.get("momentum") ?? 0],
    "eps",
  );
  return isBatch ? y : torchTensorOf(y).do("squeeze", 0n);
}

const byChannel = {
  build: buildByChannel,
  reset(self: TorchModule) {
    callMethod(self, "reset_running_stats");
    resetAffine(self);
  },
  shows: (self: TorchModule) =>
    [
      shown(self, ":num_features eps momentum affine"),
      hasBias(self),
      shown(self, "track_running_stats"),
    ].join(", "),
};

const settings = (on: string) =>
  `num_features, eps=1e-5, momentum=0.1, affine=${on}, track_running_stats=${on}, ${PLACE}, *, bias=True`;

const channelNorms = [1, 2, 3].flatMap((dims) => [
  layer(`batchnorm.BatchNorm${dims}d(${settings("True")})`, {
    ...byChannel,
    base: BATCH_NORM,
    methods: {
      "reset_running_stats()": resetStatistics,
      "_check_input_dim(input)": (_, input) => void rankOf(input, dims === 1 ? [2, 3] : [dims + 2]),
      "forward(input)": (self, input) => {
        callMethod(self, "_check_input_dim", [input]);
        return batchNorm(self, input);
      },
    },
  }),
  layer(`instancenorm.InstanceNorm${dims}d(${settings("False")})`, {
    ...byChannel,
    methods: {
      "reset_running_stats()": resetStatistics,
      "forward(input)": (self, input) =>
        instanceNorm(self, input, rankOf(input, [dims + 1, dims + 2]) === dims + 2),
    },
  }),
]);

function buildByShape(self: TorchModule, args: Arguments): void {
  const shape = tupleOf(args.normalized_shape, 1);
  buildAffine(self, { ...args, normalized_shape: shape }, args.elementwise_affine, shape.items);
}

export const LAYER_NORM = layer(
  `normalization.LayerNorm(normalized_shape, eps=1e-5, elementwise_affine=True, bias=True, ${PLACE})`,
  {
    build: buildByShape,
    reset: resetAffine,
    shows: (self) => `${shown(self, ":normalized_shape eps elementwise_affine")}, ${hasBias(self)}`,
    methods: {
      "forward(input)": (self, input) =>
        forwardTo(self, "layer_norm", [input], "normalized_shape weight bias eps"),
    },
  },
);

export const normLayers = [
  ...channelNorms,
  LAYER_NORM,
  wrapper(
    "normalization.LocalResponseNorm(size, alpha=1e-4, beta=0.75, k=1.0)",
    "local_response_norm",
    ":size alpha beta k",
  ),
  layer(`normalization.RMSNorm(normalized_shape, eps?, elementwise_affine=True, ${PLACE})`, {
    build: buildByShape,
    reset: (self) => fill(self, "weight", "ones_"),
    shows: ":normalized_shape eps elementwise_affine",
    methods: {
      "forward(x)": (self, input) =>
        forwardTo(self, "rms_norm", [input], "normalized_shape weight eps"),
    },
  }),
  layer(
    `normalization.GroupNorm(num_groups, num_channels, eps=1e-5, affine=True, ${PLACE}, *, bias=True)`,
    {
      build(self, args) {
        const [groups, channels] = [args.num_groups, args.num_channels].map(int);
        if (channels % groups !== 0)
          throw valueError(
            `num_channels (${channels}) must be divisible by num_groups (${groups})`,
          );
        buildAffine(self, args, args.affine, [args.num_channels]);
      },
      reset: resetAffine,
      shows: (self) => `${shown(self, ":num_groups :num_channels eps affine")}, ${hasBias(self)}`,
      methods: {
        "forward(input)": (self, input) =>
          forwardTo(self, "group_norm", [input], "num_groups weight bias eps"),
      },
    },
  ),
];
