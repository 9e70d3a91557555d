// Elementwise sinh, cosh and expm1. Each works with half of e^x, which overflows no sooner than
// they do.
#include "kernels/exp_log.h"
#include "kernels/template.h"

// By Taylor: sinh(x) = x + x^3 * series(x^2), for |x| < 1.
LOADED f32 sinh_series_f32[] = {1.0F / 6, 1.0F / 120, 1.0F / 5040, 1.0F / 362880, 1 / 39916800.0F};
LOADED f64 sinh_series_f64[] = {
    1.0 / 6,        1.0 / 120,        1.0 / 5040,          1.0 / 362880,
    1.0 / 39916800, 1.0 / 6227020800, 1.0 / 1307674368000, 1.0 / 355687428096000};

// Below this, e^x is lost beside 1 in either type.
enum { NEGLIGIBLE_EXPONENT = -40 };

#define FLOAT_KERNELS(T, max_exponent)                                                           \
  /* For an x that is not negative. */                                                           \
  OUT_OF_LINE static T##_vec half_exp_##T(T##_vec x) {                                           \
    T##_vec rounded;                                                                             \
    T##_vec r = split_##T(at_most_##T(x, splat_##T((T)(((max_exponent) + 2) * LN2))), &rounded); \
    return scale_far_##T(1 + expm1_near_zero_##T(r), rounded - 1);                               \
  }                                                                                              \
  SW_TEMPLATE T##_vec cosh_##T(T##_vec x) {                                                      \
    T##_vec half = half_exp_##T(abs_##T(x));                                                     \
    return half + (T)0.25 / half;                                                                \
  }                                                                                              \
  SW_TEMPLATE T##_vec sinh_##T(T##_vec x) {                                                      \
    T##_vec size = abs_##T(x);                                                                   \
    T##_vec half = half_exp_##T(size);                                                           \
    T##_vec near_zero = size + size * (x * x) * POLYNOMIAL(T, sinh_series_##T, x * x);           \
    return with_sign_##T(select_##T(size < 1, near_zero, half - (T)0.25 / half), x);             \
  }                                                                                              \
  /* With x = n ln(2) + r, e^x - 1 = 2^n (e^r - 1) + (2^n - 1). */                               \
  SW_TEMPLATE T##_vec expm1_##T(T##_vec x) {                                                     \
    T##_vec bounded = at_most_##T(at_least_##T(x, splat_##T(NEGLIGIBLE_EXPONENT)),               \
                                  splat_##T((T)(((max_exponent) + 0.25) * LN2)));                \
    T##_vec rounded;                                                                             \
    T##_vec small = expm1_near_zero_##T(split_##T(bounded, &rounded));                           \
    T##_vec half = scale_##T(splat_##T((T)0.5), rounded);                                        \
    return select_##T(abs_##T(x) < (T)0x1p-60, x, 2 * (half * small + (half - (T)0.5)));         \
  }                                                                                              \
  UNARY(cosh, T, cosh_##T(x))                                                                    \
  UNARY(sinh, T, sinh_##T(x))                                                                    \
  UNARY(expm1, T, expm1_##T(x))
FLOAT_KERNELS(f32, FLT_MAX_EXP)
FLOAT_KERNELS(f64, DBL_MAX_EXP)

const sw_kernel_set sw_kernels_cosh = {FLOATS(cosh)};
const sw_kernel_set sw_kernels_sinh = {FLOATS(sinh)};
const sw_kernel_set sw_kernels_expm1 = {FLOATS(expm1)};
