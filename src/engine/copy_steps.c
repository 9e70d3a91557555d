// The copy kernels between a dense run and one that is mirrored, or that takes every second, third
// or fourth element. The compiler knows their picks, and an engine runs a constant shuffle in fewer
// instructions than one that a table gives.
//
// A block is a run that takes more than one vector on its dense side. Its last vector moves back to
// end where the run does, so nothing outside the run is touched.
#include "engine/schedule.h"
#include "engine/spaced_lanes.h"

enum { MAX_STEP = 4, LONGEST_RUN = 4096 };

SW_TEMPLATE sw_vector mirrored(sw_vector v, size_t width) {
  if (width == 4) return SW_SHUFFLE(sw_u32x4, v, v, 3, 2, 1, 0);
  if (width == 8) return SW_SHUFFLE(sw_u64x2, v, v, 1, 0);
  return sw_swizzle(v, SW_BYTE_INDICES ^ (uint8_t)(SW_VECTOR_BYTES - width));
}

// Fills `count` vectors with elements that lie `step` apart. `from` is the lowest of those.
SW_TEMPLATE void pick(char *to, const char *from, size_t count, size_t width, int step) {
  sw_vector v[SW_MAX_VECTORS];
  SW_EACH_UP_TO(4, i, count) {
    v[i] = step < 0 ? mirrored(sw_load(from + (count - 1 - i) * SW_VECTOR_BYTES), width)
                    : sw_load_spaced(from + i * step * SW_VECTOR_BYTES, width, (size_t)step,
                                     SW_VECTOR_BYTES / width);
  }
  SW_EACH_UP_TO(4, i, count) sw_store(to + i * SW_VECTOR_BYTES, v[i]);
}

// Moves `count` vectors in each turn.
SW_TEMPLATE void pick_in_turns(sw_copy_tile tile, size_t bytes, size_t count, size_t width,
                               int step) {
  ptrdiff_t turn = (ptrdiff_t)count * SW_VECTOR_BYTES;
  ptrdiff_t last = (ptrdiff_t)bytes - turn;
  if (step < 0) tile.from += (ptrdiff_t)width - turn;
  SW_EACH_BLOCK(block, tile) {
    char *to = block.to;
    const char *from = block.from;
    do {
      pick(to, from, count, width, step);
      to = sw_opaque(to + turn);
      from = sw_opaque(from + step * turn);
    } while (to < block.to + last);
    if (count == 1 || last > 0)
      pick(sw_opaque(block.to + last), sw_opaque(block.from + step * last), count, width, step);
  }
}

// Mirroring is so little work that the loop itself counts. It takes a cache line in each turn,
// unless that would copy much of a short run twice.
SW_TEMPLATE void pick_runs(sw_copy_tile tile, size_t length, size_t width, int step) {
  size_t bytes = length * width;
  if (step < 0 && (bytes % SW_CACHE_LINE == 0 || bytes >= (size_t)4 * SW_CACHE_LINE)) {
    pick_in_turns(tile, bytes, SW_CACHE_LINE / SW_VECTOR_BYTES, width, step);
  } else {
    pick_in_turns(tile, bytes, 1, width, step);
  }
}

// A load that overlaps a recent store has to wait for that. So the vectors at the end of a run,
// which overlap those before, are loaded first.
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

// The width of an element, and the step on the side that is not dense.
#define EACH_MIRROR(X) X(1, 1) X(2, 1) X(4, 1) X(8, 1)
#define EACH_PICK(X) X(1, 2) X(1, 3) X(1, 4) X(2, 2) X(2, 3) X(2, 4) X(4, 2) X(4, 3) X(8, 2)
#define EACH_SPREAD(X) X(1, 2) X(1, 3) X(1, 4) X(2, 2) X(2, 3) X(2, 4) X(4, 2)

#define DEFINE(name, runs, width, step) \
  static void name(const sw_copy_tile *tile, size_t length) { runs(*tile, length, width, step); }
#define DEFINE_MIRROR(width, step) DEFINE(mirror_##width, pick_runs, width, -(step))
#define DEFINE_PICK(width, step) DEFINE(pick_##width##_by_##step, pick_runs, width, step)
#define DEFINE_SPREAD(width, step) DEFINE(spread_##width##_by_##step, spread_runs, width, step)
EACH_MIRROR(DEFINE_MIRROR)
EACH_PICK(DEFINE_PICK)
EACH_SPREAD(DEFINE_SPREAD)

typedef struct {
  int16_t width, to_step, from_step;
  void (*move)(const sw_copy_tile *tile, size_t length);
} stepper;

// The list ends with a width of 0.
static bool choose_stepper(sw_schedule *schedule, const stepper *list) {
  const sw_loop *inner = &schedule->nest.loops[0];
  for (; list->width > 0; list++) {
    int64_t width = list->width;
    if (schedule->width != width || inner->strides[SW_TO] != list->to_step * width ||
        inner->strides[SW_FROM] != list->from_step * width) {
      continue;
    }
    int64_t lanes = SW_VECTOR_BYTES / width;
    if (inner->size <= lanes) return false;
    schedule->context = list;
    schedule->block[0] = sw_even_step(inner->size, LONGEST_RUN, lanes);
    schedule->order.columns = (size_t)lanes;
    return true;
  }
  return false;
}

static bool tile_runs(sw_schedule *schedule, sw_workspace *workspace) {
  sw_schedule_tiles(schedule, SW_LONGEST_CALL / (size_t)schedule->block[0], 0, workspace);
  return true;
}

static bool plan_reverse(sw_schedule *schedule, sw_workspace *workspace) {
#define MIRROR(width, step) {width, 1, -(step), mirror_##width},
  static const stepper mirrors[] = {EACH_MIRROR(MIRROR){0}};
  if (!choose_stepper(schedule, mirrors)) return false;
  // Mirrored rows go last to first, so that the prefetcher sees the source as one falling stream.
  sw_loop_nest *nest = &schedule->nest;
  if (nest->depth > 1 && nest->loops[1].strides[SW_FROM] > 0) sw_nest_reverse(nest, 1);
  return tile_runs(schedule, workspace);
}

static bool plan_step(sw_schedule *schedule, sw_workspace *workspace) {
#define PICK(width, step) {width, 1, step, pick_##width##_by_##step},
  static const stepper picks[] = {EACH_PICK(PICK){0}};
  return choose_stepper(schedule, picks) && tile_runs(schedule, workspace);
}

static bool plan_spread(sw_schedule *schedule, sw_workspace *workspace) {
#define SPREAD(width, step) {width, step, 1, spread_##width##_by_##step},
  static const stepper spreads[] = {EACH_SPREAD(SPREAD){0}};
  return choose_stepper(schedule, spreads) && tile_runs(schedule, workspace);
}

static void move_runs(const sw_schedule *schedule, const sw_copy_tile *tile) {
  ((const stepper *)schedule->context)->move(tile, (size_t)schedule->block[0]);
}

const sw_copy_kernel sw_copy_reverse = {"reverse",
                                        "loads whole vectors, and mirrors each in a register", true,
                                        plan_reverse, move_runs};
const sw_copy_kernel sw_copy_step = {
    "step", "loads whole vectors, and drops the unwanted elements in registers", true, plan_step,
    move_runs};
const sw_copy_kernel sw_copy_spread = {
    "scatter", "loads whole vectors, and spreads each between the gaps of the destination", true,
    plan_spread, move_runs};
