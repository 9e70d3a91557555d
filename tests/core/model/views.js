// A naive model of views, which knows nothing of strides. A view is a shape and the storage
// position of each element, in logical order; each op says which old index a new index stands for.
import fc from "fast-check";

export const product = (sizes) => sizes.reduce((count, size) => count * size, 1);
export const range = (length) => Array.from({ length }, (_, i) => i);

export function indicesOf(shape) {
  return shape.reduce(
    (heads, size) => heads.flatMap((head) => range(size).map((i) => [...head, i])),
    [[]],
  );
}

const rankOf = (index, shape) => index.reduce((rank, i, dim) => rank * shape[dim] + i, 0);

function remap(old, shape, oldIndex) {
  const at = (index) => old.positions[rankOf(oldIndex(index), old.shape)];
  return { shape, positions: indicesOf(shape).map(at) };
}

export const denseModel = (shape) => ({ shape, positions: range(product(shape)) });

export function positionsOf({ shape, strides, offset }) {
  return indicesOf(shape).map((index) => index.reduce((at, i, d) => at + i * strides[d], offset));
}

/** Whether any strides at all would give these positions. */
export function hasStrides({ shape, positions }) {
  if (positions.length === 0) return true;
  const [offset] = positions;
  const strides = shape.map((size, d) =>
    size > 1 ? positions[product(shape.slice(d + 1))] - offset : 0,
  );
  return positionsOf({ shape, strides, offset }).every((at, i) => at === positions[i]);
}

/** The indices that Python's `start:stop:step` takes from a list of this size. */
export function sliceIndices(size, [start, stop, step]) {
  const place = (bound) => (bound < 0 ? bound + size : bound);
  const direction = Math.sign(step);
  const taken = range(size).filter(
    (i) =>
      (start === null || (i - place(start)) * direction >= 0) &&
      (stop === null || (place(stop) - i) * direction > 0),
  );
  if (step < 0) taken.reverse();
  return taken.filter((_, i) => i % step === 0);
}

/** Turns generated numbers into choices, so that a chain can depend on the shapes along it. */
export function chooser(numbers) {
  let next = 0;
  const below = (bound) => numbers[next++ % numbers.length] % bound;
  return {
    below,
    /** The same dim or index, sometimes counted from the end. */
    spell: (i, size) => (below(2) ? i - size : i),
    shuffle(items) {
      const left = [...items];
      return items.map(() => left.splice(below(left.length), 1)[0]);
    },
    /** A shape of `count` elements. */
    factors(count) {
      const sizes = [count];
      for (let cuts = below(4); cuts > 0; cuts--) {
        const divisors = range(sizes[0] + 1).filter((n) => sizes[0] % n === 0);
        const size = count === 0 ? 1 + below(3) : divisors[below(divisors.length)];
        sizes.splice(0, 1, sizes[0] / size, size);
      }
      return sizes;
    },
  };
}

function takeAlong(old, dim, taken) {
  return remap(old, old.shape.with(dim, taken.length), (i) => i.with(dim, taken[i[dim]]));
}

function reorder(old, order) {
  const shape = order.map((dim) => old.shape[dim]);
  return remap(old, shape, (i) => order.map((_, dim) => i[order.indexOf(dim)]));
}

/** Makes a step that works along one dim, which it is given as a number and as an argument. */
const alongDim = (step) => (old, choose) => {
  if (old.shape.length === 0) return null;
  const dim = choose.below(old.shape.length);
  const spelt = choose.spell(dim, old.shape.length);
  return step(old, choose, { dim, spelt, size: old.shape[dim] });
};

/** Each gives a call on a tensor and the model of its result, or null if it does not apply. */
const STEPS = {
  slice: alongDim((old, { below }, { dim, size }) => {
    const bound = () => (below(2) ? below(2 * size + 5) - size - 2 : null);
    const part = [bound(), bound(), [1, -1, 2, -2, 3, -3][below(6)]];
    const asText = part.map((value) => value ?? "").join(":");
    const after = Array(old.shape.length - 1 - dim).fill(":");
    const index = below(2) ? [...Array(dim).fill([]), part] : ["...", asText, ...after].join(", ");
    return [(t) => t.slice(index), takeAlong(old, dim, sliceIndices(size, part))];
  }),
  select: alongDim((old, choose, { dim, spelt, size }) => {
    if (size === 0) return null;
    const at = choose.below(size);
    const index = choose.spell(at, size);
    const calls = [
      (t) => t.select(spelt, index),
      (t) => t.slice([...Array(dim).fill(":"), index]),
      (t) => t.unbind(spelt)[at],
    ];
    const model = remap(old, old.shape.toSpliced(dim, 1), (i) => i.toSpliced(dim, 0, at));
    return [calls[choose.below(3)], model];
  }),
  narrow: alongDim((old, { below }, { dim, spelt, size }) => {
    const start = below(Math.max(size, 1));
    const length = size && 1 + below(size - start);
    const calls = [
      (t) => t.narrow(spelt, start, length),
      (t) => t.split([start, length, size - start - length], spelt)[1],
    ];
    return [calls[below(2)], takeAlong(old, dim, range(size).slice(start, start + length))];
  }),
  lastPiece: alongDim((old, { below }, { dim, spelt, size }) => {
    const chunks = 1 + below(3);
    const length = Math.ceil(size / chunks) || 1;
    const calls = [(t) => t.chunk(chunks, spelt).at(-1), (t) => t.split(length, spelt).at(-1)];
    const start = Math.floor((size - 1) / length) * length;
    return [calls[below(2)], takeAlong(old, dim, range(size).slice(start))];
  }),
  flip: alongDim((old, _, { dim, spelt, size }) => [
    (t) => t.flip([spelt]),
    takeAlong(old, dim, range(size).reverse()),
  ]),
  transpose: alongDim((old, { below }, { dim, spelt }) => {
    const other = below(old.shape.length);
    const order = range(old.shape.length).with(dim, other).with(other, dim);
    return [(t) => t.transpose(spelt, other), reorder(old, order)];
  }),
  movedim: alongDim((old, { below }, { dim, spelt }) => {
    const to = below(old.shape.length);
    const order = range(old.shape.length).toSpliced(dim, 1).toSpliced(to, 0, dim);
    return [(t) => t.movedim(spelt, to), reorder(old, order)];
  }),
  unfold: alongDim((old, { below }, { dim, spelt, size }) => {
    const [window, step] = [size && 1 + below(size), 1 + below(3)];
    const shape = [...old.shape.with(dim, Math.floor((size - window) / step) + 1), window];
    const model = remap(old, shape, (i) => i.slice(0, -1).with(dim, i[dim] * step + i.at(-1)));
    return [(t) => t.unfold(spelt, window, step), model];
  }),
  unflatten: alongDim((old, { factors }, { dim, spelt, size }) => {
    const sizes = factors(size);
    const shape = old.shape.toSpliced(dim, 1, ...sizes);
    return [(t) => t.unflatten(spelt, sizes), { ...old, shape }];
  }),
  permute(old, { shuffle }) {
    const order = shuffle(range(old.shape.length));
    return [(t) => t.permute(order), reorder(old, order)];
  },
  T: (old) => [(t) => t.T, reorder(old, range(old.shape.length).reverse())],
  squeeze: (old) => [(t) => t.squeeze(), { ...old, shape: old.shape.filter((size) => size !== 1) }],
  unsqueeze(old, { below, spell }) {
    const dim = below(old.shape.length + 1);
    const spelt = spell(dim, old.shape.length + 1);
    const calls = [(t) => t.unsqueeze(spelt), (t) => t.slice([...Array(dim).fill(":"), null])];
    return [calls[below(2)], { ...old, shape: old.shape.toSpliced(dim, 0, 1) }];
  },
  expand(old, { below }) {
    const added = range(below(2)).map(() => 1 + below(2));
    const shape = [...added, ...old.shape.map((size) => (size === 1 ? 1 + below(3) : size))];
    const oldIndex = (index) => index.slice(added.length).map((i, d) => i % old.shape[d]);
    return [(t) => t.expand(shape), remap(old, shape, oldIndex)];
  },
  diagonal(old, { below, shuffle }) {
    if (old.shape.length < 2) return null;
    const [rows, columns, ...others] = shuffle(range(old.shape.length));
    const offset = below(5) - 2;
    const cells = indicesOf([old.shape[rows], old.shape[columns]]).filter(
      ([row, column]) => column - row === offset,
    );
    const moved = reorder(old, [...others.sort((a, b) => a - b), rows, columns]);
    const shape = [...moved.shape.slice(0, -2), cells.length];
    const model = remap(moved, shape, (i) => [...i.slice(0, -1), ...cells[i.at(-1)]]);
    return [(t) => t.diagonal(offset, rows, columns), model];
  },
  view(old, { factors }) {
    const model = { ...old, shape: factors(old.positions.length) };
    return hasStrides(model) ? [(t) => t.view(model.shape), model] : null;
  },
};

export const choices = fc.array(fc.nat(719), { minLength: 8, maxLength: 8 });

/** A dense shape and the steps to take from it, for `follow`. */
export const chains = fc.record({
  shape: fc.array(fc.integer({ min: 1, max: 6 }), { maxLength: 4 }),
  steps: fc.array(fc.tuple(fc.constantFrom(...Object.keys(STEPS)), choices), { maxLength: 6 }),
});

/** Takes a chain's steps from `base`, which is flat and starts its storage, and in the model. */
export function follow(base, { shape, steps }) {
  let model = denseModel(shape);
  let view = base.narrow(0, 0, product(shape)).view(shape);
  for (const [name, numbers] of steps) {
    const step = STEPS[name](model, chooser(numbers));
    if (!step || step[1].shape.length > 8 || step[1].positions.length > 2000) continue;
    view = step[0](view);
    model = step[1];
  }
  return { view, ...model };
}

/** Any layout of `shape` inside a storage of `size` elements, which must be large enough. */
export function anyLayout(shape, size, numbers, largestStride) {
  const { below } = chooser(numbers);
  const strides = shape.map(() => below(2 * largestStride + 1) - largestStride);
  const positions = positionsOf({ shape, strides, offset: 0 });
  const [low, high] = [Math.min(0, ...positions), Math.max(0, ...positions)];
  return { shape, strides, offset: below(size - high + low) - low };
}
