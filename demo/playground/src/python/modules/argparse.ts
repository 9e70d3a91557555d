// A script here has no command line, so each of its options takes its default.
import { Instance, nativeClass } from "../classes.ts";
import { keywordsOf } from "../containers.ts";
import { unsupported } from "../errors.ts";
import { call, Module } from "../natives.ts";
import { listOf, Token, Tuple, text, truth, type Value } from "../values.ts";
import { namespaceClass } from "./typing.ts";

const NAMESPACE = namespaceClass("Namespace", "Namespace");
const FLAG_DEFAULTS = new Map<Value, Value>([
  ["store_true", false],
  ["store_false", true],
]);

class Parser extends Instance {
  readonly defaults = new Map<string, Value>();
  /** An argument that has no default. */
  required: string | null = null;

  add(flags: string[], options: Map<string, Value>): void {
    const option = (name: string) => options.get(name) ?? null;
    const flag = flags.find((each) => each.startsWith("--")) ?? flags[0];
    const name = text(option("dest") ?? flag.replace(/^-+/, "").replaceAll("-", "_"));
    if (flag.startsWith("-") ? truth(option("required")) : option("nargs") !== "?")
      this.required ??= flag;
    const value = option("default") ?? FLAG_DEFAULTS.get(option("action")) ?? null;
    const isParsed = typeof value === "string" && option("type") !== null;
    if (!this.defaults.has(name))
      this.defaults.set(name, isParsed ? call(option("type"), [value]) : value);
  }

  parse(args: Value): Value {
    if (truth(args) || this.required) {
      const advice = `Give ${this.required ?? "each option"} a default.`;
      throw unsupported("a command line", advice);
    }
    return call(NAMESPACE, [], this.defaults);
  }
}

const PARSER = nativeClass<Parser>("argparse.ArgumentParser", {
  allocate: (type) => new Parser(type),
  methods: {
    "__init__(*args, **options)": () => null,
    "add_argument(name, /, *flags, **options)": (parser, name, flags, options) =>
      void parser.add([name, ...listOf(flags)].map(text), keywordsOf(options)),
    "add_argument_group|add_mutually_exclusive_group(*args, **options)": (parser) => parser,
    "set_defaults(**values)": (parser, values) => {
      for (const [name, value] of keywordsOf(values)) parser.defaults.set(name, value);
      return null;
    },
    "parse_args(args?)": (parser, args) => parser.parse(args),
    "parse_known_args(args?)": (parser, args) => new Tuple([parser.parse(args), []]),
  },
});

export const argparse = new Module("argparse", {
  ArgumentParser: PARSER,
  ArgumentDefaultsHelpFormatter: new Token("type", "ArgumentDefaultsHelpFormatter"),
  Namespace: NAMESPACE,
});
