// Exponentials and logarithms on vectors of either float type.
//
// Each series is a minimax fit (Remez, weighted for the relative error of the function it serves),
// lowest power first. The exponential ones hold for |r| <= ln(2)/2, the other for |s| <= 0.1716.
#ifndef SW_KERNELS_EXP_LOG_H
#define SW_KERNELS_EXP_LOG_H

#include <float.h>

#include "kernels/lanes.h"

// e^r = 1 + r * series(r), within 9.2e-8.
LOADED f32 exp_series_f32[] = {0.999999705F, 0.499991461F, 0.166676401F, 0.0418983918F,
                               0.00829022897F};
// e^r - 1 = r + r^2 * series(r), within 1.4e-8 and 1.9e-17.
LOADED f32 expm1_series_f32[] = {0.499999981F, 0.166665432F, 0.0416672017F, 0.00836658039F,
                                 0.00138825138F};
LOADED f64 expm1_series_f64[] = {
    0.5000000000000006,    0.16666666666666588,    0.0416666666665761,     0.008333333333389963,
    0.0013888888931797164, 0.00019841269718319683, 2.4801504976715518e-05, 2.7557407894791506e-06,
    2.76261621613277e-07,  2.5053764596450285e-08};
// 2 atanh(s) = 2s + s^3 * series(s^2), within 8.1e-10 and 1.3e-18.
LOADED f32 atanh_series_f32[] = {0.666667765F, 0.399775271F, 0.298721521F};
LOADED f64 atanh_series_f64[] = {0.6666666666666734, 0.39999999999413566, 0.285714287426614,
                                 0.2222219854265167, 0.18183566031360737, 0.15314004062985745,
                                 0.1479644211489046};

// ln 2 in two parts. The first is short enough that its product with any exponent is exact.
LOADED f32 ln2_parts_f32[] = {0x1.62ep-1F, 0x1.0bfbe8p-15F};
LOADED f64 ln2_parts_f64[] = {0x1.62e42fefa4p-1, -0x1.8432a1b0e2634p-43};

#define REAL f32
#define BITS u32_vec
#define LIMIT(name) FLT_##name
#define EXP_NEAR_ZERO(r) (1 + (r)*POLYNOMIAL(f32, exp_series_f32, r))
#include "kernels/exp_log.inc"

#define REAL f64
#define BITS u64_vec
#define LIMIT(name) DBL_##name
#define EXP_NEAR_ZERO(r) (1 + expm1_near_zero_f64(r))
#include "kernels/exp_log.inc"

#endif
