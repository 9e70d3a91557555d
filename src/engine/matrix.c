// Transposes matrices a band of rows at a time, and each band in parts that fit the registers.
#include "engine/matrix.h"

#include "engine/spaced_lanes.h"

// How many elements a vector holds. Pixels of three bytes are widened to four.
SW_TEMPLATE size_t lanes_of(size_t width) { return SW_VECTOR_BYTES / (width == 3 ? 4 : width); }

SW_TEMPLATE bool is_wide(sw_block_shape shape) { return shape.columns > lanes_of(shape.width); }

// A wide part is squares side by side, whose columns lie `stride` apart. A part of pixels may also
// be one square. Their load takes in four bytes more: those that follow, or `early` ones before.
SW_TEMPLATE void move_squares(char *const *rows, size_t at, const char *from,
                              const ptrdiff_t *columns, ptrdiff_t stride, size_t early,
                              sw_block_shape shape) {
  size_t side = shape.rows;
  size_t count = shape.columns / side;
  bool is_rgb = shape.width == 3;
  sw_vector widen = (sw_vector){0, 1, 2, 2, 3, 4, 5, 5, 6, 7, 8, 8, 9, 10, 11, 11} + (uint8_t)early;
  char *starts[SW_MAX_VECTORS];
  SW_EACH(i, side) starts[i] = sw_opaque(rows[i] + at);
  const char *column = from - early;
  SW_EACH_UP_TO(4, k, count) {
    sw_vector square[SW_MAX_VECTORS];
    SW_EACH(i, side) {
      column = count == 1 || k + i == 0 ? from - early + columns[i] : sw_opaque(column + stride);
      square[i] = is_rgb ? sw_swizzle(sw_load(column), widen) : sw_load(column);
    }
    sw_transpose_lanes(square, side, SW_VECTOR_BYTES / side, side);
    SW_EACH(i, side) {
      char *to = starts[i] + k * side * shape.width;
      sw_vector row = is_rgb ? sw_three_of_four(square[i], 1) : square[i];
      // The last square has no other to repair what a whole vector would overwrite.
      if (is_rgb && k + 1 == count) {
        sw_store_twelve(to, row);
      } else {
        sw_store(to, row);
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
                           sw_block_shape shape, size_t step) {
  if (shape.rows * shape.width > SW_VECTOR_BYTES) {
    move_stack(rows, at, from, columns, shape);
    return;
  }
  size_t stored_rows = shape.rows;
  shape.rows = sw_loaded_rows(shape);
  sw_vector block[SW_MAX_VECTORS];
  SW_EACH_UP_TO(16, i, shape.columns) {
    sw_add_column(block, i, sw_load_spaced(from + columns[i], shape.width, step, shape.rows),
                  shape);
  }
  sw_turn_block(block, shape);
  SW_EACH(i, stored_rows) sw_store_row(rows[i] + at, block, i, shape);
}

SW_TEMPLATE void move_band(sw_matrix matrix, char *to, const char *from, size_t row, size_t early,
                           sw_block_shape shape, size_t step) {
  char *starts[SW_MAX_VECTORS];
  SW_EACH_UP_TO(16, i, shape.rows) starts[i] = to + sw_entries(matrix.row_offsets, row)[i];
  from += row * step * shape.width;
  size_t last = matrix.columns - shape.columns;
  for (size_t column = 0;;) {
    const ptrdiff_t *offsets = sw_entries(matrix.column_offsets, column);
    if (shape.width == 3 || is_wide(shape)) {
      move_squares(starts, column * shape.width, from, offsets, matrix.column_stride, early, shape);
    } else {
      move_part(starts, column * shape.width, from, offsets, shape, step);
    }
    // As sw_next_block, but a branch is faster here than its conditional move.
    column += shape.columns;
    if (__builtin_expect(column <= last, 1)) continue;
    if (column == matrix.columns) break;
    column = last;
  }
}

SW_TEMPLATE void move_matrices(sw_matrix matrix, sw_copy_tile tile, sw_block_shape shape,
                               size_t step) {
  size_t last_row = matrix.rows - shape.rows;
  SW_EACH_BLOCK(block, tile) {
    for (size_t done = 0;; done = sw_next_block(done, shape.rows, last_row)) {
      size_t row = matrix.is_bottom_up ? last_row - done : done;
      if (shape.width == 3 && row + shape.rows + 2 > matrix.rows) {
        move_band(matrix, block.to, block.from, row, 4, shape, step);
      } else {
        move_band(matrix, block.to, block.from, row, 0, shape, step);
      }
      if (done == last_row) break;
    }
  }
}

// Width, columns and rows of a part.
// clang-format off
#define EACH_PART(X)                                                                       \
  X(1, 16, 8) X(1, 8, 8) X(1, 16, 4) X(1, 4, 8) X(1, 8, 4) X(1, 16, 3) X(1, 16, 2)         \
  X(2, 16, 8) X(2, 8, 8) X(2, 8, 4) X(2, 4, 8) X(2, 4, 4) X(2, 8, 3) X(2, 8, 2) X(2, 2, 8) \
  X(3, 16, 4) X(3, 4, 4)                                                                   \
  X(4, 16, 4) X(4, 4, 8) X(4, 4, 4) X(4, 4, 3) X(4, 4, 2) X(4, 2, 4)                       \
  X(8, 8, 2) X(8, 2, 8) X(8, 2, 4) X(8, 2, 2)

// The same for a source whose rows are 2 or 3 elements apart.
#define EACH_STEPPED_PART(X, step) X(1, 16, 8, step) X(1, 8, 8, step) X(2, 8, 8, step) X(4, 4, 4, step)
// clang-format on

#define DEFINE_STEPPED(width, columns, rows, step)                                   \
  static void move_##width##_##columns##_##rows##_##step(const sw_matrix *matrix,    \
                                                         const sw_copy_tile *tile) { \
    move_matrices(*matrix, *tile, (sw_block_shape){width, columns, rows}, step);     \
  }
#define DEFINE(width, columns, rows) DEFINE_STEPPED(width, columns, rows, 1)
EACH_PART(DEFINE)
EACH_STEPPED_PART(DEFINE_STEPPED, 2)
EACH_STEPPED_PART(DEFINE_STEPPED, 3)

// A rough count of instructions. It includes the parts that overlap at the end of a side, which is
// why nine rows go as three bands of three, and not as two of eight.
static size_t cost_of(sw_block_shape part, size_t columns, size_t rows) {
  enum { PER_COLUMN = 4, PER_LOOKUP = 2, PER_ROW = 4, PER_LOOP = 8 };
  size_t vectors = part.columns * sw_loaded_rows(part) * part.width / SW_VECTOR_BYTES;
  size_t shuffles = vectors * (size_t)__builtin_ctz((unsigned)part.columns);
  size_t per_band = PER_ROW * part.rows + PER_LOOP;
  size_t lookups = is_wide(part) ? 1 : part.columns;
  size_t per_part = PER_COLUMN * part.columns + PER_LOOKUP * lookups + shuffles + per_band;
  size_t parts = (columns + part.columns - 1) / part.columns;
  size_t bands = (rows + part.rows - 1) / part.rows;
  return bands * (per_band + parts * per_part);
}

const sw_transposer *sw_transposer_for(size_t width, size_t step, size_t columns, size_t rows,
                                       bool may_be_wide) {
#define STEPPED_ROW(width, columns, rows, step) \
  {{width, columns, rows}, step, move_##width##_##columns##_##rows##_##step},
#define ROW(width, columns, rows) STEPPED_ROW(width, columns, rows, 1)
  static const sw_transposer transposers[] = {EACH_PART(ROW) EACH_STEPPED_PART(STEPPED_ROW, 2)
                                                  EACH_STEPPED_PART(STEPPED_ROW, 3)};
  // Every band of pixels needs two more after it, or else before it.
  if (width == 3 && rows < 8) return NULL;
  const sw_transposer *best = NULL;
  size_t least_cost = SIZE_MAX;
  for (size_t i = 0; i < sizeof transposers / sizeof *transposers; i++) {
    sw_block_shape part = transposers[i].part;
    if (part.width != width || part.columns > columns || part.rows > rows) continue;
    if (transposers[i].step != step || (is_wide(part) && !may_be_wide)) continue;
    size_t cost = cost_of(part, columns, rows);
    if (cost >= least_cost) continue;
    best = &transposers[i];
    least_cost = cost;
  }
  return best;
}
