// Elementwise quotients and remainders. A floored quotient leaves a remainder of the divisor's
// sign.
#include "kernels/template.h"

#define UNSIGNED_KERNELS(T)                        \
  SCALAR_BINARY(floor_divide, T, T, y ? x / y : 0) \
  SCALAR_BINARY(remainder, T, T, y ? x % y : 0)
EACH_UNSIGNED(UNSIGNED_KERNELS)

// Dividing by -1 is negation, which wraps where the division would trap.
#define SIGNED_KERNELS(T)                                             \
  static T floored_quotient_##T(T x, T y) {                           \
    if (y == 0) return 0;                                             \
    if (y == -1) return (T)(0 - (u64)x);                              \
    return (T)(x / y - (x % y != 0 && (x < 0) != (y < 0)));           \
  }                                                                   \
  static T floored_remainder_##T(T x, T y) {                          \
    if (y == 0 || y == -1) return 0;                                  \
    T rest = (T)(x % y);                                              \
    return rest != 0 && (rest < 0) != (y < 0) ? (T)(rest + y) : rest; \
  }                                                                   \
  SCALAR_BINARY(floor_divide, T, T, floored_quotient_##T(x, y))       \
  SCALAR_BINARY(remainder, T, T, floored_remainder_##T(x, y))
EACH_SIGNED(SIGNED_KERNELS)

// floor(x / y) is wrong where the quotient rounds up to a whole number, so the exact remainder
// comes off first. What is left divides to a whole number, give or take a rounding.
#define FLOAT_KERNELS(T)                                         \
  static T floored_quotient_##T(T x, T y) {                      \
    if (y == 0) return x / y;                                    \
    T rest = (T)fmod(x, y);                                      \
    T quotient = (x - rest) / y;                                 \
    if (rest != 0 && (rest < 0) != (y < 0)) quotient -= 1;       \
    if (quotient == 0) return (T)copysign(0, x / y);             \
    T whole = (T)floor(quotient);                                \
    return quotient - whole > (T)0.5 ? whole + 1 : whole;        \
  }                                                              \
  static T floored_remainder_##T(T x, T y) {                     \
    T rest = (T)fmod(x, y);                                      \
    return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest; \
  }                                                              \
  BINARY(div, T, x / y)                                          \
  SCALAR_BINARY(floor_divide, T, T, floored_quotient_##T(x, y))  \
  SCALAR_BINARY(remainder, T, T, floored_remainder_##T(x, y))
EACH_FLOAT(FLOAT_KERNELS)

// Smith's method: scaling by the ratio of the divisor's parts never squares either of them.
OUT_OF_LINE static c128 quotient_c128(c128 x, c128 y) {
  if (y.re == 0 && y.im == 0) return (c128){x.re / fabs(y.re), x.im / fabs(y.im)};
  if (fabs(y.re) < fabs(y.im)) {
    x = (c128){x.im, -x.re};
    y = (c128){y.im, -y.re};
  }
  // The sums below may double a part, so parts near the top of the range are halved first.
  f64 x_scale = fabs(x.re) + fabs(x.im) > 0x1p1023 ? 0.5 : 1;
  f64 y_scale = fabs(y.re) > 0x1p1022 ? 0.5 : 1;
  x = (c128){x.re * x_scale, x.im * x_scale};
  f64 ratio = y.im / y.re;
  f64 divisor = y.re * y_scale + y.im * y_scale * ratio;
  f64 scale = y_scale / x_scale;
  return (c128){(x.re + x.im * ratio) / divisor * scale, (x.im - x.re * ratio) / divisor * scale};
}

static c64 quotient_c64(c64 x, c64 y) {
  c128 wide = quotient_c128((c128){x.re, x.im}, (c128){y.re, y.im});
  return (c64){(f32)wide.re, (f32)wide.im};
}

SCALAR_BINARY(div, c64, c64, quotient_c64(x, y))
SCALAR_BINARY(div, c128, c128, quotient_c128(x, y))

const sw_kernel_set sw_kernels_div = {FLOATS(div), COMPLEXES(div)};
const sw_kernel_set sw_kernels_floor_divide = {INTEGERS(floor_divide), FLOATS(floor_divide)};
const sw_kernel_set sw_kernels_remainder = {INTEGERS(remainder), FLOATS(remainder)};
