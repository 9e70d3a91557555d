// `nn.Module`. As in PyTorch, its parameters, buffers and children are in three dicts of its own.

import { Instance, nativeClass, PyClass } from "../../../python/classes.ts";
import { Dict, keywordsOf, PyIterator, PySet } from "../../../python/containers.ts";
import {
  attributeError,
  PyError,
  suggestion,
  typeError,
  unsupported,
  valueError,
} from "../../../python/errors.ts";
import { repr } from "../../../python/format.ts";
import { Missing } from "../../../python/imports.ts";
import { attribute, callMethod } from "../../../python/members.ts";
import { call, NativeMethod, type Table } from "../../../python/natives.ts";
import { type Keywords, Tuple, text, truth, typeName, type Value } from "../../../python/values.ts";
import { ask } from "../../common/call.ts";
import { isInexact } from "../../common/dtypes.ts";
import { reworded } from "../../common/errors.ts";
import { gradientOf, setData } from "../autograd/members.ts";
import { withoutGrad } from "../autograd/modes.ts";
import { TorchDType } from "../dtypes.ts";
import { torch } from "../library.ts";
import { TorchTensor } from "../tensor.ts";
import { callWithHooks, HOOK_ATTRIBUTES, hookMethods } from "./hooks.ts";
import { isBuffer } from "./parameter.ts";
import { stateMethods } from "./state-dict.ts";

const REGISTRIES = ["_parameters", "_buffers", "_modules"] as const;
type Registry = (typeof REGISTRIES)[number];

/** The members of the real class that are not here. */
const LACKED =
  /^(_[a-z].*hook.*|_apply|_load_from_state_dict|_save_to_state_dict|register_.*|_named_members|_call_impl|share_memory|compile|[gs]et_extra_state|set_submodule|ipu|mtia|xpu)$/;

export type Named<Item> = [name: string, item: Item];

const dotted = (prefix: string, name: string) => (prefix ? `${prefix}.${name}` : name);

export class TorchModule extends Instance {
  /** Empty until `__init__` has run. */
  registry(kind: Registry): Dict {
    const dict = this.fields.get(kind);
    return dict instanceof Dict ? dict : new Dict();
  }

  get(name: string): Value {
    return this.attribute(name);
  }

  /** Sets attributes as the script would. */
  assign(values: Record<string, Value>): void {
    for (const [name, value] of Object.entries(values)) this.setAttribute(name, value);
  }

  entries(kind: Registry): Named<Value>[] {
    return this.registry(kind).pairs() as Named<Value>[];
  }

  get submodules(): Named<TorchModule>[] {
    return this.entries("_modules").filter(
      (entry): entry is Named<TorchModule> => entry[1] !== null,
    );
  }

  /** Itself and all below it. A module that is held twice comes once, unless `seen` is null. */
  *descendants(prefix = "", seen: Set<Value> | null = new Set()): Iterable<Named<TorchModule>> {
    if (seen?.has(this)) return;
    seen?.add(this);
    yield [prefix, this];
    for (const [name, child] of this.submodules)
      yield* child.descendants(dotted(prefix, name), seen);
  }

  tensors(kind: Registry, prefix = "", recurses = true, once = true): Named<TorchTensor>[] {
    const modules: Iterable<Named<TorchModule>> = recurses
      ? this.descendants(prefix, once ? new Set() : null)
      : [[prefix, this]];
    const all = [...modules].flatMap(([path, module]) =>
      module
        .entries(kind)
        .flatMap(([name, tensor]): Named<TorchTensor>[] =>
          tensor instanceof TorchTensor ? [[dotted(path, name), tensor]] : [],
        ),
    );
    return once ? withoutRepeats(all) : all;
  }

  /** Itself, once each lazy layer in it has made its tensors. */
  built(): this {
    for (const [, module] of this.descendants())
      for (const [, value] of module.entries("_parameters"))
        if (value instanceof Missing) value.repr();
    return this;
  }

  register(kind: Registry, name: string, value: Value): void {
    if (!this.fields.has(kind)) {
      const what = { _parameters: "parameters", _buffers: "buffer", _modules: "module" }[kind];
      throw attributeError(`cannot assign ${what} before Module.__init__() call`);
    }
    const isTaken = [this.fields, ...REGISTRIES.map((each) => this.registry(each))].some(
      (names) => names.has(name) && names !== this.registry(kind),
    );
    if (isTaken) throw keyError(`attribute '${name}' already exists`);
    if (!name || name.includes(".")) throw keyError(`a name can't be empty or contain "."`);
    this.registry(kind).set(name, value);
  }

  forget(name: string, except?: Registry): boolean {
    const others = REGISTRIES.filter((kind) => kind !== except);
    return others.some((kind) => this.registry(kind).remove(name)) || this.fields.delete(name);
  }
}

const keyError = (message: string) => reworded(new PyError("KeyError", repr(message)));

function withoutRepeats<Item>(entries: Named<Item>[]): Named<Item>[] {
  const seen = new Set<Item>();
  return entries.filter(([, item]) => !seen.has(item) && seen.add(item));
}

const isParameter = (value: Value) => value instanceof TorchTensor && value.isParameter;

export const qualifiedName = (value: Value) =>
  value instanceof TorchTensor && !value.isParameter ? text(value.do("type")) : typeName(value);

const KINDS = {
  _parameters: { fits: isParameter, what: "parameter", wanted: "torch.nn.Parameter" },
  _modules: {
    fits: (value: Value) => value instanceof TorchModule,
    what: "child module",
    wanted: "torch.nn.Module",
  },
  _buffers: {
    fits: (value: Value) => value instanceof TorchTensor,
    what: "buffer",
    wanted: "torch.nn.Buffer, torch.Tensor",
  },
};

export function registerChecked(
  self: TorchModule,
  kind: Registry,
  name: string,
  value: Value,
): undefined {
  const { fits, what, wanted } = KINDS[kind];
  if (value !== null && !fits(value)) {
    throw typeError(
      `cannot assign '${qualifiedName(value)}' as ${what} '${name}' (${wanted} or None expected)`,
    );
  }
  self.register(kind, name, value);
}

function setMember(self: TorchModule, name: string, value: Value): undefined {
  const kinds = ["_parameters", "_modules", "_buffers"] as const;
  const kind = kinds.find(
    (each) =>
      (each === "_buffers" ? isBuffer(value) : KINDS[each].fits(value)) ||
      self.registry(each).has(name),
  );
  if (!kind) return void self.store(name, value);
  if (KINDS[kind].fits(value)) self.forget(name, kind);
  registerChecked(self, kind, name, value);
  if (isBuffer(value) && !truth(value.attribute("persistent")))
    callMethod(self.get("_non_persistent_buffers_set"), "add", [name]);
}

function member(self: TorchModule, name: string): Value {
  const found = REGISTRIES.map((kind) => self.registry(kind)).find((dict) => dict.has(name));
  if (found) return found.get(name) ?? null;
  const isPrivate = /^_[a-z]/.test(name) && !self.type.scripted;
  if (isPrivate || LACKED.test(name)) throw unsupported(`torch.nn.Module.${name}`);
  const names = REGISTRIES.flatMap((kind) => self.entries(kind).map(([each]) => each));
  const owner = self.type.mro.find((type) => type instanceof PyClass && type.absent.includes(name));
  if (owner) throw unsupported(`torch.nn.${owner.shortName}.${name}`);
  const advice = suggestion(name, [...names, ...self.fields.keys()]);
  throw attributeError(`'${self.typeName}' object has no attribute '${name}'`, advice);
}

const pairs = (entries: Iterable<Named<Value>>) => [...entries].map((entry) => new Tuple(entry));
const items = (entries: Iterable<Named<Value>>) => [...entries].map(([, item]) => item);
const generator = (values: Value[]) => new PyIterator("generator", values, values);

const tensorListings = (name: "parameters" | "buffers"): Table<TorchModule> => ({
  [`${name}(recurse=True)`]: (self, recurses) =>
    generator(items(self.built().tensors(`_${name}`, "", truth(recurses)))),
  [`named_${name}(prefix='', recurse=True, remove_duplicate=True)`]: (
    self,
    prefix,
    recurses,
    once,
  ) =>
    generator(pairs(self.built().tensors(`_${name}`, text(prefix), truth(recurses), truth(once)))),
});

export function zeroGrad(tensors: TorchTensor[], setsToNone: Value): undefined {
  for (const tensor of tensors) {
    if (truth(setsToNone)) tensor.setAttribute("grad", null);
    else withoutGrad(() => ask(torch, () => gradientOf(tensor))?.do("zero_"));
  }
}

/** Gives each parameter new data, and puts a new tensor in the place of each buffer. */
function convert(self: TorchModule, change: (tensor: TorchTensor) => Value): Value {
  withoutGrad(() => {
    for (const [, parameter] of self.tensors("_parameters")) {
      const changed = change(parameter) as TorchTensor;
      ask(torch, () => setData(parameter, changed));
    }
    for (const [, module] of self.descendants()) {
      for (const [name, buffer] of module.tensors("_buffers", "", false, false)) {
        module.registry("_buffers").set(name, change(buffer));
      }
    }
  });
  return self;
}

function to(self: TorchModule, args: Value[], keywords: Keywords): Value {
  const wanted = [...args, ...keywords.values()].find((each) => each instanceof TorchDType);
  if (wanted && !isInexact(wanted.dtype)) {
    throw typeError(
      `nn.Module.to only accepts floating point or complex dtypes, but got desired dtype=${repr(wanted)}`,
    );
  }
  return convert(self, (tensor) => {
    const own = new Map(keywords);
    if (tensor.handle.ndim < 4) own.delete("memory_format");
    const changed = callMethod(tensor, "to", args, own) as TorchTensor;
    // Integers keep their dtype.
    return isInexact(tensor.handle.dtype) || changed.handle.dtype === tensor.handle.dtype
      ? changed
      : tensor.do("to", changed.attribute("device"));
  });
}

const casts = ["float", "double", "half", "bfloat16"].map((name) => [
  `${name}()`,
  (self: TorchModule) =>
    convert(self.built(), (tensor) => (isInexact(tensor.handle.dtype) ? tensor.do(name) : tensor)),
]);

export const indented = (lines: string) => lines.replaceAll("\n", "\n  ");

/** A module as it prints, given the lines for its children. */
export function describe(self: TorchModule, children: string[]): string {
  const extra = text(callMethod(self, "extra_repr"));
  const lines = [...(extra ? extra.split("\n") : []), ...children];
  const isShort = lines.length === 0 || (lines.length === 1 && children.length === 0);
  const inside = isShort ? extra : `\n  ${lines.join("\n  ")}\n`;
  return `${text(callMethod(self, "_get_name"))}(${inside})`;
}

export function initialize(self: TorchModule): undefined {
  self.fields.set("training", true);
  for (const kind of REGISTRIES) self.fields.set(kind, new Dict());
  self.fields.set("_non_persistent_buffers_set", new PySet());
  for (const name of HOOK_ATTRIBUTES)
    self.fields.set(name, new Dict([], "collections.OrderedDict"));
}

const at = (self: TorchModule, path: Value) =>
  text(path).split(".").filter(Boolean).reduce<Value>(attribute, self);

export const MODULE = nativeClass<TorchModule>("torch.nn.modules.module.Module", {
  allocate: (type) => new TorchModule(type),
  members: {
    __call__: new NativeMethod("__call__", ([self, ...args], keywords) =>
      callWithHooks(self as TorchModule, args, keywords),
    ),
  },
  methods: {
    "__init__(*args, **kwargs)": (self, args, options) => {
      if (!truth(args) && !truth(options)) return initialize(self);
      throw reworded(typeError(`${self.typeName}.__init__() takes no arguments`));
    },
    "__getattr__(name)": (self, name) => member(self, text(name)),
    "__setattr__(name, value)": (self, name, value) => setMember(self, text(name), value),
    "__delattr__(name)": (self, name) => void (self.forget(text(name)) || self.erase(text(name))),
    "forward(*input, **options)": (self) => {
      const message = `Module [${self.typeName}] is missing the required "forward" function`;
      throw new PyError("NotImplementedError", message);
    },

    "register_parameter(name, param)": (self, name, value) =>
      registerChecked(self, "_parameters", text(name), value),
    "add_module|register_module(name, module)": (self, name, value) =>
      registerChecked(self, "_modules", text(name), value),
    "register_buffer(name, tensor, persistent=True)": (self, name, value, persists) => {
      registerChecked(self, "_buffers", text(name), value);
      callMethod(self.get("_non_persistent_buffers_set"), truth(persists) ? "discard" : "add", [
        name,
      ]);
      return null;
    },

    ...tensorListings("parameters"),
    ...tensorListings("buffers"),
    "children()": (self) => generator(items(withoutRepeats(self.submodules))),
    "named_children()": (self) => generator(pairs(withoutRepeats(self.submodules))),
    "modules()": (self) => generator(items(self.descendants())),
    "named_modules(*, prefix='', remove_duplicate=True)": (self, prefix, once) =>
      generator(pairs(self.descendants(text(prefix), truth(once) ? new Set() : null))),
    "get_submodule|get_parameter|get_buffer(target)": at,
    "apply(fn)": (self, fn) => {
      for (const [, child] of withoutRepeats(self.submodules)) callMethod(child, "apply", [fn]);
      call(fn, [self]);
      return self;
    },

    "train(mode=True)": (self, mode) => {
      if (typeof mode !== "boolean") throw valueError("training mode is expected to be boolean");
      self.assign({ training: mode });
      for (const [, child] of withoutRepeats(self.submodules)) callMethod(child, "train", [mode]);
      return self;
    },
    "eval()": (self) => callMethod(self, "train", [false]),
    "requires_grad_(requires_grad=True)": (self, on) => {
      for (const [, parameter] of self.built().tensors("_parameters"))
        parameter.do("requires_grad_", on);
      return self;
    },
    "zero_grad(set_to_none=True)": (self, setsToNone) =>
      zeroGrad(items(self.tensors("_parameters")) as TorchTensor[], setsToNone),

    "to(*args, **kwargs)": (self, args, options) => to(self, args as Value[], keywordsOf(options)),
    "to_empty(*, device)": (self, device) =>
      convert(self, (tensor) =>
        callMethod(tensor, "new_empty", [tensor.attribute("shape")], new Map([["device", device]])),
      ),
    "cpu()": (self) => convert(self, (tensor) => tensor.do("cpu")),
    "cuda(device?)": (self) => convert(self, (tensor) => tensor.do("cuda")),
    "type(dst_type)": (self, type) => convert(self, (tensor) => tensor.do("type", type)),
    ...Object.fromEntries(casts),

    "_get_name()": (self) => self.typeName,
    "extra_repr()": () => "",
    "__repr__()": (self) =>
      describe(
        self,
        self.entries("_modules").map(([name, child]) => `(${name}): ${indented(repr(child))}`),
      ),
    ...stateMethods,
    ...hookMethods,
  },
});

/** A tensor, and the path to it from what holds it, such as `.weight` or `[0].bias`. */
type Part = Named<TorchTensor>;

/** The tensors inside a module or an object. Holders in `seen` are skipped, and the rest join it. */
export function partsOf(holder: Value, seen = new Set<Value>()): Part[] {
  if (!(holder instanceof Instance) || seen.has(holder)) return [];
  seen.add(holder);
  const registered =
    holder instanceof TorchModule ? REGISTRIES.flatMap((kind) => holder.entries(kind)) : [];
  return [...registered, ...holder.fields].flatMap(([name, value]): Part[] => {
    const step = /^\d+$/.test(name) ? `[${name}]` : `.${name}`;
    if (value instanceof TorchTensor) return [[step, value]];
    return partsOf(value, seen).map(([rest, tensor]) => [step + rest, tensor]);
  });
}
