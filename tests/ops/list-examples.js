// Prints the examples in the files named, or in all, for record_pytorch.py.

import { OPS } from "../support/op-examples.js";
import { operandsOf } from "../support/operands.js";
import { DRAWS, keyOf, OTHER_DTYPES, retyped } from "./recording.js";

const plain = (tensor) => ({
  shape: tensor.shape,
  dtype: tensor.dtype,
  values: Array.from(tensor.toTypedArray(), Number),
});
const wanted = process.argv.slice(2);

const groups = {};
for (const { name, group, examples } of OPS) {
  if (wanted.length > 0 && !wanted.includes(group)) continue;
  groups[group] ??= [];
  for (const example of examples) {
    groups[group].push({
      key: keyOf(name, example),
      python: example.python,
      draws: example.random ? DRAWS : 0,
      inputs: operandsOf(example).map(plain),
      retyped: Object.fromEntries(
        OTHER_DTYPES.map((dtype) => [dtype, retyped(example, dtype).map(plain)]),
      ),
    });
  }
}
console.log(JSON.stringify(groups));
