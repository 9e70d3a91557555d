// The copy kernel from a dense run to every second, third or fourth element: the inverse of `step`.
// A block is a run of more than a vector of the source.
#include "engine/schedule.h"
#include "engine/spaced_lanes.h"

enum { MAX_STEP = 4, LONGEST_RUN = 4096 };

// A load that overlaps a recent store has to wait for that. So the vectors at the end of a run,
// which overlap those before, are loaded first, and stop at the last element.
SW_TEMPLATE void spread_runs(sw_copy_tile tile, size_t length, size_t width, size_t step) {
  size_t last = length * width - SW_VECTOR_BYTES;
  size_t gap = (step - 1) * width;
  SW_EACH_BLOCK(block, tile) {
    char *end = sw_opaque(block.to + last * step - gap);
    sw_vector lanes = sw_load(block.from + last);
    sw_vector ending[MAX_STEP];
    SW_EACH(i, step) {
      ending[i] = sw_merge_spaced(sw_load(end + i * SW_VECTOR_BYTES), lanes, i, gap, width, step);
    }
    char *to = block.to;
    const char *from = block.from;
    do {
      lanes = sw_load(from);
      SW_EACH(i, step) {
        char *vector = to + i * SW_VECTOR_BYTES;
        sw_store(vector, sw_merge_spaced(sw_load(vector), lanes, i, 0, width, step));
      }
      to = sw_opaque(to + step * SW_VECTOR_BYTES);
      from += SW_VECTOR_BYTES;
    } while (from < block.from + last);
    SW_EACH(i, step) sw_store(end + i * SW_VECTOR_BYTES, ending[i]);
  }
}

// The width of an element, and how many elements there are from one to the next.
#define EACH_SPREAD(X) X(1, 2) X(1, 3) X(1, 4) X(2, 2) X(2, 3) X(2, 4) X(4, 2)

#define DEFINE(width, step)                                                         \
  static void spread_##width##_by_##step(const sw_copy_tile *tile, size_t length) { \
    spread_runs(*tile, length, width, step);                                        \
  }
EACH_SPREAD(DEFINE)

typedef struct {
  int64_t width, step;
  void (*move)(const sw_copy_tile *tile, size_t length);
} spreader;

static bool plan_spread(sw_schedule *schedule, sw_workspace *workspace) {
#define ROW(width, step) {width, step, spread_##width##_by_##step},
  static const spreader spreaders[] = {EACH_SPREAD(ROW)};
  const sw_loop *inner = &schedule->nest.loops[0];
  for (const spreader *s = spreaders; s < spreaders + sizeof spreaders / sizeof *spreaders; s++) {
    if (s->width != schedule->width || inner->strides[SW_TO] != s->step * s->width) continue;
    int64_t lanes = SW_VECTOR_BYTES / s->width;
    if (inner->strides[SW_FROM] != s->width || inner->size <= lanes) return false;
    schedule->context = s;
    schedule->block[0] = sw_even_step(inner->size, LONGEST_RUN, lanes);
    schedule->order.columns = (size_t)lanes;
    sw_schedule_tiles(schedule, SW_LONGEST_CALL / (size_t)schedule->block[0], 0, workspace);
    return true;
  }
  return false;
}

static void spread(const sw_schedule *schedule, const sw_copy_tile *tile) {
  ((const spreader *)schedule->context)->move(tile, (size_t)schedule->block[0]);
}

const sw_copy_kernel sw_copy_spread = {
    "scatter", "loads whole vectors, and spreads each between the gaps of the destination", true,
    plan_spread, spread};
