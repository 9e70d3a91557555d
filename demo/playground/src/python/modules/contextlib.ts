import { isCatchable, type PyError, runtimeError, typeError } from "../errors.ts";
import { PyGenerator } from "../functions.ts";
import { call, functions, Module, Native } from "../natives.ts";
import { isInstance } from "../types.ts";
import { listOf, PyObject, Tuple, type Value } from "../values.ts";

/** What a `with` statement takes, made of its two halves. */
export class Manager extends PyObject {
  readonly typeName = "context manager";
  constructor(
    override readonly enter: () => Value,
    override readonly exit: (error: PyError | null) => boolean = () => false,
    private readonly held: Value = null,
  ) {
    super();
  }
  override children = () => [this.held];
}

function aroundYield(generator: Value): Manager {
  if (!(generator instanceof PyGenerator))
    throw typeError("@contextmanager needs a function that yields");
  const enter = () => {
    const value = generator.next();
    if (value === undefined) throw runtimeError("generator didn't yield");
    return value;
  };
  const exit = (error: PyError | null) => {
    try {
      if (generator.resume(error) === undefined) return true;
    } catch (thrown) {
      if (thrown === error && isCatchable(thrown)) return false;
      throw thrown;
    }
    throw runtimeError("generator didn't stop");
  };
  return new Manager(enter, exit, generator);
}

export const contextlib = new Module(
  "contextlib",
  functions({
    "contextmanager(function)": (fn) =>
      new Native("contextmanager", (...given) => aroundYield(call(fn, ...given)), fn),
    "nullcontext(enter_result?)": (result) => new Manager(() => result, undefined, result),
    "suppress(*exceptions)": (types) =>
      new Manager(
        () => null,
        (error) => isInstance(error?.exception ?? null, new Tuple(listOf(types))) && error !== null,
      ),
  }),
);
