// Elementwise sin, cos and tan. An angle is first reduced to within an eighth of a turn from 0.
#include "kernels/template.h"

// ---- Reducing an angle ----

// angle = rest + quarter_turns * pi/2, with |rest| <= pi/4. Only the low 2 bits of the count
// matter.
typedef struct {
  f64_vec rest;
  u64_vec quarter_turns;
} reduced_angle;

// All but the last have 33 bits, so their products with a count below 2^20 are exact.
LOADED f64 half_pi_parts[] = {0x1.921fb544p0, 0x1.0b4611a6p-34, 0x1.3198a2ep-69,
                              0x1.b839a252049c1p-104};
#define HALF_PI 0x1.921fb54442d18p0
#define HUGE_ANGLE 0x1p20

// The bits of 2/pi, from 64 places before the point.
static const u32 two_over_pi[] = {
    0,          0,          0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041,
    0xfe5163ab, 0xdebbc561, 0xb7246e3a, 0x424dd2e0, 0x06492eea, 0x09d1921c, 0xfe1deb1c, 0xb129a73e,
    0xe88235f5, 0x2ebb4484, 0xe99c7026, 0xb45f7e41, 0x3991d639, 0x835339f4, 0x9c845f8b, 0xbdf9283b,
    0x1ff897ff, 0xde05980f, 0xef2f118b, 0x5a0a6d1f, 0x6d367ecf, 0x27cb09b7, 0x4f463f66, 0x9e5fea2d,
    0x7527bac7, 0xebe5f17b, 0x3d0739f7, 0x8a5292ea, 0x6bfb5fb1, 0x1f8d5d08, 0x56033046};

enum { WINDOW_WORDS = 6 };

// Payne and Hanek's method. The angle is an integer times a power of 2, so the early bits of 2/pi
// give only whole turns. The window starts after them, and the product has 2 bits before its point.
static f64 reduce_huge(f64 angle, u64 *quarter_turns) {
  u64 bits;
  memcpy(&bits, &angle, sizeof bits);
  u64 integer = (bits & UINT64_MAX >> 12) | 1ULL << 52;
  int first_bit = (int)(bits >> 52) - 1075 + 64 - 2;
  u32 product[WINDOW_WORDS];
  u64 carry = 0;
  for (int i = WINDOW_WORDS - 1; i >= 0; i--) {
    const u32 *words = two_over_pi + first_bit / 32 + i;
    u64 word = ((u64)words[0] << 32 | words[1]) << first_bit % 32 >> 32;
    u64 low = word * (u32)integer + (u32)carry;
    product[i] = (u32)low;
    carry = (carry >> 32) + (low >> 32) + word * (integer >> 32);
  }
  *quarter_turns = (product[0] + (1U << 29)) >> 30;
  f64 fraction = (i32)(product[0] << 2) * 0.25;
  for (int i = 1; i < WINDOW_WORDS; i++) fraction = fraction * 0x1p32 + product[i];
  return fraction * (0x1p-190 * HALF_PI);
}

OUT_OF_LINE static reduced_angle redo_huge_lanes(reduced_angle reduced, f64_vec angle) {
  for (size_t i = 0; i < LANES(f64); i++) {
    if (!isfinite(angle[i]) || angle[i] < HUGE_ANGLE) continue;
    u64 quarter_turns;
    reduced.rest[i] = reduce_huge(angle[i], &quarter_turns);
    reduced.quarter_turns[i] = quarter_turns;
  }
  return reduced;
}

// For an angle that is not negative. Infinity leaves a rest of NaN.
SW_TEMPLATE reduced_angle reduce(f64_vec angle) {
  // The sum rounds to a whole number, which lands in its low bits.
  f64_vec rounded = angle * (1 / HALF_PI) + 0x1p52;
  f64_vec n = rounded - 0x1p52;
  f64_vec first = angle - n * half_pi_parts[0];
  f64_vec second = first - n * half_pi_parts[1];
  f64_vec lost = (first - second) - n * half_pi_parts[1];
  reduced_angle reduced = {(second + (lost - n * half_pi_parts[2])) - n * half_pi_parts[3],
                           (u64_vec)rounded};
  return LIKELY(ALL_LANES(angle < HUGE_ANGLE)) ? reduced : redo_huge_lanes(reduced, angle);
}

SW_TEMPLATE f64_vec reduce_f64(f64_vec angle, u64_vec *quarter_turns) {
  reduced_angle reduced = reduce(angle);
  *quarter_turns = reduced.quarter_turns;
  return reduced.rest;
}

// A small float32 angle can stay in float32. The first two parts end at 2^-24, so taking them off
// is exact, and so is the product of the third with a count below 2^11.
LOADED f32 short_half_pi_parts[] = {0x1.922p0F, -0x1.2cp-18F, 0x1.11p-26F, 0x1.68c234p-39F};
enum { QUARTER_TURNS_PER_RADIAN, ROUNDER, SMALL_ANGLE };
LOADED f32 short_constants[] = {(f32)(1 / HALF_PI), 0x1p23F, 0x1p11F};

SW_TEMPLATE f32_vec reduce_f32(f32_vec angle, u32_vec *quarter_turns) {
  f32 rounder = short_constants[ROUNDER];
  f32_vec rounded = angle * short_constants[QUARTER_TURNS_PER_RADIAN] + rounder;
  f32_vec rest = angle;
  SW_EACH(part, 4) rest -= (rounded - rounder) * short_half_pi_parts[part];
  *quarter_turns = (u32_vec)rounded;
  f32_mask is_small = angle < short_constants[SMALL_ANGLE];
  if (LIKELY(ALL_LANES(is_small))) return rest;

  reduced_angle low = reduce(widen_low(angle));
  reduced_angle high = reduce(widen_high(angle));
  sw_vector turns =
      sw_even_lanes((sw_vector)low.quarter_turns, (sw_vector)high.quarter_turns, sizeof(u32));
  *quarter_turns = select_u32((u32_mask)is_small, *quarter_turns, (u32_vec)turns);
  return select_f32(is_small, rest, narrow(low.rest, high.rest));
}

// ---- The kernels ----

// By Taylor: sin(r) = r + r^3 * series(r^2), and cos(r) = 1 + r^2 * series(r^2).
LOADED f32 sin_series_f32[] = {-1.0F / 6, 1.0F / 120, -1.0F / 5040, 1.0F / 362880};
LOADED f32 cos_series_f32[] = {-1.0F / 2, 1.0F / 24, -1.0F / 720, 1.0F / 40320, -1.0F / 3628800};
LOADED f64 sin_series_f64[] = {
    -1.0 / 6,        1.0 / 120,        -1.0 / 5040,          1.0 / 362880,
    -1.0 / 39916800, 1.0 / 6227020800, -1.0 / 1307674368000, 1.0 / 355687428096000};
LOADED f64 cos_series_f64[] = {
    -1.0 / 2,       1.0 / 24,        -1.0 / 720,         1.0 / 40320,
    -1.0 / 3628800, 1.0 / 479001600, -1.0 / 87178291200, 1.0 / 20922789888000};

// A cosine is the sine of a quarter turn more.
#define FLOAT_KERNELS(T, Bits)                                                          \
  SW_TEMPLATE T##_vec turned_sine_##T(T##_vec angle, Bits extra_quarter_turns) {        \
    Bits##_vec quarter_turns;                                                           \
    T##_vec r = reduce_##T(angle, &quarter_turns);                                      \
    quarter_turns += extra_quarter_turns;                                               \
    T##_vec sine = r + r * (r * r) * POLYNOMIAL(T, sin_series_##T, r * r);              \
    T##_vec cosine = 1 + r * r * POLYNOMIAL(T, cos_series_##T, r * r);                  \
    T##_vec result = select_##T((T##_mask)(-(quarter_turns & 1)), cosine, sine);        \
    return (T##_vec)((Bits##_vec)result ^ (quarter_turns >> 1) << (8 * sizeof(T) - 1)); \
  }                                                                                     \
  UNARY(sin, T, (T##_vec)((T##_mask)turned_sine_##T(abs_##T(x), 0) ^ sign_bit_##T(x)))  \
  UNARY(cos, T, turned_sine_##T(abs_##T(x), 1))
FLOAT_KERNELS(f32, u32)
FLOAT_KERNELS(f64, u64)

#define TANGENT(T)                                                                              \
  UNARY(tan, T,                                                                                 \
        (T##_vec)((T##_mask)(turned_sine_##T(abs_##T(x), 0) / turned_sine_##T(abs_##T(x), 1)) ^ \
                  sign_bit_##T(x)))
EACH_FLOAT(TANGENT)

const sw_kernel_set sw_kernels_sin = {FLOATS(sin)};
const sw_kernel_set sw_kernels_cos = {FLOATS(cos)};
const sw_kernel_set sw_kernels_tan = {FLOATS(tan)};
