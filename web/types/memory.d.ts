import type { Tensor } from "./tensor.js";
import type { DType } from "./values.js";

/**
 * Runs `fn`, then frees every tensor made inside, after a throw too. Those that `fn` returns (also
 * inside arrays and plain objects) pass to the enclosing scope. `fn` may not be async.
 */
export function scope<T>(fn: () => T): T;
/** Takes a tensor out of every scope: it lives until `dispose()`, or until it is unreachable. */
export function keep(tensor: Tensor): Tensor;

export interface MemoryUsage {
  /** Live handles. */
  tensors: number;
  storages: number;
  /** The sum of the live storages' sizes. Meta storages count as 0. */
  bytes: number;
  /** The size of the wasm memory, which never shrinks. */
  heapBytes: number;
}

export function memory(): MemoryUsage;
/** The highest `memory().bytes` since the last `resetPeakBytes()`. */
export function peakBytes(): number;
export function resetPeakBytes(): void;
/** Caps both `memory().bytes` and the growth of the heap. `Infinity` lifts the cap. */
export function setMemoryLimit(bytes: number): void;

export interface LiveTensor {
  /** The `file:line:column` of the call that made it. */
  site: string;
  shape: number[];
  dtype: DType;
  storageId: number;
  storageBytes: number;
}

/** Turns the leak finder on or off. While it is on, making a tensor costs a stack trace. */
export function trackTensors(on?: boolean): void;
/** The tensors made since `trackTensors()` that are still alive, oldest first. */
export function liveTensors(): LiveTensor[];

/** Takes a block of the wasm heap, aligned to 16 bytes, for a storage factory to manage. */
export function malloc(nbytes: number): number;
export function free(pointer: number): void;

export interface StorageFactory {
  /** An address inside a block from `malloc`, aligned to the dtype; 0 or null if there is no room. */
  allocate(nbytes: number): number | null;
  release(pointer: number, nbytes: number): void;
}

/** Gives the device `"custom"` its allocator. It can be called once. */
export function registerStorageFactory(device: "custom", factory: StorageFactory): void;
