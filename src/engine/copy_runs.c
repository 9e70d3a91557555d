// The copy kernels whose block is one run along the innermost loop, moved an element at a time.
#include "engine/move.h"
#include "engine/schedule.h"

enum {
  LEAST_LOOPED = 12,  // below this many elements, a table of them is faster than a loop
  FEW_ELEMENTS = 64,  // up to this many, planning a better kernel takes longer than the copy
  WIDE_ELEMENT = 32,  // from this many bytes on, the order of the elements hardly matters
};

// ---- One dense run ----

static bool plan_dense(sw_schedule *schedule, sw_workspace *workspace) {
  sw_schedule_tiles(schedule, 1, 0, workspace);
  return true;
}

static void move_dense(const sw_schedule *schedule, const sw_copy_tile *tile) {
  sw_move_run(tile->to, tile->from, (size_t)schedule->width);
}

const sw_copy_kernel sw_copy_dense = {"dense", "moves all the bytes as one run", true, plan_dense,
                                      move_dense};

// ---- One element, repeated ----

static bool take_runs(sw_schedule *schedule, sw_workspace *workspace) {
  schedule->block[0] = schedule->nest.loops[0].size;
  sw_schedule_tiles(schedule, SW_MAX_TILE_BLOCKS / 4, 0, workspace);
  return true;
}

static bool plan_broadcast(sw_schedule *schedule, sw_workspace *workspace) {
  const sw_loop *inner = &schedule->nest.loops[0];
  int64_t width = schedule->width;
  if (inner->strides[SW_FROM] != 0 || inner->strides[SW_TO] != width) return false;
  if (width > SW_VECTOR_BYTES || width <= 0) return false;
  if (schedule->nest.depth > 1 && inner->size <= SW_VECTOR_BYTES / width) return false;
  schedule->order.columns = (size_t)(SW_VECTOR_BYTES / width);
  return take_runs(schedule, workspace);
}

static void move_broadcast(const sw_schedule *schedule, const sw_copy_tile *tile) {
  size_t width = (size_t)schedule->width;
  sw_copy_tile rest = *tile;
  SW_EACH_BLOCK(block, rest) {
    sw_fill_run(block.to, block.from, width, (size_t)schedule->block[0] * width);
  }
}

const sw_copy_kernel sw_copy_broadcast = {
    "broadcast", "fills a vector with one element, and stores it again and again", true,
    plan_broadcast, move_broadcast};

// ---- Evenly spaced elements ----

SW_TEMPLATE void move_runs_as(const sw_schedule *schedule, sw_copy_tile tile, size_t width,
                              int access) {
  ptrdiff_t to_stride = (ptrdiff_t)schedule->nest.loops[0].strides[SW_TO];
  ptrdiff_t from_stride = (ptrdiff_t)schedule->nest.loops[0].strides[SW_FROM];
  size_t length = (size_t)schedule->block[0];
  SW_EACH_BLOCK(block, tile) {
    char *to = block.to;
    const char *from = block.from;
    size_t left = length;
    for (; access > 0 && left >= 4; left -= 4) {
      SW_EACH(i, 4) {
        sw_move(to, from, width, access);
        to = sw_opaque(to + to_stride);
        from = sw_opaque(from + from_stride);
      }
    }
    for (; left > 0; left--, to += to_stride, from += from_stride) sw_move(to, from, width, access);
  }
}

static void move_runs(const sw_schedule *schedule, const sw_copy_tile *tile) {
  size_t width = (size_t)schedule->width;
  SW_WITH_ACCESS(width, move_runs_as, schedule, *tile, width);
}

static bool take_elements(sw_schedule *schedule, sw_workspace *workspace) {
  schedule->order.columns = 1;
  return take_runs(schedule, workspace);
}

static bool has_long_runs(const sw_loop_nest *nest) {
  return nest->depth == 1 || (nest->loops[0].size >= LEAST_LOOPED && sw_crossing_loop(nest, 0) < 0);
}

static bool plan_rows(sw_schedule *schedule, sw_workspace *workspace) {
  const sw_loop_nest *nest = &schedule->nest;
  if (schedule->width < SW_VECTOR_BYTES) return false;
  return (schedule->width >= WIDE_ELEMENT || !sw_has_more_than(nest, FEW_ELEMENTS) ||
          has_long_runs(nest)) &&
         take_elements(schedule, workspace);
}

static bool plan_few(sw_schedule *schedule, sw_workspace *workspace) {
  return !sw_has_more_than(&schedule->nest, FEW_ELEMENTS) && take_elements(schedule, workspace);
}

// Elements of an odd width are left to `tiles`, where it can move each in one wider access.
static bool plan_scalar(sw_schedule *schedule, sw_workspace *workspace) {
  uint64_t width = (uint64_t)schedule->width;
  if ((width & (width - 1)) && schedule->nest.loops[0].strides[SW_TO] == schedule->width)
    return false;
  return has_long_runs(&schedule->nest) && take_elements(schedule, workspace);
}

const sw_copy_kernel sw_copy_rows = {"rows", "moves one dense row after another, in whole vectors",
                                     true, plan_rows, move_runs};
const sw_copy_kernel sw_copy_few = {"scalar", "moves one element at a time, since there are so few",
                                    false, plan_few, move_runs};
const sw_copy_kernel sw_copy_scalar = {
    "scalar", "moves one element at a time, since they lie too far apart for vectors", false,
    plan_scalar, move_runs};
