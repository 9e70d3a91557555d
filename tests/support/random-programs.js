// Random straight-line functions of square matrices, full of views and writes.
import fc from "fast-check";
import * as sw from "stridewise";

export const SIDE = 3;

const written = (value, write) => {
  write();
  return value;
};

/** Each takes two earlier values and gives a matrix. They are smooth, and keep values small. */
const SMOOTH_STEPS = {
  T: (a) => a.T,
  flip: (a) => a.flip([0]),
  reverse: (a) => a.slice("::-1, ::-1"),
  expandRow: (a) => a.slice("1").expand([SIDE, SIDE]),
  expandDiagonal: (a) => a.diagonal().unsqueeze(1).expand([SIDE, SIDE]),
  unfold: (a) => a.reshape([-1]).slice("2:7").unfold(0, SIDE, 1),
  reshape: (a) => a.flatten().reshape([SIDE, SIDE]),
  contiguous: (a) => a.contiguous(),
  to: (a) => a.to("float64"),
  clone: (a) => a.clone(),
  add: (a, b) => a.add(b),
  mul: (a, b) => a.mul(b),
  sin: (a) => a.sin(),
  tanh: (a) => a.tanh(),
  softmax: (a) => a.softmax(0),
  matmul: (a, b) => a.matmul(b).div(4),
  subMean: (a, b) => a.sub(b.mean(1, { keepDim: true })),
  cat: (a, b) => sw.cat([a, b], 1).slice(":, ::2"),
  indexSelect: (a) => a.indexSelect(0, [2, 0, 2]),
  constant: (a) => sw.tensor([0.5, -1, 2], { dtype: "float64" }).mul_(0.5).mul(a),
  add_: (a, b) => a.add_(b),
  scale_: (a) => a.mul_(0.75),
  mul_: (a, b) => a.mul_(b.cos()),
  sin_: (a) => a.sin_(),
  copy_: (a, b) => a.copy_(b),
  shift_: (a, b) => a.set("1:", b.slice(":-1")),
  setNumber_: (a) => a.set("0, 1:", 0.25),
  fillColumn_: (a, b) => written(a, () => a.slice(":, 1").fill_(b.slice("2, 0"))),
  subDiagonal_: (a, b) => written(a, () => a.diagonal().sub_(b.slice("0"))),
  maskedFill_: (a) => a.maskedFill_(sw.eye(SIDE, { dtype: "bool" }), -1),
  rebindView: (a, b) => a.T.inplaceAssign(b),
};

/** These hide from the gradient, draw random numbers, or change what a handle is. */
const ROUGH_STEPS = {
  detach: (a) => a.detach(),
  quietView: (a) => sw.noGrad(() => a.T),
  quietWrite_: (a, b) => sw.noGrad(() => a.sub_(b)),
  bits: (a) => a.view("int64").view("float64"),
  noise: (a) => a.add(sw.rand([SIDE, SIDE], { dtype: "float64" })),
  where: (a, b) => sw.where(a.gt(b), a, 0.5),
  asStrided: (a) => a.asStrided([SIDE, SIDE], [1, 2], 1),
  view: (a) => a.view([-1]).view([SIDE, SIDE]),
  bumpVersion: (a) => a.bumpVersion(),
  inplaceAssign: (a, b) => a.inplaceAssign(b),
  shareBufferTo: (a, b) => written(b, () => a.shareBufferTo(b)),
};

const STEPS = { ...SMOOTH_STEPS, ...ROUGH_STEPS };

function programsOf(steps) {
  const step = fc.tuple(fc.constantFrom(...Object.keys(steps)), fc.nat(30), fc.nat(30));
  return fc.array(step, { minLength: 1, maxLength: 9 });
}

export const smoothPrograms = programsOf(SMOOTH_STEPS);
export const programs = programsOf(STEPS);

/** The function gives its inputs, then the value of each step. */
export function functionOf(program) {
  return (...inputs) => {
    const values = [...inputs];
    const earlier = (back) => values.at(-1 - (back % values.length));
    for (const [name, a, b] of program) values.push(STEPS[name](earlier(a), earlier(b)));
    return values;
  };
}
