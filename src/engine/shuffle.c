// Builds each vector of the destination from a few swizzled loads. The picks are worked out when
// the copy is planned, so one loop serves any reversal, short step, or selection and order of a
// few channels, at every width.
#include "engine/route.h"

// The steps that one recipe takes before the next has its turn, while their bytes are in the cache.
enum { STEPS_PER_TURN = 64 };
// The steps in one round of a loop, where each is too short to repay the loop.
enum { BATCH = 4 };
// From this many groups on, a row repays the planning of several vectors.
enum { LONG_ROW = 128 };
// The time of one element moved on its own. A vector takes about that for its store and each load.
enum { COST_OF_A_MOVE = 16 };

// The source offset of each byte of one step's groups.
static void trace_bytes(const sw_route *route, int group_loops, int64_t *offsets) {
  size_t count = (size_t)route->width;
  for (size_t i = 0; i < count; i++) offsets[i] = (int64_t)i;
  for (int d = 0; d <= group_loops; d++) {
    const sw_loop *loop = &route->nest.loops[d];
    size_t total = count * (d < group_loops ? (size_t)loop->size : route->shuffle.groups);
    for (size_t i = count; i < total; i++) offsets[i] = offsets[i - count] + loop->strides[SW_FROM];
    count = total;
  }
}

// Covers a vector's offsets with loads. Each starts at the first byte not yet covered, in the
// direction of travel, so that what it reads in excess lies towards the groups still to come.
static bool cover_with_loads(sw_shuffle *shuffle, sw_recipe *recipe, const int64_t *offsets,
                             size_t count, int64_t group_stride) {
  int64_t direction = group_stride < 0 ? -1 : 1;
  int64_t farthest = INT64_MIN;
  for (size_t i = 0; i < count; i++) {
    if (offsets[i] * direction > farthest) farthest = offsets[i] * direction;
  }
  int64_t covered = INT64_MIN;
  for (size_t load = 0; load < SW_MAX_SHUFFLE_LOADS; load++) {
    if (covered >= farthest) {
      // Another recipe may need more loads. This one then repeats its last.
      recipe->picks[load] = recipe->picks[load - 1];
      recipe->load_offsets[load] = recipe->load_offsets[load - 1];
      continue;
    }
    int64_t first = load > 0 ? farthest - 15 : farthest;
    for (size_t i = 0; i < count; i++) {
      if (offsets[i] * direction > covered) first = sw_smaller(first, offsets[i] * direction);
    }
    covered = first + 15;
    if (load >= shuffle->loads) shuffle->loads = load + 1;
    int64_t start = direction > 0 ? first : -covered;
    uint8_t *picks = (uint8_t *)&recipe->picks[load];
    for (size_t i = 0; i < SW_VECTOR_BYTES; i++) {
      picks[i] = i < count && (uint64_t)(offsets[i] - start) < 16 ? offsets[i] - start : 0xff;
    }
    recipe->load_offsets[load] = (ptrdiff_t)start;
  }
  if (covered > farthest) {
    size_t for_loads = (size_t)((covered - farthest - 1) / (group_stride * direction)) + 1;
    if (for_loads > shuffle->margin) shuffle->margin = for_loads;
  }
  return covered >= farthest;
}

static bool try_groups(sw_route *route, int group_loops, size_t groups) {
  sw_shuffle *shuffle = &route->shuffle;
  const sw_loop *along = &route->nest.loops[group_loops];
  int64_t offsets[SW_MAX_GROUP_BYTES] = {0};
  if (along->size < (int64_t)groups) return false;
  size_t bytes = groups * shuffle->group_bytes;
  size_t count = bytes < SW_VECTOR_BYTES ? bytes : SW_VECTOR_BYTES;
  shuffle->groups = groups;
  shuffle->loads = shuffle->vectors = 0;
  shuffle->margin = bytes < SW_VECTOR_BYTES ? (15 - bytes) / shuffle->group_bytes + 1 : 0;
  trace_bytes(route, group_loops, offsets);
  for (size_t i = 0; i < bytes; i++) shuffle->byte_offsets[i] = (ptrdiff_t)offsets[i];
  for (size_t at = 0; at < bytes; at += SW_VECTOR_BYTES) {
    sw_recipe *recipe = &shuffle->recipes[shuffle->vectors++];
    recipe->store_offset = at < bytes - count ? at : bytes - count;
    if (!cover_with_loads(shuffle, recipe, offsets + recipe->store_offset, count,
                          along->strides[SW_FROM]))
      return false;
  }
  return (uint64_t)along->size >= groups + 2 * (uint64_t)shuffle->margin;
}

bool sw_shuffle_prepare(sw_route *route, int group_loops) {
  sw_shuffle *shuffle = &route->shuffle;
  const sw_loop *along = &route->nest.loops[group_loops];
  if (along->strides[SW_FROM] == 0) return false;
  if (group_loops == 0 && sw_distance(along, SW_FROM) > SW_VECTOR_BYTES) return false;
  shuffle->group_bytes = (size_t)along->strides[SW_TO];
  shuffle->group_stride = (ptrdiff_t)along->strides[SW_FROM];

  // A step takes the groups that one load brings, that fill one vector, or that fill a few.
  size_t in_one_vector = SW_VECTOR_BYTES / shuffle->group_bytes;
  size_t in_one_load = (size_t)(SW_VECTOR_BYTES / sw_distance(along, SW_FROM));
  bool one_load_pays = in_one_load < in_one_vector && 2 * in_one_load > in_one_vector;
  bool several_pay = along->size >= LONG_ROW && SW_VECTOR_BYTES % shuffle->group_bytes != 0;
  size_t in_several = several_pay ? SW_MAX_GROUP_BYTES / shuffle->group_bytes : in_one_vector == 0;
  size_t choices[] = {one_load_pays ? in_one_load : 0, in_one_vector, in_several};
  size_t best = 0;
  size_t least_cost = COST_OF_A_MOVE * shuffle->group_bytes / (size_t)route->width + 1;
  for (size_t i = 0; i < sizeof choices / sizeof *choices; i++) {
    if (choices[i] == 0 || !try_groups(route, group_loops, choices[i])) continue;
    size_t cost = COST_OF_A_MOVE * shuffle->vectors * (1 + shuffle->loads) / choices[i];
    if (cost >= least_cost) continue;
    best = choices[i];
    least_cost = cost;
    if (i > 0 && shuffle->loads == 1) break;
  }
  return best > 0 && (best == shuffle->groups || try_groups(route, group_loops, best));
}

// Follows a recipe for a whole number of `batch`es of steps.
SW_TEMPLATE void follow(const sw_shuffle *shuffle, const sw_recipe *recipe, char *to,
                        const char *from, size_t steps, size_t loads, size_t batch) {
  sw_vector picks[SW_MAX_SHUFFLE_LOADS];
  ptrdiff_t offsets[SW_MAX_SHUFFLE_LOADS];
  SW_EACH(k, loads) {
    picks[k] = recipe->picks[k];
    offsets[k] = recipe->load_offsets[k] - recipe->load_offsets[0];
  }
  size_t to_advance = shuffle->groups * shuffle->group_bytes;
  ptrdiff_t from_advance = (ptrdiff_t)shuffle->groups * shuffle->group_stride;
  from += recipe->load_offsets[0];
  to += recipe->store_offset;
  for (; steps > 0; steps -= batch) {
    SW_EACH(i, batch) {
      sw_vector result = {0};
      SW_EACH(k, loads) result |= sw_swizzle(sw_load(from + offsets[k]), picks[k]);
      sw_store(to, result);
      to = sw_opaque(to + to_advance);
      from = sw_opaque(from + from_advance);
    }
  }
}

static void take_steps(const sw_shuffle *shuffle, char *to, const char *from, size_t steps) {
  size_t most = shuffle->vectors > 1 ? STEPS_PER_TURN : steps;
  for (size_t done = 0, turn; done < steps; done += turn) {
    turn = steps - done < most ? steps - done : most;
    if (turn >= BATCH) turn -= turn % BATCH;
    char *target = to + done * shuffle->groups * shuffle->group_bytes;
    const char *source = from + (ptrdiff_t)(done * shuffle->groups) * shuffle->group_stride;
    for (size_t i = 0; i < shuffle->vectors; i++) {
      const sw_recipe *recipe = &shuffle->recipes[i];
      switch (turn < BATCH ? SW_MAX_SHUFFLE_LOADS : shuffle->loads) {
        case 1: follow(shuffle, recipe, target, source, turn, 1, BATCH); break;
        case 2: follow(shuffle, recipe, target, source, turn, 2, BATCH); break;
        case 3: follow(shuffle, recipe, target, source, turn, 3, BATCH / 2); break;
        default: follow(shuffle, recipe, target, source, turn, SW_MAX_SHUFFLE_LOADS, 1); break;
      }
    }
  }
}

static void move_groups(const sw_shuffle *shuffle, char *to, const char *from, size_t count) {
  size_t bytes = shuffle->group_bytes;
  for (size_t group = 0; group < count; group++) {
    const char *source = from + (ptrdiff_t)group * shuffle->group_stride;
    for (size_t i = 0; i < bytes; i++) *to++ = source[shuffle->byte_offsets[i]];
  }
}

void sw_copy_shuffle(const sw_route *route, const sw_patch *patch) {
  const sw_shuffle *shuffle = &route->shuffle;
  size_t groups = patch->columns * (size_t)route->width / shuffle->group_bytes;
  size_t steps = groups > shuffle->margin ? (groups - shuffle->margin) / shuffle->groups : 0;
  size_t done = steps * shuffle->groups;
  // Without a margin, one more step that overlaps the last can finish the row.
  bool overlaps = shuffle->margin == 0 && steps > 0;
  size_t tail = overlaps ? groups - shuffle->groups : done;
  for (ptrdiff_t row = 0; row < (ptrdiff_t)patch->rows; row++) {
    char *to = patch->to + row * sw_row_stride(route, SW_TO);
    const char *from = patch->from + row * sw_row_stride(route, SW_FROM);
    take_steps(shuffle, to, from, steps);
    if (done == groups) continue;
    to += tail * shuffle->group_bytes;
    from += (ptrdiff_t)tail * shuffle->group_stride;
    if (overlaps) {
      take_steps(shuffle, to, from, 1);
    } else {
      move_groups(shuffle, to, from, groups - done);
    }
  }
}
