/** @import { Layout, Library } from "../types.js" */
/** @import { Tensor } from "../../web/index.js" */
import { scope, tensor } from "../../web/index.js";
import { sliceTexts } from "../model.js";

/** @type {(base: Tensor, layout: Pick<Layout, "view">) => Tensor} */
export const viewOf = (base, { view }) =>
  view.reduce((t, [kind, argument]) => {
    if (kind === "permute") return t.permute(argument);
    if (kind === "flip") return t.flip(argument);
    if (kind === "unfold") return t.unfold(...argument);
    return t.slice(sliceTexts(argument).join());
  }, base);

/** @type {Library<Tensor>} */
export const library = {
  name: "stridewise",
  load: (values, shape) => tensor(values, { shape }),
  read: (t) => /** @type {ArrayLike<number>} */ (t.toTypedArray()),
  release: (t) => t.dispose(),
  copies(base, layout) {
    if (layout.view.length === 0 && !layout.to) return [() => base.clone()];
    return [() => scope(() => viewOf(base, layout).to({ dtype: layout.to, contiguous: true }))];
  },
  writes: (base, layout, source) => [() => scope(() => void viewOf(base, layout).copy_(source))],
  operations: {
    view: [(a) => a.transpose(0, 1)],
    add: [(a, b) => a.add(b)],
    addTransposed: [
      (a) => {
        const transposed = a.T;
        const result = a.add(transposed);
        transposed.dispose();
        return result;
      },
    ],
    addRow: [(a, b) => a.add(b)],
    exp: [(a) => a.exp()],
    sumDown: [(a) => a.sum(0)],
    sumAcross: [(a) => a.sum(1)],
    matmul: [(a, b) => a.matmul(b)],
  },
};
