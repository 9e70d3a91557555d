import { keywordsOf } from "../containers.ts";
import { indexError, typeError, valueError } from "../errors.ts";
import { keyError } from "../exceptions.ts";
import { converted, format, joined } from "../format.ts";
import { item } from "../items.ts";
import { checkLength } from "../limits.ts";
import { attribute } from "../members.ts";
import { methodsOf, type Table } from "../natives.ts";
import {
  int,
  type Keywords,
  lengthOf,
  listOf,
  Slice,
  sequenceOf,
  Tuple,
  text,
  truth,
  typeName,
  type Value,
} from "../values.ts";
import { encode } from "./bytes.ts";

/** A doubled brace, or a field, whose format spec may hold fields of its own. */
const PIECE = /\{\{|\}\}|\{(\w*)([^!:{}]*)(?:!(\w))?(?::((?:[^{}]|\{[^{}]*\})*))?\}|[{}]/g;

function formatFields(template: string, args: Value[], keywords: Keywords): string {
  let next = 0;
  const fill = (part: string): string =>
    part.replace(PIECE, (piece, name?: string, path = "", conversion = "", spec = "") => {
      if (piece.length === 1) throw valueError(`Single '${piece}' encountered in format string`);
      if (name === undefined) return piece[0];
      const at = name === "" ? next++ : Number(name);
      let value = Number.isNaN(at) ? keywords.get(name) : args[at];
      if (value === undefined && Number.isNaN(at)) throw keyError(name);
      if (value === undefined)
        throw indexError(`Replacement index ${at} out of range for positional args tuple`);
      for (const [, member, key] of path.matchAll(/\.(\w+)|\[([^\]]*)\]/g)) {
        value = member
          ? attribute(value, member)
          : item(value, /^\d+$/.test(key) ? BigInt(key) : key);
      }
      return format(converted(value, conversion), fill(spec));
    });
  const result = fill(template);
  checkLength(result.length);
  return result;
}

const backwards = (whole: string) => [...whole].reverse().join("");

function split(whole: string, separator: Value, most: Value): string[] {
  if (separator === "") throw valueError("empty separator");
  const limit = int(most) < 0 ? Infinity : int(most);
  if (separator !== null) {
    const parts = whole.split(text(separator));
    return parts.length > limit
      ? [...parts.slice(0, limit), parts.slice(limit).join(text(separator))]
      : parts;
  }
  const words = [...whole.matchAll(/\S+/g)];
  const head = words.slice(0, limit).map(([word]) => word);
  return words.length > limit ? [...head, whole.slice(words[limit].index)] : head;
}

function strip(whole: string, unwanted: Value, sides: "start" | "end" | "both"): string {
  const letters = [...whole];
  const stays = (letter: string) =>
    unwanted === null ? /\S/.test(letter) : !text(unwanted).includes(letter);
  const first = letters.findIndex(stays);
  if (first < 0) return "";
  return letters
    .slice(
      sides === "end" ? 0 : first,
      sides === "start" ? undefined : letters.findLastIndex(stays) + 1,
    )
    .join("");
}

const between = (whole: string, start: Value, end: Value) =>
  text(item(whole, new Slice([start, end, null])));

function find(whole: string, wanted: Value, start: Value, end: Value, last: boolean): bigint {
  const part = between(whole, start, end);
  const at = last ? part.lastIndexOf(text(wanted)) : part.indexOf(text(wanted));
  return BigInt(at < 0 ? -1 : lengthOf(between(whole, null, start ?? 0n) + part.slice(0, at)));
}

function found(at: bigint): bigint {
  if (at < 0n) throw valueError("substring not found");
  return at;
}

function partition(whole: string, separator: string, at: number, otherwise: string[]): Tuple {
  return new Tuple(
    at < 0 ? otherwise : [whole.slice(0, at), separator, whole.slice(at + separator.length)],
  );
}

const justified = (whole: string, side: string, width: Value, fill: Value) =>
  format(whole, `${text(fill)}${side}${Math.max(1, int(width))}`);

const choices = (value: Value) => (sequenceOf(value) ?? [value]).map(text);
const capitalized = (word: string) => word.slice(0, 1).toUpperCase() + word.slice(1).toLowerCase();

const TESTS = {
  isdigit: /^\p{Nd}+$/u,
  isdecimal: /^\p{Nd}+$/u,
  isnumeric: /^\p{N}+$/u,
  isalpha: /^\p{L}+$/u,
  isalnum: /^[\p{L}\p{N}]+$/u,
  isspace: /^\s+$/,
  isascii: /^\p{ASCII}*$/u,
  isidentifier: /^[\p{XID_Start}_]\p{XID_Continue}*$/u,
  islower: /^(?=.*\p{Ll})\P{Lu}*$/su,
  isupper: /^(?=.*\p{Lu})\P{Ll}*$/su,
};

const tests: Table<string> = Object.fromEntries(
  Object.entries(TESTS).map(([name, pattern]) => [
    `${name}()`,
    (whole: string) => pattern.test(whole),
  ]),
);

export const stringMethods = methodsOf<string>(tests, {
  "format(*args, **fields)": (template, args, fields) =>
    formatFields(template, listOf(args), keywordsOf(fields)),
  "join(iterable)": (separator, items) => {
    const parts = listOf(items);
    const at = parts.findIndex((part) => typeof part !== "string");
    if (at < 0) return joined(parts, text, separator);
    throw typeError(`sequence item ${at}: expected str instance, ${typeName(parts[at])} found`);
  },
  "split(sep?, maxsplit=-1)": split,
  "rsplit(sep?, maxsplit=-1)": (whole, separator, most) =>
    split(backwards(whole), separator && backwards(text(separator)), most)
      .map(backwards)
      .reverse(),
  "splitlines(keepends=False)": (whole, keep) =>
    (whole.match(/[^\r\n]*(\r\n?|\n)|[^\r\n]+/g) ?? []).map((line) =>
      truth(keep) ? line : line.replace(/[\r\n]+$/, ""),
    ),
  "partition(sep)": (whole, sep) =>
    partition(whole, text(sep), whole.indexOf(text(sep)), [whole, "", ""]),
  "rpartition(sep)": (whole, sep) =>
    partition(whole, text(sep), whole.lastIndexOf(text(sep)), ["", "", whole]),
  "strip(chars?)": (whole, unwanted) => strip(whole, unwanted, "both"),
  "lstrip(chars?)": (whole, unwanted) => strip(whole, unwanted, "start"),
  "rstrip(chars?)": (whole, unwanted) => strip(whole, unwanted, "end"),
  "removeprefix(prefix)": (whole, prefix) =>
    whole.slice(whole.startsWith(text(prefix)) ? text(prefix).length : 0),
  "removesuffix(suffix)": (whole, suffix) =>
    whole.slice(0, whole.length - (whole.endsWith(text(suffix)) ? text(suffix).length : 0)),
  "replace(old, new, count=-1)": (whole, old, fresh, count) => {
    const parts = old === "" ? ["", ...whole, ""] : split(whole, old, count);
    return joined(parts, text, text(fresh));
  },
  "startswith(prefix, start?, end?)": (whole, prefix, start, end) =>
    choices(prefix).some((each) => between(whole, start, end).startsWith(each)),
  "endswith(suffix, start?, end?)": (whole, suffix, start, end) =>
    choices(suffix).some((each) => between(whole, start, end).endsWith(each)),
  "find(sub, start?, end?)": (whole, sub, start, end) => find(whole, sub, start, end, false),
  "rfind(sub, start?, end?)": (whole, sub, start, end) => find(whole, sub, start, end, true),
  "index(sub, start?, end?)": (whole, sub, start, end) =>
    found(find(whole, sub, start, end, false)),
  "rindex(sub, start?, end?)": (whole, sub, start, end) =>
    found(find(whole, sub, start, end, true)),
  "count(sub, start?, end?)": (whole, sub, start, end) =>
    BigInt(between(whole, start, end).split(text(sub)).length + (sub === "" ? 1 : -1)),
  "upper()": (whole) => whole.toUpperCase(),
  "lower|casefold()": (whole) => whole.toLowerCase(),
  "capitalize()": capitalized,
  "title()": (whole) => whole.replace(/\p{L}+/gu, capitalized),
  "istitle()": (whole) => /\p{L}/u.test(whole) && whole === whole.replace(/\p{L}+/gu, capitalized),
  "swapcase()": (whole) =>
    whole.replace(/(\p{Lu})|\p{Ll}/gu, (letter, upper) =>
      upper ? letter.toLowerCase() : letter.toUpperCase(),
    ),
  "ljust(width, fillchar=' ')": (whole, width, fill) => justified(whole, "<", width, fill),
  "rjust(width, fillchar=' ')": (whole, width, fill) => justified(whole, ">", width, fill),
  "center(width, fillchar=' ')": (whole, width, fill) => {
    // The odd character of padding goes on the left if the width is odd.
    const room = int(width) - lengthOf(whole);
    return justified(
      room > 0 && room & int(width) & 1 ? text(fill) + whole : whole,
      "^",
      width,
      fill,
    );
  },
  "zfill(width)": (whole, width) => {
    checkLength(int(width));
    return whole.replace(
      /^[+-]?/,
      (sign) => sign + "0".repeat(Math.max(0, int(width) - lengthOf(whole))),
    );
  },
  "encode(encoding='utf-8')": encode,
});
