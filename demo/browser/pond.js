// Waves on a pond: each point is pulled towards its four neighbours.
import * as sw from "stridewise";

export const [ROWS, COLUMNS] = [72, 96];

const height = sw.zeros([ROWS, COLUMNS]);
const velocity = sw.zeros([ROWS - 2, COLUMNS - 2]);
const pull = sw.emptyLike(velocity);

// Five views of one storage. They differ only in their offsets.
const inner = height.slice("1:-1, 1:-1");
const north = height.slice(":-2, 1:-1");
const south = height.slice("2:, 1:-1");
const west = height.slice("1:-1, :-2");
const east = height.slice("1:-1, 2:");

export const watched = { height, east, velocity };

// Every op here writes in place, so a step makes no tensor.
export function step() {
  pull.copy_(inner).mul_(-4).add_(north).add_(south).add_(west).add_(east);
  velocity.add_(pull.mul_(0.2)).mul_(0.99);
  inner.add_(velocity);
}

/** @type {(row: number, column: number) => void} */
export function drop(row, column) {
  // A scope frees the tensors that are made inside it.
  sw.scope(() => {
    const down = sw
      .arange(ROWS - 2)
      .sub_(row - 1)
      .unsqueeze(1);
    const across = sw.arange(COLUMNS - 2).sub_(column - 1);
    const bump = down.square().add(across.square()).div_(-6).exp_();
    inner.add_(bump.sub_(bump.mean()));
  });
}

const pixels = sw.full([ROWS, COLUMNS, 4], 255, { dtype: "uint8" });
const colours = pixels.slice("..., :3");
const water = sw.tensor([30, 110, 190]);

export function picture() {
  sw.scope(() => {
    // Broadcasting adds each height to all three colours, and copy_ casts.
    colours.copy_(height.unsqueeze(2).mul(700).add(water).clamp_(0, 255));
  });
  return new ImageData(new Uint8ClampedArray(pixels.toBytes()), COLUMNS);
}
