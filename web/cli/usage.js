// The command line: its help, and its meaning.
/** @import { DType } from "../index.js" */
/** @import { Format } from "../io/kinds.js" */
import { parseArgs } from "node:util";
import { dtypes } from "../core/wasm.js";
import { isFloating } from "../io/decoding.js";
import { EXTENSIONS_TEXT, formatNamedBy } from "../node/save.js";

export const HELP = `Look into and convert .npy, .npz and .safetensors files, and those of torch.save.
FILE and IN may also be the index of a sharded model, such as model.safetensors.index.json.

Usage:
  stridewise inspect FILE [options]     list names, dtypes, layouts and first values
  stridewise convert IN OUT [options]   write the format that OUT's extension names: .npy,
                                        .npz, .safetensors, .pt or .pth

Options of both:
  --name NAME         take only this member; repeat it for more. A .npy file has one
                      member, which is called NAME, or else after the file
  --skip NAME         leave this member out; repeat it for more
  --raw-dtype DTYPE   what raw elements are: bfloat16 for NumPy's <V2

Options of inspect:
  --json              print JSON
  --svg               print a picture of the tensors in memory, to redirect to a file

Options of convert (the slice, the permutation and the cast apply in this order):
  --slice INDEX       NumPy's basic indexing, as in "10:200, ::-1"
  --permute DIMS      a new order of dims, as in 2,0,1
  --dtype DTYPE       cast every member, as in float32
  --float-dtype DTYPE cast the floating members, and leave integers and bools as they are
  --compress          deflate a .npz file
  --quiet             show no progress and no summary, but still warnings

  -h, --help          print this
  -v, --version       print the version

Exit codes: 0 done, 1 a file could not be read or written, 2 a wrong command line.
Example: stridewise convert photo.npy planes.npy --slice ":, ::-1" --permute 2,0,1 --dtype float32
`;

export class UsageError extends Error {}

/**
 * @typedef {object} Selection
 * @property {string} input
 * @property {string[] | undefined} names
 * @property {string[]} skipped
 * @property {DType | undefined} rawDtype
 */
/** @typedef {Selection & {command: "inspect", json: boolean, svg: boolean}} Inspection */
/**
 * @typedef {Selection & {command: "convert", output: string, format: Format, compress: boolean,
 *   quiet: boolean, slice?: string, permute?: number[], dtype?: DType,
 *   floatDtype?: DType}} Conversion
 */

const OPTIONS = /** @type {const} */ ({
  help: { type: "boolean", short: "h" },
  version: { type: "boolean", short: "v" },
  name: { type: "string", multiple: true },
  skip: { type: "string", multiple: true },
  "raw-dtype": { type: "string" },
  json: { type: "boolean" },
  svg: { type: "boolean" },
  slice: { type: "string" },
  permute: { type: "string" },
  dtype: { type: "string" },
  "float-dtype": { type: "string" },
  compress: { type: "boolean" },
  quiet: { type: "boolean" },
});

const COMMANDS = {
  inspect: { files: ["FILE"], options: ["name", "skip", "raw-dtype", "json", "svg"] },
  convert: {
    files: ["IN", "OUT"],
    options: [
      "name",
      "skip",
      "raw-dtype",
      "slice",
      "permute",
      "dtype",
      "float-dtype",
      "compress",
      "quiet",
    ],
  },
};

/** @param {string[]} given */
function split(given) {
  // parseArgs would take the "-1" of "--slice -1" for an option.
  /** @type {string[]} */
  const args = [];
  for (const arg of given) {
    const isValue = /^-\d/.test(arg) && /^--(slice|permute)$/.test(args.at(-1) ?? "");
    args.push(isValue ? `${args.pop()}=${arg}` : arg);
  }
  try {
    return parseArgs({ args, options: OPTIONS, allowPositionals: true });
  } catch (error) {
    throw new UsageError(/** @type {Error} */ (error).message.split(/\.\s/)[0]);
  }
}

/**
 * @param {string} option
 * @param {string | undefined} text
 */
function dtypeIn(option, text, choices = dtypes) {
  const dtype = choices.find((name) => name === text);
  if (dtype || text === undefined) return dtype;
  throw new UsageError(`${option} must be one of ${choices.join(", ")}, but is "${text}"`);
}

/** @param {{dtype?: string, "float-dtype"?: string}} values */
function castIn(values) {
  const dtype = dtypeIn("--dtype", values.dtype);
  const floatDtype = dtypeIn("--float-dtype", values["float-dtype"], dtypes.filter(isFloating));
  if (dtype && floatDtype) throw new UsageError("give --dtype or --float-dtype, not both");
  return { dtype, floatDtype };
}

/** @param {string | undefined} text */
function dimsIn(text) {
  if (text === undefined) return undefined;
  const dims = text.replace(/^\s*[[(]|[\])]\s*$/g, "").split(",");
  if (dims.every((dim) => /^\s*-?\d{1,9}\s*$/.test(dim))) return dims.map(Number);
  throw new UsageError(`--permute takes dims with commas, as in 2,0,1, but is "${text}"`);
}

/**
 * @param {string[]} args
 * @returns {Inspection | Conversion | {command: "help"} | {command: "version"}}
 */
export function parseCommand(args) {
  const { values, positionals } = split(args);
  const [command, ...files] = positionals;
  if (values.help || command === "help") return { command: "help" };
  if (values.version) return { command: "version" };
  if (command !== "inspect" && command !== "convert") {
    const problem = command === undefined ? "give a command" : `there is no command "${command}"`;
    throw new UsageError(`${problem}: use inspect FILE or convert IN OUT`);
  }
  const wanted = COMMANDS[command];
  if (files.length !== wanted.files.length || files.includes("")) {
    throw new UsageError(
      `${command} takes ${wanted.files.join(" and ")}, but got ${JSON.stringify(files)}`,
    );
  }
  const stray = Object.keys(values).find((option) => !wanted.options.includes(option));
  if (stray) throw new UsageError(`${command} has no option --${stray}`);

  const [input, output] = files;
  const selection = {
    input,
    names: values.name,
    skipped: values.skip ?? [],
    rawDtype: dtypeIn("--raw-dtype", values["raw-dtype"]),
  };
  const { json = false, svg = false, compress = false, quiet = false, slice } = values;
  if (json && svg) throw new UsageError("give --json or --svg, not both");
  if (command === "inspect") return { command, ...selection, json, svg };
  const format = formatNamedBy(output);
  if (!format) throw new UsageError(`OUT must end in ${EXTENSIONS_TEXT}, but is "${output}"`);
  if (compress && format !== "npz") throw new UsageError("--compress needs a .npz file as OUT");
  const steps = { slice, permute: dimsIn(values.permute), ...castIn(values) };
  return { command, ...selection, output, format, compress, quiet, ...steps };
}
