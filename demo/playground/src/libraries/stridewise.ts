// The `stridewise` module: what the core can do that PyTorch and NumPy have no name for.

import { readNpy } from "stridewise/io";
import { call } from "../python/natives.ts";
import { PyObject, sequenceOf, type Value } from "../python/values.ts";
import { handleOf, perform, tuple } from "./common/call.ts";
import * as sw from "./common/core.ts";
import { readFile, sourceOf } from "./common/files.ts";
import { session } from "./common/session.ts";
import { LibraryModule, plain, Table } from "./common/table.ts";
import { pyTensorOf } from "./common/tensor.ts";
import { torch } from "./torch/library.ts";

type Tensor = sw.Tensor;

/** A function of tensors that is recorded once for each signature. Printing it lists the programs. */
class TracedFunction extends PyObject {
  readonly typeName = "traced function";
  private readonly traced = sw.trace((...inputs: Tensor[]) => this.record(inputs));

  constructor(private readonly fn: Value) {
    super();
    session.disposables.push(this.traced);
  }

  private record(inputs: Tensor[]): Tensor | Tensor[] {
    const before = session.tracing;
    session.tracing = true;
    try {
      const result = call(
        this.fn,
        inputs.map((input) => session.adopt(input, "torch")),
      );
      const handle = (value: Value) => pyTensorOf(value).handle;
      return result === null ? [] : (sequenceOf(result)?.map(handle) ?? handle(result));
    } finally {
      session.tracing = before;
    }
  }

  override call(args: Value[]): Value {
    // A replay does what the plain call does, so the JavaScript view shows the plain call.
    if (sw.watching.watcher) return call(this.fn, args);
    return perform(torch, "trace", "plain", () => {
      const inputs = args.map(pyTensorOf);
      const versions = new Map(
        inputs.map(({ counter, handle }) => [counter, { handle, before: handle.version }]),
      );
      const result = this.traced(...inputs.map(handleOf));
      for (const [counter, { handle, before }] of versions)
        counter.version += handle.version - before;
      return !Array.isArray(result) ? result : result.length > 0 ? tuple(result) : null;
    });
  }

  override attribute = (name: string) =>
    name === "cache_size" ? BigInt(this.traced.cacheSize) : undefined;
  override children = () => [this.fn];
  /** Without the padding between its columns, which would not fit beside the picture. */
  override repr = () => String(this.traced).replace(/(?<=\S) {3,}/g, "  ");
}

/** Makes `target` share the version counter of `source`, as it now shares its storage. */
function follow(target: Value, source: Value, change: (to: Tensor, from: Tensor) => void): null {
  const [to, from] = [target, source].map(pyTensorOf);
  change(to.handle, from.handle);
  Object.assign(to, { base: from.base, counter: from.counter });
  return null;
}

export const stridewiseModule = new LibraryModule(
  new Table(
    torch,
    "stridewise",
    plain({
      "trace(function)": (fn) => new TracedFunction(fn),
      "inplace_assign(target, source)": (target, source) =>
        follow(target, source, (to, from) => to.inplaceAssign(from)) ?? target,
      "share_buffer_to(source, target)": (source, target) =>
        follow(target, source, (to, from) => from.shareBufferTo(to)),
      "load(file)": (file) =>
        sw.calling(`readNpy(${sourceOf(file)})`, null, () => readNpy(readFile(file))),
    }),
  ),
);
