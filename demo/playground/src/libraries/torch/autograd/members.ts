// The methods and attributes of a tensor that belong to autograd.
import { nodeId } from "stridewise/graph";
import { runtimeError, typeError } from "../../../python/errors.ts";
import { typeName, type Value } from "../../../python/values.ts";
import { isInexact } from "../../common/dtypes.ts";
import { refuseIf, reworded } from "../../common/errors.ts";
import { notes } from "../../common/notes.ts";
import { session } from "../../common/session.ts";
import { plain } from "../../common/table.ts";
import { historyOf, rebind, samePlace } from "../../common/write.ts";
import { sameInts } from "../../formulas/layout.ts";
import { aliasOf } from "../bridge.ts";
import { type Members, objectOf, TorchTensor } from "../tensor.ts";
import { backward, retainGrad } from "./backward.ts";
import { gradFnOf } from "./grad-fn.ts";
import { graph } from "./graph.ts";
import { gradientObject } from "./pass.ts";

/** It is no view to autograd, but shares the version counter. */
export const detached = (tensor: TorchTensor) =>
  Object.assign(aliasOf(tensor, "torch") as TorchTensor, { counter: tensor.counter });

export function setRequiresGrad({ handle }: TorchTensor, on: boolean): void {
  if (!on && !handle.isLeaf) {
    throw runtimeError(
      "you can only change requires_grad flags of leaf variables. If you want to use a computed variable in a subgraph that doesn't require differentiation use var_no_grad = var.detach().",
    );
  }
  handle.requiresGrad_(on);
}

export function registerHook(tensor: TorchTensor, hook: Value, kind: "hooks" | "laterHooks") {
  if (!tensor.handle.requiresGrad) {
    throw runtimeError("cannot register a hook on a tensor that doesn't require gradient");
  }
  const id = nodeId(tensor.handle);
  graph().needsSteps = true;
  graph().hold(id, hook);
  return graph().attach(id)[kind].add(hook);
}

export const autogradRows = plain({
  "detach(input: Tensor)": (x) => detached(objectOf(x)),
  "detach_(input: Tensor)": (x) => {
    if (objectOf(x).base) {
      throw reworded(runtimeError("Can't detach views in-place. Use detach() instead."));
    }
    return x.isLeaf ? x.requiresGrad_(false) : x.inplaceAssign(x.detach());
  },
  "backward(input, gradient=None, retain_graph: bool=None, create_graph: bool=False, inputs=None)":
    backward,
  "requires_grad_(input: Tensor, requires_grad: bool=True)": (x, on) => {
    setRequiresGrad(objectOf(x), on);
    return x;
  },
  "retain_grad(input: Tensor)": (x) => void retainGrad(objectOf(x)),
  "register_hook(input: Tensor, hook)": (x, hook) => registerHook(objectOf(x), hook, "hooks"),
  "register_post_accumulate_grad_hook(input: Tensor, hook)": (x, hook) => {
    if (x.isLeaf) return registerHook(objectOf(x), hook, "laterHooks");
    throw runtimeError("post accumulate grad hooks cannot be registered on non-leaf tensors");
  },
  "is_inference(input: Tensor)": (x) => objectOf(x).isInference,
});

export function gradientOf(tensor: TorchTensor): TorchTensor | null {
  const { handle } = tensor;
  if (!handle.isLeaf) return tensor.grad;
  const { grad } = handle;
  const known = tensor.grad?.handle;
  if (!grad) tensor.grad = null;
  else if (!known || known.disposed || !samePlace(known, grad)) {
    tensor.grad = gradientObject(grad, tensor.standsIn);
    tensor.grad.counter.isLowerBound = true;
  }
  return tensor.grad;
}

export const autogradProperties: Members["properties"] = {
  requires_grad: ({ requiresGrad }) => requiresGrad,
  is_leaf: ({ handle }) => handle.isLeaf,
  retains_grad: ({ retainsGrad }) => retainsGrad,
  grad_fn: gradFnOf,
  grad: (tensor) => {
    const isLost = !tensor.handle.isLeaf && !tensor.retainsGrad && !tensor.grad;
    if (isLost) session.note(notes.nonLeafGrad);
    return gradientOf(tensor);
  },
  data: (tensor) => aliasOf(tensor, "torch"),
};

function setGrad(tensor: TorchTensor, value: Value): void {
  if (value !== null && !(value instanceof TorchTensor)) {
    const given = typeName(value);
    throw typeError(`assigned grad expected to be a Tensor or None but got grad of type ${given}`);
  }
  if (value === tensor) throw runtimeError("can't assign Variable as its own grad");
  if (tensor.handle.isLeaf) tensor.handle.grad = value?.handle ?? null;
  tensor.grad = value;
}

/** `tensor.data = source`: other bytes, under the same place in the graph and the same counter. */
export function setData(tensor: TorchTensor, source: TorchTensor): void {
  const { handle } = tensor;
  const data = source.handle.detach();
  if (samePlace(data, handle)) return;
  const { requiresGrad, isLeaf, storage, version } = handle;
  if (requiresGrad && !isInexact(data.dtype)) {
    throw reworded(
      runtimeError(
        "data set to a tensor that requires gradients must be floating point or complex",
      ),
    );
  }
  if (historyOf(storage.id).savers.get(version)?.has(tensor.counter)) {
    graph().swapped.add(storage.id);
  }
  const isAlike =
    sameInts(data.shape, handle.shape) &&
    data.dtype === handle.dtype &&
    data.device === handle.device &&
    data.isContiguous() &&
    handle.isContiguous();
  tensor.standsIn = source.standsIn;
  if (isAlike) {
    data.shareBufferTo(handle);
    tensor.base = null;
    return;
  }
  refuseIf(!isLeaf, "an assignment of another layout to the data of a tensor that is no leaf");
  const [grad, oldNode] = [handle.grad, requiresGrad && nodeId(handle)];
  rebind(tensor, data);
  if (grad && sameInts(grad.shape, data.shape) && isInexact(data.dtype)) {
    handle.grad = grad.to(data.dtype);
  }
  if (oldNode) graph().move(oldNode, nodeId(handle.requiresGrad_()));
}

export const autogradSetters: Members["setters"] = {
  requires_grad: (tensor, on) => {
    if (typeof on !== "boolean") throw runtimeError("requires_grad must be a bool");
    if (tensor.handle.isLeaf) return setRequiresGrad(tensor, on);
    if (!on) setRequiresGrad(tensor, on);
    throw runtimeError("you can only change requires_grad flags of leaf variables.");
  },
  grad: setGrad,
  data: (tensor, data) => {
    if (data instanceof TorchTensor) return setData(tensor, data);
    throw typeError(`Variable data has to be a tensor, but got ${typeName(data)}`);
  },
};
