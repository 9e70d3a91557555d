#include "engine/recipe.h"

enum { NO_PICK = 0xff };

// Where each byte of a group lies, in the order of the destination.
typedef struct {
  ptrdiff_t to[SW_MAX_GROUP_BYTES], from[SW_MAX_GROUP_BYTES];
  size_t count;
  ptrdiff_t lowest, highest;  // in the source
} byte_list;

// The analyzer cannot tell that a list has at least one byte, and is filled up to its count.
// NOLINTBEGIN(clang-analyzer-core.UndefinedBinary*,clang-analyzer-core.uninitialized.*)
static bool list_bytes(const sw_schedule *schedule, int last, size_t indices, byte_list *bytes) {
  // Further apart, the offsets of a meta tensor could overflow.
  enum { FARTHEST = (1 << 30) / SW_MAX_GROUP_BYTES };
  size_t count = (size_t)schedule->width;
  for (size_t i = 0; i < count; i++) bytes->to[i] = bytes->from[i] = (ptrdiff_t)i;
  bytes->lowest = 0;
  bytes->highest = (ptrdiff_t)count - 1;
  for (int d = 0; d <= last; d++) {
    const sw_loop *loop = &schedule->nest.loops[d];
    size_t size = d < last ? (size_t)loop->size : indices;
    if (size == 1) continue;
    if (count * size > SW_MAX_GROUP_BYTES || (uint64_t)loop->strides[SW_TO] > FARTHEST ||
        (uint64_t)sw_distance(loop, SW_FROM) > FARTHEST) {
      return false;
    }
    ptrdiff_t to_stride = (ptrdiff_t)loop->strides[SW_TO];
    ptrdiff_t from_stride = (ptrdiff_t)loop->strides[SW_FROM];
    for (size_t i = count; i < count * size; i++) {
      bytes->to[i] = bytes->to[i - count] + to_stride;
      bytes->from[i] = bytes->from[i - count] + from_stride;
    }
    count *= size;
    *(from_stride < 0 ? &bytes->lowest : &bytes->highest) += (ptrdiff_t)(size - 1) * from_stride;
  }
  bytes->count = count;
  return true;
}

// Covers bytes `first` to `end` with loads. Each starts at the lowest byte that is still missing,
// or earlier if it would otherwise leave the group.
static bool choose_loads(const byte_list *bytes, size_t first, size_t end, sw_recipe *recipe) {
  ptrdiff_t last_start = bytes->highest + 1 - SW_VECTOR_BYTES;
  if (last_start < bytes->lowest) last_start = bytes->lowest;
  recipe->gaps = ~(sw_vector){0};
  ptrdiff_t covered_below = bytes->lowest;
  for (recipe->loads = 0;; recipe->loads++) {
    ptrdiff_t start = PTRDIFF_MAX;
    for (size_t i = first; i < end; i++) {
      if (bytes->from[i] >= covered_below && bytes->from[i] < start) start = bytes->from[i];
    }
    if (start == PTRDIFF_MAX) return true;
    if (recipe->loads == SW_MAX_RECIPE_LOADS) return false;
    if (start > last_start) start = last_start;
    covered_below = start + SW_VECTOR_BYTES;
    sw_vector *picks = &recipe->picks[recipe->loads];
    *picks = (sw_vector){0} + NO_PICK;
    for (size_t i = first; i < end; i++) {
      size_t pick = (size_t)(bytes->from[i] - start);
      if (pick < SW_VECTOR_BYTES)
        ((uint8_t *)picks)[bytes->to[i] - recipe->store_offset] = (uint8_t)pick;
    }
    recipe->gaps &= (sw_vector)(*picks == NO_PICK);
    recipe->load_offsets[recipe->loads] = start;
  }
}

static size_t short_of_a_vector(ptrdiff_t bytes) {
  return bytes < SW_VECTOR_BYTES ? (size_t)(SW_VECTOR_BYTES - bytes) : 0;
}

bool sw_write_recipes(const sw_schedule *schedule, int loop, size_t indices,
                      sw_group_recipes *group) {
  byte_list bytes;
  if (!list_bytes(schedule, loop, indices, &bytes)) return false;
  bool is_dense = (size_t)bytes.to[bytes.count - 1] == bytes.count - 1;
  group->count = 0;
  for (size_t first = 0, end = 0; end < bytes.count; first = end) {
    if (group->count == SW_MAX_RECIPES) return false;
    // The last vector of a dense group moves back, so that it has no gap.
    if (is_dense && first > 0 && first + SW_VECTOR_BYTES > bytes.count) {
      first = bytes.count - SW_VECTOR_BYTES;
    }
    sw_recipe *recipe = &group->recipes[group->count++];
    recipe->store_offset = bytes.to[first];
    while (end < bytes.count && bytes.to[end] - bytes.to[first] < SW_VECTOR_BYTES) end++;
    if (!choose_loads(&bytes, first, end, recipe)) return false;
    group->excess[SW_TO] = short_of_a_vector(bytes.to[end - 1] + 1 - bytes.to[first]);
  }
  group->excess[SW_FROM] = short_of_a_vector(bytes.highest + 1 - bytes.lowest);
  return true;
}
// NOLINTEND(clang-analyzer-core.UndefinedBinary*,clang-analyzer-core.uninitialized.*)
