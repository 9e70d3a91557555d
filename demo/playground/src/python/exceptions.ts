// The exception classes, and the two forms of an exception: the script's object and the thrown error.
import { Instance, nativeClass, PyClass } from "./classes.ts";
import { PyError, typeError } from "./errors.ts";
import { repr, str } from "./format.ts";
import { call, Native } from "./natives.ts";
import { isInstance } from "./types.ts";
import { listOf, Tuple, type Value } from "./values.ts";

class Exception extends Instance {
  /** Its thrown form, once it has been raised. */
  error?: PyError;

  override attribute(name: string): Value {
    if (name === "args") this.error?.onRead?.();
    return super.attribute(name);
  }
}

const argsOf = (exception: Exception) => listOf(exception.attribute("args"));

const BASE_EXCEPTION = nativeClass("BaseException", {
  allocate: (type) => new Exception(type),
  methods: {
    "__init__(*args)": (self, args) => void self.fields.set("args", new Tuple(listOf(args))),
    "__repr__()": (self) =>
      `${self.typeName}(${argsOf(self)
        .map((arg) => repr(arg))
        .join(", ")})`,
    "__str__()": (self) => {
      const args = argsOf(self);
      if (args.length !== 1) return args.length === 0 ? "" : repr(new Tuple(args));
      return isInstance(self, exceptionClasses.KeyError) ? repr(args[0]) : str(args[0]);
    },
    "with_traceback(traceback)": (self) => self,
  },
  members: {
    // The arguments are kept even if a script's `__init__` does not pass them on.
    __new__: new Native("__new__", ([type, ...args]) => {
      const exception = (type as PyClass).allocate();
      exception.fields.set("args", new Tuple(args));
      return exception;
    }),
    __cause__: null,
    __context__: null,
    __traceback__: null,
  },
  absent: "add_note errno filename name strerror",
});

/** Each built-in class, with those that derive from it. */
const HIERARCHY = {
  BaseException: "Exception GeneratorExit KeyboardInterrupt SystemExit",
  Exception:
    "ArithmeticError AssertionError AttributeError BufferError EOFError ImportError LookupError " +
    "MemoryError NameError OSError RuntimeError StopIteration SyntaxError TypeError ValueError Warning",
  ArithmeticError: "FloatingPointError OverflowError ZeroDivisionError",
  ImportError: "ModuleNotFoundError",
  LookupError: "IndexError KeyError",
  NameError: "UnboundLocalError",
  OSError: "FileExistsError FileNotFoundError PermissionError TimeoutError",
  RuntimeError: "NotImplementedError RecursionError",
  ValueError: "UnicodeError",
  UnicodeError: "UnicodeDecodeError UnicodeEncodeError",
  Warning: "DeprecationWarning FutureWarning RuntimeWarning UserWarning",
};

export const exceptionClasses: Record<string, PyClass> = { BaseException: BASE_EXCEPTION };

/** A library's own exception, such as `numpy.exceptions.AxisError`, under built-in `bases`. */
export const exceptionClass = (name: string, ...bases: string[]) =>
  nativeClass(name, { bases: bases.map((base) => exceptionClasses[base]) });

for (const [base, names] of Object.entries(HIERARCHY)) {
  for (const name of names.split(" ")) exceptionClasses[name] = exceptionClass(name, base);
}
exceptionClasses.IOError = exceptionClasses.OSError;

/** The object that an `except` clause sees. */
export function exceptionOf(error: PyError): Instance {
  const type = exceptionClasses[error.type] ?? exceptionClasses.Exception;
  error.exception ??= call(type, error.text ? [error.text] : []) as Exception;
  return Object.assign(error.exception as Exception, { error });
}

/** The error that `raise` throws, for an exception or its class. */
export function raised(value: Value): PyError {
  const isClass = value instanceof PyClass && value.mro.includes(BASE_EXCEPTION);
  const exception = isClass ? call(value, []) : value;
  if (!(exception instanceof Exception))
    throw typeError("exceptions must derive from BaseException");
  if (exception.error) return exception.error;
  const { mro, scripted, shortName } = exception.type;
  const builtin = mro.find(({ name }) => name in exceptionClasses) ?? BASE_EXCEPTION;
  const error = new PyError(builtin.name, str(exception));
  if (scripted) error.message = `${shortName}: ${error.message}`;
  exception.error = error;
  return Object.assign(error, { exception });
}

export const errorOf = (type: PyClass, ...args: Value[]) => raised(call(type, args));
export const keyError = (key: Value) => errorOf(exceptionClasses.KeyError, key);
