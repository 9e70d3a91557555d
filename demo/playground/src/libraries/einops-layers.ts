// `einops.layers.torch`: `rearrange` and `reduce` as modules of a model.
import { nativeClass } from "../python/classes.ts";
import { keywordsOf } from "../python/containers.ts";
import { repr } from "../python/format.ts";
import { Module } from "../python/natives.ts";
import type { Table } from "./common/table.ts";
import { initialize, MODULE, type TorchModule } from "./torch/nn/module.ts";

/** A module that keeps the arguments `names`, and calls the function of its own name with them. */
function layer(functions: Table, name: string, names: string[]) {
  const argumentsOf = (self: TorchModule) => names.map((each) => self.get(each));
  const lengthsOf = (self: TorchModule) => keywordsOf(self.get("axes_lengths"));
  return nativeClass<TorchModule>(`einops.layers.torch.${name}`, {
    bases: [MODULE],
    methods: {
      [`__init__(${names.join(", ")}, **axes_lengths)`]: (self, ...values) => {
        initialize(self);
        self.assign(
          Object.fromEntries([...names, "axes_lengths"].map((each, at) => [each, values[at]])),
        );
        return null;
      },
      "forward(input)": (self, input) =>
        functions.call(name.toLowerCase(), [input, ...argumentsOf(self)], lengthsOf(self)),
      "extra_repr()": (self) => {
        const lengths = [...lengthsOf(self)].map(([axis, length]) => `${axis}=${repr(length)}`);
        return [...argumentsOf(self).map((value) => repr(value)), ...lengths].join(", ");
      },
    },
  });
}

export const layersModule = (functions: Table) =>
  new Module("einops.layers", {
    torch: new Module("einops.layers.torch", {
      Rearrange: layer(functions, "Rearrange", ["pattern"]),
      Reduce: layer(functions, "Reduce", ["pattern", "reduction"]),
    }),
  });
