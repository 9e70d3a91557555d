// stridewise convert. It holds a slab of one member at a time, so either may be larger than the heap.
/** @import { DType, Tensor } from "../index.js" */
/** @import { Outgoing } from "../io/outgoing.js" */
/** @import { Sink } from "../io/sink.js" */
/** @import { Input } from "./input.js" */
/** @import { Conversion } from "./usage.js" */
import { StridewiseError } from "../core/error.js";
import { empty, scope } from "../index.js";
import { isFloating } from "../io/decoding.js";
import { inPieces } from "../io/layouts.js";
import { PIECE_BYTES } from "../io/limits.js";
import { encodeNpy } from "../io/npy.js";
import { writeElements } from "../io/outgoing.js";
import { readSlabs, verifyIfQuick } from "../io/partial.js";
import { broken } from "../io/source.js";
import { encodeStateDict } from "../io/torch/write.js";
import { writeAtomically } from "../node/atomic.js";
import { ARCHIVE_ENCODERS } from "../node/save.js";
import { withInput } from "./input.js";
import { lossOf } from "./losses.js";
import { outcomeOf } from "./outcome.js";

/**
 * @typedef {object} Listener
 * @property {(path: Uint8Array) => void} onDraft hears of the unfinished file before it is made
 * @property {(done: number, total: number) => void} onProgress in bytes written
 */

/**
 * @typedef {object} Step the conversion of one member
 * @property {string} name
 * @property {Tensor} like a meta tensor with the result's shape and dtype
 * @property {DType} from the dtype that it is read as
 * @property {boolean} widened whether no dtype holds its elements as they are
 * @property {number | null | undefined} storage its number, in a format that has storages
 * @property {string | undefined} [loss] what the cast did to its values
 */

/**
 * A stride of 0 can make a few bytes stand for terabytes. No file that holds its elements, however
 * well compressed, has more than this many for each of its bytes, past the first few.
 */
const MOST_ELEMENTS_A_BYTE = 1032;
const FEW_ELEMENTS = 1 << 28;

/**
 * @param {Tensor} tensor
 * @param {Conversion} options
 */
function select(tensor, { slice, permute }) {
  const sliced = slice === undefined ? tensor : tensor.slice(slice);
  return permute ? sliced.permute(permute) : sliced;
}

/**
 * Tries the steps on a meta tensor, so that a wrong one fails before anything is read or written.
 * @param {Input} input
 * @param {string} name
 * @param {Conversion} options
 * @returns {Step}
 */
function rehearse(input, name, options) {
  const { op, info, dtype, decodingFor, hollow, widens = false } = input.open(name);
  const decoding = decodingFor(dtype);
  if (hollow) throw new StridewiseError("NO_DATA", `${op}: it is ${hollow}`);
  const from = dtype ?? decoding.dtype;
  const to = options.dtype ?? (isFloating(from) ? options.floatDtype : from) ?? from;
  try {
    const like = scope(() =>
      select(empty(info.shape, { dtype: from, device: "meta" }), options).to(to),
    );
    return { name, like, from, widened: widens && isFloating(from), storage: info.storage };
  } catch (cause) {
    if (!(cause instanceof StridewiseError)) throw cause;
    const member = `member ${JSON.stringify(name)} of shape [${info.shape.join(", ")}]`;
    throw new StridewiseError(cause.code, `${options.input}: ${member}: ${cause.message}`, {
      cause,
    });
  }
}

/**
 * @param {Input} input
 * @param {Step[]} steps
 * @param {Conversion} options
 */
function checkExpansion({ size }, steps, options) {
  const count = steps.reduce((sum, { like }) => sum + like.numel, 0);
  if (count <= FEW_ELEMENTS + MOST_ELEMENTS_A_BYTE * size) return;
  const problem = `its ${size} bytes would expand to ${count} elements, which is over the limit`;
  throw broken(options.input, `${problem}; take a part with --name or --slice`);
}

/** Moves the members' elements, when the encoder asks for them. */
class Pump {
  written = 0;
  /** How much has been read of each storage. One that several members share is checked once. */
  read = new Map();
  verified = new Set();

  /**
   * @param {Input} input
   * @param {Conversion} options
   * @param {(written: number) => void} onProgress
   */
  constructor(input, options, onProgress) {
    this.input = input;
    this.options = options;
    this.onProgress = onProgress;
  }

  /**
   * @param {Step} step
   * @param {Tensor} piece
   * @param {Sink} sink
   */
  writePiece(step, piece, sink) {
    const cast = piece.to(step.like.dtype, { contiguous: true });
    step.loss ??= scope(() => lossOf(piece, cast));
    writeElements(this.options.output, cast, sink);
    this.written += cast.nbytes;
    this.onProgress(this.written);
  }

  /**
   * @param {Step} step
   * @param {Sink} sink
   */
  writeMember(step, sink) {
    const incoming = this.input.open(step.name);
    const key = step.storage ?? step;
    /** @param {Tensor} slab */
    const writeSlab = (slab) => {
      this.read.set(key, (this.read.get(key) ?? 0) + slab.nbytes);
      const growth = Math.max(1, step.like.itemSize / slab.itemSize);
      inPieces(slab, PIECE_BYTES / growth, (piece) => this.writePiece(step, piece, sink));
    };
    readSlabs(incoming, step.from, (whole) => select(whole, this.options), writeSlab);
    if (this.verified.has(key)) return;
    if (verifyIfQuick(incoming, this.read.get(key) ?? 0)) this.verified.add(key);
  }

  /**
   * @param {Step} step
   * @returns {Outgoing}
   */
  deferred(step) {
    const { like } = step;
    return {
      like,
      elements: { size: like.nbytes, writeTo: (sink) => this.writeMember(step, sink) },
    };
  }
}

/**
 * @param {Map<string, Outgoing>} arrays
 * @param {Input} input
 * @param {Conversion} options
 */
function encode(arrays, input, options) {
  const { output, format, compress } = options;
  if (format === "torch") return encodeStateDict(output, arrays);
  if (format === "npz") return ARCHIVE_ENCODERS.npz(output, arrays, { compress });
  if (format === "safetensors") {
    // Hugging Face's libraries refuse metadata that does not name the framework.
    const metadata =
      input.format === "torch" ? { ...input.metadata, format: "pt" } : input.metadata;
    return ARCHIVE_ENCODERS.safetensors(output, arrays, { metadata });
  }
  const [array] = arrays.values();
  if (arrays.size === 1) return encodeNpy(output, array);
  const message = `${options.input}: a .npy file holds one array, not ${arrays.size}; pick one with --name`;
  throw new StridewiseError("ARGUMENT", message);
}

/**
 * @param {Conversion} options
 * @param {Listener} listener
 */
export function convert(options, { onDraft, onProgress }) {
  return withInput(options, (input) => {
    const canBeHollow = input.format === "torch" && !options.names;
    const hollow = new Set(input.names.filter((name) => canBeHollow && input.open(name).hollow));
    const steps = input.names
      .filter((name) => !hollow.has(name))
      .map((name) => rehearse(input, name, options));
    checkExpansion(input, steps, options);
    const total = steps.reduce((sum, { like }) => sum + like.nbytes, 0);
    const pump = new Pump(input, options, (written) => onProgress(written, total));
    const arrays = new Map(steps.map((step) => [step.name, pump.deferred(step)]));
    writeAtomically(options.output, options.output, encode(arrays, input, options), onDraft);
    return outcomeOf(input, steps, [...hollow], options);
  });
}
