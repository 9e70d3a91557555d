// The copy kernels for the commonest shuffles, whose picks the compiler knows: an engine runs a
// constant shuffle in fewer instructions than one that a table gives. A block is one cache line of
// the source, along the innermost loop.
#include "engine/schedule.h"

typedef enum { REVERSED, EVERY_OTHER, THREE_OF_FOUR } pattern;

enum { BLOCK_VECTORS = SW_CACHE_LINE / SW_VECTOR_BYTES };

SW_TEMPLATE sw_vector reversed(sw_vector v, size_t width) {
  switch (width) {
    case 1: return sw_swizzle(v, (sw_vector){15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0});
    case 2: return sw_swizzle(v, (sw_vector){14, 15, 12, 13, 10, 11, 8, 9, 6, 7, 4, 5, 2, 3, 0, 1});
    case 4: return SW_SHUFFLE(sw_u32x4, v, v, 3, 2, 1, 0);
    default: return SW_SHUFFLE(sw_u64x2, v, v, 1, 0);
  }
}

// `lane` is the width of an element, or of a channel.
SW_TEMPLATE void move_blocks(sw_copy_tile tile, pattern pattern, size_t lane) {
  ptrdiff_t lowest = pattern == REVERSED ? (ptrdiff_t)lane - SW_CACHE_LINE : 0;
  tile.from += lowest;
  do {
    const char *from = sw_opaque(tile.from + tile.blocks->from);
    char *to = sw_opaque(tile.to + tile.blocks->to);
    sw_vector v[BLOCK_VECTORS];
    SW_EACH(i, BLOCK_VECTORS) v[i] = sw_load(from + i * SW_VECTOR_BYTES);
    if (pattern == REVERSED) {
      SW_EACH(i, BLOCK_VECTORS) {
        sw_store(to + i * SW_VECTOR_BYTES, reversed(v[BLOCK_VECTORS - 1 - i], lane));
      }
    } else if (pattern == EVERY_OTHER) {
      sw_store(to, sw_even_lanes(v[0], v[1], lane));
      sw_store(to + SW_VECTOR_BYTES, sw_even_lanes(v[2], v[3], lane));
    } else {
      sw_store_three_of_four(to, v, lane);
    }
  } while (++tile.blocks < tile.end);
}

// A loop that is not a few whole blocks, and not long either, is better left to `shuffle`.
static bool take_cache_lines(sw_schedule *schedule) {
  const sw_loop *inner = &schedule->nest.loops[0];
  int64_t block = SW_CACHE_LINE / sw_distance(inner, SW_FROM);
  int64_t copied_twice = (block - inner->size % block) % block;
  if (inner->strides[SW_TO] != schedule->width || inner->size < block) return false;
  if (copied_twice > inner->size / 2) return false;
  schedule->block[0] = block;
  return true;
}

static bool is_lane_width(int64_t width) {
  return width == 1 || width == 2 || width == 4 || width == 8;
}

static bool plan_reverse(sw_schedule *schedule, sw_workspace *workspace) {
  sw_loop_nest *nest = &schedule->nest;
  if (!is_lane_width(schedule->width) || nest->loops[0].strides[SW_FROM] != -schedule->width ||
      !take_cache_lines(schedule)) {
    return false;
  }
  // Mirrored rows go last to first, so that the prefetcher sees the source as one falling stream.
  if (nest->depth > 1 && nest->loops[1].strides[SW_FROM] > 0) sw_nest_reverse(nest, 1);
  sw_schedule_tiles(schedule, SW_MAX_TILE_BLOCKS, 0, workspace);
  return true;
}

static void move_reversed(const sw_schedule *schedule, const sw_copy_tile *tile) {
  switch (schedule->width) {
    case 1: move_blocks(*tile, REVERSED, 1); break;
    case 2: move_blocks(*tile, REVERSED, 2); break;
    case 4: move_blocks(*tile, REVERSED, 4); break;
    default: move_blocks(*tile, REVERSED, 8); break;
  }
}

const sw_copy_kernel sw_copy_reverse = {"reverse",
                                        "loads whole vectors, and mirrors each in a register", true,
                                        plan_reverse, move_reversed};

static bool plan_step(sw_schedule *schedule, sw_workspace *workspace) {
  int64_t width = schedule->width;
  int64_t stride = schedule->nest.loops[0].strides[SW_FROM];
  bool is_every_other = is_lane_width(width) && stride == 2 * width;
  bool is_three_of_four = (width == 3 || width == 6 || width == 12) && stride == width / 3 * 4;
  if (!(is_every_other || is_three_of_four) || !take_cache_lines(schedule)) {
    return false;
  }
  schedule->excess[SW_FROM] = (size_t)(stride - width);
  sw_schedule_tiles(schedule, SW_MAX_TILE_BLOCKS, 0, workspace);
  return true;
}

static void move_stepped(const sw_schedule *schedule, const sw_copy_tile *tile) {
  switch (schedule->width) {
    case 1: move_blocks(*tile, EVERY_OTHER, 1); break;
    case 2: move_blocks(*tile, EVERY_OTHER, 2); break;
    case 4: move_blocks(*tile, EVERY_OTHER, 4); break;
    case 8: move_blocks(*tile, EVERY_OTHER, 8); break;
    case 3: move_blocks(*tile, THREE_OF_FOUR, 1); break;
    case 6: move_blocks(*tile, THREE_OF_FOUR, 2); break;
    default: move_blocks(*tile, THREE_OF_FOUR, 4); break;
  }
}

const sw_copy_kernel sw_copy_step = {
    "step", "loads whole vectors, and drops the unwanted elements in registers", true, plan_step,
    move_stepped};
