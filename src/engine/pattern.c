// The commonest shuffles, with their picks known to the compiler: an engine runs a constant shuffle
// in one instruction, and a swizzle by a variable in three. One column loop, at most one row loop.
#include "engine/move.h"
#include "engine/route.h"

typedef enum { REVERSED, EVERY_OTHER, THREE_OF_FOUR } pattern;

enum { BLOCK_VECTORS = 4, BLOCK_BYTES = BLOCK_VECTORS * SW_VECTOR_BYTES };

SW_TEMPLATE sw_vector reversed(sw_vector v, size_t width) {
  switch (width) {
    case 1: return sw_swizzle(v, (sw_vector){15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0});
    case 2: return sw_swizzle(v, (sw_vector){14, 15, 12, 13, 10, 11, 8, 9, 6, 7, 4, 5, 2, 3, 0, 1});
    case 4: return SW_SHUFFLE(sw_u32x4, v, v, 3, 2, 1, 0);
    default: return SW_SHUFFLE(sw_u64x2, v, v, 1, 0);
  }
}

// `count` elements, in whole blocks of BLOCK_BYTES of the source.
// `lane` is the width of an element, or of a channel.
SW_TEMPLATE void move_blocks(char *to, const char *from, size_t count, pattern pattern,
                             size_t lane) {
  size_t width = pattern == THREE_OF_FOUR ? 3 * lane : lane;
  size_t stride = pattern == THREE_OF_FOUR ? 4 * lane : pattern == EVERY_OTHER ? 2 * lane : lane;
  size_t block = BLOCK_BYTES / stride;
  if (pattern == REVERSED) from -= (block - 1) * stride;
  for (;;) {
    const char *source = sw_opaque(from);
    char *target = sw_opaque(to);
    sw_vector v[BLOCK_VECTORS];
    SW_UNROLLED
    for (size_t i = 0; i < BLOCK_VECTORS; i++) v[i] = sw_load(source + i * SW_VECTOR_BYTES);
    if (pattern == REVERSED) {
      SW_UNROLLED
      for (size_t i = 0; i < BLOCK_VECTORS; i++) {
        sw_store(target + i * SW_VECTOR_BYTES, reversed(v[BLOCK_VECTORS - 1 - i], lane));
      }
    } else if (pattern == EVERY_OTHER) {
      sw_store(target, sw_even_lanes(v[0], v[1], lane));
      sw_store(target + SW_VECTOR_BYTES, sw_even_lanes(v[2], v[3], lane));
    } else {
      sw_store_three_of_four(target, v, lane);
    }
    count -= block;
    if (count == 0) break;
    to = target + block * width;
    from = pattern == REVERSED ? source - BLOCK_BYTES : source + BLOCK_BYTES;
  }
}

SW_TEMPLATE void move_row(char *to, const char *from, size_t count, size_t width,
                          ptrdiff_t stride) {
  if (stride < 0) {
    switch (width) {
      case 1: move_blocks(to, from, count, REVERSED, 1); break;
      case 2: move_blocks(to, from, count, REVERSED, 2); break;
      case 4: move_blocks(to, from, count, REVERSED, 4); break;
      default: move_blocks(to, from, count, REVERSED, 8); break;
    }
    return;
  }
  switch (width) {
    case 1: move_blocks(to, from, count, EVERY_OTHER, 1); break;
    case 2: move_blocks(to, from, count, EVERY_OTHER, 2); break;
    case 4: move_blocks(to, from, count, EVERY_OTHER, 4); break;
    case 8: move_blocks(to, from, count, EVERY_OTHER, 8); break;
    case 3: move_blocks(to, from, count, THREE_OF_FOUR, 1); break;
    case 6: move_blocks(to, from, count, THREE_OF_FOUR, 2); break;
    default: move_blocks(to, from, count, THREE_OF_FOUR, 4); break;
  }
}

bool sw_has_pattern(const sw_loop *loop, int64_t width) {
  int64_t stride = loop->strides[SW_FROM];
  if (width > 12 || loop->strides[SW_TO] != width) return false;
  bool known = width & (width - 1) ? width % 3 == 0 && width != 9 && stride == width / 3 * 4
                                   : stride == -width || stride == 2 * width;
  return known && loop->size > BLOCK_BYTES / sw_distance(loop, SW_FROM);
}

void sw_copy_pattern(const sw_route *route, const sw_patch *patch) {
  size_t width = (size_t)route->width;
  ptrdiff_t stride = (ptrdiff_t)route->nest.loops[0].strides[SW_FROM];
  size_t block = BLOCK_BYTES / (size_t)sw_distance(&route->nest.loops[0], SW_FROM);
  for (ptrdiff_t row = 0; row < (ptrdiff_t)patch->rows; row++) {
    char *to = patch->to + row * sw_row_stride(route, SW_TO);
    const char *from = patch->from + row * sw_row_stride(route, SW_FROM);
    size_t count = patch->columns;
    // The source may end before the gap that follows its last element.
    if (stride > 0 && (size_t)(patch->source_end - from) < count * (size_t)stride) {
      count--;
      sw_move_run(to + count * width, from + count * (size_t)stride, width);
    }
    for (size_t at = 0, run; at < count; at += run) {
      run = sw_whole_blocks(&at, count, block);
      move_row(to + at * width, from + (ptrdiff_t)at * stride, run, width, stride);
    }
  }
}
