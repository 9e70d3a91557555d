// NumPy's iterators, and its calls that run a script's function over an array.

import { type Dict, keywordsOf, PyIterator } from "../../python/containers.ts";
import { valueError } from "../../python/errors.ts";
import { call, Native } from "../../python/natives.ts";
import { intTuple, listOf, PyObject, Tuple, type Value } from "../../python/values.ts";
import { handleOf, own, perform } from "../common/call.ts";
import { cast, isHandle, toList } from "../common/convert.ts";
import * as sw from "../common/core.ts";
import { refuseIf, reworded } from "../common/errors.ts";
import { session } from "../common/session.ts";
import { READERS } from "../common/signature.ts";
import { plain, type Row } from "../common/table.ts";
import { write } from "../common/write.ts";
import { partsOf, select } from "../formulas/indexing.ts";
import { broadcast, dimOf, positions, product, range } from "../formulas/layout.ts";
import { type NdArray, objectOf } from "./array.ts";
import { assigned, putFlat } from "./indexing.ts";
import { arrayOfData, numpy } from "./library.ts";
import { nditer } from "./nditer.ts";

type Tensor = sw.Tensor;

/** Every index of a shape, in row-major order. */
function* indicesOf(shape: number[]): Generator<number[]> {
  if (shape.length === 0) return yield [];
  for (let first = 0; first < shape[0]; first++) {
    for (const rest of indicesOf(shape.slice(1))) yield [first, ...rest];
  }
}

function* mapped<Item>(items: Iterable<Item>, map: (item: Item) => Value): Iterable<Value> {
  for (const item of items) yield map(item);
}

/** `a.flat`, which reads and writes the elements in row-major order. */
export class FlatIterator extends PyIterator {
  constructor(private readonly array: NdArray) {
    super(
      "numpy.flatiter",
      mapped(indicesOf(array.handle.shape), (index) => array.item(intTuple(index))),
      [array],
    );
  }
  private places(key: Value): Tensor {
    const { view, parts } = select(positions(this.array.handle.numel), partsOf(key));
    return parts.length > 0 ? view.index(...parts) : view;
  }
  override item = (key: Value) =>
    perform(numpy, "getitem", "computes", () => {
      const places = this.places(key);
      return handleOf(this.array).flatten().index(places.flatten()).view(places.shape);
    });
  override setItem(key: Value, value: Value): void {
    perform(numpy, "setitem", "plain", () => {
      const x = handleOf(this.array);
      const values = assigned(value, x.dtype);
      write(this.array, () =>
        putFlat(
          x,
          this.places(key),
          isHandle(values) ? values : sw.tensor(values, { dtype: x.dtype }),
        ),
      );
      return null;
    });
  }
  override length = () => this.array.handle.numel;
  override attribute = (name: string) =>
    name === "base"
      ? this.array
      : name === "copy"
        ? new Native(name, () => this.array.do("flatten"))
        : undefined;
}

/** `np.broadcast`: the shape that its arrays broadcast to, and their elements side by side. */
class Broadcast extends PyIterator {
  constructor(private readonly arrays: NdArray[]) {
    const elementsAt = (index: number[]) =>
      new Tuple(arrays.map((array) => array.item(intTuple(index))));
    super("numpy.broadcast", mapped(indicesOf(arrays[0].handle.shape), elementsAt), arrays);
  }
  override attribute(name: string): Value | undefined {
    if (name === "numiter") return BigInt(this.arrays.length);
    if (name === "iters") return new Tuple(this.arrays.map((array) => new FlatIterator(array)));
    return ["shape", "ndim", "size"].includes(name) ? this.arrays[0].attribute(name) : undefined;
  }
}

/** One array of the results of many calls, in the dtype of the first. */
function collected(results: Value[], shape: number[], dtype: sw.DType | null): Tensor {
  refuseIf(results.length === 0, "a function applied to an empty array");
  const all = arrayOfData(results, null);
  return cast(all, dtype ?? arrayOfData(results[0], null).dtype).view([
    ...shape,
    ...all.shape.slice(1),
  ]);
}

function applyAlongAxis(fn: Value, axis: number, x: Tensor, extra: Value[], options: Dict): Tensor {
  const dim = dimOf(axis, x.ndim);
  const lines = x.movedim(dim, -1);
  const outer = lines.shape.slice(0, -1);
  session.makeRoomFor(product(outer));
  const results = [...indicesOf(outer)].map((index) =>
    call(fn, [own(lines.slice([...index, "..."])), ...extra], keywordsOf(options)),
  );
  const all = collected(results, outer, null);
  const added = range(all.ndim - outer.length, outer.length);
  return all.permute(range(outer.length).toSpliced(dim, 0, ...added));
}

function vectorized(fn: Value, dtype: sw.DType | null): Native {
  const run = (args: Value[]) => {
    const arrays = READERS.Tensors(args);
    refuseIf(!arrays?.length, "a vectorized function of what is no array");
    const spread = broadcast(arrays as Tensor[]);
    const columns = spread.map((x) => toList(x.flatten()) as Value[]);
    // NumPy first calls it once more, to learn the dtype.
    if (!dtype && columns[0].length > 0)
      call(
        fn,
        columns.map(([first]) => first),
      );
    const results = columns[0].map((_, at) =>
      call(
        fn,
        columns.map((column) => column[at]),
      ),
    );
    refuseIf(results[0] instanceof Tuple, "a vectorized function with several results");
    return collected(results, spread[0].shape, dtype);
  };
  return new Native(
    "vectorize",
    (args, keywords) => {
      refuseIf(keywords.size > 0, "a vectorized function with keywords");
      return perform(numpy, "vectorize", "plain", () => run(args));
    },
    fn,
  );
}

/** Each piece is a number or a function of the values at which its condition holds. One more is for the rest. */
function piecewise(x: Tensor, conditions: Tensor[], pieces: Value): Tensor {
  const given = listOf(pieces);
  refuseIf(
    conditions.some(({ ndim }) => ndim !== x.ndim || ndim === 0),
    "piecewise() without a list of masks",
  );
  const masks = conditions.map((condition) => cast(condition, "bool"));
  if (given.length === masks.length + 1) masks.push(sw.stack(masks).any(0).logicalNot());
  if (given.length !== masks.length)
    throw reworded(valueError("piecewise() needs a function for each condition"));
  const result = sw.zerosLike(x);
  for (const [at, piece] of given.entries()) {
    if (!masks[at].any().item()) continue;
    const isFunction = piece instanceof PyObject && piece.call;
    const values = isFunction ? call(piece, [own(x.maskedSelect(masks[at]))]) : piece;
    result.indexPut_([masks[at]], assigned(values, x.dtype));
  }
  return result;
}

export const iterators: Row[] = plain({
  "broadcast(*arrays: Tensors)": (arrays) => {
    refuseIf(arrays.length === 0, "broadcast() of no array");
    return new Broadcast(broadcast(arrays).map(objectOf));
  },
  "ndindex(*shape: ints?)": (shape) =>
    new PyIterator(
      "numpy.ndindex",
      mapped(indicesOf(shape ?? []), (index) => intTuple(index)),
    ),
  "ndenumerate(arr: Tensor)": (x) => {
    const array = objectOf(x);
    const pair = (index: number[]) => new Tuple([intTuple(index), array.item(intTuple(index))]);
    return new PyIterator("numpy.ndenumerate", mapped(indicesOf(x.shape), pair), [array]);
  },
  "nditer(op, flags=None, op_flags=None, *, order: str='K')": nditer,
  "apply_along_axis(func1d, axis: int, arr: Tensor, *args, **kwargs)": applyAlongAxis,
  "piecewise(x: Tensor, condlist: Tensors, funclist)": piecewise,
  "vectorize(pyfunc, otypes=None)": (fn, types) =>
    vectorized(fn, types === null ? null : (READERS.dtype(listOf(types)[0]) ?? null)),
});
