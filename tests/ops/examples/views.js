import { CUBE, complex, MATRIX, method, on, real } from "../example.js";

const NEEDS_STRIDES = { needsStrides: true };

export default {
  slice: [
    method([CUBE], ["1, ::-2, None, 1:"], { python: "a.flip(1)[1, ::2, None, 1:]" }),
    method([MATRIX], ["3:"], { python: "a[3:]" }),
  ],
  select: [method([CUBE], [1, -1])],
  narrow: [method([CUBE], [2, 1, 2])],
  permute: [method([CUBE], [[2, 0, 1]])],
  transpose: [method([CUBE], [0, -1])],
  T: [on([CUBE], (t) => t.T, "a.permute(2, 1, 0)")],
  movedim: [method([CUBE], [0, 2])],
  view: [method([MATRIX], [[3, 2, 2]]), method([CUBE], [[6, -1]], NEEDS_STRIDES)],
  squeeze: [method([real(3, 1, 2)])],
  unsqueeze: [method([MATRIX], [1])],
  unflatten: [method([MATRIX], [1, [2, 2]])],
  expand: [method([real(3, 1)], [[2, 3, 4]])],
  flip: [method([CUBE], [[0, 2]])],
  diagonal: [method([CUBE], [1, 1, 2]), method([MATRIX], [-1])],
  unfold: [method([MATRIX], [1, 3, 1]), method([real(7)], [0, 2, 3])],
  asStrided: [
    method([MATRIX], [[3, 3], [2, 1], 1], NEEDS_STRIDES),
    method([MATRIX], [[2, 2, 3], [0, -3, 2], 5], {
      ...NEEDS_STRIDES,
      python: "a.$((2, 2, 3), (0, 3, 2), 2).flip(1)",
    }),
  ],
  alias: [on([MATRIX], (t) => t.squeeze([]), "a[...]")],
  real: [method([complex(3, 2)], [], { python: "a.real" })],
  imag: [method([complex(3, 2)], [], { python: "a.imag" })],
  viewAsReal: [method([complex(3, 2)], [], { python: "torch.$(a)" })],
  viewAsComplex: [
    method([real(3, 2)], [], { python: "torch.$(a)", refuses: ["float16"], ...NEEDS_STRIDES }),
  ],
  "view(dtype)": [on([MATRIX], (t) => t.view("int64"), "a.view(torch.int64)")],
  detach: [method([MATRIX])],
};
