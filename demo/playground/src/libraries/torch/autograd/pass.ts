// A backward pass as PyTorch runs it. The core's own checks everything first and changes nothing if
// it fails. PyTorch's checks each node when it gets there, and fills each leaf as soon as it can.

import { BackwardPass, type GraphNode, graft, nodeId } from "stridewise/graph";
import { runtimeError, typeError } from "../../../python/errors.ts";
import { call } from "../../../python/natives.ts";
import { typeName } from "../../../python/values.ts";
import * as sw from "../../common/core.ts";
import { inPython, reworded } from "../../common/errors.ts";
import { notes } from "../../common/notes.ts";
import { session } from "../../common/session.ts";
import { dropValues, historyOf } from "../../common/write.ts";
import { sameInts } from "../../formulas/layout.ts";
import { backwardName } from "../backward-names.ts";
import { objectOf, TorchTensor } from "../tensor.ts";
import { graph, thenWaitingWrites } from "./graph.ts";
import { Modes, within } from "./modes.ts";
import { type Culprit, modifiedError } from "./modified.ts";

export interface Request {
  roots: TorchTensor[];
  /** For each root its gradient, or null for 1. */
  seeds: (sw.Tensor | null)[];
  retainGraph: boolean;
  /** The tensors whose gradients are wanted, if not every leaf's. */
  targets: TorchTensor[] | null;
  /** Whether the gradients go into `grad`, or are only returned. */
  collects: boolean;
}

/** A gradient as the script sees it. */
export function gradientObject(handle: sw.Tensor, standsIn: boolean): TorchTensor {
  return Object.assign(objectOf(handle), { standsIn: standsIn && handle.device === "meta" });
}

const liveTensors = () => [...session.live].filter((tensor) => tensor instanceof TorchTensor);

const byNode = (tensors: TorchTensor[]) =>
  new Map(
    tensors.filter(({ handle }) => handle.requiresGrad).map((each) => [nodeId(each.handle), each]),
  );

/** The nodes in the order that they run: each leaf comes straight after the last that feeds it. */
function schedule(nodes: readonly GraphNode[]): GraphNode[] {
  const lastFeeder = new Map(nodes.flatMap((node) => node.inputs.map((input) => [input, node])));
  const isFilledBy = (node: GraphNode) => (input: GraphNode | null) =>
    input?.op === null && lastFeeder.get(input) === node;
  return nodes
    .filter((node) => node.op !== null)
    .flatMap((node) => [
      node,
      ...(new Set(node.inputs.filter(isFilledBy(node))) as Set<GraphNode>),
    ]);
}

function checkHookResult(result: unknown, gradient: sw.Tensor): asserts result is TorchTensor {
  if (!(result instanceof TorchTensor)) {
    throw typeError(`expected Variable, but hook returned '${typeName(result as never)}'`);
  }
  const { dtype, shape } = result.handle;
  if (dtype === gradient.dtype && sameInts(shape, gradient.shape)) return;
  const what = dtype === gradient.dtype ? "size" : "type";
  throw reworded(runtimeError(`hook has changed the ${what} of value`));
}

/** A tensor that the core saved, as PyTorch would have saved it. */
function culpritOf(saved: sw.SavedTensor): Culprit {
  const { op, role, shape, strides, offset, storageId, modifiedBy } = saved;
  if (role === "output") return { ...saved, madeBy: backwardName(op) };
  const sharers = liveTensors().filter(({ handle }) => handle.storage.id === storageId);
  const isTracked = sharers.length === 0 || sharers.some(({ handle }) => handle.requiresGrad);
  if (op === "linear" && role === "second operand") {
    return { ...saved, shape: shape.toReversed(), madeBy: isTracked ? "AsStrided" : null };
  }
  if (!isTracked) return { ...saved, madeBy: null };
  if (sharers.length === 0) return { ...saved, madeBy: backwardName(modifiedBy ?? "") };
  const owner = sharers.find(
    ({ base, handle }) =>
      !base &&
      handle.requiresGrad &&
      handle.offset === offset &&
      sameInts([...handle.shape, ...handle.strides], [...shape, ...strides]),
  );
  return { ...saved, madeBy: owner ? owner.madeBy : "AsStrided" };
}

class Pass {
  private readonly core: BackwardPass;
  private readonly targets: Map<number, TorchTensor> | null;
  private readonly retainers = byNode(liveTensors().filter(({ retainsGrad }) => retainsGrad));
  private readonly leaves = byNode(liveTensors().filter(({ handle }) => handle.isLeaf));
  private readonly standsIn: boolean;
  /** The nodes from which a wanted gradient can be reached. */
  private readonly needed = new Set<GraphNode | null>();
  private readonly inboxes = new Map<GraphNode | null, (sw.Tensor | null)[]>();
  private readonly ran: GraphNode[] = [];
  private hasEscape = false;
  readonly found = new Map<number, sw.Tensor>();

  constructor(
    private readonly request: Request,
    /** Whether the page has seen the core refuse this pass. */
    private isExplained: boolean,
  ) {
    const { roots, targets } = request;
    this.targets = targets && byNode(targets);
    this.standsIn = roots.some(({ standsIn }) => standsIn);
    this.core = new BackwardPass(
      graft(
        sw.zeros([]),
        roots.map(({ handle }) => handle),
      ),
    );
    for (const node of this.core.nodes.toReversed()) {
      if ((this.targets?.has(node.id) ?? true) || this.leadsOn(node)) this.needed.add(node);
    }
  }

  private leadsOn = (node: GraphNode) => node.inputs.some((input) => this.needed.has(input));

  run(): void {
    const { roots, seeds, retainGraph } = this.request;
    const [start, ...nodes] = schedule(this.core.nodes);
    let lingers = false;
    try {
      for (const [at, { handle }] of roots.entries()) {
        const seed = seeds[at] ?? sw.onesLike(handle);
        start.send(at, handle.device === "meta" ? seed.to("meta") : seed);
      }
      for (const node of nodes) if (this.needed.has(node)) sw.scope(() => this.visit(node));
      if (retainGraph) return;
      lingers = this.hasEscape;
      if (lingers) graph().freeLater(this.core, this.ran);
      else for (const node of this.ran) graph().free(node);
    } finally {
      if (!lingers) this.core.dispose();
    }
  }

  private visit(node: GraphNode): void {
    const attachment = graph().at(node.id);
    const gradient = this.hooked(node);
    const target = this.targets?.get(node.id);
    if (gradient && !this.request.collects && target) {
      this.found.set(node.id, gradientObject(gradient, this.standsIn).handle);
    }
    if (node.op === null) {
      if (gradient && this.request.collects) this.collect(node, gradient);
      return;
    }
    const retainer = this.retainers.get(node.id);
    if (gradient && retainer) this.retain(retainer, gradient);
    if (!this.leadsOn(node)) return;
    for (const { saver, saved } of attachment?.saved ?? []) saved.check(saver);
    if (attachment?.rule) {
      const gradients = attachment.rule.run(this.inboxes.get(node) ?? []);
      for (const [at, each] of gradients.entries())
        if (each && node.inputs[at]) node.send(at, each);
    } else if (attachment && attachment.output !== null) {
      const inbox = this.inboxes.get(node.inputs[0]) ?? [];
      inbox[attachment.output] = gradient && gradientObject(gradient, this.standsIn).handle;
      this.inboxes.set(node.inputs[0], inbox);
    } else {
      this.runRule(node);
    }
    this.ran.push(node);
    if (session.state(Modes).findsNan) this.findNan(node);
  }

  /** The node's gradient, once its hooks have had it. */
  private hooked(node: GraphNode): sw.Tensor | null {
    const { gradient } = node;
    const hooks = graph().at(node.id)?.hooks.all ?? [];
    if (!gradient || hooks.length === 0) return gradient;
    let current = gradientObject(gradient, this.standsIn);
    for (const hook of hooks) {
      const result = call(hook, [current]) ?? current;
      checkHookResult(result, gradient);
      current = result;
    }
    node.gradient = current.handle;
    return node.gradient;
  }

  private collect(node: GraphNode, gradient: sw.Tensor): void {
    const leaf = this.leaves.get(node.id);
    if (gradient.device === "meta" && this.standsIn && leaf?.handle.device !== "meta") {
      // The gradient has no values, so neither will the leaf once it is updated.
      if (!leaf) return;
      dropValues(leaf);
      leaf.handle.grad = sw.emptyLike(leaf.handle);
      return;
    }
    node.run();
    if (leaf) for (const hook of graph().at(node.id)?.laterHooks.all ?? []) call(hook, [leaf]);
  }

  private retain(tensor: TorchTensor, gradient: sw.Tensor): void {
    const sum = tensor.grad ? tensor.grad.handle.add(gradient) : gradient.clone().contiguous();
    tensor.grad = gradientObject(sum, this.standsIn);
  }

  private runRule(node: GraphNode): void {
    const saves = node.savedTensors();
    if (saves.some(({ storageId, role }) => role !== "output" && graph().swapped.has(storageId))) {
      session.note(notes.swappedData);
    }
    // PyTorch does not look at what a checkpointed function has captured.
    const stale = saves.filter(({ modifiedBy, role }) => modifiedBy && role !== "captured tensor");
    if (stale.length > 0) this.explain();
    const escapes = stale.every(({ storageId, savedVersion, currentVersion }) =>
      historyOf(storageId).escapes(savedVersion, currentVersion),
    );
    if (stale.length > 0 && escapes) {
      this.hasEscape = true;
      session.note(notes.escaped);
    }
    const checkVersions = !escapes || saves.every(({ modifiedBy }) => !modifiedBy);
    try {
      thenWaitingWrites(() => node.run({ checkVersions }));
    } catch (error) {
      if (escapes || !(error instanceof sw.StridewiseError) || error.code !== "VERSION")
        throw error;
      const saved = stale.find(({ storageId }) => storageId === error.storageId) ?? stale[0];
      throw modifiedError(culpritOf(saved), inPython(error));
    }
  }

  /** The page draws its account of an overwritten tensor when the core refuses a whole pass. */
  private explain(): void {
    const { roots, seeds } = this.request;
    if (this.isExplained || roots.length > 1 || graph().recomputes) return;
    this.isExplained = true;
    tryWholePass(roots[0].handle, seeds[0], true);
  }

  private findNan(node: GraphNode): void {
    const hasNan = (input: GraphNode | null) => {
      const gradient = this.needed.has(input) && input?.gradient;
      return gradient && gradient.device !== "meta" && gradient.isnan().any().item();
    };
    const at = node.inputs.findIndex(hasNan);
    if (at < 0) return;
    const name = graph().at(node.id)?.rule?.name ?? backwardName(node.op ?? "");
    throw reworded(runtimeError(`Function '${name}' returned nan values in its ${at}th output.`));
  }
}

/** Runs the core's own backward(). Gives false if that refuses the graph, and so changes nothing. */
function tryWholePass(root: sw.Tensor, seed: sw.Tensor | null, retainGraph: boolean): boolean {
  try {
    if (retainGraph) root.backward(seed, { retainGraph });
    else if (seed) root.backward(seed);
    else root.backward();
    return true;
  } catch (error) {
    const refuses = error instanceof sw.StridewiseError && /^(VERSION|AUTOGRAD)$/.test(error.code);
    if (refuses) return false;
    throw error;
  }
}

/** Gives the gradient of each target, unless the request collects them. */
export function runBackward(request: Request): (sw.Tensor | null)[] {
  const { roots, seeds, retainGraph, targets } = request;
  const state = graph();
  state.freeLingering();
  const isPlain =
    roots.length === 1 &&
    !roots[0].standsIn &&
    !targets &&
    !state.needsSteps &&
    state.swapped.size === 0 &&
    !state.hasStaleSaves &&
    !session.state(Modes).findsNan;
  if (isPlain && tryWholePass(roots[0].handle, seeds[0], retainGraph)) return [];
  if (!isPlain) sw.endListing("this pass goes a node at a time, with stridewise/graph.");
  const pass = new Pass(request, isPlain);
  const wasSelective = state.isSelective;
  state.isSelective = targets !== null;
  try {
    within({ grad: false, heldOff: !session.gradEnabled }, () => pass.run());
  } finally {
    state.isSelective = wasSelective;
  }
  sw.endListing("PyTorch goes on with a gradient that stridewise refuses to give.");
  return (targets ?? []).map(({ handle }) => pass.found.get(nodeId(handle)) ?? null);
}
