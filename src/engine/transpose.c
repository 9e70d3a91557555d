// Transposes a tile in small blocks that stay in registers. A band is the rows that one pass over
// the columns writes.
#include "engine/route.h"

enum { MAX_BAND_ROWS = 8, BUNDLE_WIDTH = 4, COLLIDING_STRIDE = 512 };

// A block is one vector wide. It is square, except that 16 rows of bytes would not fit the
// registers.
SW_TEMPLATE size_t block_columns(size_t width) { return SW_VECTOR_BYTES / width; }
SW_TEMPLATE size_t block_rows(size_t width) { return width == 1 ? 8 : SW_VECTOR_BYTES / width; }

// A tile, or a copy of some of its rows.
typedef struct {
  char *to;
  const char *from;
  const ptrdiff_t *to_rows, *from_rows, *from_columns;
  size_t columns, rows, width;
  size_t run_rows;  // as in sw_tile
} grid;

SW_TEMPLATE void load_block(sw_vector *rows, const char *from, const ptrdiff_t *columns,
                            size_t offset, size_t width) {
  size_t count = block_rows(width);
  SW_UNROLLED
  for (size_t i = 0; i < count; i++) {
    rows[i] = width == 1 ? sw_zip_low(sw_load_low(from + columns[i]),
                                      sw_load_low(from + columns[i + 8]), 1)
                         : sw_load(sw_opaque(from + columns[i]) + offset);
  }
  sw_riffle(rows, count, width, count);
}

// Moves `stack` blocks at a time, so that more of each cache line of the source is used at once.
SW_TEMPLATE void move_band(grid grid, size_t row, size_t width, size_t stack) {
  size_t height = block_rows(width);
  const char *from = grid.from + grid.from_rows[row];
  char *to[MAX_BAND_ROWS];
  SW_UNROLLED
  for (size_t i = 0; i < stack * height; i++) {
    to[i] = grid.to + grid.to_rows[row + i];
  }
  size_t last = grid.columns - block_columns(width);
  SW_ROLLED
  for (size_t column = 0;; column = sw_next_block(column, block_columns(width), last)) {
    const ptrdiff_t *offsets =
        (const ptrdiff_t *)sw_opaque((const char *)&grid.from_columns[column]);
    sw_vector block[MAX_BAND_ROWS];
    SW_UNROLLED
    for (size_t k = 0; k < stack; k++) {
      load_block(block + k * height, from, offsets, k * height * width, width);
    }
    SW_UNROLLED
    for (size_t i = 0; i < stack * height; i++) sw_store(to[i] + column * width, block[i]);
    if (column == last) break;
  }
}

SW_TEMPLATE void move_bands(grid grid, size_t width) {
  size_t height = block_rows(width);
  size_t stack = width >= 8 ? 4 : width == 4 ? 2 : 1;
  bool stacks = stack > 1 && grid.run_rows % (stack * height) == 0;
  size_t row = 0;
  for (; stacks && row + stack * height <= grid.rows; row += stack * height) {
    move_band(grid, row, width, stack);
  }
  size_t last = grid.rows - height;
  for (; row < grid.rows; row += height) {
    move_band(grid, row < last ? row : last, width, 1);
  }
}

// Pixels of three bytes are widened to four in the registers. A band has eight of them from each
// column, in two loads that overlap, so that neither reads past the pixels.
static void move_pixel_band(const grid *grid, size_t row) {
  const sw_vector widen = {0, 1, 2, 2, 3, 4, 5, 5, 6, 7, 8, 8, 9, 10, 11, 11};
  const char *from = grid->from + grid->from_rows[row];
  const ptrdiff_t *columns = grid->from_columns;
  char *to[MAX_BAND_ROWS];
  SW_UNROLLED
  for (size_t i = 0; i < MAX_BAND_ROWS; i++) to[i] = grid->to + grid->to_rows[row + i];
  size_t last = grid->columns - 4;
  SW_ROLLED
  for (size_t column = 0;; column = sw_next_block(column, 4, last)) {
    sw_vector block[MAX_BAND_ROWS];
    SW_UNROLLED
    for (size_t i = 0; i < 4; i++) {
      const char *pixels = sw_opaque(from + columns[column + i]);
      block[i] = sw_swizzle(sw_load(pixels), widen);
      block[4 + i] = sw_swizzle(sw_load(pixels + 8), widen + 4);
    }
    sw_riffle(block, 4, 4, 4);
    sw_riffle(block + 4, 4, 4, 4);
    SW_UNROLLED
    for (size_t i = 0; i < MAX_BAND_ROWS; i++) {
      sw_store_twelve(sw_opaque(to[i] + 3 * column), sw_three_of_four(block[i], 1));
    }
    if (column == last) break;
  }
}

static void move_pixels(const grid *grid) {
  size_t last = grid->rows - MAX_BAND_ROWS;
  for (size_t row = 0;; row = sw_next_block(row, MAX_BAND_ROWS, last)) {
    move_pixel_band(grid, row);
    if (row == last) break;
  }
}

static void move_grid(const grid *grid) {
  switch (grid->width) {
    case 1: move_bands(*grid, 1); break;
    case 2: move_bands(*grid, 2); break;
    case 3: move_pixels(grid); break;
    case 4: move_bands(*grid, 4); break;
    default: move_bands(*grid, 8); break;
  }
}

// Zips a cache line each of a few narrow columns into one column of 4-byte elements.
SW_TEMPLATE void bundle_lines(char *to, const char *from, const ptrdiff_t *columns, size_t bundles,
                              size_t width) {
  size_t count = BUNDLE_WIDTH / width;
  SW_ROLLED
  for (; bundles > 0; bundles--, columns += count, to += count * SW_CACHE_LINE) {
    char *target = sw_opaque(to);
    const char *lines[BUNDLE_WIDTH];
    SW_UNROLLED
    for (size_t i = 0; i < count; i++) lines[i] = from + columns[i];
    SW_UNROLLED
    for (size_t at = 0; at < SW_CACHE_LINE; at += SW_VECTOR_BYTES) {
      sw_vector vectors[BUNDLE_WIDTH];
      SW_UNROLLED
      for (size_t i = 0; i < count; i++) vectors[i] = sw_load(lines[i] + at);
      sw_riffle(vectors, count, width, count);
      SW_UNROLLED
      for (size_t i = 0; i < count; i++)
        sw_store(target + at * count + i * SW_VECTOR_BYTES, vectors[i]);
    }
  }
}

// A band of 1- or 2-byte elements uses so little of each cache line that the line is often evicted
// before it is used up. This reads whole lines into a stage, and transposes that.
static void move_grid_in_bundles(const grid *whole) {
  static _Alignas(SW_CACHE_LINE) char stage[SW_MAX_TILE_SIDE * SW_CACHE_LINE];
  ptrdiff_t stage_columns[SW_MAX_TILE_SIDE / 2];
  ptrdiff_t stage_rows[SW_CACHE_LINE];
  size_t rows = SW_CACHE_LINE / whole->width;
  size_t bundles = whole->columns * whole->width / BUNDLE_WIDTH;
  SW_ROLLED
  for (size_t i = 0; i < bundles; i++) stage_columns[i] = (ptrdiff_t)(i * rows * BUNDLE_WIDTH);
  SW_ROLLED
  for (size_t i = 0; i < rows; i++) stage_rows[i] = (ptrdiff_t)(i * BUNDLE_WIDTH);
  size_t last = whole->rows - rows;
  for (size_t row = 0;; row = sw_next_block(row, rows, last)) {
    const char *from = whole->from + row * whole->width;
    if (whole->width == 1) {
      bundle_lines(stage, from, whole->from_columns, bundles, 1);
    } else {
      bundle_lines(stage, from, whole->from_columns, bundles, 2);
    }
    move_grid(&(grid){whole->to, stage, whole->to_rows + row, stage_rows, stage_columns, bundles,
                      rows, BUNDLE_WIDTH, 0});
    if (row == last) break;
  }
}

// For 2-byte elements, the second pass pays only where the columns compete for a few cache sets.
static bool suits_bundles(const grid *grid) {
  size_t width = grid->width;
  if (grid->run_rows > 0 || grid->rows * width < SW_CACHE_LINE ||
      grid->columns * width < SW_VECTOR_BYTES)
    return false;
  return width == 1 || (width == 2 && grid->from_columns[1] % COLLIDING_STRIDE == 0);
}

void sw_copy_transpose(const sw_route *route, const sw_patch *patch) {
  const sw_tile *tile = &route->tile;
  size_t width = (size_t)route->width;
  if (patch->columns * width < SW_VECTOR_BYTES ||
      patch->rows < (width % 2 == 1 ? MAX_BAND_ROWS : SW_VECTOR_BYTES / width)) {
    sw_copy_tile(route, patch);
    return;
  }
  grid grid = {patch->to,      patch->from, tile->rows.to, tile->rows.from, tile->columns.from,
               patch->columns, patch->rows, width,         tile->run_rows};
  if (suits_bundles(&grid)) {
    grid.columns -= grid.columns % (BUNDLE_WIDTH / width);
    move_grid_in_bundles(&grid);
    if (grid.columns < patch->columns) sw_copy_tile_from(route, patch, grid.columns);
  } else {
    move_grid(&grid);
  }
}
