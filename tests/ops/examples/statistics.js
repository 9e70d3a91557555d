import * as sw from "stridewise";
import { CUBE, complex, MATRIX, method, on, real, reduction } from "../example.js";

const spread = () => [
  ...reduction().slice(0, 3),
  method([MATRIX], [0, { correction: 0 }]),
  method([complex(4, 2)], [0]),
];

const normOf = (input, p, traits) =>
  on([input], (a) => a.norm(1, { p }), `a.norm(float("${p}"), 1)`, traits);

const KINKED = { kinked: true };
const quantile = (...args) => method([CUBE], args, { savesOtherwise: true, ...KINKED });

// A boolean can only be read from values.
const verdict = (inputs, call, python) =>
  on(inputs, (...tensors) => sw.tensor(call(...tensors), { device: tensors[0].device }), python, {
    sizeFromValues: true,
  });

export default {
  var: spread(),
  std: spread(),
  norm: [
    ...reduction((dims, keep) => `a.norm(2, ${dims} or None, keepdim=${keep})`),
    ...[1, 3, 0.5, -1].map((p) => normOf(MATRIX, p, KINKED)),
    ...[Infinity, -Infinity].map((p) => normOf(MATRIX, p, KINKED)),
    normOf(complex(3, 2), 2),
    normOf(complex(3, 2), 3),
  ],
  logsumexp: reduction().slice(0, 3),
  quantile: [
    quantile(0.3),
    quantile(0.3, 1),
    quantile(1, -1, { keepDim: true }),
    ...["lower", "higher", "midpoint", "nearest"].map((interpolation) =>
      quantile(0.4, 2, { interpolation }),
    ),
    on([CUBE], (a) => a.quantile([0.25, 0.625], 0), "a.quantile(a.new_tensor([0.25, 0.625]), 0)", {
      savesOtherwise: true,
      ...KINKED,
    }),
  ],
  isclose: [method([MATRIX, real(4)], [{ rtol: 0.5, atol: 0.25 }])],
  allclose: [0.5, 9].map((atol) =>
    verdict([MATRIX, real(4)], (a, b) => a.allclose(b, { atol }), `a.allclose(b, atol=${atol})`),
  ),
  equal: [
    verdict([MATRIX], (a) => a.equal(a.clone()), "a.equal(a.clone())"),
    verdict([MATRIX, MATRIX], (a, b) => a.equal(b), "a.equal(b)"),
    verdict([MATRIX], (a) => a.equal(a.unsqueeze(0)), "a.equal(a[None])"),
  ],
};
