// The copy kernel for narrow elements that change their order and also have gaps between them, such
// as a transposed `[:, ::4]`. No one shuffle does both. So each block goes through a dense buffer
// that is in the order of the side with the gaps: one pass closes or opens the gaps, and the other
// changes the order.
#include "engine/schedule.h"

enum { BUFFER_BYTES = 1 << 17 };
// With fewer elements, planning two copies takes longer than it saves.
enum { LEAST_ELEMENTS = 2048 };
// Wider elements, or elements further apart, move as fast one at a time.
enum { WIDEST = 2, FARTHEST = 8 };

typedef struct {
  sw_schedule passes[2];  // to the buffer and from it
} two_passes;

// How far apart an operand's closest elements lie.
static int64_t spacing(const sw_loop_nest *nest, int operand) {
  int d = sw_nest_tightest(nest, operand, 0);
  return d < 0 ? 0 : sw_distance(&nest->loops[d], operand);
}

// Plans the pass in which the buffer takes the place of `replaced`.
static void plan_pass(const sw_schedule *whole, int replaced, sw_schedule *pass,
                      sw_workspace *workspace) {
  sw_nest_clear(&pass->nest);
  int64_t stride = whole->width;
  for (int d = 0; d < whole->nest.depth; d++) {
    sw_loop *loop = &pass->nest.loops[pass->nest.depth++];
    *loop = whole->nest.loops[d];
    loop->size = whole->block[d];
    loop->strides[replaced] = stride;
    stride *= loop->size;
  }
  sw_nest_simplify(&pass->nest);
  whole->planner(pass, whole->width, workspace);
}

static bool plan_two_passes(sw_schedule *schedule, sw_workspace *workspace) {
  sw_loop_nest *nest = &schedule->nest;
  int64_t width = schedule->width;
  bool collides = nest->loops[0].strides[SW_FROM] % (SW_CACHE_BYTES / SW_CACHE_WAYS / 2) == 0 &&
                  nest->loops[0].size > (int64_t)2 * SW_CACHE_WAYS;
  int64_t widest = collides ? 2 * WIDEST : WIDEST;
  if (width > widest || width <= 0 || !sw_has_more_than(nest, LEAST_ELEMENTS)) return false;
  if (sw_crossing_loop(nest, 0) < 0) return false;
  int gapped = spacing(nest, SW_FROM) > width ? SW_FROM : SW_TO;
  int64_t apart = spacing(nest, gapped);
  // A source that repeats elements has no order to give the buffer.
  for (int d = 0; d < nest->depth; d++) {
    if (nest->loops[d].strides[SW_FROM] == 0) return false;
  }
  if (apart <= width || apart > 4 * widest) return false;

  sw_nest_sort(nest, gapped);
  sw_nest_grow_tile(nest, (size_t)(BUFFER_BYTES / width), 0);
  for (int d = 0; d < nest->depth; d++) {
    schedule->block[d] = nest->loops[d].step;
    if (nest->loops[d].strides[gapped] < 0) sw_nest_reverse(nest, d);
  }
  two_passes *plan = sw_workspace_take(workspace, sizeof *plan);
  schedule->context = plan;
  plan_pass(schedule, SW_TO, &plan->passes[0], workspace);
  plan_pass(schedule, SW_FROM, &plan->passes[1], workspace);
  schedule->order.columns = SW_VECTOR_BYTES / (size_t)width;
  sw_schedule_tiles(schedule, 1, 0, workspace);
  return true;
}

static void move_in_two_passes(const sw_schedule *schedule, const sw_copy_tile *tile) {
  const two_passes *plan = schedule->context;
  sw_workspace workspace = tile->workspace;
  char *buffer = sw_workspace_take(&workspace, BUFFER_BYTES);
  sw_schedule_run(&plan->passes[0], buffer, tile->from, workspace);
  sw_schedule_run(&plan->passes[1], tile->to, buffer, workspace);
}

const sw_copy_kernel sw_copy_two_passes = {
    "buffered",
    "takes each tile through a dense buffer: one pass deals with the gaps, and one with the order",
    true, plan_two_passes, move_in_two_passes};
