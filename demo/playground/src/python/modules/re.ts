// Regular expressions, on JavaScript's. A pattern that those would read differently is refused.
import { Dict, PyIterator } from "../containers.ts";
import { indexError, unsupported } from "../errors.ts";
import { repr } from "../format.ts";
import { checkLength } from "../limits.ts";
import { boundMethod, call, functions, Module, methodsOf, Native } from "../natives.ts";
import { int, intTuple, listOf, PyObject, Tuple, text, type Value } from "../values.ts";

const FLAGS = { I: 2, M: 8, S: 16 };
const WORD = "\\p{L}\\p{N}_";
const BOUNDARY = `(?:(?<=[${WORD}])(?![${WORD}])|(?<![${WORD}])(?=[${WORD}]))`;
const OUTSIDE_SETS: Record<string, string> = {
  "\\w": `[${WORD}]`,
  "\\W": `[^${WORD}]`,
  "\\b": BOUNDARY,
  "\\B": `(?!${BOUNDARY})`,
  "\\A": "(?<![^])",
  "\\Z": "(?![^])",
  "(?P<": "(?<",
  $: "(?=\\n?$)",
};

/** Python lets a backslash go before any punctuation. JavaScript is sure to take its code. */
const escapeOf = (token: string) =>
  /^\\[^a-z\d]/i.test(token) ? `\\u{${token.codePointAt(1)?.toString(16)}}` : token;

function translated(pattern: string, flags: number): string {
  return pattern.replace(/\[\^?(?:\\.|[^\]\\])+\]|\\.|\(\?P<|\$/gsu, (token) => {
    if (token === "$" && flags & FLAGS.M) return token;
    if (!token.startsWith("[")) return OUTSIDE_SETS[token] ?? escapeOf(token);
    return token.replace(/\\./gsu, (inner) => (inner === "\\w" ? WORD : escapeOf(inner)));
  });
}

class Match extends PyObject {
  readonly typeName = "re.Match";
  constructor(readonly found: RegExpExecArray) {
    super();
  }
  override item(group: Value): string | null {
    const { found } = this;
    const exists =
      typeof group === "string" ? group in (found.groups ?? {}) : int(group) in Array.from(found);
    if (!exists) throw indexError("no such group");
    return (typeof group === "string" ? found.groups?.[group] : found[int(group)]) ?? null;
  }
  /** In Python's characters, of which an emoji is one. */
  get span(): number[] {
    const { input, index, 0: whole } = this.found;
    return [index, index + whole.length].map((end) => [...input.slice(0, end)].length);
  }
  groups = (otherwise: Value) => this.found.slice(1).map((part) => part ?? otherwise);
  override attribute = (name: string): Value | undefined =>
    boundMethod(matchMethods, this as Match, name);
  override repr = () =>
    `<re.Match object; span=${repr(intTuple(this.span))}, match=${repr(this.found[0])}>`;
}

const matchMethods = methodsOf<Match>({
  "group(*groups)": (match, groups) => {
    const parts = listOf(groups).map((group) => match.item(group));
    return parts.length > 1 ? new Tuple(parts) : parts.length > 0 ? parts[0] : match.item(0n);
  },
  "groups(default?)": (match, otherwise) => new Tuple(match.groups(otherwise)),
  "groupdict()": ({ found }) =>
    new Dict(Object.entries(found.groups ?? {}).map(([name, part]) => [name, part ?? null])),
  "span()": ({ span }) => intTuple(span),
  "start()": ({ span }) => BigInt(span[0]),
  "end()": ({ span }) => BigInt(span[1]),
});

class Pattern extends PyObject {
  readonly typeName = "re.Pattern";
  constructor(
    private readonly pattern: string,
    private readonly flags: number,
  ) {
    super();
    if (flags & ~(FLAGS.I | FLAGS.M | FLAGS.S)) throw unsupported("these flags of re");
  }

  /** The first `count` matches that lie between two anchors, or all of them if it is 0. */
  matches(subject: Value, count = 0, [before, after] = ["", ""]): Match[] {
    const letters = Object.entries(FLAGS).map(([name, bit]) => (this.flags & bit ? name : ""));
    const source = translated(`${before}(?:${this.pattern})${after}`, this.flags);
    let expression: RegExp;
    try {
      expression = new RegExp(source, `gu${letters.join("").toLowerCase()}`);
    } catch {
      throw unsupported(`the regular expression ${repr(this.pattern)}`);
    }
    const all = Array.from(text(subject).matchAll(expression), (found) => new Match(found));
    return all.slice(0, count || undefined);
  }

  /** The text between the matches, with what `between` gives in place of each. */
  pieces(subject: Value, count: Value, between: (match: Match) => Value[]): Value[] {
    let from = 0;
    const pieces = this.matches(subject, int(count)).flatMap((match) => {
      const before = text(subject).slice(from, match.found.index);
      from = match.found.index + match.found[0].length;
      return [before, ...between(match)];
    });
    return [...pieces, text(subject).slice(from)];
  }

  override attribute = (name: string): Value | undefined =>
    name === "pattern" ? this.pattern : boundMethod(patternMethods, this as Pattern, name);
}

const TEMPLATE_ESCAPES: Record<string, string> = { "\\n": "\n", "\\t": "\t", "\\\\": "\\" };

function replacementFor(match: Match, template: Value): Value {
  if (typeof template !== "string") return call(template, [match]);
  return template.replace(/\\(?:([1-9]\d?)|g<(\w+)>|.)/g, (token, number, name) => {
    const group: string | undefined = number ?? name;
    if (group === undefined) return TEMPLATE_ESCAPES[token] ?? token;
    return match.item(/^\d/.test(group) ? BigInt(group) : group) ?? "";
  });
}

const patternMethods = methodsOf<Pattern>({
  "search(string)": (pattern, subject) => pattern.matches(subject)[0],
  "match(string)": (pattern, subject) => pattern.matches(subject, 1, ["\\A", ""])[0],
  "fullmatch(string)": (pattern, subject) => pattern.matches(subject, 1, ["\\A", "\\Z"])[0],
  "finditer(string)": (pattern, subject) =>
    new PyIterator("callable_iterator", pattern.matches(subject)),
  "findall(string)": (pattern, subject) =>
    pattern.matches(subject).map((match) => {
      const groups = match.groups("");
      return groups.length > 1 ? new Tuple(groups) : (groups[0] ?? match.found[0]);
    }),
  "split(string, maxsplit=0)": (pattern, subject, count) =>
    pattern.pieces(subject, count, (match) => match.groups(null)),
  "sub(repl, string, count=0)": (pattern, template, subject, count) => {
    const pieces = pattern.pieces(subject, count, (match) => [replacementFor(match, template)]);
    const result = pieces.map(text).join("");
    checkLength(result.length);
    return result;
  },
});

const compile = (pattern: Value, flags: Value) =>
  pattern instanceof Pattern ? pattern : new Pattern(text(pattern), int(flags));

/** Each method of a pattern is also a function, which takes the pattern first and the flags last. */
const shortcuts = [...patternMethods].map(([name, method]) => {
  const arity = method.signature?.split(",").length ?? 0;
  const shortcut = new Native(name, ([pattern = null, ...args], given) => {
    const keywords = new Map([...given].filter(([key]) => key !== "flags"));
    const flags = given.get("flags") ?? args[arity] ?? 0n;
    return method(compile(pattern, flags), args.slice(0, arity), keywords);
  });
  return [name, shortcut];
});

const { I, M, S } = Object.fromEntries(
  Object.entries(FLAGS).map(([name, bit]) => [name, BigInt(bit)]),
);

export const re = new Module("re", {
  ...{ I, M, S, IGNORECASE: I, MULTILINE: M, DOTALL: S },
  ...Object.fromEntries(shortcuts),
  ...functions({
    "compile(pattern, flags=0)": compile,
    "escape(pattern)": (plain) => text(plain).replace(/[()[\]{}?*+\-|^$\\.&~#\s]/g, "\\$&"),
  }),
});
