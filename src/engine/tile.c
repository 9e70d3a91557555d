// Moves a tile element by element through tables of offsets, so that any loops can make up a side.
#include "engine/move.h"
#include "engine/route.h"

enum { GATHERED = 8 };

static void fill_side(sw_tile_side *side, const sw_loop *loops, int loop_count) {
  size_t count = 1;
  side->to[0] = side->from[0] = 0;
  for (const sw_loop *loop = loops; loop < loops + loop_count; loop++) {
    size_t total = count * (size_t)loop->step;
    size_t to_stride = (size_t)loop->strides[SW_TO];
    size_t from_stride = (size_t)loop->strides[SW_FROM];
    for (size_t first = 0; first < count; first++) {
      size_t to = (size_t)side->to[first];
      size_t from = (size_t)side->from[first];
      for (size_t i = first + count; i < total; i += count) {
        side->to[i] = (ptrdiff_t)(to += to_stride);
        side->from[i] = (ptrdiff_t)(from += from_stride);
      }
    }
    count = total;
  }
  side->count = count;
}

void sw_tile_prepare(sw_route *route) {
  sw_tile *tile = &route->tile;
  const sw_loop *loops = route->nest.loops;
  fill_side(&tile->columns, loops, route->column_loops);
  fill_side(&tile->rows, loops + route->column_loops, route->row_loops);
  size_t reach = 0;
  for (const sw_loop *loop = loops; loop < loops + route->column_loops; loop++) {
    if (loop->strides[SW_FROM] > 0)
      reach += (size_t)sw_wrapping_product(loop->step - 1, loop->strides[SW_FROM]);
  }
  tile->reach = (ptrdiff_t)reach;
}

// Moves dense columns eight at a time, each in one load and store.
SW_TEMPLATE void gather(char *to, const char *from, const ptrdiff_t *offsets, size_t columns,
                        size_t width, size_t cover) {
  for (size_t column = 0, count; column < columns; column += count) {
    count = sw_whole_blocks(&column, columns, GATHERED);
    char *run = to + column * width;
    const ptrdiff_t *eight = offsets + column;
    do {
      run = sw_opaque(run);
      eight = sw_entries(eight, 0);
      SW_EACH(i, GATHERED) {
        memcpy(run, from + eight[i], cover);
        run = width == cover ? run + cover : sw_opaque(run + width);
      }
      eight += GATHERED;
    } while (eight < offsets + column + count);
  }
}

SW_TEMPLATE void move_rows(const sw_tile *tile, sw_patch patch, size_t row, size_t width,
                           int grip) {
  size_t cover = sw_cover_of(grip);
  // These grips serve one width each, which can then be a constant.
  if (grip > 0) width = cover;
  if (grip == -2) width = 3;
  // A cover wider than the element spills onto the next, so the last column moves singly.
  size_t covered = patch.columns - (grip < 0);
  bool gathers = cover > 0 && tile->dense_columns && covered >= GATHERED;
  for (; row < patch.rows; row++) {
    char *to = patch.to + tile->rows.to[row];
    const char *from = patch.from + tile->rows.from[row];
    size_t column = 0;
    if (gathers && (grip > 0 || sw_can_overread(&patch, from + tile->reach))) {
      gather(to, from, tile->columns.from, covered, width, cover);
      column = covered;
    }
    for (; column < patch.columns; column++) {
      sw_move(to + tile->columns.to[column], from + tile->columns.from[column], width, grip);
    }
  }
}

void sw_copy_tile_from(const sw_route *route, const sw_patch *patch, size_t first_row) {
  size_t width = (size_t)route->width;
  SW_WITH_GRIP(width, move_rows, &route->tile, *patch, first_row, width);
}

void sw_copy_tile(const sw_route *route, const sw_patch *patch) {
  sw_copy_tile_from(route, patch, 0);
}
