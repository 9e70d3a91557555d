// Matches a value against the pattern of a `case`, and binds the pattern's names.
import { Dict } from "./containers.ts";
import { evaluate } from "./expressions.ts";
import { optionalAttribute } from "./members.ts";
import { binary } from "./operators.ts";
import type { Scope } from "./scope.ts";
import type { Pattern } from "./syntax/tree.ts";
import { isInstance } from "./types.ts";
import { listOf, sequenceOf, text, truth, type Value } from "./values.ts";

export function matches(pattern: Pattern, value: Value | undefined, scope: Scope): boolean {
  if (value === undefined) return false;
  switch (pattern.kind) {
    case "value": {
      const wanted = evaluate(pattern.value, scope);
      return truth(
        binary(wanted === null || typeof wanted === "boolean" ? "is" : "==", value, wanted),
      );
    }
    case "capture":
      if (pattern.inner && !matches(pattern.inner, value, scope)) return false;
      if (pattern.name !== "_") scope.set(pattern.name, value);
      return true;
    case "either":
      return pattern.choices.some((choice) => matches(choice, value, scope));
    case "sequence": {
      const items = sequenceOf(value)?.slice();
      const spare = (items?.length ?? 0) - pattern.items.length + 1;
      if (pattern.star >= 0 && spare >= 0)
        items?.splice(pattern.star, 0, items.splice(pattern.star, spare));
      return (
        items?.length === pattern.items.length &&
        pattern.items.every((each, at) => matches(each, items[at], scope))
      );
    }
    case "mapping": {
      if (!(value instanceof Dict)) return false;
      const rest = new Dict(value.pairs());
      const found = pattern.entries.every(([written, inner]) => {
        const key = evaluate(written, scope);
        return rest.remove(key) && matches(inner, value.get(key), scope);
      });
      return found && (!pattern.rest || matches(pattern.rest, rest, scope));
    }
    case "class": {
      const type = evaluate(pattern.type, scope);
      if (!isInstance(value, type)) return false;
      // A class with no `__match_args__`, such as `int`, matches its one argument against the value itself.
      const names = listOf(optionalAttribute(type, "__match_args__") ?? []).map(text);
      const part = (name?: string) => (name ? optionalAttribute(value, name) : value);
      return (
        pattern.args.every((inner, at) => matches(inner, part(names[at]), scope)) &&
        pattern.keywords.every(([name, inner]) => matches(inner, part(name), scope))
      );
    }
  }
}
