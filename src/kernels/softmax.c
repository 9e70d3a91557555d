// Softmax in three passes over each group of lines: the maxima, the sums of e^(x - max), and the
// results. A line whose max is infinite or NaN comes out all NaN, as in PyTorch.
#include "engine/cast.h"
#include "kernels/along.h"
#include "kernels/elementwise.h"
#include "kernels/per_line.h"
#include "kernels/reduce.h"

typedef struct {
  sw_line_values maxima, sums;
  sw_accumulators accumulators;
  sw_tiling tiling;
} softmax_state;

static void apply_in_place(const sw_kernel_set kernels, sw_dtype dtype, void *run, size_t count) {
  kernels[dtype](run, (const void *[]){run}, count, NULL);
}

static void find_maxima(softmax_state *state) {
  sw_tiling *tiling = &state->tiling;
  const sw_fold *max = sw_reduction_amax.fold_for(tiling->dtype);
  sw_line_values *maxima = sw_fold_group(&state->accumulators, max, tiling);
  sw_engine_cast(&state->maxima, tiling->dtype, maxima, tiling->dtype, tiling->lines);
}

static void subtract_maxima(const softmax_state *state, const sw_tile *out) {
  sw_tile in = sw_tiling_read(&state->tiling, SW_FROM);
  sw_subtract_per_line(out, &in, &state->maxima, state->tiling.dtype);
}

static void exponentiate(const sw_tile *tile, sw_dtype dtype) {
  size_t runs = tile->row_stride == (ptrdiff_t)tile->columns ? 1 : tile->rows;
  for (size_t i = 0; i < runs; i++) {
    apply_in_place(sw_kernels_exp, dtype,
                   tile->data + (ptrdiff_t)i * tile->row_stride * sw_item_size(dtype),
                   tile->rows / runs * tile->columns);
  }
}

// Leaves each tile's exponentials at sw_tiling_destination.
static void sum_exponentials(softmax_state *state) {
  sw_tiling *tiling = &state->tiling;
  sw_fold_begin(&state->accumulators, sw_reduction_sum.fold_for(tiling->dtype), tiling->lines);
  do {
    sw_tile tile = sw_tiling_destination(tiling);
    subtract_maxima(state, &tile);
    exponentiate(&tile, tiling->dtype);
    sw_fold_tile(&state->accumulators, &tile);
  } while (sw_tiling_next_tile(tiling));
  sw_engine_cast(&state->sums, tiling->dtype, sw_fold_end(&state->accumulators), SW_FLOAT64,
                 tiling->lines);
}

static void write_quotients(softmax_state *state) {
  sw_tiling *tiling = &state->tiling;
  do {
    sw_tile tile = sw_tiling_destination(tiling);
    // The exponentials are still there, unless several tiles took turns in the buffer.
    if (!tiling->has_whole_lines && tile.data == sw_tiling_buffer(tiling).data) {
      subtract_maxima(state, &tile);
      exponentiate(&tile, tiling->dtype);
    }
    sw_divide_per_line(&tile, &tile, &state->sums, tiling->dtype);
    sw_tiling_write(tiling, &tile);
  } while (sw_tiling_next_tile(tiling));
}

static void write_logarithms(softmax_state *state) {
  sw_tiling *tiling = &state->tiling;
  apply_in_place(sw_kernels_log, tiling->dtype, &state->sums, tiling->lines);
  do {
    sw_tile tile = sw_tiling_destination(tiling);
    subtract_maxima(state, &tile);
    sw_subtract_per_line(&tile, &tile, &state->sums, tiling->dtype);
    sw_tiling_write(tiling, &tile);
  } while (sw_tiling_next_tile(tiling));
}

static void normalize(sw_span out, sw_span in, int dim, sw_workspace workspace,
                      void (*write_results)(softmax_state *state)) {
  if (sw_layout_numel(in.layout) == 0) return;
  softmax_state *state = sw_workspace_take(&workspace, sizeof *state);
  sw_tiling_start(&state->tiling, out, in, sw_lines_along(in, dim, sw_compute_dtype(in.dtype)),
                  &workspace);
  do {
    find_maxima(state);
    sum_exponentials(state);
    write_results(state);
  } while (sw_tiling_next_group(&state->tiling));
}

void sw_kernel_softmax(sw_span out, sw_span in, int dim, sw_workspace workspace) {
  normalize(out, in, dim, workspace, write_quotients);
}

void sw_kernel_log_softmax(sw_span out, sw_span in, int dim, sw_workspace workspace) {
  normalize(out, in, dim, workspace, write_logarithms);
}
