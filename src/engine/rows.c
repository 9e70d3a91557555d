// The kernels that need no tables: plain runs, strided elements and repeated elements.
#include "engine/move.h"
#include "engine/route.h"

void sw_copy_dense(const sw_route *route, const sw_patch *patch) {
  sw_move_run(patch->to, patch->from, (size_t)route->width);
}

SW_TEMPLATE void move_rows(const sw_route *route, sw_patch patch, size_t width, int grip) {
  ptrdiff_t to_stride = (ptrdiff_t)route->nest.loops[0].strides[SW_TO];
  ptrdiff_t from_stride = (ptrdiff_t)route->nest.loops[0].strides[SW_FROM];
  ptrdiff_t columns = (ptrdiff_t)patch.columns;
  size_t cover = sw_cover_of(grip);
  for (ptrdiff_t row = 0; row < (ptrdiff_t)patch.rows; row++) {
    char *to = patch.to + row * sw_row_stride(route, SW_TO);
    const char *from = patch.from + row * sw_row_stride(route, SW_FROM);
    // A cover wider than the element spills onto the next, so the last few move exactly.
    const char *highest = from_stride < 0 ? from : from + (columns - 1) * from_stride;
    bool may_spill = to_stride == (ptrdiff_t)width &&
                     (from_stride >= (ptrdiff_t)width || sw_can_overread(&patch, highest));
    ptrdiff_t covered = grip > 0 ? columns : cover && may_spill ? columns - 1 : 0;
    ptrdiff_t left = columns;
    for (; cover && covered >= 4; covered -= 4, left -= 4) {
      SW_EACH(i, 4) {
        memcpy(to, from, cover);
        to = sw_opaque(to + to_stride);
        from = sw_opaque(from + from_stride);
      }
    }
    for (; left > 0; left--, to += to_stride, from += from_stride) sw_move(to, from, width, grip);
  }
}

void sw_copy_rows(const sw_route *route, const sw_patch *patch) {
  size_t width = (size_t)route->width;
  SW_WITH_GRIP(width, move_rows, route, *patch, width);
}

void sw_copy_broadcast(const sw_route *route, const sw_patch *patch) {
  size_t width = (size_t)route->width;
  for (ptrdiff_t row = 0; row < (ptrdiff_t)patch->rows; row++) {
    sw_fill_run(patch->to + row * sw_row_stride(route, SW_TO),
                patch->from + row * sw_row_stride(route, SW_FROM), width, patch->columns * width);
  }
}
