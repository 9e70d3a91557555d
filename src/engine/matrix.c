// Transposes matrices a band of rows at a time, and each band in parts that fit the registers.
#include "engine/matrix.h"

// A part of three-byte pixels is squares side by side, and its pixels are widened to four bytes in
// the registers. A load takes in four bytes more: those that follow, or `early` ones before.
SW_TEMPLATE void move_pixels(char *const *rows, size_t at, const char *from,
                             const ptrdiff_t *columns, size_t early, size_t count) {
  enum { SIDE = 4, SQUARE_ROW_BYTES = 3 * SIDE };
  sw_vector widen = (sw_vector){0, 1, 2, 2, 3, 4, 5, 5, 6, 7, 8, 8, 9, 10, 11, 11} + (uint8_t)early;
  char *starts[SIDE];
  SW_EACH(i, SIDE) starts[i] = sw_opaque(rows[i] + at);
  SW_EACH_UP_TO(4, k, count / SIDE) {
    sw_vector square[SIDE];
    SW_EACH(i, SIDE) square[i] = sw_swizzle(sw_load(from - early + columns[k * SIDE + i]), widen);
    sw_transpose_lanes(square, SIDE, 4, SIDE);
    SW_EACH(i, SIDE) {
      sw_vector row = sw_three_of_four(square[i], 1);
      // Only the last square has no other to repair what a whole vector would overwrite.
      if (k + 1 < count / SIDE) {
        sw_store(starts[i] + k * SQUARE_ROW_BYTES, row);
      } else {
        sw_store_twelve(starts[i] + k * SQUARE_ROW_BYTES, row);
      }
    }
  }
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

// Moves one part to `at` bytes into each row.
SW_TEMPLATE void move_part(char *const *rows, size_t at, const char *from, const ptrdiff_t *columns,
                           sw_block_shape shape) {
  if (shape.rows * shape.width > SW_VECTOR_BYTES) {
    move_stack(rows, at, from, columns, shape);
    return;
  }
  size_t stored_rows = shape.rows;
  shape.rows = sw_loaded_rows(shape);
  sw_vector block[SW_MAX_VECTORS];
  SW_EACH_UP_TO(16, i, shape.columns)
    sw_add_column(block, i, sw_load_part(from + columns[i], shape.rows * shape.width), shape);
  sw_turn_block(block, shape);
  SW_EACH(i, stored_rows) sw_store_row(rows[i] + at, block, i, shape);
}

SW_TEMPLATE void move_band(sw_matrix matrix, char *to, const char *from, size_t row, size_t early,
                           sw_block_shape shape) {
  char *starts[SW_MAX_VECTORS];
  SW_EACH_UP_TO(16, i, shape.rows) starts[i] = to + sw_entries(matrix.row_offsets, row)[i];
  from += row * shape.width;
  size_t last = matrix.columns - shape.columns;
  for (size_t column = 0;; column = sw_next_block(column, shape.columns, last)) {
    const ptrdiff_t *offsets = sw_entries(matrix.column_offsets, column);
    if (shape.width == 3) {
      move_pixels(starts, column * shape.width, from, offsets, early, shape.columns);
    } else {
      move_part(starts, column * shape.width, from, offsets, shape);
    }
    if (column == last) break;
  }
}

SW_TEMPLATE void move_matrices(sw_matrix matrix, sw_copy_tile tile, sw_block_shape shape) {
  size_t last_row = matrix.rows - shape.rows;
  SW_EACH_BLOCK(block, tile) {
    for (size_t row = 0;; row = sw_next_block(row, shape.rows, last_row)) {
      if (shape.width == 3 && row + shape.rows + 2 > matrix.rows) {
        move_band(matrix, block.to, block.from, row, 4, shape);
      } else {
        move_band(matrix, block.to, block.from, row, 0, shape);
      }
      if (row == last_row) break;
    }
  }
}

// Width, columns and rows of a part.
// clang-format off
#define EACH_PART(X)                                                                     \
  X(1, 16, 8) X(1, 8, 8) X(1, 16, 4) X(1, 4, 8) X(1, 8, 4) X(1, 16, 3) X(1, 16, 2)       \
  X(2, 8, 8) X(2, 8, 4) X(2, 4, 8) X(2, 4, 4) X(2, 8, 3) X(2, 8, 2) X(2, 2, 8)           \
  X(3, 16, 4) X(3, 4, 4)                                                                 \
  X(4, 4, 8) X(4, 4, 4) X(4, 4, 3) X(4, 4, 2) X(4, 2, 4)                                 \
  X(8, 2, 8) X(8, 2, 4) X(8, 2, 2)
// clang-format on

#define DEFINE(width, columns, rows)                                        \
  static void move_##width##_##columns##_##rows(const sw_matrix *matrix,    \
                                                const sw_copy_tile *tile) { \
    move_matrices(*matrix, *tile, (sw_block_shape){width, columns, rows});  \
  }
EACH_PART(DEFINE)

// A rough count of instructions. It includes the parts that overlap at the end of a side, which is
// why nine rows go as three bands of three, and not as two of eight.
static size_t cost_of(sw_block_shape part, size_t columns, size_t rows) {
  enum { PER_COLUMN = 6, PER_ROW = 4, PER_LOOP = 8 };
  size_t vectors = part.columns * sw_loaded_rows(part) * part.width / SW_VECTOR_BYTES;
  size_t shuffles = vectors * (size_t)__builtin_ctz((unsigned)part.columns);
  size_t per_band = PER_ROW * part.rows + PER_LOOP;
  size_t per_part = PER_COLUMN * part.columns + shuffles + per_band;
  size_t parts = (columns + part.columns - 1) / part.columns;
  size_t bands = (rows + part.rows - 1) / part.rows;
  return bands * (per_band + parts * per_part);
}

const sw_transposer *sw_transposer_for(size_t width, size_t columns, size_t rows) {
#define ROW(width, columns, rows) {{width, columns, rows}, move_##width##_##columns##_##rows},
  static const sw_transposer transposers[] = {EACH_PART(ROW)};
  // Every band of pixels needs two more after it, or else before it.
  if (width == 3 && rows < 8) return NULL;
  const sw_transposer *best = NULL;
  size_t least_cost = SIZE_MAX;
  for (size_t i = 0; i < sizeof transposers / sizeof *transposers; i++) {
    sw_block_shape part = transposers[i].part;
    if (part.width != width || part.columns > columns || part.rows > rows) continue;
    size_t cost = cost_of(part, columns, rows);
    if (cost >= least_cost) continue;
    best = &transposers[i];
    least_cost = cost;
  }
  return best;
}
