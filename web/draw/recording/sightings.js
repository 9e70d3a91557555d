// A tensor as an event saw it, in a form that outlives the tensor.
/** @import { Placement } from "../../index.js" */
/** @import { Insight } from "../../observe.js" */
/** @import { StorageState, TensorState } from "../index.js" */
/** @import { Numbering } from "../snapshot.js" */
/** @import { Archive } from "./archive.js" */
import { bytesUnder } from "./archive.js";
import { placeOf } from "./places.js";

/** @typedef {{tensor: TensorState, storage: StorageState}} Sighting */

/**
 * Call it from the listener. The tensor is a result with no name yet.
 * @param {Placement} placement
 * @param {Map<Placement, Insight>} insights
 * @param {Numbering} numbers
 * @param {Archive} archive
 * @returns {Sighting}
 */
export function sightingOf(placement, insights, numbers, archive) {
  const { storageId, storageBytes: nbytes, version, device } = placement;
  const number = numbers.of(storageId);
  const bytes = bytesUnder(placement, insights);
  const { contiguous = false, requiresGrad = false, gradFn = null } = insights.get(placement) ?? {};
  return {
    storage: archive.keep({ number, nbytes, version, meta: device === "meta", bytes }),
    tensor: {
      ...placeOf(placement, numbers),
      name: "",
      role: "result",
      hue: null,
      byteStrides: false,
      contiguous,
      requiresGrad,
      gradFn,
    },
  };
}
