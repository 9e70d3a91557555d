#include "kernels/reduce.h"

#include "engine/cast.h"
#include "engine/move.h"

static void finish(const sw_reduction *reduction, sw_folded_group *group, sw_line_values *values) {
  group->values = values;
  group->dtype = group->accumulators->fold->result_dtype;
  group->lines = group->accumulators->lines;
  if (reduction->finish) reduction->finish(group);
}

// Every result is the finished identity.
static void reduce_empty_lines(const sw_reduction *reduction, const sw_fold *fold, sw_span out,
                               sw_folded_group *group) {
  sw_fold_begin(group->accumulators, fold, 1);
  finish(reduction, group, sw_fold_end(group->accumulators));
  sw_dtype part = sw_real_dtype(out.dtype);
  u64 result;
  sw_engine_cast(&result, part, group->values, group->dtype, 1);
  sw_fill_run(out.data, (const char *)&result, (size_t)sw_item_size(part),
              (size_t)sw_layout_numel(out.layout) * (size_t)sw_item_size(out.dtype));
}

void sw_kernel_reduce(const sw_reduction *reduction, sw_span out, sw_span in, sw_dim_set dims,
                      sw_workspace workspace) {
  int64_t results = sw_layout_numel(out.layout);
  if (results == 0) return;
  const sw_fold *fold = reduction->fold_for(in.dtype);
  sw_tiling tiling;
  sw_folded_group group = {
      .line_length = sw_layout_numel(in.layout) / results,
      .spare = sw_workspace_take(&workspace, sizeof(sw_line_values)),
      .accumulators = sw_workspace_take(&workspace, sizeof(sw_accumulators)),
      .tiling = &tiling,
  };
  if (group.line_length == 0) {
    reduce_empty_lines(reduction, fold, out, &group);
    return;
  }
  sw_tiling_request request = {dims, fold->tile_dtype, SW_MAX_LINES, reduction->needs_positions};
  sw_tiling_start(&tiling, out, in, request, &workspace);
  do {
    finish(reduction, &group, sw_fold_group(group.accumulators, fold, &tiling));
    sw_tiling_write_lines(&tiling, group.values, group.dtype);
  } while (sw_tiling_next_group(&tiling));
}
