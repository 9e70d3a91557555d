// Tables of signatures, and the Python functions and modules that are made of them.

import { PyError, suggestion, unsupported } from "../../python/errors.ts";
import { Module, Native } from "../../python/natives.ts";
import type { Keywords, Value } from "../../python/values.ts";
import { current, type Effect, type Library, perform, type Result } from "./call.ts";
import { reworded } from "./errors.ts";
import realNames from "./real-names.generated.json" with { type: "json" };
import {
  type ArgumentsOf,
  bind,
  Mismatch,
  type Parameter,
  parseSignature,
  read,
} from "./signature.ts";
import { pyTensorOf } from "./tensor.ts";
import { dropValues, write } from "./write.ts";

export interface Row {
  /** The real library's name for the op, then its other names. */
  names: string[];
  parameters: Parameter[];
  effect: Effect;
  body: (...args: never[]) => unknown;
  /** Whether it only recognises a wrong call, and so says nothing of any other. */
  isMistake?: boolean;
}

type Body<Text, Returned> = (...args: ArgumentsOf<Text>) => Returned;

/** One row. Rows of one name are overloads, tried in order. */
export function row<Text extends string>(
  effect: Effect,
  signature: Text,
  body: Body<Text, unknown>,
): Row {
  return { ...parseSignature(signature), effect, body: body as Row["body"] };
}

/** An overload for a form of call that people often try, and that the real library refuses. */
export function mistake(signature: string, advice: string): Row {
  const body = () => {
    const text = `${current.name}() received an invalid combination of arguments`;
    throw reworded(new PyError("TypeError", text, advice));
  };
  return { ...parseSignature(signature), effect: "plain", body, isMistake: true };
}

const section =
  <Returned>(effect: Effect) =>
  <Text extends string>(bodies: { [Each in Text]: Body<Each, Returned> }): Row[] =>
    (Object.keys(bodies) as Text[]).map((text) => row(effect, text, bodies[text]));

export const plain = section<Result>("plain");
export const computes = section<Result>("computes");
export const maps = section<Result>("maps");
export const writes = section<unknown>("writes");

function runRow(library: Library, { parameters, effect, body }: Row, bound: Value[]): Result {
  const values = read(current.name, parameters, bound);
  if (values instanceof Mismatch) throw values;
  const outAt = parameters.findIndex(({ isOut }) => isOut);
  const run = () => body(...(values.filter((_, at) => at !== outAt) as never[])) as Result;
  if (outAt >= 0 && bound[outAt] !== null) return library.writeOut(bound[outAt], run());
  if (effect !== "writes") return run();
  const target = pyTensorOf(bound[0]);
  if (current.lacksValues) dropValues(target);
  write(target, run);
  return library.afterWrite(target);
}

/** The calls of one module or class. */
export class Table {
  private readonly overloads = new Map<string, Row[]>();
  /** The names that the real module or class has, if they are known. */
  private readonly real: Set<string> | undefined;

  /** Rows serve both as functions and as methods; each table keeps those that really exist. */
  constructor(
    readonly library: Library,
    readonly owner: string,
    rows: Row[],
  ) {
    const real = (realNames as Record<string, string>)[owner];
    this.real = real === undefined ? undefined : new Set(real.split(" "));
    for (const each of rows) {
      for (const name of each.names.filter((name) => this.mayExist(name))) {
        this.overloads.set(name, [...(this.overloads.get(name) ?? []), each]);
      }
    }
    TABLES.push(this);
  }

  private mayExist = (name: string) => !this.real || this.real.has(name) || name.startsWith("_");

  get names(): string[] {
    return [...this.overloads.keys()];
  }

  call(name: string, args: Value[], keywords: Keywords = new Map()): Value {
    const { library } = this;
    const mismatches: Mismatch[] = [];
    for (const each of this.overloads.get(name) ?? []) {
      try {
        const bound = bind(name, each.parameters, args, keywords, library);
        if (bound instanceof Mismatch) throw bound;
        return perform(library, each.names[0], each.effect, () => runRow(library, each, bound));
      } catch (error) {
        if (!(error instanceof Mismatch)) throw error;
        if (!each.isMistake) mismatches.push(error);
      }
    }
    throw mismatches.reduce((best, next) => (next.progress > best.progress ? next : best)).error();
  }

  /** A row as a method of `self`. */
  method(self: Value, name: string): Native | undefined {
    if (!this.overloads.has(name)) return undefined;
    return new Native(name, (args, keywords) => this.call(name, [self, ...args], keywords), self);
  }

  functions(): Record<string, Native> {
    const native = (name: string) => new Native(name, (...given) => this.call(name, ...given));
    return Object.fromEntries(this.names.map((name) => [name, native(name)]));
  }

  /** The error for a name that is not here: Python's own if the real library lacks it too. */
  missing(name: string, others: string[] = [], advice?: string): PyError {
    const hint = advice ?? suggestion(name, [...this.names, ...others]);
    if (this.mayExist(name)) {
      return unsupported(`${this.owner}.${name}`, this.real ? "" : hint);
    }
    const [last] = this.owner.split(".").slice(-1);
    const what = /^[A-Z]|ndarray|ufunc/.test(last)
      ? `'${this.owner.replace("torch.", "")}' object`
      : `module '${this.owner}'`;
    return new PyError("AttributeError", `${what} has no attribute '${name}'`, hint);
  }
}

/** Every table, for the list of calls. */
export const TABLES: Table[] = [];

/** A module of a table's functions, and of other members. */
export class LibraryModule extends Module {
  constructor(
    readonly table: Table,
    readonly others: Record<string, Value> = {},
  ) {
    super(table.owner, { ...table.functions(), ...others });
  }

  override attribute(name: string): Value {
    if (this.members.has(name) || name === "__name__") return super.attribute(name);
    throw this.table.missing(name, Object.keys(this.others));
  }
}
