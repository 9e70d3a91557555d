#include "engine/grid.h"

// How a line finds its columns in the source. Each way takes an instruction more than the last.
typedef enum { BY_CONSTANTS, BY_STRIDE, BY_TABLE } addressing;

SW_TEMPLATE sw_vector load_column(const char *from, size_t width) {
  const sw_vector widen = {0, 1, 2, 2, 3, 4, 5, 5, 6, 7, 8, 8, 9, 10, 11, 11};
  return width == 3 ? sw_swizzle(sw_load(from), widen) : sw_load(from);
}

// Turns a block's columns into rows, and stores each `at` bytes into its row. It `may_spill` onto
// a block that is still to come.
SW_TEMPLATE void store_rows(char *const *rows, size_t at, sw_vector *block, size_t width,
                            bool may_spill) {
  size_t height = sw_block_rows(width);
  sw_riffle(block, height, width == 3 ? 4 : width, height);
  SW_EACH(i, height) {
    sw_vector row = width == 3 ? sw_three_of_four(block[i], 1) : block[i];
    if (width == 3 && !may_spill) {
      sw_store_twelve(rows[i] + at, row);
    } else {
      sw_store(rows[i] + at, row);
    }
  }
}

// ---- A band at a time ----

// Moves the blocks that lie above each other in a band, after reading all of them.
SW_TEMPLATE void move_stack(char *const *rows, size_t at, const char *from,
                            const ptrdiff_t *columns, size_t width) {
  size_t height = sw_block_rows(width);
  sw_vector stack[SW_BAND_ROWS];
  SW_EACH(i, SW_BAND_ROWS) {
    const char *column = sw_opaque(from + columns[i % height]);
    stack[i] = width == 1 ? sw_zip_low(sw_load_low(column), sw_load_low(from + columns[i + 8]), 1)
                          : sw_load(column + i / height * SW_VECTOR_BYTES);
  }
  SW_EACH(k, SW_BAND_ROWS / height)
    store_rows(rows + k * height, at, stack + k * height, width, false);
}

SW_TEMPLATE void move_bands(sw_grid grid, size_t width) {
  size_t last_column = grid.columns - sw_block_columns(width);
  size_t last_row = grid.rows - SW_BAND_ROWS;
  for (size_t row = 0;; row = sw_next_block(row, SW_BAND_ROWS, last_row)) {
    const char *from = grid.from + grid.from_rows[row];
    char *rows[SW_BAND_ROWS];
    SW_EACH(i, SW_BAND_ROWS) rows[i] = grid.to + sw_entries(grid.to_rows, row)[i];
    for (size_t column = 0;; column = sw_next_block(column, sw_block_columns(width), last_column)) {
      move_stack(rows, column * width, from, sw_entries(grid.from_columns, column), width);
      if (column == last_column) break;
    }
    if (row == last_row) break;
  }
}

void sw_move_bands(const sw_grid *grid) {
  switch (grid->width) {
    case 1: move_bands(*grid, 1); break;
    case 4: move_bands(*grid, 4); break;
    default: move_bands(*grid, 8); break;
  }
}

// ---- A line at a time ----

// Returns the source of the next line, unless the table gives that.
SW_TEMPLATE const char *move_line(char *const *rows, const char *from, const ptrdiff_t *columns,
                                  ptrdiff_t stride, size_t width, addressing addressing) {
  size_t side = sw_block_columns(width);
  SW_EACH(k, SW_LINE_BLOCKS) {
    sw_vector block[SW_MAX_RIFFLE];
    SW_EACH(i, side) {
      block[i] = load_column(addressing == BY_TABLE ? from + columns[k * side + i] : from, width);
      if (addressing == BY_CONSTANTS) from += SW_VECTOR_BYTES;
      if (addressing == BY_STRIDE) from = sw_opaque(from + stride);
    }
    store_rows(rows, k * side * width, block, width, k < SW_LINE_BLOCKS - 1);
  }
  return from;
}

// The first `columns`, which make whole lines.
SW_TEMPLATE void move_lines(sw_grid grid, size_t columns, size_t width, addressing addressing) {
  size_t side = sw_block_columns(width);
  size_t last_row = grid.rows - side;
  if (addressing != BY_TABLE) grid.from += grid.from_columns[0];
  for (size_t row = 0;; row = sw_next_block(row, side, last_row)) {
    const char *from = grid.from + grid.from_rows[row];
    const ptrdiff_t *offsets = grid.from_columns;
    char *starts[SW_MAX_RIFFLE];
    SW_EACH(i, side) starts[i] = grid.to + sw_entries(grid.to_rows, row)[i];
    size_t at = 0;
    do {
      char *rows[SW_MAX_RIFFLE];
      SW_EACH(i, side) rows[i] = sw_opaque(starts[i] + at);
      if (addressing == BY_TABLE) offsets = sw_entries(offsets, 0);
      from = move_line(rows, sw_opaque(from), offsets, grid.column_stride, width, addressing);
      offsets += SW_LINE_BLOCKS * side;
      at += SW_LINE_BLOCKS * side * width;
    } while (at < columns * width);
    if (row == last_row) break;
  }
}

// The few columns from `first` on, which the lines leave: a block at a time, down all the rows.
SW_TEMPLATE void move_blocks(sw_grid grid, size_t first, size_t width) {
  size_t side = sw_block_columns(width);
  size_t last_column = grid.columns - side;
  size_t last_row = grid.rows - side;
  for (; first < grid.columns; first += side) {
    size_t column = first < last_column ? first : last_column;
    char *to = grid.to + column * width;
    const char *columns[SW_MAX_RIFFLE];
    SW_EACH(i, side) columns[i] = grid.from + sw_entries(grid.from_columns, column)[i];
    for (size_t row = 0;; row = sw_next_block(row, side, last_row)) {
      sw_vector block[SW_MAX_RIFFLE];
      char *rows[SW_MAX_RIFFLE];
      SW_EACH(i, side) {
        block[i] = load_column(columns[i] + grid.from_rows[row], width);
        rows[i] = to + sw_entries(grid.to_rows, row)[i];
      }
      store_rows(rows, 0, block, width, false);
      if (row == last_row) break;
    }
  }
}

// To save code, only the common widths have lines for columns that lie unevenly.
SW_TEMPLATE void move_grid(const sw_grid *grid, size_t width) {
  size_t columns = grid->columns - grid->columns % (SW_LINE_BLOCKS * sw_block_columns(width));
  if (grid->column_stride == 0 && width != 2 && width != 4) columns = 0;
  if (columns > 0) {
    if (width == 4 && grid->column_stride == SW_VECTOR_BYTES) {
      move_lines(*grid, columns, width, BY_CONSTANTS);
    } else if (grid->column_stride != 0) {
      move_lines(*grid, columns, width, BY_STRIDE);
    } else {
      move_lines(*grid, columns, width, BY_TABLE);
    }
  }
  move_blocks(*grid, columns, width);
}

void sw_move_lines(const sw_grid *grid) {
  switch (grid->width) {
    case 2: move_grid(grid, 2); break;
    case 3: move_grid(grid, 3); break;
    case 4: move_grid(grid, 4); break;
    default: move_grid(grid, 8); break;
  }
}
