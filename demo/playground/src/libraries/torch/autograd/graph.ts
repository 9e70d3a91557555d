// What a script has attached to the nodes of the core's graph, by their ids.
import { type BackwardPass, type GraphNode, graft, nodeId } from "stridewise/graph";
import { boundMethod, methodsOf } from "../../../python/natives.ts";
import { identityOf, PyObject, type Value } from "../../../python/values.ts";
import * as sw from "../../common/core.ts";
import { session } from "../../common/session.ts";
import type { TorchTensor } from "../tensor.ts";
import { modifiedError } from "./modified.ts";

/** What registering a hook gives. */
export class RemovableHandle extends PyObject {
  readonly typeName = "torch.utils.hooks.RemovableHandle";
  constructor(readonly remove: () => unknown) {
    super();
  }
  override attribute = (name: string) => boundMethod(handleMethods, this as RemovableHandle, name);
  override repr = () => `<${this.typeName} object at 0x${identityOf(this).toString(16)}>`;
  override enter = () => this;
  override exit(): boolean {
    this.remove();
    return false;
  }
}

const handleMethods = methodsOf<RemovableHandle>({ "remove()": (handle) => void handle.remove() });

/** Functions in the order that they were registered. */
export class Hooks {
  private readonly entries = new Set<[Value]>();

  add(hook: Value): RemovableHandle {
    const entry: [Value] = [hook];
    this.entries.add(entry);
    return new RemovableHandle(() => this.entries.delete(entry));
  }

  get all(): Value[] {
    return [...this.entries].map(([hook]) => hook);
  }
}

/** A tensor that PyTorch saves for backward, and the core does not. */
export class Saved {
  private readonly version: number;
  private readonly frame: Pick<sw.Tensor, "dtype" | "shape">;

  constructor(readonly tensor: TorchTensor) {
    this.version = tensor.counter.version;
    this.frame = { dtype: tensor.handle.dtype, shape: tensor.handle.shape };
  }

  get isStale(): boolean {
    return this.tensor.counter.version !== this.version;
  }

  check(saver: string): void {
    if (!this.isStale) return;
    const { madeBy, counter } = this.tensor;
    throw modifiedError(
      { ...this.frame, madeBy, savedVersion: this.version, currentVersion: counter.version },
      `${saver} saved it. Write to a clone(), or use the op that makes a new tensor.`,
    );
  }
}

/** The gradient rule of a graft. `inbox` has what this pass has brought to each of its outputs. */
export interface Rule {
  name: string;
  /** Gives a gradient, or null, for each input of the node. */
  run(inbox: (sw.Tensor | null)[]): (sw.Tensor | null)[];
  /** Called after a pass that does not retain the graph. */
  free?(): void;
}

export class Attachment {
  readonly hooks = new Hooks();
  /** Of a leaf: the hooks that run once its `grad` is up to date. */
  readonly laterHooks = new Hooks();
  readonly saved: { saver: string; saved: Saved }[] = [];
  rule: Rule | null = null;
  /** Of the output of a graft with a rule: which one it is. */
  output: number | null = null;
}

export class Graph {
  private readonly attachments = new Map<number, Attachment>();
  /** Whether the core's own backward() would miss something that the script asked for. */
  needsSteps = false;
  /** Whether it may hold a checkpoint, whose function the page must not run to explain an error. */
  recomputes = false;
  /** While a checkpointed function runs: the writes to outside tensors that wait for its end. */
  waiting: (() => void)[] | null = null;
  /** Whether the pass that is running wants only some gradients. */
  isSelective = false;
  /** The storages that an assignment to `data` took from their tensors. */
  readonly swapped = new Set<number>();
  /** Passes whose saved tensors stay until the next, so that the page can explain their gradients. */
  private lingering: { pass: BackwardPass; nodes: GraphNode[] }[] = [];

  constructor() {
    session.disposables.push({ dispose: () => this.freeLingering() });
  }

  at = (id: number) => this.attachments.get(id);

  attach(id: number): Attachment {
    const attachment = this.attachments.get(id) ?? new Attachment();
    this.attachments.set(id, attachment);
    return attachment;
  }

  /** Keeps values alive until a backward pass frees the node. */
  hold(id: number, ...values: Value[]): void {
    session.held.set(id, [...(session.held.get(id) ?? []), ...values]);
  }

  /** Gives a leaf's new node what its old one had. */
  move(from: number, to: number): void {
    const attachment = this.attachments.get(from);
    if (attachment) this.attachments.set(to, attachment);
  }

  get hasStaleSaves(): boolean {
    return [...this.attachments.values()].some(({ saved }) =>
      saved.some((each) => each.saved.isStale),
    );
  }

  free(node: GraphNode): void {
    node.free();
    if (node.op === null) return;
    session.held.delete(node.id);
    this.at(node.id)?.rule?.free?.();
  }

  freeLater(pass: BackwardPass, nodes: GraphNode[]): void {
    this.lingering.push({ pass, nodes });
  }

  freeLingering(): void {
    for (const { pass, nodes } of this.lingering.splice(0)) {
      for (const node of nodes) this.free(node);
      pass.dispose();
    }
  }
}

export const graph = () => session.state(Graph);

/** Runs `body`, which may run a checkpointed function, and then the writes that waited for that. */
export function thenWaitingWrites(body: () => unknown): undefined {
  const state = graph();
  if (state.waiting) return void body();
  const waiting: (() => void)[] = [];
  state.waiting = waiting;
  try {
    body();
  } finally {
    state.waiting = null;
  }
  for (const write of waiting) write();
  session.held.delete(waiting);
}

/**
 * Puts a write off until the checkpointed function that is running ends, since the core lets no such
 * function write to a tensor from outside. `uses` stay alive until then.
 */
export function afterCheckpoint(uses: Value[], write: () => void): void {
  const { waiting } = graph();
  waiting?.push(write);
  session.held.set(waiting, [...(session.held.get(waiting) ?? []), ...uses]);
}

/** Has backward fail at `result` if `tensor` is written to before then. */
export function alsoSave(result: sw.Tensor, saver: string, tensor: TorchTensor): void {
  if (!result.requiresGrad || !session.gradEnabled || session.tracing) return;
  graph()
    .attach(nodeId(result))
    .saved.push({ saver, saved: new Saved(tensor) });
}

/**
 * Makes a node with this rule over `inputs`. Gives its id, and the function that puts an output on
 * top of it.
 */
export function graftRule(rule: Rule, inputs: sw.Tensor[]) {
  sw.endListing("a function with its own backward needs customOp(), or stridewise/graph.");
  const hub = graft(sw.zeros([]), inputs);
  const id = nodeId(hub);
  graph().needsSteps = true;
  graph().attach(id).rule = rule;
  const output = (value: sw.Tensor, at: number) => {
    const grafted = graft(value, [hub]);
    graph().attach(nodeId(grafted)).output = at;
    return grafted;
  };
  return { id, output };
}
