// Special methods called by name, as in `x.__len__()`, on values that are no script's objects.
import { iteratorOf } from "../containers.ts";
import { format, repr, str } from "../format.ts";
import { item, setItem } from "../items.ts";
import { nextOf } from "../iteration.ts";
import { methodsOf } from "../natives.ts";
import { contains } from "../operators.ts";
import { lengthOf, text, type Value } from "../values.ts";

export const protocolMethods = methodsOf<Value>({
  "__len__()": (self) => BigInt(lengthOf(self)),
  "__getitem__(key)": item,
  "__setitem__(key, value)": (self, key, value) => void setItem(self, key, value),
  "__contains__(item)": contains,
  "__iter__()": iteratorOf,
  "__next__()": (self) => nextOf(self),
  "__repr__()": repr,
  "__str__()": str,
  "__format__(spec)": (self, spec) => format(self, text(spec)),
});
