// Derivatives of a script's function: `torch.autograd.functional`, and `gradcheck`.
import { runtimeError } from "../../../python/errors.ts";
import { call } from "../../../python/natives.ts";
import { sequenceOf, Tuple, type Value } from "../../../python/values.ts";
import { spend, tuple } from "../../common/call.ts";
import * as sw from "../../common/core.ts";
import { isComplex } from "../../common/dtypes.ts";
import { refuseIf, reworded } from "../../common/errors.ts";
import { plain } from "../../common/table.ts";
import { range } from "../../formulas/layout.ts";
import { objectOf, TorchTensor, torchTensorOf } from "../tensor.ts";
import { needsGrad } from "./function.ts";
import { within } from "./modes.ts";
import { runBackward } from "./pass.ts";

type Tensor = sw.Tensor;

/** What a pass takes however small its tensors are, in elements of work. */
const PASS_COST = 100_000;

const itemsIn = (value: Value) => sequenceOf(value) ?? [value];
const asGiven = (given: Value, parts: (Tensor | Value)[]) =>
  given instanceof Tuple ? tuple(parts) : parts[0];

/** The gradient of each input, with zeros for one that the outputs do not depend on. */
function pullBack(outputs: TorchTensor[], seeds: Tensor[], inputs: TorchTensor[]): Tensor[] {
  spend(PASS_COST);
  const roots = outputs.filter(needsGrad);
  const request = { roots, seeds: seeds.filter((_, at) => needsGrad(outputs[at])) };
  const found =
    roots.length > 0
      ? runBackward({ ...request, retainGraph: true, targets: inputs, collects: false })
      : [];
  return inputs.map(({ handle }, at) => found[at] ?? sw.zerosLike(handle));
}

/** For each input, the derivatives as [elements of the output, elements of the input]. */
function jacobians(output: TorchTensor, inputs: TorchTensor[]): Tensor[] {
  const { numel, shape, dtype } = output.handle;
  spend(numel ** 2);
  const seeds = sw.eye(numel, { dtype }).unbind();
  const rows = seeds.map((seed) => pullBack([output], [seed.view(shape)], inputs));
  return inputs.map((_, at) => sw.stack(rows.map((row) => row[at].flatten())));
}

/** Runs the function on new leaves. */
function trial(fn: Value, given: Value, createGraph: boolean) {
  refuseIf(createGraph, "create_graph=True, as its gradients are first-order");
  const inputs = itemsIn(given).map(
    (each) => torchTensorOf(torchTensorOf(each).do("detach")).do("requires_grad_") as TorchTensor,
  );
  const result = within({ grad: true }, () => call(fn, inputs));
  return { inputs, result, outputs: itemsIn(result).map(torchTensorOf) };
}

export const derivativeRows = plain({
  "jacobian(func, inputs, create_graph: bool=False, *, vectorize: bool=False)": (
    fn,
    given,
    createGraph,
  ) => {
    const { inputs, result, outputs } = trial(fn, given, createGraph);
    const byOutput = outputs.map((output) =>
      asGiven(
        given,
        jacobians(output, inputs).map((matrix, at) =>
          matrix.view([...output.handle.shape, ...inputs[at].handle.shape]),
        ),
      ),
    );
    return asGiven(result, byOutput);
  },
  "vjp(func, inputs, v=None, create_graph: bool=False)": (fn, given, vectors, createGraph) => {
    const { inputs, result, outputs } = trial(fn, given, createGraph);
    if (vectors === null && (outputs.length > 1 || outputs[0].handle.numel > 1)) {
      throw reworded(runtimeError("The vector v can only be None for a result of one element."));
    }
    const seeds = itemsIn(vectors ?? outputs[0].do("new_ones", outputs[0].attribute("shape")));
    const gradients = pullBack(
      outputs,
      seeds.map((seed) => torchTensorOf(seed).handle),
      inputs,
    );
    const values = outputs.map((output) => output.do("detach"));
    return tuple([asGiven(result, values), asGiven(given, gradients)]);
  },
});

const outputsOf = (fn: Value, args: Value[]) =>
  itemsIn(call(fn, args)).filter((each) => each instanceof TorchTensor);

/** For each output, its derivatives by one argument from central differences. */
function estimated(fn: Value, args: Value[], input: TorchTensor, eps: number): Tensor[] {
  const start = input.handle.detach();
  const columns = range(start.numel).map((place) => {
    spend(PASS_COST);
    const [above, below] = [eps, -eps].map((shift) => {
      const moved = start.flatten().clone();
      moved.select(0, place).add_(shift);
      const moving = objectOf(moved.view(start.shape));
      const shifted = args.map((arg) => (arg === input ? moving : arg));
      return outputsOf(fn, shifted).map(({ handle }) => handle.detach().flatten().to("float64"));
    });
    return above.map((value, at) => value.sub(below[at]).div(2 * eps));
  });
  return columns[0].map((_, at) =>
    sw.stack(
      columns.map((column) => column[at]),
      1,
    ),
  );
}

export const gradcheckRows = plain({
  "gradcheck(func, inputs, *, eps: float=1e-06, atol: float=1e-05, rtol: float=0.001, raise_exception: bool=True)":
    (fn, given, eps, atol, rtol, raises) => {
      const args = itemsIn(given);
      const inputs = args.filter(needsGrad).map(torchTensorOf);
      refuseIf(
        inputs.length === 0 || inputs.some(({ handle }) => isComplex(handle.dtype)),
        "gradcheck() without a real input that requires grad",
      );
      const exact = outputsOf(fn, args).map((y) => needsGrad(y) && jacobians(y, inputs));
      for (const [at, input] of inputs.entries()) {
        const wrong = estimated(fn, args, input, eps).findIndex((guess, output) => {
          const matrices = exact[output];
          const allowed = guess.abs().mul(rtol).add(atol);
          return matrices && !matrices[at].sub(guess).abs().le(allowed).all().item();
        });
        if (wrong < 0) continue;
        if (!raises) return false;
        const text = `Jacobian mismatch for output ${wrong} with respect to input ${at}`;
        throw reworded(runtimeError(text));
      }
      return true;
    },
});
