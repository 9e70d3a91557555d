// Transposes a tile, in an order that uses up each cache line before the cache lets go of it.
#include "engine/grid.h"
#include "engine/route.h"

enum { CACHE_SETS = SW_CACHE_BYTES / SW_CACHE_WAYS / SW_CACHE_LINE };
// Where the rows evict each other too, a strip must write this many lines of each to beat the
// stage.
enum { LEAST_CROWDED_LINES = 4, ROWS_TO_TEST = 2 * SW_CACHE_WAYS };

// How many entries of a side, from the first, can have their cache lines in the cache together.
static size_t cacheable(const ptrdiff_t *offsets, size_t count) {
  uint8_t lines[CACHE_SETS] = {0};
  size_t previous = 1;
  for (size_t i = 0; i < count; i++) {
    size_t line = (size_t)offsets[i] / SW_CACHE_LINE;
    if (line != previous && ++lines[line % CACHE_SETS] > SW_CACHE_WAYS) return i;
    previous = line;
  }
  return count;
}

void sw_transpose_prepare(sw_route *route) {
  sw_tile *tile = &route->tile;
  size_t width = (size_t)route->width;
  size_t line = SW_LINE_BLOCKS * sw_block_columns(width);
  size_t strip = cacheable(tile->columns.from, tile->columns.count);
  size_t rows = tile->rows.count < ROWS_TO_TEST ? tile->rows.count : ROWS_TO_TEST;
  size_t least = cacheable(tile->rows.to, rows) < rows ? LEAST_CROWDED_LINES * line : line;
  // Columns too few for a line go a block at a time, and so many always fit.
  bool fits = strip == tile->columns.count || tile->columns.count < line;
  // A block of bytes uses only an eighth of each cache line that it reads.
  tile->is_staged = tile->is_one_run && width != 3 && (width == 1 || (!fits && strip < least));
  tile->strip = fits || width == 1 ? SW_MAX_TILE_SIDE : strip < line ? line : strip & -line;
}

// The rows that whole blocks can move.
static size_t rows_for_blocks(const sw_tile *tile, const sw_patch *patch, size_t width) {
  size_t rows = patch->rows;
  // The load of a column's last four pixels takes in part of two more.
  const char *last = patch->from + tile->reach + tile->rows.from[rows - 1];
  if (width == 3 && patch->source_end - last < 7) rows = rows > 2 ? rows - 2 : 0;
  return patch->columns < sw_block_columns(width) || rows < sw_block_rows(width) ? 0 : rows;
}

void sw_copy_transpose(const sw_route *route, const sw_patch *patch) {
  const sw_tile *tile = &route->tile;
  size_t width = (size_t)route->width;
  size_t rows = rows_for_blocks(tile, patch, width);
  sw_copy_tile_from(route, patch, rows);
  if (rows == 0) return;
  sw_grid grid = {patch->to,
                  patch->from,
                  tile->rows.to,
                  tile->rows.from,
                  tile->columns.from,
                  patch->columns,
                  rows,
                  width,
                  route->column_loops == 1 ? tile->columns.from[1] : 0};
  if (tile->is_staged && rows * width >= SW_CACHE_LINE) {
    sw_move_grid_staged(&grid);
    return;
  }
  for (size_t left = patch->columns; left > 0; left -= grid.columns) {
    grid.columns = left < tile->strip + sw_block_columns(width) ? left : tile->strip;
    sw_move_grid(&grid);
    grid.to += grid.columns * width;
    grid.from_columns += grid.columns;
  }
}
