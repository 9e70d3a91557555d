// A stand-in for the core that writes down each call made through it.
import * as stridewise from "stridewise";
import type { Core } from "../tensors/session.ts";

/** JavaScript source, in which a `Call` stands for that call's result. */
export type Code = (string | Call)[];

export interface Call {
  code: Code;
  /** It writes, or draws random numbers, so it must run and keep its place. */
  effect: boolean;
  /** A result that is no tensor. */
  value?: unknown;
}

const EFFECTS = /_$|^(set|backward|inplaceAssign|shareBufferTo|manualSeed|randn?(Like)?)$/;

export class CallLog {
  readonly core: Core;
  private readonly makers = new WeakMap<object, Call>();
  private readonly originals = new WeakMap<object, stridewise.Tensor>();
  private gradientsOff = false;
  /** The latest call that threw. */
  refused: Code | null = null;

  constructor(private readonly onCall: (call: Call) => void) {
    const watched = Object.entries(stridewise).map(([name, member]) => [
      name,
      typeof member === "function"
        ? (...args: unknown[]) => this.invoke([`sw.${name}`], name, member, null, args)
        : member,
    ]);
    this.core = {
      ...Object.fromEntries(watched),
      keep: (tensor) => {
        stridewise.keep(this.unwrap(tensor) as stridewise.Tensor);
        return tensor;
      },
      // A replay does what the plain call does, so the transcript shows the plain call.
      trace: (fn) => Object.assign(fn, { cacheSize: 0, dispose() {}, toString: () => "" }) as never,
      noGrad: (fn) => {
        const before = this.gradientsOff;
        this.gradientsOff = true;
        try {
          return stridewise.noGrad(fn);
        } finally {
          this.gradientsOff = before;
        }
      },
    };
  }

  makerOf = (tensor: object) => this.makers.get(tensor);
  originalOf = (tensor: stridewise.Tensor) => this.originals.get(tensor) ?? tensor;

  /** Watches a tensor that `code` would make. */
  given = (code: string, tensor: stridewise.Tensor) =>
    this.log([code], false, tensor) as stridewise.Tensor;

  private unwrap(value: unknown): unknown {
    if (Array.isArray(value)) return value.map((item) => this.unwrap(item));
    return (value instanceof Object && this.originals.get(value)) || value;
  }

  literal(value: unknown): Code {
    if (typeof value === "string") return [JSON.stringify(value)];
    if (typeof value === "bigint") return [`${value}n`];
    if (!(value instanceof Object)) return [Object.is(value, -0) ? "-0" : String(value)];
    const maker = this.makers.get(value);
    if (maker) return [maker];
    if (value instanceof Int32Array) return [`new Int32Array([${value.join(", ")}])`];
    if (Array.isArray(value))
      return ["[", ...commaSeparated(value.map((item) => this.literal(item))), "]"];
    const fields = Object.entries(value).map(([key, item]) => [`${key}: `, ...this.literal(item)]);
    return ["{ ", ...commaSeparated(fields), " }"];
  }

  // biome-ignore lint/complexity/noBannedTypes: any function of the core comes through here
  private invoke(callee: Code, name: string, fn: Function, self: object | null, args: unknown[]) {
    const code = [...callee, "(", ...commaSeparated(args.map((arg) => this.literal(arg))), ")"];
    const original = this.unwrap(self);
    let result: unknown;
    try {
      result = Reflect.apply(fn, original, this.unwrap(args) as unknown[]);
    } catch (error) {
      this.refused = code;
      throw error;
    }
    const watched = this.log(code, EFFECTS.test(name), result === original ? undefined : result);
    return self && result === original ? self : watched;
  }

  private log(code: Code, effect: boolean, result: unknown): unknown {
    const call: Call = {
      code: this.gradientsOff ? ["sw.noGrad(() => ", ...code, ")"] : code,
      effect,
    };
    this.onCall(call);
    if (result instanceof stridewise.Tensor) return this.watch(result, call);
    if (Array.isArray(result) && result[0] instanceof stridewise.Tensor) {
      return result.map((piece, at) => this.log([call, `[${at}]`], false, piece));
    }
    call.value = result;
    return result;
  }

  private watch(tensor: stridewise.Tensor, maker: Call): stridewise.Tensor {
    const proxy: stridewise.Tensor = new Proxy(tensor, {
      get: (_, key) => {
        const member = Reflect.get(tensor, key);
        if (typeof key !== "string") return member;
        if (typeof member !== "function") return this.log([maker, `.${key}`], false, member);
        return (...args: unknown[]) => this.invoke([maker, `.${key}`], key, member, proxy, args);
      },
      set: (_, key, value) => {
        Reflect.set(tensor, key, this.unwrap(value));
        this.onCall({ code: [maker, `.${String(key)} = `, ...this.literal(value)], effect: true });
        return true;
      },
    });
    this.makers.set(proxy, maker);
    this.originals.set(proxy, tensor);
    return proxy;
  }
}

export const commaSeparated = (items: Code[]): Code =>
  items.flatMap((item, at) => (at > 0 ? [", ", ...item] : item));
