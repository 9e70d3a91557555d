// stridewise convert. It holds one member at a time, so a file may be larger than the heap.
/** @import { Tensor } from "../index.js" */
/** @import { Outgoing } from "../io/outgoing.js" */
/** @import { Input } from "./input.js" */
/** @import { Conversion } from "./usage.js" */
import { StridewiseError } from "../core/error.js";
import { empty, scope } from "../index.js";
import { toTensor } from "../io/incoming.js";
import { encodeNpy } from "../io/npy.js";
import { writeElements } from "../io/outgoing.js";
import { writeAtomically } from "../node/atomic.js";
import { ARCHIVE_ENCODERS } from "../node/save.js";
import { withInput } from "./input.js";
import { arraysText } from "./text.js";

/**
 * @typedef {object} Listener
 * @property {(path: Uint8Array) => void} onDraft hears of the unfinished file before it is made
 * @property {(done: number, total: number) => void} onProgress in bytes read plus bytes written
 */

/**
 * @param {Tensor} tensor
 * @param {Conversion} options
 */
function transform(tensor, { slice, permute, dtype }) {
  const sliced = slice === undefined ? tensor : tensor.slice(slice);
  const permuted = permute ? sliced.permute(permute) : sliced;
  return dtype ? permuted.to(dtype, { contiguous: true }) : permuted;
}

/**
 * Tries the steps on a meta tensor, so that a wrong one fails before anything is read or written.
 * @param {Input} input
 * @param {string} name
 * @param {Conversion} options
 */
function rehearse(input, name, options) {
  const incoming = input.open(name);
  const { info, dtype } = incoming;
  // With no dtype this throws the reader's own error, which names the elements.
  if (!dtype) toTensor(incoming);
  try {
    const like = scope(() => transform(empty(info.shape, { dtype, device: "meta" }), options));
    return { name, like, work: info.nbytes + like.nbytes };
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
 * @param {{name: string, like: Tensor}} member
 * @param {Conversion} options
 * @param {(nbytes: number) => void} advance
 * @returns {Outgoing}
 */
function deferred(input, { name, like }, options, advance) {
  /** @param {Uint8Array} piece */
  const counted = (piece) => {
    advance(piece.length);
    return piece;
  };
  /** @type {Outgoing["elements"]["writeTo"]} */
  const writeTo = (sink) =>
    scope(() => {
      const { stream, dtype, ...incoming } = input.open(name);
      const next = (/** @type {number} */ most) => counted(stream.next(most));
      const tensor = toTensor({ ...incoming, stream: { ...stream, next } }, dtype);
      writeElements(options.output, transform(tensor, options), {
        ...sink,
        write: (piece) => sink.write(counted(piece)),
      });
    });
  return { like, elements: { size: like.nbytes, writeTo } };
}

/**
 * @param {Map<string, Outgoing>} arrays
 * @param {Input} input
 * @param {Conversion} options
 */
function encode(arrays, { metadata }, { input, output, format, compress }) {
  if (format !== "npy") {
    return ARCHIVE_ENCODERS[format](output, arrays, format === "npz" ? { compress } : { metadata });
  }
  const [array] = arrays.values();
  if (arrays.size === 1) return encodeNpy(output, array);
  const message = `${input}: a .npy file holds one array, not ${arrays.size}; pick one with --name`;
  throw new StridewiseError("ARGUMENT", message);
}

/**
 * Returns lines that say what was written.
 * @param {Conversion} options
 * @param {Listener} listener
 */
export function convert(options, { onDraft, onProgress }) {
  return withInput(options, (input) => {
    const { output, format } = options;
    const members = input.names.map((name) => rehearse(input, name, options));
    const total = members.reduce((sum, { work }) => sum + work, 0);
    let done = 0;
    /** @param {number} nbytes */
    const advance = (nbytes) => {
      done += nbytes;
      onProgress(done, total);
    };
    const arrays = new Map(
      members.map((member) => [member.name, deferred(input, member, options, advance)]),
    );
    writeAtomically(output, output, encode(arrays, input, options), onDraft);

    const likes = members.map(({ like }) => like);
    const what =
      likes.length === 1
        ? `${likes[0].dtype} [${likes[0].shape.join(", ")}]`
        : arraysText(likes.length);
    const lines = [`wrote ${output}: ${what}`];
    if (format === "safetensors") return lines;
    if (likes.some(({ dtype }) => dtype === "bfloat16")) {
      lines.push(
        "NumPy has no bfloat16, and will see raw bytes (<V2); --dtype float32 avoids that",
      );
    }
    if (Object.keys(input.metadata).length > 0)
      lines.push(`a .${format} file holds no metadata, so it was left out`);
    return lines;
  });
}
