// stridewise inspect
/** @import { Scalar } from "../index.js" */
/** @import { MemberInfo } from "../io/index.js" */
/** @import { Input } from "./input.js" */
/** @import { StorageUse } from "./storages.js" */
/** @import { Inspection } from "./usage.js" */
import { itemSizes } from "../index.js";
import { countOf } from "../io/layouts.js";
import { brief } from "../print/brief.js";
import { withInput } from "./input.js";
import { preview } from "./preview.js";
import { storageLines, storageUses } from "./storages.js";
import { arraysText, messageOf, printable, printableJson, sizeText } from "./text.js";

/** @typedef {{name: string, preview: Scalar[] | null, note?: string | undefined} & MemberInfo} Readable */
/** @typedef {Readable | {name: string, error: string}} Member */

const PREVIEW_DIGITS = 5;
const LONGEST_METADATA = 200;
const MOST_METADATA_LINES = 30;
/** A longer cell does not widen its column. */
const WIDEST_COLUMN = 80;

/**
 * @param {Input} input
 * @param {string} name
 * @returns {Member}
 */
function describe(input, name) {
  try {
    const incoming = input.open(name);
    const { info, dtype } = incoming;
    const isRaw = /^.?V/.test(info.fileDtype);
    const fits = dtype && countOf(info.shape) * itemSizes[dtype] === info.nbytes;
    const hasValues = !incoming.hollow && (incoming.widens || (fits && (info.dtype || isRaw)));
    if (!dtype || !hasValues) return { name, ...info, preview: null, note: incoming.hollow };
    const shown = incoming.widens ? info.dtype : dtype;
    return { name, ...info, dtype: shown, preview: preview(incoming, dtype) };
  } catch (error) {
    if (input.format === "npy") throw error;
    return { name, error: messageOf(error) };
  }
}

/** @param {number[]} values */
const listText = (values) => `[${values.join(", ")}]`;

/** @param {Readable} member */
function valuesText({ dtype, shape, preview, note = "unsupported dtype" }) {
  const values = preview?.map((value) =>
    dtype === "bool" ? String(value) : brief(value, dtype ?? "float32", PREVIEW_DIGITS),
  );
  if (values && values.length < countOf(shape)) values.push("...");
  return values?.join(", ") ?? `(${note})`;
}

/** @type {Record<string, (member: Readable) => string>} */
const COLUMNS = {
  dtype: ({ dtype, fileDtype }) => dtype ?? fileDtype,
  shape: ({ shape }) => listText(shape),
  order: ({ order }) => order,
  strides: ({ strides }) => (strides ? listText(strides) : ""),
  offset: ({ offset }) => String(offset ?? ""),
  storage: ({ storage }) => String(storage ?? ""),
  size: ({ nbytes }) => sizeText(nbytes),
  values: valuesText,
};
const DENSE_COLUMNS = ["dtype", "shape", "order", "size", "values"];
const STRIDED_COLUMNS = ["dtype", "shape", "strides", "offset", "storage", "size", "values"];

/**
 * @param {Member} member
 * @param {string[]} columns
 */
function rowOf(member, columns) {
  const cells = columns.map((column) =>
    "error" in member ? (column === "values" ? "(unreadable)" : "") : COLUMNS[column](member),
  );
  return [member.name || '""', ...cells];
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

/**
 * @typedef {object} Report
 * @property {string} file
 * @property {string} format
 * @property {Record<string, string>} metadata
 * @property {Member[]} members
 * @property {StorageUse[]} [storages] in a format that has them
 * @property {string[]} [notes]
 */

/** @param {Record<string, string>} metadata */
function metadataLines(metadata) {
  const lines = Object.entries(metadata).map(([key, value]) => {
    const cut = value.length > LONGEST_METADATA ? `${value.slice(0, LONGEST_METADATA)}...` : value;
    return `metadata ${key}: ${cut}`;
  });
  const more = lines.splice(MOST_METADATA_LINES).length;
  return more > 0 ? [...lines, `metadata: ${more} more, which --json prints`] : lines;
}

/** @param {Report} report */
function asText({ file, format, metadata, members, storages, notes = [] }) {
  const nbytes = members.reduce((sum, member) => sum + ("error" in member ? 0 : member.nbytes), 0);
  const columns = storages ? STRIDED_COLUMNS : DENSE_COLUMNS;
  const rows = [["name", ...columns], ...members.map((member) => rowOf(member, columns))];
  const title = `${file}: ${format}, ${arraysText(members.length)}, ${sizeText(nbytes)}`;
  const table = members.length > 0 ? tableOf(rows.map((row) => row.map(printable))) : [];
  const after = [...(storages ? storageLines(storages) : []), ...notes];
  return [title, ...metadataLines(metadata), ...table, ...after].map(printable).join("\n");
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
  return printableJson(JSON.stringify(report, exactly, 2));
}

/**
 * The storages of the members shown. One that is not shown still reaches its part of them.
 * @param {Input} input
 * @param {Member[]} shown
 */
function storagesOf(input, shown) {
  const byName = new Map(shown.map((member) => [member.name, member]));
  const all = input.allNames.map((name) => byName.get(name) ?? describe(input, name));
  const uses = storageUses(all.flatMap((member) => ("error" in member ? [] : member)));
  return uses.filter((use) => use.members.some((name) => byName.has(name)));
}

/**
 * The listing, and the errors of the members that could not be read.
 * @param {Inspection} options
 */
export function inspect(options) {
  return withInput(options, (input) => {
    const { format, metadata, names, notes } = input;
    const members = names.map((name) => describe(input, name));
    /** @type {Report} */
    const report = { file: options.input, format, metadata, members };
    if (format === "torch") report.storages = storagesOf(input, members);
    if (notes.length > 0) report.notes = notes;
    return {
      listing: options.json ? asJson(report) : asText(report),
      errors: members.flatMap((member) => ("error" in member ? member.error : [])),
    };
  });
}
