// Transposes a grid of elements, in blocks that stay in registers.
#ifndef SW_ENGINE_GRID_H
#define SW_ENGINE_GRID_H

#include "engine/simd.h"

// Columns are neighbours in the destination, and the rows of a block are neighbours in the source.
// The tables are in bytes. A grid holds at least one block, at a width of 1, 2, 3, 4 or 8. At a
// width of 3, the kernels read 4 bytes past each column.
typedef struct {
  char *to;
  const char *from;
  const ptrdiff_t *to_rows, *from_rows, *from_columns;
  size_t columns, rows, width;
  ptrdiff_t column_stride;  // in the source, if the columns lie evenly apart; otherwise 0
} sw_grid;

// A block is one vector wide, and a line is four blocks side by side.
enum { SW_LINE_BLOCKS = SW_CACHE_LINE / SW_VECTOR_BYTES };
enum { SW_BAND_ROWS = 8 };

// Pixels of three bytes are widened to four in the registers.
SW_TEMPLATE size_t sw_block_columns(size_t width) {
  return width == 3 ? 4 : SW_VECTOR_BYTES / width;
}

// A block is square, except that 16 rows of bytes would not fit the registers.
SW_TEMPLATE size_t sw_block_rows(size_t width) {
  return width == 1 ? SW_BAND_ROWS : sw_block_columns(width);
}

// Writes a line of blocks at a time, in the fewest instructions. Not for bytes.
void sw_move_lines(const sw_grid *grid);

// Writes a vector of each row of a band at a time, and so reads more of a cache line at once. The
// width is 1, 4 or 8, and the rows of any band are neighbours.
void sw_move_bands(const sw_grid *grid);

// stage.c: by way of a buffer, so that no cache line has to stay in the cache for long.
// The width is 1, 2 or 4, and the rows are one run of at least a cache line.
void sw_move_staged(const sw_grid *grid);

#endif
