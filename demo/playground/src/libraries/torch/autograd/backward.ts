// The calls that start a backward pass, and their checks.
import { runtimeError } from "../../../python/errors.ts";
import { limits, overLimit } from "../../../python/limits.ts";
import { listOf, Tuple, type Value } from "../../../python/values.ts";
import * as sw from "../../common/core.ts";
import { isComplex } from "../../common/dtypes.ts";
import { refuseIf, reworded } from "../../common/errors.ts";
import { session } from "../../common/session.ts";
import { plain } from "../../common/table.ts";
import { sameInts } from "../../formulas/layout.ts";
import { objectOf, TorchTensor, torchTensorOf } from "../tensor.ts";
import { graph } from "./graph.ts";
import { type Request, runBackward } from "./pass.ts";

const oneOrMany = (value: Value) => (value instanceof TorchTensor ? [value] : listOf(value));
const sizeText = ({ shape }: sw.Tensor) => `torch.Size([${shape.join(", ")}])`;

function seedFor({ handle }: TorchTensor, given: Value, at: number): sw.Tensor | null {
  const seed = given === null ? null : torchTensorOf(given).handle;
  if (seed && !sameInts(seed.shape, handle.shape)) {
    throw runtimeError(
      `Mismatch in shape: grad_output[${at}] has a shape of ${sizeText(seed)} and output[${at}] has a shape of ${sizeText(handle)}.`,
    );
  }
  if (!handle.requiresGrad) {
    throw runtimeError(
      `element ${at} of tensors does not require grad and does not have a grad_fn`,
    );
  }
  if (seed) return seed;
  if (handle.numel !== 1)
    throw runtimeError("grad can be implicitly created only for scalar outputs");
  if (!isComplex(handle.dtype)) return null;
  throw runtimeError(
    `grad can be implicitly created only for real scalar outputs but got torch.${handle.dtype}`,
  );
}

function requestFor(
  outputs: Value,
  gradients: Value,
  retainGraph: boolean | null,
  createGraph: boolean,
): Omit<Request, "targets" | "collects"> {
  const roots = oneOrMany(outputs).map(torchTensorOf);
  const given = gradients === null ? roots.map(() => null) : oneOrMany(gradients);
  if (given.length !== roots.length) {
    throw reworded(runtimeError(`got ${roots.length} tensors and ${given.length} gradients`));
  }
  const seeds = roots.map((root, at) => seedFor(root, given[at], at));
  refuseIf(createGraph, "create_graph=True, as its gradients are first-order");
  // A pass costs about what its forward did, unless the graph is kept to be run again and again.
  if (retainGraph && !session.afford(session.liveBytes / 4)) {
    throw overLimit(limits.elements, "tensor elements of work", "Use smaller tensors.");
  }
  return { roots, seeds, retainGraph: retainGraph ?? false };
}

function targetsOf(inputs: Value): TorchTensor[] {
  const targets = oneOrMany(inputs).map(torchTensorOf);
  if (targets.length === 0) throw reworded(runtimeError("`inputs` argument cannot be empty."));
  if (targets.every(({ handle }) => handle.requiresGrad)) return targets;
  throw runtimeError("One of the differentiated Tensors does not require grad");
}

export function retainGrad(tensor: TorchTensor): void {
  if (!tensor.handle.requiresGrad) {
    throw runtimeError("can't retain_grad on Tensor that has requires_grad=False");
  }
  if (tensor.handle.isLeaf) return;
  tensor.retainsGrad = true;
  graph().needsSteps = true;
}

const gradientsHeld = () =>
  [...session.live].flatMap((tensor) =>
    tensor instanceof TorchTensor && tensor.handle.isLeaf ? (tensor.shownGradient() ?? []) : [],
  );

export function backward(
  outputs: Value,
  gradients: Value,
  retainGraph: boolean | null = false,
  createGraph = false,
  inputs: Value = null,
): undefined {
  const request = requestFor(outputs, gradients, retainGraph, createGraph);
  const targets = inputs === null ? null : targetsOf(inputs);
  targets?.forEach(retainGrad);
  const held = gradientsHeld().map((grad) => ({ grad, before: grad.handle.version }));
  runBackward({ ...request, targets, collects: true });
  // Adding to a gradient that is already there is a write.
  for (const { grad, before } of held) {
    if (!grad.handle.disposed && grad.handle.version > before) grad.counter.version++;
  }
}

export const backwardFunctions = plain({
  "backward(tensors, grad_tensors=None, retain_graph: bool=None, create_graph: bool=False, *, inputs=None)":
    backward,
  "grad(outputs, inputs, grad_outputs=None, retain_graph: bool=None, create_graph: bool=False, only_inputs: bool=True, allow_unused: bool=None, *, materialize_grads: bool=False)":
    (outputs, inputs, gradients, retainGraph, createGraph, _, allowUnused, materializes) => {
      const request = requestFor(outputs, gradients, retainGraph, createGraph);
      const targets = targetsOf(inputs);
      const found = runBackward({ ...request, targets, collects: false }).map((gradient, at) => {
        if (gradient) return objectOf(gradient);
        if (materializes) return objectOf(sw.zerosLike(targets[at].handle));
        if (allowUnused) return null;
        throw runtimeError(
          `The differentiated Tensor at index ${at} appears to not have been used in the graph. Set allow_unused=True if this is the desired behavior.`,
        );
      });
      return new Tuple(found);
    },
});
