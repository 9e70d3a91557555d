// The arguments of `einsum` and `tensordot`, which both libraries take in the same forms.
import type { Tensor } from "stridewise";
import { typeError } from "../../python/errors.ts";
import { ELLIPSIS, int, listOf, type Value } from "../../python/values.ts";
import { current } from "../common/call.ts";
import { itemsOf } from "../common/convert.ts";
import { READERS } from "../common/signature.ts";
import { range } from "./layout.ts";

/** A term of einsum's other form, in which a list of integers labels each operand's dims. */
function termOf(list: Value): string {
  const letter = (label: number) => String.fromCharCode(label < 26 ? 65 + label : 71 + label);
  return listOf(list)
    .map((label) => (label === ELLIPSIS ? "..." : letter(int(label))))
    .join("");
}

export function einsumOperands(args: Value[]): [spec: string, operands: Tensor[]] {
  const tensors = (values: Value[]) => {
    const read = READERS.Tensors(values);
    if (read?.length) return read;
    throw typeError("einsum(): the operands must be tensors");
  };
  const [first, ...rest] = args;
  if (typeof first === "string") {
    const isList = rest.length === 1 && current.library.name === "torch" && itemsOf(rest[0]);
    return [first, tensors(isList || rest)];
  }
  const output = args.length % 2 ? `->${termOf(args[args.length - 1])}` : "";
  const paired = output ? args.slice(0, -1) : args;
  const terms = paired.filter((_, at) => at % 2).map(termOf);
  return [terms.join() + output, tensors(paired.filter((_, at) => at % 2 === 0))];
}

/** The label of each dim. Those inside `...` are numbered from the right. */
export function labelsOf(
  spec: string,
  operands: Tensor[],
): { inputs: string[][]; output: string[] } {
  const [left, right] = spec.replace(/\s/g, "").split("->");
  const unnamed = (count: number) => range(Math.max(0, count)).reverse().map(String);
  const spelled = (term: string, middle: string[]) => {
    const [before, after] = term.split("...");
    return after === undefined ? [...before] : [...before, ...middle, ...after];
  };
  const inputs = left
    .split(",")
    .map((term, at) => spelled(term, unnamed((operands[at]?.ndim ?? 0) - term.length + 3)));
  const all = inputs.flat();
  const shared = unnamed(new Set(all.filter((label) => /\d/.test(label))).size);
  const once = all.filter(
    (label) => /\D/.test(label) && all.indexOf(label) === all.lastIndexOf(label),
  );
  return {
    inputs,
    output: right === undefined ? [...shared, ...once.sort()] : spelled(right, shared),
  };
}

/** The dims that `tensordot` sums over: two lists, or a count of the first operand's last ones. */
export function pairedDims(dims: Value, rank: number): [left: number[], right: number[]] {
  const count = READERS.int(dims);
  if (count !== undefined) return [range(count, rank - count), range(count)];
  const [left = [], right = []] = listOf(dims).map((side) => READERS.ints(side) ?? []);
  return [left, right];
}
