// Elementwise erf, gelu and silu. The series come from tools/fit_series.py.
#include "kernels/exp_log.h"
#include "kernels/template.h"

#define SQRT_2 0x1.6a09e667f3bcdp0

// erf(x) = x + x * series(x^2) on [0, 1], within 1.2e-9 and 7.4e-18.
LOADED f32 erf_series_f32[] = {0.128379166F,   -0.376126260F,    0.112835944F,   -0.0268542115F,
                               0.00518908724F, -0.000801686430F, 7.87587487e-05F};
LOADED f64 erf_series_f64[] = {
    0.12837916709551256,     -0.37612638903183543,   0.11283791670945006,
    -0.02686617064323777,    0.0052239776071164225,  -0.0008548325975389692,
    0.00012055294904839707,  -1.492473690741966e-05, 1.6447424703317362e-06,
    -1.6208483801871705e-07, 1.3720064546777686e-08, -7.795898827002142e-10};

// The tail of the normal distribution beyond x is e^(-x^2 / 2) * series(u) / (x + c), where
// u = (x - c) / (x + c) and c is TAIL_CENTER. The series are within 7.3e-8 up to x = 15, and within
// 1.9e-17 up to 39. There the tail has vanished from float32 and from float64.
enum { TAIL_CENTER = 4, TAIL_END_f32 = 15, TAIL_END_f64 = 39 };
LOADED f32 tail_series_f32[] = {0.755285144F,    -0.607897222F,  0.387134135F,
                                -0.186510623F,   0.0604405180F,  -0.00758433295F,
                                -0.00368264690F, 0.00160431280F, 0.000434930029F};
LOADED f64 tail_series_f64[] = {
    0.7552851304157515,     -0.6078966419718917,     0.38713740074221886,
    -0.18652185795969417,   0.06039657489069947,     -0.007540188965593059,
    -0.0034796923622425332, 0.0016308184418903596,   0.00013334425401904912,
    -0.0002310948183193762, -1.9078665316613576e-06, 3.5144181157760973e-05,
    7.150055959216099e-07,  -5.918892731763236e-06,  -6.25132104047868e-07,
    1.0198048518135172e-06, 2.6368248576407624e-07,  -1.5426320536771075e-07,
    -7.63808205349045e-08,  1.4578593347036461e-08,  1.392402399350171e-08,
    7.269545479026645e-11,  -9.653425420228506e-10};

// `factor` times the tail beyond x, for x from 0 to the tail's end. An exponential would magnify
// the rounding of x^2, so that square comes in two parts, of which the larger is exact. The power
// of 2 comes in two factors too, since the result may be denormal.
#define NORMAL_TAIL(T)                                                                       \
  SW_TEMPLATE T##_vec scaled_tail_##T(T##_vec x, T##_vec factor) {                           \
    T##_vec inverse = 1 / (x + (T)TAIL_CENTER);                                              \
    T##_vec slow =                                                                           \
        POLYNOMIAL(T, tail_series_##T, (x - (T)TAIL_CENTER) * inverse) * (factor * inverse); \
    T##_vec head = leading_half_##T(x);                                                      \
    T##_vec exponent = head * head * (T)-0.5;                                                \
    T##_vec rounded;                                                                         \
    T##_vec r = split_##T(exponent, &rounded) + (head - x) * (head + x) * (T)0.5;            \
    T##_vec product = slow + slow * expm1_near_zero_##T(r);                                  \
    return product * scale_##T(splat_##T((T)0x1p100), rounded) * (T)0x1p-100;                \
  }
EACH_FLOAT(NORMAL_TAIL)

// Beyond these, erf(x) is 1 and gelu(x) is x in either type. Going further would underflow, slowly.
enum { ERF_END = 6, GELU_END = 9 };

#define ERROR_FUNCTION(T)                                                          \
  SW_TEMPLATE T##_vec erf_##T(T##_vec x) {                                         \
    T##_vec near_zero = x + x * POLYNOMIAL(T, erf_series_##T, x * x);              \
    T##_mask is_near_zero = abs_##T(x) < 1;                                        \
    if (ALL_LANES(is_near_zero)) return near_zero;                                 \
    T##_vec deviations = at_most_##T(abs_##T(x), splat_##T(ERF_END)) * (T)SQRT_2;  \
    T##_vec far = with_sign_##T(1 - scaled_tail_##T(deviations, splat_##T(2)), x); \
    return select_##T(is_near_zero, near_zero, far);                               \
  }                                                                                \
  UNARY(erf, T, erf_##T(x))
EACH_FLOAT(ERROR_FUNCTION)

// gelu(x) = relu(x) - |x| tail(|x|), in which nothing cancels. Like silu, and as in PyTorch, it is
// NaN at minus infinity, which it multiplies by 0.
#define GELU(T)                                                                               \
  SW_TEMPLATE T##_vec gelu_##T(T##_vec x) {                                                   \
    T##_vec size =                                                                            \
        abs_##T(at_most_##T(at_least_##T(x, splat_##T(-TAIL_END_##T)), splat_##T(GELU_END))); \
    return x * select_##T(x > 0, splat_##T(1), splat_##T(0)) - scaled_tail_##T(size, size);   \
  }
EACH_FLOAT(GELU)

// float32 mostly gets by without an exponential: up to x = ROOT_END the tail is 1 / series(x)^8,
// with the series within 9.7e-09. Further on that is close enough beside a positive x.
enum { ROOT_END = 4 };
LOADED f32 tail_root_series_f32[] = {1.09050775F,      0.108761862F,     0.0488193482F,
                                     0.00943798386F,   0.000972450420F,  0.000189631144F,
                                     8.74449252e-05F,  -2.18882997e-05F, 7.04066679e-06F,
                                     -9.36035235e-07F, 7.78382514e-08F};
LOADED f32 root_bounds[] = {-ROOT_END, GELU_END};

OUT_OF_LINE static f32_vec redo_far_lanes(f32_vec near, f32_vec x) {
  return select_f32(x > -ROOT_END, near, gelu_f32(x));
}

SW_TEMPLATE f32_vec quick_gelu(f32_vec x) {
  f32_vec size = at_most_f32(abs_f32(x), splat_f32(root_bounds[1]));
  f32_vec power = POLYNOMIAL(f32, tail_root_series_f32, size);
  SW_UNROLLED for (int squarings = 0; squarings < 3; squarings++) power *= power;
  f32_vec near = at_least_f32(x, splat_f32(0)) - size / power;
  return LIKELY(ALL_LANES(x > root_bounds[0])) ? near : redo_far_lanes(near, x);
}

UNARY(gelu, f32, quick_gelu(x))
UNARY(gelu, f64, gelu_f64(x))

// x * sigmoid(gate). Where the exponential overflows, the result is below the normal numbers or
// nearly so, and comes out as 0.
#define GATED(T)                                                                                 \
  SW_TEMPLATE T##_vec gated_##T(T##_vec x, T##_vec gate) { return x / (1 + exp_##T(-gate)); }    \
  UNARY(tanh_gelu, T, gated_##T(x, x *((T)SW_TANH_GELU_LINEAR + (T)SW_TANH_GELU_CUBIC * x * x))) \
  UNARY(silu, T, gated_##T(x, x))
EACH_FLOAT(GATED)

const sw_kernel_set sw_kernels_erf = {FLOATS(erf)};
const sw_kernel_set sw_kernels_gelu = {FLOATS(gelu)};
const sw_kernel_set sw_kernels_tanh_gelu = {FLOATS(tanh_gelu)};
const sw_kernel_set sw_kernels_silu = {FLOATS(silu)};
