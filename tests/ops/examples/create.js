import * as sw from "stridewise";
import { MATRIX, on } from "../example.js";

const kindOf = ({ dtype, device }) => ({ dtype, device });

/** The function of the op's name, at the dtype of the input. */
function made(args, python, traits) {
  function call(like) {
    return Reflect.get(sw, this)(...args, kindOf(like));
  }
  return [on([MATRIX], call, `torch.$(${python}, dtype=a.dtype)`, traits)];
}

const DRAWN = { random: true, needsStrides: true };

export default {
  empty: [on([MATRIX], (t) => sw.empty([2, 3], kindOf(t)).zero_(), "a.new_empty(2, 3).zero_()")],
  emptyLike: [on([MATRIX], (t) => sw.emptyLike(t).zero_(), "torch.$(a).zero_()")],
  zeros: made([[2, 3]], "2, 3"),
  zerosLike: [on([MATRIX], (t) => sw.zerosLike(t), "torch.$(a)")],
  ones: made([[2, 3]], "2, 3"),
  onesLike: [on([MATRIX], (t) => sw.onesLike(t), "torch.$(a)")],
  full: made([[2, 3], 100], "(2, 3), 100"),
  fullLike: [on([MATRIX], (t) => sw.fullLike(t, 100), "torch.$(a, 100)")],
  arange: made([1, 9, 2], "1, 9, 2"),
  linspace: made([0, 8, 5], "0, 8, 5"),
  eye: made([2, 3], "2, 3"),
  rand: made([[2, 3]], "2, 3", { random: true }),
  randLike: [on([MATRIX], (t) => sw.randLike(t), "torch.$(a)", DRAWN)],
  randn: made([[2, 3]], "2, 3", { random: true }),
  randnLike: [on([MATRIX], (t) => sw.randnLike(t), "torch.$(a)", DRAWN)],
  manualSeed: [
    on(
      [MATRIX],
      (t) => {
        const draw = () => {
          sw.manualSeed(7);
          return sw.rand([2], kindOf(t));
        };
        return draw().eq(draw());
      },
      "torch.eq(*(torch.rand(2, dtype=a.dtype, generator=torch.$(7)) for _ in range(2)))",
    ),
  ],
};
