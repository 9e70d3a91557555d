// The `numpy` module.

import { unsupported, valueError } from "../python/errors.ts";
import { constants } from "../python/modules/math.ts";
import { call, Module, methodsOf, type Table } from "../python/natives.ts";
import { PyType } from "../python/types.ts";
import {
  ELLIPSIS,
  int,
  intOr,
  ints,
  Slice,
  sequenceOf,
  Tuple,
  text,
  truth,
  type Value,
} from "../python/values.ts";
import { where } from "./arithmetic.ts";
import { equalValues, flip, guarded, moduleFunctions, readOnly } from "./common.ts";
import { toOperand } from "./convert.ts";
import { Maker } from "./create.ts";
import { differences } from "./differences.ts";
import { DTYPES, dtypeOf, Kind, optionalDType } from "./dtypes.ts";
import { asStrided, cast, clone, write } from "./moves.ts";
import { copyInOrder, inOrder, reshape } from "./numpy-array.ts";
import type { Session } from "./session.ts";
import { PyTensor } from "./tensor.ts";

function asArray(maker: Maker, data: Value, dtype: Value = null, order: Value = null): PyTensor {
  let array = maker.tensor(data, optionalDType(dtype));
  if (array.isTorch) {
    maker.session.note(differences.bridge);
    array = Object.assign(maker.session.adopt(array.handle.detach(), "numpy"), { base: array });
  }
  array = cast(array, optionalDType(dtype) ?? array.handle.dtype);
  return order === null || order === "K" ? array : inOrder(array, order);
}

function split(array: PyTensor, sections: Value, axis: number): PyTensor[] {
  const size = array.handle.shape.at(axis) ?? 0;
  if (sequenceOf(sections)) {
    const cuts = [null, ...ints(sections).map(BigInt), null];
    const before = Array(axis < 0 ? axis + array.handle.ndim : axis).fill(
      new Slice([null, null, null]),
    );
    return cuts
      .slice(1)
      .map(
        (cut, at) =>
          array.item(new Tuple([...before, new Slice([cuts[at], cut, null])])) as PyTensor,
      );
  }
  if (size % int(sections) !== 0)
    throw valueError(`${size} does not split into ${int(sections)} equal parts`);
  array.session.makeRoomFor(int(sections));
  return array.handle.chunk(int(sections), axis).map((piece) => array.derive(piece));
}

/** Whether the two ranges of bytes meet, whatever lies between their ends. */
function mayShare(...arrays: PyTensor[]): boolean {
  const [a, b] = arrays.map(({ handle }) => {
    const { shape, strides, offset, numel } = handle;
    const reach = (end: typeof Math.min) =>
      strides.reduce((at, step, dim) => at + end(0, step * (shape[dim] - 1)), offset);
    const low = reach(Math.min);
    return handle.asStrided([numel && reach(Math.max) - low + 1], [1], low);
  });
  return a.overlaps(b);
}

const functions: Table<Maker> = {
  "array(object, dtype?, copy?, order?)": (m, data, dtype, copy, order) => {
    const array = asArray(m, data, dtype, order);
    const shared = data instanceof PyTensor && array.handle.sharesStorage(data.handle);
    return shared && truth(copy ?? true) ? clone(array) : array;
  },
  "asarray(a, dtype?, order?)": asArray,
  "ascontiguousarray(a, dtype?)": (m, data, dtype) => asArray(m, data, dtype, "C"),
  "asfortranarray(a, dtype?)": (m, data, dtype) => asArray(m, data, dtype, "F"),
  "copy(a, order?)": (m, a, order) => copyInOrder(m.tensor(a), order ?? "K"),
  "copyto(dst, src)": (m, target, source) => void m.tensor(target).setItem(ELLIPSIS, source),
  "reshape(a, shape|newshape, order?, copy?)": (m, a, shape, order, copy) =>
    reshape(m.tensor(a), shape, order, copy),
  "expand_dims(a, axis)": (m, a, axis) => {
    const array = m.tensor(a);
    return array.derive(array.handle.unsqueeze(int(axis)));
  },
  "flip(m, axis?)": (m, a, axis) => {
    const array = m.tensor(a);
    return flip(array, axis === null ? [...array.handle.shape.keys()] : ints(axis));
  },
  "rot90(m, k?)": (m, a, turns) => {
    const array = m.tensor(a);
    let handle = array.handle.detach();
    for (let left = intOr(turns, 1) & 3; left > 0; left--) handle = handle.flip(1).transpose(0, 1);
    return array.derive(handle);
  },
  "split(ary, indices_or_sections, axis?)": (m, a, sections, axis) =>
    split(m.tensor(a), sections, intOr(axis, 0)),
  "fill_diagonal(a, val)": (m, a, value) => {
    const array = m.tensor(a);
    const diagonal = array.handle.diagonal();
    return void write(array, diagonal, [], () => diagonal.copy_(toOperand(array, value)));
  },
  "where(condition, x?, y?)": (m, condition, a, b) =>
    a === null
      ? call(m.tensor(condition).attribute("nonzero"), [])
      : where(m.tensor(condition), a, b),
  "shares_memory(a, b)": (m, a, b) => m.tensor(a).handle.overlaps(m.tensor(b).handle),
  "may_share_memory(a, b)": (m, a, b) => mayShare(m.tensor(a), m.tensor(b)),
  "array_equal(a1, a2)": (m, a, b) => equalValues(m.tensor(a), b),
  "shape(a)": (m, a) => m.tensor(a).attribute("shape"),
  "dtype(dtype)": (_, dtype) => DTYPES.numpy[dtypeOf(dtype)],
  "load(file)": (m, name) => m.session.adopt(m.session.load(text(name)), "numpy"),
};

for (const fill of ["zeros", "ones", "empty"] as const) {
  functions[`${fill}(shape, dtype?, order?)`] = (m, shape, dtype, order) => {
    if (order !== "F") return m.filled(fill, ints(shape), Kind.Float, [dtype]);
    const { handle } = m.filled(fill, ints(shape).reverse(), Kind.Float, [dtype]);
    return m.session.adopt(handle.T, "numpy");
  };
}

const strideTricks = methodsOf<Maker>({
  "as_strided(x, shape?, strides?, writeable?)": (m, x, shape, byteStrides, writeable) => {
    const array = m.tensor(x);
    const { handle } = array;
    const strides = ints(byteStrides ?? array.attribute("strides")).map((bytes) => {
      if (bytes % handle.itemSize === 0) return bytes / handle.itemSize;
      const advice = `NumPy's strides count bytes, and each ${handle.dtype} takes ${handle.itemSize}.`;
      throw unsupported(`a stride of ${bytes} bytes, which would cut elements in two`, advice);
    });
    const result = asStrided(array, {
      shape: shape === null ? handle.shape : ints(shape),
      strides,
      offset: handle.offset,
    });
    return truth(writeable ?? true) ? result : readOnly(result);
  },
  "sliding_window_view(x, window_shape, axis?, writeable?)": (m, x, window, axis, writeable) => {
    const array = m.tensor(x);
    const { ndim, shape } = array.handle;
    const axes =
      axis === null ? [...shape.keys()] : ints(axis).map((dim) => (dim < 0 ? dim + ndim : dim));
    const sizes = ints(window);
    if (sizes.length !== axes.length)
      throw valueError(`window_shape has ${sizes.length} sizes for ${axes.length} axes`);
    const result = array.derive(
      axes.reduce((h, dim, at) => h.unfold(dim, sizes[at], 1), array.handle.detach()),
    );
    return truth(writeable) ? result : readOnly(result);
  },
});

const random = methodsOf<Maker>({
  "seed(seed)": (m, seed) => void m.sw.manualSeed(int(seed)),
  "default_rng(seed?)": (m, seed) => {
    m.sw.manualSeed(intOr(seed, 0));
    return randomModule(m);
  },
  "rand|random(*size)": (m, shape) => m.filled("rand", ints(shape), Kind.Float, []),
  "randn|standard_normal(*size)": (m, shape) => m.filled("randn", ints(shape), Kind.Float, []),
  "randint|integers(low, high?, size?, dtype?)": (m, low, high, shape, dtype) =>
    m.integers(high === null ? 0 : int(low), int(high ?? low), ints(shape ?? []), [dtype]),
});

function randomModule(maker: Maker): Module {
  return new Module("numpy.random", guarded(maker, random));
}

export function numpyModule(session: Session): Module {
  const maker = new Maker(session, "numpy");
  const stride_tricks = new Module("numpy.lib.stride_tricks", guarded(maker, strideTricks));
  return new Module("numpy", {
    ...moduleFunctions(maker, functions),
    ...DTYPES.numpy,
    ...constants,
    newaxis: null,
    ndarray: new PyType("numpy.ndarray"),
    random: randomModule(maker),
    lib: new Module("numpy.lib", { stride_tricks }),
  });
}
