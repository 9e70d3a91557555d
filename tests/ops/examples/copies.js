import * as sw from "stridewise";
import { CUBE, MATRIX, method, on, real } from "../example.js";

function isolated(input) {
  const triple = sw.trace((copy) => copy.mul_(3), { functional: true });
  try {
    return triple(input);
  } finally {
    triple.dispose();
  }
}

export default {
  clone: [method([CUBE])],
  contiguous: [method([CUBE]), on([CUBE], (t) => t.T.contiguous(), "a.permute(2, 1, 0).$()")],
  to: ["complex128", "float64"].map((dtype) =>
    method([MATRIX], [dtype], { python: `a.to(torch.${dtype})` }),
  ),
  reshape: [
    method([CUBE], [[4, -1]]),
    on([CUBE], (t) => t.T.reshape([6, 4]), "a.permute(2, 1, 0).$(6, 4)"),
  ],
  flatten: [method([CUBE], [1]), on([CUBE], (t) => t.T.flatten(), "a.permute(2, 1, 0).$()")],
  isolate: [on([MATRIX], isolated, "a.clone().mul_(3)")],
  cat: [
    on(
      [MATRIX, real(3, 1), real(3, 0)],
      (a, b, c) => sw.cat([a, b, c, a], 1),
      "torch.$([a, b, c, a], 1)",
    ),
  ],
  stack: [on([MATRIX, MATRIX], (a, b) => sw.stack([a, b, a], -1), "torch.$([a, b, a], -1)")],
  repeat: [method([real(2, 3)], [[2, 1, 2]])],
};
