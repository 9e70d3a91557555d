// Writes narrow elements that lie a few bytes apart, such as one channel of an image. Each vector
// of the destination is loaded, given its elements and stored, so the gaps keep their bytes.
// One column loop, at most one row loop.
#include "engine/move.h"
#include "engine/route.h"

// With fewer in a vector, moving them one by one is as fast.
enum { LEAST_ELEMENTS = 4 };
// This many elements after a vector's first keep all its accesses inside the row.
enum { MARGIN = SW_VECTOR_BYTES };

bool sw_scatter_prepare(sw_route *route) {
  const sw_loop *loop = &route->nest.loops[0];
  int64_t to_stride = loop->strides[SW_TO];
  int64_t from_stride = loop->strides[SW_FROM];
  int64_t most = SW_VECTOR_BYTES / LEAST_ELEMENTS;
  if (to_stride <= route->width || to_stride > most) return false;
  if (from_stride < 0 || from_stride > to_stride || loop->size / 4 < MARGIN) return false;
  size_t stride = (size_t)to_stride;
  uint8_t picks[SW_VECTOR_BYTES];
  SW_ROLLED
  for (size_t i = 0; i < SW_VECTOR_BYTES; i++) {
    bool is_written = i % stride < (size_t)route->width && i / stride < SW_VECTOR_BYTES / stride;
    picks[i] = is_written ? i / stride * (size_t)from_stride + i % stride : 0xff;
  }
  route->scatter_picks = sw_load(picks);
  return true;
}

void sw_copy_scatter(const sw_route *route, const sw_patch *patch) {
  size_t width = (size_t)route->width;
  size_t to_stride = (size_t)route->nest.loops[0].strides[SW_TO];
  size_t from_stride = (size_t)route->nest.loops[0].strides[SW_FROM];
  size_t elements = SW_VECTOR_BYTES / to_stride;
  sw_vector picks = route->scatter_picks;
  sw_vector gaps = (sw_vector)(picks == 0xff);
  for (ptrdiff_t row = 0; row < (ptrdiff_t)patch->rows; row++) {
    char *to = patch->to + row * sw_row_stride(route, SW_TO);
    const char *from = patch->from + row * sw_row_stride(route, SW_FROM);
    char *last = to + (patch->columns - 1) * to_stride;
    // One repeated element is read from a copy, which has room for a whole load.
    char repeated[SW_VECTOR_BYTES] = {0};
    if (from_stride == 0) {
      sw_move_run(repeated, from, width);
      from = repeated;
    }
    char *stop = last - MARGIN * to_stride;
    // Vectors may overlap, and a load would wait for the store before it, so it goes first.
    sw_vector old = sw_load(to);
    SW_ROLLED
    for (; to <= stop; to += elements * to_stride, from += elements * from_stride) {
      sw_vector merged = (old & gaps) | sw_swizzle(sw_load(from), picks);
      old = sw_load(to + elements * to_stride);
      sw_store(to, merged);
    }
    for (ptrdiff_t i = 0; i <= (last - to) / (ptrdiff_t)to_stride; i++) {
      sw_move_run(to + (size_t)i * to_stride, from + (size_t)i * from_stride, width);
    }
  }
}
