// Between pixels of 2, 3 or 4 channels and a plane for each channel. The columns of a patch are its
// two innermost loops: pixels then planes to deinterleave, channels then pixels to interleave.

#include "engine/route.h"

enum { MAX_CHANNELS = 4 };

// Three channels take six vectors, because a riffle needs an even number.
SW_TEMPLATE void split_pixels(char *to, ptrdiff_t plane_stride, size_t planes, const char *from,
                              size_t pixels, size_t width, size_t channels) {
  size_t per_plane = channels == 3 ? 2 : 1;
  size_t block = per_plane * SW_VECTOR_BYTES / width;
  size_t last = pixels - block;
  for (size_t pixel = 0;; pixel = sw_next_block(pixel, block, last)) {
    const char *source = sw_opaque(from + pixel * channels * width);
    sw_vector vectors[SW_MAX_RIFFLE];
    SW_UNROLLED
    for (size_t i = 0; i < channels * per_plane; i++) {
      vectors[i] = sw_load(source + i * SW_VECTOR_BYTES);
    }
    sw_riffle(vectors, channels * per_plane, width, block);
    SW_UNROLLED
    for (size_t c = 0; c < channels; c++) {
      if (c == 3 && planes == 3) continue;
      char *plane = to + (ptrdiff_t)c * plane_stride + pixel * width;
      sw_store(plane, vectors[c * per_plane]);
      if (per_plane == 2) sw_store(plane + SW_VECTOR_BYTES, vectors[c * per_plane + 1]);
    }
    if (pixel == last) break;
  }
}

SW_TEMPLATE void join_planes(char *to, const char *from, ptrdiff_t plane_stride, size_t pixels,
                             size_t width, size_t channels) {
  size_t count = channels == 2 ? 2 : 4;
  size_t per_plane = MAX_CHANNELS / count;
  size_t block = per_plane * SW_VECTOR_BYTES / width;
  size_t last = pixels - block;
  for (size_t pixel = 0;; pixel = sw_next_block(pixel, block, last)) {
    sw_vector vectors[MAX_CHANNELS];
    SW_UNROLLED
    for (size_t c = 0; c < channels; c++) {
      const char *plane = sw_opaque(from + (ptrdiff_t)c * plane_stride + pixel * width);
      vectors[c * per_plane] = sw_load(plane);
      if (per_plane == 2) vectors[c * per_plane + 1] = sw_load(plane + SW_VECTOR_BYTES);
    }
    if (channels == 3) vectors[3] = vectors[1];
    sw_riffle(vectors, MAX_CHANNELS, width, count);
    char *target = sw_opaque(to + pixel * channels * width);
    if (channels == 3) {
      sw_store_three_of_four(target, vectors, width);
    } else {
      SW_UNROLLED
      for (size_t i = 0; i < MAX_CHANNELS; i++) sw_store(target + i * SW_VECTOR_BYTES, vectors[i]);
    }
    if (pixel == last) break;
  }
}

// Calls `body(..., width, channels)` with both as constants.
#define WITH_CHANNELS(channels, body, ...)  \
  ((channels) == 2   ? body(__VA_ARGS__, 2) \
   : (channels) == 3 ? body(__VA_ARGS__, 3) \
                     : body(__VA_ARGS__, 4))
#define WITH_FORMAT(width, channels, body, ...)                   \
  ((width) == 1   ? WITH_CHANNELS(channels, body, __VA_ARGS__, 1) \
   : (width) == 2 ? WITH_CHANNELS(channels, body, __VA_ARGS__, 2) \
                  : WITH_CHANNELS(channels, body, __VA_ARGS__, 4))

SW_TEMPLATE void split_rows(const sw_route *route, sw_patch patch, size_t width, size_t channels) {
  const sw_loop *loops = route->nest.loops;
  size_t planes = (size_t)loops[1].size;
  ptrdiff_t plane_stride = (ptrdiff_t)loops[1].strides[SW_TO];
  for (ptrdiff_t row = 0; row < (ptrdiff_t)patch.rows; row++) {
    char *to = patch.to + row * sw_row_stride(route, SW_TO);
    const char *from = patch.from + row * sw_row_stride(route, SW_FROM);
    size_t pixels = (size_t)loops[0].size;
    // The source may end before the unused channel of its last pixel.
    if (channels == 4 && (size_t)(patch.source_end - from) < pixels * channels * width) {
      pixels--;
      for (size_t c = 0; c < 3; c++) {
        memcpy(to + (ptrdiff_t)c * plane_stride + pixels * width,
               from + (pixels * channels + c) * width, width);
      }
    }
    split_pixels(to, plane_stride, planes, from, pixels, width, channels);
  }
}

SW_TEMPLATE void join_rows(const sw_route *route, sw_patch patch, size_t width, size_t channels) {
  size_t pixels = (size_t)route->nest.loops[1].size;
  ptrdiff_t plane_stride = (ptrdiff_t)route->nest.loops[0].strides[SW_FROM];
  for (ptrdiff_t row = 0; row < (ptrdiff_t)patch.rows; row++) {
    join_planes(patch.to + row * sw_row_stride(route, SW_TO),
                patch.from + row * sw_row_stride(route, SW_FROM), plane_stride, pixels, width,
                channels);
  }
}

void sw_copy_deinterleave(const sw_route *route, const sw_patch *patch) {
  int64_t channels = route->nest.loops[0].strides[SW_FROM] / route->width;
  WITH_FORMAT(route->width, channels, split_rows, route, *patch);
}

void sw_copy_interleave(const sw_route *route, const sw_patch *patch) {
  WITH_FORMAT(route->width, route->nest.loops[0].size, join_rows, route, *patch);
}
