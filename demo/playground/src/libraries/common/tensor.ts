import type { Tensor } from "stridewise";
import { typeError } from "../../python/errors.ts";
import { PyObject, typeName, type Value } from "../../python/values.ts";
import { session } from "./session.ts";

export type LibraryName = "torch" | "numpy";

/**
 * PyTorch's version counter. The core has one for each storage; PyTorch has one for a tensor and
 * its views, and another for each `.data` or NumPy array on the same bytes.
 */
export class Counter {
  version = 0;
  /** Whether PyTorch also counts writes of its own to this tensor, which the playground does not follow. */
  isLowerBound = false;
}

/** A `torch.Tensor` or a `numpy.ndarray`: a handle from the core, as the script sees it. */
export abstract class PyTensor extends PyObject {
  abstract readonly library: LibraryName;
  readonly serial = session.tensorsMade++;
  /** The tensor that owns the storage, if this one is a view. */
  base: PyTensor | null = null;
  counter = new Counter();
  /** Whether it is a meta tensor only because its values were too much for the page. */
  standsIn = false;

  constructor(readonly handle: Tensor) {
    super();
  }

  /** PyTorch says so of a view taken with gradients off, too, though no gradient flows through it. */
  get requiresGrad(): boolean {
    const { handle, base } = this;
    return handle.requiresGrad || (base?.handle.dtype === handle.dtype && base.handle.requiresGrad);
  }

  /** Takes over what a view has from the tensor that it was made of. */
  becomeViewOf(source: PyTensor): void {
    this.base = source.base ?? source;
    this.counter = source.counter;
  }

  /** The `grad` that the page shows beside it. */
  shownGradient?(): PyTensor | null;

  /** Throws if the real library would refuse to write `sources` into `part` of this tensor. */
  abstract checkWrite(part: Tensor, sources: Tensor[]): void;

  override children(): Value[] {
    return [this.base];
  }

  override length(): number {
    if (this.handle.ndim === 0) throw typeError("len() of a 0-d tensor");
    return this.handle.shape[0];
  }
}

export function pyTensorOf(value: Value): PyTensor {
  if (value instanceof PyTensor) return value;
  throw typeError(`expected a tensor, not '${typeName(value)}'`);
}

/** The addresses of stand-ins, far beyond the heap and far apart. */
const STAND_IN_SPACING = 2n ** 36n;

/** The address of the first element. A meta tensor's counts from 0, unless it only stands in for one with bytes. */
export function addressOf(x: Tensor): bigint {
  if (x.device !== "meta") return x.storage.nbytes === 0 ? 0n : BigInt(x.dataPtr());
  const start = session.ownerOf(x)?.standsIn ? STAND_IN_SPACING * BigInt(x.storage.id) : 0n;
  return start + BigInt(x.offset * x.itemSize);
}
