/** @import { Tensor, ViewMethods } from "../index.js" */
import { dtypeCode, integer, integers, isTypedArray, noMore } from "../core/arguments.js";
import { defineMethods, handleOf, wrap } from "../core/handle.js";
import { indexText, ONE_INDEX } from "../core/index-text.js";
import { putInt, putInts, putOperand, putRest, putText } from "../core/marshal.js";
import { derive, op } from "../core/ops.js";
import { check, core, heap, scratch, takeRecords, withBlock } from "../core/wasm.js";
import { takingEach, takingInts, takingNothing } from "./forms.js";

/**
 * The tensors that a call handed over.
 * @param {number} answer
 */
function pieces(answer) {
  check(answer);
  return takeRecords().map(wrap);
}

/** @type {ViewMethods & ThisType<Tensor>} */
const views = {
  slice(index, /** @type {unknown} */ extra = undefined) {
    noMore("slice", extra, ONE_INDEX);
    const length = putText("slice", indexText("slice", index));
    putOperand("slice", scratch.operands, this);
    return wrap(check(core.apply_indexed(op.slice.id, 1, length)));
  },
  select: takingEach(op.select, "the dim", "the index"),
  narrow: takingEach(op.narrow, "the dim", "the start", "the length"),
  permute: takingInts(op.permute, "a dim"),
  transpose(dim0, dim1, /** @type {unknown} */ extra = undefined) {
    noMore("transpose", extra, "to reorder more than two dims, use permute()");
    putInt("transpose", "the first dim", 0, dim0);
    putInt("transpose", "the second dim", 1, dim1);
    return derive(op.transpose, this, 2);
  },
  get T() {
    return derive(op.T, this);
  },
  movedim(from, to) {
    const next = putInts("movedim", "a dim", 1, from);
    putInt("movedim", "", 0, next - 1);
    return derive(op.movedim, this, putInts("movedim", "a dim", next, to));
  },
  /** @param {unknown[]} args */
  view(...args) {
    if (typeof args[0] !== "string" || args.length > 1) {
      return derive(op.view, this, putRest("view", "a size", args));
    }
    putInt("view", "", 0, dtypeCode("view", args[0]));
    return derive(op["view(dtype)"], this, 1);
  },
  /** @param {unknown[]} dims */
  squeeze(...dims) {
    if (dims.length <= 1 && dims[0] === undefined) return derive(op.squeeze, this);
    const count = putRest("squeeze", "a dim", dims);
    return derive(count > 0 ? op.squeeze : op.alias, this, count);
  },
  unsqueeze: takingEach(op.unsqueeze, "the dim"),
  unflatten(dim, sizes, /** @type {unknown} */ extra = undefined) {
    noMore("unflatten", extra, "give the sizes as an array");
    putInt("unflatten", "the dim", 0, dim);
    return derive(op.unflatten, this, putInts("unflatten", "a size", 1, sizes));
  },
  expand: takingInts(op.expand, "a size"),
  flip: takingInts(op.flip, "a dim"),
  diagonal(offset = 0, dim1 = 0, dim2 = 1) {
    putInt("diagonal", "the offset", 0, offset);
    putInt("diagonal", "the first dim", 1, dim1);
    putInt("diagonal", "the second dim", 2, dim2);
    return derive(op.diagonal, this, 3);
  },
  unfold: takingEach(op.unfold, "the dim", "the size", "the step"),
  asStrided(shape, strides, offset) {
    const afterShape = putInts("asStrided", "a size", 2, shape);
    let count = putInts("asStrided", "a stride", afterShape, strides);
    putInts("asStrided", "", 0, [afterShape - 2, count - afterShape]);
    if (offset !== undefined) putInt("asStrided", "the offset", count++, offset);
    return derive(op.asStrided, this, count);
  },
  real: takingNothing(op.real),
  imag: takingNothing(op.imag),
  viewAsReal: takingNothing(op.viewAsReal),
  viewAsComplex: takingNothing(op.viewAsComplex),
  split(size, dim = 0) {
    const along = integer("split", "the dim", dim);
    if (!Array.isArray(size) && !isTypedArray(size)) {
      return pieces(core.split(handleOf("split", this), integer("split", "the size", size), along));
    }
    const sizes = integers("split", "a size", size);
    return withBlock("split", 16 * sizes.length, (address) => {
      heap.f64.set(sizes, address / 8);
      return pieces(core.split_sizes(handleOf("split", this), address, sizes.length, along));
    });
  },
  chunk(chunks, dim = 0) {
    const count = integer("chunk", "the count", chunks);
    return pieces(core.chunk(handleOf("chunk", this), count, integer("chunk", "the dim", dim)));
  },
  unbind(dim = 0) {
    return pieces(core.unbind(handleOf("unbind", this), integer("unbind", "the dim", dim)));
  },
  detach: takingNothing(op.detach),
};
defineMethods(views);
