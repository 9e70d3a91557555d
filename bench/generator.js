// Makes up copies, so that the benchmark also covers layouts that nobody chose or tuned for.
/** @import { DType } from "../web/index.js" */
/** @import { GeneratedLayout, Range, ViewStep } from "./types.js" */
import { itemSizes } from "../web/index.js";
import { randomSource, sliceTexts } from "./model.js";

/** Of the dense array, in the wider of the two dtypes. */
const BYTES = { least: 500_000, most: 8_000_000 };
/** @type {DType[]} one for each width, since a copy without a cast looks at nothing else */
const WIDTHS = ["uint8", "int16", "float32", "float64"];
/** @type {DType[]} */
const CASTS = [...WIDTHS, "bool", "int32", "int64", "float16", "bfloat16"];

class Generator {
  /** @param {number} seed */
  constructor(seed) {
    this.random = randomSource(seed);
  }

  /** @type {<T>(choices: T[]) => T} */
  oneOf = (choices) => choices[Math.floor(this.random() * choices.length)];

  /**
   * A whole number that is as likely to fall in one octave as in another.
   * @type {(least: number, most: number) => number}
   */
  spread = (least, most) => Math.round(least * (most / least) ** this.random());

  /** @type {<T>(items: T[]) => T[]} */
  shuffled = (items) => {
    const left = [...items];
    return items.map(() => left.splice(Math.floor(this.random() * left.length), 1)[0]);
  };

  /**
   * Short dims and powers of two are common in practice, and hard on a copy, so both are favoured.
   * @type {(count: number, rank: number) => number[]}
   */
  shape = (count, rank) => {
    if (rank === 1) return [Math.max(2, Math.round(count))];
    const side = count ** (1 / rank);
    const free = Math.max(2, this.spread(side / 2, side * 2));
    const size = this.oneOf([free, free, 2 ** Math.round(Math.log2(free)), this.spread(2, 8)]);
    return this.shuffled([size, ...this.shape(count / size, rank - 1)]);
  };

  /** @type {(shape: number[]) => ViewStep[]} */
  permutation = (shape) => {
    const order = this.shuffled([...shape.keys()]);
    return order.some((dim, i) => dim !== i) ? [["permute", order]] : this.permutation(shape);
  };

  /**
   * Crops or steps each dim, or leaves it, and flips some.
   * @type {(shape: number[]) => ViewStep[]}
   */
  slicing = (shape) => {
    /** @type {Range[]} */
    const ranges = shape.map((size) => {
      const step = size > 5 ? this.oneOf([1, 1, 1, 2, 3]) : 1;
      return [this.oneOf([0, 0, 1]), Infinity, step];
    });
    /** @type {ViewStep[]} */
    const flips = [...shape.keys()].filter(() => this.random() < 0.2).map((dim) => ["flip", dim]);
    return [["slice", ranges], ...flips];
  };

  /** @type {(shape: number[]) => ViewStep[]} */
  windows = (shape) => {
    const longest = shape.indexOf(Math.max(...shape));
    return [["unfold", [longest, this.spread(2, 12), this.spread(1, 4)]]];
  };

  /** @type {Record<string, { ranks: number[], view: (shape: number[]) => ViewStep[] }>} */
  families = {
    transposed: { ranks: [2, 3], view: this.permutation },
    permuted: { ranks: [4, 5, 6], view: this.permutation },
    sliced: { ranks: [1, 2, 3, 4], view: this.slicing },
    "sliced and permuted": {
      ranks: [2, 3, 4],
      view: (shape) => [...this.slicing(shape), ...this.permutation(shape)],
    },
    windows: { ranks: [1, 2, 3], view: this.windows },
    written: {
      ranks: [2, 3, 4],
      view: (shape) => this.oneOf([this.slicing, this.permutation])(shape),
    },
    cast: {
      ranks: [2, 3],
      view: (shape) => this.oneOf([this.slicing, this.permutation, () => []])(shape),
    },
  };

  /** @type {(family: string) => GeneratedLayout} */
  layout = (family) => {
    const { ranks, view } = this.families[family];
    const [dtype, other] = this.shuffled(family === "cast" ? CASTS : WIDTHS);
    const to = family === "cast" ? other : dtype;
    const count = this.spread(BYTES.least, BYTES.most) / Math.max(itemSizes[dtype], itemSizes[to]);
    // Windows overlap, so their view has several times the elements of its base.
    const shape = this.shape(family === "windows" ? count / 4 : count, this.oneOf(ranks));
    return { family, dtype, to, shape, view: view(shape), into: family === "written" };
  };
}

/**
 * As many layouts of each family as `each` says.
 * @type {(seed: number, each: number) => GeneratedLayout[]}
 */
export function generateLayouts(seed, each) {
  const { families, layout } = new Generator(seed);
  return Object.keys(families).flatMap((family) =>
    Array.from({ length: each }, () => layout(family)),
  );
}

/** @param {GeneratedLayout} layout */
export function nameOf({ family, dtype, to, shape, view }) {
  const steps = view.map(([kind, argument]) =>
    kind === "slice" ? `[${sliceTexts(argument)}]` : `.${kind}(${argument})`,
  );
  return `${family}: ${dtype} ${shape.join("x")}${steps.join("")}${to === dtype ? "" : ` to ${to}`}`;
}
