// Elementwise powers.
#include "kernels/template.h"

OUT_OF_LINE static u64 unsigned_power(u64 base, u64 exponent) {
  u64 result = 1;
  for (; exponent != 0; exponent >>= 1, base *= base) {
    if (exponent & 1) result *= base;
  }
  return result;
}

// A negative power truncates to 0, unless the base is 1 or -1.
OUT_OF_LINE static u64 signed_power(i64 base, i64 exponent) {
  if (exponent >= 0) return unsigned_power((u64)base, (u64)exponent);
  if (base != 1 && base != -1) return 0;
  return exponent % 2 ? (u64)base : 1;
}

#define UNSIGNED_KERNEL(T) SCALAR_BINARY(pow, T, T, (T)unsigned_power(x, y))
#define SIGNED_KERNEL(T) SCALAR_BINARY(pow, T, T, (T)signed_power(x, y))
EACH_UNSIGNED(UNSIGNED_KERNEL)
EACH_SIGNED(SIGNED_KERNEL)

// Squares stay in the vector unit. Both widths share libm's double pow, whose tables are large.
#define FLOAT_KERNEL(T)                                   \
  static inline T##_vec power_##T(T##_vec x, T##_vec y) { \
    T##_vec result = x * x;                               \
    if (!ANY_LANE(y != 2)) return result;                 \
    SW_ROLLED for (int i = 0; i < LANES(T); i++) {        \
      if (y[i] != 2) result[i] = (T)pow(x[i], y[i]);      \
    }                                                     \
    return result;                                        \
  }                                                       \
  BINARY(pow, T, power_##T(x, y))
EACH_FLOAT(FLOAT_KERNEL)

const sw_kernel_set sw_kernels_pow = {INTEGERS(pow), FLOATS(pow)};
