// What PyTorch and NumPy spell alike, and the making of a library from its own parts.
import type { Tensor } from "stridewise";
import { typeError } from "../python/errors.ts";
import { type Method, methodsOf, Native, type Table } from "../python/natives.ts";
import { float, int, intOr, ints, type Value } from "../python/values.ts";
import { arithmeticMethods, binary, unary, update } from "./arithmetic.ts";
import { fromCore, toHandle, toList } from "./convert.ts";
import { commonFunctions, type Maker } from "./create.ts";
import { differences } from "./differences.ts";
import { DTYPES, Kind, kindOf } from "./dtypes.ts";
import { item, setItem } from "./indexing.ts";
import { gathering } from "./moves.ts";
import { print } from "./print.ts";
import { diag, roll, triangle } from "./rearrange.ts";
import type { Library, PyTensor } from "./tensor.ts";

const scalar = ({ handle }: PyTensor) => fromCore(handle.item(), handle.dtype);
const isComplex = ({ handle }: PyTensor) => kindOf(handle.dtype) === Kind.Complex;

export function flip(tensor: PyTensor, dims: number[]): PyTensor {
  if (tensor.isTorch) tensor.session.note(differences.flip);
  return tensor.derive(tensor.handle.flip(dims));
}

/** NumPy marks the views in which a write would surprise. */
export function readOnly(tensor: PyTensor): PyTensor {
  tensor.writeable = tensor.isTorch;
  return tensor;
}

export function tile(tensor: PyTensor, times: number[]): PyTensor {
  const padding = Array(Math.max(0, tensor.handle.ndim - times.length)).fill(1);
  return tensor.derive(gathering(tensor, tensor.handle.repeat([...padding, ...times])));
}

export function repeatEach(tensor: PyTensor, times: Value, along: Value): PyTensor {
  const source = along === null ? tensor.handle.flatten() : tensor.handle;
  const dim = intOr(along, 0) + (intOr(along, 0) < 0 ? source.ndim : 0);
  const repeats = Array(source.ndim + 1)
    .fill(1)
    .with(Math.min(dim + 1, source.ndim), int(times));
  const repeated = source
    .unsqueeze(dim + 1)
    .repeat(repeats)
    .flatten(dim, dim + 1);
  return tensor.derive(gathering(tensor, repeated));
}

function pair(tensor: PyTensor, other: Value): [Tensor, Tensor] {
  const handle = toHandle(tensor.session, tensor.library.name, other);
  tensor.session.visit(tensor.handle, handle);
  return [tensor.handle, handle];
}

export function equalValues(tensor: PyTensor, other: Value): boolean {
  const [a, b] = pair(tensor, other);
  return String(a.shape) === String(b.shape) && a.eq(b).all().item<boolean>();
}

const commonMethods: Table<PyTensor> = {
  "item()": scalar,
  "tolist()": (t) => toList(t.handle),
  "swapaxes|swapdims(axis1|dim0, axis2|dim1)": (t, a, b) =>
    t.derive(t.handle.transpose(int(a), int(b))),
  "movedim|moveaxis(source, destination)": (t, from, to) =>
    t.derive(t.handle.movedim(ints(from), ints(to))),
  "squeeze(*dim|axis)": (t, dims) =>
    t.derive(ints(dims).length > 0 ? t.handle.squeeze(ints(dims)) : t.handle.squeeze()),
  "broadcast_to(shape|size)": (t, shape) => readOnly(t.derive(t.handle.expand(ints(shape)))),
  "diagonal(offset?, dim1|axis1?, dim2|axis2?)": (t, offset, a, b) =>
    readOnly(t.derive(t.handle.diagonal(intOr(offset, 0), intOr(a, 0), intOr(b, 1)))),
  "tril(diagonal|k?)": (t, shift) => triangle(t, "le", intOr(shift, 0)),
  "triu(diagonal|k?)": (t, shift) => triangle(t, "ge", intOr(shift, 0)),
  "diag()": diag,
  "roll(shifts|shift, dims|axis?)": roll,
  "outer(other)": (t, other) =>
    binary(t.derive(t.handle.reshape([-1, 1])), "*", t.derive(pair(t, other)[1].flatten()), false),
  "fliplr()": (t) => flip(t, [1]),
  "flipud()": (t) => flip(t, [0]),
  "tile(*dims|reps)": (t, times) => tile(t, ints(times)),
  "cumsum(dim|axis?)": (t, dim) => {
    t.session.visit(t.handle);
    return t.derive(dim === null ? t.handle.flatten().cumsum(0) : t.handle.cumsum(int(dim)));
  },
  "conj()": (t) => {
    if (t.isTorch && isComplex(t)) t.session.note(differences.conjugate);
    return isComplex(t) ? t.derive(t.handle.conj()) : t;
  },
  "allclose(other, rtol?, atol?)": (t, other, rtol, atol) => {
    const [a, b] = pair(t, other);
    const allowed = b
      .abs()
      .mul(float(rtol ?? 1e-5))
      .add(float(atol ?? 1e-8));
    return a.sub(b).abs().le(allowed).all().item<boolean>();
  },
};

const commonProperties: Library["properties"] = {
  T: (t) => t.derive(t.handle.T),
  mT: (t) => t.derive(t.handle.transpose(-2, -1)),
  ndim: (t) => BigInt(t.handle.ndim),
  dtype: (t) => DTYPES[t.library.name][t.handle.dtype],
  itemsize: (t) => BigInt(t.handle.itemSize),
  nbytes: (t) => BigInt(t.handle.nbytes),
  real: (t) => (isComplex(t) ? t.derive(t.handle.real()) : t),
  imag: (t) => t.derive(t.handle.imag()),
};

type OwnParts = Pick<Library, "name" | "typeName" | "properties" | "setters">;

export function defineLibrary(own: OwnParts, ...tables: Table<PyTensor>[]): Library {
  return {
    ...own,
    properties: { ...commonProperties, ...own.properties },
    methods: methodsOf(arithmeticMethods, commonMethods, ...tables),
    item,
    setItem,
    unary,
    binary,
    update,
    scalar,
    print,
  };
}

/** Functions that call into the core. */
export function guarded(
  maker: Maker,
  functions: Map<string, Method<Maker>>,
): Record<string, Value> {
  const entries = [...functions].map(([name, body]) => [
    name,
    new Native(name, (...args) => maker.session.guard(maker.library, () => body(maker, ...args))),
  ]);
  return Object.fromEntries(entries);
}

/** A module's functions: its own, the common ones, and `f(x, ...)` for each method `x.f(...)`. */
export function moduleFunctions(maker: Maker, own: Table<Maker>): Record<string, Value> {
  const functions = new Map<string, Method<Maker>>();
  for (const [name, method] of maker.session.libraries[maker.library].methods) {
    functions.set(name, (_, [first, ...rest], keywords) => {
      if (first === undefined) throw typeError(`${name}() needs a tensor as its first argument`);
      return method(maker.tensor(first), rest, keywords);
    });
  }
  return guarded(maker, new Map([...functions, ...methodsOf(commonFunctions, own)]));
}
