// The sizes at which `save` tries a function's null dims. JavaScript cannot be asked what a function
// does with a size, so it is recorded at many, and the recordings are compared.

/** @type {(start: number, end: number) => number[]} */
const range = (start, end) => Array.from({ length: end - start }, (_, i) => start + i);

/**
 * They rise, so that a function that loops over the size is found out before it meets a large one.
 * The last two divide by most sizes that a view would ask for.
 */
const COMMON_SIZES = [
  ...range(2, 34),
  ...[1, 0, 63, 64, 65, 100, 127, 128, 255, 256, 1000, 1024, 5040, 65536, 1000003, 2 ** 26],
  ...[1, 2].map((times) => times * 2 ** 12 * 27 * 25 * 7 * 11),
];

const MIXED_TRIALS = 900;

/**
 * A size for each null dim: all equal and, if there are several, rising and falling.
 * @param {number} count
 */
export function* commonTrials(count) {
  for (const size of COMMON_SIZES) {
    yield Array(count).fill(size);
    if (count === 1) continue;
    yield range(size, size + count);
    yield range(size, size + count).reverse();
  }
}

/**
 * Further trials, for a function that reads sizes and so may compare them. They are the same on
 * every run. Dims often have to match, so each trial draws only a few sizes and shares them out.
 * @param {number[]} axes the position of each null dim in its shape
 */
export function* closerTrials(axes) {
  const widths = range(10, 129).map((times) => 32 * times);
  for (const size of [...range(34, 301), ...widths, ...range(13, 17).map((power) => 2 ** power)]) {
    yield axes.map(() => size);
  }
  let state = 1;
  const random = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  for (let trial = 0; trial < (axes.length > 1 ? MIXED_TRIALS : MIXED_TRIALS / 3); trial++) {
    const isSmall = axes.length > 1 && trial < MIXED_TRIALS / 2;
    const draw = () => Math.floor(isSmall ? 12 * random() : 2 ** (16 * random()));
    const sizes = Array.from({ length: 16 }, draw);
    if (trial % 3 === 0) yield axes.map((axis) => sizes[axis % sizes.length]);
    else if (trial % 3 === 1) yield axes.map(() => sizes[Math.floor(2 * random())]);
    else yield axes.map(draw);
  }
}
