// How a layer's class is written: its constructor's signature, and what it does with that.

import { nativeClass, type PyClass } from "../../../../python/classes.ts";
import { unsupported } from "../../../../python/errors.ts";
import { repr, str } from "../../../../python/format.ts";
import { callMethod } from "../../../../python/members.ts";
import type { Table } from "../../../../python/natives.ts";
import { parseParameters } from "../../../../python/parameters.ts";
import { int, listOf, sequenceOf, Tuple, truth, type Value } from "../../../../python/values.ts";
import { perform } from "../../../common/call.ts";
import * as sw from "../../../common/core.ts";
import { Kind } from "../../../common/dtypes.ts";
import { READERS } from "../../../common/signature.ts";
import { filled } from "../../../formulas/layout.ts";
import { make } from "../../creation.ts";
import { torch } from "../../library.ts";
import type { TorchTensor } from "../../tensor.ts";
import { functional } from "../functional/index.ts";
import { init } from "../init.ts";
import { initialize, MODULE, type TorchModule } from "../module.ts";

export type Arguments = Record<string, Value>;

export interface Definition {
  base?: PyClass;
  /** Sets the layer up. By default each argument becomes an attribute. */
  build?(self: TorchModule, args: Arguments): void;
  /** Gives the parameters their first values. */
  reset?(self: TorchModule): void;
  /**
   * The attributes that it prints. `:name` shows the value alone, and `name?` shows it only if it is
   * not the argument's default.
   */
  shows?: string | ((self: TorchModule) => string);
  methods?: Table<TorchModule>;
  classMethods?: Table<PyClass>;
  /** The real class's members that are not here, with spaces between. */
  absent?: string;
  /** The real constructor's parameters that are not here. */
  absentArguments?: string;
  /** Attributes whose other values the playground lacks, as the real class has them by default. */
  fixed?: Arguments;
}

/** The last arguments of a layer that has parameters. */
export const PLACE = "device?, dtype?";

export function shown(self: TorchModule, names: string, defaults: Arguments = {}): string {
  const parts = names.split(" ").flatMap((written) => {
    const name = written.replace(/[:?]/, "");
    const value = self.get(name);
    if (written.endsWith("?") && repr(value) === repr(defaults[name] ?? null)) return [];
    return written.startsWith(":") ? str(value) : `${name}=${str(value)}`;
  });
  return parts.join(", ");
}

/** @param signature with the Python module that has the class, as in `linear.Linear(in_features)` */
export function layer(signature: string, definition: Definition): PyClass {
  const { base = MODULE, build = (self, args) => self.assign(args), reset, shows } = definition;
  const [, name, list] = signature.match(/^(.*?)\((.*)\)$/) ?? [];
  const parameters = parseParameters(list);
  const byName = (values: (Value | undefined)[]): Arguments =>
    Object.fromEntries(parameters.map(({ names }, at) => [names[0], values[at] ?? null]));
  const defaults = byName(parameters.map(({ fallback }) => fallback));
  const methods: Table<TorchModule> = {
    [`__init__(${list})`]: (self, ...values) => {
      initialize(self);
      build(self, byName(values));
      if (reset) callMethod(self, "reset_parameters");
      return null;
    },
    ...definition.methods,
  };
  if (reset) methods["reset_parameters()"] = (self) => void reset(self);
  if (shows) {
    methods["extra_repr()"] = (self) =>
      typeof shows === "string" ? shown(self, shows, defaults) : shows(self);
  }
  return nativeClass(`torch.nn.modules.${name}`, {
    bases: [base],
    methods,
    classMethods: definition.classMethods,
    absent: definition.absent,
    absentArguments: definition.absentArguments ?? "",
    members: definition.fixed,
  });
}

/** A class that others derive from, and that scripts name only in `isinstance`. */
export const family = (name: string, absent: string) =>
  nativeClass(`torch.nn.modules.${name}`, {
    bases: [MODULE],
    absent,
    methods: {
      "__init__(*args, **kwargs)": () => {
        throw unsupported(`a class derived straight from ${name}`);
      },
    },
  });

/** Calls a function of `torch.nn.functional`, with the layer's attributes of these names as keywords. */
export function forwardTo(
  self: TorchModule,
  name: string,
  inputs: Value[],
  attributes = "",
): Value {
  const keywords = attributes
    .split(" ")
    .filter(Boolean)
    .map((key) => [key, key === "inplace" ? truth(self.get(key)) : self.get(key)] as const);
  return functional.call(name, inputs, new Map(keywords));
}

/** A layer that only hands its constructor's arguments to a function of `inputs`. */
export function wrapper(
  signature: string,
  name: string,
  shows = "",
  inputs = "input",
  absentArguments = "",
): PyClass {
  const names = parseParameters(signature.slice(signature.indexOf("(") + 1, -1)).map(
    ({ names }) => names[0],
  );
  return layer(signature, {
    absentArguments,
    shows,
    methods: {
      [`forward(${inputs})`]: (self, ...given) => forwardTo(self, name, given, names.join(" ")),
    },
  });
}

/** Zeros, on the device and of the dtype that the constructor was given. */
export function zerosFor(
  { device, dtype }: Arguments,
  sizes: Value[],
  isParameter = false,
): TorchTensor {
  const made = perform(torch, "empty", "plain", () =>
    make(
      Kind.Float,
      [dtype ? (READERS.dtype(dtype) ?? null) : null, device ?? null, isParameter, null],
      (options) => sw.zeros(sizes.map(int), options),
    ),
  );
  return Object.assign(made as TorchTensor, { isParameter });
}

/** Registers parameters by their sizes. One that the layer does without is None. */
export function addParameters(
  self: TorchModule,
  args: Arguments,
  shapes: Record<string, Value[] | false>,
): void {
  for (const [name, sizes] of Object.entries(shapes)) {
    self.register("_parameters", name, sizes ? zerosFor(args, sizes, true) : null);
  }
}

/** Runs a function of `nn.init` on each of these attributes that is not None. */
export function fill(self: TorchModule, names: string, how: string, ...args: Value[]): void {
  for (const tensor of names.split(" ").map((name) => self.get(name))) {
    if (tensor !== null) init(how, [tensor, ...args]);
  }
}

/** Draws evenly within `1 / sqrt(fan)` of 0. */
export function fillByFan(self: TorchModule, names: string, fan: number): void {
  const bound = fan > 0 ? fan ** -0.5 : 0;
  fill(self, names, "uniform_", -bound, bound);
}

/** A tuple as it is, or one value `count` times. */
export const tupleOf = (value: Value, count: number) =>
  new Tuple(sequenceOf(value) ? listOf(value) : filled(count, value));
