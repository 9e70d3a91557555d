// `optim.LBFGS`, with steps of a fixed length. It sees all its parameters as one flat vector.
import { type Instance, nativeClass } from "../../../python/classes.ts";
import { Dict } from "../../../python/containers.ts";
import { valueError } from "../../../python/errors.ts";
import { item } from "../../../python/items.ts";
import { callMethod } from "../../../python/members.ts";
import { call } from "../../../python/natives.ts";
import { float, int, type Value } from "../../../python/values.ts";
import { ask, handleOf, own, perform } from "../../common/call.ts";
import * as sw from "../../common/core.ts";
import { isComplex } from "../../common/dtypes.ts";
import { refuseIf } from "../../common/errors.ts";
import { notes } from "../../common/notes.ts";
import { session } from "../../common/session.ts";
import { write } from "../../common/write.ts";
import { gradientOf } from "../autograd/members.ts";
import { within, withoutGrad } from "../autograd/modes.ts";
import { torch } from "../library.ts";
import { TorchTensor, torchTensorOf } from "../tensor.ts";
import { groupsOf, initialize, OPTIMIZER, parametersIn } from "./optimizer.ts";

type Tensor = sw.Tensor;

/** A move along which the gradient changed by less than this says nothing of the curvature. */
const LEAST_CURVATURE = 1e-10;

const dot = (a: Tensor, b: Tensor) => Number(a.mul(b).sum().item());
const largest = (x: Tensor) => Number(x.abs().amax().item());

class Search {
  private readonly parameters: TorchTensor[];
  private readonly state: Dict;

  constructor(
    private readonly group: Dict,
    states: Value,
  ) {
    this.parameters = parametersIn(group);
    this.state = item(states, this.parameters[0]) as Dict;
    if (this.state.has("n_iter")) return;
    this.state.set("func_evals", 0n);
    this.state.set("n_iter", 0n);
    for (const name of ["old_dirs", "old_stps"]) this.state.set(name, []);
  }

  setting = (name: string) => float(item(this.group, name));
  private tensor = (name: string) => handleOf(torchTensorOf(item(this.state, name)));
  private history = (name: string) => item(this.state, name) as TorchTensor[];

  count(name: string): number {
    const count = int(item(this.state, name)) + 1;
    this.state.set(name, BigInt(count));
    return count;
  }

  private gradient(): Tensor {
    const pieces = this.parameters.map((parameter) => {
      refuseIf(isComplex(parameter.handle.dtype), "LBFGS on complex parameters");
      const gradient = gradientOf(parameter);
      return (gradient ? handleOf(gradient) : sw.zerosLike(parameter.handle)).flatten();
    });
    return sw.cat(pieces);
  }

  isFlat = () => ask(torch, () => largest(this.gradient()) <= this.setting("tolerance_grad"));

  private lastMove = () => this.tensor("d").mul(float(item(this.state, "t")));

  isStuck = () => ask(torch, () => largest(this.lastMove()) <= this.setting("tolerance_change"));

  /** Adds the last move, and what it did to the gradient, to the history. */
  private remember(gradient: Tensor): void {
    const [change, move] = [gradient.sub(this.tensor("prev_flat_grad")), this.lastMove()];
    if (!(dot(change, move) > LEAST_CURVATURE)) return;
    for (const [name, latest] of Object.entries({ old_dirs: change, old_stps: move })) {
      const list = this.history(name);
      if (list.push(own(latest) as TorchTensor) > this.setting("history_size")) list.shift();
    }
  }

  /** The two-loop recursion: the downhill direction, times the inverse Hessian that the history implies. */
  private direction(gradient: Tensor): Tensor {
    const [changes, moves] = ["old_dirs", "old_stps"].map((name) =>
      this.history(name).map(handleOf),
    );
    const curvatures = changes.map((change, at) => dot(change, moves[at]));
    const direction = gradient.neg();
    const shares: number[] = [];
    const last = changes.length - 1;
    for (let at = last; at >= 0; at--) {
      shares[at] = dot(moves[at], direction) / curvatures[at];
      direction.sub_(changes[at].mul(shares[at]));
    }
    if (last >= 0) direction.mul_(curvatures[last] / dot(changes[last], changes[last]));
    for (const [at, move] of moves.entries()) {
      direction.add_(move.mul(shares[at] - dot(changes[at], direction) / curvatures[at]));
    }
    return direction;
  }

  /** Moves the parameters, unless no direction leads downhill. Says whether it did. */
  move(): boolean {
    const isFirst = this.count("n_iter") === 1;
    const gradient = this.gradient();
    if (!isFirst) this.remember(gradient);
    const direction = this.direction(gradient);
    const length =
      this.setting("lr") * (isFirst ? Math.min(1, 1 / Number(gradient.abs().sum().item())) : 1);
    this.state.set("d", own(direction));
    this.state.set("t", length);
    this.state.set("prev_flat_grad", own(gradient));
    if (dot(gradient, direction) > -this.setting("tolerance_change")) return false;
    let start = 0;
    for (const parameter of this.parameters) {
      const { numel, shape } = parameter.handle;
      const piece = direction.narrow(0, start, numel).view(shape);
      write(parameter, () => parameter.handle.add_(piece.mul(length)));
      start += numel;
    }
    return true;
  }
}

function step(self: Instance, closure: Value): Value {
  const [group] = groupsOf(self);
  refuseIf(item(group, "line_search_fn") !== null, "LBFGS with a line search");
  const search = new Search(group, self.attribute("state"));
  const evaluate = () => {
    search.count("func_evals");
    return within({ grad: true }, () => call(closure, []));
  };
  const numberOf = (loss: Value) =>
    float(loss instanceof TorchTensor ? callMethod(loss, "item") : loss);
  const first = evaluate();
  let loss = numberOf(first);
  session.note(notes.rounding);
  for (let moves = 1; moves <= search.setting("max_iter") && !search.isFlat(); moves++) {
    const moved = withoutGrad(() => perform(torch, "step", "plain", () => search.move()));
    if (!moved || moves === search.setting("max_iter")) break;
    const before = loss;
    loss = numberOf(evaluate());
    const hasSettled = Math.abs(loss - before) < search.setting("tolerance_change");
    if (moves + 1 >= search.setting("max_eval") || hasSettled || search.isStuck()) break;
  }
  return first;
}

export const LBFGS = nativeClass("torch.optim.lbfgs.LBFGS", {
  bases: [OPTIMIZER],
  absentArguments: "",
  methods: {
    "__init__(params, lr=1, max_iter=20, max_eval?, tolerance_grad=1e-7, tolerance_change=1e-9, history_size=100, line_search_fn?)":
      (
        self,
        parameters,
        lr,
        max_iter,
        evaluations,
        tolerance_grad,
        tolerance_change,
        history_size,
        line_search_fn,
      ) => {
        const max_eval = evaluations ?? (BigInt(int(max_iter)) * 5n) / 4n;
        const settings = {
          lr,
          max_iter,
          max_eval,
          tolerance_grad,
          tolerance_change,
          history_size,
          line_search_fn,
        };
        initialize(self, parameters, new Dict(Object.entries(settings)));
        if (groupsOf(self).length === 1) return null;
        throw valueError("LBFGS doesn't support per-parameter options (parameter groups)");
      },
    "step(closure)": step,
  },
});
