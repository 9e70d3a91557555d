// The modules that hold other modules, or parameters, in a list or a dict.
import { nativeClass, PyClass } from "../../../python/classes.ts";
import { Dict, iteratorOf, keywordsOf } from "../../../python/containers.ts";
import { indexError, PyError, typeError } from "../../../python/errors.ts";
import { repr } from "../../../python/format.ts";
import { item } from "../../../python/items.ts";
import { callMethod } from "../../../python/members.ts";
import { pairsOf } from "../../../python/methods/dicts.ts";
import { call, type Table } from "../../../python/natives.ts";
import { int, listOf, Slice, text, type Value } from "../../../python/values.ts";
import { TorchTensor } from "../tensor.ts";
import { describe, indented, initialize, MODULE, qualifiedName, TorchModule } from "./module.ts";
import { parameterOf } from "./parameter.ts";

/** What a container holds, and where. */
interface Holding {
  registry: "_modules" | "_parameters";
  accept(value: Value): Value;
}

const MODULES: Holding = {
  registry: "_modules",
  accept(value) {
    if (value === null || value instanceof TorchModule) return value;
    if (value instanceof PyClass && value.mro.includes(MODULE)) {
      const advice = `That is the class. ${value.shortName}() makes a layer of it.`;
      throw new PyError("TypeError", `${value.name} is not a Module subclass`, advice);
    }
    throw typeError(`${qualifiedName(value)} is not a Module subclass`);
  },
};

const PARAMETERS: Holding = {
  registry: "_parameters",
  accept: (value) =>
    value instanceof TorchTensor && value.isParameter ? value : parameterOf(value),
};

function listMethods({ registry, accept }: Holding): Table<TorchModule> {
  const all = (self: TorchModule) => self.entries(registry).map(([, value]) => value);
  const append = (self: TorchModule, values: Value[]) => {
    const held = self.registry(registry);
    for (const value of values) held.set(`${held.length()}`, accept(value));
    return self;
  };
  const keyAt = (self: TorchModule, index: Value) => {
    const entry = self.entries(registry).at(int(index));
    if (entry) return entry[0];
    throw indexError(`index ${int(index)} is out of range`);
  };
  /** Changes the items as a list, and numbers them anew. */
  const edit = (self: TorchModule, method: string, ...args: Value[]) => {
    const items = all(self);
    const result = callMethod(items, method, args);
    self.registry(registry).clear();
    append(self, items);
    return result;
  };
  return {
    "__init__(modules|values?)": (self, values) => {
      initialize(self);
      append(self, listOf(values ?? []));
      return null;
    },
    "__len__()": (self) => BigInt(self.registry(registry).length()),
    "__iter__()": (self) => iteratorOf(all(self)),
    "__getitem__(idx)": (self, index) =>
      index instanceof Slice
        ? call(self.type, [item(all(self), index)])
        : self.registry(registry).get(keyAt(self, index)),
    "__setitem__(idx, module)": (self, index, value) =>
      void self.registry(registry).set(keyAt(self, index), accept(value)),
    "__delitem__(idx)": (self, index) => edit(self, "__delitem__", index),
    "pop(key)": (self, index) => edit(self, "pop", index),
    "insert(index, module)": (self, index, value) => edit(self, "insert", index, value),
    "append(module)": (self, value) => append(self, [value]),
    "extend|__iadd__(modules)": (self, values) => append(self, listOf(values)),
  };
}

function dictMethods({ registry, accept }: Holding): Table<TorchModule> {
  const update = (self: TorchModule, source: Value) => {
    for (const [key, value] of pairsOf(source)) self.register(registry, text(key), accept(value));
    return null;
  };
  const passedOn = [
    "keys",
    "values",
    "items",
    "pop",
    "clear",
    ...(registry === "_parameters" ? ["get"] : []),
  ].map((name) => [
    `${name}(*args)`,
    (self: TorchModule, args: Value) => callMethod(self.registry(registry), name, listOf(args)),
  ]);
  return {
    "__init__(modules|parameters?)": (self, source) => {
      initialize(self);
      // PyTorch sorts the parameters of a plain dict, and keeps the order of modules.
      const sorts =
        registry === "_parameters" && source instanceof Dict && source.typeName === "dict";
      const pairs = pairsOf(source ?? []);
      return update(
        self,
        new Dict(sorts ? pairs.sort(([a], [b]) => (text(a) < text(b) ? -1 : 1)) : pairs),
      );
    },
    "__len__()": (self) => BigInt(self.registry(registry).length()),
    "__iter__()": (self) => iteratorOf(self.registry(registry)),
    "__contains__(key)": (self, key) => self.registry(registry).has(key),
    "__getitem__(key)": (self, key) => item(self.registry(registry), key),
    "__setitem__(key, value)": (self, key, value) => update(self, new Dict([[key, value]])),
    "__delitem__(key)": (self, key) => void callMethod(self.registry(registry), "pop", [key]),
    "update(modules)": update,
    ...Object.fromEntries(passedOn),
  };
}

/** Neighbours that print alike share a line. */
function describeList(self: TorchModule): string {
  const texts = self.entries("_modules").map(([, child]) => repr(child));
  const starts = [...texts.keys()].filter((at) => texts[at] !== texts[at - 1]);
  const lines = starts.map((first, run) => {
    const count = (starts[run + 1] ?? texts.length) - first;
    const label = count > 1 ? `(${first}-${first + count - 1}): ${count} x` : `(${first}):`;
    return `${label} ${indented(texts[first])}`;
  });
  return describe(self, lines);
}

const parameterLines =
  (line: (name: string, dtype: string, type: string, size: string) => string) =>
  (self: TorchModule) =>
    self
      .tensors("_parameters", "", false, false)
      .map(([name, tensor]) =>
        line(name, tensor.handle.dtype, text(tensor.do("type")), tensor.handle.shape.join("x")),
      )
      .join("\n");

const container = (name: string, methods: Table<TorchModule>): [string, PyClass] => [
  name,
  nativeClass(`torch.nn.modules.container.${name}`, { bases: [MODULE], methods }),
];

const sequence = listMethods(MODULES);

/** With no GPU to spread a batch over, it only calls its module. */
export const DATA_PARALLEL = nativeClass<TorchModule>(
  "torch.nn.parallel.data_parallel.DataParallel",
  {
    bases: [MODULE],
    methods: {
      "__init__(module, device_ids?, output_device?, dim=0)": (self, module) => {
        initialize(self);
        return void self.assign({ module, device_ids: [] });
      },
      "forward(*inputs, **kwargs)": (self, inputs, options) =>
        call(self.get("module"), listOf(inputs), keywordsOf(options)),
    },
  },
);

export const containers = Object.fromEntries([
  container("ModuleList", { ...sequence, "__repr__()": describeList }),
  container("ModuleDict", dictMethods(MODULES)),
  container("ParameterList", {
    ...listMethods(PARAMETERS),
    "extra_repr()": parameterLines(
      (name, dtype, _, size) =>
        `  (${name}): Parameter containing: [torch.${dtype} of size ${size}]`,
    ),
  }),
  container("ParameterDict", {
    ...dictMethods(PARAMETERS),
    "extra_repr()": parameterLines(
      (name, _, type, size) => `  (${name}): Parameter containing: [${type} of size ${size}]`,
    ),
  }),
  container("Sequential", {
    ...sequence,
    "__init__(*args)": (self, args) => {
      initialize(self);
      const given = listOf(args);
      const [first] = given;
      const isNamed = given.length === 1 && first instanceof Dict && first.typeName !== "dict";
      const layers = isNamed ? first.pairs() : given.map((layer, at) => [`${at}`, layer]);
      for (const [name, layer] of layers)
        self.register("_modules", text(name), MODULES.accept(layer));
      return null;
    },
    "__getitem__(idx)": (self, index) => {
      if (!(index instanceof Slice)) return sequence["__getitem__(idx)"](self, index);
      const part = item(self.entries("_modules"), index) as [Value, Value][];
      return call(self.type, [new Dict(part, "collections.OrderedDict")]);
    },
    "forward(input)": (self, input) =>
      self.entries("_modules").reduce((value: Value, [, layer]) => call(layer, [value]), input),
  }),
]);
