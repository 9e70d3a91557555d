// The attributes and methods of `torch.Tensor`.
import { type DType, itemSizes, type Tensor } from "stridewise";
import { indexError, PyError } from "../python/errors.ts";
import { str } from "../python/format.ts";
import { item } from "../python/members.ts";
import { boundMethod, methodsOf, type Table } from "../python/natives.ts";
import {
  float,
  int,
  intOr,
  ints,
  intTuple,
  listOf,
  PyObject,
  sequenceOf,
  Token,
  Tuple,
  truth,
  type Value,
} from "../python/values.ts";
import { arithmeticMethods, inPlaceMethods, reduce } from "./arithmetic.ts";
import { autogradMethods, autogradProperties, autogradSetters } from "./autograd.ts";
import { defineLibrary, equalValues, flip, repeatEach, tile } from "./common.ts";
import { toList, toOperand } from "./convert.ts";
import { isMeta } from "./create.ts";
import { differences } from "./differences.ts";
import { dtypeOf, PyDType, TORCH_SHORTHANDS } from "./dtypes.ts";
import { nonzero } from "./indexing.ts";
import {
  asStrided,
  cast,
  clone,
  copying,
  denseCopy,
  gathering,
  rebind,
  reshaped,
  view,
  write,
} from "./moves.ts";
import { PyTensor, tensorOf } from "./tensor.ts";

export const memoryFormats = Object.fromEntries(
  ["contiguous_format", "channels_last", "preserve_format"].map((name) => [
    name,
    new Token("memory_format", `torch.${name}`),
  ]),
);

export class Device extends Token {
  constructor(name: string) {
    super("device", name);
  }
  override str = () => this.name;
  override repr = () => `device(type='${this.name}')`;
  override attribute = (name: string) => (name === "type" ? this.name : undefined);
}

/** The order of dims in which a memory format is row-major; undefined for the order they have. */
function dimOrder({ handle }: PyTensor, format: Value): number[] | undefined {
  if (format !== memoryFormats.channels_last) return undefined;
  if (handle.ndim !== 4)
    throw new PyError("RuntimeError", "channels_last needs 4 dims: N, C, H and W");
  return [0, 2, 3, 1];
}

function isDense(tensor: PyTensor, format: Value): boolean {
  if (format === memoryFormats.channels_last && tensor.handle.ndim !== 4) return false;
  const order = dimOrder(tensor, format);
  return (order ? tensor.handle.permute(order) : tensor.handle).isContiguous();
}

const contiguous = (tensor: PyTensor, format: Value) =>
  isDense(tensor, format) ? tensor : denseCopy(tensor, dimOrder(tensor, format));

const keepsFormat = (format: Value) => format === null || format === memoryFormats.preserve_format;

function to(tensor: PyTensor, targets: Value[], format: Value, copy: Value): PyTensor {
  let result = tensor;
  for (const target of targets.filter((value) => value !== null)) {
    if (target instanceof PyTensor) result = cast(result, target.handle.dtype);
    else if (target instanceof PyDType) result = cast(result, target.dtype);
    else if (isMeta(tensor.session, target)) result = result.derive(result.handle.to("meta"));
  }
  if (!keepsFormat(format)) result = contiguous(result, format);
  return truth(copy) && result === tensor ? clone(tensor) : result;
}

/** `x.storage()`, or `x.untyped_storage()`, which counts bytes. */
class Storage extends PyObject {
  readonly typeName = "torch.Storage";
  constructor(
    readonly owner: PyTensor,
    readonly dtype: DType,
  ) {
    super();
  }
  override length = () => Math.floor(this.owner.handle.storage.nbytes / itemSizes[this.dtype]);
  /** Runs `read` on the whole storage as one flat tensor. */
  flat<T>(read: (whole: Tensor) => T): T {
    const { handle } = this.owner;
    const slots = Math.floor(handle.storage.nbytes / handle.itemSize);
    return this.owner.guard(() =>
      read(handle.detach().asStrided([slots], [1], 0).view(this.dtype)),
    );
  }
  override iterate = () => listOf(this.flat(toList));
  override item = (key: Value) => item(this.iterate(), key);
  override attribute = (name: string): Value | undefined =>
    boundMethod(storageMethods, this as Storage, name);
  override children = () => [this.owner];
  override repr = () =>
    `${this.iterate()
      .map((value) => ` ${str(value)}\n`)
      .join("")}[storage of ${this.length()} ${this.dtype}]`;
}

const storageMethods = methodsOf<Storage>({
  "data_ptr()": (storage) => BigInt(storage.flat((whole) => whole.dataPtr())),
  "nbytes()": (storage) => BigInt(storage.owner.handle.storage.nbytes),
  "size()": (storage) => BigInt(storage.length()),
  "tolist()": (storage) => storage.iterate(),
});

function along(sizes: number[], dim: Value, name?: string): Value {
  if (dim === null) return intTuple(sizes, name);
  const size = sizes.at(int(dim));
  if (size === undefined)
    throw indexError(`dim ${int(dim)} is outside a tensor of ${sizes.length} dims`);
  return BigInt(size);
}

const questions: Table<PyTensor> = {
  "size(dim?)": (t, dim) => along(t.handle.shape, dim, "torch.Size"),
  "stride(dim?)": (t, dim) => along(t.handle.strides, dim),
  "storage_offset()": (t) => BigInt(t.handle.offset),
  "dim|ndimension()": (t) => BigInt(t.handle.ndim),
  "numel|nelement()": (t) => BigInt(t.handle.numel),
  "element_size()": (t) => BigInt(t.handle.itemSize),
  "data_ptr()": (t) => (t.handle.device === "meta" ? 0n : BigInt(t.handle.dataPtr())),
  "is_contiguous(memory_format?)": isDense,
  "_is_view()": (t) => t.base !== null,
  "storage()": (t) => new Storage(t, t.handle.dtype),
  "untyped_storage()": (t) => new Storage(t, "uint8"),
  "equal(other)": equalValues,
};

function transposed({ handle }: PyTensor): Tensor {
  if (handle.ndim > 2)
    throw new PyError(
      "RuntimeError",
      `t() needs at most 2 dims, not ${handle.ndim}; use transpose() or permute()`,
    );
  return handle.T;
}

/** Cuts along a dim. The pieces are counted first, since an expanded tensor can have billions. */
function pieces(
  tensor: PyTensor,
  along: Value,
  count: (size: number) => number,
  cut: (dim: number) => Tensor[],
): Tuple {
  const dim = intOr(along, 0);
  tensor.session.makeRoomFor(count(tensor.handle.shape.at(dim) ?? 0));
  return new Tuple(cut(dim).map((piece) => Object.assign(tensor.derive(piece), { isPiece: true })));
}

const shapeOf = (other: Value) => tensorOf(other).handle.shape;

const views: Table<PyTensor> = {
  "view(*shape|size|dtype)": (t, shape) => {
    const [first] = sequenceOf(shape) ?? [shape];
    return t.derive(first instanceof PyDType ? t.handle.view(first.dtype) : view(t, ints(shape)));
  },
  "view_as(other)": (t, other) => t.derive(view(t, shapeOf(other))),
  "t()": (t) => t.derive(transposed(t)),
  "transpose(dim0, dim1)": (t, a, b) => t.derive(t.handle.transpose(int(a), int(b))),
  "permute(*dims)": (t, dims) => t.derive(t.handle.permute(ints(dims))),
  "unsqueeze(dim)": (t, dim) => t.derive(t.handle.unsqueeze(int(dim))),
  "unflatten(dim, sizes)": (t, dim, sizes) => t.derive(t.handle.unflatten(int(dim), ints(sizes))),
  "expand(*size)": (t, shape) => t.derive(t.handle.expand(ints(shape))),
  "expand_as(other)": (t, other) => t.derive(t.handle.expand(shapeOf(other))),
  "select(dim, index)": (t, dim, index) => t.derive(t.handle.select(int(dim), int(index))),
  "narrow(dim, start, length)": (t, dim, start, length) =>
    t.derive(t.handle.narrow(int(dim), int(start), int(length))),
  "unfold(dimension, size, step)": (t, dim, size, step) =>
    t.derive(t.handle.unfold(int(dim), int(size), int(step))),
  "flip(*dims)": (t, dims) => flip(t, ints(dims)),
  "as_strided(size, stride, storage_offset?)": (t, shape, strides, offset) =>
    asStrided(t, {
      shape: ints(shape),
      strides: ints(strides),
      offset: intOr(offset, t.handle.offset),
    }),
  "view_as_real()": (t) => t.derive(t.handle.viewAsReal()),
  "view_as_complex()": (t) => t.derive(t.handle.viewAsComplex()),
  "split(split_size|split_size_or_sections, dim?)": (t, size, dim) =>
    sequenceOf(size)
      ? pieces(
          t,
          dim,
          () => ints(size).length,
          (d) => t.handle.split(ints(size), d),
        )
      : pieces(
          t,
          dim,
          (length) => length / Math.max(1, int(size)),
          (d) => t.handle.split(int(size), d),
        ),
  "chunk(chunks, dim?)": (t, chunks, dim) =>
    pieces(
      t,
      dim,
      (length) => Math.min(length || Infinity, int(chunks)),
      (d) => t.handle.chunk(int(chunks), d),
    ),
  "unbind(dim?)": (t, dim) =>
    pieces(
      t,
      dim,
      (length) => length,
      (d) => t.handle.unbind(d),
    ),
  "numpy()": (t) => {
    if (t.handle.requiresGrad)
      throw new PyError(
        "RuntimeError",
        "numpy() refuses a tensor that requires grad; use detach().numpy()",
      );
    t.session.note(differences.bridge);
    return Object.assign(t.session.adopt(t.handle.detach(), "numpy"), { base: t });
  },
};

const copies: Table<PyTensor> = {
  "reshape(*shape)": (t, shape) => t.derive(reshaped(t, t.handle, ints(shape))),
  "reshape_as(other)": (t, other) => t.derive(reshaped(t, t.handle, shapeOf(other))),
  "ravel()": (t) => t.derive(contiguous(t, null).handle.view([-1])),
  "flatten(start_dim?, end_dim?)": (t, start, end) =>
    t.derive(copying(t, t.handle, (h) => h.flatten(intOr(start, 0), intOr(end, -1)), false)),
  "contiguous(memory_format?)": contiguous,
  "clone(memory_format?)": (t, format) =>
    keepsFormat(format) ? clone(t) : denseCopy(t, dimOrder(t, format)),
  "to(*targets, dtype?, device?, memory_format?, copy?, non_blocking?)": (
    t,
    targets,
    dtype,
    device,
    format,
    copy,
  ) => to(t, [...listOf(targets), dtype, device], format, copy),
  "type(dtype?)": (t, dtype) => {
    if (dtype !== null) return cast(t, dtypeOf(dtype));
    const name = Object.keys(CASTS).find((key) => CASTS[key] === t.handle.dtype) ?? t.handle.dtype;
    return `torch.${name[0].toUpperCase()}${name.slice(1)}Tensor`;
  },
  "type_as(other)": (t, other) => cast(t, tensorOf(other).handle.dtype),
  "cpu()": (t) => t,
  "new_zeros(*size)": (t, shape) =>
    t.derive(t.session.sw.zeros(ints(shape), { dtype: t.handle.dtype })),
  "new_ones(*size)": (t, shape) =>
    t.derive(t.session.sw.ones(ints(shape), { dtype: t.handle.dtype })),
  "cuda()": (t) => to(t, ["cuda"], null, null),
  "repeat(*sizes)": (t, times) => tile(t, ints(times)),
  "repeat_interleave(repeats, dim?)": repeatEach,
  "index_select(dim, index)": (t, dim, index) =>
    t.derive(gathering(t, t.handle.indexSelect(int(dim), tensorOf(index).handle))),
  "masked_select(mask)": (t, mask) =>
    t.derive(gathering(t, t.handle.maskedSelect(tensorOf(mask).handle))),
  "masked_fill(mask, value)": (t, mask, value) =>
    t.derive(clone(t).handle.maskedFill_(tensorOf(mask).handle, toOperand(t, value))),
};

const CASTS: Record<string, DType> = {
  ...TORCH_SHORTHANDS,
  bool: "bool",
  byte: "uint8",
  bfloat16: "bfloat16",
};
for (const [name, dtype] of Object.entries(CASTS)) copies[`${name}()`] = (t) => cast(t, dtype);

function fillRandomly(
  tensor: PyTensor,
  fill: "randLike" | "randnLike",
  scale: number,
  shift: number,
) {
  const { handle, session } = tensor;
  session.note(differences.random);
  return write(tensor, handle, [], () =>
    handle.copy_(session.sw[fill](handle).mul(scale).add(shift)),
  );
}

const writes: Table<PyTensor> = {
  "fill_(value)": (t, value) => write(t, t.handle, [], () => t.handle.fill_(toOperand(t, value))),
  "zero_()": (t) => write(t, t.handle, [], () => t.handle.zero_()),
  "copy_(src, non_blocking?)": (t, source) => {
    const operand = toOperand(t, source);
    return write(t, t.handle, [operand], () => t.handle.copy_(operand));
  },
  "masked_fill_(mask, value)": (t, mask, value) =>
    write(t, t.handle, [], () => t.handle.maskedFill_(tensorOf(mask).handle, toOperand(t, value))),
  "fill_diagonal_(fill_value)": (t, value) => {
    const diagonal = t.handle.diagonal();
    return write(t, diagonal, [], () => diagonal.fill_(toOperand(t, value)));
  },
  "uniform_(a?, b?)": (t, low, high) =>
    fillRandomly(t, "randLike", float(high ?? 1) - float(low ?? 0), float(low ?? 0)),
  "normal_(mean?, std?)": (t, mean, std) =>
    fillRandomly(t, "randnLike", float(std ?? 1), float(mean ?? 0)),
};

/** PyTorch counts these as writes; the core calls them rebinds. */
function relayout(tensor: PyTensor, other: Tensor): PyTensor {
  tensor.session.note(differences.relayout);
  return rebind(tensor, other);
}

const rebinds: Table<PyTensor> = {
  "set_(source)": (t, source) => relayout(t, tensorOf(source).handle.detach()),
  "t_()": (t) => relayout(t, transposed(t)),
  "transpose_(dim0, dim1)": (t, a, b) => relayout(t, t.handle.transpose(int(a), int(b))),
  "unsqueeze_(dim)": (t, dim) => relayout(t, t.handle.unsqueeze(int(dim))),
  "squeeze_(dim?)": (t, dim) =>
    relayout(t, dim === null ? t.handle.squeeze() : t.handle.squeeze(int(dim))),
};

class Extremes extends Tuple {
  override attribute = (name: string) => this.items[["values", "indices"].indexOf(name)];
}

function extreme(tensor: PyTensor, end: "max" | "min", dim: Value, keep: Value): Value | undefined {
  if (dim instanceof PyTensor) return arithmeticMethods[`${end}imum(other)`](tensor, dim);
  const values = reduce(tensor, `a${end}`, dim, keep);
  return dim === null ? values : new Extremes([values, reduce(tensor, `arg${end}`, dim, keep)]);
}

function pass(tensor: PyTensor, op: (handle: Tensor) => Tensor): PyTensor {
  tensor.session.visit(tensor.handle);
  return tensor.derive(op(tensor.handle));
}

const mathematics: Table<PyTensor> = {
  "max(dim?, keepdim?)": (t, dim, keep) => extreme(t, "max", dim, keep),
  "min(dim?, keepdim?)": (t, dim, keep) => extreme(t, "min", dim, keep),
  "softmax(dim)": (t, dim) => pass(t, (h) => h.softmax(int(dim))),
  "log_softmax(dim)": (t, dim) => pass(t, (h) => h.logSoftmax(int(dim))),
  "norm()": (t) => pass(t, (h) => h.pow(2).sum().sqrt()),
  "nonzero()": (t) => pass(t, (h) => t.session.sw.stack(nonzero(t, h.ne(0)), 1)),
};

export const torchLibrary = defineLibrary(
  {
    name: "torch",
    typeName: "torch.Tensor",
    properties: {
      ...autogradProperties,
      shape: (t) => intTuple(t.handle.shape, "torch.Size"),
      device: (t) => new Device(t.handle.device),
      is_meta: (t) => t.handle.device === "meta",
      is_cuda: () => false,
      _base: (t) => t.base,
      strides: () => {
        throw new PyError(
          "AttributeError",
          "strides is NumPy's name; a PyTorch tensor has stride()",
        );
      },
    },
    setters: autogradSetters,
  },
  questions,
  views,
  copies,
  writes,
  rebinds,
  mathematics,
  inPlaceMethods,
  autogradMethods,
);
