// The layers that slide over images, or pad or resize them.
import { valueError } from "../../../../python/errors.ts";
import {
  float,
  int,
  ints,
  intTuple,
  Tuple,
  text,
  truth,
  type Value,
} from "../../../../python/values.ts";
import { choice, reworded } from "../../../common/errors.ts";
import { torchTensorOf } from "../../tensor.ts";
import { paddingPairs } from "../functional/convolution.ts";
import { functional } from "../functional/index.ts";
import { fansOf } from "../init.ts";
import type { TorchModule } from "../module.ts";
import {
  type Arguments,
  addParameters,
  family,
  fillByFan,
  forwardTo,
  layer,
  PLACE,
  shown,
  tupleOf,
  wrapper,
} from "./define.ts";

const RANKS = [1, 2, 3];
export const CONVOLUTION = family(
  "conv._ConvNd",
  "_reversed_padding_repeated_twice _output_padding",
);

function buildConvolution(
  self: TorchModule,
  args: Arguments,
  dims: number,
  transposed: boolean,
): void {
  const { in_channels, out_channels, groups, padding, padding_mode } = args;
  if (int(groups) <= 0) throw valueError("groups must be a positive integer");
  for (const name of ["in_channels", "out_channels"]) {
    if (int(args[name]) % int(groups) !== 0)
      throw valueError(`${name} must be divisible by groups`);
  }
  choice(
    "padding_mode",
    text(padding_mode),
    transposed ? ["zeros"] : ["zeros", "reflect", "replicate", "circular"],
  );
  const [kernel_size, stride, dilation, output_padding] = [
    args.kernel_size,
    args.stride,
    args.dilation,
    args.output_padding ?? 0n,
  ].map((value) => tupleOf(value, dims));
  if (padding === "same" && ints(stride).some((step) => step !== 1)) {
    throw valueError("padding='same' is not supported for strided convolutions");
  }
  if (typeof padding === "string") choice("padding", padding, ["same", "valid"]);
  self.assign({
    in_channels,
    out_channels,
    kernel_size,
    stride,
    dilation,
    output_padding,
    groups,
    padding_mode,
    transposed,
  });
  self.assign({ padding: typeof padding === "string" ? padding : tupleOf(padding, dims) });
  const [first, second] = transposed ? [in_channels, out_channels] : [out_channels, in_channels];
  addParameters(self, args, {
    weight: [first, BigInt(int(second) / int(groups)), ...kernel_size.items],
    bias: truth(args.bias) && [out_channels],
  });
}

function showConvolution(self: TorchModule, dims: number): string {
  const [zeros, ones] = [0n, 1n].map((value) => tupleOf(value, dims));
  const defaults = {
    padding: zeros,
    dilation: ones,
    output_padding: zeros,
    groups: 1n,
    padding_mode: "zeros",
  };
  return [
    shown(
      self,
      ":in_channels :out_channels kernel_size stride padding? dilation? output_padding? groups?",
      defaults,
    ),
    self.get("bias") === null && "bias=False",
    shown(self, "padding_mode?", defaults),
  ]
    .filter(Boolean)
    .join(", ");
}

function convolve(
  self: TorchModule,
  dims: number,
  input: Value,
  weight: Value,
  bias: Value,
): Value {
  const mode = self.get("padding_mode");
  const [stride, padding, dilation, groups] = ["stride", "padding", "dilation", "groups"].map(
    (name) => self.get(name),
  );
  const run = (x: Value, zeros: Value) =>
    functional.call(`conv${dims}d`, [x, weight, bias, stride, zeros, dilation, groups]);
  if (mode === "zeros") return run(input, padding);
  const sizes = ints(self.get("kernel_size"));
  const pairs =
    typeof padding === "string"
      ? paddingPairs(padding, sizes, ints(dilation))
      : ints(padding).map((width) => [width, width]);
  return run(functional.call("pad", [input, intTuple(pairs.reverse().flat()), mode]), 0n);
}

/** The `output_padding` with which a transposed convolution gives these sizes. */
function paddingFor(self: TorchModule, input: Value, sizes: number[]): Value {
  const [kernel, stride, padding, dilation] = ["kernel_size", "stride", "padding", "dilation"].map(
    (name) => ints(self.get(name)),
  );
  const lengths = torchTensorOf(input).handle.shape.slice(-kernel.length);
  const extras = lengths.map(
    (length, at) =>
      sizes[at] -
      ((length - 1) * stride[at] - 2 * padding[at] + dilation[at] * (kernel[at] - 1) + 1),
  );
  if (extras.every((extra, at) => extra >= 0 && extra < stride[at])) return intTuple(extras);
  throw reworded(
    valueError(`requested an output size of [${sizes.join(", ")}], which is not valid`),
  );
}

const resetConvolution = (self: TorchModule) =>
  fillByFan(self, "weight bias", fansOf(torchTensorOf(self.get("weight")).handle)[0]);

const CHANNELS = "in_channels, out_channels, kernel_size, stride=1, padding=0";

const convolutions = RANKS.flatMap((dims) => [
  layer(
    `conv.Conv${dims}d(${CHANNELS}, dilation=1, groups=1, bias=True, padding_mode='zeros', ${PLACE})`,
    {
      base: CONVOLUTION,
      build: (self, args) => buildConvolution(self, args, dims, false),
      reset: resetConvolution,
      shows: (self) => showConvolution(self, dims),
      methods: {
        "_conv_forward(input, weight, bias)": (self, ...given) =>
          convolve(self, dims, given[0], given[1], given[2]),
        "forward(input)": (self, input) =>
          convolve(self, dims, input, self.get("weight"), self.get("bias")),
      },
    },
  ),
  layer(
    `conv.ConvTranspose${dims}d(${CHANNELS}, output_padding=0, groups=1, bias=True, dilation=1, padding_mode='zeros', ${PLACE})`,
    {
      base: CONVOLUTION,
      build: (self, args) => buildConvolution(self, args, dims, true),
      reset: resetConvolution,
      shows: (self) => showConvolution(self, dims),
      methods: {
        "forward(input, output_size?)": (self, input, sizes) => {
          const tensors = [
            input,
            ...["weight", "bias", "stride", "padding"].map((name) => self.get(name)),
          ];
          const extra =
            sizes === null
              ? self.get("output_padding")
              : paddingFor(self, input, ints(sizes).slice(-dims));
          return forwardTo(self, `conv_transpose${dims}d`, [...tensors, extra], "groups dilation");
        },
      },
    },
  ),
]);

const pools = RANKS.flatMap((dims) => [
  layer(
    `pooling.MaxPool${dims}d(kernel_size, stride?, padding=0, dilation=1, return_indices=False, ceil_mode=False)`,
    {
      build: (self, args) => self.assign({ ...args, stride: args.stride ?? args.kernel_size }),
      shows: "kernel_size stride padding dilation ceil_mode",
      methods: {
        "forward(input)": (self, input) =>
          forwardTo(
            self,
            `max_pool${dims}d`,
            [input],
            "kernel_size stride padding dilation ceil_mode return_indices",
          ),
      },
    },
  ),
  layer(
    `pooling.AvgPool${dims}d(kernel_size, stride?, padding=0, ceil_mode=False, count_include_pad=True)`,
    {
      build(self, { kernel_size, stride, padding, ...flags }) {
        const sizes = Object.entries({ kernel_size, stride: stride ?? kernel_size, padding });
        self.assign({
          ...flags,
          ...Object.fromEntries(
            sizes.map(([name, size]) => [name, dims === 1 ? tupleOf(size, 1) : size]),
          ),
        });
      },
      fixed: { divisor_override: null },
      absentArguments: "divisor_override",
      shows: "kernel_size stride padding",
      methods: {
        "forward(input)": (self, input) =>
          forwardTo(
            self,
            `avg_pool${dims}d`,
            [input],
            "kernel_size stride padding ceil_mode count_include_pad",
          ),
      },
    },
  ),
  layer(`pooling.MaxUnpool${dims}d(kernel_size, stride?, padding=0)`, {
    build: (self, { kernel_size, stride, padding }) =>
      self.assign({
        kernel_size: tupleOf(kernel_size, dims),
        stride: tupleOf(stride ?? kernel_size, dims),
        padding: tupleOf(padding, dims),
      }),
    shows: "kernel_size stride padding",
    methods: {
      "forward(input, indices, output_size?)": (self, input, indices, sizes) => {
        const window = ["kernel_size", "stride", "padding"].map((name) => self.get(name));
        return functional.call(`max_unpool${dims}d`, [input, indices, ...window, sizes]);
      },
    },
  }),
  wrapper(
    `pooling.AdaptiveAvgPool${dims}d(output_size)`,
    `adaptive_avg_pool${dims}d`,
    "output_size",
  ),
  wrapper(
    `pooling.AdaptiveMaxPool${dims}d(output_size)`,
    `adaptive_max_pool${dims}d`,
    "output_size",
    "input",
    "return_indices",
  ),
]);

const PADS = {
  Zero: "constant",
  Constant: "constant",
  Reflection: "reflect",
  Replication: "replicate",
  Circular: "circular",
};

const pads = RANKS.flatMap((dims) =>
  Object.entries(PADS).map(([name, mode]) =>
    layer(`padding.${name}Pad${dims}d(padding${name === "Constant" ? ", value" : ""})`, {
      build: (self, { padding, value = 0 }) =>
        self.assign({ padding: tupleOf(padding, 2 * dims), value }),
      shows: name === "Constant" ? "padding value" : ":padding",
      methods: {
        "forward(input)": (self, input) =>
          functional.call("pad", [input, self.get("padding"), mode, self.get("value")]),
      },
    }),
  ),
);

function upsampling(signature: string, fixed: Arguments = {}) {
  return layer(`upsampling.${signature}`, {
    build(self, args) {
      const scale = args.scale_factor;
      const factors =
        scale instanceof Tuple ? new Tuple(scale.items.map(float)) : scale && float(scale);
      self.assign({ recompute_scale_factor: null, ...fixed, ...args, scale_factor: factors });
    },
    shows: (self) =>
      `${shown(self, self.get("scale_factor") === null ? "size" : "scale_factor")}, mode='${self.get("mode")}'`,
    methods: {
      "forward(input)": (self, input) =>
        forwardTo(
          self,
          "interpolate",
          [input],
          "size scale_factor mode align_corners recompute_scale_factor",
        ),
    },
  });
}

const SLIDING = "kernel_size, dilation=1, padding=0, stride=1";

export const imageLayers = [
  ...convolutions,
  ...pools,
  ...pads,
  upsampling(
    "Upsample(size?, scale_factor?, mode='nearest', align_corners?, recompute_scale_factor?)",
  ),
  upsampling("UpsamplingNearest2d(size?, scale_factor?)", { mode: "nearest", align_corners: null }),
  upsampling("UpsamplingBilinear2d(size?, scale_factor?)", {
    mode: "bilinear",
    align_corners: true,
  }),
  wrapper("channelshuffle.ChannelShuffle(groups)", "channel_shuffle", "groups"),
  wrapper("pixelshuffle.PixelShuffle(upscale_factor)", "pixel_shuffle", "upscale_factor"),
  wrapper("pixelshuffle.PixelUnshuffle(downscale_factor)", "pixel_unshuffle", "downscale_factor"),
  wrapper(`fold.Unfold(${SLIDING})`, "unfold", "kernel_size dilation padding stride"),
  wrapper(
    `fold.Fold(output_size, ${SLIDING})`,
    "fold",
    "output_size kernel_size dilation padding stride",
  ),
];
