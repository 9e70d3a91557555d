// `torch.optim`. A step writes to the parameters, which is what moves their versions.
import type { Tensor } from "stridewise";
import { valueError } from "../../python/errors.ts";
import { boundMethod, functions, Module, methodsOf } from "../../python/natives.ts";
import { float, listOf, PyObject, truth, type Value } from "../../python/values.ts";
import { ask } from "../common/call.ts";
import * as sw from "../common/core.ts";
import { session } from "../common/session.ts";
import { write } from "../common/write.ts";
import { withoutGrad } from "./autograd.ts";
import { torch } from "./library.ts";
import { type TorchTensor, torchTensorOf } from "./tensor.ts";

/** What an optimizer remembers of one parameter. */
class State {
  steps = 0;
  readonly averages: TorchTensor[] = [];
  constructor(readonly parameter: TorchTensor) {}

  /** One of its running averages, which start at zero. */
  average(at: number): Tensor {
    const { handle } = this.parameter;
    this.averages[at] ??= session.adopt(sw.zerosLike(handle), "torch") as TorchTensor;
    return this.averages[at].handle;
  }
}

class Optimizer extends PyObject {
  private readonly states: State[];

  constructor(
    readonly typeName: string,
    parameters: Value,
    /** What a step subtracts from a parameter. */
    readonly descent: (grad: Tensor, state: State) => Tensor,
  ) {
    super();
    this.states = listOf(parameters).map((parameter) => new State(torchTensorOf(parameter)));
    if (!this.states.every(({ parameter }) => parameter.handle.isLeaf))
      throw valueError("an optimizer can only update leaves");
  }
  override attribute = (name: string): Value | undefined =>
    boundMethod(methods, this as Optimizer, name);
  override children = () => this.states.flatMap((state) => [state.parameter, ...state.averages]);

  /** Visits each parameter that has a gradient, with gradients off. */
  each(visit: (parameter: TorchTensor, grad: Tensor, state: State) => void): undefined {
    for (const state of this.states) {
      const { parameter } = state;
      withoutGrad(() =>
        ask(torch, () => {
          const { grad } = parameter.handle;
          if (grad) visit(parameter, grad, state);
        }),
      );
    }
  }
}

const methods = methodsOf<Optimizer>({
  "step()": (optimizer) =>
    optimizer.each((p, grad, state) => {
      state.steps++;
      write(p, () => p.handle.sub_(optimizer.descent(grad, state)));
    }),
  "zero_grad(set_to_none?)": (optimizer, drop) =>
    optimizer.each((p, grad) => {
      if (truth(drop ?? true)) p.handle.grad = null;
      else grad.zero_();
    }),
});

export const optimModule = new Module(
  "torch.optim",
  functions({
    "SGD(params, lr?, momentum?)": (parameters, rate, momentum) =>
      new Optimizer("SGD", parameters, (grad, state) => {
        const direction = truth(momentum)
          ? state.average(0).mul_(float(momentum)).add_(grad)
          : grad;
        return direction.mul(float(rate ?? 1e-3));
      }),
    "Adam(params, lr?, betas?, eps?)": (parameters, rate, betas, epsilon) => {
      const decays = listOf(betas ?? [0.9, 0.999]).map(float);
      if (decays.length !== 2) throw valueError("betas must be two numbers");
      return new Optimizer("Adam", parameters, (grad, state) => {
        const [mean, meanSquare] = [grad, grad.mul(grad)].map((sample, at) =>
          state
            .average(at)
            .mul_(decays[at])
            .add_(sample.mul(1 - decays[at]))
            .div(1 - decays[at] ** state.steps),
        );
        return mean.div(meanSquare.sqrt().add(float(epsilon ?? 1e-8))).mul(float(rate ?? 1e-3));
      });
    },
  }),
);
