// `torch.nn.utils.rnn`: batches of sequences that differ in length, padded or packed.
import { NamedTuple } from "../../../python/containers.ts";
import { runtimeError, typeError, valueError } from "../../../python/errors.ts";
import { PyType } from "../../../python/types.ts";
import { int, listOf, typeName, type Value } from "../../../python/values.ts";
import { handleOf, type Result, toValue, tuple } from "../../common/call.ts";
import * as sw from "../../common/core.ts";
import { reworded } from "../../common/errors.ts";
import { computes, LibraryModule, plain, Table } from "../../common/table.ts";
import { filled, inverse, range } from "../../formulas/layout.ts";
import { torch } from "../library.ts";
import { TorchTensor, torchTensorOf } from "../tensor.ts";
import { recordedAs } from "./functional/shared.ts";

type Tensor = sw.Tensor;

const PACKED = new PyType("torch.nn.utils.rnn.PackedSequence");
const FIELDS = ["data", "batch_sizes", "sorted_indices", "unsorted_indices"];

/** The lengths of a batch, and its order from the longest to the shortest if it is not in that one. */
export interface Packing {
  lengths: number[];
  order: number[] | null;
}

export const isPacked = (value: Value): value is NamedTuple =>
  value instanceof NamedTuple && value.type === PACKED;

export const indexTensor = (values: number[]) => sw.tensor(values, { dtype: "int64" });

function numbersIn(value: Value): number[] {
  if (!(value instanceof TorchTensor)) return listOf(value).map(int);
  return (handleOf(value).flatten().toArray() as bigint[]).map(Number);
}

/** For each step of time, the places in a flat [time, batch] of the sequences that still last. */
const placesOf = ({ lengths, order }: Packing) =>
  range(Math.max(...lengths)).map((time) =>
    (order ?? range(lengths.length))
      .filter((at) => lengths[at] > time)
      .map((at) => time * lengths.length + at),
  );

/** Leaves the padding out of `padded`, which is [time, batch, ...]. */
export function pack(padded: Tensor, packing: Packing): Value {
  const [places, { order }] = [placesOf(packing), packing];
  const parts: Result[] = [
    padded.flatten(0, 1).indexSelect(0, indexTensor(places.flat())),
    indexTensor(places.map(({ length }) => length)),
    order && indexTensor(order),
    order && indexTensor(inverse(order)),
  ];
  return new NamedTuple("PackedSequence", FIELDS, parts.map(toValue), PACKED);
}

/** The sequences as [time, batch, ...], in the order that they were given in. */
export function unpack({ items }: NamedTuple, padding = 0, steps: number | null = null) {
  const data = handleOf(torchTensorOf(items[0]));
  const sizes = numbersIn(items[1]);
  const order = items[2] === null ? null : numbersIn(items[2]);
  const sorted = range(sizes[0]).map((at) => sizes.filter((size) => size > at).length);
  const packing = { order, lengths: order ? inverse(order).map((at) => sorted[at]) : sorted };
  const frame = [steps ?? sizes.length, sizes[0]];
  if (frame[0] < sizes.length) {
    throw reworded(valueError(`Expected total_length to be at least ${sizes.length}`));
  }
  const { dtype, device, shape } = data;
  const padded = sw
    .full([frame[0] * frame[1], ...shape.slice(1)], padding, { dtype, device })
    .indexPut([indexTensor(placesOf(packing).flat())], data)
    .unflatten(0, frame);
  return { padded, packing };
}

function packPadded(padded: Tensor, lengths: number[], isSorted: boolean): Value {
  const order = range(lengths.length).sort((a, b) => lengths[b] - lengths[a]);
  if (lengths.length !== padded.shape[1] || lengths.some((n) => n <= 0 || n > padded.shape[0])) {
    const wanted = `${padded.shape[1]} lengths, each from 1 to ${padded.shape[0]}`;
    throw reworded(runtimeError(`Expected ${wanted}, but got [${lengths.join(", ")}]`));
  }
  if (isSorted && order.some((from, at) => from !== at)) {
    throw reworded(
      runtimeError(
        "`lengths` array must be sorted in decreasing order when `enforce_sorted` is True.",
      ),
    );
  }
  return pack(recordedAs("PackPaddedSequence", padded), {
    lengths,
    order: isSorted ? null : order,
  });
}

function padPacked(sequence: Value, isBatchFirst: boolean, value: number, steps: number | null) {
  if (!isPacked(sequence))
    throw typeError(`expected a PackedSequence, not '${typeName(sequence)}'`);
  const { padded, packing } = unpack(sequence, value, steps);
  const ordered = isBatchFirst ? padded.transpose(0, 1) : padded;
  return tuple([
    packing.order
      ? recordedAs("IndexSelect", ordered.contiguous())
      : recordedAs(isBatchFirst ? "Transpose" : "setitem", ordered),
    indexTensor(packing.lengths),
  ]);
}

function padSequence(sequences: Tensor[], isBatchFirst: boolean, value: number): Tensor {
  const longest = Math.max(...sequences.map(({ shape }) => shape[0]));
  const padded = sequences.map((x) =>
    x.pad([[0, longest - x.shape[0]], ...filled(x.ndim - 1, [0, 0])], { value }),
  );
  return recordedAs("setitem", sw.stack(padded, isBatchFirst ? 0 : 1));
}

const table = new Table(torch, "torch.nn.utils.rnn", [
  ...computes({
    "pad_sequence(sequences: Tensors, batch_first: bool=False, padding_value: float=0)":
      padSequence,
  }),
  ...plain({
    "pack_padded_sequence(input: Tensor, lengths, batch_first: bool=False, enforce_sorted: bool=True)":
      (x, lengths, isBatchFirst, isSorted) =>
        packPadded(isBatchFirst ? x.transpose(0, 1) : x, numbersIn(lengths), isSorted),
    "pack_sequence(sequences: Tensors, enforce_sorted: bool=True)": (sequences, isSorted) =>
      packPadded(
        padSequence(sequences, false, 0),
        sequences.map(({ shape }) => shape[0]),
        isSorted,
      ),
    "pad_packed_sequence(sequence, batch_first: bool=False, padding_value: float=0, total_length: int=None)":
      padPacked,
  }),
]);

export const rnnModule = new LibraryModule(table, { PackedSequence: PACKED });
