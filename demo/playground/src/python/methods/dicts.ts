import { Dict, DictView } from "../containers.ts";
import { valueError } from "../errors.ts";
import { keyError } from "../exceptions.ts";
import { Instance } from "../instance.ts";
import { call, methodsOf } from "../natives.ts";
import { listOf, Tuple, truth, type Value } from "../values.ts";

/** The entries of a mapping, or of a sequence of pairs. */
export function pairsOf(source: Value): [Value, Value][] {
  if (source instanceof Dict) return source.pairs();
  const keys = source instanceof Instance && source.special("keys");
  if (keys) return listOf(call(keys, [])).map((key) => [key, source.item(key)]);
  return listOf(source).map((entry, at) => {
    const pair = listOf(entry);
    if (pair.length === 2) return [pair[0], pair[1]];
    throw valueError(
      `dictionary update sequence element #${at} has length ${pair.length}; 2 is required`,
    );
  });
}

/** Adds the entries of each source, as `update` and `dict()` take them. */
export function filled<Kind extends Dict>(dict: Kind, ...sources: Value[]): Kind {
  for (const [key, value] of sources.flatMap((source) => pairsOf(source ?? [])))
    dict.set(key, value);
  return dict;
}

function take(dict: Dict, key: Value, otherwise?: Value): Value {
  const value = dict.has(key) ? dict.get(key) : otherwise;
  if (value === undefined) throw keyError(key);
  dict.remove(key);
  return value;
}

export const dictMethods = methodsOf<Dict>({
  "keys()": (dict) => new DictView(dict, "keys"),
  "values()": (dict) => new DictView(dict, "values"),
  "items()": (dict) => new DictView(dict, "items"),
  "get(key, default?)": (dict, key, otherwise) => (dict.has(key) ? dict.get(key) : otherwise),
  "setdefault(key, default?)": (dict, key, otherwise) => {
    if (!dict.has(key)) dict.set(key, otherwise);
    return dict.get(key);
  },
  "pop(key, *default)": (dict, key, otherwise) => take(dict, key, listOf(otherwise)[0]),
  "popitem(last=True)": (dict, last) => {
    const [key] = dict.pairs().at(truth(last) ? -1 : 0) ?? [];
    if (key === undefined) throw keyError("popitem(): dictionary is empty");
    return new Tuple([key, take(dict, key)]);
  },
  "move_to_end(key, last=True)": (dict, key, last) => {
    const moved = [[key, take(dict, key)]];
    const others = dict.pairs();
    dict.clear();
    return void (truth(last) ? filled(dict, others, moved) : filled(dict, moved, others));
  },
  "update(other?, /, **entries)": (dict, ...sources) => void filled(dict, ...sources),
  "copy()": (dict) => filled(dict.emptied(), dict),
  "clear()": (dict) => void dict.clear(),
});
