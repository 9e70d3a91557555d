// The few `torch.nn` layers that questions about in-place errors are asked with.
import { Instance, nativeClass } from "../../python/classes.ts";
import { typeError, unsupported } from "../../python/errors.ts";
import { attribute, item, setAttribute } from "../../python/members.ts";
import {
  boundMethod,
  call,
  functions,
  Module,
  methodsOf,
  Native,
  NativeMethod,
  unboundMethods,
} from "../../python/natives.ts";
import { binary } from "../../python/operators.ts";
import {
  int,
  type Keywords,
  listOf,
  PyObject,
  Tuple,
  text,
  truth,
  type Value,
} from "../../python/values.ts";
import { perform } from "../common/call.ts";
import { uniform } from "../formulas/random.ts";
import { detached } from "./autograd.ts";
import { torch } from "./library.ts";
import { TorchTensor, torchTensorOf } from "./tensor.ts";

/** A tensor, and the path to it from what holds it, such as `.weight` or `[0].bias`. */
type Part = [string, TorchTensor];

class Layer extends PyObject {
  constructor(
    readonly typeName: string,
    private readonly forward: (...inputs: Value[]) => Value,
    /** Its parameters and inner layers, by their paths. */
    readonly parts: [string, Value][] = [],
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
    this.parts.find(([path]) => path === `.${name}`)?.[1] ??
    boundMethod(moduleMethods, this as Value, name);
  override children = () => this.parts.map(([, part]) => part);
}

/** A layer that holds others in order. */
class LayerList extends Layer {
  constructor(typeName: string, layers: Value[], forward: (input: Value) => Value) {
    super(
      typeName,
      forward,
      layers.map((layer, at) => [`[${at}]`, layer]),
    );
  }
  override iterate = () => this.children();
  override length = () => this.parts.length;
  override item = (key: Value): Value => item(this.children(), key);
}

/** The tensors inside a layer or an object. Holders in `seen` are skipped, and the rest join it. */
export function partsOf(holder: Value, seen = new Set<Value>()): Part[] {
  if (!(holder instanceof Layer || holder instanceof Instance) || seen.has(holder)) return [];
  seen.add(holder);
  const members: [string, Value][] =
    holder instanceof Layer
      ? holder.parts
      : [...holder.fields].map(([name, value]) => [`.${name}`, value]);
  return members.flatMap(([path, member]): Part[] =>
    member instanceof TorchTensor
      ? [[path, member]]
      : partsOf(member, seen).map(([rest, tensor]) => [path + rest, tensor]),
  );
}

export const asParameter = (tensor: TorchTensor) => Object.assign(tensor, { isParameter: true });

/** A parameter that two layers share is listed once. */
const parametersOf = (module: Value) =>
  partsOf(module).filter(
    ([, tensor], at, all) =>
      tensor.isParameter && all.findIndex(([, other]) => other === tensor) === at,
  );

const moduleMethods = methodsOf<Value>({
  "parameters()": (module) => parametersOf(module).map(([, parameter]) => parameter),
  "named_parameters()": (module) =>
    parametersOf(module).map(
      ([path, parameter]) => new Tuple([path.replace(/\[(\d+)\]/g, ".$1").slice(1), parameter]),
    ),
  "zero_grad()": (module) => {
    for (const [, parameter] of parametersOf(module)) parameter.setAttribute("grad", null);
    return null;
  },
  "register_buffer(name, tensor)": (module, name, tensor) =>
    void setAttribute(module, text(name), tensor),
  "to(device)": (module, device) => {
    for (const [, tensor] of partsOf(module)) {
      if (call(tensor.attribute("to"), [device]) !== tensor)
        throw unsupported("a change of a module's dtype, or a move to meta");
    }
    return module;
  },
  "train|eval|cpu()": (module) => module,
});

/** `nn.Module`, the base of a script's own. */
export const MODULE = nativeClass("torch.nn.Module", {
  members: {
    __call__: new NativeMethod("__call__", ([self, ...args], keywords) =>
      call(attribute(self, "forward"), args, keywords),
    ),
    ...unboundMethods(moduleMethods, () => true),
  },
});

const method = (input: Value, name: string) => call(torchTensorOf(input).attribute(name), []);

export const relu = (input: Value, inPlace: Value) =>
  method(input, truth(inPlace) ? "relu_" : "relu");

export const meanSquaredError = (input: Value, target: Value) =>
  method(method(binary("-", input, target), "square"), "mean");

function linear(inputs: Value, outputs: Value, biased: Value): Layer {
  const bound = 1 / Math.sqrt(int(inputs) || 1);
  const parameter = (shape: number[]) =>
    asParameter(
      torchTensorOf(
        perform(torch, "Linear", "plain", () =>
          uniform(shape, "float32")
            .mul(2 * bound)
            .sub(bound)
            .requiresGrad_(),
        ),
      ),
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
  const layers = listOf(items);
  if (!layers.every((layer) => layer instanceof Layer || layer instanceof Instance))
    throw typeError("Sequential takes layers");
  return new LayerList("Sequential", layers, (input) =>
    layers.reduce((value: Value, layer) => call(layer, [value]), input),
  );
}

const layers = functions({
  "Linear(in_features, out_features, bias?)": linear,
  "ReLU(inplace?)": (inPlace) => new Layer("ReLU", (input) => relu(input, inPlace)),
  "Sigmoid()": () => new Layer("Sigmoid", (input) => method(input, "sigmoid")),
  "Tanh()": () => new Layer("Tanh", (input) => method(input, "tanh")),
  "MSELoss()": () => new Layer("MSELoss", meanSquaredError),
  "ModuleList(modules)": (items) =>
    new LayerList("ModuleList", listOf(items), () => {
      throw typeError("a ModuleList cannot be called; call its layers");
    }),
  "Sequential(*layers)": (items) => sequential(items),
});

export const PARAMETER = new Native("Parameter", (...given) => parameter.call(...given));

const { Parameter: parameter } = functions({
  "Parameter(data, requires_grad=True)": (data, on) => {
    const made = asParameter(detached(torchTensorOf(data)));
    made.handle.requiresGrad_(truth(on));
    return made;
  },
});

export const nnModule = (torchFunctions: Record<string, Native>, parameterType: Value) =>
  new Module("torch.nn", {
    ...layers,
    Module: MODULE,
    Parameter: parameterType,
    functional: new Module("torch.nn.functional", {
      ...functions({ "relu(input, inplace?)": relu, "mse_loss(input, target)": meanSquaredError }),
      ...Object.fromEntries(
        ["softmax", "log_softmax", "sigmoid", "tanh"].map((name) => [name, torchFunctions[name]]),
      ),
    }),
  });
