// PyTorch's autograd surface: backward, gradients and no_grad.
import { call, Module, Native } from "../../python/natives.ts";
import { PyObject, Token, truth, type Value } from "../../python/values.ts";
import { spend } from "../common/call.ts";
import { notes } from "../common/notes.ts";
import { session } from "../common/session.ts";
import { plain, Table } from "../common/table.ts";
import { rebind, samePlace } from "../common/write.ts";
import { sameInts } from "../formulas/layout.ts";
import { aliasOf } from "./bridge.ts";
import { torch } from "./library.ts";
import { type Members, objectOf, type TorchTensor, torchTensorOf } from "./tensor.ts";

/** It is no view to autograd, but shares the version counter. */
export const detached = (tensor: TorchTensor) =>
  Object.assign(aliasOf(tensor, "torch") as TorchTensor, { counter: tensor.counter });

export const autogradRows = plain({
  "detach(input: Tensor)": (x) => detached(objectOf(x)),
  "backward(input: Tensor, gradient: Tensor=None, retain_graph: bool=None)": (
    x,
    gradient,
    retainGraph,
  ) => {
    // The graph holds no more than is in memory, and backward passes over that about once.
    spend(session.liveBytes / 4);
    if (retainGraph) x.backward(gradient, { retainGraph });
    else x.backward(gradient ?? undefined);
  },
  "requires_grad_(input: Tensor, requires_grad: bool=True)": (x, on) => x.requiresGrad_(on),
});

function gradientOf(tensor: TorchTensor): Value {
  if (!tensor.handle.isLeaf) session.note(notes.nonLeafGrad);
  const { grad } = tensor.handle;
  if (!grad) tensor.grad = null;
  else if (!tensor.grad || !samePlace(tensor.grad.handle, grad)) tensor.grad = objectOf(grad);
  return tensor.grad;
}

export const autogradProperties: Members["properties"] = {
  requires_grad: ({ handle }) => handle.requiresGrad,
  is_leaf: ({ handle }) => handle.isLeaf,
  grad_fn: ({ handle, madeBy }) =>
    handle.isLeaf ? null : new Token("grad_fn", `<${madeBy} object at 0x7f00>`),
  grad: gradientOf,
  data: (tensor) => aliasOf(tensor, "torch"),
};

export const autogradSetters: Members["setters"] = {
  requires_grad: ({ handle }, on) => void handle.requiresGrad_(truth(on)),
  grad: (tensor, grad) => {
    tensor.grad = grad === null ? null : torchTensorOf(grad);
    tensor.handle.grad = tensor.grad?.handle ?? null;
  },
  data: (tensor, data) => {
    const { handle } = torchTensorOf(data);
    if (samePlace(handle, tensor.handle)) return;
    const { requiresGrad, grad } = tensor.handle;
    rebind(tensor, handle.detach());
    if (requiresGrad) tensor.handle.requiresGrad_();
    if (grad && sameInts(grad.shape, handle.shape)) tensor.handle.grad = grad;
  },
};

/** `torch.no_grad()`, as a `with` block or as a decorator. */
export class NoGrad extends PyObject {
  readonly typeName = "no_grad";
  private before = true;

  override enter(): Value {
    this.before = session.gradEnabled;
    session.gradEnabled = false;
    return null;
  }
  override exit(): boolean {
    session.gradEnabled = this.before;
    return false;
  }
  override call([fn = null]: Value[]): Value {
    return new Native("no_grad", (...args) => withoutGrad(() => call(fn, ...args)), fn);
  }
}

export function withoutGrad<Result>(body: () => Result): Result {
  const block = new NoGrad();
  block.enter();
  try {
    return body();
  } finally {
    block.exit();
  }
}

export const autogradFunctions = plain({
  "no_grad()": () => new NoGrad(),
  "is_grad_enabled()": () => session.gradEnabled,
});

export const autogradModule = new Module(
  "torch.autograd",
  new Table(
    torch,
    "torch.autograd",
    plain({
      "Variable(data: Tensor, requires_grad: bool=False)": (x, on) =>
        detached(objectOf(x)).handle.requiresGrad_(on),
      "set_detect_anomaly(mode: bool)": () => void session.note(notes.anomaly),
    }),
  ).functions(),
);
