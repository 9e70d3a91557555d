// Elementwise quotients and remainders. A floored quotient leaves a remainder of the divisor's
// sign.
#include "kernels/template.h"

#define UNSIGNED_KERNELS(T)                        \
  SCALAR_BINARY(floor_divide, T, T, y ? x / y : 0) \
  SCALAR_BINARY(remainder, T, T, y ? x % y : 0)
EACH_UNSIGNED(UNSIGNED_KERNELS)

// Dividing by -1 is negation, which wraps where the division would trap.
OUT_OF_LINE static u64 floored_quotient(i64 x, i64 y) {
  if (y == 0) return 0;
  if (y == -1) return 0 - (u64)x;
  i64 quotient = x / y;
  return (u64)(quotient - (quotient * y != x && (x < 0) != (y < 0)));
}

#define SIGNED_KERNELS(T)                                      \
  SCALAR_BINARY(floor_divide, T, T, (T)floored_quotient(x, y)) \
  SCALAR_BINARY(remainder, T, T, (T)(y ? (u64)x - (u64)y * floored_quotient(x, y) : 0))
EACH_SIGNED(SIGNED_KERNELS)

OUT_OF_LINE static f64_vec remainder_by_lane(f64_vec x, f64_vec y) {
  return (f64_vec){fmod(x[0], y[0]), fmod(x[1], y[1])};
}

// Exact for 0 <= x < 2^26 y, since a quotient of 26 bits times either half of y is. The quotient
// may have rounded up to the next whole number.
SW_TEMPLATE f64_vec rest_of_short_quotient(f64_vec x, f64_vec y) {
  f64_vec quotient = floor_f64(x / y);
  f64_vec head = leading_half_f64(y);
  f64_vec rest = (x - quotient * head) - quotient * (y - head);
  return select_f64(rest < 0, rest + y, rest);
}

// A long division, with digits of 26 bits. The C library takes a step for each bit.
SW_TEMPLATE f64_vec truncated_remainder_f64(f64_vec x, f64_vec y) {
  f64_vec rest = abs_f64(x);
  f64_vec divisor = abs_f64(y);
  f64_vec digit = divisor * 0x1p26;
  if (!LIKELY(ALL_LANES((rest < digit) & (digit < INFINITY)))) {
    f64_vec limit = digit * 0x1p26;
    if (!ALL_LANES((rest < limit) & (limit < INFINITY))) return remainder_by_lane(x, y);
    rest = rest_of_short_quotient(rest, digit);
  }
  return (f64_vec)((f64_mask)rest_of_short_quotient(rest, divisor) | sign_bit_f64(x));
}

SW_TEMPLATE f64_vec rest_of_quotient(f64_vec x, f64_vec y) { return x - floor_f64(x / y) * y; }

// Below 2^29, a quotient of float32s cannot round up to a whole double, and multiplies back
// exactly.
OUT_OF_LINE static f32_vec truncated_remainder_f32(f32_vec x, f32_vec y) {
  f32_vec dividend = abs_f32(x);
  f32_vec divisor = abs_f32(y);
  if (!ALL_LANES((dividend < divisor * 0x1p29F) & (divisor < INFINITY))) {
    return narrow(remainder_by_lane(widen_low(x), widen_low(y)),
                  remainder_by_lane(widen_high(x), widen_high(y)));
  }
  f32_vec rest = narrow(rest_of_quotient(widen_low(dividend), widen_low(divisor)),
                        rest_of_quotient(widen_high(dividend), widen_high(divisor)));
  return (f32_vec)((f32_mask)rest | sign_bit_f32(x));
}

// floor(x / y) is wrong where the quotient rounds up to a whole number, so the exact remainder
// comes off first. What is left divides to a whole number, give or take a rounding.
#define FLOAT_KERNELS(T)                                                    \
  SW_TEMPLATE T##_mask opposes_##T(T##_vec rest, T##_vec y) {               \
    return (rest != 0) & ((rest < 0) ^ (y < 0));                            \
  }                                                                         \
  SW_TEMPLATE T##_vec floored_quotient_##T(T##_vec x, T##_vec y) {          \
    T##_vec rest = truncated_remainder_##T(x, y);                           \
    T##_vec quotient = (x - rest) / y;                                      \
    quotient = select_##T(opposes_##T(rest, y), quotient - 1, quotient);    \
    T##_vec whole = floor_##T(quotient);                                    \
    whole = select_##T(quotient - whole > (T)0.5, whole + 1, whole);        \
    whole = select_##T(quotient == 0, (T##_vec)sign_bit_##T(x / y), whole); \
    return select_##T(y == 0, x / y, whole);                                \
  }                                                                         \
  SW_TEMPLATE T##_vec floored_remainder_##T(T##_vec x, T##_vec y) {         \
    T##_vec rest = truncated_remainder_##T(x, y);                           \
    return select_##T(opposes_##T(rest, y), rest + y, rest);                \
  }                                                                         \
  BINARY(div, T, x / y)                                                     \
  BINARY(floor_divide, T, floored_quotient_##T(x, y))                       \
  BINARY(remainder, T, floored_remainder_##T(x, y))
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
