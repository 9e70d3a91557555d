#include "kernels/bilinear.h"

#include "kernels/lanes.h"

// A row of the result takes two steps: two rows of the source are blended whole, with vectors, and
// then pairs of pixels of that blend.
#define BILINEAR(T)                                                                              \
  SW_TEMPLATE void blend_##T(T out[], const T lower[], const T upper[], T fraction,              \
                             size_t count) {                                                     \
    size_t i = 0;                                                                                \
    for (; i + LANES(T) <= count; i += LANES(T)) {                                               \
      store_##T(out + i, load_##T(lower + i) * (1 - fraction) + load_##T(upper + i) * fraction); \
    }                                                                                            \
    for (; i < count; i++) out[i] = lower[i] * (1 - fraction) + upper[i] * fraction;             \
  }                                                                                              \
  SW_TEMPLATE void blend_pixels_##T(T out[], const T row[], sw_resampled_axis columns,           \
                                    size_t channels) {                                           \
    for (size_t x = 0; x < columns.size; x++) {                                                  \
      blend_##T(out + x * channels, row + (size_t)columns.lower[x] * channels,                   \
                row + (size_t)columns.upper[x] * channels, ((const T *)columns.fractions)[x],    \
                channels);                                                                       \
    }                                                                                            \
  }                                                                                              \
  static void bilinear_##T(T out[], const T in[], const sw_resizing *how) {                      \
    sw_resampled_axis rows = how->rows;                                                          \
    size_t row_length = how->columns.source_size * how->channels;                                \
    for (size_t image = 0; image < how->count; image++, in += rows.source_size * row_length) {   \
      for (size_t y = 0; y < rows.size; y++, out += how->columns.size * how->channels) {         \
        blend_##T(how->spare_row, in + (size_t)rows.lower[y] * row_length,                       \
                  in + (size_t)rows.upper[y] * row_length, ((const T *)rows.fractions)[y],       \
                  row_length);                                                                   \
        if (how->channels == 1) {                                                                \
          blend_pixels_##T(out, how->spare_row, how->columns, 1);                                \
        } else {                                                                                 \
          blend_pixels_##T(out, how->spare_row, how->columns, how->channels);                    \
        }                                                                                        \
      }                                                                                          \
    }                                                                                            \
  }
EACH_FLOAT(BILINEAR)

void sw_kernel_bilinear(void *out, const void *in, const sw_resizing *how) {
  if (how->dtype == SW_FLOAT32) {
    bilinear_f32(out, in, how);
  } else {
    bilinear_f64(out, in, how);
  }
}
