// A tensor's `grad_fn`: its name, and the nodes that it leads to.
import { nodeId } from "stridewise/graph";
import { attributeError, unsupported } from "../../../python/errors.ts";
import { Native } from "../../../python/natives.ts";
import { identityOf, PyObject, Tuple, type Value } from "../../../python/values.ts";
import type { Call } from "../../common/call.ts";
import { session } from "../../common/session.ts";
import type { TorchTensor } from "../tensor.ts";

/** The calls that are one node in PyTorch too, by how many operands that node leads to. */
const ARITIES: [number, RegExp][] = [
  [2, /^(add|sub|mul|div|mm|mv|dot|mse_loss|Pow1)$/],
  [1, /^(pow|square|neg|exp|log|sqrt|abs|sin|cos|tanh|sigmoid|relu|t|view|clone)$/],
  [1, /^(sum|mean|Sum1|Mean1)$/],
];

class GradFn extends PyObject {
  /** Undefined where PyTorch's graph has nodes that the playground does not know. */
  next: (GradFn | null)[] | undefined;

  constructor(
    readonly typeName: string,
    readonly leaf: TorchTensor | null = null,
  ) {
    super();
    if (leaf) this.next = [];
  }

  override attribute(name: string): Value | undefined {
    if (name === "name") {
      return new Native(name, () => `${this.leaf ? "torch::autograd::" : ""}${this.typeName}`);
    }
    if (name === "next_functions" && this.next) {
      return new Tuple(this.next.map((node) => new Tuple([node, 0n])));
    }
    if (name !== "variable") return undefined;
    if (!this.leaf) throw attributeError(`'${this.typeName}' object has no attribute 'variable'`);
    if (session.live.has(this.leaf)) return this.leaf;
    throw unsupported("the variable of a leaf that the script no longer holds");
  }

  override repr = () =>
    `<${/Backward$/.test(this.typeName) ? "torch.autograd.function." : ""}${this.typeName} object at 0x${identityOf(this).toString(16)}>`;
}

/** The latest node of each tensor, with the id of the core's. */
const nodes = new WeakMap<TorchTensor, { id: number; node: GradFn }>();

function nodeOf(tensor: TorchTensor): GradFn | null {
  const { handle, madeBy } = tensor;
  if (!handle.requiresGrad) return null;
  const [id, known] = [nodeId(handle), nodes.get(tensor)];
  if (known?.id === id) return known.node;
  const node = handle.isLeaf
    ? new GradFn("AccumulateGrad", tensor)
    : new GradFn(madeBy ?? "AsStridedBackward0");
  nodes.set(tensor, { id, node });
  return node;
}

export const gradFnOf = (tensor: TorchTensor): Value =>
  tensor.handle.isLeaf ? null : nodeOf(tensor);

/** Links the node of a call's result to those of its arguments, if PyTorch's is linked so. */
export function linkNodes({ name, inputs, results, isRenamed }: Call): void {
  const [arity] = ARITIES.find(([, names]) => names.test(name)) ?? [];
  const readsPiece = inputs.some((input) => (input as TorchTensor).outputNumber > 0);
  if (!arity || isRenamed || readsPiece || results.length !== 1 || inputs.length > arity) return;
  const node = nodeOf(results[0] as TorchTensor);
  if (!node || node.leaf) return;
  const next = (inputs as TorchTensor[]).map(nodeOf);
  // A number has no node.
  node.next = next.length < arity ? [...next, null] : next;
}
