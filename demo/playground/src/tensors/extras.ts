// The `stridewise` module: what the core can do that PyTorch and NumPy have no name for.
import type { Tensor, Traced } from "stridewise";
import { call, Module, methodsOf } from "../python/natives.ts";
import { PyObject, sequenceOf, Tuple, text, type Value } from "../python/values.ts";
import { guarded } from "./common.ts";
import { Maker } from "./create.ts";
import { rebind } from "./moves.ts";
import type { Session } from "./session.ts";
import { tensorOf } from "./tensor.ts";

/** A function of tensors that is recorded once for each signature. Printing it lists the programs. */
class TracedFunction extends PyObject {
  readonly typeName = "traced function";
  private readonly traced: Traced<Tensor[], Tensor | Tensor[]>;

  constructor(
    private readonly session: Session,
    private readonly fn: Value,
  ) {
    super();
    this.traced = session.sw.trace((...inputs: Tensor[]) => this.record(inputs));
    session.disposables.push(this.traced);
  }

  private record(inputs: Tensor[]): Tensor | Tensor[] {
    const { session } = this;
    const before = session.tracing;
    session.tracing = true;
    try {
      const result = call(
        this.fn,
        inputs.map((input) => session.adopt(input, "torch")),
      );
      const handle = (value: Value) => tensorOf(value).handle;
      return result === null ? [] : (sequenceOf(result)?.map(handle) ?? handle(result));
    } finally {
      session.tracing = before;
    }
  }

  override call(args: Value[]): Value {
    const { session } = this;
    const inputs = args.map(tensorOf);
    return session.guard("torch", () => {
      const versions = inputs.map(({ handle }) => handle.version);
      session.visit(...inputs.map(({ handle }) => handle));
      const result = this.traced(...inputs.map(({ handle }) => handle));
      const written = inputs.filter(({ handle }, at) => handle.version !== versions[at]);
      session.effects.writes.push(...written.map(({ placement }) => placement));
      if (!Array.isArray(result)) return session.adopt(result, "torch");
      return result.length > 0
        ? new Tuple(result.map((handle) => session.adopt(handle, "torch")))
        : null;
    });
  }

  override attribute = (name: string) =>
    name === "cache_size" ? BigInt(this.traced.cacheSize) : undefined;
  override children = () => [this.fn];
  override repr = () => String(this.traced);
}

const functions = methodsOf<Maker>({
  "trace(function)": (m, fn) => new TracedFunction(m.session, fn),
  "inplace_assign(target, source)": (_, target, source) =>
    rebind(tensorOf(target), tensorOf(source).handle),
  "share_buffer_to(source, target)": (m, source, target) => {
    tensorOf(source).handle.shareBufferTo(tensorOf(target).handle);
    m.session.effects.rebound = true;
    return null;
  },
  "load(file)": (m, name) => m.session.adopt(m.session.load(text(name)), "torch"),
});

export function stridewiseModule(session: Session): Module {
  return new Module("stridewise", guarded(new Maker(session, "torch"), functions));
}
