// Tensors and NumPy arrays on the same bytes.
import { runtimeError, typeError, valueError } from "../../python/errors.ts";
import { typeName, type Value } from "../../python/values.ts";
import { notes } from "../common/notes.ts";
import { session } from "../common/session.ts";
import { Counter, PyTensor } from "../common/tensor.ts";

/** A tensor or an array on the same bytes, with a version counter of its own. */
export function aliasOf(source: PyTensor, library: PyTensor["library"]): PyTensor {
  const alias = session.adopt(source.handle.detach(), library);
  return Object.assign(alias, { counter: new Counter(), standsIn: source.standsIn });
}

export function checkStrides({ handle }: PyTensor): void {
  if (handle.strides.every((stride) => stride >= 0)) return;
  throw valueError(
    "At least one stride in the given numpy array is negative, and tensors with negative strides are not currently supported. (You can probably work around this by making a copy of your array  with array.copy().) ",
  );
}

export function fromNumpy(array: Value): PyTensor {
  if (!(array instanceof PyTensor && array.library === "numpy")) {
    throw typeError(`expected np.ndarray (got ${typeName(array).replace("torch.", "")})`);
  }
  checkStrides(array);
  const { handle } = array;
  const tensor = aliasOf(array, "torch");
  if (handle.offset !== 0) session.note(notes.bridgeOffset);
  return tensor;
}

/** Throws if PyTorch would not hand this tensor to NumPy. */
export function checkForNumpy(tensor: PyTensor, force = false): void {
  const { handle } = tensor;
  if (handle.requiresGrad && session.gradEnabled && !force) {
    throw runtimeError(
      "Can't call numpy() on Tensor that requires grad. Use tensor.detach().numpy() instead.",
    );
  }
  if (handle.dtype === "bfloat16") throw typeError("Got unsupported ScalarType BFloat16");
  if (handle.device === "meta" && !tensor.standsIn) {
    throw typeError(
      "can't convert meta device type tensor to numpy. Use Tensor.cpu() to copy the tensor to host memory first.",
    );
  }
}

export function toNumpy(tensor: PyTensor, force = false): PyTensor {
  checkForNumpy(tensor, force);
  return Object.assign(aliasOf(tensor, "numpy"), { base: aliasOf(tensor, "torch") });
}
