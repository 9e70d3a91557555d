// Moves a tile element by element through tables of offsets, so that any loops can make up a side.
#include "engine/move.h"
#include "engine/route.h"

// Returns the number of entries.
static size_t fill_side(sw_tile_side *side, const sw_loop *loops, int loop_count) {
  size_t count = 1;
  side->to[0] = side->from[0] = 0;
  for (const sw_loop *loop = loops; loop < loops + loop_count; loop++) {
    size_t total = count * (size_t)loop->step;
    SW_ROLLED
    for (size_t i = count; i < total; i++) {
      side->to[i] = (ptrdiff_t)((size_t)side->to[i - count] + (size_t)loop->strides[SW_TO]);
      side->from[i] = (ptrdiff_t)((size_t)side->from[i - count] + (size_t)loop->strides[SW_FROM]);
    }
    count = total;
  }
  return count;
}

void sw_tile_prepare(sw_route *route) {
  sw_tile *tile = &route->tile;
  const sw_loop *loops = route->nest.loops;
  size_t columns = fill_side(&tile->columns, loops, route->column_loops);
  fill_side(&tile->rows, loops + route->column_loops, route->row_loops);
  tile->reach = 0;
  SW_ROLLED
  for (size_t i = 0; i < columns; i++) {
    if (tile->columns.from[i] > tile->reach) tile->reach = tile->columns.from[i];
  }
}

SW_TEMPLATE void move_elements(const sw_tile *tile, sw_patch patch, size_t first_column,
                               size_t first_row, size_t width, int grip) {
  const sw_tile_side *columns = &tile->columns;
  size_t span = sw_span_of(grip);
  // A span wider than the element spills onto the next, so the last column is left out.
  size_t gathered = span && tile->dense_columns ? patch.columns - (grip < 0) : 0;
  if (grip > 0) width = span;
  for (size_t row = first_row; row < patch.rows; row++) {
    char *to = patch.to + tile->rows.to[row];
    const char *from = patch.from + tile->rows.from[row];
    size_t i = first_column;
    bool gathers = span && (grip > 0 || patch.source_end - from - tile->reach >= SW_VECTOR_BYTES);
    SW_ROLLED
    for (; gathers && i + 8 <= gathered; i += 8) {
      char *run = sw_opaque(to + i * width);
      const ptrdiff_t *offsets = (const ptrdiff_t *)sw_opaque((const char *)&columns->from[i]);
      SW_UNROLLED
      for (size_t j = 0; j < 8; j++) memcpy(run + j * width, from + offsets[j], span);
    }
    SW_ROLLED
    for (; i < patch.columns; i++) {
      sw_move(to + columns->to[i], from + columns->from[i], width, grip);
    }
  }
}

static __attribute__((noinline)) void move_from(const sw_route *route, const sw_patch *patch,
                                                size_t column, size_t row) {
  size_t width = (size_t)route->width;
  SW_WITH_GRIP(width, move_elements, &route->tile, *patch, column, row, width);
}

void sw_finish_tile(const sw_route *route, const sw_patch *patch, size_t columns, size_t rows) {
  if (columns < patch->columns) move_from(route, patch, columns, 0);
  if (rows < patch->rows) move_from(route, patch, 0, rows);
}

void sw_copy_tile(const sw_route *route, const sw_patch *patch) { move_from(route, patch, 0, 0); }
