// Methods that cut a tensor into several views.
/** @import { PieceMethods, Tensor } from "../index.js" */
import { integer, integers, isList } from "../core/arguments.js";
import { StridewiseError } from "../core/error.js";
import { defineMethods, handleOf, wrap } from "../core/handle.js";
import { check, core, heap, takeRecords, withBlock } from "../core/wasm.js";

/**
 * The tensors that a call handed over.
 * @param {number} answer
 */
export function takeTensors(answer) {
  check(answer);
  return takeRecords().map(wrap);
}

/** @type {PieceMethods & ThisType<Tensor>} */
const methods = {
  split(size, dim = 0) {
    const along = integer("split", "the dim", dim);
    if (!isList(size)) {
      return takeTensors(
        core.split(handleOf("split", this), integer("split", "the size", size), along),
      );
    }
    const sizes = integers("split", "a size", size);
    return withBlock("split", 16 * sizes.length, (address) => {
      heap.f64.set(sizes, address / 8);
      return takeTensors(core.split_sizes(handleOf("split", this), address, sizes.length, along));
    });
  },
  chunk(chunks, dim = 0) {
    const count = integer("chunk", "the count", chunks);
    return takeTensors(
      core.chunk(handleOf("chunk", this), count, integer("chunk", "the dim", dim)),
    );
  },
  unbind(dim = 0) {
    return takeTensors(core.unbind(handleOf("unbind", this), integer("unbind", "the dim", dim)));
  },
  *[Symbol.iterator]() {
    handleOf("iterate", this);
    if (this.ndim === 0) {
      const message = "iterate: a tensor of rank 0 has no dim to go through; use item()";
      throw new StridewiseError("SHAPE", message);
    }
    const [count] = this.shape;
    for (let i = 0; i < count; i++) yield this.select(0, i);
  },
};
defineMethods(methods);
