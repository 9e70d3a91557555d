// Values and gradients against PyTorch's, at the edges and at large sizes.
import * as sw from "stridewise";
import * as nn from "stridewise/nn";
import { leakFreeTest } from "../support/observe.js";
import { isInexact, laidOut } from "../support/operands.js";
import { assertMatches, decode, recorded, wave } from "./support.js";

/** The half types may be one unit in their last place off, which allows no sum in their own precision. */
const TOLERANCES = { float64: 1e-12, float32: 1e-4, float16: 2 ** -10, bfloat16: 2 ** -7 };

const LAYERS = { ...nn };

const ARRANGEMENTS = {
  dense: (x) => x,
  reversed: (x) => laidOut(x, "reversed"),
  "channels-last": (x) => (x.ndim < 3 ? x : x.movedim(1, -1).contiguous().movedim(-1, 1).detach()),
};

function check({ name, args, options, result, gradients }, layout) {
  const inputs = args.map(decode).map((arg) => {
    if (!(arg instanceof sw.Tensor)) return arg;
    return ARRANGEMENTS[layout](arg).requiresGrad_(isInexact(arg));
  });
  const named = Object.entries(options).map(([key, value]) => [key, decode(value)]);
  const all = named.length > 0 ? [...inputs, Object.fromEntries(named)] : inputs;
  const output = LAYERS[name] ? LAYERS[name](...all) : all[0][name](...all.slice(1));
  const label = `${name} of ${layout} ${inputs.map((input) => `[${input?.shape ?? input}]`)}`;
  const tolerance = TOLERANCES[result.dtype];
  assertMatches(output, result, tolerance, label);
  output.backward(wave({ ...result, phase: 9 }));
  gradients.forEach((gradient, i) => {
    if (gradient) assertMatches(inputs[i].grad, gradient, tolerance, `${label}, gradient ${i}`);
  });
}

for (const [group, cases] of Object.entries(recorded.groups)) {
  for (const expected of cases) {
    leakFreeTest(`${expected.name} is as in PyTorch on ${group}`, () => {
      for (const layout of Object.keys(ARRANGEMENTS)) check(expected, layout);
    });
  }
}
