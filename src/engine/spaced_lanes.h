// Between the lanes of a vector and elements that lie `step` elements apart in memory. Widths,
// steps and counts are constants where this is used, so every pick is one too.
#ifndef SW_ENGINE_SPACED_LANES_H
#define SW_ENGINE_SPACED_LANES_H

#include "engine/simd.h"

#define SW_BYTE_INDICES ((sw_vector){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15})

// Loads `count` elements into the low lanes, and reads nothing past the last. The step is up to 4,
// and to 3 at a width of 4.
SW_TEMPLATE sw_vector sw_load_spaced(const char *from, size_t width, size_t step, size_t count) {
  if (step == 1) return sw_load_part(from, count * width);
  size_t bytes = ((count - 1) * step + 1) * width;
  size_t piece = bytes < SW_VECTOR_BYTES ? SW_VECTOR_BYTES / 2 : SW_VECTOR_BYTES;
  size_t last = bytes - piece;
  if (width == 4 && count == 4) {
    sw_vector first = sw_load(from);
    sw_vector second = sw_load(from + last);
    return step == 2 ? SW_SHUFFLE(sw_u32x4, first, second, 0, 2, 5, 7)
                     : SW_SHUFFLE(sw_u32x4, first, second, 0, 3, 4, 7);
  }
  if (width == 8) return SW_SHUFFLE(sw_u32x4, sw_load(from), sw_load(from + last), 0, 1, 6, 7);
  sw_vector places = SW_BYTE_INDICES + (uint8_t)(step - 1) * (SW_BYTE_INDICES & (uint8_t)-width);
  sw_vector result = {0};
  SW_EACH_UP_TO(4, i, (bytes + piece - 1) / piece) {
    size_t at = i * piece < last ? i * piece : last;
    sw_vector picks = places - (uint8_t)at;
    result |=
        sw_swizzle(sw_load_part(from + at, piece), picks | (sw_vector)(picks >= SW_VECTOR_BYTES));
  }
  return result;
}

// Vector `i` of the `step` that the lanes take in memory, where the first starts `lead` bytes in.
// Its gaps are those of `old`.
SW_TEMPLATE sw_vector sw_merge_spaced(sw_vector old, sw_vector lanes, size_t i, size_t lead,
                                      size_t width, size_t step) {
  uint8_t stride = (uint8_t)(step * width);
  sw_vector places = SW_BYTE_INDICES + (uint8_t)(i * SW_VECTOR_BYTES);
  sw_vector within = places % stride - (uint8_t)lead;
  sw_vector gaps = (sw_vector)(within >= (uint8_t)width);
  return (old & SW_HOISTED(gaps)) |
         sw_swizzle(lanes, (places / stride * (uint8_t)width + within) | gaps);
}

#endif
