// `np.save`, `np.load` and their kin, on the files of the page.

import { readNpy, readNpz, writeNpy, writeNpz } from "stridewise/io";
import { Dict } from "../../python/containers.ts";
import { str } from "../../python/format.ts";
import { Native } from "../../python/natives.ts";
import { BytesIO } from "../../python/streams.ts";
import type { Value } from "../../python/values.ts";
import { toValue } from "../common/call.ts";
import * as sw from "../common/core.ts";
import { calling } from "../common/core.ts";
import { refuseIf } from "../common/errors.ts";
import { readFile, sourceOf, writeFile } from "../common/files.ts";
import { notes } from "../common/notes.ts";
import { session } from "../common/session.ts";
import { READERS } from "../common/signature.ts";
import { plain, type Row, row } from "../common/table.ts";
import { isOnlyFortran } from "./order.ts";

class NpzFile extends Dict {
  override attribute(name: string): Value | undefined {
    if (name === "files") return this.pairs().map(([key]) => key);
    return name === "close" ? new Native(name, () => null) : undefined;
  }
  override enter = () => this;
  override exit = () => false;
}

function load(file: Value): Value | sw.Tensor {
  const bytes = readFile(file);
  const isZip = bytes[0] === "P".charCodeAt(0);
  if (!isZip) return calling(`readNpy(${sourceOf(file)})`, null, () => readNpy(bytes));
  const archive = readNpz(bytes);
  return new NpzFile(
    archive.names.map((name) => [
      name,
      toValue(calling(`readNpz(${sourceOf(file)}).get`, [name], () => archive.get(name))),
    ]),
    "numpy.lib.npyio.NpzFile",
  );
}

const withExtension = (file: Value, extension: string) =>
  file instanceof BytesIO || str(file).endsWith(extension) ? file : str(file) + extension;

function arrayIn(value: Value): sw.Tensor {
  const array = READERS.Tensor(value);
  refuseIf(!array, "a file of pickled objects");
  if (array && isOnlyFortran(array)) session.note(notes.fortranFile);
  return array as sw.Tensor;
}

/** The bare elements, with no shape or dtype. Bytes that make no whole element are left out. */
function fromFile(file: Value, dtype: sw.DType, count: number, offset: number): sw.Tensor {
  const bytes = readFile(file).subarray(offset);
  const size = sw.itemSizes[dtype];
  const length = Math.min(Math.floor(bytes.length / size), count < 0 ? Infinity : count);
  return sw.fromBytes(bytes.subarray(0, length * size), { dtype });
}

export const fileMethods = plain({
  "tofile(a: Tensor, fid)": (x, file) => void writeFile(file, x.toBytes()),
});

export const files: Row[] = [
  ...plain({
    "fromfile(file, dtype: dtype='float64', count: int=-1, *, offset: int=0)": fromFile,
    "load(file, *, allow_pickle: bool=False)": load,
    "save(file, arr, allow_pickle: bool=True)": (file, value) =>
      void writeFile(withExtension(file, ".npy"), writeNpy(arrayIn(value))),
  }),
  ...["savez", "savez_compressed"].map((name) =>
    row("plain", `${name}(file, *args, **kwds)`, (file, unnamed, named) => {
      const entries = [...named.pairs(), ...unnamed.map((value, at) => [`arr_${at}`, value])];
      const arrays = new Map(entries.map(([key, value]) => [String(key), arrayIn(value)]));
      writeFile(withExtension(file, ".npz"), writeNpz(arrays, { compress: name !== "savez" }));
    }),
  ),
];
