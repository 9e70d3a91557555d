import { MATRIX, method, on, real } from "../example.js";

function shared(source, like) {
  const destination = like.detach();
  source.shareBufferTo(destination);
  return destination;
}

export default {
  copy_: [method([MATRIX, real(4)]), method([MATRIX], [2])],
  set: [
    on(
      [MATRIX, real(2)],
      (t, value) => t.set("::-2, 1:3", value),
      "assigned(a, np.s_[::2, 1:3], b)",
    ),
    method([MATRIX], ["1", 5], { python: "assigned(a, 1, 5)" }),
  ],
  fill_: [method([MATRIX, real()]), method([MATRIX], [3])],
  zero_: [method([MATRIX])],
  inplaceAssign: [on([real(2), MATRIX], (a, b) => a.detach().inplaceAssign(b), "b")],
  shareBufferTo: [
    on([MATRIX, real(2, 2)], shared, "b.detach().set_(a.untyped_storage(), 0, b.shape)", {
      needsStrides: true,
    }),
  ],
  requiresGrad_: [on([MATRIX], (t) => t.detach().requiresGrad_(), "a.detach().$()")],
  bumpVersion: [method([MATRIX], [], { python: "torch.autograd.graph.increment_version(a) or a" })],
};
