// Tables of numbers as text: `np.savetxt`, `np.loadtxt` and `np.fromstring`.

import { valueError } from "../../python/errors.ts";
import { unless } from "../../python/instance.ts";
import { callMethod } from "../../python/members.ts";
import { call } from "../../python/natives.ts";
import { percentFormat } from "../../python/percent.ts";
import { typeOf } from "../../python/types.ts";
import { listOf, Tuple, text, type Value } from "../../python/values.ts";
import { toList } from "../common/convert.ts";
import type { DType, Tensor } from "../common/core.ts";
import { isInexact } from "../common/dtypes.ts";
import { refuseIf, reworded } from "../common/errors.ts";
import { readFile, writeFile } from "../common/files.ts";
import { maps, plain, type Row } from "../common/table.ts";
import { asColumns } from "../formulas/joining.ts";
import { arrayOfData } from "./library.ts";

/** The numbers in a line, read by Python's own `float` or `int`. With no delimiter, spaces part them. */
function numbersIn(line: string, delimiter: string | null, dtype: DType, missing?: Value): Value[] {
  const type = typeOf(isInexact(dtype) ? 0 : 0n);
  const read = (field: string) => call(type, [field]);
  return line
    .trim()
    .split(delimiter ?? /\s+/)
    .map((field) =>
      missing === undefined ? read(field) : (unless("ValueError", () => read(field)) ?? missing),
    );
}

/** `missing` stands in for a field that is no number. Without it, such a field is an error. */
function loadText(
  file: Value,
  dtype: DType,
  comments: string,
  delimiter: string | null,
  skipped: number,
  columns: number[] | null,
  unpack: boolean,
  missing?: Value,
): Tensor {
  const lines =
    typeof file === "string"
      ? new TextDecoder().decode(readFile(file)).split("\n")
      : listOf(file).map(text);
  const rows = lines
    .slice(skipped)
    .map((line) => line.split(comments)[0])
    .filter((line) => line.trim() !== "")
    .map((line) => numbersIn(line, delimiter, dtype, missing));
  const all = arrayOfData(rows, dtype);
  const table = columns ? all.indexSelect(1, arrayOfData(columns.map(BigInt), "int64")) : all;
  return unpack ? table.squeeze().T : table.squeeze();
}

function saveText(file: Value, x: Tensor, format: string, delimiter: string, header: string): null {
  if (x.ndim < 1 || x.ndim > 2)
    throw reworded(valueError(`Expected 1D or 2D array, got ${x.ndim}D array instead`));
  const table = asColumns(x);
  const isOneField = format.split("%").length === 2;
  const template = isOneField ? Array(table.shape[1]).fill(format).join(delimiter) : format;
  const rows = (toList(table) as Value[][]).map((row) => percentFormat(template, new Tuple(row)));
  const comments = header ? header.split("\n").map((line) => `# ${line}`) : [];
  const contents = [...comments, ...rows].map((line) => `${line}\n`).join("");
  if (typeof file === "string") writeFile(file, new TextEncoder().encode(contents));
  else callMethod(file, "write", [contents]);
  return null;
}

export const textFiles: Row[] = [
  ...maps({
    "loadtxt(fname, dtype: dtype='float64', comments: str='#', delimiter: str=None, *, skiprows: int=0, usecols: ints=None, unpack: bool=False)":
      loadText,
    "genfromtxt(fname, dtype: dtype='float64', comments: str='#', delimiter: str=None, skip_header: int=0, *, usecols: ints=None, unpack: bool=False, filling_values: Number=None)":
      (file, dtype, comments, delimiter, skipped, columns, unpack, filling) => {
        refuseIf(dtype === "bool", "genfromtxt() of bools");
        const missing = filling ?? (isInexact(dtype) ? NaN : -1n);
        return loadText(file, dtype, comments, delimiter, skipped, columns, unpack, missing);
      },
    "fromstring(string: str, dtype: dtype='float64', *, sep: str='')": (line, dtype, separator) => {
      refuseIf(separator === "", "fromstring() without sep");
      return arrayOfData(numbersIn(line, separator.trim() || null, dtype), dtype);
    },
  }),
  ...plain({
    "savetxt(fname, X: Tensor, fmt: str='%.18e', delimiter: str=' ', *, header: str='')": saveText,
  }),
];
