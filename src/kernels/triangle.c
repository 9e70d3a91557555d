#include "kernels/triangle.h"

#include <string.h>

#include "engine/loop_nest.h"

static int64_t clamp(int64_t value, int64_t low, int64_t high) {
  return value < low ? low : sw_smaller(value, high);
}

static void zero_run(char *first, int64_t count, int64_t stride, int item_size) {
  if (stride == item_size) {
    memset(first, 0, (size_t)(count * item_size));
    return;
  }
  for (int64_t i = 0; i < count; i++) memset(first + i * stride, 0, (size_t)item_size);
}

void sw_kernel_keep_triangle(sw_span matrices, int64_t diagonal, bool upper) {
  int last = matrices.layout->ndim - 1;
  int64_t rows = matrices.layout->shape[last - 1];
  sw_loop_nest nest;
  sw_loop columns = sw_nest_of_lines(&nest, &matrices, 1, last);
  // In row r, the kept and the zeroed elements meet just before column r + edge.
  int64_t edge = clamp(diagonal, -rows, columns.size) + !upper;
  int64_t row = 0;
  sw_walk walk;
  sw_walk_start(&walk, &nest);
  do {
    int64_t meet = clamp(row + edge, 0, columns.size);
    int64_t first = upper ? 0 : meet;
    int64_t end = upper ? meet : columns.size;
    if (first < end) {
      zero_run(matrices.data + walk.offsets[0] + first * columns.strides[0], end - first,
               columns.strides[0], sw_item_size(matrices.dtype));
    }
    if (++row == rows) row = 0;
  } while (sw_walk_advance(&walk, &nest));
}
