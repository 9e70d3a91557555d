// `np.nditer`, which visits the elements of broadcast arrays in memory order.
import { PyIterator } from "../../python/containers.ts";
import { valueError } from "../../python/errors.ts";
import { position } from "../../python/items.ts";
import { Native } from "../../python/natives.ts";
import {
  ELLIPSIS,
  intTuple,
  listOf,
  sequenceOf,
  Tuple,
  text,
  type Value,
} from "../../python/values.ts";
import { handleOf, perform } from "../common/call.ts";
import * as sw from "../common/core.ts";
import { refuseIf, reworded } from "../common/errors.ts";
import { READERS } from "../common/signature.ts";
import * as layout from "../formulas/layout.ts";
import { type NdArray, objectOf, readOnly } from "./array.ts";
import { resultType } from "./dtypes.ts";
import { numpy } from "./library.ts";
import { commonOrder, fortran, newOrder } from "./order.ts";

const FLAGS = ["multi_index", "c_index", "f_index", "external_loop", "refs_ok", "zerosize_ok"];

/** The loops that visit the elements. */
interface Walk {
  shape: number[];
  /** The dims, from the outermost loop to the innermost. */
  dims: number[];
  /** The dims that run backwards, so that addresses rise. */
  reversed: number[];
  /** How many elements one step gives: those of the innermost loops, or null for one of rank 0. */
  run: number | null;
}

/** How many elements the innermost dims hold, as long as every operand steps evenly through them. */
function longestRun(operands: sw.Tensor[]): number {
  const { shape } = operands[0];
  const moving = layout
    .range(shape.length)
    .filter((dim) => shape[dim] > 1)
    .reverse();
  let run = 1;
  for (const dim of moving) {
    if (operands.some(({ strides }) => strides[dim] !== strides[moving[0]] * run)) break;
    run *= shape[dim];
  }
  return run;
}

const inWalkOrder = (x: sw.Tensor, { dims, reversed }: Omit<Walk, "run">) =>
  (reversed.length > 0 ? x.flip(reversed) : x).permute(dims);

function walkOf(spread: sw.Tensor[], order: string, inRuns: boolean): Walk {
  const { shape, ndim } = spread[0];
  const falls = (dim: number) =>
    spread.some(({ strides }) => strides[dim] < 0) &&
    spread.every(({ strides }) => strides[dim] <= 0);
  const walk =
    order === "K"
      ? { shape, dims: commonOrder(spread, ndim), reversed: layout.range(ndim).filter(falls) }
      : { shape, dims: newOrder(order, ndim), reversed: [] };
  return { ...walk, run: inRuns ? longestRun(spread.map((x) => inWalkOrder(x, walk))) : null };
}

class NdIterator extends PyIterator {
  /** How many elements lie before the current one. */
  private place = 0;
  private started = false;

  constructor(
    private readonly operands: NdArray[],
    private readonly written: boolean[],
    private readonly flags: string[],
    private readonly walk: Walk,
  ) {
    super("numpy.nditer", [], operands);
  }

  private get finished(): boolean {
    return this.place >= layout.product(this.walk.shape);
  }

  /** The current element's index along each loop. */
  private get counters(): number[] {
    const sizes = this.walk.dims.map((dim) => this.walk.shape[dim]);
    return layout
      .denseStrides(sizes)
      .map((stride, loop) => Math.floor(this.place / stride) % sizes[loop]);
  }

  private get multiIndex(): number[] {
    const { walk, counters } = this;
    return layout
      .inverse(walk.dims)
      .map((loop, dim) =>
        walk.reversed.includes(dim) ? walk.shape[dim] - 1 - counters[loop] : counters[loop],
      );
  }

  private view(operand: number): NdArray {
    if (this.finished) throw valueError("Iterator is past the end");
    const { walk } = this;
    return perform(numpy, "nditer", "plain", () => {
      const x = inWalkOrder(handleOf(this.operands[operand]).expand(walk.shape), walk);
      const first = x.slice([...this.counters, "..."]);
      const stride = x.strides.findLast((_, dim) => x.shape[dim] > 1) ?? 0;
      const view = walk.run === null ? first : first.asStrided([walk.run], [stride]);
      return this.written[operand] ? view : readOnly(view);
    }) as NdArray;
  }

  private get value(): Value {
    const views = this.operands.map((_, at) => this.view(at));
    return views.length === 1 ? views[0] : new Tuple(views);
  }

  private advance(): boolean {
    this.place += this.walk.run ?? 1;
    return !this.finished;
  }

  override next(): Value | undefined {
    if (this.started) this.advance();
    this.started = true;
    return this.finished ? undefined : this.value;
  }

  private flatIndex(): Value {
    const { shape } = this.walk;
    if (!this.flags.some((flag) => /^[cf]_index/.test(flag)))
      throw valueError("Iterator does not have an index");
    const strides = layout.denseStrides(
      shape,
      this.flags.includes("f_index") ? fortran(shape.length) : undefined,
    );
    return BigInt(this.multiIndex.reduce((sum, index, dim) => sum + index * strides[dim], 0));
  }

  override attribute(name: string): Value | undefined {
    const members: Record<string, () => Value> = {
      finished: () => this.finished,
      value: () => this.value,
      index: () => this.flatIndex(),
      iterindex: () => BigInt(this.place),
      itersize: () => BigInt(layout.product(this.walk.shape)),
      operands: () => new Tuple(this.operands),
      multi_index: () => {
        if (this.flags.includes("multi_index")) return intTuple(this.multiIndex);
        throw valueError("Iterator is not tracking a multi-index");
      },
      iternext: () => new Native(name, () => this.advance(), this),
      close: () => new Native(name, () => null),
    };
    return Object.hasOwn(members, name) ? members[name]() : undefined;
  }

  override item = (key: Value) =>
    this.view(position(key, this.operands.length, "iterator operand"));
  override setItem = (key: Value, value: Value) => this.item(key).setItem(ELLIPSIS, value);
  override enter = () => this;
  override exit = () => false;
}

/** An operand that is None is made, to take the results. */
export function nditer(
  given: Value,
  options: Value,
  operandFlags: Value,
  order: string,
): PyIterator {
  const flags = listOf(options ?? []).map(text);
  const lacked = flags.find((flag) => !FLAGS.includes(flag));
  refuseIf(lacked, `nditer() with the flag '${lacked}'`);
  const operands = sequenceOf(given) ?? [given];
  const inputs = READERS.Tensors(operands.filter((operand) => operand !== null)) ?? [];
  refuseIf(inputs.length === 0, "nditer() with these operands");
  const spread = layout.broadcast(inputs);
  const walk = walkOf(spread, order, flags.includes("external_loop"));
  const dtype = resultType(...inputs);
  const made = () =>
    layout.madeInOrder(walk.shape, walk.dims, (shape) => sw.zeros(shape, { dtype }));
  const arrays = operands.map((operand) =>
    operand === null ? made() : (inputs.shift() as sw.Tensor),
  );
  const access = listOf(operandFlags ?? []);
  const written = operands.map(
    (operand, at) =>
      operand === null ||
      (sequenceOf(access[at] ?? null) ?? access).some((flag) => /write/.test(text(flag))),
  );
  if (arrays.some((x, at) => written[at] && !layout.sameInts(x.shape, walk.shape))) {
    throw reworded(valueError("an operand that is written to cannot be broadcast"));
  }
  return new NdIterator(arrays.map(objectOf), written, flags, walk);
}
