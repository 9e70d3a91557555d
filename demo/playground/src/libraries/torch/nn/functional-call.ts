// `torch.func.functional_call`: a module's forward with other tensors in the place of its own.
import { type Dict, keywordsOf } from "../../../python/containers.ts";
import { attribute } from "../../../python/members.ts";
import { call, functions, Module } from "../../../python/natives.ts";
import { sequenceOf, Tuple, text, type Value } from "../../../python/values.ts";
import { session } from "../../common/session.ts";
import type { TorchModule } from "./module.ts";

function functionalCall(root: Value, given: Value, args: Value, options: Value): Value {
  const model = root as TorchModule;
  const standIns = new Map(
    (sequenceOf(given) ?? [given])
      .flatMap((dict) => (dict as Dict).pairs())
      .map(([path, tensor]) => [text(path).split(".").reduce<Value>(attribute, model), tensor]),
  );
  const places = [...model.descendants()]
    .flatMap(([, module]) => [module.registry("_parameters"), module.registry("_buffers")])
    .flatMap((registry) => registry.pairs().map(([name, own]) => ({ registry, name, own })));
  session.held.set(places, [...standIns.keys()]);
  for (const { registry, name, own } of places) registry.set(name, standIns.get(own) ?? own);
  try {
    const inputs = args instanceof Tuple ? args.items : args === null ? [] : [args];
    return call(model, inputs, options === null ? undefined : keywordsOf(options));
  } finally {
    for (const { registry, name, own } of places) if (standIns.has(own)) registry.set(name, own);
    session.held.delete(places);
  }
}

export const funcModule = new Module(
  "torch.func",
  functions({
    "functional_call(module, parameter_and_buffer_dicts, args?, kwargs?)": functionalCall,
  }),
);
