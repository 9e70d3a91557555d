// The optimisers. Those of stridewise/nn hide their state and fix their settings, where scripts read
// and change both, so each rule is written here over the tensors of the script's own dicts.
import { type Instance, nativeClass } from "../../../python/classes.ts";
import { Dict } from "../../../python/containers.ts";
import { typeError, valueError } from "../../../python/errors.ts";
import { repr } from "../../../python/format.ts";
import { item } from "../../../python/items.ts";
import { call } from "../../../python/natives.ts";
import { parseParameters } from "../../../python/parameters.ts";
import {
  float,
  listOf,
  sequenceOf,
  Tuple,
  truth,
  typeName,
  type Value,
} from "../../../python/values.ts";
import { ask, current, handleOf, own, perform } from "../../common/call.ts";
import * as sw from "../../common/core.ts";
import { refuseIf, reworded } from "../../common/errors.ts";
import { dropValues, write } from "../../common/write.ts";
import { gradientOf } from "../autograd/members.ts";
import { within, withoutGrad } from "../autograd/modes.ts";
import { torch } from "../library.ts";
import { objectOf, type TorchTensor, torchTensorOf } from "../tensor.ts";
import { groupsOf, initialize, OPTIMIZER, parametersIn } from "./optimizer.ts";

type Tensor = sw.Tensor;

/** One parameter's part in one step. */
class Step {
  constructor(
    private readonly parameter: TorchTensor,
    private readonly group: Dict,
    private readonly states: Value,
  ) {}

  private get state(): Dict {
    return item(this.states, this.parameter) as Dict;
  }

  number = (name: string) => float(item(this.group, name));
  flag = (name: string) => truth(item(this.group, name));
  numbers = (name: string) => listOf(item(this.group, name)).map(float);
  has = (name: string) => (this.state.get(name) ?? null) !== null;

  /** A 0-d tensor of the state. */
  scalar(name: string, start: number): Tensor {
    if (!this.has(name)) this.state.set(name, objectOf(sw.full([], start, { dtype: "float32" })));
    return torchTensorOf(item(this.state, name)).handle;
  }

  /** Counts this step, and gives its number. */
  count = () => Number(this.scalar("step", 0).add_(1).item());

  /** A tensor of the state, which starts as `start` everywhere. */
  buffer(name: string, start = 0): Tensor {
    if (!this.has(name)) this.state.set(name, own(sw.fullLike(this.parameter.handle, start)));
    const tensor = torchTensorOf(item(this.state, name));
    tensor.counter.isLowerBound = true;
    if (current.lacksValues) dropValues(tensor);
    return tensor.handle;
  }

  /** Moves a running average towards `sample`. */
  average = (name: string, sample: Tensor, decay: number) =>
    this.buffer(name)
      .mul_(decay)
      .add_(sample.mul(1 - decay));

  /** The gradient, with the weight decay in it. */
  decayed(gradient: Tensor): Tensor {
    const decay = this.number("weight_decay");
    return decay === 0 ? gradient : gradient.add(this.parameter.handle.mul(decay));
  }

  /** The same, unless the decay is decoupled: it then shrinks the parameter itself. */
  shrunkOrDecayed(gradient: Tensor): Tensor {
    if (!this.flag("decoupled_weight_decay")) return this.decayed(gradient);
    const factor = 1 - this.number("lr") * this.number("weight_decay");
    if (factor !== 1) write(this.parameter, () => this.parameter.handle.mul_(factor));
    return gradient;
  }
}

/** Gives the direction of the step, which is then scaled by the learning rate. */
type Rule = (gradient: Tensor, step: Step) => Tensor;

const sgd: Rule = (gradient, step) => {
  const [slope, momentum] = [step.decayed(gradient), step.number("momentum")];
  if (momentum === 0) return slope;
  const share = step.has("momentum_buffer") ? 1 - step.number("dampening") : 1;
  const velocity = step.buffer("momentum_buffer").mul_(momentum).add_(slope.mul(share));
  return step.flag("nesterov") ? slope.add(velocity.mul(momentum)) : velocity;
};

const adam: Rule = (gradient, step) => {
  const [count, [beta1, beta2]] = [step.count(), step.numbers("betas")];
  const slope = step.shrunkOrDecayed(gradient);
  const mean = step.average("exp_avg", slope, beta1);
  let square = step.average("exp_avg_sq", slope.square(), beta2);
  if (step.flag("amsgrad")) square = step.buffer("max_exp_avg_sq").clamp_(square, null);
  const spread = square
    .sqrt()
    .div_(Math.sqrt(1 - beta2 ** count))
    .add_(step.number("eps"));
  return mean.div(spread).div_(1 - beta1 ** count);
};

const adamax: Rule = (gradient, step) => {
  const [count, [beta1, beta2], slope] = [
    step.count(),
    step.numbers("betas"),
    step.decayed(gradient),
  ];
  const mean = step.average("exp_avg", slope, beta1);
  const peak = step
    .buffer("exp_inf")
    .mul_(beta2)
    .clamp_(slope.abs().add(step.number("eps")), null);
  return mean.div(peak).div_(1 - beta1 ** count);
};

/** Adam, which takes plain steps of momentum until its estimate of the variance can be trusted. */
const radam: Rule = (gradient, step) => {
  const [count, [beta1, beta2], slope] = [
    step.count(),
    step.numbers("betas"),
    step.shrunkOrDecayed(gradient),
  ];
  const mean = step.average("exp_avg", slope, beta1).div(1 - beta1 ** count);
  const square = step.average("exp_avg_sq", slope.square(), beta2);
  const [most, settled] = [2 / (1 - beta2) - 1, 1 - beta2 ** count];
  const length = most - (2 * count * beta2 ** count) / settled;
  if (length <= 5) return mean;
  const trust = ((length - 4) * (length - 2) * most) / ((most - 4) * (most - 2) * length);
  return mean.mul_(Math.sqrt(trust * settled)).div_(square.sqrt().add_(step.number("eps")));
};

/** Adam with Nesterov's look ahead, and a momentum that warms up. */
const nadam: Rule = (gradient, step) => {
  const [count, [beta1, beta2], slope] = [
    step.count(),
    step.numbers("betas"),
    step.shrunkOrDecayed(gradient),
  ];
  const [now, next] = [count, count + 1].map(
    (at) => beta1 * (1 - 0.96 ** (at * step.number("momentum_decay")) / 2),
  );
  const product = Number(step.scalar("mu_product", 1).mul_(now).item());
  const ahead = step.average("exp_avg", slope, beta1).mul(next / (1 - product * next));
  const spread = step
    .average("exp_avg_sq", slope.square(), beta2)
    .div(1 - beta2 ** count)
    .sqrt();
  return ahead.add_(slope.mul((1 - now) / (1 - product))).div_(spread.add_(step.number("eps")));
};

const rmsprop: Rule = (gradient, step) => {
  step.count();
  const [slope, alpha, momentum] = [
    step.decayed(gradient),
    step.number("alpha"),
    step.number("momentum"),
  ];
  const square = step.average("square_avg", slope.square(), alpha);
  const variance = step.flag("centered")
    ? square.sub(step.average("grad_avg", slope, alpha).square())
    : square;
  const direction = slope.div(variance.sqrt().add_(step.number("eps")));
  return momentum > 0 ? step.buffer("momentum_buffer").mul_(momentum).add_(direction) : direction;
};

const adagrad: Rule = (gradient, step) => {
  const slowing = 1 + (step.count() - 1) * step.number("lr_decay");
  const slope = step.decayed(gradient);
  const sum = step.buffer("sum", step.number("initial_accumulator_value")).add_(slope.square());
  return slope.div(sum.sqrt().add_(step.number("eps"))).div_(slowing);
};

const adadelta: Rule = (gradient, step) => {
  step.count();
  const [slope, rho, eps] = [step.decayed(gradient), step.number("rho"), step.number("eps")];
  const spread = step.average("square_avg", slope.square(), rho).add(eps).sqrt();
  const direction = step.buffer("acc_delta").add(eps).sqrt().div_(spread).mul_(slope);
  step.average("acc_delta", direction.square(), rho);
  return direction;
};

function update(rule: Rule, parameter: TorchTensor, group: Dict, states: Value): void {
  const gradient = ask(torch, () => gradientOf(parameter));
  if (!gradient) return;
  perform(torch, "step", "writes", () => {
    const [weights, slope] = [handleOf(parameter), handleOf(gradient)];
    if (current.lacksValues) dropValues(parameter);
    const step = new Step(parameter, group, states);
    const direction = rule(step.flag("maximize") ? slope.neg() : slope, step);
    write(parameter, () => weights.sub_(direction.mul(step.number("lr"))));
    return null;
  });
}

function checkSettings(settings: Dict): void {
  for (const [name, value] of settings.pairs()) {
    if (typeof value === "string" || (name !== "betas" && sequenceOf(value))) {
      throw reworded(
        typeError(`${name} must be a number, not the ${typeName(value)} ${repr(value)}`),
      );
    }
    if ((typeof value !== "number" && typeof value !== "bigint") || value >= 0) continue;
    throw valueError(
      `Invalid ${name === "lr" ? "learning rate" : `${name} value`}: ${repr(value)}`,
    );
  }
  for (const [at, beta] of listOf(settings.get("betas") ?? []).entries()) {
    if (float(beta) < 0 || float(beta) >= 1)
      throw valueError(`Invalid beta parameter at index ${at}: ${repr(beta)}`);
  }
  refuseIf(truth(settings.get("differentiable") ?? null), "a differentiable optimiser");
  if (truth(settings.get("nesterov") ?? null) && !truth(item(settings, "momentum"))) {
    throw valueError("Nesterov momentum requires a momentum and zero dampening");
  }
}

/** `list` has the settings in the order of the constructor, and `fixed` those that it does not take. */
function optimizer(name: string, list: string, rule: Rule, fixed: Record<string, Value> = {}) {
  const names = parseParameters(list).map(({ names }) => names[0]);
  return nativeClass(`torch.optim.${name.toLowerCase()}.${name}`, {
    bases: [OPTIMIZER],
    absentArguments: "",
    methods: {
      [`__init__(params, ${list})`]: (self, parameters, ...values) => {
        const settings = new Dict([
          ...names.map((key, at) => [key, values[at]] as const),
          ...Object.entries(fixed),
        ]);
        if (settings.get("betas") === null) settings.set("betas", new Tuple([0.9, 0.999]));
        checkSettings(settings);
        return initialize(self, parameters, settings);
      },
      "step(closure?)": (self: Instance, closure) => {
        const loss = closure === null ? null : within({ grad: true }, () => call(closure, []));
        for (const group of groupsOf(self)) {
          for (const parameter of parametersIn(group)) {
            withoutGrad(() => update(rule, parameter, group, self.attribute("state")));
          }
        }
        return loss;
      },
    },
  });
}

const adamSettings = (decay: number) =>
  `lr=0.001, betas?, eps=1e-8, weight_decay=${decay}, amsgrad=False, *, maximize=False, foreach?, capturable=False, differentiable=False, fused?`;

export const OPTIMIZERS = [
  optimizer(
    "SGD",
    "lr=0.001, momentum=0, dampening=0, weight_decay=0, nesterov=False, *, maximize=False, foreach?, differentiable=False, fused?",
    sgd,
  ),
  optimizer("Adam", `${adamSettings(0)}, decoupled_weight_decay=False`, adam),
  optimizer("AdamW", adamSettings(0.01), adam, { decoupled_weight_decay: true }),
  optimizer(
    "Adamax",
    "lr=0.002, betas?, eps=1e-8, weight_decay=0, foreach?, *, maximize=False, differentiable=False, capturable=False",
    adamax,
  ),
  optimizer(
    "RAdam",
    "lr=0.001, betas?, eps=1e-8, weight_decay=0, decoupled_weight_decay=False, *, maximize=False, foreach?, capturable=False, differentiable=False",
    radam,
  ),
  optimizer(
    "NAdam",
    "lr=0.002, betas?, eps=1e-8, weight_decay=0, momentum_decay=0.004, decoupled_weight_decay=False, *, maximize=False, foreach?, capturable=False, differentiable=False",
    nadam,
  ),
  optimizer(
    "RMSprop",
    "lr=0.01, alpha=0.99, eps=1e-8, weight_decay=0, momentum=0, centered=False, capturable=False, foreach?, maximize=False, differentiable=False",
    rmsprop,
  ),
  optimizer(
    "Adagrad",
    "lr=0.01, lr_decay=0, weight_decay=0, initial_accumulator_value=0, eps=1e-10, foreach?, *, maximize=False, differentiable=False, fused?",
    adagrad,
  ),
  optimizer(
    "Adadelta",
    "lr=1.0, rho=0.9, eps=1e-6, weight_decay=0, foreach?, *, capturable=False, maximize=False, differentiable=False",
    adadelta,
  ),
];
