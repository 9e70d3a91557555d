// Writes down each call that a script makes of the package.
import { Tensor } from "stridewise";
import { watching } from "../libraries/common/core.ts";

/** JavaScript source, in which a `Call` stands for that call's result. */
export type Code = (string | Call)[];

export interface Call {
  code: Code;
  /** It writes, or draws random numbers, so it must run and keep its place. */
  effect: boolean;
  /** A result that is no tensor. */
  value?: unknown;
}

const EFFECTS =
  /_$|\b(set|backward|bumpVersion|inplaceAssign|shareBufferTo|manualSeed|rand\w*|multinomial|dropout|batchNorm)$/;

/** The properties that a script can print, or that give a tensor. The rest are read too often. */
const PROPERTIES = /^(shape|strides|offset|version|isLeaf|requiresGrad|T|grad)$/;
const UNWRITTEN_METHODS = /^(constructor|dispose|sharesStorage)$/;

export class CallLog {
  private readonly makers = new WeakMap<object, Call>();
  private gradientsOff = false;
  /** Whether a call is running. What it calls in turn is its own affair. */
  private inside = false;
  /** The latest call that threw. */
  refused: Code | null = null;

  constructor(private readonly onCall: (call: Call) => void) {}

  /** Runs `body` with the package's functions and Tensor's members watched. */
  during<Result>(body: () => Result): Result {
    const originals = Object.getOwnPropertyDescriptors(Tensor.prototype);
    for (const [name, descriptor] of Object.entries(originals)) {
      if (descriptor.get ? PROPERTIES.test(name) : !UNWRITTEN_METHODS.test(name)) {
        Object.defineProperty(Tensor.prototype, name, this.watchedMember(name, descriptor));
      }
    }
    watching.watcher = (callee, args, run) =>
      callee === "sw.noGrad" ? this.withoutGradients(run) : this.invoke(null, callee, args, run);
    try {
      return body();
    } finally {
      watching.watcher = null;
      Object.defineProperties(Tensor.prototype, originals);
    }
  }

  makerOf = (tensor: object) => this.makers.get(tensor);

  literal(value: unknown): Code {
    if (typeof value === "string") return [JSON.stringify(value)];
    if (typeof value === "bigint") return [`${value}n`];
    if (!(value instanceof Object)) return [Object.is(value, -0) ? "-0" : String(value)];
    const maker = this.makers.get(value);
    if (maker) return [maker];
    if (value instanceof Uint8Array) return [`new Uint8Array([${value.join(", ")}])`];
    if (Array.isArray(value)) return ["[", ...this.literals(value), "]"];
    const fields = Object.entries(value)
      .filter(([, item]) => item !== undefined)
      .map(([key, item]) => [`${key}: `, ...this.literal(item)]);
    return ["{ ", ...commaSeparated(fields), " }"];
  }

  private literals = (values: unknown[]) =>
    commaSeparated(values.map((value) => this.literal(value)));

  private watchedMember(name: string, { get, set, value }: PropertyDescriptor): PropertyDescriptor {
    const log = this;
    if (!get) {
      return {
        value(this: Tensor, ...args: unknown[]) {
          return log.invoke(this, `.${name}`, args, () => value.apply(this, args));
        },
      };
    }
    return {
      get(this: Tensor) {
        return log.invoke(this, `.${name}`, null, () => get.call(this));
      },
      set(this: Tensor, given: unknown) {
        const code = [...log.literal(this), `.${name} = `, ...log.literal(given)];
        log.record(code, true, this, () => set?.call(this, given));
      },
    };
  }

  private withoutGradients(run: () => unknown): unknown {
    const before = this.gradientsOff;
    this.gradientsOff = true;
    try {
      return run();
    } finally {
      this.gradientsOff = before;
    }
  }

  /** @param args null for a property */
  private invoke(self: Tensor | null, callee: string, args: unknown[] | null, run: () => unknown) {
    if (this.inside || (self && !this.makers.has(self))) return run();
    const given = args?.slice(0, args.findLastIndex((arg) => arg !== undefined) + 1);
    const code = [
      ...(self ? this.literal(self) : []),
      callee,
      ...(given ? ["(", ...this.literals(given), ")"] : []),
    ];
    return this.record(code, EFFECTS.test(callee), self, run);
  }

  private record(code: Code, effect: boolean, self: Tensor | null, run: () => unknown): unknown {
    if (this.inside) return run();
    const call: Call = {
      code: this.gradientsOff && code.includes("(") ? ["sw.noGrad(() => ", ...code, ")"] : code,
      effect,
    };
    this.inside = true;
    try {
      const result = run();
      this.add(call, result === self ? undefined : result);
      return result;
    } catch (error) {
      this.refused = call.code;
      throw error;
    } finally {
      this.inside = false;
    }
  }

  private add(call: Call, result: unknown): void {
    this.onCall(call);
    if (result instanceof Tensor) this.makers.set(result, call);
    else call.value = result;
    const parts =
      result instanceof Object && !ArrayBuffer.isView(result) ? Object.entries(result) : [];
    for (const [key, part] of parts.filter(([, each]) => each instanceof Tensor)) {
      this.add(
        { code: [call, Array.isArray(result) ? `[${key}]` : `.${key}`], effect: false },
        part,
      );
    }
  }
}

export const commaSeparated = (items: Code[]): Code =>
  items.flatMap((item, at) => (at > 0 ? [", ", ...item] : item));
