// What the recorder and the test of its recordings agree on.
import { operandsOf } from "../support/operands.js";

/** Each example is tried with its float64 inputs at these dtypes too. */
export const OTHER_DTYPES = ["float32", "float16", "bfloat16", "int8", "uint8", "int64", "bool"];
/** How often a random example is run. */
export const DRAWS = 2000;

export const keyOf = (name, { python, inputs }) =>
  `${name}: ${python} on ${inputs.map((spec) => Object.values(spec).join(" ")).join("; ")}`;

export const retyped = ({ inputs }, dtype) =>
  operandsOf({
    inputs: inputs.map((spec) => (spec.dtype === "float64" ? { ...spec, dtype } : spec)),
  });
