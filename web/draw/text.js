// The facts of the picture, for a terminal.
/** @import { Detail, Selection, Step, StorageState, TensorState } from "./index.js" */
/** @import { Diagram, Explanation } from "./facts/explanations.js" */
import { addressesOf } from "../index.js";
import {
  axesInMemoryOrder,
  countOf,
  finderOf,
  indexAt,
  range,
  reachOf,
} from "./facts/addresses.js";
import { addressOf, captionOf, reachedBy } from "./facts/captions.js";
import { explanationsOf } from "./facts/explanations.js";
import { focusOf, slotsIn, slotTypeOf, spanOf, tensorsOn, Written } from "./facts/spans.js";
import { contiguityOf, factsOf, remarkOn, sizeOf } from "./facts/tensor-facts.js";
import { linesOf, openingOf, trafficOf } from "./facts/traffic.js";
import { slotCount, textsAt } from "./facts/values.js";
import { clipped, columnsOf, nameOf, plainText, plural } from "./facts/words.js";

const LINE_WIDTH = 100;
const MOST_SLOTS = 64;
const ZOOMED_SLOTS = 8;
const MOST_CELLS = 256;
const LONGEST_LANE_NAME = 16;
const LONGEST_STATEMENT = 200;

/** @param {string[]} lines */
const indented = (lines) => lines.map((line) => line && `  ${line}`);

/**
 * Right-aligned columns after one of labels. Columns that do not fit go on in a table below.
 * @param {string[][]} rows
 */
function table(rows) {
  const [labelWidth, ...widths] = rows[0].map((_, at) =>
    Math.max(...rows.map((row) => columnsOf(row[at]))),
  );
  /** @type {number[][]} */
  const pages = [];
  let used = Infinity;
  for (const [at, width] of widths.entries()) {
    if (used + width + 2 > LINE_WIDTH) {
      pages.push([]);
      used = labelWidth + 4;
    }
    pages[pages.length - 1].push(at);
    used += width + 2;
  }
  const tables = pages.map((page) =>
    rows.map(([label, ...cells]) => {
      const padded = page.map((at) => cells[at].padStart(widths[at] + 2));
      return (label + " ".repeat(labelWidth - columnsOf(label)) + padded.join("")).trimEnd();
    }),
  );
  return tables.flatMap((lines, at) => (at > 0 ? ["", ...lines] : lines));
}

/**
 * The axes in memory order, each inside the one before.
 * @param {Diagram} diagram
 */
function axisLines({ layout, names, faults }) {
  return axesInMemoryOrder(layout).map((axis, level) => {
    const { dim, size, stride } = axis;
    const facts = [`size ${size}`, `stride ${stride}`, remarkOn(axis), faults?.get(dim)].filter(
      Boolean,
    );
    const branch = level > 0 ? `${"  ".repeat(level - 1)}└ ` : "";
    return `${branch}axis ${clipped(names?.[dim] ?? String(dim), LONGEST_LANE_NAME)}: ${facts.join(", ")}`;
  });
}

/**
 * Some slots, their values, and the element of each tensor that lives in each.
 * @param {StorageState} storage
 * @param {TensorState[]} tensors
 * @param {number[]} slots
 * @param {Written} written
 */
function slotLines(storage, tensors, slots, written) {
  const { dtype, unit } = slotTypeOf(tensors);
  const spans = slots.map((slot) => spanOf({ storage: storage.number, dtype }, slot));
  const lanes = tensors.map((tensor) => {
    const find = finderOf(tensor);
    const labels = spans.map((span) => {
      const { indices, count } = find(slotsIn(span, tensor.dtype)[0]);
      return count > 1 ? `×${count}` : count === 1 ? indices[0].join() || "()" : "·";
    });
    return [clipped(tensor.name, LONGEST_LANE_NAME), ...labels];
  });
  return table([
    [unit, ...slots.map(String)],
    ...(storage.bytes ? [["value", ...textsAt(storage, dtype, slots)]] : []),
    ...(written.any ? [["written", ...spans.map((span) => (written.has(span) ? "*" : ""))]] : []),
    ...lanes,
  ]);
}

/**
 * A small tensor's values. Above rank 2, the first row of each matrix is labelled with its index.
 * @type {(tensor: TensorState, storage: StorageState) => string[]}
 */
function valueLines(tensor, storage) {
  const count = countOf(tensor.shape);
  if (!storage.bytes || count === 0 || count > MOST_CELLS) return [];
  const texts = textsAt(storage, tensor.dtype, addressesOf(tensor));
  const outer = tensor.shape.slice(0, -2);
  const [rows, columns] = [1, 1, ...tensor.shape].slice(-2);
  return table(
    range(count / columns).map((row) => [
      outer.length > 0 && row % rows === 0 ? `[${indexAt(outer, row / rows)}]` : "",
      ...texts.slice(row * columns, (row + 1) * columns),
    ]),
  );
}

/** @type {(step: Step, storage: StorageState, detail: Detail) => string[]} */
function storageLines(step, storage, detail) {
  const tensors = tensorsOn(step, storage.number);
  const count = slotCount(storage, slotTypeOf(tensors).dtype);
  const small = count <= MOST_SLOTS;
  const written = new Written(step.writes.filter((write) => write.storage === storage.number));
  const cards = tensors.flatMap((tensor) => {
    const facts = [
      tensor.dtype,
      ...factsOf(tensor).map((fact) => fact.join(" ")),
      contiguityOf(tensor),
    ];
    const { low, high } =
      countOf(tensor.shape) > 0 && !small ? reachOf(tensor) : { low: 0, high: -1 };
    const first = range(Math.min(ZOOMED_SLOTS, high - low + 1)).map((at) => low + at);
    const body = [
      ...(detail === "values" || countOf(tensor.shape) === 0 ? [] : axisLines({ layout: tensor })),
      ...(detail === "layout" ? [] : valueLines(tensor, storage)),
      ...slotLines(storage, [tensor], first, written),
    ];
    return [`${nameOf(tensor).code}: ${facts.join(", ")}`, ...indented(body)];
  });
  const strip = small ? slotLines(storage, tensors, range(count), written) : [];
  const heading = `storage ${storage.number}: ${sizeOf(storage)}, version ${storage.version}`;
  return [heading, ...indented([...cards, ...strip])];
}

/** @param {Explanation} explanation */
function explanationLines({ title, milestones = [], paragraphs, diagram, copy }) {
  const steps = milestones.map(
    ({ title: what, line, text, detail }) =>
      `${what}${line ? `, line ${line}` : ""}: ${clipped(text, LONGEST_STATEMENT)} (${clipped(detail, LONGEST_STATEMENT)})`,
  );
  const traffic = (copy ? trafficOf(copy) : []).map(
    ({ title: who, reads, writes }) =>
      `${who} reads ${plural(linesOf(reads).length, "cache line")} and writes ${linesOf(writes).length}, to move ${copy && openingOf(copy)} elements.`,
  );
  const body = [
    ...steps,
    ...paragraphs.map(plainText),
    ...(diagram ? axisLines(diagram) : []),
    ...traffic,
  ];
  return [plainText(title), ...indented(body)];
}

/**
 * @param {Step} step
 * @param {{detail: Detail, selection: Selection | null}} settings
 */
export function textOf(step, { detail, selection }) {
  const focus = focusOf(step, selection);
  const sections = [
    step.text
      ? [clipped(step.text.replace(/\s+/g, " "), LONGEST_STATEMENT), plainText(captionOf(step))]
      : [],
    ...explanationsOf(step).map(explanationLines),
    ...step.storages.map((storage) => storageLines(step, storage, detail)),
    step.omitted > 0 ? [`And ${plural(step.omitted, "more tensor")}.`] : [],
    focus ? [addressOf(step, focus), reachedBy(step, focus)].map(plainText) : [],
  ];
  const text = sections.filter((lines) => lines.length > 0).map((lines) => lines.join("\n"));
  return text.join("\n\n") || "No tensors.";
}
