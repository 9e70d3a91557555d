#include "kernels/selection.h"

#include "engine/move.h"
#include "kernels/lanes.h"

typedef size_t four_offsets __attribute__((vector_size(4 * sizeof(size_t))));

size_t sw_add_short_indices(ptrdiff_t *offsets, const int64_t *indices, size_t count,
                            uint64_t length, uint64_t from_end, size_t step) {
  if (length > INT32_MAX) return 0;
  size_t done = 0;
  for (; done + LANES(i32) <= count; done += LANES(i32)) {
    i64_vec first = load_i64(indices + done);
    i64_vec second = load_i64(indices + done + LANES(i64));
    i32_vec low = (i32_vec)SW_SHUFFLE(sw_u32x4, first, second, 0, 2, 4, 6);
    i32_vec high = (i32_vec)SW_SHUFFLE(sw_u32x4, first, second, 1, 3, 5, 7);
    i32_vec is_negative = low >> 31;
    i32_vec index = low + (is_negative & (i32)from_end);
    if (!ALL_LANES((high == is_negative) & (index >= 0) & (index < (i32)length))) break;
    four_offsets sums;
    memcpy(&sums, offsets + done, sizeof sums);
    sums += __builtin_convertvector(index, four_offsets) * step;
    memcpy(offsets + done, &sums, sizeof sums);
  }
  return done;
}

// Two of a selection's tables, and the dense side of the move.
typedef struct {
  sw_offsets rows, columns;
  char *dense;
  size_t dense_step;
} offset_grid;

// `fixed_width` is the width as a constant, or 0 to look at `width`.
SW_TEMPLATE void move_by_width(char *base, offset_grid grid, size_t width, bool gathers,
                               size_t fixed_width) {
  char *dense = grid.dense;
  for (size_t row = 0; row < grid.rows.count; row++) {
    char *start = base + grid.rows.items[row];
    for (size_t column = 0; column < grid.columns.count; column++, dense += grid.dense_step) {
      char *picked = start + grid.columns.items[column];
      char *to = gathers ? dense : picked;
      const char *from = gathers ? picked : dense;
      if (fixed_width) memcpy(to, from, fixed_width);
      if (!fixed_width) sw_move_run(to, from, width);
    }
  }
}

// Elements, and pixels of three bytes or three floats, get a loop of their own.
SW_TEMPLATE void move_grid(char *base, offset_grid grid, size_t width, bool gathers) {
  switch (width) {
    case 1: move_by_width(base, grid, width, gathers, 1); break;
    case 2: move_by_width(base, grid, width, gathers, 2); break;
    case 3: move_by_width(base, grid, width, gathers, 3); break;
    case 4: move_by_width(base, grid, width, gathers, 4); break;
    case 8: move_by_width(base, grid, width, gathers, 8); break;
    case 12: move_by_width(base, grid, width, gathers, 12); break;
    case 16: move_by_width(base, grid, width, gathers, 16); break;
    default: move_by_width(base, grid, width, gathers, 0);
  }
}

SW_TEMPLATE void move_selection(char *base, const sw_selection *s, char *dense, size_t dense_step,
                                bool gathers) {
  ptrdiff_t origin = 0;
  bool one_run = s->runs.count == 1;
  sw_offsets layers = one_run ? (sw_offsets){&origin, 1} : s->outer;
  offset_grid grid = {one_run ? s->outer : s->picks, one_run ? s->picks : s->runs, dense,
                      dense_step};
  for (size_t layer = 0; layer < layers.count; layer++) {
    move_grid(base + layers.items[layer], grid, s->run_bytes, gathers);
    grid.dense += grid.rows.count * grid.columns.count * dense_step;
  }
}

void sw_kernel_gather(char *out, const char *base, const sw_selection *selection) {
  move_selection((char *)base, selection, out, selection->run_bytes, true);
}

void sw_kernel_scatter(char *base, const sw_selection *selection, sw_values values) {
  size_t step = values.repeats ? 0 : selection->run_bytes;
  move_selection(base, selection, (char *)values.data, step, false);
}
