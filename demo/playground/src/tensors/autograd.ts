// PyTorch's autograd surface: backward, gradients and no_grad.
import { unsupported } from "../python/errors.ts";
import { call, Native, type Table } from "../python/natives.ts";
import { PyObject, Token, truth, type Value } from "../python/values.ts";
import { differences } from "./differences.ts";
import { onRefusal, rebind, samePlace } from "./moves.ts";
import { backwardName } from "./print.ts";
import type { Session } from "./session.ts";
import { type Library, type PyTensor, tensorOf } from "./tensor.ts";

export const detached = (tensor: PyTensor) => tensor.session.adopt(tensor.handle.detach(), "torch");

function backward({ handle: root, session }: PyTensor, seed: Value, retain: Value): undefined {
  const gradient = seed === null ? null : tensorOf(seed).handle;
  // The graph holds no more than is in memory, and backward passes over that about once.
  session.spend(session.liveBytes / 4);
  const run = () => {
    if (truth(retain)) root.backward(gradient, { retainGraph: true });
    else if (gradient) root.backward(gradient);
    else root.backward();
  };
  onRefusal("VERSION", run, (error) => {
    session.effects.trouble = { kind: "version", error, root, gradient };
  });
  session.effects.ranBackward = true;
}

export const autogradMethods: Table<PyTensor> = {
  "detach()": detached,
  "backward(gradient?, retain_graph?)": backward,
  "requires_grad_(requires_grad?)": (t, on) => {
    t.handle.requiresGrad_(truth(on ?? true));
    return t;
  },
  "retain_grad|register_hook(*hook)": () => {
    throw unsupported("hooks or retain_grad()", "Only leaves collect a gradient here.");
  },
};

export const autogradProperties: Library["properties"] = {
  requires_grad: (t) => t.handle.requiresGrad,
  is_leaf: (t) => t.handle.isLeaf,
  _version: (t) => BigInt(t.handle.version),
  grad_fn: ({ handle: { gradFn } }) => gradFn && new Token("grad_fn", `<${backwardName(gradFn)}>`),
  grad: ({ handle, session }) => {
    if (!handle.isLeaf) session.note(differences.nonLeafGrad);
    const { grad } = handle;
    return grad && session.adopt(grad, "torch");
  },
  data: (t) => {
    t.session.note(differences.data);
    return detached(t);
  },
};

export const autogradSetters: Library["setters"] = {
  requires_grad: (t, on) => void t.handle.requiresGrad_(truth(on)),
  grad: (t, grad) => {
    t.handle.grad = grad === null ? null : tensorOf(grad).handle;
  },
  data: (t, data) => {
    const { handle } = tensorOf(data);
    if (samePlace(handle, t.handle)) return;
    const { requiresGrad, grad } = t.handle;
    rebind(t, handle.detach());
    if (requiresGrad) t.handle.requiresGrad_();
    if (grad && String(grad.shape) === String(handle.shape)) t.handle.grad = grad;
  },
};

/** `torch.no_grad()`, as a `with` block or as a decorator. */
export class NoGrad extends PyObject {
  readonly typeName = "no_grad";
  constructor(private readonly session: Session) {
    super();
  }

  private before = true;

  override enter(): Value {
    this.before = this.session.gradEnabled;
    this.session.gradEnabled = false;
    return null;
  }

  override exit(): boolean {
    this.session.gradEnabled = this.before;
    return false;
  }

  within<T>(body: () => T): T {
    const block = new NoGrad(this.session);
    block.enter();
    try {
      return this.session.sw.noGrad(body);
    } finally {
      block.exit();
    }
  }

  override call([fn = null]: Value[]): Value {
    return new Native("no_grad", (...args) => this.within(() => call(fn, ...args)), fn);
  }
}
