// The copy kernels for the commonest shuffles, whose picks the compiler knows: an engine runs a
// constant shuffle in fewer instructions than one that a table gives. A block is a few vectors of
// the source, along the innermost loop.
#include "engine/schedule.h"

typedef enum { REVERSED, EVERY_OTHER, EVERY_THIRD, EVERY_FOURTH, THREE_OF_FOUR } pattern;

SW_TEMPLATE size_t block_vectors(pattern pattern) { return pattern == EVERY_THIRD ? 6 : 4; }

SW_TEMPLATE sw_vector reversed(sw_vector v, size_t width) {
  switch (width) {
    case 1: return sw_swizzle(v, (sw_vector){15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0});
    case 2: return sw_swizzle(v, (sw_vector){14, 15, 12, 13, 10, 11, 8, 9, 6, 7, 4, 5, 2, 3, 0, 1});
    case 4: return SW_SHUFFLE(sw_u32x4, v, v, 3, 2, 1, 0);
    default: return SW_SHUFFLE(sw_u64x2, v, v, 1, 0);
  }
}

// Every third lane of three vectors.
SW_TEMPLATE sw_vector thirds(const sw_vector *v, size_t width) {
  const sw_vector bytes = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  sw_vector places = bytes + 2 * (bytes & (uint8_t)-width);
  sw_vector result = {0};
  SW_EACH_UP_TO(3, i, 3) {
    sw_vector picks = places - (uint8_t)(i * SW_VECTOR_BYTES);
    result |= sw_swizzle(v[i], picks | (sw_vector)(picks >= SW_VECTOR_BYTES));
  }
  return result;
}

// `lane` is the width of an element, or of a channel.
SW_TEMPLATE void move_blocks(sw_copy_tile tile, pattern pattern, size_t lane) {
  size_t count = block_vectors(pattern);
  if (pattern == REVERSED) tile.from += (ptrdiff_t)lane - (ptrdiff_t)(count * SW_VECTOR_BYTES);
  SW_EACH_BLOCK(block, tile) {
    const char *from = block.from;
    char *to = block.to;
    sw_vector v[SW_MAX_VECTORS];
    SW_EACH(i, count) v[i] = sw_load(from + i * SW_VECTOR_BYTES);
    switch (pattern) {
      case REVERSED:
        SW_EACH(i, count) sw_store(to + i * SW_VECTOR_BYTES, reversed(v[count - 1 - i], lane));
        break;
      case EVERY_OTHER:
        sw_store(to, sw_even_lanes(v[0], v[1], lane));
        sw_store(to + SW_VECTOR_BYTES, sw_even_lanes(v[2], v[3], lane));
        break;
      case EVERY_THIRD:
        sw_store(to, thirds(v, lane));
        sw_store(to + SW_VECTOR_BYTES, thirds(v + 3, lane));
        break;
      case EVERY_FOURTH:
        sw_store(to, sw_even_lanes(sw_even_lanes(v[0], v[1], 2 * lane),
                                   sw_even_lanes(v[2], v[3], 2 * lane), lane));
        break;
      case THREE_OF_FOUR: sw_store_three_of_four(to, v, lane); break;
    }
  }
}

// A loop that is not a few whole blocks, and not long either, is better left to `shuffle`.
static bool take_blocks(sw_schedule *schedule, pattern pattern) {
  const sw_loop *inner = &schedule->nest.loops[0];
  int64_t block = (int64_t)block_vectors(pattern) * SW_VECTOR_BYTES / sw_distance(inner, SW_FROM);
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
      !take_blocks(schedule, REVERSED)) {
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

// The width of an element, the distance from one to the next, the pattern and its lane.
// clang-format off
#define EACH_STEP(X)                                                                   \
  X(1, 2, EVERY_OTHER, 1) X(2, 4, EVERY_OTHER, 2) X(4, 8, EVERY_OTHER, 4) X(8, 16, EVERY_OTHER, 8) \
  X(1, 3, EVERY_THIRD, 1) X(2, 6, EVERY_THIRD, 2) X(4, 12, EVERY_THIRD, 4)             \
  X(1, 4, EVERY_FOURTH, 1) X(2, 8, EVERY_FOURTH, 2)                                    \
  X(3, 4, THREE_OF_FOUR, 1) X(6, 8, THREE_OF_FOUR, 2) X(12, 16, THREE_OF_FOUR, 4)
// clang-format on

#define DEFINE(width, stride, pattern, lane)                         \
  static void move_##width##_of_##stride(const sw_copy_tile *tile) { \
    move_blocks(*tile, pattern, lane);                               \
  }
EACH_STEP(DEFINE)

typedef struct {
  int width, stride;
  pattern pattern;
  void (*move)(const sw_copy_tile *tile);
} step;

static bool plan_step(sw_schedule *schedule, sw_workspace *workspace) {
#define ROW(width, stride, pattern, lane) {width, stride, pattern, move_##width##_of_##stride},
  static const step steps[] = {EACH_STEP(ROW)};
  for (const step *s = steps; s < steps + sizeof steps / sizeof *steps; s++) {
    if (s->width != schedule->width || s->stride != schedule->nest.loops[0].strides[SW_FROM])
      continue;
    if (!take_blocks(schedule, s->pattern)) return false;
    schedule->context = s;
    schedule->excess[SW_FROM] = (size_t)(s->stride - s->width);
    sw_schedule_tiles(schedule, SW_MAX_TILE_BLOCKS, 0, workspace);
    return true;
  }
  return false;
}

static void move_stepped(const sw_schedule *schedule, const sw_copy_tile *tile) {
  ((const step *)schedule->context)->move(tile);
}

const sw_copy_kernel sw_copy_step = {
    "step", "loads whole vectors, and drops the unwanted elements in registers", true, plan_step,
    move_stepped};
