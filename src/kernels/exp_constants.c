// Apart from their users, so that the compiler cannot see their values. It then loads them once,
// before a loop, where V8 would rebuild a literal at every use.
#include "kernels/exp_log.h"

// e^r = 1 + r * series(r), within 9.2e-8.
const f32 sw_exp_series_f32[] = {0.999999705F, 0.499991461F, 0.166676401F, 0.0418983918F,
                                 0.00829022897F};
// e^r - 1 = r + r^2 * series(r), within 1.4e-8 and 1.9e-17.
const f32 sw_expm1_series_f32[] = {0.499999981F, 0.166665432F, 0.0416672017F, 0.00836658039F,
                                   0.00138825138F};
const f64 sw_expm1_series_f64[] = {
    0.5000000000000006,    0.16666666666666588,    0.0416666666665761,     0.008333333333389963,
    0.0013888888931797164, 0.00019841269718319683, 2.4801504976715518e-05, 2.7557407894791506e-06,
    2.76261621613277e-07,  2.5053764596450285e-08};

// ln 2 in two parts. The first is short enough that its product with any exponent is exact.
const f32 sw_ln2_parts_f32[] = {0x1.62ep-1F, 0x1.0bfbe8p-15F};
const f64 sw_ln2_parts_f64[] = {0x1.62e42fefa4p-1, -0x1.8432a1b0e2634p-43};

#define EXP_CONSTANTS(epsilon, max_exponent) \
  { 1, 1 / LN2, 1.5 / (epsilon), ((max_exponent)-3) * LN2 *((max_exponent)-3) * LN2 }
const f32 sw_exp_constants_f32[] = EXP_CONSTANTS(FLT_EPSILON, FLT_MAX_EXP);
const f64 sw_exp_constants_f64[] = EXP_CONSTANTS(DBL_EPSILON, DBL_MAX_EXP);
