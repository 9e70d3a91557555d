import { runtimeError } from "../../python/errors.ts";
import type { Value } from "../../python/values.ts";
import { handleOf, perform } from "../common/call.ts";
import { reworded } from "../common/errors.ts";
import { session } from "../common/session.ts";
import { wholeStorage } from "../common/write.ts";
import { torch } from "./library.ts";
import type { TorchTensor } from "./tensor.ts";

type Deep = (part: Value) => Value;

/** For each `copy.deepcopy`, a copy of each storage that it has met, by the old one's id. */
const copiedStorages = new WeakMap<Deep, Map<number, TorchTensor>>();

/** A tensor takes its whole storage along, and what shared one still does. A Parameter is cloned. */
export function deepCopy(tensor: TorchTensor, deep: Deep): Value {
  if (!tensor.handle.isLeaf) {
    throw reworded(
      runtimeError(
        "Only Tensors created explicitly by the user (graph leaves) support the deepcopy protocol at the moment.",
      ),
    );
  }
  const storages = copiedStorages.get(deep) ?? new Map<number, TorchTensor>();
  copiedStorages.set(deep, storages);
  return perform(torch, "deepcopy", "plain", () => {
    const x = handleOf(tensor);
    const whole = () => storages.get(x.storage.id)?.handle.detach() ?? wholeStorage(x).clone();
    const values = tensor.isParameter
      ? x.detach().clone()
      : whole().asStrided(x.shape, x.strides, x.offset).detach();
    const copy = session.adopt(values.requiresGrad_(x.requiresGrad), "torch") as TorchTensor;
    Object.assign(copy, { isParameter: tensor.isParameter, standsIn: tensor.standsIn });
    if (tensor.isParameter) return copy;
    storages.set(x.storage.id, copy);
    if (x.grad) copy.setAttribute("grad", deep(tensor.attribute("grad")));
    return copy;
  });
}
