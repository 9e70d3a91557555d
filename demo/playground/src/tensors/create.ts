// Making tensors: the part that PyTorch and NumPy have in common.
import type { CreateOptions, DType, Tensor } from "stridewise";
import { PyError, valueError } from "../python/errors.ts";
import { str } from "../python/format.ts";
import type { Table } from "../python/natives.ts";
import { float, int, intOr, ints, listOf, scalarOf, truth, type Value } from "../python/values.ts";
import { scalarKind, toHandle, toScalar } from "./convert.ts";
import { differences } from "./differences.ts";
import { DEFAULTS, Kind, type LibraryName, numpyWidening, optionalDType } from "./dtypes.ts";
import { gathering } from "./moves.ts";
import type { Session } from "./session.ts";
import { PyTensor } from "./tensor.ts";

/** The keywords that every creation function takes, in the order in which `Maker.make` reads them. */
export const OPTIONS = "dtype?, device?, requires_grad?";

/** One library's module in one run. */
export class Maker {
  constructor(
    readonly session: Session,
    readonly library: LibraryName,
  ) {}

  get sw() {
    return this.session.sw;
  }

  /** Makes a tensor whose dtype, unless one is asked for, is `usual` or the default of that kind. */
  make(
    usual: Kind | DType,
    [dtype = null, device = null, grad = null]: Value[],
    build: (options: CreateOptions) => Tensor,
  ): PyTensor {
    const fallback = typeof usual === "string" ? usual : DEFAULTS[this.library][usual];
    const options: CreateOptions = { dtype: optionalDType(dtype) ?? fallback };
    if (isMeta(this.session, device)) options.device = "meta";
    if (truth(grad)) options.requiresGrad = true;
    const handle = build(options);
    this.session.visit(handle);
    return this.session.adopt(handle, this.library);
  }

  /** A tensor as it is, or a new one of a number or nested lists. */
  tensor(value: Value, dtype?: DType): PyTensor {
    if (value instanceof PyTensor) return value;
    return this.session.adopt(toHandle(this.session, this.library, value, dtype), this.library);
  }

  /** Zeros for `empty`, so that a script shows the same values each time. */
  filled(fill: Fill, shape: number[], usual: Kind | DType, options: Value[]): PyTensor {
    const meta = isMeta(this.session, options[1] ?? null);
    if (NOTES[fill] && !meta) this.session.note(NOTES[fill]);
    return this.make(usual, options, (o) => this.sw[fill === "empty" ? "zeros" : fill](shape, o));
  }

  integers(low: number, high: number, shape: number[], options: Value[]): PyTensor {
    if (high <= low) throw valueError(`there is no integer from ${low} up to ${high}`);
    this.session.note(differences.random);
    return this.make(Kind.Integer, options, ({ dtype }) =>
      this.sw
        .rand(shape, { dtype: "float64" })
        .mul(high - low)
        .floor()
        .add(low)
        .to({ dtype }),
    );
  }

  /** `cat` or `stack`. */
  join(
    op: "cat" | "stack",
    items: Value,
    dim: number,
    prepare = (handle: Tensor) => handle,
  ): PyTensor {
    const tensors = listOf(items).map((item) => this.tensor(item));
    let handles = tensors.map(({ handle }) => prepare(handle));
    const wide = handles.map(({ dtype }) => numpyWidening(dtype, handles[0].dtype)).find(Boolean);
    if (wide && this.library === "numpy") handles = handles.map((handle) => handle.to(wide));
    const joined = this.sw[op](handles, dim);
    return tensors[0].derive(gathering(tensors[0], joined));
  }
}

export const FILLS = ["zeros", "ones", "empty", "rand", "randn"] as const;
type Fill = (typeof FILLS)[number];

const NOTES: Partial<Record<Fill, string>> = {
  empty: differences.empty,
  rand: differences.random,
  randn: differences.random,
};

export function isMeta(session: Session, device: Value): boolean {
  const name = device === null ? "cpu" : str(device);
  if (/^(cuda|mps)\b/.test(name)) session.note(differences.device);
  else if (name !== "cpu" && name !== "meta") {
    throw new PyError("RuntimeError", `there is no device '${name}'; use "cpu" or "meta"`);
  }
  return name === "meta";
}

const atLeast2d = (handle: Tensor) => (handle.ndim < 2 ? handle.reshape([1, -1]) : handle);

export const commonFunctions: Table<Maker> = {
  [`arange(start, end|stop?, step?, ${OPTIONS})`]: (m, start, end, step, ...options) => {
    const given = [start, end, step].filter((value) => value !== null).map(scalarOf);
    const kind = Math.max(Kind.Integer, ...given.map(scalarKind));
    return m.make(kind, options, (o) =>
      end === null
        ? m.sw.arange(float(start), o)
        : m.sw.arange(float(start), float(end), float(step ?? 1), o),
    );
  },
  [`linspace(start, end|stop, steps|num?, ${OPTIONS})`]: (m, start, end, steps, ...options) =>
    m.make(Kind.Float, options, (o) =>
      m.sw.linspace(float(start), float(end), intOr(steps, 50), o),
    ),
  [`eye|identity(n|N, m|M?, ${OPTIONS})`]: (m, rows, columns, ...options) =>
    m.make(Kind.Float, options, (o) => m.sw.eye(int(rows), int(columns ?? rows), o)),
  [`full(size|shape, fill_value, ${OPTIONS})`]: (m, shape, value, ...options) =>
    m.make(scalarKind(value), options, (o) => m.sw.full(ints(shape), toScalar(value), o)),
  [`full_like(input, fill_value, ${OPTIONS})`]: (m, like, value, ...options) => {
    const { handle } = m.tensor(like);
    return m.make(handle.dtype, options, (o) => m.sw.fullLike(handle, toScalar(value), o));
  },
  "cat|concat|concatenate(tensors, dim|axis?)": (m, items, dim) =>
    m.join("cat", items, intOr(dim, 0)),
  "stack(tensors, dim|axis?)": (m, items, dim) => m.join("stack", items, intOr(dim, 0)),
  "vstack(tensors)": (m, items) => m.join("cat", items, 0, atLeast2d),
  "hstack(tensors)": (m, items) =>
    m.join("cat", items, m.tensor(listOf(items)[0] ?? []).handle.ndim > 1 ? 1 : 0),
  "set_printoptions(precision?, suppress?, linewidth?, threshold?, sci_mode?)": (m) =>
    void m.session.note("The playground prints with the default options."),
};

for (const fill of FILLS) {
  commonFunctions[`${fill}_like(input, ${OPTIONS})`] = (m, like, ...options) => {
    const { handle } = m.tensor(like);
    if (NOTES[fill]) m.session.note(NOTES[fill]);
    const name = fill === "empty" ? "zerosLike" : (`${fill}Like` as const);
    return m.make(handle.dtype, options, (o) => m.sw[name](handle, o));
  };
}
