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
  // A transpose loads a whole block of columns even where there are fewer.
  SW_ROLLED
  for (size_t i = columns; i < SW_VECTOR_BYTES; i++) tile->columns.from[i] = 0;
}

typedef struct {
  size_t first_column, end_column, first_row, end_row;
} region;

SW_TEMPLATE void move_elements(const sw_tile *tile, sw_patch patch, region part, size_t width,
                               int grip) {
  const sw_tile_side *columns = &tile->columns;
  for (size_t row = part.first_row; row < part.end_row; row++) {
    char *to = patch.to + tile->rows.to[row];
    const char *from = patch.from + tile->rows.from[row];
    size_t i = part.first_column;
    SW_ROLLED
    for (; grip > 0 && i + 4 <= part.end_column; i += 4) {
      SW_UNROLLED
      for (size_t j = 0; j < 4; j++) {
        sw_move(to + columns->to[i + j], from + columns->from[i + j], width, grip);
      }
    }
    SW_ROLLED
    for (; i < part.end_column; i++) {
      sw_move(to + columns->to[i], from + columns->from[i], width, grip);
    }
  }
}

static void move_region(const sw_tile *tile, const sw_patch *patch, region part, size_t width) {
  SW_WITH_GRIP(width, move_elements, tile, *patch, part, width);
}

void sw_copy_tile_from(const sw_route *route, const sw_patch *patch, size_t column, size_t row) {
  region rest = {column, patch->columns, row, patch->rows};
  move_region(&route->tile, patch, rest, (size_t)route->width);
}

// Whether an element may be moved as the next power of two, in one piece instead of two. What is
// written in excess belongs to the next column, and what is read in excess comes before the end of
// the last row's element.
static bool can_round_up(const sw_route *route) {
  int64_t width = route->width;
  return width < SW_VECTOR_BYTES && (width & (width - 1)) && route->tile.dense_columns &&
         sw_row_stride(route, SW_FROM) >= width;
}

void sw_copy_tile(const sw_route *route, const sw_patch *patch) {
  if (!can_round_up(route)) {
    sw_copy_tile_from(route, patch, 0, 0);
    return;
  }
  size_t width = (size_t)route->width;
  region inner = {0, patch->columns - 1, 0, patch->rows - 1};
  move_region(&route->tile, patch, inner, width < 4 ? 4 : width < 8 ? 8 : 16);
  sw_copy_tile_from(route, patch, inner.end_column, 0);
  sw_copy_tile_from(route, patch, 0, inner.end_row);
}
