import type { DType as AnyDType, Tensor } from "../web/index.js";

export type DType = "uint8" | "int16" | "float16" | "float32" | "float64";
export type Values = Uint8Array | Int16Array | Float32Array | Float64Array;

/** Start, stop and a positive step. A stop past the end clamps. */
export type Range = [number, number, number];

export type ViewStep =
  | ["permute", number[]]
  | ["slice", Range[]]
  | ["flip", number]
  | ["unfold", [dim: number, size: number, step: number]];

/** A dense array, and the view of it that is copied. */
export interface Layout {
  name: string;
  dtype: DType;
  shape: number[];
  view: ViewStep[];
  /** The dtype of the copy, if it casts. */
  to?: DType;
  /** The view is the destination instead, and a dense array is copied into it. */
  into?: boolean;
  /** A shape with about ten times the elements. */
  tenfold?: number[];
}

/** A copy that the generator made up. Only stridewise runs it, so it may have any dtype. */
export interface GeneratedLayout extends Pick<Layout, "shape" | "view" | "into"> {
  family: string;
  dtype: AnyDType;
  to: AnyDType;
}

/** A tensor of random numbers from 0 up to 1, or of whole ones `below` a bound. */
export interface Input {
  shape: number[];
  dtype: AnyDType;
  below?: number;
}

/** The same work here and as a Python expression, on inputs named a, b and c. */
export type Comparison = [
  name: string,
  inputs: Input[],
  ours: (...inputs: Tensor[]) => Tensor,
  python: string,
];

export type Operation =
  "view" | "add" | "addTransposed" | "addRow" | "exp" | "sumDown" | "sumAcross" | "matmul";

/** One library, whose arrays have type `A`. Where it has several ways, the fastest counts. */
export interface Library<A> {
  name: string;
  load(values: Values, shape: number[]): A;
  /** The values in row-major order. */
  read(array: A): ArrayLike<number>;
  release(array: A): void;
  /** Makes a lazy library do the work. */
  finish?(array: A): Promise<unknown>;
  /** Its ways to make the view dense: none if it cannot. */
  copies(base: A, layout: Layout): (() => A)[];
  /** Its ways to write `source` into the view. */
  writes?(base: A, layout: Layout, source: A): (() => void)[];
  /** The chain of eight ops in fusion.js, if the library can compile it into one loop. */
  compiledChain?(x: A, y: A): () => A;
  operations: Partial<Record<Operation, ((a: A, b: A) => A)[]>>;
}

// biome-ignore lint/suspicious/noExplicitAny: each library has its own array type
export type AnyLibrary = Library<any>;

/**
 * Something to time. `run` does the work this many times. Work in another process is timed there,
 * and gives its milliseconds.
 */
export interface Contender {
  name: string;
  run(times: number): undefined | Promise<number | undefined>;
}

/** Median nanoseconds by contender. */
export type Times = Record<string, number>;

export interface Row {
  name: string;
  times: Times;
  /** The kind of work, where a table sums up many rows by kind. */
  family?: string;
}

/** The copies that run in Node and in each browser. */
export interface Copies {
  core?: Row[];
  generated?: Row[];
}

export interface ScalingRow {
  name: string;
  small: Times;
  large: Times;
}

/** What one run measured. A part that did not run is missing. */
export interface Results extends Copies {
  everyday?: Row[];
  casts?: Row[];
  operations?: Row[];
  replay?: Row[];
  growth?: Row[];
  scaling?: ScalingRow[];
  fusion?: Row[];
  pytorch?: { version: string; rows: Row[] };
  chromium?: Copies & { version: string };
  firefox?: Copies & { version: string };
  /** The core entry: its size minified and gzipped, and the time that a new process takes to import it. */
  loading?: { bytes: number; nanoseconds: number };
}

/** What the command line chose, in a form that can be sent to a browser. */
export interface Choices {
  seed: number;
  /** A regular expression for the names of the rows to run. */
  pattern: string;
  withPeers: boolean;
}
