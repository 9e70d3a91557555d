// typing, abc, numbers and types. Annotations are never evaluated, so most names only have to exist.
import { builtinTypes } from "../builtin-types.ts";
import { ABC, ABC_META, abstractMethods, Instance, nativeClass } from "../classes.ts";
import { Dict, keywordsOf } from "../containers.ts";
import { repr } from "../format.ts";
import { BoundMethod, functions, Module } from "../natives.ts";
import { binary } from "../operators.ts";
import { PyType } from "../types.ts";
import { NOT_IMPLEMENTED, PyObject, Token, text, typeName } from "../values.ts";
import { abstractTypes } from "./collections.ts";
import { NamedTupleBase } from "./records.ts";

const MARKERS =
  "Any Optional Union Literal Final ClassVar Type Annotated Self NoReturn TypeAlias DefaultDict Deque Hashable";
const { list, tuple, dict, set } = builtinTypes;

export const typing = new Module("typing", {
  ...Object.fromEntries(MARKERS.split(" ").map((name) => [name, new PyType(`typing.${name}`)])),
  ...abstractTypes,
  ...functions({
    "TypeVar(name, *constraints, **options)": (name) =>
      new Token("typing.TypeVar", `~${text(name)}`),
    "cast(type, value)": (_, value) => value,
    "overload|final|override|no_type_check|runtime_checkable(definition)": (definition) =>
      definition,
  }),
  List: list,
  Tuple: tuple,
  Dict: dict,
  Set: set,
  // Their names have no module, since they have no members that the playground could lack.
  Generic: nativeClass("Generic", {}),
  Protocol: nativeClass("Protocol", {}),
  NamedTuple: new NamedTupleBase("typing.NamedTuple"),
  TYPE_CHECKING: false,
});

export const abc = new Module("abc", {
  ...functions({
    "abstractmethod(function)": (method) => {
      abstractMethods.add(Object(method));
      return method;
    },
  }),
  ABC,
  ABCMeta: ABC_META,
});

const numberType = (name: string, kinds: RegExp) =>
  new PyType(`numbers.${name}`, null, { accepts: (value) => kinds.test(typeName(value)) });

export const numbers = new Module("numbers", {
  Number: numberType("Number", /^bool$|^(numpy\.)?(u?int|float|complex)\d*$/),
  Real: numberType("Real", /^bool$|^(numpy\.)?(u?int|float)\d*$/),
  Integral: numberType("Integral", /^bool$|^(numpy\.)?u?int\d*$/),
});

/** A class whose instances hold whatever keywords they were made with. */
export function namespaceClass(name: string, shownAs: string) {
  return nativeClass(name, {
    methods: {
      "__init__(**fields)": (self, fields) => {
        for (const [key, value] of keywordsOf(fields)) self.fields.set(key, value);
        return null;
      },
      "__eq__(other)": (self, other) =>
        other instanceof Instance
          ? binary("==", new Dict(self.fields), new Dict(other.fields))
          : NOT_IMPLEMENTED,
      "__repr__()": (self) =>
        `${shownAs}(${[...self.fields].map(([key, value]) => `${key}=${repr(value)}`).join(", ")})`,
    },
  });
}

export const types = new Module("types", {
  SimpleNamespace: namespaceClass("SimpleNamespace", "namespace"),
  ...functions({
    "MethodType(function, instance)": (method, receiver) =>
      method instanceof PyObject ? new BoundMethod(method, receiver) : null,
  }),
});
