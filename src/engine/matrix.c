// Transposes matrices a band of rows at a time, and each band in parts that fit the registers.
#include "engine/matrix.h"

// Pixels of three bytes are widened to four in the registers. Their load takes in four bytes more:
// those that follow, or where the column ends, those before.
SW_TEMPLATE sw_vector load_pixels(const char *from, size_t early) {
  const sw_vector widen = {0, 1, 2, 2, 3, 4, 5, 5, 6, 7, 8, 8, 9, 10, 11, 11};
  return sw_swizzle(sw_load(from - early), widen + (uint8_t)early);
}

// A part whose columns take several vectors is a stack of square blocks. All are read before any is
// written, so that each cache line is read in one go.
SW_TEMPLATE void move_stack(char *const *rows, size_t at, const char *from,
                            const ptrdiff_t *columns, sw_block_shape shape) {
  size_t side = shape.columns;
  sw_vector stack[SW_MAX_VECTORS];
  SW_EACH_UP_TO(16, i, shape.rows) {
    stack[i] = sw_load(sw_opaque(from + columns[i % side]) + i / side * SW_VECTOR_BYTES);
  }
  SW_EACH_UP_TO(4, k, shape.rows / side)
    sw_transpose_lanes(stack + k * side, side, shape.width, side);
  SW_EACH_UP_TO(16, i, shape.rows) sw_store(rows[i] + at, stack[i]);
}

// Moves one part to `at` bytes into each row. It `may_spill` onto a part that is still to come.
SW_TEMPLATE void move_part(char *const *rows, size_t at, const char *from, const ptrdiff_t *columns,
                           size_t early, bool may_spill, sw_block_shape shape) {
  if (shape.rows * shape.width > SW_VECTOR_BYTES) {
    move_stack(rows, at, from, columns, shape);
    return;
  }
  size_t stored_rows = shape.rows;
  shape.rows = sw_loaded_rows(shape);
  bool is_rgb = shape.width == 3;
  if (is_rgb) shape.width = 4;
  sw_vector block[SW_MAX_VECTORS];
  SW_EACH_UP_TO(16, i, shape.columns) {
    const char *column = from + columns[i];
    sw_add_column(
        block, i,
        is_rgb ? load_pixels(column, early) : sw_load_part(column, shape.rows * shape.width),
        shape);
  }
  sw_turn_block(block, shape);
  SW_EACH(i, stored_rows) {
    if (is_rgb) block[i] = sw_three_of_four(block[i], 1);
    if (is_rgb && !may_spill) {
      sw_store_twelve(rows[i] + at, block[i]);
    } else {
      sw_store_row(rows[i] + at, block, i, shape);
    }
  }
}

// Parts that go side by side share the work of finding their rows.
SW_TEMPLATE void move_band(sw_matrix matrix, char *to, const char *from, size_t row, size_t early,
                           sw_block_shape shape, size_t side_by_side) {
  char *starts[SW_MAX_VECTORS];
  SW_EACH_UP_TO(16, i, shape.rows) starts[i] = to + sw_entries(matrix.row_offsets, row)[i];
  from += row * shape.width;

  size_t column = 0;
  size_t together = side_by_side * shape.columns;
  for (; side_by_side > 1 && column + together <= matrix.columns; column += together) {
    char *rows[SW_MAX_VECTORS];
    SW_EACH(i, shape.rows) rows[i] = sw_opaque(starts[i] + column * shape.width);
    const ptrdiff_t *offsets = sw_entries(matrix.column_offsets, column);
    SW_UNROLLED
    for (size_t k = 0; k < side_by_side; k++) {
      move_part(rows, k * shape.columns * shape.width, from, offsets + k * shape.columns, early,
                k + 1 < side_by_side, shape);
    }
  }
  for (size_t last = matrix.columns - shape.columns; column < matrix.columns;
       column += shape.columns) {
    size_t first = column < last ? column : last;
    move_part(starts, first * shape.width, from, sw_entries(matrix.column_offsets, first), early,
              false, shape);
  }
}

SW_TEMPLATE void move_matrices(sw_matrix matrix, sw_copy_tile tile, sw_block_shape shape,
                               size_t side_by_side) {
  size_t last_row = matrix.rows - shape.rows;
  SW_EACH_BLOCK(block, tile) {
    char *to = block.to;
    const char *from = block.from;
    for (size_t row = 0;; row = sw_next_block(row, shape.rows, last_row)) {
      if (shape.width == 3 && row + 6 > matrix.rows) {
        move_band(matrix, to, from, row, 4, shape, 1);
      } else {
        move_band(matrix, to, from, row, 0, shape, side_by_side);
      }
      if (row == last_row) break;
    }
  }
}

// Width, columns and rows of a part, and how many go side by side. The best come first.
// clang-format off
#define EACH_PART(X)                                                                  \
  X(1, 16, 8, 1) X(1, 8, 8, 1) X(1, 16, 4, 1) X(1, 4, 8, 1) X(1, 8, 4, 1) \
  X(1, 16, 3, 1) X(1, 16, 2, 1)             \
  X(2, 8, 8, 2) X(2, 8, 4, 1) X(2, 4, 8, 1) X(2, 4, 4, 1) X(2, 8, 3, 1) X(2, 8, 2, 1) X(2, 2, 8, 1) \
  X(3, 4, 4, 4)                                                                       \
  X(4, 4, 8, 1) X(4, 4, 4, 4) X(4, 4, 3, 1) X(4, 4, 2, 1) X(4, 2, 4, 1)                             \
  X(8, 2, 8, 1) X(8, 2, 4, 4) X(8, 2, 2, 1)
// clang-format on

#define DEFINE(width, columns, rows, side_by_side)                                       \
  static void move_##width##_##columns##_##rows(const sw_matrix *matrix,                 \
                                                const sw_copy_tile *tile) {              \
    move_matrices(*matrix, *tile, (sw_block_shape){width, columns, rows}, side_by_side); \
  }
EACH_PART(DEFINE)

const sw_transposer *sw_transposer_for(size_t width, size_t columns, size_t rows) {
#define ROW(width, columns, rows, side_by_side) \
  {{width, columns, rows}, move_##width##_##columns##_##rows},
  static const sw_transposer transposers[] = {EACH_PART(ROW)};
  // Every band of pixels needs two more after it, or else before it.

  if (width == 3 && rows < 8) return NULL;
  for (size_t i = 0; i < sizeof transposers / sizeof *transposers; i++) {
    const sw_block_shape *part = &transposers[i].part;

    if (part->width == width && part->columns <= columns && part->rows <= rows)
      return &transposers[i];
  }
  return NULL;
}
