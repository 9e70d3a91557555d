// The observer's reports in the picture's terms, where storages go by their numbers.
/** @import { Layout, Placement, Tensor, WriteReport } from "../../index.js" */
/** @import { Place, Write } from "../index.js" */
/** @import { Numbering } from "../snapshot.js" */
import { empty, itemSizes } from "../../index.js";

/** @type {(placement: Placement, numbers: Numbering) => Place} */
export const placeOf = ({ dtype, shape, strides, offset, storageId }, numbers) => ({
  dtype,
  shape,
  strides,
  offset,
  storage: numbers.ifKnown(storageId),
});

/** @type {(report: WriteReport, numbers: Numbering) => Write} */
export const writeOf = ({ destination, slots, exact }, numbers) => ({
  ...placeOf(destination, numbers),
  slots,
  exact,
});

/**
 * Equal for two tensors just if they are the same view of the same bytes.
 * @type {(place: Layout & Pick<Place, "dtype">, storage: number) => string}
 */
export const keyOf = ({ dtype, shape, strides, offset }, storage) =>
  [storage, dtype, shape, strides, offset].join(";");

/** @param {Place} place */
export const placeKey = (place) => keyOf(place, place.storage);

/**
 * Makes meta tensors on one storage of `nbytes`, so that the core can be asked about layouts whose
 * own tensors are gone. Call it inside a scope.
 * @param {number} nbytes
 * @returns {(place: Layout & Pick<Place, "dtype">) => Tensor}
 */
export function twinsOn(nbytes) {
  const widest = itemSizes.complex128;
  const bytes = empty([Math.ceil(nbytes / widest) * widest], { dtype: "uint8", device: "meta" });
  return ({ dtype, shape, strides, offset }) => bytes.view(dtype).asStrided(shape, strides, offset);
}
