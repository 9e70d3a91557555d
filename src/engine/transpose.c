// Transposes a tile, in an order that uses up each cache line before the cache lets go of it.
#include "engine/grid.h"
#include "engine/route.h"

enum { CACHE_SETS = SW_CACHE_BYTES / SW_CACHE_WAYS / SW_CACHE_LINE };
// Where the rows evict each other too, a strip must write this many lines of each.
enum { LEAST_CROWDED_LINES = 4 };
// Rows that crowd into a single set show it within this many.
enum { ROWS_TO_TEST = 2 * SW_CACHE_WAYS };
// A copy of more bytes waits for memory, where long runs count for more than reuse in the cache.
enum { LARGE_COPY = 4 << 20, LONG_STRIP = 256, SHORT_ROW = 128 };

// How many entries of a side, from the first, can have their cache lines in the cache together.
static size_t cacheable(const ptrdiff_t *offsets, size_t count) {
  uint8_t lines[CACHE_SETS] = {0};
  for (size_t i = 0, previous = SIZE_MAX; i < count; i++) {
    size_t line = (size_t)offsets[i] / SW_CACHE_LINE;
    if (line != previous && ++lines[line % CACHE_SETS] > SW_CACHE_WAYS) return i;
    previous = line;
  }
  return count;
}

static bool is_large(const sw_route *route) {
  int64_t bytes = route->width;
  for (int d = 0; d < route->nest.depth && bytes <= LARGE_COPY; d++) {
    bytes *= sw_smaller(route->nest.loops[d].size, LARGE_COPY);
  }
  return bytes > LARGE_COPY;
}

// Whether the columns evict each other before a strip of useful length is through.
static bool collides(const sw_tile *tile, size_t fitting, size_t line) {
  size_t rows = tile->rows.count < ROWS_TO_TEST ? tile->rows.count : ROWS_TO_TEST;
  size_t least = cacheable(tile->rows.to, rows) < rows ? LEAST_CROWDED_LINES * line : line;
  return fitting < tile->columns.count && fitting < least;
}

static bool suits_bands(const sw_route *route, size_t fitting, size_t line) {
  const sw_tile *tile = &route->tile;
  size_t columns = tile->columns.count;
  if (route->width < 4 || !tile->is_one_run || tile->rows.count < 2 * SW_BAND_ROWS) return false;
  // Lines would leave most of these columns over, or cut them into short strips.
  if (columns < 2 * line && columns % line > line / 2) return true;
  if (fitting < columns && fitting < LONG_STRIP && is_large(route)) return true;
  // At this width, a band uses up each cache line as it reads it.
  return route->width == 8 && (route->column_loops > 1 || collides(tile, fitting, line));
}

void sw_transpose_prepare(sw_route *route) {
  sw_tile *tile = &route->tile;
  size_t width = (size_t)route->width;
  size_t line = SW_LINE_BLOCKS * sw_block_columns(width);
  size_t columns = tile->columns.count;
  // Columns too few for a line go a block at a time, and so many always fit.
  size_t fitting = columns < line ? columns : cacheable(tile->columns.from, columns);
  tile->in_bands = width == 1 || suits_bands(route, fitting, line);
  // A band of bytes uses only an eighth of each cache line that it reads.
  bool needs_stage = width == 1 || (!tile->in_bands && collides(tile, fitting, line));
  tile->is_staged = needs_stage && tile->is_one_run && width != 3 && width != 8;
  if (tile->in_bands) {
    tile->strip = LONG_STRIP;
  } else if (columns <= SHORT_ROW && (size_t)tile->rows.to[1] == columns * width &&
             is_large(route)) {
    // The tile is one run of the destination anyway, and fewer sources prefetch better.
    tile->strip = line;
  } else {
    tile->strip = fitting == columns ? columns : fitting < line ? line : fitting & -line;
  }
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
  if (rows < patch->rows) sw_copy_tile_from(route, patch, rows);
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
    sw_move_staged(&grid);
    return;
  }
  bool in_bands = tile->in_bands && rows >= SW_BAND_ROWS;
  for (size_t left = patch->columns; left > 0; left -= grid.columns) {
    grid.columns = left < tile->strip + sw_block_columns(width) ? left : tile->strip;
    (in_bands ? sw_move_bands : sw_move_lines)(&grid);
    grid.to += grid.columns * width;
    grid.from_columns += grid.columns;
  }
}
