// The standard modules that scripts can import.
import type { Environment } from "../environment.ts";
import { functions, Module } from "../natives.ts";
import type { Value } from "../values.ts";
import { argparse } from "./argparse.ts";
import { collections } from "./collections.ts";
import { contextlib } from "./contextlib.ts";
import { copy } from "./copy.ts";
import { enumModule } from "./enum.ts";
import { io, osModule, pathlibModule, tempfileModule } from "./files.ts";
import { functools, operator } from "./functools.ts";
import { itertools } from "./itertools.ts";
import { json } from "./json.ts";
import { math } from "./math.ts";
import { pprintModule } from "./pprint.ts";
import { matplotlibModule } from "./pyplot.ts";
import { randomModule } from "./random.ts";
import { re } from "./re.ts";
import { dataclasses } from "./records.ts";
import { struct } from "./struct.ts";
import {
  loggingModule,
  sysModule,
  timeModules,
  tqdm,
  traceback,
  warningsModule,
} from "./system.ts";
import { abc, numbers, types, typing } from "./typing.ts";

const FUTURE = ["annotations", "division", "print_function", "absolute_import", "unicode_literals"];

const LETTERS = "abcdefghijklmnopqrstuvwxyz";

const shared = [
  ...[abc, collections, contextlib, copy, dataclasses, enumModule, functools, io, itertools],
  ...[math, numbers, operator, struct, tqdm, traceback, types, typing],
  ...[argparse, json, re],
  new Module("string", {
    ascii_lowercase: LETTERS,
    ascii_uppercase: LETTERS.toUpperCase(),
    ascii_letters: LETTERS + LETTERS.toUpperCase(),
    digits: "0123456789",
    punctuation: "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~",
  }),
  // Tensors are freed as soon as nothing leads to them.
  new Module("gc", functions({ "collect()": () => 0n })),
  new Module("__future__", Object.fromEntries(FUTURE.map((name) => [name, null]))),
];

export function standardModules(environment: Environment): Record<string, Value> {
  const own = [
    ...[loggingModule, matplotlibModule, osModule, pathlibModule, pprintModule, randomModule],
    ...[sysModule, tempfileModule, timeModules, warningsModule],
  ].flatMap((make) => make(environment));
  return Object.fromEntries([...shared, ...own].map((module) => [module.name, module]));
}
