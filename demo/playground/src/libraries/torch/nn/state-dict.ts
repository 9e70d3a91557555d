// A module's tensors by their dotted names, out and back in.

import { Dict, NamedTuple } from "../../../python/containers.ts";
import { runtimeError, typeError } from "../../../python/errors.ts";
import { repr } from "../../../python/format.ts";
import { attribute, setAttribute } from "../../../python/members.ts";
import type { Table } from "../../../python/natives.ts";
import { contains } from "../../../python/operators.ts";
import { typeOf } from "../../../python/types.ts";
import { text, truth, type Value } from "../../../python/values.ts";
import { sameInts } from "../../formulas/layout.ts";
import { withoutGrad } from "../autograd/modes.ts";
import { TorchTensor } from "../tensor.ts";
import type { Named, TorchModule } from "./module.ts";
import { parameterOf } from "./parameter.ts";

/** Every parameter and persistent buffer, under each name that it has. */
function stateOf(root: TorchModule): Named<TorchTensor>[] {
  return [...root.built().descendants("", null)].flatMap(([path, module]) => {
    const passing = module.get("_non_persistent_buffers_set");
    const persists = ([name]: Named<Value>) => !contains(passing, name.replace(/.*\./, ""));
    return [
      ...module.tensors("_parameters", path, false, false),
      ...module.tensors("_buffers", path, false, false).filter(persists),
    ];
  });
}

class IncompatibleKeys extends NamedTuple {
  constructor(missing: string[], unexpected: string[]) {
    super("_IncompatibleKeys", ["missing_keys", "unexpected_keys"], [missing, unexpected]);
  }
  override repr() {
    if (!this.items.some(truth)) return "<All keys matched successfully>";
    const [missing, unexpected] = this.items.map((keys) => repr(keys));
    return `_IncompatibleKeys(missing_keys=${missing}, unexpected_keys=${unexpected})`;
  }
}

/** Copies one tensor, or with `into` puts it in that module as it is. Gives why it cannot, if so. */
function loadTensor(
  name: string,
  own: TorchTensor,
  given: Value,
  into: TorchModule | null,
): string[] {
  if (!(given instanceof TorchTensor)) {
    return [
      `While copying the parameter named "${name}", expected torch.Tensor or Tensor-like object from checkpoint but received ${repr(typeOf(given))}`,
    ];
  }
  if (!sameInts(own.handle.shape, given.handle.shape)) {
    const [theirs, ours] = [given, own].map((tensor) => repr(tensor.attribute("shape")));
    return [
      `size mismatch for ${name}: copying a param with shape ${theirs} from checkpoint, the shape in current model is ${ours}.`,
    ];
  }
  if (into) {
    const path = name.split(".");
    const key = path.pop() ?? "";
    const value = own.isParameter ? parameterOf(given, own.handle.requiresGrad) : given;
    setAttribute(path.reduce<Value>(attribute, into), key, value);
  } else withoutGrad(() => own.do("copy_", given));
  return [];
}

function load(module: TorchModule, given: Value, strict: Value, assigns: Value): Value {
  if (!(given instanceof Dict)) {
    throw typeError(`Expected state_dict to be dict-like, got ${repr(typeOf(given))}.`);
  }
  const own = new Map(stateOf(module));
  const missing = [...own.keys()].filter(
    (name) => !given.has(name) && !name.endsWith("num_batches_tracked"),
  );
  const unexpected = [...given.iterate()].map(text).filter((name) => !own.has(name));
  const listed = (what: string, names: string[]) =>
    names.length > 0 && truth(strict)
      ? [`${what} key(s) in state_dict: ${names.map((name) => `"${name}"`).join(", ")}. `]
      : [];
  const errors = [
    ...listed("Missing", missing),
    ...listed("Unexpected", unexpected),
    ...[...own].flatMap(([name, tensor]) =>
      given.has(name)
        ? loadTensor(name, tensor, given.get(name) ?? null, truth(assigns) ? module : null)
        : [],
    ),
  ];
  if (errors.length === 0) return new IncompatibleKeys(missing, unexpected);
  throw runtimeError(
    `Error(s) in loading state_dict for ${module.typeName}:\n\t${errors.join("\n\t")}`,
  );
}

export const stateMethods: Table<TorchModule> = {
  "state_dict(*, prefix='', keep_vars=False)": (module, prefix, keepsVariables) =>
    new Dict(
      stateOf(module).map(([name, tensor]) => [
        text(prefix) + name,
        truth(keepsVariables) ? tensor : tensor.do("detach"),
      ]),
      "collections.OrderedDict",
    ),
  "load_state_dict(state_dict, strict=True, assign=False)": load,
};
