// NumPy's iterators, and its calls that run a script's function over an array.
import { PyIterator } from "../../python/containers.ts";
import { call, Native } from "../../python/natives.ts";
import { intTuple, listOf, Tuple, type Value } from "../../python/values.ts";
import { handleOf, own, perform } from "../common/call.ts";
import { cast, isHandle, toList } from "../common/convert.ts";
import * as sw from "../common/core.ts";
import { refuseIf } from "../common/errors.ts";
import { session } from "../common/session.ts";
import { READERS } from "../common/signature.ts";
import { plain, type Row } from "../common/table.ts";
import { write } from "../common/write.ts";
import { partsOf, select } from "../formulas/indexing.ts";
import { broadcast, dimOf, inverse, positions, product, range } from "../formulas/layout.ts";
import { type NdArray, objectOf, readOnly } from "./array.ts";
import { assigned, putFlat } from "./indexing.ts";
import { arrayOfData, numpy } from "./library.ts";
import { commonOrder, newOrder } from "./order.ts";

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

/** `np.nditer`, which visits elements in memory order, each as a view of rank 0. */
class NdIterator extends PyIterator {
  private constructor(
    items: Iterable<Value>,
    held: Value[],
    private readonly place: { index: number[] },
  ) {
    super("numpy.nditer", items, held);
  }

  static over(arrays: Tensor[], writes: boolean, order: string): NdIterator {
    const spread = broadcast(arrays).map(objectOf);
    const { shape, ndim } = spread[0].handle;
    refuseIf(
      order === "K" && arrays.some((x) => x.strides.some((stride) => stride < 0)),
      "nditer() over negative strides",
    );
    const dims = order === "K" ? commonOrder(arrays, ndim) : newOrder(order, ndim);
    const place = { index: shape.map(() => 0) };
    const elementOf = (array: NdArray) =>
      perform(numpy, "nditer", "plain", () => {
        const view = handleOf(array).slice([...place.index, "..."]);
        return writes ? view : readOnly(view);
      });
    const items = mapped(indicesOf(dims.map((dim) => shape[dim])), (index) => {
      place.index = inverse(dims).map((at) => index[at]);
      return spread.length === 1 ? elementOf(spread[0]) : new Tuple(spread.map(elementOf));
    });
    return new NdIterator(items, spread, place);
  }

  override attribute = (name: string) =>
    name === "multi_index" ? intTuple(this.place.index) : undefined;
  override enter = () => this;
  override exit = () => false;
}

function nditer(operands: Value, flags: Value, operandFlags: Value, order: string): NdIterator {
  const arrays =
    Array.isArray(operands) || operands instanceof Tuple
      ? READERS.Tensors(operands)
      : READERS.Tensors([operands]);
  const access = operandFlags === null ? [] : listOf(operandFlags).flat();
  refuseIf(
    !arrays || (flags !== null && listOf(flags).some((flag) => flag !== "multi_index")),
    "nditer() with these operands or flags",
  );
  return NdIterator.over(
    arrays as Tensor[],
    access.includes("readwrite") || access.includes("writeonly"),
    order,
  );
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

function applyAlongAxis(fn: Value, axis: number, x: Tensor, extra: Value[]): Tensor {
  const dim = dimOf(axis, x.ndim);
  const lines = x.movedim(dim, -1);
  const outer = lines.shape.slice(0, -1);
  session.makeRoomFor(product(outer));
  const results = [...indicesOf(outer)].map((index) =>
    call(fn, [own(lines.slice([...index, "..."])), ...extra]),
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

export const iterators: Row[] = plain({
  "ndindex(*shape: ints)": (shape) =>
    new PyIterator(
      "numpy.ndindex",
      mapped(indicesOf(shape), (index) => intTuple(index)),
    ),
  "ndenumerate(arr: Tensor)": (x) => {
    const array = objectOf(x);
    const pair = (index: number[]) => new Tuple([intTuple(index), array.item(intTuple(index))]);
    return new PyIterator("numpy.ndenumerate", mapped(indicesOf(x.shape), pair), [array]);
  },
  "nditer(op, flags=None, op_flags=None, *, order: str='K')": nditer,
  "apply_along_axis(func1d, axis: int, arr: Tensor, *args)": applyAlongAxis,
  "vectorize(pyfunc, otypes=None)": (fn, types) =>
    vectorized(fn, types === null ? null : (READERS.dtype(listOf(types)[0]) ?? null)),
});
