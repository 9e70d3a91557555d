// Telling what kind of file some bytes are, so that a wrong one is named.
/** @import { Source } from "./source.js" */
import { broken } from "./source.js";

/** @typedef {"npy" | "npz" | "safetensors"} Format */

/** Each is matched against the first bytes as Latin-1. @type {[RegExp, Format][]} */
const FORMATS = [
  [/^.{4}\0{4}[ \t\r\n]*\{/s, "safetensors"],
  [/^\x93NUMPY/, "npy"],
  [/^PK(\cC\cD|\cE\cF|\cF\cF|\cG\cH)/, "npz"],
];

const READERS = { npy: "readNpy", npz: "readNpz", safetensors: "readSafetensors" };

/** @type {[RegExp, string][]} */
const OTHERS = [
  [/^$/, "an empty file; check that it was written or downloaded in full"],
  [/^version https?:\S*(git-lfs|hawser)/, "a Git LFS pointer; fetch the file with `git lfs pull`"],
  [/^(\.\.\/|\.git|\/annex).*\/objects\//, "a git-annex pointer; fetch it with `git annex get`"],
  [
    /^(\xef\xbb\xbf)?\s*<(!doctype html|html|head|body|title|!--)/i,
    "an HTML page, perhaps a server's error page; check the address it came from",
  ],
  [/^(\xef\xbb\xbf)?\s*<[?a-z]/i, "XML or HTML, perhaps a server's error; check its address"],
  [
    /^(\x80[\cB-\cE]|\([dl]p\d+\n|c[a-z_.]+\n\w+\n)/,
    "a Python pickle, which only Python can run; save it from there with numpy.save or safetensors",
  ],
  [/^.\x8b\cH/, "a gzip file; decompress it first"],
  [/^\x89HDF/, "an HDF5 file; export its arrays with numpy.save"],
  [/^GGUF/, "a GGUF model; convert it to safetensors"],
  [/^\x89PNG/, "a PNG image; decode it, then use fromImageData"],
  [/^\xff\xd8\xff/, "a JPEG image; decode it, then use fromImageData"],
  [/^\xef\xbf\xbdNUMPY/, "a .npy file that was damaged by being read as text; fetch it as bytes"],
  [/^\s*[{[][\s -~]*$/, "JSON text, perhaps a server's error or an index of shards"],
  [/^[\s -~]+$/, "plain text, perhaps a server's error"],
];

/** @param {Source} source */
function openingOf(source) {
  return String.fromCharCode(...source.read(0, Math.min(source.size, 64)));
}

/**
 * The format that the first bytes are of, if any.
 * @param {Source} source
 */
export function formatOf(source) {
  const opening = openingOf(source);
  return FORMATS.find(([pattern]) => pattern.test(opening))?.[1];
}

/**
 * The error for bytes that are not what was wanted.
 * @param {string} op
 * @param {Source} source
 * @param {string} wanted as in "a .npy file"
 */
export function wrongKind(op, source, wanted) {
  const opening = openingOf(source);
  const format = formatOf(source);
  const kind = format
    ? `a .${format} file; use ${READERS[format]}`
    : OTHERS.find(([pattern]) => pattern.test(opening))?.[1];
  if (kind) return broken(op, `this is not ${wanted} but ${kind}`);
  const hex = Array.from(opening.slice(0, 8), (c) => c.charCodeAt(0).toString(16).padStart(2, "0"));
  return broken(op, `this is not ${wanted}: it starts with the bytes ${hex.join(" ")}`);
}
