#include "kernels/normalize.h"

#include "kernels/lanes.h"

typedef struct {
  f64 mean, variance;
} moments;

// Four elements as two vectors of float64.
SW_TEMPLATE void load_wide_f32(const f32 *from, f64_vec wide[2]) {
  wide[0] = widen_low(load_f32(from));
  wide[1] = widen_high(load_f32(from));
}

SW_TEMPLATE void load_wide_f64(const f64 *from, f64_vec wide[2]) {
  wide[0] = load_f64(from);
  wide[1] = load_f64(from + 2);
}

// The moments of x - center, summed in float64. Little cancels if the center is among the values.
#define MOMENTS(T)                                                            \
  static moments moments_about_##T(const T x[], size_t count, f64 center) {   \
    f64_vec sums[2] = {0};                                                    \
    f64_vec squares[2] = {0};                                                 \
    size_t i = 0;                                                             \
    for (; i + 4 <= count; i += 4) {                                          \
      f64_vec wide[2];                                                        \
      load_wide_##T(x + i, wide);                                             \
      SW_UNROLLED for (int half = 0; half < 2; half++) {                      \
        sums[half] += wide[half] - center;                                    \
        squares[half] += (wide[half] - center) * (wide[half] - center);       \
      }                                                                       \
    }                                                                         \
    f64 sum = (sums[0] + sums[1])[0] + (sums[0] + sums[1])[1];                \
    f64 square = (squares[0] + squares[1])[0] + (squares[0] + squares[1])[1]; \
    for (; i < count; i++) {                                                  \
      sum += x[i] - center;                                                   \
      square += (x[i] - center) * (x[i] - center);                            \
    }                                                                         \
    f64 mean = sum / (f64)count;                                              \
    return (moments){mean, square / (f64)count - mean * mean};                \
  }
EACH_FLOAT(MOMENTS)

// The sums have precision to spare for float32. float64 takes a second pass, about the mean. That
// mean is subtracted in two parts, since rounded to T it could be off by more than the spread.
#define NORMALIZE_ROW(T)                                                                     \
  static void normalize_row_##T(T y[], const T x[], const sw_normalization *how) {           \
    size_t width = how->width;                                                               \
    f64 center = x[0];                                                                       \
    if (sizeof(T) == sizeof(f64)) center += moments_about_##T(x, width, center).mean;        \
    moments found = moments_about_##T(x, width, center);                                     \
    T mean = (T)(center + found.mean);                                                       \
    T rest = (T)((center - mean) + found.mean);                                              \
    T scale = (T)(1 / sqrt(found.variance + how->epsilon));                                  \
    const T *weight = how->weight;                                                           \
    const T *bias = how->bias;                                                               \
    size_t i = 0;                                                                            \
    for (; i + LANES(T) <= width; i += LANES(T)) {                                           \
      T##_vec value = (load_##T(x + i) - mean - rest) * scale;                               \
      if (weight) value *= load_##T(weight + i);                                             \
      store_##T(y + i, bias ? value + load_##T(bias + i) : value);                           \
    }                                                                                        \
    for (; i < width; i++) {                                                                 \
      y[i] = (x[i] - mean - rest) * scale * (weight ? weight[i] : 1) + (bias ? bias[i] : 0); \
    }                                                                                        \
  }
EACH_FLOAT(NORMALIZE_ROW)

void sw_kernel_normalize(void *out, const void *in, const sw_normalization *how) {
  for (size_t start = 0; start < how->rows * how->width; start += how->width) {
    if (how->dtype == SW_FLOAT32) {
      normalize_row_f32((f32 *)out + start, (const f32 *)in + start, how);
    } else {
      normalize_row_f64((f64 *)out + start, (const f64 *)in + start, how);
    }
  }
}
