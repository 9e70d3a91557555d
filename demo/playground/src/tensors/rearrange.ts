// Ops that the core lacks, made from those that it has.
import { valueError } from "../python/errors.ts";
import { int, intOr, type Value } from "../python/values.ts";
import { gathering } from "./moves.ts";
import type { PyTensor } from "./tensor.ts";

/** Keeps the elements whose column less their row compares so with `shift`. */
export function triangle(tensor: PyTensor, comparison: "le" | "ge", shift: number): PyTensor {
  const { handle, session } = tensor;
  if (handle.ndim < 2) throw valueError("a triangle needs at least 2 dims");
  session.visit(handle);
  const [rows, columns] = handle.shape
    .slice(-2)
    .map((size) => session.sw.arange(size, { dtype: "int32" }));
  const kept = columns.sub(rows.unsqueeze(1))[comparison](shift);
  return tensor.derive(
    session.sw.where(kept, handle, session.sw.zeros([], { dtype: handle.dtype })),
  );
}

/** A vector's matrix, or a matrix's diagonal: a read-only view in NumPy, and a copy in PyTorch. */
export function diag(tensor: PyTensor): PyTensor {
  const { handle, session, isTorch } = tensor;
  if (handle.ndim === 1) {
    const matrix = session.sw.zeros([handle.numel, handle.numel], { dtype: handle.dtype });
    matrix.diagonal().copy_(handle);
    return tensor.derive(gathering(tensor, matrix));
  }
  if (handle.ndim !== 2) throw valueError("diag() needs a vector or a matrix");
  if (isTorch) return tensor.derive(gathering(tensor, handle.diagonal().clone()));
  return Object.assign(tensor.derive(handle.diagonal()), { writeable: false });
}

export function roll(tensor: PyTensor, shift: Value, along: Value): PyTensor {
  const source = along === null ? tensor.handle.flatten() : tensor.handle;
  const dim = intOr(along, 0);
  const size = source.shape.at(dim) ?? 0;
  const tail = size && ((int(shift) % size) + size) % size;
  const rolled = tensor.session.sw.cat(source.split([size - tail, tail], dim).reverse(), dim);
  return tensor.derive(gathering(tensor, rolled.view(tensor.handle.shape)));
}
