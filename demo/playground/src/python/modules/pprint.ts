import { Dict } from "../containers.ts";
import type { Environment } from "../environment.ts";
import { unsupported } from "../errors.ts";
import { repr } from "../format.ts";
import { sorted } from "../iteration.ts";
import { functions, Module } from "../natives.ts";
import { int, listOf, typeName, type Value } from "../values.ts";

const BRACKETS: Record<string, string> = { list: "[]", tuple: "()", dict: "{}" };

/** One line if it fits in `room` columns, less `after` for what follows it. Otherwise an item a line. */
function laidOut(value: Value, room: number, after: number): string {
  const brackets = BRACKETS[typeName(value)];
  if (!brackets) {
    const text = repr(value);
    const wouldBreak = value instanceof Dict || (typeof value === "string" && /\s/.test(value));
    if (wouldBreak && text.length > room - after)
      throw unsupported(`pprint of a long ${typeName(value)}`);
    return text;
  }
  const entries: [string, Value][] =
    value instanceof Dict
      ? sorted(value, null, false).map((key) => [`${repr(key)}: `, value.get(key) ?? null])
      : listOf(value).map((item) => ["", item]);
  const closing = (brackets === "()" && entries.length === 1 ? "," : "") + brackets[1];
  const line =
    brackets[0] +
    entries.map(([label, item]) => label + laidOut(item, Infinity, 0)).join(", ") +
    closing;
  if (line.length <= room - after) return line;
  const lines = entries.map(([label, item], at) => {
    const text = laidOut(
      item,
      room - 1 - label.length,
      at === entries.length - 1 ? after + closing.length : 1,
    );
    // Only what is laid out here is indented: a tensor's own lines stay as they are.
    return (
      label +
      (typeName(item) in BRACKETS ? text.replaceAll("\n", `\n ${" ".repeat(label.length)}`) : text)
    );
  });
  return brackets[0] + lines.join(",\n ") + closing;
}

export const pprintModule = ({ print }: Environment) =>
  new Module(
    "pprint",
    functions({
      "pprint(object, *, width=80)": (value, width) =>
        void print([value], `${laidOut(value, int(width), 0)}\n`),
      "pformat(object, *, width=80)": (value, width) => laidOut(value, int(width), 0),
    }),
  );
