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
  operations: Partial<Record<Operation, ((a: A, b: A) => A)[]>>;
}

// biome-ignore lint/suspicious/noExplicitAny: each library has its own array type
export type AnyLibrary = Library<any>;

/** Something to time. `run` does the work this many times. */
export interface Contender {
  name: string;
  run(times: number): void | Promise<void>;
}

/** Median nanoseconds by contender. */
export type Times = Record<string, number>;

export interface Row {
  name: string;
  times: Times;
}

export interface ScalingRow {
  name: string;
  small: Times;
  large: Times;
}

/** What one run measured. A part that did not run is missing. */
export interface Results {
  core?: Row[];
  everyday?: Row[];
  casts?: Row[];
  operations?: Row[];
  replay?: Row[];
  growth?: Row[];
  scaling?: ScalingRow[];
  chromium?: { version: string; rows: Row[] };
  /** Of the core entry, minified and gzipped. */
  bundleBytes?: number;
}
