// The ops that the page explains: views that may be refused, copies, writes and rebinds.
import { type DType, type Layout, type Operand, StridewiseError, type Tensor } from "stridewise";
import { valueError } from "../python/errors.ts";
import { isHandle } from "./convert.ts";
import { differences } from "./differences.ts";
import type { PyTensor } from "./tensor.ts";

/** Runs `run`, and calls `explain` first if the core refuses with `code`. */
export function onRefusal<T>(
  code: string,
  run: () => T,
  explain: (error: StridewiseError) => void,
): T {
  try {
    return run();
  } catch (error) {
    if (error instanceof StridewiseError && error.code === code) explain(error);
    throw error;
  }
}

export function view(tensor: PyTensor, shape: number[]): Tensor {
  const { handle, session } = tensor;
  return onRefusal(
    "NOT_VIEWABLE",
    () => handle.view(shape),
    () => {
      const explanation = handle.explainView(shape);
      session.effects.trouble = { kind: "view", tensor, explanation };
    },
  );
}

export function asStrided(tensor: PyTensor, { shape, strides, offset }: Layout): PyTensor {
  const { handle, session } = tensor;
  if (tensor.isTorch && strides.some((stride) => stride < 0))
    session.note(differences.negativeStride);
  const result = onRefusal(
    "OUT_OF_BOUNDS",
    () => handle.asStrided(shape, strides, offset),
    () => {
      const drawable = [...shape, ...strides, offset].every((value) => Math.abs(value) < 2 ** 23);
      if (drawable)
        session.effects.trouble = { kind: "bounds", tensor, layout: { shape, strides, offset } };
      if (!tensor.isTorch) session.note(differences.unchecked);
      else if (handle.device === "meta") session.note(differences.metaBounds);
    },
  );
  return tensor.derive(result);
}

/**
 * Runs an op that may copy `source`, and records how it did. `keepsShape` tells a clone or a cast
 * from an op whose result is the source's elements in row-major order.
 */
export function copying(
  tensor: PyTensor,
  source: Tensor,
  op: (source: Tensor) => Tensor,
  keepsShape = true,
): Tensor {
  const { session, library } = tensor;
  const result = op(source);
  if (!result.sharesStorage(source)) {
    session.visit(result);
    const plan = source.copyPlan(keepsShape ? result : undefined);
    session.copied(source, library.name, { plan });
  }
  return result;
}

/** Marks the statement as a copy that no single plan describes. */
export function gathering(tensor: PyTensor, result: Tensor, gathered?: number[]): Tensor {
  tensor.session.visit(result);
  tensor.session.copied(tensor.handle, tensor.library.name, { plan: null, gathered });
  return result;
}

export const reshaped = (tensor: PyTensor, source: Tensor, shape: number[]) =>
  copying(tensor, source, (handle) => handle.reshape(shape), false);

/** A copy that is row-major when its dims are taken in `order`, even if the source already is. */
export function denseCopy(tensor: PyTensor, order?: number[]): PyTensor {
  const dense = (source: Tensor) => (source.isContiguous() ? source.clone() : source.contiguous());
  if (!order) return tensor.derive(copying(tensor, tensor.handle, dense));
  const inverse = order.map((_, dim) => order.indexOf(dim));
  const op = (source: Tensor) => dense(source.permute(order)).permute(inverse);
  return tensor.derive(copying(tensor, tensor.handle, op));
}

export const clone = (tensor: PyTensor) =>
  tensor.derive(copying(tensor, tensor.handle, (source) => source.clone()));

export function cast(tensor: PyTensor, dtype: DType): PyTensor {
  if (dtype === tensor.handle.dtype) return tensor;
  return tensor.derive(copying(tensor, tensor.handle, (source) => source.to(dtype)));
}

/** Runs a write to `target`, which is `tensor` or a part of it. */
export function write(
  tensor: PyTensor,
  target: Tensor,
  sources: Operand[],
  op: () => unknown,
): PyTensor {
  const { session } = tensor;
  if (!tensor.writeable) throw valueError("assignment destination is read-only");
  session.visit(target);
  const place = (handle: Tensor) => session.place(handle, tensor.library.name);
  const smears = (source: Operand) =>
    isHandle(source) && source.overlaps(target) && !samePlace(source, target);
  if (tensor.isTorch && sources.some(smears)) session.note(differences.overlap);
  if (tensor.isPiece && session.gradEnabled && tensor.handle.requiresGrad)
    session.note(differences.piece);
  onRefusal("SELF_OVERLAP", op, () => {
    if (!tensor.isTorch || !target.strides.includes(0)) session.note(differences.selfOverlap);
  });
  if (!session.tracing) session.effects.writes.push(place(target));
  return tensor;
}

export function samePlace(a: Tensor, b: Tensor): boolean {
  const key = (t: Tensor) => [t.storage.id, t.dtype, t.offset, t.shape, t.strides].join(";");
  return key(a) === key(b);
}

/** Makes the same Python object another view, with no write. */
export function rebind(tensor: PyTensor, other: Tensor): PyTensor {
  const moved = !other.sharesStorage(tensor.handle);
  tensor.handle.inplaceAssign(other);
  if (moved) tensor.base = null;
  tensor.session.effects.rebound = true;
  return tensor;
}
