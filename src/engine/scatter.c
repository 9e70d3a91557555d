// Writes narrow elements that lie a few bytes apart, such as one channel of an image. Each vector
// of the destination is loaded, given its elements and stored, so the gaps keep their bytes.
// One column loop, at most one row loop.
#include "engine/move.h"
#include "engine/route.h"

// With fewer in a vector, moving them one by one is as fast. An odd width takes two such moves.
enum { LEAST_MOVES = 4 };
// This many elements after a step keep all its accesses inside the row.
enum { MARGIN = SW_VECTOR_BYTES, STEP_VECTORS = 4 };

bool sw_scatter_prepare(sw_route *route) {
  const sw_loop *loop = &route->nest.loops[0];
  int64_t to_stride = loop->strides[SW_TO];
  int64_t from_stride = loop->strides[SW_FROM];
  int64_t moves = route->width & (route->width - 1) ? 2 : 1;
  int64_t most = moves * SW_VECTOR_BYTES / LEAST_MOVES;
  if (to_stride <= route->width || to_stride > most) return false;
  if (from_stride < 0 || from_stride > to_stride || loop->size / 4 < MARGIN) return false;
  size_t stride = (size_t)to_stride;
  uint8_t picks[SW_VECTOR_BYTES];
  for (size_t i = 0; i < SW_VECTOR_BYTES; i++) {
    bool is_written = i % stride < (size_t)route->width && i / stride < SW_VECTOR_BYTES / stride;
    picks[i] = is_written ? i / stride * (size_t)from_stride + i % stride : 0xff;
  }
  route->scatter_picks = sw_load(picks);
  return true;
}

void sw_copy_scatter(const sw_route *route, const sw_patch *patch) {
  size_t to_stride = (size_t)route->nest.loops[0].strides[SW_TO];
  size_t from_stride = (size_t)route->nest.loops[0].strides[SW_FROM];
  size_t elements = SW_VECTOR_BYTES / to_stride;
  size_t steps = (patch->columns - MARGIN) / (STEP_VECTORS * elements);
  sw_vector picks = route->scatter_picks;
  sw_vector gaps = (sw_vector)(picks == 0xff);
  for (ptrdiff_t row = 0; row < (ptrdiff_t)patch->rows; row++) {
    char *to = patch->to + row * sw_row_stride(route, SW_TO);
    const char *start = patch->from + row * sw_row_stride(route, SW_FROM);
    // One repeated element is read from a copy, which has room for a whole load.
    char repeated[SW_VECTOR_BYTES] = {0};
    if (from_stride == 0) sw_move_run(repeated, start, (size_t)route->width);
    const char *from = from_stride == 0 ? repeated : start;
    // Vectors may overlap, and a load would wait for the store before it, so it goes first.
    sw_vector old = sw_load(to);
    for (size_t step = 0; step < steps; step++) {
      SW_EACH(i, STEP_VECTORS) {
        sw_vector merged = (old & gaps) | sw_swizzle(sw_load(from), picks);
        char *next = sw_opaque(to + elements * to_stride);
        old = sw_load(next);
        sw_store(to, merged);
        to = next;
        from = sw_opaque(from + elements * from_stride);
      }
    }
    size_t done = steps * STEP_VECTORS * elements;
    sw_copy_rows(route, &(sw_patch){to, start + done * from_stride, patch->source_end,
                                    patch->columns - done, 1});
  }
}
