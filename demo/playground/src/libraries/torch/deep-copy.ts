import { runtimeError } from "../../python/errors.ts";
import { PyObject, type Value } from "../../python/values.ts";
import { handleOf, perform } from "../common/call.ts";
import { reworded } from "../common/errors.ts";
import { session } from "../common/session.ts";
import { wholeStorage } from "../common/write.ts";
import { torch } from "./library.ts";
import { objectOf, type TorchTensor } from "./tensor.ts";

/** One object for a storage, so that `copy.deepcopy` copies it once however many tensors it meets. */
class StorageOf extends PyObject {
  readonly typeName = "torch.UntypedStorage";
  tensor!: TorchTensor;
  override copy = () => objectOf(wholeStorage(this.tensor.handle).view("uint8").clone());
}

class Storages extends Map<number, StorageOf> {}

/** A tensor takes its whole storage along, and what shared one still does. A Parameter is cloned. */
export function deepCopy(tensor: TorchTensor, deep: (part: Value) => Value): Value {
  if (!tensor.handle.isLeaf) {
    throw reworded(
      runtimeError(
        "Only Tensors created explicitly by the user (graph leaves) support the deepcopy protocol at the moment.",
      ),
    );
  }
  return perform(torch, "deepcopy", "plain", () => {
    const x = handleOf(tensor);
    const storages = session.state(Storages);
    const storage = Object.assign(storages.get(x.storage.id) ?? new StorageOf(), { tensor });
    storages.set(x.storage.id, storage);
    const values = tensor.isParameter
      ? x.detach().clone()
      : (deep(storage) as TorchTensor).handle
          .view(x.dtype)
          .asStrided(x.shape, x.strides, x.offset)
          .detach();
    const copy = session.adopt(values.requiresGrad_(x.requiresGrad), "torch") as TorchTensor;
    Object.assign(copy, { isParameter: tensor.isParameter, standsIn: tensor.standsIn });
    if (x.grad && !tensor.isParameter) copy.setAttribute("grad", deep(tensor.attribute("grad")));
    return copy;
  });
}
