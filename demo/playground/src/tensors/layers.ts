// The few `torch.nn` layers that questions about in-place errors are asked with.
import { typeError } from "../python/errors.ts";
import { attribute, item } from "../python/members.ts";
import { boundMethod, call, methodsOf, type Table } from "../python/natives.ts";
import { binary } from "../python/operators.ts";
import { int, type Keywords, listOf, PyObject, truth, type Value } from "../python/values.ts";
import type { Maker } from "./create.ts";
import { differences } from "./differences.ts";
import { type PyTensor, tensorOf } from "./tensor.ts";

export class Layer extends PyObject {
  constructor(
    readonly typeName: string,
    private readonly forward: (...inputs: Value[]) => Value,
    /** Its parameters, by their paths from it, such as `.weight` or `[0].bias`. */
    readonly parameters: [string, PyTensor][] = [],
    private readonly inner: Layer[] = [],
  ) {
    super();
  }

  override call(args: Value[], keywords: Keywords): Value {
    if (args.length !== this.forward.length || keywords.size > 0) {
      throw typeError(`${this.typeName} takes ${this.forward.length} positional tensors`);
    }
    return this.forward(...args);
  }

  override attribute = (name: string): Value | undefined =>
    this.parameters.find(([path]) => path === `.${name}`)?.[1] ??
    boundMethod(layerMethods, this as Layer, name);
  override item = (key: Value): Value => item(this.inner, key);
  override children = () => this.parameters.map(([, parameter]) => parameter);
}

const layerMethods = methodsOf<Layer>({
  "parameters()": (layer) => layer.children(),
  "zero_grad()": (layer) => {
    for (const parameter of layer.children()) parameter.setAttribute("grad", null);
    return null;
  },
  "train|eval()": (layer) => layer,
});

const method = (input: Value, name: string) => call(tensorOf(input).attribute(name), []);

export const relu = (input: Value, inPlace: Value) =>
  method(input, truth(inPlace) ? "relu_" : "relu");

export const meanSquaredError = (input: Value, target: Value) =>
  method(method(binary("-", input, target), "square"), "mean");

function linear({ session, sw }: Maker, inputs: Value, outputs: Value, biased: Value): Layer {
  session.note(differences.random);
  const bound = 1 / Math.sqrt(int(inputs) || 1);
  const parameter = (shape: number[]) =>
    session.adopt(
      sw
        .rand(shape)
        .mul(2 * bound)
        .sub(bound)
        .requiresGrad_(),
      "torch",
    );
  const weight = parameter([int(outputs), int(inputs)]);
  const product = (input: Value) => binary("@", input, attribute(weight, "T"));
  if (!truth(biased ?? true)) return new Layer("Linear", product, [[".weight", weight]]);
  const bias = parameter([int(outputs)]);
  return new Layer("Linear", (input) => binary("+", product(input), bias), [
    [".weight", weight],
    [".bias", bias],
  ]);
}

function sequential(items: Value): Layer {
  const layers = listOf(items).map((layer) => {
    if (layer instanceof Layer) return layer;
    throw typeError("Sequential takes layers");
  });
  const parameters = layers.flatMap((layer, at) =>
    layer.parameters.map(([path, tensor]): [string, PyTensor] => [`[${at}]${path}`, tensor]),
  );
  return new Layer(
    "Sequential",
    (input) => layers.reduce((value, layer) => call(layer, [value]), input),
    parameters,
    layers,
  );
}

export const layers: Table<Maker> = {
  "Linear(in_features, out_features, bias?)": linear,
  "ReLU(inplace?)": (_, inPlace) => new Layer("ReLU", (input) => relu(input, inPlace)),
  "Sigmoid()": () => new Layer("Sigmoid", (input) => method(input, "sigmoid")),
  "Tanh()": () => new Layer("Tanh", (input) => method(input, "tanh")),
  "MSELoss()": () => new Layer("MSELoss", meanSquaredError),
  "Sequential(*layers)": (_, items) => sequential(items),
};
