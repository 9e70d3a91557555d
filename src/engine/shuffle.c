// Builds each vector of the destination from a few swizzled loads. The picks are worked out when
// the copy is planned, so one loop serves any reversal, short step, or selection and order of a
// few channels, at every width.
#include "engine/route.h"

// The source offset of each byte of one vector's groups.
static void trace_bytes(const sw_route *route, int group_loops, int64_t *offsets) {
  size_t count = (size_t)route->width;
  SW_ROLLED
  for (size_t i = 0; i < count; i++) offsets[i] = (int64_t)i;
  for (int d = 0; d <= group_loops; d++) {
    const sw_loop *loop = &route->nest.loops[d];
    size_t total = count * (d < group_loops ? (size_t)loop->size : route->shuffle.groups);
    SW_ROLLED
    for (size_t i = count; i < total; i++) offsets[i] = offsets[i - count] + loop->strides[SW_FROM];
    count = total;
  }
}

// Covers the offsets with loads. Each starts at the first byte not yet covered, in the direction of
// travel, so that what it reads in excess lies towards the groups still to come.
static bool cover_with_loads(sw_shuffle *shuffle, const int64_t *offsets, int64_t group_stride) {
  size_t count = shuffle->groups * shuffle->group_bytes;
  int64_t direction = group_stride < 0 ? -1 : 1;
  int64_t farthest = INT64_MIN;
  SW_ROLLED
  for (size_t i = 0; i < count; i++) {
    if (offsets[i] * direction > farthest) farthest = offsets[i] * direction;
  }
  int64_t covered = INT64_MIN;
  for (shuffle->loads = 0; covered < farthest; shuffle->loads++) {
    if (shuffle->loads == SW_MAX_SHUFFLE_LOADS) return false;
    int64_t first = shuffle->loads > 0 ? farthest - 15 : farthest;
    SW_ROLLED
    for (size_t i = 0; i < count; i++) {
      if (offsets[i] * direction > covered) first = sw_smaller(first, offsets[i] * direction);
    }
    covered = first + 15;
    int64_t start = direction > 0 ? first : -covered;
    uint8_t picks[SW_VECTOR_BYTES];
    SW_ROLLED
    for (size_t i = 0; i < SW_VECTOR_BYTES; i++) {
      picks[i] = i < count && (uint64_t)(offsets[i] - start) < 16 ? offsets[i] - start : 0xff;
    }
    shuffle->picks[shuffle->loads] = sw_load(picks);
    shuffle->load_offsets[shuffle->loads] = (ptrdiff_t)start;
  }
  shuffle->margin = count < SW_VECTOR_BYTES ? (15 - count) / shuffle->group_bytes + 1 : 0;
  if (covered > farthest) {
    size_t for_loads = (size_t)((covered - farthest - 1) / (group_stride * direction)) + 1;
    if (for_loads > shuffle->margin) shuffle->margin = for_loads;
  }
  return true;
}

// The time of one vector, in units of about one element moved on its own.
static size_t cost_of(int loads) { return 1 + (size_t)loads; }

static bool try_groups(sw_route *route, int group_loops, size_t groups) {
  sw_shuffle *shuffle = &route->shuffle;
  const sw_loop *along = &route->nest.loops[group_loops];
  int64_t offsets[SW_VECTOR_BYTES] = {0};
  if (along->size < (int64_t)groups) return false;
  shuffle->groups = groups;
  trace_bytes(route, group_loops, offsets);
  for (size_t i = 0; i < SW_VECTOR_BYTES; i++) shuffle->byte_offsets[i] = (ptrdiff_t)offsets[i];
  return cover_with_loads(shuffle, offsets, along->strides[SW_FROM]) &&
         (uint64_t)along->size >= groups + 2 * (uint64_t)shuffle->margin;
}

bool sw_shuffle_prepare(sw_route *route, int group_loops) {
  sw_shuffle *shuffle = &route->shuffle;
  const sw_loop *along = &route->nest.loops[group_loops];
  if (along->strides[SW_FROM] == 0) return false;
  if (group_loops == 0 && sw_distance(along, SW_FROM) > SW_VECTOR_BYTES) return false;
  shuffle->group_bytes = (size_t)along->strides[SW_TO];
  shuffle->group_stride = (ptrdiff_t)along->strides[SW_FROM];

  // A full vector is best, unless nearly as many groups come from a single load.
  size_t groups = SW_VECTOR_BYTES / shuffle->group_bytes;
  size_t in_one_load = (size_t)(SW_VECTOR_BYTES / sw_distance(along, SW_FROM));
  bool prefers_one_load = in_one_load < groups && in_one_load * cost_of(2) > groups * cost_of(1);
  if (!try_groups(route, group_loops, prefers_one_load ? in_one_load : groups)) return false;

  return cost_of(shuffle->loads) * (size_t)route->width <= shuffle->groups * shuffle->group_bytes;
}

SW_TEMPLATE void shuffle_vectors(const sw_shuffle *shuffle, char *to, const char *from,
                                 size_t count, int loads) {
  sw_vector picks[SW_MAX_SHUFFLE_LOADS];
  ptrdiff_t offsets[SW_MAX_SHUFFLE_LOADS];
  SW_UNROLLED
  for (int k = 0; k < loads; k++) {
    picks[k] = shuffle->picks[k];
    offsets[k] = shuffle->load_offsets[k];
  }
  size_t to_advance = shuffle->groups * shuffle->group_bytes;
  ptrdiff_t from_advance = (ptrdiff_t)shuffle->groups * shuffle->group_stride;
  SW_ROLLED
  for (ptrdiff_t at = 0; count > 0; count--, at += from_advance, to += to_advance) {
    sw_vector result = {0};
    SW_UNROLLED
    for (int k = 0; k < loads; k++) result |= sw_swizzle(sw_load(from + offsets[k] + at), picks[k]);
    sw_store(to, result);
  }
}

static void move_groups(const sw_shuffle *shuffle, char *to, const char *from, size_t count) {
  size_t bytes = shuffle->group_bytes;
  for (size_t group = 0; group < count; group++) {
    const char *source = from + (ptrdiff_t)group * shuffle->group_stride;
    SW_ROLLED
    for (size_t i = 0; i < bytes; i++) *to++ = source[shuffle->byte_offsets[i]];
  }
}

SW_TEMPLATE void shuffle_rows(const sw_route *route, sw_patch patch, int loads) {
  const sw_shuffle *shuffle = &route->shuffle;
  size_t groups = patch.columns * (size_t)route->width / shuffle->group_bytes;
  size_t vectors = groups > shuffle->margin ? (groups - shuffle->margin) / shuffle->groups : 0;
  size_t done = vectors * shuffle->groups;
  // Without a margin, one more vector that overlaps the last can finish the row.
  bool overlaps = shuffle->margin == 0 && vectors > 0;
  size_t tail = overlaps ? groups - shuffle->groups : done;
  for (ptrdiff_t row = 0; row < (ptrdiff_t)patch.rows; row++) {
    char *to = patch.to + row * sw_row_stride(route, SW_TO);
    const char *from = patch.from + row * sw_row_stride(route, SW_FROM);
    shuffle_vectors(shuffle, to, from, vectors, loads);
    if (done == groups) continue;
    to += tail * shuffle->group_bytes;
    from += (ptrdiff_t)tail * shuffle->group_stride;
    if (overlaps) {
      shuffle_vectors(shuffle, to, from, 1, loads);
    } else {
      move_groups(shuffle, to, from, groups - done);
    }
  }
}

void sw_copy_shuffle(const sw_route *route, const sw_patch *patch) {
  switch (route->shuffle.loads) {
    case 1: shuffle_rows(route, *patch, 1); break;
    case 2: shuffle_rows(route, *patch, 2); break;
    case 3: shuffle_rows(route, *patch, 3); break;
    default: shuffle_rows(route, *patch, 4); break;
  }
}
