// Classes that are made from a list of fields: named tuples and dataclasses.
import { hash } from "../builtins.ts";
import { Instance, PyClass } from "../classes.ts";
import { Dict, keywordsOf, NamedTuple } from "../containers.ts";
import { typeError, unsupported, valueError } from "../errors.ts";
import { errorOf, exceptionClass } from "../exceptions.ts";
import { repr } from "../format.ts";
import { COMPARISONS } from "../instance.ts";
import { attribute } from "../members.ts";
import {
  call,
  functions,
  Module,
  methodsOf,
  Native,
  NativeMethod,
  unboundMethods,
} from "../natives.ts";
import { binary } from "../operators.ts";
import { bind, type Parameter } from "../parameters.ts";
import { type ClassDefinition, PyType, typeOf } from "../types.ts";
import {
  type Keywords,
  listOf,
  NOT_IMPLEMENTED,
  PyObject,
  Tuple,
  text,
  truth,
  type Value,
} from "../values.ts";
import { deepCopy } from "./copy.ts";

const annotationsOf = (members: Map<string, Value>) => [
  ...keywordsOf(members.get("__annotations__") ?? new Dict()),
];

const namedTupleMethods = unboundMethods(
  methodsOf<NamedTuple>({
    "_asdict()": ({ fields, items }) => new Dict(fields.map((name, at) => [name, items[at]])),
    "_replace(**changes)": (tuple, changes) =>
      call(
        typeOf(tuple),
        [],
        new Map([
          ...tuple.fields.map((name, at) => [name, tuple.items[at]] as const),
          ...keywordsOf(changes),
        ]),
      ),
  }),
  (self) => self instanceof NamedTuple,
);

export class NamedTupleType extends PyType {
  override scripted = true;

  /** @param defaults the fields that may be left out, with their values */
  constructor(
    name: string,
    private readonly fields: string[],
    private readonly defaults: Map<string, Value>,
    members: Record<string, Value> = {},
    bases: PyType[] = [],
  ) {
    const names = new Tuple(fields);
    super(`__main__.${name}`, null, {
      bases,
      members: { ...namedTupleMethods, _fields: names, __match_args__: names, ...members },
    });
  }

  override call(args: Value[], keywords: Keywords): Value {
    const parameters = this.fields.map(
      (name): Parameter => ({ names: [name], kind: "either", fallback: this.defaults.get(name) }),
    );
    const items = bind(
      { name: `${this.shortName}.__new__`, parameters, native: false },
      args,
      keywords,
    );
    return new NamedTuple(this.shortName, this.fields, items, this);
  }

  override derive({ name, members }: ClassDefinition): Value {
    if (members.has("__new__")) throw unsupported("a named tuple with __new__");
    return new NamedTupleType(
      name,
      this.fields,
      this.defaults,
      { ...Object.fromEntries([...this.members, ...members]) },
      [this],
    );
  }
}

/** `typing.NamedTuple` */
export class NamedTupleBase extends PyType {
  override call([name, fields]: Value[]): Value {
    return new NamedTupleType(
      text(name),
      listOf(fields).map((pair) => text(listOf(pair)[0])),
      new Map(),
    );
  }
  override derive({ name, members }: ClassDefinition): Value {
    return new NamedTupleType(
      name,
      annotationsOf(members).map(([field]) => field),
      members,
      Object.fromEntries(members),
    );
  }
}

class Field extends PyObject {
  readonly typeName = "dataclasses.Field";
  name = "";
  /** @param options the keywords of `field()` */
  constructor(readonly options: Keywords) {
    super();
  }
  is = (option: string) => truth(this.options.get(option) ?? true);
  override attribute = (name: string) => (name === "name" ? this.name : this.options.get(name));
  override children = () => this.options.values();
}

/** Stands for an argument that was left out, of a field whose default is made anew each time. */
const FROM_FACTORY = new Tuple([]);
const FROZEN_ERROR = exceptionClass("dataclasses.FrozenInstanceError", "AttributeError");

function fieldsOf(value: Value): Field[] {
  const fields = (value instanceof PyType ? value : typeOf(value)).lookup("__dataclass_fields__");
  if (!(fields instanceof Dict))
    throw typeError("must be called with a dataclass type or instance");
  return fields.pairs().map(([, field]) => field as Field);
}

const isDataclass = (value: Value) =>
  (value instanceof PyType ? value : typeOf(value)).lookup("__dataclass_fields__") !== undefined;

/** Collects the fields of a class and of its bases, and leaves plain defaults in the class. */
function collectFields(type: PyClass, keywordOnly: boolean): Field[] {
  const inherited = type.mro.slice(1).filter(isDataclass).reverse().flatMap(fieldsOf);
  const fields = new Dict(inherited.map((field) => [field.name, field]));
  for (const [name, annotation] of annotationsOf(type.members)) {
    if (/\b(InitVar|KW_ONLY)\b/.test(text(annotation)))
      throw unsupported(`a dataclass with ${annotation}`);
    if (/\bClassVar\b/.test(text(annotation))) continue;
    const given = type.members.get(name);
    const field =
      given instanceof Field
        ? given
        : new Field(new Map(given === undefined ? [] : [["default", given]]));
    const fallback = field.options.get("default");
    if (Array.isArray(fallback) || fallback instanceof Dict) {
      throw valueError(
        `mutable default ${repr(typeOf(fallback))} for field ${name} is not allowed: use default_factory`,
      );
    }
    if (fallback === undefined) type.members.delete(name);
    else type.members.set(name, fallback);
    if (!field.options.has("kw_only")) field.options.set("kw_only", keywordOnly);
    fields.set(name, Object.assign(field, { name }));
  }
  type.members.set("__dataclass_fields__", fields);
  return fieldsOf(type);
}

function initializer(type: PyClass, fields: Field[]) {
  const taken = fields.filter((field) => field.is("init"));
  const parameters = taken.map(
    (field): Parameter => ({
      names: [field.name],
      kind: field.is("kw_only") ? "keyword" : "either",
      fallback: field.options.has("default_factory") ? FROM_FACTORY : field.options.get("default"),
    }),
  );
  const positional = parameters.filter(({ kind }) => kind === "either");
  const late = positional.find(
    ({ fallback }, at) => fallback === undefined && positional[at - 1]?.fallback !== undefined,
  );
  if (late) throw typeError(`non-default argument '${late.names[0]}' follows default argument`);

  return (self: Instance, args: Value[], keywords: Keywords): Value => {
    const values = bind(
      { name: `${type.shortName}.__init__`, parameters, native: false },
      args,
      keywords,
    );
    for (const field of fields) {
      const factory = field.options.get("default_factory");
      const given = field.is("init")
        ? values[taken.indexOf(field)]
        : factory
          ? FROM_FACTORY
          : field.options.get("default");
      if (given !== undefined)
        self.store(field.name, given === FROM_FACTORY ? call(factory ?? null, []) : given);
    }
    const after = self.special("__post_init__");
    return after === undefined ? null : call(after, []);
  };
}

function dataclass(type: Value, options: Keywords): Value {
  if (!(type instanceof PyClass)) throw typeError("dataclass() takes a class");
  const is = (option: string, otherwise: boolean) => truth(options.get(option) ?? otherwise);
  const fields = collectFields(type, is("kw_only", false));
  const add = (
    name: string,
    body: (self: Instance, args: Value[], keywords: Keywords) => Value,
  ) => {
    const method = new NativeMethod(name, ([self, ...args], keywords) =>
      body(self as Instance, args, keywords),
    );
    if (!type.members.has(name)) type.members.set(name, method);
  };
  const compared = (self: Value) =>
    new Tuple(
      fields.filter((field) => field.is("compare")).map(({ name }) => attribute(self, name)),
    );

  if (is("init", true)) add("__init__", initializer(type, fields));
  if (is("repr", true)) {
    const shown = fields.filter((field) => field.is("repr"));
    add(
      "__repr__",
      (self) =>
        `${self.typeName}(${shown.map(({ name }) => `${name}=${repr(self.attribute(name))}`).join(", ")})`,
    );
  }
  for (const [symbol, [name]] of Object.entries(COMPARISONS)) {
    if (symbol === "!=" || !(symbol === "==" ? is("eq", true) : is("order", false))) continue;
    add(`__${name}__`, (self, [other]) =>
      typeOf(other) === self.type
        ? binary(symbol, compared(self), compared(other))
        : NOT_IMPLEMENTED,
    );
  }
  if (is("frozen", false)) {
    add("__setattr__", (_, [name]) => {
      throw errorOf(FROZEN_ERROR, `cannot assign to field '${name}'`);
    });
  }
  if (is("frozen", false) || is("unsafe_hash", false))
    add("__hash__", (self) => hash(compared(self)));
  else if (is("eq", true) && !type.members.has("__hash__")) type.members.set("__hash__", null);
  type.members.set("__match_args__", new Tuple(fields.map(({ name }) => name)));
  return type;
}

/** Turns the dataclasses in a value, however deep, into what `build` makes of their fields. */
function unpacked(value: Value, build: (pairs: [string, Value][]) => Value): Value {
  const each = (part: Value) => unpacked(part, build);
  if (Array.isArray(value)) return value.map(each);
  if (value instanceof Dict) return new Dict(value.pairs().map(([key, part]) => [key, each(part)]));
  if (!(value instanceof Instance && isDataclass(value))) return deepCopy(value);
  return build(fieldsOf(value).map(({ name }) => [name, each(value.attribute(name))]));
}

export const dataclasses = new Module("dataclasses", {
  ...functions({
    "dataclass(cls?, /, **options)": (type, options) =>
      type === null
        ? new Native("dataclass", ([later]) => dataclass(later, keywordsOf(options)))
        : dataclass(type, keywordsOf(options)),
    "field(**options)": (options) => new Field(keywordsOf(options)),
    "fields(class_or_instance)": (value) => new Tuple(fieldsOf(value)),
    "is_dataclass(obj)": isDataclass,
    "asdict(obj)": (value) => unpacked(value, (pairs) => new Dict(pairs)),
    "astuple(obj)": (value) => unpacked(value, (pairs) => new Tuple(pairs.map(([, part]) => part))),
    "replace(obj, /, **changes)": (value, changes) => {
      const kept = fieldsOf(value)
        .filter((field) => field.is("init"))
        .map(({ name }) => [name, attribute(value, name)] as const);
      return call(typeOf(value), [], new Map([...kept, ...keywordsOf(changes)]));
    },
  }),
  FrozenInstanceError: FROZEN_ERROR,
});
