// Exponentials and logarithms on vectors of either float type.
//
// Each series is a minimax fit (Remez, weighted for the relative error of the function it serves),
// lowest power first. The exponential ones hold for |r| <= ln(2)/2, the other for |s| <= 0.1716.
#ifndef SW_KERNELS_EXP_LOG_H
#define SW_KERNELS_EXP_LOG_H

#include <float.h>

#include "kernels/lanes.h"

#define LN2 0.6931471805599453

// See exp_constants.c. Within the reach, an exponential is sure to be a normal number.
enum { EXP_ONE, EXP_LOG2_E, EXP_ROUNDER, EXP_SQUARED_REACH, EXP_CONSTANT_COUNT };
extern const f32 sw_exp_constants_f32[EXP_CONSTANT_COUNT], sw_ln2_parts_f32[2];
extern const f64 sw_exp_constants_f64[EXP_CONSTANT_COUNT], sw_ln2_parts_f64[2];
extern const f32 sw_exp_series_f32[5], sw_expm1_series_f32[5];
extern const f64 sw_expm1_series_f64[10];

// 2 atanh(s) = 2s + s^3 * series(s^2), within 8.1e-10 and 1.3e-18.
LOADED f32 atanh_series_f32[] = {0.666667765F, 0.399775271F, 0.298721521F};
LOADED f64 atanh_series_f64[] = {0.6666666666666734, 0.39999999999413566, 0.285714287426614,
                                 0.2222219854265167, 0.18183566031360737, 0.15314004062985745,
                                 0.1479644211489046};

#define REAL f32
#define BITS u32_vec
#define LIMIT(name) FLT_##name
#define EXP_NEAR_ZERO(r) (CONSTANT(ONE) + (r)*POLYNOMIAL(f32, sw_exp_series_f32, r))
#include "kernels/exp_log.inc"

#define REAL f64
#define BITS u64_vec
#define LIMIT(name) DBL_##name
#define EXP_NEAR_ZERO(r) (CONSTANT(ONE) + expm1_near_zero_f64(r))
#include "kernels/exp_log.inc"

#endif
