// A storage factory that hands out one block from front to back, and starts again when all is free.
import * as sw from "stridewise";

export class Arena {
  /** The size of each live piece, by address. */
  live = new Map();
  used = 0;

  constructor(capacity) {
    this.capacity = capacity;
    this.start = sw.malloc(capacity);
  }

  allocate(nbytes) {
    if (this.used + nbytes > this.capacity) return null;
    const pointer = this.start + this.used;
    this.used += Math.ceil(nbytes / 16) * 16;
    this.live.set(pointer, nbytes);
    return pointer;
  }

  /** A release that matches no allocation stays in `live`, for a test to find. */
  release(pointer, nbytes) {
    if (this.live.get(pointer) === nbytes) this.live.delete(pointer);
    else this.live.set(-pointer, nbytes);
    if (this.live.size === 0) this.used = 0;
  }
}
