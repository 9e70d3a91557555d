// Putting integers, operands, handles and text where the core reads them, and taking them back.
/** @import { Operand, Scalar, Tensor } from "../index.js" */
import { integer, integers, isComplex, isList } from "./arguments.js";
import { badArgument, StridewiseError } from "./error.js";
import { handleOf, isTensor, wrap } from "./handle.js";
import { check, heap, INTS, operandKinds as kinds, memory, scratch, withBlock } from "./wasm.js";

/** An operand is three doubles: its kind, its value and its imaginary part. */
export const OPERAND_BYTES = 24;

/**
 * Checks an integer and puts it at `index`.
 * @param {string} op
 * @param {string} what
 * @param {number} index
 * @param {unknown} value
 */
export function putInt(op, what, index, value) {
  heap.f64[INTS + index] = integer(op, what, value);
}

/**
 * Checks a list that has an integer or two for each dim, and copies it.
 * @param {string} op
 * @param {string} what what one of them is
 * @param {ArrayLike<unknown>} values
 */
export function perDimInts(op, what, values) {
  if (values.length <= 2 * scratch.maxRank) return integers(op, what, values);
  throw new StridewiseError(
    "SHAPE",
    `${op}: ${values.length} dims are more than the ${scratch.maxRank} a tensor can have; merge some first`,
  );
}

/**
 * Puts one integer or a list of them, from `start` on, and returns the next index.
 * @param {string} op
 * @param {string} what what one of them is
 * @param {number} start
 * @param {unknown} values
 */
export function putInts(op, what, start, values) {
  if (!isList(values)) {
    putInt(op, what, start, values);
    return start + 1;
  }
  // A getter or a proxy could call the library, so the list is read before any of it is put.
  const list = perDimInts(op, what, values);
  for (let i = 0; i < list.length; i++) heap.f64[INTS + start + i] = list[i];
  return start + list.length;
}

/**
 * The same for arguments that are either one list or the integers themselves.
 * @param {string} op
 * @param {string} what
 * @param {unknown[]} args
 */
export function putRest(op, what, args) {
  return putInts(op, what, 0, args.length > 1 ? args : args[0]);
}

/**
 * @param {string} op
 * @param {number} address
 * @param {unknown} value a tensor, a number of any kind, or null or undefined for none
 */
export function putOperand(op, address, value) {
  const at = address / 8;
  let kind = kinds.none;
  if (typeof value === "number") {
    kind = Number.isInteger(value) ? kinds.whole : kinds.float;
    heap.f64[at + 1] = value;
  } else if (isTensor(value)) {
    const handle = handleOf(op, value);
    kind = kinds.tensor;
    heap.f64[at + 1] = handle;
  } else if (typeof value === "boolean") {
    kind = kinds.bool;
    heap.i64[at + 1] = BigInt(value);
  } else if (typeof value === "bigint") {
    if (BigInt.asIntN(64, value) === value) kind = kinds.int;
    else if (BigInt.asUintN(64, value) === value) kind = kinds.uint;
    else throw badArgument(op, "a bigint", "within 64 bits", value);
    heap.i64[at + 1] = value;
  } else if (isComplex(value)) {
    kind = kinds.complex;
    heap.f64[at + 1] = value.re;
    heap.f64[at + 2] = value.im;
  } else if (value === undefined || value === null) {
    heap.f64[at + 1] = 0;
  } else {
    throw badArgument(op, "an operand", "a tensor or a number", value);
  }
  heap.f64[at] = kind;
}

/**
 * @param {number} address
 * @returns {Operand | null}
 */
export function takeOperand(address) {
  const at = address / 8;
  const value = heap.f64[at + 1];
  switch (heap.f64[at]) {
    case kinds.tensor:
      return wrap(value);
    case kinds.none:
      return null;
    case kinds.bool:
      return heap.i64[at + 1] !== 0n;
    case kinds.int:
      return heap.i64[at + 1];
    case kinds.uint:
      return BigInt.asUintN(64, heap.i64[at + 1]);
    case kinds.complex:
      return { re: value, im: heap.f64[at + 2] };
    default:
      return value;
  }
}

const encoder = new TextEncoder();

/**
 * Puts text in the scratch bytes, with a NUL after it, and returns its length in bytes.
 * @param {string} op
 * @param {string} text
 */
export function putText(op, text) {
  const most = Math.floor(scratch.maxBytes / 3);
  if (text.length > most) throw badArgument(op, "the text", `at most ${most} characters`, text);
  const { u8 } = heap;
  let length = 0;
  // Calling the encoder costs more than copying a short ASCII string does.
  for (; length < text.length && text.charCodeAt(length) < 128; length++) {
    u8[scratch.bytes + length] = text.charCodeAt(length);
  }
  if (length < text.length) length = encoder.encodeInto(text, u8.subarray(scratch.bytes)).written;
  u8[scratch.bytes + length] = 0;
  return length;
}

/**
 * Runs `fn` with the address of the tensors' handles. The core reads them before any callback runs.
 * @template T
 * @param {string} op
 * @param {readonly Tensor[]} tensors
 * @param {(address: number) => T} fn
 */
export function withHandles(op, tensors, fn) {
  /** @param {number} address */
  const fill = (address) => {
    for (let i = 0; i < tensors.length; i++) {
      const handle = handleOf(op, tensors[i]);
      heap.i32[address / 4 + i] = handle;
    }
    return fn(address);
  };
  const nbytes = 4 * tensors.length;
  return nbytes <= scratch.maxBytes ? fill(scratch.bytes) : withBlock(op, nbytes, fill);
}

/**
 * Growth would detach an array that views the heap, so such a one is copied out first.
 * @template {{buffer: ArrayBufferLike, slice(): T}} T
 * @param {T} array
 */
export function offHeap(array) {
  return array.buffer === memory.buffer ? array.slice() : array;
}

/**
 * Runs `fn` with the address of a copy of `bytes`.
 * @template T
 * @param {string} op
 * @param {Uint8Array} bytes
 * @param {(address: number, length: number) => T} fn
 */
export function withBytes(op, bytes, fn) {
  const source = offHeap(bytes);
  return withBlock(op, source.length, (address) => {
    heap.u8.set(source, address);
    return fn(address, source.length);
  });
}

/**
 * The element that a call read.
 * @template {Scalar} Value
 * @param {number} answer
 */
export function scalarFrom(answer) {
  check(answer);
  return /** @type {Value} */ (takeOperand(scratch.operands));
}
