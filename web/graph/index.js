// Backward a node at a time. index.d.ts says what each part does.
/** @import { Tensor } from "../index.js" */
import "../index.js";
import { flag, integer, optionsOf } from "../core/arguments.js";
import { badArgument, StridewiseError } from "../core/error.js";
import { DISPOSE, handleOf, wrap } from "../core/handle.js";
import { withHandles } from "../core/marshal.js";
import { check, core, stringAt, takeRecords, takeSavedTensors } from "../core/wasm.js";

/** @param {Tensor} tensor */
export function nodeId(tensor) {
  check(core.node_id(handleOf("nodeId", tensor)), "nodeId");
  return takeRecords()[0];
}

/**
 * @param {Tensor} value
 * @param {Tensor[]} inputs
 */
export function graft(value, inputs) {
  if (!Array.isArray(inputs)) throw badArgument("graft", "inputs", "an array of tensors", inputs);
  return withHandles("graft", inputs, (address) =>
    wrap(check(core.graft(handleOf("graft", value), address, inputs.length), "graft")),
  );
}

/**
 * Lends the core's pass to one call.
 * @typedef {<Result>(op: string, use: (pass: number) => Result) => Result} Borrow
 */

class GraphNode {
  #index;
  #borrow;
  /** @type {readonly (GraphNode | null)[]} */
  inputs = [];

  /**
   * @param {{id: number, op: number}} record
   * @param {number} index
   * @param {Borrow} borrow
   */
  constructor({ id, op }, index, borrow) {
    this.id = id;
    this.op = op ? stringAt(op) : null;
    this.#index = index;
    this.#borrow = borrow;
  }

  /**
   * @param {string} op
   * @param {import("../core/wasm.js").CoreFunction} fn
   * @param {(number | boolean)[]} args
   */
  #call(op, fn, ...args) {
    return this.#borrow(op, (pass) => check(fn(pass, this.#index, ...args), op));
  }

  get gradient() {
    const handle = this.#call("gradient", core.pass_gradient);
    return handle ? wrap(handle) : null;
  }

  set gradient(tensor) {
    this.#call("gradient", core.pass_replace, tensor === null ? 0 : handleOf("gradient", tensor));
  }

  /** @param {unknown} [options] */
  run(options) {
    const { checkVersions } = optionsOf("run", options, ["checkVersions"]);
    this.#call("run", core.pass_run, flag("run", "checkVersions", checkVersions, true));
  }

  /**
   * @param {number} operand
   * @param {Tensor} gradient
   */
  send(operand, gradient) {
    if (!this.inputs[integer("send", "the operand", operand)])
      throw badArgument("send", "the operand", "the place of one that requires grad", operand);
    this.#call("send", core.pass_send, operand, handleOf("send", gradient));
  }

  savedTensors() {
    this.#call("savedTensors", core.pass_saved);
    return takeSavedTensors();
  }

  free() {
    this.#call("free", core.pass_free);
  }
}

/** @param {Borrow} borrow */
function takeNodes(borrow) {
  /** @type {Map<number, {node: GraphNode, inputIds: number[]}>} */
  const byId = new Map();
  /** @type {number[]} */
  let inputIds = [];
  for (const record of /** @type {(number | {id: number, op: number})[]} */ (takeRecords())) {
    if (typeof record === "number") {
      inputIds.push(record);
    } else {
      inputIds = [];
      byId.set(record.id, { node: new GraphNode(record, byId.size, borrow), inputIds });
    }
  }
  return [...byId.values()].map(({ node, inputIds }) => {
    node.inputs = Object.freeze(inputIds.map((id) => byId.get(id)?.node ?? null));
    return /** @type {GraphNode} */ (Object.freeze(node));
  });
}

export class BackwardPass {
  #pass;
  /** A rule may call back, and the pass must not change under it. */
  #isBusy = false;

  /**
   * @param {Tensor} tensor
   * @param {Tensor | null} [gradient]
   */
  constructor(tensor, gradient = null) {
    const op = "BackwardPass";
    const seed = gradient === null ? 0 : handleOf(op, gradient);
    this.#pass = check(core.open_pass(handleOf(op, tensor), seed), op);
    this.nodes = takeNodes((op, use) => this.#borrow(op, use));
  }

  /** @type {Borrow} */
  #borrow(op, use) {
    if (!this.#pass) throw new StridewiseError("DISPOSED", `${op}: the pass was disposed`);
    if (this.#isBusy)
      throw new StridewiseError("AUTOGRAD", `${op}: the pass is in the middle of a node's run()`);
    this.#isBusy = true;
    try {
      return use(this.#pass);
    } finally {
      this.#isBusy = false;
    }
  }

  dispose() {
    if (this.#pass) this.#borrow("dispose", core.close_pass);
    this.#pass = 0;
  }

  [DISPOSE]() {
    this.dispose();
  }
}
