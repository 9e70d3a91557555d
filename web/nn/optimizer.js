// What every optimiser does. All that changes from step to step is held in tensors, so that a
// traced step stays right when it is replayed.
/** @import { DType, Tensor } from "../index.js" */
import { badArgument, StridewiseError } from "../core/error.js";
import { handleOf, isTensor } from "../core/handle.js";
import { full, keep, noGrad, scope, zerosLike } from "../index.js";

/**
 * @typedef {object} Rule
 * @property {(zerosLikeWeight: () => Tensor) => Tensor[]} start the state of one weight
 * @property {(weight: Tensor, grad: Tensor, lr: Tensor, state: Tensor[]) => Tensor[]} next
 *   the new weight and then the new state. It writes to none of its arguments.
 */

/**
 * @param {string} op
 * @param {string} name
 * @param {unknown} value
 */
export function nonNegative(op, name, value, below = Number.POSITIVE_INFINITY) {
  if (typeof value === "number" && value >= 0 && value < below) return value;
  const bound = Number.isFinite(below) ? ` and below ${below}` : "";
  throw badArgument(op, name, `a finite number, at least 0${bound}`, value);
}

/** @type {(weight: Tensor) => DType} */
const workingDtype = ({ dtype }) => (dtype === "float64" ? dtype : "float32");

/**
 * @param {string} op
 * @param {unknown} parameters
 */
function checkedWeights(op, parameters) {
  if (isTensor(parameters) || !(Symbol.iterator in Object(parameters))) {
    const wanted = "a list of tensors, such as [weight] or Object.values(weights)";
    throw badArgument(op, "the parameters", wanted, parameters);
  }
  // Weights that two layers share step once.
  const weights = [...new Set(/** @type {Iterable<Tensor>} */ (parameters))];
  if (weights.length === 0) throw new StridewiseError("ARGUMENT", `${op}: there are no parameters`);
  weights.forEach((weight, i) => {
    handleOf(op, weight);
    const { dtype, shape, strides, gradFn } = weight;
    const which = `${op}: parameter ${i}, of shape [${shape.join(", ")}],`;
    if (!dtype.includes("float"))
      throw new StridewiseError("DTYPE", `${which} is ${dtype}, but must be floating`);
    if (gradFn) {
      const message = `${which} was made by ${gradFn}, so it gets no grad; call requiresGrad_() last`;
      throw new StridewiseError("AUTOGRAD", message);
    }
    if (shape.some((size, dim) => size > 1 && strides[dim] === 0))
      throw new StridewiseError("SELF_OVERLAP", `${which} repeats its elements; clone() it first`);
  });
  return weights;
}

export class Optimizer {
  #name;
  #rule;
  #weights;
  #states;
  #lr;
  #lrTensor;

  /**
   * @param {string} name
   * @param {unknown} parameters
   * @param {unknown} lr
   * @param {Rule} rule
   */
  constructor(name, parameters, lr, rule) {
    this.#name = name;
    this.#rule = rule;
    this.#weights = checkedWeights(name, parameters);
    this.#lr = nonNegative(name, "lr", lr);
    const [lrTensor, states] = scope(
      () =>
        /** @type {const} */ ([
          full([], this.#lr, { dtype: "float64" }),
          this.#weights.map((weight) =>
            rule.start(() => zerosLike(weight, { dtype: workingDtype(weight) })),
          ),
        ]),
    );
    this.#lrTensor = keep(lrTensor);
    this.#states = states.map((state) => state.map((tensor) => keep(tensor)));
  }

  get lr() {
    return this.#lr;
  }

  set lr(value) {
    this.#checkAlive();
    this.#lrTensor.fill_(nonNegative(this.#name, "lr", value));
    this.#lr = value;
  }

  #checkAlive() {
    if (!this.#lrTensor.disposed) return;
    throw new StridewiseError(
      "DISPOSED",
      `${this.#name}: the optimiser was disposed; make a new one`,
    );
  }

  /**
   * Each tensor that a step changes for one weight, with its new value.
   * @param {Tensor} weight
   * @param {Tensor[]} state
   */
  #writesFor(weight, state) {
    const { grad } = weight;
    if (!grad) return [];
    const dtype = workingDtype(weight);
    const values = this.#rule.next(weight.to(dtype), grad.to(dtype), this.#lrTensor, state);
    return [weight, ...state].map((target, i) => [target, values[i]]);
  }

  // Every new value is found before the first is written, so a step that fails changes nothing.
  step() {
    this.#checkAlive();
    scope(() =>
      noGrad(() => {
        const writes = this.#weights.flatMap((weight, i) =>
          scope(() => this.#writesFor(weight, this.#states[i])),
        );
        for (const [target, value] of writes) target.copy_(value);
      }),
    );
  }

  zeroGrad() {
    this.#checkAlive();
    for (const weight of this.#weights) weight.grad = null;
  }

  dispose() {
    for (const tensor of [this.#lrTensor, ...this.#states.flat()]) tensor.dispose();
  }

  [Symbol.dispose]() {
    this.dispose();
  }
}
