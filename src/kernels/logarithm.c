// Elementwise log2, log10 and log1p.
#include "kernels/exp_log.h"
#include "kernels/template.h"

// The logarithms of e and of 2 to some base. Each is a head of at most half the type's precision,
// so that products with it are exact, and the rest.
enum { E_HEAD, E_REST, TWO_HEAD, TWO_REST, PART_COUNT };
static const f32 base_2_f32[PART_COUNT] = {0x1.714p0F, 3.12228389e-4F, 1, 0};
static const f64 base_2_f64[PART_COUNT] = {0x1.715476p0, 1.9259629911266175e-8, 1, 0};
static const f32 base_10_f32[PART_COUNT] = {0x1.bcap-2F, 9.03803408e-5F, 0x1.344p-2F,
                                            4.60503898e-6F};
static const f64 base_10_f64[PART_COUNT] = {0x1.bcb7b1p-2, 4.798111141615973e-9, 0x1.344135p-2,
                                            5.801722962879576e-10};

// As log_T, with x = 2^n (1 + f). Only the last sum rounds by much, so that the logarithm of a
// power of the base is a whole number.
#define LOGARITHM_TO_BASE(T)                                                         \
  OUT_OF_LINE static T##_vec log_to_base_##T(T##_vec x, const T base[PART_COUNT]) {  \
    T##_vec n;                                                                       \
    T##_vec f = split_exponent_##T(x, &n);                                           \
    T##_vec s = f / (f + 2);                                                         \
    T##_vec correction = s * (f - s * s * POLYNOMIAL(T, atanh_series_##T, s * s));   \
    T##_vec head = leading_half_##T(f - correction);                                 \
    T##_vec rest = (f - head) - correction;                                          \
    T##_vec whole = n * base[TWO_HEAD];                                              \
    T##_vec sum = whole + head * base[E_HEAD];                                       \
    T##_vec lost = (whole - sum) + head * base[E_HEAD];                              \
    lost += rest * base[E_HEAD] + (head + rest) * base[E_REST] + n * base[TWO_REST]; \
    return extend_log_##T(sum + lost, x);                                            \
  }                                                                                  \
  UNARY(log2, T, log_to_base_##T(x, base_2_##T))                                     \
  UNARY(log10, T, log_to_base_##T(x, base_10_##T))
EACH_FLOAT(LOGARITHM_TO_BASE)

// What rounding took from 1 + x comes back through the slope of the logarithm.
#define LOG_OF_ONE_PLUS(T)                                                            \
  SW_TEMPLATE T##_vec log1p_##T(T##_vec x) {                                          \
    T##_vec sum = 1 + x;                                                              \
    T##_vec lost = (x - (sum - 1)) / sum;                                             \
    T##_vec result = log_##T(sum) + select_##T(is_nan_##T(lost), splat_##T(0), lost); \
    return select_##T(x == 0, x, result);                                             \
  }                                                                                   \
  UNARY(log1p, T, log1p_##T(x))
EACH_FLOAT(LOG_OF_ONE_PLUS)

const sw_kernel_set sw_kernels_log2 = {FLOATS(log2)};
const sw_kernel_set sw_kernels_log10 = {FLOATS(log10)};
const sw_kernel_set sw_kernels_log1p = {FLOATS(log1p)};
