// NumPy's print options, and its calls that give an array's text.

import { Dict } from "../../python/containers.ts";
import { Manager } from "../../python/modules/contextlib.ts";
import type { Value } from "../../python/values.ts";
import type { Tensor } from "../common/core.ts";
import { choice, refuseIf } from "../common/errors.ts";
import { session } from "../common/session.ts";
import { type Row, row } from "../common/table.ts";
import { arrayRepr, arrayStr, PrintOptions, valuesText } from "./print.ts";

type Changes = { [Name in keyof PrintOptions]?: PrintOptions[Name] | null };

/** Sets the options that are not null, and gives what undoes that. */
function change(changes: Changes): () => void {
  const options = session.state(PrintOptions);
  const before = { ...options };
  Object.assign(
    options,
    Object.fromEntries(Object.entries(changes).filter(([, value]) => value !== null)),
  );
  return () => Object.assign(options, before);
}

function textWith(changes: Changes, write: () => string): string {
  const undo = change(changes);
  try {
    return write();
  } finally {
    undo();
  }
}

const dictOf = (formatter: Value) => (formatter instanceof Dict ? formatter : null);

const OPTIONS =
  "precision: int=None, threshold: float=None, edgeitems: int=None, linewidth: float=None, suppress: bool=None, *, formatter=None, floatmode: str=None, legacy: str=None";
type Given = [
  number | null,
  number | null,
  number | null,
  number | null,
  boolean | null,
  Value,
  string | null,
  string | null,
];

const isFixed = (mode: string | null) =>
  mode === null
    ? null
    : choice("floatmode", mode, ["maxprec", "fixed"], ["unique", "maxprec_equal"]) === "fixed";

function setOptions(
  ...[precision, threshold, edgeItems, lineWidth, suppress, formatter, mode, legacy]: Given
) {
  refuseIf(legacy !== null && legacy !== "1.25", `legacy='${legacy}'`);
  return change({
    ...{ precision, threshold, edgeItems, lineWidth, suppress },
    // Unlike the other options, the formatter is dropped unless it is given again.
    formatter: dictOf(formatter) ?? new Dict(),
    fixed: isFixed(mode),
    bareScalars: legacy === null ? null : true,
  });
}

function optionsBlock(...given: Given): Manager {
  let undo = () => {};
  const enter = () => {
    undo = setOptions(...given);
    return null;
  };
  return new Manager(enter, () => {
    undo();
    return false;
  });
}

const STYLE = "max_line_width: float=None, precision: int=None, suppress_small: bool=None";

const styled =
  (write: (x: Tensor) => string) =>
  (x: Tensor, lineWidth: number | null, precision: number | null, suppress: boolean | null) =>
    textWith({ lineWidth, precision, suppress }, () => write(x));

export const textRows: Row[] = [
  row("plain", `set_printoptions(${OPTIONS})`, (...given) => void setOptions(...given)),
  row("plain", `printoptions(${OPTIONS})`, optionsBlock),
  row("plain", `array_str(a: Tensor, ${STYLE})`, styled(arrayStr)),
  row("plain", `array_repr(arr: Tensor, ${STYLE})`, styled(arrayRepr)),
  row(
    "plain",
    `array2string(a: Tensor, ${STYLE}, separator: str=' ', prefix: str='', *, formatter=None, threshold: float=None, edgeitems: int=None, floatmode: str=None)`,
    (x, lineWidth, precision, suppress, separator, prefix, formatter, threshold, edgeItems, mode) =>
      // The prefix only makes room, and is no part of the text.
      textWith(
        {
          lineWidth,
          precision,
          suppress,
          threshold,
          edgeItems,
          formatter: dictOf(formatter),
          fixed: isFixed(mode),
        },
        () => valuesText(x, prefix, "", separator).slice(prefix.length),
      ),
  ),
];
