// Reading a view of an array and no more, so that the array may be larger than the heap.
/** @import { DType, Tensor } from "../index.js" */
/** @import { Decoding } from "./decoding.js" */
/** @import { Incoming } from "./incoming.js" */
import { wrap } from "../core/handle.js";
import { empty, scope } from "../index.js";
import { outlineOf, readRun, toTensor, widthInFile } from "./incoming.js";
import { inPieces, spanOf } from "./layouts.js";
import { PIECE_BYTES } from "./limits.js";

/** @typedef {(whole: Tensor) => Tensor} Select gives a view, and is tried on a meta tensor */

/** A longer gap between rows is jumped, not read. */
const LONGEST_GAP_BYTES = 1 << 16;
/** A view in another order than the file's may take a pass over the file for each slab. */
const SLAB_BYTES = 1 << 28;
/** Reading this much more, to check a checksum, goes unnoticed. */
const QUICK_BYTES = 1 << 26;

/**
 * @param {Incoming} incoming
 * @param {Decoding} decoding
 * @param {Tensor} outline
 */
function readSpan(incoming, decoding, { shape, strides, offset }) {
  const span = spanOf({ shape, strides, offset });
  return wrap(readRun(incoming, decoding, span, { shape, strides, offset: offset - span.start }));
}

/** @param {Tensor} outline */
const isOnePiece = (outline) => spanOf(outline).length * outline.itemSize <= PIECE_BYTES;

/**
 * Splits the dim with the longest stride until the parts are small, and reads them in file order.
 * @param {Incoming} incoming
 * @param {Decoding} decoding
 * @param {Tensor} outline
 * @param {Tensor} out
 */
function fill(incoming, decoding, outline, out) {
  if (isOnePiece(outline)) return void out.copy_(readSpan(incoming, decoding, outline));
  const { shape, strides, itemSize } = outline;
  const steps = strides.map((stride, dim) => (shape[dim] > 1 ? Math.abs(stride) : 0));
  const stride = Math.max(...steps);
  const dim = steps.indexOf(stride);
  const row = spanOf(outline).length - (shape[dim] - 1) * stride;
  const isSparse = (stride - row) * widthInFile(decoding) > LONGEST_GAP_BYTES;
  const rows = isSparse ? 1 : 1 + Math.floor(Math.max(0, PIECE_BYTES / itemSize - row) / stride);
  for (let done = 0; done < shape[dim]; done += rows) {
    const length = Math.min(rows, shape[dim] - done);
    const start = strides[dim] > 0 ? done : shape[dim] - done - length;
    const part = (/** @type {Tensor} */ tensor) => tensor.narrow(dim, start, length);
    scope(() => fill(incoming, decoding, part(outline), part(out)));
  }
}

/**
 * @param {Incoming} incoming
 * @param {Decoding} decoding
 * @param {Tensor} outline
 */
function readOutlined(incoming, decoding, outline) {
  if (isOnePiece(outline)) return readSpan(incoming, decoding, outline);
  const out = empty(outline.shape, { dtype: decoding.dtype });
  fill(incoming, decoding, outline, out);
  return out;
}

/**
 * The values of a view, in any layout. It checks no checksum.
 * @param {Incoming} incoming
 * @param {DType | undefined} asked
 * @param {Select} select
 */
export function readView(incoming, asked, select) {
  const decoding = incoming.decodingFor(asked);
  return scope(() =>
    decoding.finish || incoming.hollow
      ? select(toTensor(incoming, asked))
      : readOutlined(incoming, decoding, select(outlineOf(incoming, decoding.dtype))),
  );
}

/**
 * The same in slabs, which come in logical order, so that the view too may be larger than the heap.
 * @param {Incoming} incoming
 * @param {DType | undefined} asked
 * @param {Select} select
 * @param {(slab: Tensor) => void} visit
 */
export function readSlabs(incoming, asked, select, visit) {
  const decoding = incoming.decodingFor(asked);
  scope(() => {
    if (decoding.finish) return visit(readView(incoming, asked, select));
    const outline = select(outlineOf(incoming, decoding.dtype));
    const steps = outline.strides.filter((_, dim) => outline.shape[dim] > 1).map(Math.abs);
    const followsFile = steps.every((step, i) => i === 0 || step <= steps[i - 1]);
    const isForward = outline.strides.every((stride) => stride >= 0);
    inPieces(outline, followsFile && isForward ? PIECE_BYTES : SLAB_BYTES, (slab) =>
      visit(readOutlined(incoming, decoding, slab)),
    );
  });
}

/**
 * Checks the checksum, unless that would take much longer than the read did, and says if it has.
 * @param {Incoming} incoming
 * @param {number} nbytes how much of the source was wanted
 */
export function verifyIfQuick({ source }, nbytes) {
  if (source.size > 2 * nbytes + QUICK_BYTES) return false;
  source.verify?.();
  return true;
}
