// stridewise inspect --svg
/** @import { Tensor } from "../index.js" */
/** @import { Input } from "./input.js" */
/** @import { Inspection } from "./usage.js" */
import { toSvg } from "../draw/index.js";
import { MOST_TENSORS } from "../draw/snapshot.js";
import { empty, itemSizes, scope } from "../index.js";
import { toTensor } from "../io/incoming.js";
import { countOf } from "../io/layouts.js";
import { withInput } from "./input.js";
import { arraysText, messageOf, sizeText } from "./text.js";

/** A layout needs no values, so a file of any size can be drawn within this much. */
const LOADED_BYTES = 2 ** 28;

/** The members of a file as tensors: with their values while there is room, and then without. */
class Loader {
  #room = LOADED_BYTES;
  /** @type {Map<number | string, Tensor | null>} for each storage, its stand-in if it is not loaded */
  #storages = new Map();
  withoutValues = 0;

  /**
   * @param {ReturnType<Input["open"]>} incoming
   * @param {string} name
   * @param {boolean} isDrawn
   */
  tensorOf(incoming, name, isDrawn) {
    const { info, layout, hollow } = incoming;
    const { dtype } = incoming.decodingFor(incoming.dtype);
    const fileBytes = info.storageBytes ?? info.nbytes;
    const widening = incoming.widens ? (countOf(info.shape) * itemSizes[dtype]) / info.nbytes : 1;
    const nbytes = fileBytes * (widening || 1);
    const key = info.storage ?? name;
    if (hollow) return toTensor(incoming, incoming.dtype);
    if (!this.#storages.has(key)) {
      const fits = isDrawn && nbytes <= this.#room;
      if (fits) this.#room -= nbytes;
      this.#storages.set(key, fits ? null : empty([nbytes], { dtype: "uint8", device: "meta" }));
    }
    const standIn = this.#storages.get(key);
    if (!standIn) return toTensor(incoming, incoming.dtype);
    if (isDrawn) this.withoutValues++;
    return standIn.view(dtype).asStrided(layout.shape, layout.strides, layout.offset);
  }
}

/**
 * The picture, what it leaves out, and the errors of the members that could not be read.
 * @param {Inspection} options
 */
export function draw(options) {
  return withInput(options, (input) =>
    scope(() => {
      const loader = new Loader();
      /** @type {Map<string, Tensor>} */
      const tensors = new Map();
      const errors = input.names.flatMap((name) => {
        try {
          tensors.set(name, loader.tensorOf(input.open(name), name, tensors.size < MOST_TENSORS));
          return [];
        } catch (error) {
          if (input.format === "npy") throw error;
          return messageOf(error);
        }
      });
      const warnings = [
        loader.withoutValues > 0 &&
          `at most ${sizeText(LOADED_BYTES)} is loaded, which leaves ${arraysText(loader.withoutValues)} drawn without values`,
        tensors.size > MOST_TENSORS &&
          `only the first ${MOST_TENSORS} of ${arraysText(tensors.size)} are drawn; pick others with --name`,
      ].flatMap((warning) => warning || []);
      return { listing: toSvg(tensors), warnings, errors };
    }),
  );
}
