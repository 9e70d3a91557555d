// The attributes of a tensor, apart from autograd's.

import { runtimeError } from "../../python/errors.ts";
import { current, handleOf } from "../common/call.ts";
import { isComplex } from "../common/dtypes.ts";
import { reworded } from "../common/errors.ts";
import { notes } from "../common/notes.ts";
import { session } from "../common/session.ts";
import { Device, DTYPES, STRIDED } from "./dtypes.ts";
import { Size } from "./size.ts";
import type { Members, TorchTensor } from "./tensor.ts";

const isMeta = ({ handle, standsIn }: TorchTensor) => handle.device === "meta" && !standsIn;

function matrixTranspose(tensor: TorchTensor) {
  if (tensor.handle.ndim >= 2) return handleOf(tensor).transpose(-2, -1);
  throw reworded(
    runtimeError(
      `tensor.${current.name} is only supported on matrices or batches of matrices. Got ${tensor.handle.ndim}-D tensor.`,
    ),
  );
}

const adjoint = (tensor: TorchTensor) => (tensor.do("conj") as TorchTensor).attribute("mT");

export const properties: Members["properties"] = {
  shape: ({ handle }) => new Size(handle.shape),
  ndim: ({ handle }) => BigInt(handle.ndim),
  dtype: ({ handle }) => DTYPES[handle.dtype],
  itemsize: ({ handle }) => BigInt(handle.itemSize),
  nbytes: ({ handle }) => BigInt(handle.nbytes),
  device: (tensor) => new Device(isMeta(tensor) ? "meta" : "cpu"),
  layout: () => STRIDED,
  is_meta: isMeta,
  is_cpu: (tensor) => !isMeta(tensor),
  is_cuda: () => false,
  is_mps: () => false,
  is_nested: () => false,
  is_quantized: () => false,
  is_sparse: () => false,
  _base: ({ base }) => base,
  _version: ({ counter, isInference }) => {
    if (isInference) throw runtimeError("Inference tensors do not track version counter.");
    if (counter.isLowerBound) session.note(notes.ownWrites);
    return BigInt(counter.version);
  },
  T: (tensor) => handleOf(tensor).T,
  mT: matrixTranspose,
  H: adjoint,
  mH: adjoint,
  real: (tensor) => (isComplex(tensor.handle.dtype) ? handleOf(tensor).real() : tensor),
  imag: (tensor) => {
    if (isComplex(tensor.handle.dtype)) return handleOf(tensor).imag();
    throw runtimeError("imag is not implemented for tensors with non-complex dtypes.");
  },
};
