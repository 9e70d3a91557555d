// The layers that take their input's size from the first forward, and then become ordinary ones.
import { nativeClass, type PyClass } from "../../../../python/classes.ts";
import { keywordsOf } from "../../../../python/containers.ts";
import { Missing } from "../../../../python/imports.ts";
import { callMethod } from "../../../../python/members.ts";
import { call } from "../../../../python/natives.ts";
import { listOf, Tuple } from "../../../../python/values.ts";
import { torchTensorOf } from "../../tensor.ts";
import type { TorchModule } from "../module.ts";

const TENSORS = ["_parameters", "_buffers"] as const;

/** The name of the size that the input gives, and the input's dim that has it. */
function sizeFor({ shortName }: PyClass): [name: string, dim: number] {
  if (shortName === "Linear") return ["in_features", -1];
  if (shortName.startsWith("Conv")) return ["in_channels", -1 - Number(shortName.at(-2))];
  return ["num_features", 1];
}

function lazyLayer(ordinary: PyClass): PyClass {
  const [size, dim] = sizeFor(ordinary);
  const name = `Lazy${ordinary.shortName}`;
  const unborn = new Missing(`The playground has no tensors for ${name} until its first forward.`);
  return nativeClass<TorchModule>(ordinary.name.replace(ordinary.shortName, name), {
    bases: [ordinary],
    methods: {
      "__init__(*args, **kwargs)": (self, args, options) => {
        call(ordinary.attribute("__init__"), [self, 0n, ...listOf(args)], keywordsOf(options));
        self.fields.set("_arguments", new Tuple([args, options]));
        for (const kind of TENSORS)
          for (const [key] of self.tensors(kind)) self.registry(kind).set(key, unborn);
        return null;
      },
      "forward(input)": (self, input) => {
        const [args, options] = listOf(self.get("_arguments"));
        const count = torchTensorOf(input).do("size", BigInt(dim));
        const made = call(ordinary, [count, ...listOf(args)], keywordsOf(options)) as TorchModule;
        for (const key of [size, ...TENSORS]) self.fields.set(key, made.get(key));
        self.fields.delete("_arguments");
        Object.assign(self, { type: ordinary, typeName: ordinary.shortName });
        return callMethod(self, "forward", [input]);
      },
    },
  });
}

export const lazyForms = (layers: PyClass[]) =>
  layers.filter(({ shortName }) => /^(Linear|Conv|BatchNorm)/.test(shortName)).map(lazyLayer);
