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

// Moves dense columns eight at a time, each in one load and store. Returns the first column left.
SW_TEMPLATE size_t gather(char *to, const char *from, const ptrdiff_t *offsets, size_t column,
                          size_t end, size_t width, int grip) {
  size_t span = sw_span_of(grip);
  if (grip > 0) width = span;
  SW_ROLLED
  for (; span && column + 8 <= end; column += 8) {
    char *run = sw_opaque(to + column * width);
    const ptrdiff_t *eight = (const ptrdiff_t *)sw_opaque((const char *)&offsets[column]);
    SW_UNROLLED
    for (size_t j = 0; j < 8; j++) memcpy(run + j * width, from + eight[j], span);
  }
  return column;
}

SW_TEMPLATE void move_singly(char *to, const char *from, const sw_tile_side *columns, size_t column,
                             size_t end, size_t width, int grip) {
  SW_ROLLED
  for (; column < end; column++)
    sw_move(to + columns->to[column], from + columns->from[column], width, grip);
}

void sw_copy_tile_from(const sw_route *route, const sw_patch *patch, size_t first_column) {
  const sw_tile *tile = &route->tile;
  size_t width = (size_t)route->width;
  // A span wider than the element spills onto the next, so the last column moves singly.
  bool spills = width & (width - 1);
  for (size_t row = 0; row < patch->rows; row++) {
    char *to = patch->to + tile->rows.to[row];
    const char *from = patch->from + tile->rows.from[row];
    size_t column = first_column;
    if (tile->dense_columns &&
        (!spills || patch->source_end - from - tile->reach >= SW_VECTOR_BYTES)) {
      column = SW_WITH_GRIP(width, gather, to, from, tile->columns.from, column,
                            patch->columns - spills, width);
    }
    SW_WITH_GRIP(width, move_singly, to, from, &tile->columns, column, patch->columns, width);
  }
}

void sw_copy_tile(const sw_route *route, const sw_patch *patch) {
  sw_copy_tile_from(route, patch, 0);
}
