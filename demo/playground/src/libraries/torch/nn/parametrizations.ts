// `torch.nn.utils.parametrizations`: weights that are worked out each time that they are read.
import { nativeClass } from "../../../python/classes.ts";
import { item } from "../../../python/items.ts";
import { call } from "../../../python/natives.ts";
import { Tuple, truth, type Value } from "../../../python/values.ts";
import { refuseIf } from "../../common/errors.ts";
import { LibraryModule, plain, Table } from "../../common/table.ts";
import { torch } from "../library.ts";
import { containers } from "./containers.ts";
import { MODULE, type TorchModule } from "./module.ts";
import { parameterOf } from "./parameter.ts";
import { lengthsOf, spectral, takeWeight, withLengths } from "./weight-norms.ts";

const LIST = nativeClass("torch.nn.utils.parametrize.ParametrizationList", {
  bases: [containers.ModuleList],
});

/** Rounds enough for the first weight to be about normalised. */
const FIRST_ROUNDS = 15;

/** A module that gives the weight from the original tensors. */
function rule(name: string, forward: (self: TorchModule, originals: Value[]) => Value) {
  const type = nativeClass<TorchModule>(`torch.nn.utils.parametrizations.${name}`, {
    bases: [MODULE],
    methods: { "forward(*originals)": (self, originals) => forward(self, originals as Value[]) },
  });
  return call(type, []) as TorchModule;
}

/** Gives the layer a class of its own, in which `name` is a property. */
function parametrize(
  layer: TorchModule,
  name: string,
  how: Value,
  originals: Record<string, Value>,
) {
  refuseIf(layer.registry("_modules").has("parametrizations"), "a second parametrization");
  const list = call(LIST, [[how]]) as TorchModule;
  list.assign(originals);
  layer.assign({ parametrizations: call(containers.ModuleDict, [[new Tuple([name, list])]]) });
  const read = (self: TorchModule) => {
    const own = item(self.get("parametrizations"), name) as TorchModule;
    return call(
      item(own, 0n),
      Object.keys(originals).map((key) => own.get(key)),
    );
  };
  const type = nativeClass<TorchModule>(
    `torch.nn.utils.parametrize.Parametrized${layer.typeName}`,
    {
      bases: [layer.type],
      properties: { [name]: read },
    },
  );
  return Object.assign(layer, { type, typeName: type.shortName });
}

const rows = plain({
  "weight_norm(module, name: str='weight', dim: int?=0)": (module, name, dim) => {
    const { layer, weight } = takeWeight(module, name);
    const how = rule("_WeightNorm", (_, [lengths, direction]) =>
      withLengths(direction, lengths, dim),
    );
    return parametrize(layer, name, how, {
      original0: parameterOf(lengthsOf(weight, dim)),
      original1: parameterOf(weight.attribute("data")),
    });
  },
  "spectral_norm(module, name: str='weight', n_power_iterations: int=1, eps: float=1e-12, dim: int=None)":
    (module, name, rounds, eps, dim) => {
      const { layer, weight } = takeWeight(module, name);
      const { start, normalized } = spectral(layer, "", eps, dim, ["u", "v"]);
      const how = rule("_SpectralNorm", (self, [original]) =>
        normalized(self, original, truth(self.get("training")) ? rounds : 0),
      );
      start(how, weight);
      normalized(how, weight, FIRST_ROUNDS);
      return parametrize(layer, name, how, { original: weight });
    },
});

export const parametrizationsModule = new LibraryModule(
  new Table(torch, "torch.nn.utils.parametrizations", rows),
);
