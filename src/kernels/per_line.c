#include "kernels/per_line.h"

#include "kernels/lanes.h"

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define TYPED_KERNEL(name, T, operator)                                                     \
  static void name##_##T(sw_tile out, sw_tile in, const T *values) {                        \
    for (size_t row = 0; row < in.rows; row++) {                                            \
      const T *x = (const T *)in.data + (ptrdiff_t)row * in.row_stride;                     \
      T *y = (T *)out.data + (ptrdiff_t)row * out.row_stride;                               \
      size_t i = 0;                                                                         \
      if (in.lines_are_rows) {                                                              \
        T##_vec value = splat_##T(values[row]);                                             \
        for (; i + LANES(T) <= in.columns; i += LANES(T)) {                                 \
          store_##T(y + i, load_##T(x + i) operator value);                                 \
        }                                                                                   \
      }                                                                                     \
      for (; i + LANES(T) <= in.columns; i += LANES(T)) {                                   \
        store_##T(y + i, load_##T(x + i) operator load_##T(values + i));                    \
      }                                                                                     \
      for (; i < in.columns; i++) y[i] = x[i] operator values[in.lines_are_rows ? row : i]; \
    }                                                                                       \
  }
// NOLINTEND(bugprone-macro-parentheses)

#define PER_LINE_KERNEL(name, operator)                                                \
  TYPED_KERNEL(name, f32, operator)                                                    \
  TYPED_KERNEL(name, f64, operator)                                                    \
  void sw_##name##_per_line(const sw_tile *out, const sw_tile *in, const void *values, \
                            sw_dtype dtype) {                                          \
    if (dtype == SW_FLOAT32) {                                                         \
      name##_f32(*out, *in, values);                                                   \
    } else {                                                                           \
      name##_f64(*out, *in, values);                                                   \
    }                                                                                  \
  }

PER_LINE_KERNEL(subtract, -)
PER_LINE_KERNEL(divide, /)
