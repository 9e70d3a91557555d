// stridewise inspect
/** @import { Scalar } from "../index.js" */
/** @import { MemberInfo } from "../io/index.js" */
/** @import { Input } from "./input.js" */
/** @import { Inspection } from "./usage.js" */
import { itemSizes } from "../index.js";
import { withInput } from "./input.js";
import { preview } from "./preview.js";
import { arraysText, messageOf, printable, sizeText } from "./text.js";

/** @typedef {{name: string, preview: Scalar[] | null} & MemberInfo} Readable */
/** @typedef {Readable | {name: string, error: string}} Member */

const LONGEST_METADATA = 200;
/** A longer cell does not widen its column. */
const WIDEST_COLUMN = 80;

/** @param {number[]} shape */
const countOf = (shape) => shape.reduce((product, size) => product * size, 1);

/**
 * @param {Input} input
 * @param {string} name
 * @returns {Member}
 */
function describe(input, name) {
  try {
    const incoming = input.open(name);
    const { info, dtype } = incoming;
    const isRaw = /^.?V|^F8/.test(info.fileDtype);
    const fits = dtype && countOf(info.shape) * itemSizes[dtype] === info.nbytes;
    if (!fits || !(info.dtype || isRaw)) return { name, ...info, preview: null };
    return { name, ...info, dtype, preview: preview(incoming, dtype) };
  } catch (error) {
    if (input.format === "npy") throw error;
    return { name, error: messageOf(error) };
  }
}

/**
 * @param {Scalar} value
 * @param {boolean} exact whether it is an integer, which is never rounded
 * @returns {string}
 */
function valueText(value, exact) {
  if (typeof value !== "object") {
    return String(typeof value === "number" && !exact ? Number(value.toPrecision(5)) : value);
  }
  return `${valueText(value.re, false)}${value.im < 0 ? "" : "+"}${valueText(value.im, false)}j`;
}

/** @param {Member} member */
function rowOf(member) {
  if ("error" in member) return [member.name, "", "", "", "", "(unreadable)"];
  const { name, dtype, fileDtype, shape, order, nbytes, preview } = member;
  const values = preview?.map((value) => valueText(value, /int/.test(dtype ?? "")));
  if (values && values.length < countOf(shape)) values.push("...");
  const valuesText = values?.join(", ") ?? "(unsupported dtype)";
  return [name, dtype ?? fileDtype, `[${shape.join(", ")}]`, order, sizeText(nbytes), valuesText];
}

/** @param {string[][]} rows */
function tableOf(rows) {
  const widths = rows[0].map((_, column) =>
    rows.reduce((width, row) => Math.min(Math.max(width, row[column].length), WIDEST_COLUMN), 0),
  );
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column]))
      .join("  ")
      .trimEnd(),
  );
}

/** @typedef {{file: string, format: string, metadata: Record<string, string>, members: Member[]}} Report */

/** @param {Report} report */
function asText({ file, format, metadata, members }) {
  const nbytes = members.reduce((sum, member) => sum + ("error" in member ? 0 : member.nbytes), 0);
  const notes = Object.entries(metadata).map(([key, value]) => {
    const cut = value.length > LONGEST_METADATA ? `${value.slice(0, LONGEST_METADATA)}...` : value;
    return `metadata ${key}: ${cut}`;
  });
  const rows = [["name", "dtype", "shape", "order", "size", "values"], ...members.map(rowOf)];
  const title = `${file}: ${format}, ${arraysText(members.length)}, ${sizeText(nbytes)}`;
  const table = members.length > 0 ? tableOf(rows.map((row) => row.map(printable))) : [];
  return [title, ...notes].map(printable).concat(table).join("\n");
}

/**
 * JSON has no bigint, NaN or infinity, so these go as strings.
 * @param {Report} report
 */
function asJson(report) {
  /** @type {(key: string, value: unknown) => unknown} */
  const exactly = (_, value) =>
    typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value))
      ? String(value)
      : value;
  return JSON.stringify(report, exactly, 2);
}

/**
 * The listing, and the errors of the members that could not be read.
 * @param {Inspection} options
 */
export function inspect(options) {
  return withInput(options, (input) => {
    const { format, metadata, names } = input;
    const members = names.map((name) => describe(input, name));
    const report = { file: options.input, format, metadata, members };
    return {
      listing: options.json ? asJson(report) : asText(report),
      errors: members.flatMap((member) => ("error" in member ? member.error : [])),
    };
  });
}
