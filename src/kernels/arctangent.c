// Elementwise atan2, and asin, acos and atan as cases of it.
#include "kernels/template.h"

#define PI 0x1.921fb54442d18p1

// atan(t) = t + t^3 * series(t^2) on [0, 1], within 1.6e-8 and 5e-18. From tools/fit_series.py.
LOADED f32 atan_series_f32[] = {-0.333333313F,  0.199997395F,   -0.142785683F,
                                0.110337645F,   -0.0865688026F, 0.0625016913F,
                                -0.0358715393F, 0.0135077713F,  -0.00238699722F};
LOADED f64 atan_series_f64[] = {
    -0.3333333333333333,    0.19999999999999554,  -0.14285714285648404,   0.11111111107234799,
    -0.09090908969557403,   0.07692305354678655,  -0.06666636435777692,   0.05882074956371294,
    -0.05261265735709454,   0.04752086773576656,  -0.04308119655330471,   0.03872640214042632,
    -0.033750132001619734,  0.027567942297344678, -0.020238706986393514,  0.012756172907694298,
    -0.006575683344151699,  0.002622977891906089, -0.0007518472526973822, 0.0001368724853148122,
    -1.1832505417555692e-05};

// The angle of the point (x, y) is found in the first eighth of a turn, and then mirrored out.
#define FLOAT_KERNELS(T)                                                                \
  OUT_OF_LINE static T##_vec angle_##T(T##_vec y, T##_vec x) {                          \
    T##_mask is_steep = abs_##T(y) > abs_##T(x);                                        \
    T##_vec shorter = abs_##T(select_##T(is_steep, x, y));                              \
    T##_vec longer = abs_##T(select_##T(is_steep, y, x));                               \
    /* Two zeros and two infinities have an angle too. */                               \
    T##_vec of_equals = select_##T(longer == 0, splat_##T(0), splat_##T(1));            \
    T##_vec t = select_##T(shorter == longer, of_equals, shorter / longer);             \
    T##_vec angle = t + t * (t * t) * POLYNOMIAL(T, atan_series_##T, t * t);            \
    angle = select_##T(is_steep, (T)(PI / 2) - angle, angle);                           \
    angle = select_##T(with_sign_##T(splat_##T(1), x) < 0, (T)PI - angle, angle);       \
    return with_sign_##T(angle, y);                                                     \
  }                                                                                     \
  /* The other side of a right triangle whose longest side is 1. */                     \
  SW_TEMPLATE T##_vec other_side_##T(T##_vec x) { return sqrt_##T((1 - x) * (1 + x)); } \
  BINARY(atan2, T, angle_##T(x, y))                                                     \
  UNARY(atan, T, angle_##T(x, splat_##T(1)))                                            \
  UNARY(asin, T, angle_##T(x, other_side_##T(x)))                                       \
  UNARY(acos, T, angle_##T(other_side_##T(x), x))
EACH_FLOAT(FLOAT_KERNELS)

const sw_kernel_set sw_kernels_atan2 = {FLOATS(atan2)};
const sw_kernel_set sw_kernels_atan = {FLOATS(atan)};
const sw_kernel_set sw_kernels_asin = {FLOATS(asin)};
const sw_kernel_set sw_kernels_acos = {FLOATS(acos)};
