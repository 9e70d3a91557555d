// The errors for a list, a tuple or an array where a tensor belongs. Where PyTorch's function is
// written in Python, it fails at the first method that it calls on the value.
import { PyError } from "../../../../python/errors.ts";
import { typeName, type Value } from "../../../../python/values.ts";
import { Mismatch } from "../../../common/signature.ts";
import { type Row, row } from "../../../common/table.ts";
import { PyTensor } from "../../../common/tensor.ts";
import { TorchTensor } from "../../tensor.ts";

/** The value as a tensor, or the error of calling `method` on it. */
export function askedFor(method: string, value: Value): TorchTensor {
  if (value instanceof TorchTensor) return value;
  const advice = `A torch.Tensor belongs here, not a '${typeName(value)}'.`;
  if (value instanceof PyTensor && method === "size") {
    throw new PyError("TypeError", "'int' object is not callable", advice);
  }
  if (value instanceof PyTensor && method === "flatten") {
    throw new PyError("TypeError", "flatten() takes at most 1 argument (2 given)", advice);
  }
  throw new PyError(
    "AttributeError",
    `'${typeName(value)}' object has no attribute '${method}'`,
    advice,
  );
}

/** An overload to try last, for functions that call `method` on their first `count` arguments. */
function asking(names: string, method: string, count = 1): Row {
  const check = (args: Value[]) => {
    for (const value of args.slice(0, count).reverse()) askedFor(method, value);
    throw new Mismatch(() => new PyError("TypeError", "the fault lies in another argument"), -1);
  };
  return { ...row("plain", `${names}(*args, **options)`, check), isMistake: true };
}

export const nonTensorRows = [
  asking("mse_loss|l1_loss|smooth_l1_loss|huber_loss", "size", 2),
  asking("binary_cross_entropy|binary_cross_entropy_with_logits", "size", 2),
  asking("interpolate", "dim"),
  asking("normalize", "norm"),
  ...["softmax", "log_softmax", "sigmoid", "tanh"].map((name) => asking(name, name)),
];
