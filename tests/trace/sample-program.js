// The function that fixtures/version-1.swp was saved from. That file must never be written again:
// it stands for the files that users hold.
import * as sw from "stridewise";

export const SAMPLE_SPECS = [
  { tokens: { shape: [null], dtype: "int32" }, state: { shape: [2] } },
  0.5,
];

export function defineSampleOp() {
  return sw.customOp("sortRows", {
    forward(x, descending) {
      if (x?.ndim !== 2) throw new sw.StridewiseError("SHAPE", "sortRows: it takes a matrix");
      const rows = x.toArray().flatMap((row) => row.sort((a, b) => (descending ? b - a : a - b)));
      return sw.tensor(rows, { shape: x.shape });
    },
    meta: (x) => x,
  });
}

/** The constants are made here, so that the function captures them. */
export function makeSample(sortRows) {
  const table = sw.linspace(-1, 2, 20).view([5, 4]);
  const mixer = table.slice("::-2, 1:").T;
  const halves = sw.tensor([0.1, -0.2, 0.3], { dtype: "bfloat16" });
  return ({ tokens, state }, rate) => {
    const embedded = table.indexSelect(0, tokens.remainder(5));
    const windows = embedded.unfold(1, 2, 1).prod(-1).matmul(mixer).add(halves);
    const hidden = sortRows(windows.sin().clamp(null, 0.75), true);
    hidden.slice(":, ::2").mul_(sw.tensor([2, -1]));
    hidden.maskedFill_(hidden.lt(-0.5), -0.5);
    sw.noGrad(() => state.mul_(rate).add_(hidden.sum(0).narrow(0, 1, 2)));
    const mixed = sw.where(hidden.gt(0), hidden.sqrt(), 0).flip([1]).cumsum(1);
    const pairs = sw.stack([mixed, hidden.logSoftmax(-1).exp()], -1);
    return {
      magnitudes: pairs.viewAsComplex().mul({ re: 0, im: 2 }).abs().to("float16"),
      summary: [
        sw
          .cat([hidden, sw.eye(3)])
          .permute([1, 0])
          .amax([1], { keepDim: true })
          .squeeze(),
        tokens
          .to("int64")
          .add(2n ** 60n)
          .unsqueeze(0)
          .repeat([2, 1])
          .set("0, :1", -1),
        table.asStrided([2, 2], [7, -1], 3).diagonal().view("int32"),
        sw.arange(1, 7, 2).expand([2, 3]).reshape([-1]).argmin(),
      ],
      rate,
    };
  };
}
