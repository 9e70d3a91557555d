import type { Tensor } from "stridewise";
import { notes } from "../common/notes.ts";
import { session } from "../common/session.ts";
import { sliceAlong } from "./layout.ts";

/** Says so if the real library could have put these sorted values, or their indices, in another order. */
export function noteTies(sorted: Tensor, dim: number, unordered = false): void {
  if (sorted.ndim === 0 || sorted.device === "meta" || session.tracing) return;
  const tied = () =>
    sliceAlong(sorted, dim, 1)
      .eq(sliceAlong(sorted, dim, null, -1))
      .any()
      .item();
  if (unordered || tied()) session.note(notes.ties);
}
