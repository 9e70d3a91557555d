// One pass, in float64. Within a tile, distances are measured from one of the line's own elements,
// so a large mean cancels before anything is squared. Tiles are then merged by the formula of Chan,
// Golub and LeVeque.
#include "kernels/squares.h"

#include "engine/cast.h"
#include "engine/move.h"
#include "kernels/lanes.h"
#include "kernels/per_line.h"

// Few enough that a tile holds a good stretch of each line, and merging costs little.
enum { LINES = 128 };

typedef f64 per_line[LINES];

typedef struct {
  // Of the current tile: the sums of the distances from `shifts`, and of their squares.
  per_line shifts, tile_sums, tile_squares;
  // Of the tiles so far. A mean counts from its line's origin, which keeps its low bits.
  per_line origins, means, squares;
  per_line scales, results;
  sw_tiling tiling;
  sw_squares wanted;
} squares_state;

static void sum_row(squares_state *state, size_t line, const f64 *row, size_t count) {
  f64 shift = state->shifts[line];
  f64_vec sums = {0};
  f64_vec squares = {0};
  size_t i = 0;
  for (; i + 2 * LANES(f64) <= count; i += 2 * LANES(f64)) {
    f64_vec x = load_f64(row + i) - shift;
    f64_vec y = load_f64(row + i + LANES(f64)) - shift;
    sums += x + y;
    squares += x * x + y * y;
  }
  for (; i < count; i++) {
    f64_vec x = {row[i] - shift, 0};
    sums += x;
    squares += x * x;
  }
  state->tile_sums[line] = sums[0] + sums[1];
  state->tile_squares[line] = squares[0] + squares[1];
}

// Two neighbouring lines, or with `lanes` of 1, one.
SW_TEMPLATE void sum_columns(squares_state *state, size_t line, const sw_tile *tile, size_t lanes) {
  const f64 *column = (const f64 *)tile->data + line;
  f64_vec shifts = {state->shifts[line], state->shifts[line + lanes - 1]};
  f64_vec sums = {0};
  f64_vec squares = {0};
  for (ptrdiff_t row = 0; row < (ptrdiff_t)tile->rows; row++) {
    const f64 *at = column + row * tile->row_stride;
    f64_vec x = (lanes == 1 ? splat_f64(*at) : load_f64(at)) - shifts;
    sums += x;
    squares += x * x;
  }
  store_f64(state->tile_sums + line, sums);
  store_f64(state->tile_squares + line, squares);
}

static void sum_tile(squares_state *state, const sw_tile *tile) {
  size_t lines = state->tiling.lines;
  const f64 *data = (const f64 *)tile->data;
  for (size_t line = 0; line < lines; line++) {
    const f64 *first = data + (ptrdiff_t)line * (tile->lines_are_rows ? tile->row_stride : 1);
    state->shifts[line] = state->wanted.centered ? *first : 0;
    if (tile->lines_are_rows) sum_row(state, line, first, tile->columns);
  }
  if (tile->lines_are_rows) return;
  for (size_t line = 0; line + 2 <= lines; line += 2) sum_columns(state, line, tile, 2);
  if (lines % 2) sum_columns(state, lines - 1, tile, 1);
}

// `before` is how many elements of each line the earlier tiles had.
static void merge_tile(squares_state *state, f64 before) {
  f64 length = (f64)state->tiling.length;
  f64 share = length / (before + length);
  for (size_t line = 0; line < state->tiling.lines; line++) {
    if (before == 0) {
      state->origins[line] = state->shifts[line];
      state->means[line] = state->squares[line] = 0;
    }
    f64 squares = state->tile_squares[line];
    if (state->wanted.centered) {
      f64 mean = state->tile_sums[line] / length;
      f64 gap = state->shifts[line] - state->origins[line] + mean - state->means[line];
      squares += gap * before * share * gap - state->tile_sums[line] * mean;
      state->means[line] += gap * share;
    }
    state->squares[line] += squares;
  }
}

// Fills `squares` for the current group, with each element divided by its line's scale if `scaled`.
static void sum_group(squares_state *state, bool scaled) {
  sw_tiling *tiling = &state->tiling;
  f64 before = 0;
  do {
    sw_tile tile = sw_tiling_read(tiling, SW_FROM);
    if (scaled) {
      sw_tile quotients = sw_tiling_buffer(tiling);
      sw_divide_per_line(&quotients, &tile, state->scales, SW_FLOAT64);
      tile = quotients;
    }
    sum_tile(state, &tile);
    merge_tile(state, before);
    before += (f64)tiling->length;
  } while (sw_tiling_next_tile(tiling));
}

static f64 finished(sw_squares wanted, f64 squares, f64 scale) {
  f64 quotient = squares / wanted.divisor;
  return wanted.rooted ? sqrt(quotient) * scale : quotient * scale * scale;
}

// The square of a float64 may overflow or underflow on the way to a result that fits. Lines where
// that may have happened get a second try at another scale.
static void retry_extreme_lines(squares_state *state) {
  size_t lines = state->tiling.lines;
  bool any = false;
  for (size_t line = 0; line < lines; line++) {
    f64 squares = state->squares[line];
    state->scales[line] = !isfinite(squares) ? 0x1p600 : squares < 0x1p-900 ? 0x1p-600 : 1;
    any |= state->scales[line] != 1;
  }
  if (!any) return;
  sum_group(state, true);
  for (size_t line = 0; line < lines; line++) {
    if (!isfinite(state->squares[line])) continue;
    state->results[line] = finished(state->wanted, state->squares[line], state->scales[line]);
  }
}

void sw_kernel_squares(sw_squares wanted, sw_span out, sw_span in, sw_dim_set dims,
                       sw_workspace workspace) {
  if (sw_layout_numel(in.layout) == 0) {
    size_t width = (size_t)sw_item_size(out.dtype);
    u64 result;
    sw_engine_cast(&result, out.dtype, &(f64){wanted.centered ? NAN : 0}, SW_FLOAT64, 1);
    sw_fill_run(out.data, (const char *)&result, width,
                (size_t)sw_layout_numel(out.layout) * width);
    return;
  }
  squares_state *state = sw_workspace_take(&workspace, sizeof *state);
  state->wanted = wanted;
  sw_tiling *tiling = &state->tiling;
  sw_tiling_start(tiling, out, in, (sw_tiling_request){dims, SW_FLOAT64, LINES, false}, &workspace);
  do {
    sum_group(state, false);
    for (size_t line = 0; line < tiling->lines; line++) {
      state->results[line] = finished(wanted, state->squares[line], 1);
    }
    if (in.dtype == SW_FLOAT64) retry_extreme_lines(state);
    sw_tiling_write_lines(tiling, state->results, SW_FLOAT64);
  } while (sw_tiling_next_group(tiling));
}
