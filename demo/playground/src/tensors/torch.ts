// The `torch` module.

import { str } from "../python/format.ts";
import { constants } from "../python/modules/math.ts";
import { Module, methodsOf, Native, type Table } from "../python/natives.ts";
import { PyType } from "../python/types.ts";
import {
  int,
  ints,
  intTuple,
  listOf,
  sequenceOf,
  Tuple,
  truth,
  type Value,
} from "../python/values.ts";
import { where } from "./arithmetic.ts";
import { detached, NoGrad } from "./autograd.ts";
import { guarded, moduleFunctions } from "./common.ts";
import { FILLS, isMeta, Maker, OPTIONS } from "./create.ts";
import { differences } from "./differences.ts";
import { DTYPES, Kind, optionalDType } from "./dtypes.ts";
import { asParameter, layers, MODULE, meanSquaredError, relu } from "./layers.ts";
import { cast, clone } from "./moves.ts";
import { optimizers } from "./optimizers.ts";
import type { Session } from "./session.ts";
import { PyTensor, tensorOf } from "./tensor.ts";
import { Device, memoryFormats } from "./torch-tensor.ts";

function fromNumpy({ session }: Maker, value: Value): PyTensor {
  const { handle } = tensorOf(value);
  session.note(differences.bridge);
  if (handle.strides.some((stride) => stride < 0)) session.note(differences.negativeStride);
  return session.adopt(handle.detach(), "torch");
}

function fromData(
  maker: Maker,
  data: Value,
  dtype: Value,
  device: Value = null,
  grad: Value = null,
) {
  const { session } = maker;
  let tensor = maker.tensor(data, optionalDType(dtype));
  if (data instanceof PyTensor) {
    const source = detached(data);
    tensor = cast(source, optionalDType(dtype) ?? data.handle.dtype);
    if (tensor === source) tensor = clone(source);
  }
  if (isMeta(session, device)) tensor = tensor.derive(tensor.handle.to("meta"));
  if (truth(grad)) tensor.handle.requiresGrad_();
  return tensor;
}

const functions: Table<Maker> = {
  [`tensor(data, ${OPTIONS})`]: fromData,
  "from_numpy(array)": fromNumpy,
  "as_tensor(data, dtype?)": (m, data, dtype) => {
    if (!(data instanceof PyTensor)) return fromData(m, data, dtype);
    return cast(
      data.isTorch ? data : fromNumpy(m, data),
      optionalDType(dtype) ?? data.handle.dtype,
    );
  },
  [`randint(low, high?, size?, ${OPTIONS})`]: (m, ...args) => {
    const [size, high, low = 0n] = args
      .slice(0, 3)
      .filter((value) => value !== null)
      .reverse();
    return m.integers(int(low), int(high ?? null), ints(size), args.slice(3));
  },
  "where(condition, input, other)": (_, condition, a, b) => where(tensorOf(condition), a, b),
  "manual_seed(seed)": (m, seed) => void m.sw.manualSeed(int(seed)),
  "Size(sizes)": (_, sizes) => intTuple(ints(sizes), "torch.Size"),
  "device(name)": (_, name) => new Device(str(name)),
  "is_tensor(value)": (_, value) => value instanceof PyTensor && value.isTorch,
  "is_grad_enabled()": (m) => m.session.gradEnabled,
  "no_grad|inference_mode()": (m) => new NoGrad(m.session),
  "broadcast_tensors(*tensors)": (_, values) => {
    const tensors = listOf(values).map(tensorOf);
    const { shape } = tensors.map((t) => t.handle.to("meta")).reduce((a, b) => a.eq(b));
    return new Tuple(tensors.map((t) => t.derive(t.handle.expand(shape))));
  },
};

for (const fill of FILLS) {
  functions[`${fill}(*size, ${OPTIONS})`] = (m, shape, ...options) =>
    m.filled(fill, ints(shape), Kind.Float, options);
}

/** `torch.Tensor(2, 3)` takes sizes, and `torch.Tensor([2, 3])` values. */
function legacyConstructor(maker: Maker, dtype: "float32" | "int64"): Native {
  return new Native("Tensor", (args) =>
    maker.session.guard("torch", () =>
      args.length === 1 && (sequenceOf(args[0]) || args[0] instanceof PyTensor)
        ? fromData(maker, args[0], DTYPES.torch[dtype])
        : maker.filled("empty", args.length > 0 ? ints(args) : [0], dtype, []),
    ),
  );
}

function leaf(data: Value, grad: Value): PyTensor {
  const tensor = detached(tensorOf(data));
  tensor.handle.requiresGrad_(truth(grad));
  return tensor;
}

const training = methodsOf<Maker>({
  "Parameter(data, requires_grad?)": (_, data, grad) => asParameter(leaf(data, grad ?? true)),
  "Variable(data, requires_grad?)": (_, data, grad) => leaf(data, grad),
  "relu(input, inplace?)": (_, input, inPlace) => relu(input, inPlace),
  "mse_loss(input, target)": (_, input, target) => meanSquaredError(input, target),
  "set_detect_anomaly(mode)": (m) =>
    void m.session.note("The playground always traces an in-place error to its cause."),
});

export function torchModule(session: Session): Module {
  const maker = new Maker(session, "torch");
  const members = moduleFunctions(maker, functions);
  const { Parameter, Variable, relu, mse_loss, set_detect_anomaly } = guarded(maker, training);
  const { softmax, log_softmax, sigmoid, tanh } = members;
  const functional = new Module("torch.nn.functional", {
    relu,
    mse_loss,
    softmax,
    log_softmax,
    sigmoid,
    tanh,
  });
  return new Module("torch", {
    ...members,
    ...DTYPES.torch,
    ...memoryFormats,
    ...constants,
    Tensor: new PyType("torch.Tensor", legacyConstructor(maker, "float32")),
    FloatTensor: legacyConstructor(maker, "float32"),
    LongTensor: legacyConstructor(maker, "int64"),
    nn: new Module("torch.nn", {
      ...guarded(maker, methodsOf(layers)),
      Module: MODULE,
      Parameter,
      functional,
    }),
    autograd: new Module("torch.autograd", { set_detect_anomaly, Variable }),
    optim: new Module("torch.optim", guarded(maker, methodsOf(optimizers))),
    cuda: new Module("torch.cuda", { is_available: new Native("is_available", () => false) }),
  });
}
