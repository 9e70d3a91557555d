// Telling what kind of file some bytes are, so that a wrong one is named.
/** @import { Source } from "./source.js" */
/** @import { Entry } from "./zip/format.js" */
import { FOREIGN_OPENINGS, FOREIGN_ZIPS } from "./foreign.js";
import { someOf } from "./names.js";
import { broken, latin1 } from "./source.js";
import { readDirectory } from "./zip/directory.js";

/** @typedef {"npy" | "npz" | "safetensors" | "torch"} Format */

/**
 * @typedef {object} Identity
 * @property {Format} [format] if there is a reader to try
 * @property {string} [description] as in "a gzip file; decompress it first"
 * @property {Entry[]} entries the files in it, if it is a zip file
 */

const FORMATS = {
  npy: { title: "a .npy file", reader: "readNpy" },
  npz: { title: "a .npz file", reader: "readNpz" },
  safetensors: { title: "a .safetensors file", reader: "readSafetensors" },
  torch: { title: "a PyTorch checkpoint", reader: "readTorch" },
};

/** It takes in a tar file's signature. */
const OPENING_BYTES = 264;
const NPY = /^\x93NUMPY/;
const ZIP = /^PK(\cC\cD|\cE\cF|\cF\cF|\cG\cH)/;

/** Each is matched against the first bytes as Latin-1. @type {[RegExp, Format][]} */
const OPENINGS = [
  [/^.{4}\0{4}[ \t\r\n]*\{/s, "safetensors"],
  [NPY, "npy"],
  // PyTorch's magic number as a pickle, in binary or as text.
  [/^\x80.(\x95.{8})?\x8a\nl\xfc\x9cF\xf9 j\xa8P\cY|^L119547037146038801333356L/s, "torch"],
];
/** A tar file that starts with a member of PyTorch's first format, or with a pax header. */
const TORCH_TAR = /^(?=(.{512}){0,2}(sys_info|pickle|tensors|storages)\0).{257}ustar/s;
const TAR_OPENING_BYTES = 1040;

/** Where the pickle is in a zip file of `torch.save`. */
export const TORCH_PICKLE = /^([^/]*\/)?data\.pkl$/;

/**
 * @param {Source} source
 * @param {number} size
 */
const openingOf = (source, size) => latin1(source.read(0, Math.min(source.size, size)));

/** @param {Source} source */
export const startsAsNpy = (source) => NPY.test(openingOf(source, 6));

/** @param {Source} source */
export const isTorchTar = (source) => TORCH_TAR.test(openingOf(source, TAR_OPENING_BYTES));

/** macOS keeps a file's attributes in "._" and its name. @param {string} name */
export const namesArray = (name) => name.endsWith(".npy") && !/(^|\/)\._/.test(name);

/**
 * @param {Format} format
 * @param {Entry[]} entries
 * @returns {Identity}
 */
function known(format, entries = []) {
  const { title, reader } = FORMATS[format];
  return { format, description: `${title}; use ${reader}`, entries };
}

/**
 * @param {Entry[]} directory
 * @returns {Identity}
 */
function identifyZip(directory) {
  const entries = directory.filter(({ name }) => !/\/$|^__MACOSX\/(.*\/)?\._/s.test(name));
  const names = entries.map(({ name }) => name);
  const has = (/** @type {RegExp} */ pattern) => names.some((name) => pattern.test(name));
  const description = FOREIGN_ZIPS.find(([pattern]) => has(pattern))?.[1];
  if (names.length === 0 || names.some(namesArray)) return known("npz", entries);
  if (description) return { description, entries };
  if (has(TORCH_PICKLE)) return known("torch", entries);
  // NumPy also finds arrays under other names.
  const others = `a zip of other files (${someOf(names, 3)}); unzip it first`;
  return { format: "npz", description: others, entries };
}

/**
 * @param {string} op
 * @param {Source} source
 * @returns {Identity}
 */
export function identify(op, source) {
  const opening = openingOf(source, OPENING_BYTES);
  const format = OPENINGS.find(([pattern]) => pattern.test(opening))?.[1];
  if (format) return known(format);
  if (ZIP.test(opening)) return identifyZip(readDirectory(op, source));
  if (isTorchTar(source)) return known("torch");
  const description = FOREIGN_OPENINGS.find(([pattern]) => pattern.test(opening))?.[1];
  return { ...(description && { description }), entries: [] };
}

/**
 * The error for bytes that are not what was wanted.
 * @param {string} op
 * @param {Source} source
 * @param {Identity} identity
 * @param {string} wanted as in "a .npy file"
 */
export function wrongKind(op, source, { description }, wanted) {
  if (description) return broken(op, `this is not ${wanted} but ${description}`);
  const hex = Array.from(openingOf(source, 8), (c) =>
    c.charCodeAt(0).toString(16).padStart(2, "0"),
  );
  return broken(op, `this is not ${wanted}: it starts with the bytes ${hex.join(" ")}`);
}

/**
 * @param {string} op
 * @param {Source} source
 * @param {Format} format
 */
export function expectFormat(op, source, format) {
  const identity = identify(op, source);
  if (identity.format === format) return identity;
  throw wrongKind(op, source, identity, FORMATS[format].title);
}
