#include "engine/planner.h"

// Each is defined in a file copy_*.c.
extern const sw_copy_kernel sw_copy_dense, sw_copy_broadcast, sw_copy_rows, sw_copy_few,
    sw_copy_deinterleave, sw_copy_interleave, sw_copy_blocks, sw_copy_transpose, sw_copy_reverse,
    sw_copy_step, sw_copy_drop_alpha, sw_copy_spread, sw_copy_shuffle, sw_copy_scatter,
    sw_copy_two_passes, sw_copy_scalar, sw_copy_tiles;

const sw_copy_kernel *const sw_copy_kernels[] = {
    // Copies that need no rearranging in registers, or are too small to repay planning it.
    &sw_copy_dense,
    &sw_copy_broadcast,
    &sw_copy_rows,
    &sw_copy_few,
    // The source is dense along another loop than the destination.
    &sw_copy_deinterleave,
    &sw_copy_interleave,
    &sw_copy_blocks,
    &sw_copy_transpose,
    // The elements of a destination vector lie close together in the source.
    &sw_copy_reverse,
    &sw_copy_step,
    &sw_copy_drop_alpha,
    &sw_copy_spread,
    &sw_copy_shuffle,
    &sw_copy_scatter,
    // The rest.
    &sw_copy_two_passes,
    &sw_copy_scalar,
    &sw_copy_tiles,
    NULL,
};

bool sw_schedule_plan_among(const sw_copy_kernel *const *kernels, sw_schedule *schedule,
                            int64_t item_size, sw_workspace *workspace) {
  sw_loop_nest *nest = &schedule->nest;
  const sw_loop *inner = &nest->loops[0];
  bool has_dense_tail =
      nest->depth > 0 && inner->strides[SW_TO] == item_size && inner->strides[SW_FROM] == item_size;
  schedule->width = has_dense_tail
                        ? sw_wrapping_product(item_size, sw_nest_take_innermost(nest).size)
                        : item_size;
  schedule->planner = sw_schedule_plan;
  for (int d = 0; d < nest->depth; d++) schedule->block[d] = 1;
  schedule->excess[SW_TO] = schedule->excess[SW_FROM] = 0;
  schedule->spills = false;
  schedule->order = (sw_block_order){.column_loops = SW_MAX_LOOPS};
  for (; *kernels; kernels++) {
    schedule->kernel = *kernels;
    // Only the first kernel has no use for a loop.
    bool has_loops_for_it = (nest->depth == 0) == (*kernels == &sw_copy_dense);
    if (has_loops_for_it && schedule->kernel->plan(schedule, workspace)) return true;
  }
  return false;
}

void sw_schedule_plan(sw_schedule *schedule, int64_t item_size, sw_workspace *workspace) {
  (void)sw_schedule_plan_among(sw_copy_kernels, schedule, item_size, workspace);
}
