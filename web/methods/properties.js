/** @import { CopyPlan, Layout, Storage, Tensor, TensorProperties, ViewExplanation } from "../index.js" */
import { addressOf, copyOut } from "../core/elements.js";
import { badArgument } from "../core/error.js";
import { defineMethods, handleOf, hooks } from "../core/handle.js";
import { putInt, putInts, putRest } from "../core/marshal.js";
import { check, core, devices, dtypes, itemSizes, takeRecords } from "../core/wasm.js";

/**
 * @param {number} handle
 * @param {(handle: number, dim: number) => number} valueAt
 */
export function perDim(handle, valueAt) {
  const values = [];
  for (let dim = 0, ndim = core.ndim(handle); dim < ndim; dim++) values.push(valueAt(handle, dim));
  return values;
}

/**
 * @param {Tensor} tensor
 * @returns {Storage}
 */
function storageOf(tensor) {
  const handle = handleOf("storage", tensor);
  const id = core.storage_id(handle);
  // A recording must not take this for a question about the version.
  let version = hooks.captures ? 0 : core.version(handle);
  const storage = {
    id,
    nbytes: core.storage_nbytes(handle),
    device: tensor.device,
    get version() {
      const now = tensor.disposed ? 0 : handleOf("storage", tensor);
      if (now && core.storage_id(now) === id) version = core.version(now);
      return version;
    },
  };
  return Object.defineProperty(storage, Symbol.for("nodejs.util.inspect.custom"), {
    value: () => ({ ...storage }),
  });
}

/** @type {Omit<TensorProperties, "explainRearrange"> & ThisType<Tensor>} */
const properties = {
  get shape() {
    return perDim(handleOf("shape", this), core.size);
  },
  get strides() {
    return perDim(handleOf("strides", this), core.stride);
  },
  get offset() {
    return core.offset(handleOf("offset", this));
  },
  get dtype() {
    return dtypes[core.dtype(handleOf("dtype", this))];
  },
  get device() {
    return devices[core.device(handleOf("device", this))];
  },
  get ndim() {
    return core.ndim(handleOf("ndim", this));
  },
  get numel() {
    return core.numel(handleOf("numel", this));
  },
  get itemSize() {
    return itemSizes[dtypes[core.dtype(handleOf("itemSize", this))]];
  },
  get nbytes() {
    return core.numel(handleOf("nbytes", this)) * this.itemSize;
  },
  get version() {
    return core.version(handleOf("version", this));
  },
  get storage() {
    return storageOf(this);
  },
  isContiguous() {
    return core.is_contiguous(handleOf("isContiguous", this)) !== 0;
  },
  sharesStorage(other) {
    return (
      check(
        core.shares_storage(handleOf("sharesStorage", this), handleOf("sharesStorage", other)),
      ) !== 0
    );
  },
  overlaps(other) {
    return check(core.overlaps(handleOf("overlaps", this), handleOf("overlaps", other))) !== 0;
  },
  /** @param {unknown[]} shape */
  explainView(...shape) {
    const rank = putRest("explainView", "a size", shape);
    check(core.explain_view(handleOf("explainView", this), rank));
    return /** @type {ViewExplanation[]} */ (takeRecords())[0];
  },
  copyPlan(destination) {
    const to = destination === undefined ? 0 : handleOf("copyPlan", destination);
    check(core.plan_copy(to, handleOf("copyPlan", this)));
    return /** @type {CopyPlan[]} */ (takeRecords())[0];
  },
};
defineMethods(properties);

/** @param {Layout} layout */
export function addressesOf(layout) {
  const op = "addressesOf";
  if (typeof layout !== "object" || layout === null) {
    throw badArgument(op, "the layout", "{shape, strides, offset}", layout);
  }
  const { shape, strides, offset } = layout;
  putInt(op, "the offset", 0, offset);
  const next = putInts(op, "a size", 1, shape);
  const handle = check(core.addresses(next - 1, putInts(op, "a stride", next, strides)));
  try {
    return new Float64Array(copyOut(op, addressOf(handle), 8 * core.numel(handle)).buffer);
  } finally {
    core.release(handle);
  }
}
